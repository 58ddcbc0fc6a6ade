#include "runtime/object.h"

#include "runtime/above.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/names.h"

union vm_value vm_get_value(struct vm_thread *thread, gc_ref object, size_t offset, char kind) {
    switch (kind) {
    case 'L':
        return VM_REF(vm_get_ref(thread, object, offset));
    case 'Z':
        return VM_INT(VM_FIELD(_Atomic uint8_t, object, offset));
    case 'B':
        return VM_INT(VM_FIELD(_Atomic int8_t, object, offset));
    case 'C':
        return VM_INT(VM_FIELD(_Atomic uint16_t, object, offset));
    case 'S':
        return VM_INT(VM_FIELD(_Atomic int16_t, object, offset));
    case 'I':
    case 'F':
        return VM_INT(VM_FIELD(_Atomic int32_t, object, offset));
    default:
        return VM_LONG(VM_FIELD(_Atomic int64_t, object, offset));
    }
}

#define STORE(type, value)                                                                         \
    (is_volatile ? atomic_store(&VM_FIELD(_Atomic(type), object, offset), value)                   \
                 : atomic_store_explicit(&VM_FIELD(_Atomic(type), object, offset), value,          \
                                         memory_order_release))

void vm_store_value(struct vm_thread *thread, gc_ref object, size_t offset, char kind,
                    union vm_value value, bool is_volatile) {
    switch (kind) {
    case 'L':
        if (is_volatile)
            gc_exchange(thread->mutator, object, offset, value.ref);
        else
            vm_set_ref(thread, object, offset, value.ref);
        break;
    case 'Z':
        STORE(int8_t, value.i & 1);
        break;
    case 'B':
        STORE(int8_t, value.i);
        break;
    case 'C':
    case 'S':
        STORE(int16_t, value.i);
        break;
    case 'I':
    case 'F':
        STORE(int32_t, value.i);
        break;
    default:
        STORE(int64_t, value.j);
    }
}

static gc_ref finish_allocation(struct vm_thread *thread, gc_ref object) {
    if (GC_UNLIKELY(!object))
        vm_throw_heap_exhausted(thread);
    return object;
}

gc_ref vm_new_object(struct vm_thread *thread, struct vm_class *class) {
    GC_ASSERT(vm_thread_is_current(thread) && class->type && !class->component);
    return finish_allocation(thread, gc_allocate(thread->mutator, class->type, class->size));
}

gc_ref vm_clone(struct vm_thread *thread, vm_handle original) {
    gc_ref copy = finish_allocation(thread, gc_clone(thread->mutator, original));
    return copy && vm_class_of(copy)->has_finalizer ? vm_register_finalizer(thread, copy) : copy;
}

bool vm_check_array_length(struct vm_thread *thread, int32_t length) {
    if (GC_UNLIKELY(length < 0)) {
        VM_TEXT message = vm_format("%d", length);
        vm_fail_check(thread, VM_NEGATIVE_SIZE, message);
    }
    return length >= 0;
}

gc_ref vm_new_array(struct vm_thread *thread, struct vm_class *array_class, int32_t length) {
    GC_ASSERT(vm_thread_is_current(thread) && array_class->component);
    if (!vm_check_array_length(thread, length))
        return GC_NULL;
    if (GC_UNLIKELY(length > VM_MAX_ARRAY_LENGTH)) {
        vm_throw_out_of_memory(thread, "Requested array size exceeds VM limit");
        return GC_NULL;
    }
    return finish_allocation(
        thread, gc_allocate_array(thread->mutator, array_class->type, array_class->size, length));
}

static gc_ref new_nested_array(struct vm_thread *thread, struct vm_class *array_class,
                               unsigned dimensions, const int32_t *lengths) {
    VM_HANDLE_SCOPE(thread);
    vm_handle array = vm_handle_new(thread, vm_new_array(thread, array_class, lengths[0]));
    for (int32_t index = 0; *array && dimensions > 1 && index < lengths[0]; index++) {
        gc_ref row = new_nested_array(thread, array_class->component, dimensions - 1, lengths + 1);
        if (!row)
            return GC_NULL;
        vm_set_element(thread, *array, index, row);
    }
    return *array;
}

gc_ref vm_new_multi_array(struct vm_thread *thread, struct vm_class *array_class,
                          unsigned dimensions, const int32_t *lengths) {
    for (unsigned dimension = 0; dimension < dimensions; dimension++)
        if (!vm_check_array_length(thread, lengths[dimension]))
            return GC_NULL;
    return new_nested_array(thread, array_class, dimensions, lengths);
}

gc_ref vm_instantiate(struct vm_thread *thread, struct vm_class *class) {
    if (class->access & (ACC_ABSTRACT | ACC_INTERFACE) || class == vm_known.class) {
        VM_TEXT name = vm_class_name(class);
        vm_throw(thread,
                 class == vm_known.class ? "java/lang/IllegalAccessException"
                                         : "java/lang/InstantiationException",
                 "%s", name);
        return GC_NULL;
    }
    return vm_initialize_class(thread, class) ? vm_new_object(thread, class) : GC_NULL;
}
