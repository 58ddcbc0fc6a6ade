#include "compiler/base/helpers.h"

#include "interpreter/checks.h"
#include "interpreter/remainder.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"
#include "runtime/object.h"

#define HELPER(name)                                                                               \
    union vm_value name(__attribute__((unused)) struct vm_thread *thread,                          \
                        __attribute__((unused)) union vm_value *arguments)

HELPER(jit_throw) {
    thread->exception = arguments[0].ref;
    return VM_VOID;
}

HELPER(jit_throw_failure) {
    switch ((enum vm_check)arguments[0].i) {
    case VM_NULL_POINTER:
        check_not_null(thread, GC_NULL);
        break;
    case VM_DIVISION_BY_ZERO:
        throw_division_by_zero(thread);
        break;
    case VM_BAD_INDEX:
        throw_bad_index(thread, arguments[1].i, arguments[2].i);
        break;
    case VM_NEGATIVE_SIZE:
        vm_check_array_length(thread, arguments[1].i);
        break;
    case VM_BAD_CAST:
        throw_bad_cast(thread, arguments[1].ref, (const struct vm_class *)arguments[2].j);
        break;
    default:
        throw_bad_store(thread, arguments[1].ref);
    }
    return VM_VOID;
}

HELPER(jit_make_failure) {
    const struct vm_class *class = vm_class_thrown_by(arguments[0].i);
    jit_throw_failure(thread, arguments);
    const gc_ref exception = thread->exception;
    if (vm_class_of(exception) != class)
        return VM_VOID;
    thread->exception = GC_NULL;
    return VM_REF(exception);
}

HELPER(jit_new_multi_array) {
    int32_t lengths[UINT8_MAX];
    for (int32_t i = 0; i < arguments[1].i; i++)
        lengths[i] = arguments[2 + i].i;
    return VM_REF(
        vm_new_multi_array(thread, (struct vm_class *)arguments[0].j, arguments[1].i, lengths));
}

HELPER(jit_note_construction) {
    VM_HANDLE_SCOPE(thread);
    note_construction(thread, vm_handle_new(thread, arguments[0].ref),
                      (struct vm_class *)arguments[1].j, arguments[2].i);
    return VM_VOID;
}

HELPER(jit_lock) {
    enter_monitor(thread, arguments[0].ref);
    return VM_VOID;
}

uint32_t jit_try_lock(struct vm_thread *thread, gc_ref object) {
    return has_room_for_lock(thread) && vm_monitor_try_enter(thread, object);
}

// For its owner, leaving a monitor is no safepoint.
uint32_t jit_unlock(struct vm_thread *thread, gc_ref object) {
    return GC_LIKELY(vm_monitor_try_exit(thread, object)) ||
           (vm_monitor_is_held_by(thread, object) && vm_monitor_exit(thread, object));
}

HELPER(jit_float_remainder) {
    return (union vm_value){.f = (float)real_remainder(arguments[0].f, arguments[1].f)};
}

HELPER(jit_double_remainder) {
    return (union vm_value){.d = real_remainder(arguments[0].d, arguments[1].d)};
}
