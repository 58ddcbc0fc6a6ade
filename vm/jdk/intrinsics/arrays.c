// The loops over arrays on which strings, decoders and hashing rest from JDK 21 on. Each declines a
// range that is wrong, or so long that it would hold up a safepoint.
#include <string.h>

#include "jdk/base/strings.h"
#include "runtime/builtin.h"
#include "runtime/object.h"

static bool is_short_range(gc_ref array, int32_t start, int32_t count, unsigned shift) {
    return count <= GC_BYTES_BETWEEN_POLLS && vm_spans(array, start, count, shift);
}

// Four at a time, so that only one multiplication waits for the one before.
#define HASH_LOOP(type)                                                                            \
    static uint32_t hash_##type(gc_ref array, int32_t start, int32_t count, uint32_t hash) {       \
        const type *next = VM_ELEMENTS(type, array) + start, *end = next + count;                  \
        for (; end - next >= 4; next += 4)                                                         \
            hash = 31u * 31 * 31 * 31 * hash + 31u * 31 * 31 * next[0] + 31u * 31 * next[1] +      \
                   31u * next[2] + next[3];                                                        \
        for (; next < end; next++)                                                                 \
            hash = 31 * hash + *next;                                                              \
        return hash;                                                                               \
    }

HASH_LOOP(uint8_t)
HASH_LOOP(int8_t)
HASH_LOOP(uint16_t)
HASH_LOOP(int16_t)
HASH_LOOP(int32_t)

// (array, start, count, hash so far, type), where the type is numbered as for `newarray`. Booleans
// stand for unsigned bytes, and characters may be in a byte[].
VM_INTRINSIC_WITH(VM_READS, hash_elements, "jdk/internal/util/ArraysSupport", "vectorizedHashCode",
                  NULL) {
    enum { BOOLEANS = 4, CHARS = 5, BYTES = 8, SHORTS = 9, INTS = 10 };
    static uint32_t (*const loops[INTS + 1])(gc_ref, int32_t, int32_t,
                                             uint32_t) = {[BOOLEANS] = hash_uint8_t,
                                                          [CHARS] = hash_uint16_t,
                                                          [BYTES] = hash_int8_t,
                                                          [SHORTS] = hash_int16_t,
                                                          [INTS] = hash_int32_t};
    gc_ref array = arguments[0].ref;
    uint32_t type = arguments[4].i;
    if (!array || type > INTS || !loops[type] ||
        !is_short_range(array, arguments[1].i, arguments[2].i,
                        type == CHARS && vm_class_of(array)->size == 1))
        return vm_decline(thread);
    return VM_INT(loops[type](array, arguments[1].i, arguments[2].i, arguments[3].i));
}

VM_INTRINSIC_WITH(VM_READS, count_positives, "java/lang/StringCoding", "countPositives", NULL) {
    int32_t count = arguments[2].i;
    if (!is_short_range(arguments[0].ref, arguments[1].i, count, 0))
        return vm_decline(thread);
    return VM_INT(jdk_ascii_prefix(VM_ELEMENTS(uint8_t, arguments[0].ref) + arguments[1].i, count));
}

// (text, character, from, to)
VM_INTRINSIC_WITH(VM_READS, find_byte_in_range, "java/lang/StringLatin1", "indexOf", "([BIII)I") {
    int32_t from = arguments[2].i, count = arguments[3].i - from;
    if ((uint32_t)arguments[1].i > UINT8_MAX || !is_short_range(arguments[0].ref, from, count, 0))
        return vm_decline(thread);
    const uint8_t *bytes = VM_ELEMENTS(uint8_t, arguments[0].ref);
    const uint8_t *found = memchr(bytes + from, arguments[1].i, count);
    return VM_INT(found ? found - bytes : -1);
}
