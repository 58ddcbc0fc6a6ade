// Reading well-formed field and method descriptors.
#ifndef VM_CLASSFILE_DESCRIPTOR_H
#define VM_CLASSFILE_DESCRIPTOR_H

#include <stdbool.h>
#include <string.h>

enum { DESCRIPTOR_MAX_DIMENSIONS = 255, DESCRIPTOR_MAX_SLOTS = 255 };

// A kind is a descriptor's first letter, one of "ZBCSIJFDV", or 'L' for objects and arrays alike.
static inline char descriptor_kind(const char *type) {
    return *type == '[' ? 'L' : *type;
}

static inline bool descriptor_kind_is_wide(char kind) {
    return kind == 'J' || kind == 'D';
}

// How many locals, or places on the operand stack, a value fills.
static inline unsigned descriptor_slots(char kind) {
    return 1 + descriptor_kind_is_wide(kind);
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

// A method's descriptor as kinds. The receiver, if there is one, is the first argument.
struct descriptor_kinds {
    unsigned count, slots;
    char result, arguments[DESCRIPTOR_MAX_SLOTS];
};

static inline void descriptor_read(const char *descriptor, bool has_receiver,
                                   struct descriptor_kinds *kinds) {
    kinds->arguments[0] = 'L';
    kinds->count = kinds->slots = has_receiver;
    for (descriptor++; *descriptor != ')'; descriptor = descriptor_skip(descriptor)) {
        kinds->arguments[kinds->count++] = descriptor_kind(descriptor);
        kinds->slots += descriptor_slots(*descriptor);
    }
    kinds->result = descriptor_kind(descriptor + 1);
}

#endif
