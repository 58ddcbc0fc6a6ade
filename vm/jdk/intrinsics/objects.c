// The library's most used operations on objects and arrays.
#include <string.h>
#include <sys/param.h>

#include "jdk/base/members.h"
#include "runtime/crash.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"

#define SYSTEM "java/lang/System"
#define ARRAYS "java/util/Arrays"

VM_INTRINSIC(get_class, "java/lang/Object", "getClass", NULL) {
    return VM_REF(gc_weak_root_get(thread->mutator, vm_class_of(arguments[0].ref)->mirror));
}

VM_INTRINSIC_WITH(VM_READS, identity_hash, SYSTEM, "identityHashCode", NULL) {
    return VM_INT(arguments[0].ref ? gc_identity_hash(thread->mutator, arguments[0].ref) : 0);
}
VM_REGISTER_WITH(VM_READS, "java/lang/Object", "hashCode", NULL, NULL, identity_hash);

VM_INTRINSIC(current_thread, "java/lang/Thread", "currentThread", NULL) {
    return VM_REF(thread->object);
}
VM_REGISTER_INTRINSIC("java/lang/Thread", "currentCarrierThread", NULL, current_thread);

// ---- System.arraycopy

// Elements whose classes are checked between two polls.
enum { MOST_CHECKED_AT_ONCE = 4096 };

struct copy {
    gc_ref from, to;
    int32_t from_index, to_index, count;
};

static struct copy copy_of(const union vm_value *arguments) {
    return (struct copy){arguments[0].ref, arguments[2].ref, arguments[1].i, arguments[3].i,
                         arguments[4].i};
}

static void copy_elements(struct vm_thread *thread, const struct vm_class *class,
                          struct copy copy) {
    if (class->component->kind == 'L')
        gc_copy_elements(thread->mutator, copy.from, copy.from_index, copy.to, copy.to_index,
                         copy.count);
    else
        memmove(vm_element_at(copy.to, class->size, copy.to_index),
                vm_element_at(copy.from, class->size, copy.from_index),
                (size_t) class->size * copy.count);
}

// Each element is stored as it was checked, whatever other threads do to the source. False, with
// those before it copied, at one that does not fit. It is inlined because passing `copy` through
// memory took a third of a short copy's time.
GC_INLINE bool copy_what_fits(struct vm_thread *thread, struct copy copy) {
    const struct vm_class *wanted = vm_class_of(copy.to)->component;
    struct gc_mutator *mutator = thread->mutator;
    // Neighbours are mostly of one class.
    gc_type fitting = wanted->type;
    for (int32_t index = 0; index < copy.count; index++) {
        gc_ref element = gc_load(mutator, copy.from, gc_element_offset(copy.from_index + index));
        if (element && GC_UNLIKELY(gc_type_of(element) != fitting)) {
            if (!vm_is_subtype(vm_class_of(element), wanted))
                return false;
            fitting = gc_type_of(element);
        }
        gc_store(mutator, copy.to, gc_element_offset(copy.to_index + index), element);
    }
    return true;
}

static union vm_value copy_quickly(struct vm_thread *thread, union vm_value *arguments) {
    struct copy copy = copy_of(arguments);
    if (!copy.from || !copy.to)
        return vm_decline(thread);
    const struct vm_class *from = vm_class_of(copy.from), *to = vm_class_of(copy.to);
    if (!from->component || !to->component || from->component->kind != to->component->kind ||
        !vm_spans(copy.from, copy.from_index, copy.count, 0) ||
        !vm_spans(copy.to, copy.to_index, copy.count, 0) ||
        (size_t)copy.count * to->size > GC_BYTES_BETWEEN_POLLS)
        return vm_decline(thread);
    if (from == to || vm_is_subtype(from, to))
        copy_elements(thread, to, copy);
    else if (copy.count > MOST_CHECKED_AT_ONCE || !copy_what_fits(thread, copy))
        return vm_decline(thread);
    return VM_VOID;
}

static const char *element_name(const struct vm_class *array_class) {
    return array_class->component->kind == 'L' ? "object array" : array_class->component->name;
}

static bool check_types(struct vm_thread *thread, const struct vm_class *from,
                        const struct vm_class *to) {
    if (!from->component || !to->component) {
        VM_TEXT name = vm_class_name(from->component ? to : from);
        vm_throw(thread, "java/lang/ArrayStoreException", "arraycopy: %s type %s is not an array",
                 from->component ? "destination" : "source", name);
    } else if (from->component->kind != to->component->kind) {
        vm_throw(thread, "java/lang/ArrayStoreException",
                 "arraycopy: type mismatch: can not copy %s[] into %s[]", element_name(from),
                 element_name(to));
    }
    return !thread->exception;
}

static bool check_ranges(struct vm_thread *thread, const struct vm_class *class, struct copy copy) {
    static const char error[] = "java/lang/ArrayIndexOutOfBoundsException";
    bool is_negative = (copy.from_index | copy.to_index) < 0;
    bool is_source =
        is_negative ? copy.from_index < 0 : !vm_spans(copy.from, copy.from_index, copy.count, 0);
    int64_t index = is_source ? copy.from_index : copy.to_index;
    if (!is_negative && copy.count < 0)
        vm_throw(thread, error, "arraycopy: length %d is negative", copy.count);
    else if (is_source || !vm_spans(copy.to, copy.to_index, copy.count, 0))
        vm_throw(thread, error, "arraycopy: %s%s index %lld out of bounds for %s[%u]",
                 is_negative ? "" : "last ", is_source ? "source" : "destination",
                 (long long)(is_negative ? index : index + copy.count), element_name(class),
                 gc_array_length(is_source ? copy.from : copy.to));
    return !thread->exception;
}

static void reject_element(struct vm_thread *thread, const struct vm_class *from,
                           const struct vm_class *to) {
    VM_TEXT from_name = vm_class_name(from);
    VM_TEXT to_name = vm_class_name(to);
    vm_throw(thread, "java/lang/ArrayStoreException",
             vm_is_subtype(to, from)
                 ? "arraycopy: element type mismatch: can not cast one of the elements of %s[] to "
                   "the type of the destination array, %s"
                 : "arraycopy: type mismatch: can not copy %s[] into %s[]",
             from_name, to_name);
}

static void copy_and_check(struct vm_thread *thread, const union vm_value *arguments) {
    const struct copy whole = copy_of(arguments);
    const struct vm_class *from = vm_class_of(whole.from), *to = vm_class_of(whole.to);
    for (int32_t done = 0, count; done < whole.count; done += count) {
        count = MIN(whole.count - done, MOST_CHECKED_AT_ONCE);
        if (!copy_what_fits(thread,
                            (struct copy){arguments[0].ref, arguments[2].ref,
                                          whole.from_index + done, whole.to_index + done, count})) {
            reject_element(thread, from->component, to->component);
            return;
        }
        gc_poll(thread->mutator);
    }
}

// Within one array, no piece may overwrite what a later one will read.
static void copy_in_pieces(struct vm_thread *thread, const union vm_value *arguments) {
    const struct copy whole = copy_of(arguments);
    const struct vm_class *class = vm_class_of(whole.to);
    bool backwards = whole.from == whole.to && whole.to_index > whole.from_index;
    for (int32_t done = 0, count; done < whole.count; done += count) {
        count = (int32_t)vm_next_piece(thread, done, whole.count, class->size);
        int32_t first = backwards ? whole.count - done - count : done;
        copy_elements(thread, class,
                      (struct copy){arguments[0].ref, arguments[2].ref, whole.from_index + first,
                                    whole.to_index + first, count});
    }
}

static union vm_value copy_carefully(struct vm_thread *thread, union vm_value *arguments) {
    struct copy copy = copy_of(arguments);
    if (!copy.from || !copy.to) {
        vm_throw(thread, "java/lang/NullPointerException", NULL);
        return VM_VOID;
    }
    const struct vm_class *from = vm_class_of(copy.from), *to = vm_class_of(copy.to);
    if (!check_types(thread, from, to) || !check_ranges(thread, to, copy))
        return VM_VOID;
    if (vm_is_subtype(from, to))
        copy_in_pieces(thread, arguments);
    else
        copy_and_check(thread, arguments);
    return VM_VOID;
}

VM_REGISTER_WITH(VM_WRITES_ELEMENTS, SYSTEM, "arraycopy", NULL, copy_carefully, copy_quickly);

// ---- java.util.Arrays

// Returns the first differing element's index, or -1 to say that none is left to compare.
static union vm_value compare(struct vm_thread *thread, union vm_value *arguments) {
    const char *first = gc_address(arguments[0].ref) + arguments[1].j;
    const char *second = gc_address(arguments[2].ref) + arguments[3].j;
    size_t bytes = (size_t)arguments[4].i << arguments[5].i, at = 0;
    enum { BLOCK = 512 };
    for (; at + BLOCK <= bytes && memcmp(first + at, second + at, BLOCK) == 0; at += BLOCK)
        if (vm_must_give_way(thread, at))
            return vm_decline(thread);
    while (at + 8 <= bytes && memcmp(first + at, second + at, 8) == 0)
        at += 8;
    while (at < bytes && first[at] == second[at])
        at++;
    return VM_INT(at < bytes ? (int32_t)(at >> arguments[5].i) : -1);
}

VM_INTRINSIC_WITH(VM_READS, mismatch, "jdk/internal/util/ArraysSupport", "vectorizedMismatch",
                  NULL) {
    return arguments[0].ref && arguments[2].ref ? compare(thread, arguments)
                                                : vm_try_access(thread, arguments, compare);
}

// A long fill that would hold up a safepoint starts again as bytecode, which polls.
#define FILL(Name, letter, type)                                                                   \
    static union vm_value fill_##Name(struct vm_thread *thread, gc_ref array, int32_t from,        \
                                      int32_t to, type value) {                                    \
        if (to < from || !vm_spans(array, from, to - from, 0))                                     \
            return vm_decline(thread);                                                             \
        for (size_t done = 0; from < to; done += GC_BYTES_BETWEEN_POLLS) {                         \
            if (vm_must_give_way(thread, done))                                                    \
                return vm_decline(thread);                                                         \
            int32_t end = from + MIN(to - from, GC_BYTES_BETWEEN_POLLS / (int32_t)sizeof value);   \
            for (; from < end; from++)                                                             \
                VM_ELEMENTS(type, array)[from] = value;                                            \
        }                                                                                          \
        return VM_VOID;                                                                            \
    }                                                                                              \
    VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, fill_range_##Name, ARRAYS, "fill",                       \
                      "([" letter "II" letter ")V") {                                              \
        return fill_##Name(thread, arguments[0].ref, arguments[1].i, arguments[2].i,               \
                           (type)arguments[3].j);                                                  \
    }                                                                                              \
    VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, fill_all_##Name, ARRAYS, "fill",                         \
                      "([" letter letter ")V") {                                                   \
        gc_ref array = arguments[0].ref;                                                           \
        return fill_##Name(thread, array, 0, array ? (int32_t)gc_array_length(array) : 0,          \
                           (type)arguments[1].j);                                                  \
    }

FILL(boolean, "Z", int8_t)
FILL(byte, "B", int8_t)
FILL(char, "C", int16_t)
FILL(int, "I", int32_t)
FILL(long, "J", int64_t)
FILL(double, "D", int64_t)

VM_INTRINSIC(check_index, "java/util/Objects", "checkIndex", "(II)I") {
    return arguments[0].i >= 0 && arguments[0].i < arguments[1].i ? arguments[0]
                                                                  : vm_decline(thread);
}
VM_REGISTER_INTRINSIC("jdk/internal/util/Preconditions", "checkIndex",
                      "(IILjava/util/function/BiFunction;)I", check_index);
