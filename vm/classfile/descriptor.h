// Reading well-formed field and method descriptors.
#ifndef VM_CLASSFILE_DESCRIPTOR_H
#define VM_CLASSFILE_DESCRIPTOR_H

#include <stdbool.h>
#include <string.h>

// A kind is a descriptor's first letter, one of "ZBCSIJFDV", or 'L' for objects and arrays alike.
static inline char descriptor_kind(const char *type) {
    return *type == '[' ? 'L' : *type;
}

static inline bool descriptor_kind_is_wide(char kind) {
    return kind == 'J' || kind == 'D';
}

// Returns what follows the type. A method's parameters run from `descriptor + 1` up to ')'.
static inline const char *descriptor_skip(const char *type) {
    while (*type == '[')
        type++;
    return *type == 'L' ? strchr(type, ';') + 1 : type + 1;
}

static inline const char *descriptor_result(const char *descriptor) {
    const char *type = descriptor + 1;
    while (*type != ')')
        type = descriptor_skip(type);
    return type + 1;
}

#endif
