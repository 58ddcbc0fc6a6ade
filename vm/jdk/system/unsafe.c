// jdk.internal.misc.Unsafe. A place is an object and an offset in it, or null and an address; since
// GC_NULL decodes to address zero, one sum serves both.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "jdk/base/strings.h"
#include "jdk/base/support.h"
#include "jdk/reflect/reflection.h"
#include "runtime/above.h"
#include "runtime/call.h"
#include "runtime/crash.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/memory.h"
#include "runtime/names.h"
#include "runtime/object.h"

#define UNSAFE "jdk/internal/misc/Unsafe"
#define UNSAFE_BUILTIN(function, name) VM_BUILTIN(function, UNSAFE, name, NULL)
#define UNSAFE_INTRINSIC(function, name) VM_INTRINSIC(function, UNSAFE, name, NULL)
#define ALSO_INTRINSIC(name, function) VM_REGISTER_INTRINSIC(UNSAFE, name, NULL, function)

ALSO_INTRINSIC("registerNatives", jdk_do_nothing);

static void *place(const union vm_value *pair) {
    return (void *)((uintptr_t)gc_address(pair[0].ref) + pair[1].j);
}

// Runs after an intrinsic has faulted. SIGBUS, as from a mapped file that has shrunk, becomes an
// InternalError. After any other signal the access is repeated unguarded, so that the VM crashes
// now that the crash report can show the Java stack.
static union vm_value access_or_throw(struct vm_thread *thread, union vm_value *arguments,
                                      vm_builtin_function *access) {
    union vm_value result = vm_try_access(thread, arguments, access);
    if (!thread->has_declined)
        return result;
    thread->has_declined = false;
    if (thread->fault_signal != SIGBUS)
        return access(thread, arguments);
    vm_throw(thread, "java/lang/InternalError",
             "a fault occurred in an unsafe memory access operation");
    return VM_VOID;
}

#define ALSO_ACCESS(name, descriptor, function)                                                    \
    VM_REGISTER(UNSAFE, name, descriptor, function##_or_throw, function##_or_decline)

// Starts an intrinsic that can fault unless its object is in the heap.
#define ACCESS(function, name, descriptor)                                                         \
    static vm_builtin_function function;                                                           \
    static union vm_value function##_or_decline(struct vm_thread *thread,                          \
                                                union vm_value *arguments) {                       \
        return arguments[1].ref ? function(thread, arguments)                                      \
                                : vm_try_access(thread, arguments, function);                      \
    }                                                                                              \
    static union vm_value function##_or_throw(struct vm_thread *thread,                            \
                                              union vm_value *arguments) {                         \
        return access_or_throw(thread, arguments, function);                                       \
    }                                                                                              \
    ALSO_ACCESS(name, descriptor, function);                                                       \
    static union vm_value function(__attribute__((unused)) struct vm_thread *thread,               \
                                   union vm_value *arguments)

// ---- Loads and stores

// Plain accesses may be unaligned. Floating-point values travel as their bits.
#define PRIMITIVE_ACCESS(Name, letter, type)                                                       \
    ACCESS(get_##Name, "get" #Name, "(Ljava/lang/Object;J)" letter) {                              \
        type value;                                                                                \
        memcpy(&value, place(arguments + 1), sizeof value);                                        \
        return VM_LONG(value);                                                                     \
    }                                                                                              \
    ACCESS(put_##Name, "put" #Name, "(Ljava/lang/Object;J" letter ")V") {                          \
        type value = (type)arguments[3].j;                                                         \
        memcpy(place(arguments + 1), &value, sizeof value);                                        \
        return VM_VOID;                                                                            \
    }                                                                                              \
    ACCESS(get_volatile_##Name, "get" #Name "Volatile", NULL) {                                    \
        return VM_LONG(*(_Atomic(type) *)place(arguments + 1));                                    \
    }                                                                                              \
    ACCESS(put_volatile_##Name, "put" #Name "Volatile", NULL) {                                    \
        *(_Atomic(type) *)place(arguments + 1) = (type)arguments[3].j;                             \
        return VM_VOID;                                                                            \
    }                                                                                              \
    ACCESS(put_release_##Name, "put" #Name "Release", NULL) {                                      \
        atomic_store_explicit((_Atomic(type) *)place(arguments + 1), (type)arguments[3].j,         \
                              memory_order_release);                                               \
        return VM_VOID;                                                                            \
    }                                                                                              \
    ALSO_ACCESS("put" #Name "Opaque", NULL, put_release_##Name);                                   \
    ALSO_ACCESS("get" #Name "Acquire", NULL, get_volatile_##Name);                                 \
    ALSO_ACCESS("get" #Name "Opaque", NULL, get_volatile_##Name)

PRIMITIVE_ACCESS(Boolean, "Z", uint8_t);
PRIMITIVE_ACCESS(Byte, "B", int8_t);
PRIMITIVE_ACCESS(Char, "C", uint16_t);
PRIMITIVE_ACCESS(Short, "S", int16_t);
PRIMITIVE_ACCESS(Int, "I", int32_t);
PRIMITIVE_ACCESS(Long, "J", int64_t);
PRIMITIVE_ACCESS(Float, "F", int32_t);
PRIMITIVE_ACCESS(Double, "D", int64_t);

#define UNALIGNED_ACCESS(Name, letter)                                                             \
    ALSO_ACCESS("get" #Name "Unaligned", "(Ljava/lang/Object;J)" letter, get_##Name);              \
    ALSO_ACCESS("put" #Name "Unaligned", "(Ljava/lang/Object;J" letter ")V", put_##Name)

UNALIGNED_ACCESS(Char, "C");
UNALIGNED_ACCESS(Short, "S");
UNALIGNED_ACCESS(Int, "I");
UNALIGNED_ACCESS(Long, "J");

#define ATOMIC_UPDATES(Name, type)                                                                 \
    ACCESS(compare_exchange_##Name, "compareAndExchange" #Name, NULL) {                            \
        type expected = (type)arguments[3].j;                                                      \
        atomic_compare_exchange_strong((_Atomic(type) *)place(arguments + 1), &expected,           \
                                       (type)arguments[4].j);                                      \
        return VM_LONG(expected);                                                                  \
    }                                                                                              \
    ACCESS(compare_set_##Name, "compareAndSet" #Name, NULL) {                                      \
        return VM_INT((type)compare_exchange_##Name(thread, arguments).j == (type)arguments[3].j); \
    }                                                                                              \
    ACCESS(add_##Name, "getAndAdd" #Name, NULL) {                                                  \
        return VM_LONG(                                                                            \
            atomic_fetch_add((_Atomic(type) *)place(arguments + 1), (type)arguments[3].j));        \
    }                                                                                              \
    ACCESS(exchange_##Name, "getAndSet" #Name, NULL) {                                             \
        return VM_LONG(                                                                            \
            atomic_exchange((_Atomic(type) *)place(arguments + 1), (type)arguments[3].j));         \
    }                                                                                              \
    ALSO_ACCESS("weakCompareAndSet" #Name, NULL, compare_set_##Name)

ATOMIC_UPDATES(Int, int32_t);
ATOMIC_UPDATES(Long, int64_t);

UNSAFE_INTRINSIC(get_reference, "getReference") {
    return VM_REF(vm_get_any_ref(thread, arguments[1].ref, arguments[2].j));
}
ALSO_INTRINSIC("getReferenceVolatile", get_reference);
ALSO_INTRINSIC("getReferenceAcquire", get_reference);
ALSO_INTRINSIC("getReferenceOpaque", get_reference);

UNSAFE_INTRINSIC(put_reference, "putReference") {
    vm_set_ref(thread, arguments[1].ref, arguments[2].j, arguments[3].ref);
    return VM_VOID;
}
ALSO_INTRINSIC("putReferenceRelease", put_reference);
ALSO_INTRINSIC("putReferenceOpaque", put_reference);

UNSAFE_INTRINSIC(exchange_reference, "getAndSetReference") {
    return VM_REF(gc_exchange(thread->mutator, arguments[1].ref, arguments[2].j, arguments[3].ref));
}
ALSO_INTRINSIC("putReferenceVolatile", exchange_reference);

UNSAFE_INTRINSIC(compare_exchange_reference, "compareAndExchangeReference") {
    return VM_REF(gc_compare_exchange(thread->mutator, arguments[1].ref, arguments[2].j,
                                      arguments[3].ref, arguments[4].ref));
}

UNSAFE_INTRINSIC(compare_set_reference, "compareAndSetReference") {
    return VM_INT(compare_exchange_reference(thread, arguments).ref == arguments[3].ref);
}
ALSO_INTRINSIC("weakCompareAndSetReference", compare_set_reference);

UNSAFE_INTRINSIC(half_fence, "loadFence") {
    atomic_thread_fence(memory_order_acq_rel);
    return VM_VOID;
}
ALSO_INTRINSIC("storeFence", half_fence);

UNSAFE_INTRINSIC(full_fence, "fullFence") {
    atomic_thread_fence(memory_order_seq_cst);
    return VM_VOID;
}

// ---- Blocks of memory

UNSAFE_INTRINSIC(allocate_memory, "allocateMemory0") {
    return VM_LONG((intptr_t)malloc(arguments[1].j));
}

UNSAFE_INTRINSIC(reallocate_memory, "reallocateMemory0") {
    return VM_LONG((intptr_t)realloc((void *)arguments[1].j, arguments[2].j));
}

UNSAFE_INTRINSIC(free_memory, "freeMemory0") {
    free((void *)arguments[1].j);
    return VM_VOID;
}

// ---- Filling and copying memory. A long job goes in pieces, with a poll between them.

// The arguments are the receiver, `pairs` pairs of an object and an offset, the number of bytes,
// and perhaps one more.
static union vm_value access_in_pieces(struct vm_thread *thread, union vm_value *arguments,
                                       unsigned pairs, vm_builtin_function *access) {
    unsigned size_index = 1 + 2 * pairs;
    size_t bytes = arguments[size_index].j;
    bool backwards = pairs == 2 && place(arguments + 3) > place(arguments + 1);
    for (size_t done = 0, size; done < bytes && !thread->exception; done += size) {
        size = vm_next_piece(thread, done, bytes, 1);
        union vm_value piece[7];
        memcpy(piece, arguments, (size_index + 2) * sizeof *piece);
        for (unsigned offset = 2; offset < size_index; offset += 2)
            piece[offset].j += (int64_t)(backwards ? bytes - done - size : done);
        piece[size_index].j = (int64_t)size;
        access_or_throw(thread, piece, access);
    }
    return VM_VOID;
}

#define BULK_ACCESS(function, name, pairs)                                                         \
    static vm_builtin_function function;                                                           \
    static union vm_value function##_or_decline(struct vm_thread *thread,                          \
                                                union vm_value *arguments) {                       \
        if (arguments[1 + 2 * (pairs)].j > GC_BYTES_BETWEEN_POLLS)                                 \
            return vm_decline(thread);                                                             \
        return (pairs) == 1 && arguments[1].ref ? function(thread, arguments)                      \
                                                : vm_try_access(thread, arguments, function);      \
    }                                                                                              \
    static union vm_value function##_or_throw(struct vm_thread *thread,                            \
                                              union vm_value *arguments) {                         \
        return access_in_pieces(thread, arguments, pairs, function);                               \
    }                                                                                              \
    ALSO_ACCESS(name, NULL, function);                                                             \
    static union vm_value function(__attribute__((unused)) struct vm_thread *thread,               \
                                   union vm_value *arguments)

BULK_ACCESS(set_memory, "setMemory0", 1) {
    memset(place(arguments + 1), arguments[4].i, arguments[3].j);
    return VM_VOID;
}

BULK_ACCESS(copy_memory, "copyMemory0", 2) {
    memmove(place(arguments + 3), place(arguments + 1), arguments[5].j);
    return VM_VOID;
}

// The machine can reorder the bytes of a whole vector at once.
#define SWAP_ELEMENTS(bits, ...)                                                                   \
    GC_TUNED static void swap_##bits(char *next, const char *end) {                                \
        for (uint8_t __attribute__((vector_size(16))) bytes; end - next >= 16; next += 16) {       \
            memcpy(&bytes, next, sizeof bytes);                                                    \
            bytes = __builtin_shufflevector(bytes, bytes, __VA_ARGS__);                            \
            memcpy(next, &bytes, sizeof bytes);                                                    \
        }                                                                                          \
        for (uint##bits##_t element; next < end; next += sizeof element) {                         \
            memcpy(&element, next, sizeof element);                                                \
            element = __builtin_bswap##bits(element);                                              \
            memcpy(next, &element, sizeof element);                                                \
        }                                                                                          \
    }

SWAP_ELEMENTS(16, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14)
SWAP_ELEMENTS(32, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12)
SWAP_ELEMENTS(64, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8)

BULK_ACCESS(copy_swapped_memory, "copySwapMemory0", 2) {
    copy_memory(thread, arguments);
    char *first = place(arguments + 3);
    const int64_t size = arguments[6].j;
    (size == 2 ? swap_16 : size == 4 ? swap_32 : swap_64)(first, first + arguments[5].j);
    return VM_VOID;
}

// ---- Layouts and classes

UNSAFE_BUILTIN(reflected_offset, "objectFieldOffset0") {
    return VM_LONG(jdk_reflected_field(thread, arguments[1].ref)->offset);
}
VM_REGISTER_BUILTIN(UNSAFE, "staticFieldOffset0", NULL, reflected_offset);

UNSAFE_BUILTIN(named_offset, "objectFieldOffset1") {
    const struct vm_class *class = vm_class_of_mirror(arguments[1].ref);
    VM_TEXT name = jdk_string_text(thread, arguments[2].ref);
    for (unsigned index = 0; index < class->field_count; index++)
        if (strcmp(class->fields[index].name, name) == 0)
            return VM_LONG(class->fields[index].offset);
    vm_throw(thread, "java/lang/InternalError", "%s", name);
    return VM_VOID;
}

UNSAFE_BUILTIN(static_base, "staticFieldBase0") {
    struct vm_class *holder = jdk_reflected_field(thread, arguments[1].ref)->holder;
    return VM_REF(vm_set_constants_early(thread, holder) ? vm_mirror_of(thread, holder) : GC_NULL);
}

UNSAFE_BUILTIN(index_scale, "arrayIndexScale0") {
    const struct vm_class *class = vm_class_of_mirror(arguments[1].ref);
    if (!class->component)
        vm_throw(thread, "java/lang/IllegalArgumentException", "not an array class");
    return VM_INT(class->size);
}

UNSAFE_BUILTIN(base_offset, "arrayBaseOffset0") {
    return VM_INT(gc_elements_offset(index_scale(thread, arguments).i));
}

UNSAFE_BUILTIN(should_be_initialized, "shouldBeInitialized0") {
    return VM_INT(!vm_class_is_initialized(vm_class_of_mirror(arguments[1].ref)));
}

UNSAFE_BUILTIN(ensure_initialized, "ensureClassInitialized0") {
    vm_initialize_class(thread, vm_class_of_mirror(arguments[1].ref));
    return VM_VOID;
}

UNSAFE_BUILTIN(allocate_instance, "allocateInstance") {
    if (arguments[1].ref)
        return VM_REF(vm_instantiate(thread, vm_class_of_mirror(arguments[1].ref)));
    vm_throw(thread, "java/lang/NullPointerException", NULL);
    return VM_VOID;
}

UNSAFE_BUILTIN(define_class, "defineClass0") {
    int32_t start = arguments[3].i, length = arguments[4].i;
    if (!vm_spans(arguments[2].ref, start, length, 0)) {
        vm_throw(thread, "java/lang/ArrayIndexOutOfBoundsException", NULL);
        return VM_VOID;
    }
    VM_TEXT given = arguments[1].ref ? jdk_string_text(thread, arguments[1].ref) : NULL;
    VM_TEXT name = given ? vm_replace(given, '.', '/') : NULL;
    VM_TEXT bytes = vm_checked(malloc((size_t)length + 1));
    memcpy(bytes, VM_ELEMENTS(char, arguments[2].ref) + start, length);
    struct vm_loader *loader = vm_loader_of(thread, arguments[5].ref);
    struct vm_class *class =
        vm_define_class(thread, loader, name, (uint8_t *)bytes, length, arguments[6].ref, NULL);
    return VM_REF(class ? vm_mirror_of(thread, class) : GC_NULL);
}

UNSAFE_BUILTIN(throw_exception, "throwException") {
    thread->exception = arguments[1].ref;
    if (!thread->exception)
        vm_throw(thread, "java/lang/NullPointerException", NULL);
    return VM_VOID;
}

UNSAFE_BUILTIN(load_average, "getLoadAverage0") {
    return VM_INT(getloadavg(VM_ELEMENTS(double, arguments[1].ref), arguments[2].i));
}
