// What the parts of the parser share. Any of these calls may abandon the parse with an error.
#ifndef VM_CLASSFILE_READER_H
#define VM_CLASSFILE_READER_H

#include <setjmp.h>

#include "classfile/classfile.h"

struct reader {
    const uint8_t *at, *end;
    struct classfile *file;
    struct classfile_request *request;
    // For messages.
    const char *name;
    // A constant that only a module's descriptor may have.
    uint8_t module_tag;
    // Freed after the parse.
    struct vm_arena scratch;
    jmp_buf failed;
};

_Noreturn void reader_throw(struct reader *reader, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define READER_FAIL(reader, ...) reader_throw(reader, "java/lang/ClassFormatError", __VA_ARGS__)
// Most messages end in the name of the file.
#define READER_CHECK(reader, condition, format, ...)                                               \
    ((condition) ? (void)0                                                                         \
                 : READER_FAIL(reader, format " in class file %s", ##__VA_ARGS__, (reader)->name))

static inline void reader_require(struct reader *reader, size_t bytes) {
    if (bytes > (size_t)(reader->end - reader->at))
        READER_FAIL(reader, "Truncated class file");
}

static inline const uint8_t *reader_take(struct reader *reader, size_t bytes) {
    reader_require(reader, bytes);
    reader->at += bytes;
    return reader->at - bytes;
}

static inline uint16_t reader_u2(struct reader *reader) {
    return classfile_u2(reader_take(reader, 2));
}

static inline uint32_t reader_u4(struct reader *reader) {
    return classfile_u4(reader_take(reader, 4));
}

// Zero for an index outside the pool.
static inline uint8_t reader_tag(const struct reader *reader, unsigned index) {
    return index < reader->file->pool.count ? reader->file->pool.tags[index] : 0;
}

// Reads the index of a constant that must have this tag, and returns its text.
#define READER_TEXT(reader, tag, format, ...)                                                      \
    ({                                                                                             \
        uint16_t text_index = reader_u2(reader);                                                   \
        READER_CHECK(reader, reader_tag(reader, text_index) == (tag), format, text_index,          \
                     ##__VA_ARGS__);                                                               \
        (reader)->file->pool.entries[text_index].text;                                             \
    })

// The flags of the class, or of a nested one.
uint16_t reader_class_access(struct reader *reader);
void reader_read_pool(struct reader *reader);

// ---- The format checks, which trusted files skip

void format_check_utf8(struct reader *reader, vm_symbol text, size_t length);
void format_check_class_name(struct reader *reader, const char *name);
void format_check_member_name(struct reader *reader, const char *name, bool is_method);
void format_check_field_type(struct reader *reader, const char *name, const char *descriptor);
// Returns how many local variables the parameters fill.
unsigned format_check_method_type(struct reader *reader, const char *name, const char *descriptor);
void format_check_class_access(struct reader *reader, unsigned access);
void format_check_field_access(struct reader *reader, unsigned access);
void format_check_method_access(struct reader *reader, unsigned access, const char *name);

// Each reads a list of attributes.
void format_check_field_attributes(struct reader *reader, struct classfile_member *field);
void format_check_method_attributes(struct reader *reader, struct classfile_member *method,
                                    unsigned argument_slots);
void format_check_class_attributes(struct reader *reader);

#endif
