// The format checks on text, names, descriptors and access flags (JVMS 4.2 to 4.6).
#include <ctype.h>
#include <string.h>

#include "classfile/descriptor.h"
#include "classfile/reader.h"
#include "classfile/utf8.h"

enum { VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED };

void format_check_utf8(struct reader *reader, vm_symbol text, size_t length) {
    bool is_plain = true;
    for (size_t i = 0; i < length; i++)
        is_plain &= (int8_t)text[i] > 0;
    for (const char *at = text; !is_plain && at < text + length;) {
        const char *start = at;
        ptrdiff_t shortest = utf8_width(utf8_decode(&at));
        // Old compilers did not use the shortest form.
        READER_CHECK(reader,
                     at - start == shortest ||
                         (at - start > shortest && reader->file->major_version <= 47),
                     "Illegal UTF8 string in constant pool");
    }
}

// Before version 49 a name is made of Java identifiers. Any character past ASCII passes for a
// letter.
static bool is_identifier(const char *name, const char *end) {
    for (const char *at = name; at < end; at++)
        if (!((uint8_t)((*at | 0x20) - 'a') < 26 || (at > name && isdigit((uint8_t)*at)) ||
              strchr("_$/", *at) || *at & 0x80))
            return false;
    return true;
}

// These two return what follows a class name or a field type, or null if there is none.

static const char *skip_class_name(const char *name, bool is_old) {
    const char *end = name + strcspn(name, ".;[");
    if (end == name || memmem(name, end - name, "//", 2))
        return NULL;
    return (is_old ? is_identifier(name, end) : *name != '/' && end[-1] != '/') ? end : NULL;
}

static const char *skip_type(const char *type, bool is_old) {
    const char *element = type;
    while (*element == '[')
        element++;
    if (element - type > DESCRIPTOR_MAX_DIMENSIONS || !*element)
        return NULL;
    if (*element != 'L')
        return strchr("ZBCSIJFD", *element) ? element + 1 : NULL;
    const char *end = skip_class_name(element + 1, is_old);
    return end && *end == ';' ? end + 1 : NULL;
}

static bool is_whole(const char *end) {
    return end && !*end;
}

static bool has_old_names(const struct reader *reader) {
    return reader->file->major_version < 49;
}

void format_check_class_name(struct reader *reader, const char *name) {
    READER_CHECK(reader, strspn(name, "[") <= DESCRIPTOR_MAX_DIMENSIONS,
                 "Array type descriptor has more than 255 dimensions");
    READER_CHECK(
        reader, is_whole((*name == '[' ? skip_type : skip_class_name)(name, has_old_names(reader))),
        "Illegal class name \"%s\"", name);
}

void format_check_member_name(struct reader *reader, const char *name, bool is_method) {
    const char *end = name + strcspn(name, is_method ? ".;[/<>" : ".;[/");
    bool is_legal = end > name && !*end && (!has_old_names(reader) || is_identifier(name, end));
    if (!is_legal && !(is_method && (name == VM_SYMBOL("<init>") || name == VM_SYMBOL("<clinit>"))))
        READER_FAIL(reader, "Illegal %s name \"%s\" in class %s", is_method ? "method" : "field",
                    name, reader->name);
}

static _Noreturn void fail_descriptor(struct reader *reader, const char *what, const char *name,
                                      const char *descriptor) {
    READER_FAIL(reader, "%s \"%s\" in class %s has illegal signature \"%s\"", what, name,
                reader->name, descriptor);
}

void format_check_field_type(struct reader *reader, const char *name, const char *descriptor) {
    if (!is_whole(skip_type(descriptor, has_old_names(reader))))
        fail_descriptor(reader, "Field", name, descriptor);
}

static bool is_legal_result(const struct reader *reader, const char *name, const char *descriptor,
                            const char *result) {
    if (name == VM_SYMBOL("<clinit>") && reader->file->major_version >= 51)
        return strcmp(descriptor, "()V") == 0;
    return strcmp(result, "V") == 0 ||
           (*name != '<' && is_whole(skip_type(result, has_old_names(reader))));
}

unsigned format_check_method_type(struct reader *reader, const char *name, const char *descriptor) {
    unsigned slots = 0;
    const char *type = *descriptor == '(' ? descriptor + 1 : NULL;
    for (; type && *type != ')'; type = skip_type(type, has_old_names(reader)))
        slots += descriptor_slots(*type);
    if (!type || !is_legal_result(reader, name, descriptor, type + 1))
        fail_descriptor(reader, "Method", name, descriptor);
    return slots;
}

void format_check_class_access(struct reader *reader, unsigned access) {
    bool is_modern = reader->file->major_version >= 49;
    bool is_legal = !(access & ACC_ABSTRACT && access & ACC_FINAL);
    if (access & ACC_INTERFACE)
        is_legal &= access & ACC_ABSTRACT && !(is_modern && access & (ACC_SUPER | ACC_ENUM));
    else
        is_legal &= !(is_modern && access & ACC_ANNOTATION);
    if (!is_legal)
        READER_FAIL(reader, "Illegal class modifiers in class %s: 0x%X", reader->name, access);
}

static bool has_one_visibility(unsigned access) {
    return __builtin_popcount(access & VISIBILITY) <= 1;
}

void format_check_field_access(struct reader *reader, unsigned access) {
    unsigned ignored = ACC_SYNTHETIC | (reader->file->major_version < 49 ? ACC_ENUM : 0);
    bool is_legal =
        reader->file->access & ACC_INTERFACE
            ? (access & ~ignored) == (ACC_PUBLIC | ACC_STATIC | ACC_FINAL)
            : has_one_visibility(access) && !(access & ACC_FINAL && access & ACC_VOLATILE);
    if (!is_legal)
        READER_FAIL(reader, "Illegal field modifiers in class %s: 0x%X", reader->name, access);
}

// The flags that a method cannot have, given its others.
static unsigned forbidden_access(const struct classfile *file, unsigned access, const char *name) {
    unsigned version = file->major_version, forbidden = 0;
    if (access & ACC_ABSTRACT) {
        forbidden = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC;
        if (version >= 49)
            forbidden |= ACC_SYNCHRONIZED | (version < 61 ? ACC_STRICT : 0);
    }
    if (file->access & ACC_INTERFACE)
        return forbidden | ACC_PROTECTED | ACC_FINAL | ACC_NATIVE |
               (version >= 49 ? ACC_SYNCHRONIZED : 0);
    if (name == VM_SYMBOL("<init>"))
        return ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
               (version >= 49 ? ACC_BRIDGE : 0);
    return forbidden;
}

void format_check_method_access(struct reader *reader, unsigned access, const char *name) {
    const struct classfile *file = reader->file;
    // Old compilers were free with the flags of interface methods.
    unsigned checked = file->access & ACC_INTERFACE && file->major_version < 49
                           ? access & ~(ACC_PRIVATE | ACC_PROTECTED)
                           : access;
    bool is_legal =
        has_one_visibility(checked) && !(checked & forbidden_access(file, access, name));
    if (file->access & ACC_INTERFACE)
        is_legal &= file->major_version >= 52 ? (access & VISIBILITY) != 0
                                              : access & ACC_PUBLIC && access & ACC_ABSTRACT;
    if (!is_legal)
        READER_FAIL(reader, "Method %s in class %s has illegal modifiers: 0x%X", name, reader->name,
                    access);
    READER_CHECK(reader, !(file->access & ACC_INTERFACE) || name != VM_SYMBOL("<init>"),
                 "Interface cannot have a method named <init>");
}
