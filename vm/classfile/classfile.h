// A parsed class file. It knows nothing of the heap or of other classes.
#ifndef VM_CLASSFILE_CLASSFILE_H
#define VM_CLASSFILE_CLASSFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "classfile/symbol.h"

enum {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_PROTECTED = 0x0004,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SUPER = 0x0020,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_VARARGS = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_ABSTRACT = 0x0400,
    ACC_STRICT = 0x0800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
};

union constant {
    // Utf8, and what a Class, String or MethodType refers to.
    vm_symbol text;
    // Integer and Float (zero-extended), Long and Double.
    uint64_t bits;
    // Field, Method, InterfaceMethod: class, name and type. NameAndType: name, descriptor.
    // MethodHandle: kind, member. Dynamic, InvokeDynamic: bootstrap method, name and type.
    struct {
        uint16_t first, second;
    };
};

struct constant_pool {
    uint16_t count;
    const uint8_t *tags;
    const union constant *entries;
};

// The name and the descriptor of a member reference or of a dynamic constant or call site.
static inline vm_symbol constant_name(const struct constant_pool *pool, uint16_t index) {
    return pool->entries[pool->entries[pool->entries[index].second].first].text;
}

static inline vm_symbol constant_descriptor(const struct constant_pool *pool, uint16_t index) {
    return pool->entries[pool->entries[pool->entries[index].second].second].text;
}

static inline vm_symbol constant_class_name(const struct constant_pool *pool, uint16_t member) {
    return pool->entries[pool->entries[member].first].text;
}

struct classfile_handler {
    uint16_t start, end, target, catch_class;
};

struct classfile_code {
    // Null for abstract and native methods.
    const uint8_t *bytes;
    uint32_t length;
    uint16_t max_stack, max_locals, handler_count;
    const struct classfile_handler *handlers;
};

struct classfile_bootstrap {
    uint16_t method_handle, argument_count;
    const uint16_t *arguments;
};

#endif
