// Base64 (RFC 4648), 32 letters at a time. A group is three bytes, or the four letters for them.
// The library does the padding, the line ends and the errors.
#include <string.h>
#include <sys/param.h>

#include "runtime/builtin.h"
#include "runtime/exception.h"
#include "runtime/object.h"

enum { GROUPS = 8, BYTES = 3 * GROUPS, LETTERS = 4 * GROUPS };
// A comparison of these gives all ones where it holds, and zero elsewhere.
typedef int8_t byte_vector __attribute__((vector_size(LETTERS)));
typedef uint32_t group_vector __attribute__((vector_size(LETTERS)));

// The arguments of both methods.
enum { SOURCE = 1, START, END, TARGET, TARGET_START, IS_FOR_URL };

// The letters for 62 and 63.
struct alphabet {
    int8_t plus, slash;
};

static struct alphabet alphabet_of(const union vm_value *arguments) {
    return arguments[IS_FOR_URL].i ? (struct alphabet){'-', '_'} : (struct alphabet){'+', '/'};
}

static int32_t input_bytes(const union vm_value *arguments) {
    return arguments[END].i - arguments[START].i;
}

// The library has checked this, but of a buffer that another thread could have changed since.
static bool has_ranges(const union vm_value *arguments, int32_t output_bytes) {
    return vm_spans(arguments[SOURCE].ref, arguments[START].i, input_bytes(arguments), 0) &&
           vm_spans(arguments[TARGET].ref, arguments[TARGET_START].i, output_bytes, 0);
}

// ---- Encoding

// It reads a whole vector, and uses the first BYTES of that.
GC_INLINE void encode_vector(uint8_t *to, const uint8_t *from, struct alphabet alphabet) {
#define SPREAD(first) (first) + 2, (first) + 1, (first), (first)
    byte_vector bytes;
    memcpy(&bytes, from, sizeof bytes);
    const group_vector groups = (group_vector)__builtin_shufflevector(
        bytes, bytes, SPREAD(0), SPREAD(3), SPREAD(6), SPREAD(9), SPREAD(12), SPREAD(15),
        SPREAD(18), SPREAD(21));
    const byte_vector digits =
        (byte_vector)((groups >> 18 & 0x3f) | (groups >> 4 & 0x3f00) | (groups << 10 & 0x3f0000) |
                      (groups << 24 & 0x3f000000));
    const byte_vector letters = ((digits < 26) & (digits + 'A')) |
                                ((digits >= 26) & (digits < 52) & (digits + ('a' - 26))) |
                                ((digits >= 52) & (digits < 62) & (digits + ('0' - 52))) |
                                ((digits == 62) & alphabet.plus) |
                                ((digits == 63) & alphabet.slash);
    memcpy(to, &letters, sizeof letters);
}

GC_TUNED static void encode(uint8_t *to, const uint8_t *from, size_t groups,
                            struct alphabet alphabet) {
    for (; 3 * groups >= sizeof(byte_vector); groups -= GROUPS, from += BYTES, to += LETTERS)
        encode_vector(to, from, alphabet);
    uint8_t rest[2 * LETTERS] = {0}, letters[2 * LETTERS];
    memcpy(rest, from, 3 * groups);
    for (size_t done = 0; done < groups; done += GROUPS)
        encode_vector(letters + 4 * done, rest + 3 * done, alphabet);
    memcpy(to, letters, 4 * groups);
}

static void encode_piece(const union vm_value *arguments, size_t first, size_t groups) {
    encode(VM_ELEMENTS(uint8_t, arguments[TARGET].ref) + arguments[TARGET_START].i + 4 * first,
           VM_ELEMENTS(uint8_t, arguments[SOURCE].ref) + arguments[START].i + 3 * first, groups,
           alphabet_of(arguments));
}

static union vm_value encode_quickly(struct vm_thread *thread, union vm_value *arguments) {
    const int32_t bytes = input_bytes(arguments);
    if (bytes > GC_BYTES_BETWEEN_POLLS || !has_ranges(arguments, bytes / 3 * 4))
        return vm_decline(thread);
    encode_piece(arguments, 0, bytes / 3);
    return VM_VOID;
}

static union vm_value encode_in_pieces(struct vm_thread *thread, union vm_value *arguments) {
    const size_t groups = input_bytes(arguments) / 3;
    if (!has_ranges(arguments, (int32_t)(4 * groups))) {
        vm_fail_check(thread, VM_BAD_INDEX, NULL);
        return VM_VOID;
    }
    for (size_t done = 0, count; done < groups; done += count) {
        count = vm_next_piece(thread, done, groups, 4);
        encode_piece(arguments, done, count);
    }
    return VM_VOID;
}

VM_REGISTER_WITH(VM_WRITES_ELEMENTS, "java/util/Base64$Encoder", "encodeBlock", NULL,
                 encode_in_pieces, encode_quickly);

// ---- Decoding

// Returns the number of groups before the first that is not all letters.
GC_INLINE size_t decode_vector(byte_vector *bytes, const uint8_t *from, struct alphabet alphabet) {
#define GATHER(first) (first) + 2, (first) + 1, (first)
    byte_vector text;
    memcpy(&text, from, sizeof text);
    const byte_vector upper = (text >= 'A') & (text <= 'Z'), lower = (text >= 'a') & (text <= 'z'),
                      number = (text >= '0') & (text <= '9'), plus = text == alphabet.plus,
                      slash = text == alphabet.slash;
    const group_vector digits =
        (group_vector)((upper & (text - 'A')) | (lower & (text - ('a' - 26))) |
                       (number & (text + (52 - '0'))) | (plus & 62) | (slash & 63));
    const byte_vector groups = (byte_vector)((digits & 0x3f) << 18 | (digits & 0x3f00) << 4 |
                                             (digits & 0x3f0000) >> 10 | digits >> 24);
    *bytes = __builtin_shufflevector(groups, groups, GATHER(0), GATHER(4), GATHER(8), GATHER(12),
                                     GATHER(16), GATHER(20), GATHER(24), GATHER(28), 0, 0, 0, 0, 0,
                                     0, 0, 0);

    typedef uint64_t word_vector __attribute__((vector_size(LETTERS)));
    const word_vector strays = (word_vector) ~(upper | lower | number | plus | slash);
    if (GC_LIKELY(!(strays[0] | strays[1] | strays[2] | strays[3])))
        return GROUPS;
    size_t count = 0;
    while (!((group_vector)strays)[count])
        count++;
    return count;
}

// Returns the number of groups that it has decoded, and writes nothing beyond those.
GC_TUNED static size_t decode(uint8_t *to, const uint8_t *from, size_t groups,
                              struct alphabet alphabet) {
    byte_vector bytes;
    size_t done = 0;
    for (; done + GROUPS <= groups && decode_vector(&bytes, from + 4 * done, alphabet) == GROUPS;
         done += GROUPS)
        memcpy(to + 3 * done, &bytes, BYTES);
    uint8_t rest[LETTERS] = {0};
    memcpy(rest, from + 4 * done, 4 * MIN(groups - done, GROUPS));
    byte_vector last;
    const size_t count = decode_vector(&last, rest, alphabet);
    memcpy(to + 3 * done, &last, 3 * count);
    return done + count;
}

// It may stop after any group. The library then takes a step itself, which polls, and asks again.
VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, decode_some, "java/util/Base64$Decoder", "decodeBlock",
                  NULL) {
    if (!has_ranges(arguments, 0))
        return vm_decline(thread);
    const size_t letters = MIN(input_bytes(arguments), GC_BYTES_BETWEEN_POLLS);
    const size_t room = gc_array_length(arguments[TARGET].ref) - arguments[TARGET_START].i;
    return VM_INT(3 *
                  decode(VM_ELEMENTS(uint8_t, arguments[TARGET].ref) + arguments[TARGET_START].i,
                         VM_ELEMENTS(uint8_t, arguments[SOURCE].ref) + arguments[START].i,
                         MIN(letters / 4, room / 3), alphabet_of(arguments)));
}
