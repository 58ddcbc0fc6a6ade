// A String is a byte array and a coder: Latin-1 whenever that can hold it, and else UTF-16.
#include "jdk/base/strings.h"

#include <stdlib.h>
#include <string.h>

#include "classfile/utf8.h"
#include "jdk/base/members.h"
#include "runtime/builtin.h"
#include "runtime/loader.h"
#include "runtime/memory.h"
#include "runtime/object.h"

static uint32_t value_offset, coder_offset;

void jdk_strings_start(struct vm_thread *thread) {
    (void)thread;
    value_offset = jdk_field("java/lang/String", "value")->offset;
    coder_offset = jdk_field("java/lang/String", "coder")->offset;
}

struct jdk_string_view jdk_string_view(struct vm_thread *thread, gc_ref string) {
    gc_ref value = vm_get_ref(thread, string, value_offset);
    bool is_wide = VM_FIELD(uint8_t, string, coder_offset);
    return (struct jdk_string_view){VM_ELEMENTS(uint8_t, value), gc_array_length(value) >> is_wide,
                                    is_wide};
}

// The caller fills `*bytes` before the next safepoint.
static gc_ref allocate_string(struct vm_thread *thread, int32_t length, bool is_wide,
                              uint8_t **bytes) {
    VM_HANDLE_SCOPE(thread);
    int32_t size = is_wide && length > INT32_MAX / 2 ? INT32_MAX : length * (1 + is_wide);
    vm_handle value =
        vm_handle_new(thread, vm_new_array(thread, vm_primitive_array_class('B'), size));
    gc_ref string = *value ? vm_new_object(thread, vm_known.string) : GC_NULL;
    if (string) {
        vm_set_ref(thread, string, value_offset, *value);
        VM_FIELD(uint8_t, string, coder_offset) = is_wide;
        *bytes = VM_ELEMENTS(uint8_t, *value);
    }
    return string;
}

static void put_unit(uint8_t *bytes, bool is_wide, int32_t index, uint16_t unit) {
    if (is_wide)
        ((uint16_t *)bytes)[index] = unit;
    else
        bytes[index] = unit;
}

gc_ref jdk_string_from_units(struct vm_thread *thread, const uint16_t *units, int32_t length) {
    bool is_wide = false;
    for (int32_t index = 0; index < length; index++)
        is_wide |= units[index] > UINT8_MAX;
    uint8_t *bytes = NULL;
    gc_ref string = allocate_string(thread, length, is_wide, &bytes);
    for (int32_t index = 0; string && index < length; index++)
        put_unit(bytes, is_wide, index, units[index]);
    return string;
}

// Whether some words hold nothing but ASCII. The C compiler reads them as vectors.
GC_INLINE bool are_ascii(const uint8_t *bytes, size_t word_count) {
    uint64_t bits = 0;
    for (size_t index = 0; index < word_count; index++) {
        uint64_t word;
        memcpy(&word, bytes + index * sizeof word, sizeof word);
        bits |= word;
    }
    return !(bits & 0x8080808080808080);
}

size_t jdk_ascii_prefix(const uint8_t *bytes, size_t count) {
    enum { WORD = sizeof(uint64_t), WORDS_IN_BLOCK = 16, BLOCK = WORDS_IN_BLOCK * WORD };
    size_t done = 0;
    while (count - done >= BLOCK && are_ascii(bytes + done, WORDS_IN_BLOCK))
        done += BLOCK;
    while (count - done >= WORD && are_ascii(bytes + done, 1))
        done += WORD;
    while (done < count && bytes[done] <= INT8_MAX)
        done++;
    return done;
}

gc_ref vm_string_new(struct vm_thread *thread, const char *text) {
    uint8_t *bytes = NULL;
    const size_t size = strlen(text);
    if (size <= INT32_MAX && jdk_ascii_prefix((const uint8_t *)text, size) == size) {
        gc_ref string = allocate_string(thread, (int32_t)size, false, &bytes);
        if (string)
            memcpy(bytes, text, size); // NOLINT(bugprone-not-null-terminated-result)
        return string;
    }
    int32_t length = 0;
    bool is_wide = false;
    for (const char *next = text; *next; length++)
        is_wide |= utf8_decode(&next) > UINT8_MAX;
    gc_ref string = allocate_string(thread, length, is_wide, &bytes);
    for (int32_t index = 0; string && index < length; index++)
        put_unit(bytes, is_wide, index, utf8_decode(&text));
    return string;
}

size_t jdk_string_utf8_length(struct jdk_string_view view) {
    size_t length = 0;
    for (uint32_t index = 0; index < view.length; index++)
        length += utf8_width(jdk_string_unit(view, index));
    return length;
}

void jdk_string_write_utf8(struct jdk_string_view view, uint32_t start, uint32_t count,
                           char *text) {
    for (uint32_t index = start; index < start + count; index++)
        text = utf8_encode(jdk_string_unit(view, index), text);
    *text = '\0';
}

char *jdk_string_text(struct vm_thread *thread, gc_ref string) {
    struct jdk_string_view view = jdk_string_view(thread, string);
    char *text = vm_checked(malloc(jdk_string_utf8_length(view) + 1));
    jdk_string_write_utf8(view, 0, view.length, text);
    return text;
}

// The interned strings: open hash tables of weak roots. The entries of dead strings go whenever one
// fills up, so its size follows the number that are alive. A hash's top bits choose among many
// tables, so that rebuilding one takes microseconds even when there are millions of strings.
enum { TABLE_BITS = 11, SMALLEST_TABLE = 4 };

static pthread_mutex_t tables_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table {
    struct interned {
        struct gc_slot *root;
        uint32_t hash;
    } * entries;
    uint32_t capacity, count;
} tables[1 << TABLE_BITS];

static void rebuild(struct table *table) {
    uint64_t start_ns = gc_now();
    size_t before = table->count, live = 0, capacity = SMALLEST_TABLE;
    for (size_t index = 0; index < table->capacity; index++)
        live += table->entries[index].root && !gc_weak_root_is_cleared(table->entries[index].root);
    while (capacity < 3 * live)
        capacity *= 2;
    struct interned *entries = vm_checked(calloc(capacity, sizeof *entries));
    table->count = 0;
    for (size_t index = 0; index < table->capacity; index++) {
        struct interned entry = table->entries[index];
        if (entry.root && gc_weak_root_is_cleared(entry.root)) {
            gc_root_free(entry.root);
        } else if (entry.root) {
            size_t probe = entry.hash;
            while (entries[probe & (capacity - 1)].root)
                probe++;
            entries[probe & (capacity - 1)] = entry;
            table->count++;
        }
    }
    free(table->entries);
    table->entries = entries;
    table->capacity = capacity;
    // Clearing out dead strings is reported as collection work. Mere growth is not.
    if (table->count < before)
        gc_mutator_worked(start_ns, "String Table");
}

static uint32_t hash_of(struct jdk_string_view view) {
    uint64_t hash = view.length;
    for (uint32_t index = 0; index < view.length; index++)
        hash = (hash ^ jdk_string_unit(view, index)) * 0x9e3779b97f4a7c15;
    return hash >> 32;
}

static bool are_equal(struct jdk_string_view first, struct jdk_string_view second) {
    return first.length == second.length && first.is_wide == second.is_wide &&
           memcmp(first.bytes, second.bytes, (size_t)first.length << first.is_wide) == 0;
}

static gc_ref intern_string(struct vm_thread *thread, gc_ref string) {
    struct jdk_string_view view = jdk_string_view(thread, string);
    uint32_t hash = hash_of(view);
    struct table *table = &tables[hash >> (32 - TABLE_BITS)];
    pthread_mutex_lock(&tables_lock);
    if (3 * table->count >= 2 * table->capacity)
        rebuild(table);
    for (size_t probe = hash;; probe++) {
        struct interned *entry = &table->entries[probe & (table->capacity - 1)];
        if (!entry->root) {
            *entry = (struct interned){gc_weak_root_new(string), hash};
            table->count++;
            break;
        }
        if (entry->hash != hash)
            continue;
        gc_ref known = gc_weak_root_get(thread->mutator, entry->root);
        if (known && are_equal(view, jdk_string_view(thread, known))) {
            string = known;
            break;
        }
    }
    pthread_mutex_unlock(&tables_lock);
    return string;
}

gc_ref vm_string_literal(struct vm_thread *thread, const char *text) {
    gc_ref string = vm_string_new(thread, text);
    return string ? intern_string(thread, string) : GC_NULL;
}

VM_INTRINSIC(intern, "java/lang/String", "intern", NULL) {
    return VM_REF(intern_string(thread, arguments[0].ref));
}
