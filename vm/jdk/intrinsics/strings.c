// The inner loops of java.lang.String and its builders. Each declines what is out of the ordinary,
// so that the library's own code throws, grows or widens.
#include <string.h>
#include <sys/param.h>

#include "jdk/base/members.h"
#include "jdk/base/strings.h"
#include "runtime/builtin.h"
#include "runtime/object.h"

#define STRING "java/lang/String"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define BUILDER "java/lang/AbstractStringBuilder"

// Zero for a byte a character, and one for two.
#define CODER(object, class_name) VM_FIELD(int8_t, object, JDK_OFFSET(class_name, "coder"))
#define COUNT(builder) VM_FIELD(uint32_t, builder, JDK_OFFSET(BUILDER, "count"))

static uint8_t *bytes_of(gc_ref array) {
    return VM_ELEMENTS(uint8_t, array);
}

static uint16_t *units_of(gc_ref array) {
    return VM_ELEMENTS(uint16_t, array);
}

static union vm_value unit_at(struct vm_thread *thread, gc_ref array, int8_t coder, int32_t index) {
    if (!vm_spans(array, index, 1, coder))
        return vm_decline(thread);
    return VM_INT(coder ? units_of(array)[index] : bytes_of(array)[index]);
}

static bool have_same_bytes(gc_ref first, gc_ref second) {
    enum { SHORT_TEXT = 28 };
    typedef uint64_t __attribute__((may_alias)) word;
    const uint32_t length = gc_array_length(first);
    if (length != gc_array_length(second))
        return false;
    if (length > SHORT_TEXT)
        return memcmp(bytes_of(first), bytes_of(second), length) == 0;
    // An array is whole words, and its padding is zero.
    const word *a = (const word *)gc_address(first), *b = (const word *)gc_address(second);
    word differences = 0;
    for (size_t i = GC_HEADER_SIZE / sizeof(word); i < gc_array_size(1, length) / sizeof(word); i++)
        differences |= a[i] ^ b[i];
    return differences == 0;
}

// ---- String

VM_INTRINSIC_WITH(VM_SHORTCUT, string_length, STRING, "length", NULL) {
    gc_ref string = arguments[0].ref;
    return VM_INT(gc_array_length(JDK_GET(string, STRING, "value")) >> CODER(string, STRING));
}

VM_INTRINSIC_WITH(VM_SHORTCUT, string_unit, STRING, "charAt", NULL) {
    gc_ref string = arguments[0].ref;
    return unit_at(thread, JDK_GET(string, STRING, "value"), CODER(string, STRING), arguments[1].i);
}

VM_INTRINSIC_WITH(VM_SHORTCUT, string_equals, STRING, "equals", NULL) {
    gc_ref first = arguments[0].ref, second = arguments[1].ref;
    return VM_INT(first == second || (second && gc_type_of(first) == gc_type_of(second) &&
                                      CODER(first, STRING) == CODER(second, STRING) &&
                                      have_same_bytes(JDK_GET(first, STRING, "value"),
                                                      JDK_GET(second, STRING, "value"))));
}

// ---- Text of one byte a character

VM_INTRINSIC_WITH(VM_READS, latin1_equals, LATIN1, "equals", NULL) {
    return VM_INT(have_same_bytes(arguments[0].ref, arguments[1].ref));
}

VM_INTRINSIC_WITH(VM_READS, latin1_hash, LATIN1, "hashCode", NULL) {
    const uint8_t *byte = bytes_of(arguments[0].ref);
    uint32_t hash = 0;
    const uint8_t *end = byte + gc_array_length(arguments[0].ref);
    // Four at a time, so that only one multiplication waits for the one before.
    for (; end - byte >= 4; byte += 4)
        hash = 31 * 31 * 31 * 31 * hash + 31 * 31 * 31 * byte[0] + 31 * 31 * byte[1] +
               31 * byte[2] + byte[3];
    for (; byte < end; byte++)
        hash = 31 * hash + *byte;
    return VM_INT(hash);
}

VM_INTRINSIC_WITH(VM_READS, latin1_compare, LATIN1, "compareTo", "([B[B)I") {
    const uint8_t *first = bytes_of(arguments[0].ref), *second = bytes_of(arguments[1].ref);
    uint32_t first_length = gc_array_length(arguments[0].ref);
    uint32_t second_length = gc_array_length(arguments[1].ref);
    const uint32_t length = MIN(first_length, second_length);
    uint32_t i = 0;
    while (length - i >= sizeof(uint64_t) && memcmp(first + i, second + i, sizeof(uint64_t)) == 0)
        i += sizeof(uint64_t);
    for (; i < length; i++)
        if (first[i] != second[i])
            return VM_INT(first[i] - second[i]);
    return VM_INT(first_length - second_length);
}

static union vm_value position_in(gc_ref array, const uint8_t *found) {
    return VM_INT(found ? found - bytes_of(array) : -1);
}

VM_INTRINSIC_WITH(VM_READS, latin1_find_byte, LATIN1, "indexOf", "([BII)I") {
    gc_ref text = arguments[0].ref;
    int32_t from = arguments[2].i;
    if ((uint32_t)arguments[1].i > UINT8_MAX || !vm_spans(text, from, 0, 0))
        return vm_decline(thread);
    return position_in(text,
                       memchr(bytes_of(text) + from, arguments[1].i, gc_array_length(text) - from));
}

// memmem takes long to start, so it is left for when the first byte is no good guide.
static const void *find_text(const uint8_t *text, size_t length, const uint8_t *wanted,
                             size_t wanted_length) {
    enum { FALSE_STARTS = 8 };
    const uint8_t *end = text + length;
    for (int tries = 0; tries < FALSE_STARTS; tries++, text++) {
        text = memchr(text, *wanted, end - text);
        if (!text || (size_t)(end - text) < wanted_length)
            return NULL;
        if (memcmp(text, wanted, wanted_length) == 0)
            return text;
    }
    return memmem(text, end - text, wanted, wanted_length);
}

VM_INTRINSIC_WITH(VM_READS, latin1_find_text, LATIN1, "indexOf", "([BI[BII)I") {
    gc_ref text = arguments[0].ref, wanted = arguments[2].ref;
    int32_t from = arguments[4].i, count = arguments[1].i - from;
    if (!vm_spans(text, from, count, 0) || arguments[3].i < 1 ||
        !vm_spans(wanted, 0, arguments[3].i, 0))
        return vm_decline(thread);
    return position_in(text,
                       find_text(bytes_of(text) + from, count, bytes_of(wanted), arguments[3].i));
}

VM_INTRINSIC_WITH(VM_READS, has_negatives, "java/lang/StringCoding", "hasNegatives", NULL) {
    if (!vm_spans(arguments[0].ref, arguments[1].i, arguments[2].i, 0))
        return vm_decline(thread);
    const uint8_t *bytes = bytes_of(arguments[0].ref) + arguments[1].i;
    for (size_t done = 0, count = arguments[2].i; done < count; done += GC_BYTES_BETWEEN_POLLS) {
        if (vm_must_give_way(thread, done))
            return vm_decline(thread);
        const size_t piece = MIN(count - done, GC_BYTES_BETWEEN_POLLS);
        if (jdk_ascii_prefix(bytes + done, piece) < piece)
            return VM_INT(true);
    }
    return VM_INT(false);
}

// ---- Between the two widths. The wide text is in a char[], or in a byte[] (`shift` is one).

enum { LANES = 8 };
typedef uint8_t __attribute__((vector_size(LANES), aligned(1), may_alias)) some_bytes;
typedef uint16_t __attribute__((vector_size(2 * LANES), aligned(1), may_alias)) some_units;

// Long texts go a block at a time. These loops have a fixed length, so the C compiler vectorises
// them.
enum { BLOCK = 64 };

GC_TUNED static int32_t widen_blocks(uint16_t *restrict to, const uint8_t *restrict from,
                                     int32_t count) {
    for (int32_t left = count; left >= BLOCK; left -= BLOCK, to += BLOCK, from += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            to[i] = from[i];
    return count - count % BLOCK;
}

// It stops before a block that has a character above `greatest`, whose bits are all ones.
GC_TUNED static int32_t narrow_blocks(uint8_t *restrict to, const uint16_t *restrict from,
                                      int32_t count, uint16_t greatest) {
    int32_t done = 0;
    for (; count - done >= BLOCK; done += BLOCK, to += BLOCK, from += BLOCK) {
        uint16_t bits = 0;
        for (size_t i = 0; i < BLOCK; i++)
            bits |= from[i];
        if (bits > greatest)
            break;
        for (size_t i = 0; i < BLOCK; i++)
            to[i] = (uint8_t)from[i];
    }
    return done;
}

static union vm_value widen(struct vm_thread *thread, const union vm_value *arguments,
                            unsigned shift) {
    int32_t count = arguments[4].i;
    if (!vm_spans(arguments[0].ref, arguments[1].i, count, 0) ||
        !vm_spans(arguments[2].ref, arguments[3].i, count, shift))
        return vm_decline(thread);
    const uint8_t *from = bytes_of(arguments[0].ref) + arguments[1].i;
    uint16_t *to = units_of(arguments[2].ref) + arguments[3].i;
    int32_t i = 0;
    while (count - i >= BLOCK) {
        if (vm_must_give_way(thread, i))
            return vm_decline(thread);
        i += widen_blocks(to + i, from + i, MIN(count - i, GC_BYTES_BETWEEN_POLLS));
    }
    for (; count - i >= LANES; i += LANES)
        *(some_units *)(to + i) =
            __builtin_convertvector(*(const some_bytes *)(from + i), some_units);
    for (; i < count; i++)
        to[i] = from[i];
    return VM_VOID;
}

// Returns how many characters come before the first that is above `greatest`.
static union vm_value narrow(struct vm_thread *thread, const union vm_value *arguments,
                             unsigned shift, uint16_t greatest) {
    int32_t count = arguments[4].i;
    if (!vm_spans(arguments[0].ref, arguments[1].i, count, shift) ||
        !vm_spans(arguments[2].ref, arguments[3].i, count, 0))
        return vm_decline(thread);
    const uint16_t *from = units_of(arguments[0].ref) + arguments[1].i;
    uint8_t *to = bytes_of(arguments[2].ref) + arguments[3].i;
    int32_t i = 0;
    for (int32_t done = BLOCK; done > 0 && count - i >= BLOCK; i += done) {
        if (vm_must_give_way(thread, i))
            return vm_decline(thread);
        done = narrow_blocks(to + i, from + i, MIN(count - i, GC_BYTES_BETWEEN_POLLS), greatest);
    }
    for (; count - i >= LANES; i += LANES) {
        const some_units units = *(const some_units *)(from + i);
        if ((unsigned __int128)(units > greatest))
            break;
        *(some_bytes *)(to + i) = __builtin_convertvector(units, some_bytes);
    }
    for (; i < count && from[i] <= greatest; i++)
        to[i] = from[i];
    return VM_INT(i);
}

// Releases differ in what they return for a wide character. The library writes the same bytes
// again.
static union vm_value compress(struct vm_thread *thread, const union vm_value *arguments,
                               unsigned shift) {
    const union vm_value done = narrow(thread, arguments, shift, UINT8_MAX);
    return done.i == arguments[4].i ? done : vm_decline(thread);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, widen_to_chars, LATIN1, "inflate", "([BI[CII)V") {
    return widen(thread, arguments, 0);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, widen_to_bytes, LATIN1, "inflate", "([BI[BII)V") {
    return widen(thread, arguments, 1);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, narrow_chars, UTF16, "compress", "([CI[BII)I") {
    return compress(thread, arguments, 0);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, narrow_bytes, UTF16, "compress", "([BI[BII)I") {
    return compress(thread, arguments, 1);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, encode_ascii, "java/lang/StringCoding",
                  "implEncodeAsciiArray", NULL) {
    return narrow(thread, arguments, 0, INT8_MAX);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, encode_latin1, "sun/nio/cs/ISO_8859_1$Encoder",
                  "implEncodeISOArray", NULL) {
    return narrow(thread, arguments, 0, UINT8_MAX);
}

VM_INTRINSIC(get_unit, UTF16, "getChar", NULL) {
    return unit_at(thread, arguments[0].ref, 1, arguments[1].i);
}

VM_INTRINSIC(put_unit, UTF16, "putChar", NULL) {
    if (!vm_spans(arguments[0].ref, arguments[1].i, 1, 1))
        return vm_decline(thread);
    units_of(arguments[0].ref)[arguments[1].i] = arguments[2].i;
    return VM_VOID;
}

// ---- StringBuilder and StringBuffer

static union vm_value append(struct vm_thread *thread, gc_ref builder, const void *bytes,
                             uint32_t count, int8_t coder) {
    gc_ref array = JDK_GET(builder, BUILDER, "value");
    uint32_t used = COUNT(builder);
    if (coder != CODER(builder, BUILDER) || count > GC_BYTES_BETWEEN_POLLS ||
        !vm_spans(array, used, count, coder))
        return vm_decline(thread);
    memcpy(bytes_of(array) + ((size_t)used << coder), bytes, (size_t)count << coder);
    COUNT(builder) = used + count;
    return VM_REF(builder);
}

VM_INTRINSIC_WITH(VM_SHORTCUT, append_unit, BUILDER, "append", "(C)L" BUILDER ";") {
    uint16_t unit = arguments[1].i;
    if (unit > UINT8_MAX || CODER(arguments[0].ref, BUILDER))
        return append(thread, arguments[0].ref, &unit, 1, 1);
    return append(thread, arguments[0].ref, &(uint8_t){unit}, 1, 0);
}

VM_INTRINSIC_WITH(VM_SHORTCUT, append_string, BUILDER, "append", "(L" STRING ";)L" BUILDER ";") {
    gc_ref string = arguments[1].ref;
    if (!string)
        return vm_decline(thread);
    gc_ref array = JDK_GET(string, STRING, "value");
    int8_t coder = CODER(string, STRING);
    return append(thread, arguments[0].ref, bytes_of(array), gc_array_length(array) >> coder,
                  coder);
}

#define STRING_BUILDER "java/lang/StringBuilder"
VM_REGISTER_WITH(VM_SHORTCUT, STRING_BUILDER, "append", "(C)L" STRING_BUILDER ";", NULL,
                 append_unit);
VM_REGISTER_WITH(VM_SHORTCUT, STRING_BUILDER, "append", "(L" STRING ";)L" STRING_BUILDER ";", NULL,
                 append_string);
