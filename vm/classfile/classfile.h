// A parsed class file. It knows nothing of the heap or of other classes.
#ifndef VM_CLASSFILE_CLASSFILE_H
#define VM_CLASSFILE_CLASSFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "classfile/arena.h"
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
    const uint8_t *attributes;
};

struct classfile_bootstrap {
    uint16_t method_handle, argument_count;
    const uint16_t *arguments;
};

enum reference_kind {
    REFERENCE_GET_FIELD = 1,
    REFERENCE_GET_STATIC,
    REFERENCE_PUT_FIELD,
    REFERENCE_PUT_STATIC,
    REFERENCE_INVOKE_VIRTUAL,
    REFERENCE_INVOKE_STATIC,
    REFERENCE_INVOKE_SPECIAL,
    REFERENCE_NEW_INVOKE_SPECIAL,
    REFERENCE_INVOKE_INTERFACE,
};

// Each `attributes` points at an attribute count in the file's own bytes; see attribute.h.
struct classfile_member {
    vm_symbol name, descriptor;
    const uint8_t *attributes;
    uint16_t access;
};

struct classfile_members {
    struct classfile_member *list;
    // An open hash table of positions in the list, plus one.
    uint16_t *table;
    uint32_t mask;
    uint16_t count;
};

struct classfile {
    // Holds all of this, and whatever else should last as long.
    struct vm_arena arena;
    // Of its symbols, which lie outside the arena.
    size_t text_bytes;
    struct constant_pool pool;
    uint16_t major_version, minor_version, access, this_class, interface_count;
    // Only java.lang.Object has no superclass.
    vm_symbol name, super_name;
    vm_symbol *interface_names;
    struct classfile_members fields, methods;
    const uint8_t *attributes;
    const struct classfile_bootstrap *bootstraps;
};

struct classfile_request {
    const uint8_t *bytes;
    size_t length;
    // The name that it is asked for by, or null. A hidden class may have another.
    const char *name;
    bool is_hidden;
    // It skips the format checks of JVMS 4.8.
    bool is_trusted;
    // Loads each superinterface as it is read, which decides the error of a file with several
    // faults. False abandons the parse.
    bool (*take_interface)(struct classfile_request *request, unsigned position);

    // Set on failure: a LinkageError in internal form, and a message for the caller to free. Both
    // stay null if take_interface failed.
    const char *error_class;
    char *message;
};

enum { CLASSFILE_MAX_BYTES = 64 << 20 };

// Whether files may use the preview features of the newest version.
extern bool classfile_allows_preview;
// The major version of the JDK that the VM runs on.
extern uint16_t classfile_newest_version;

// Parses into a zeroed `file`, which does not refer to the bytes afterwards. Call classfile_free
// whether it succeeds or not.
bool classfile_parse(struct classfile *file, struct classfile_request *request);
void classfile_free(struct classfile *file);

// Gives the class another name, for its own constant too.
void classfile_rename(struct classfile *file, const char *name);

// The position of a member in the list, or -1.
int classfile_find_member(const struct classfile_members *members, vm_symbol name,
                          vm_symbol descriptor);
struct classfile_code classfile_read_code(struct classfile *file,
                                          const struct classfile_member *method);

static inline uint16_t classfile_u2(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t classfile_u4(const uint8_t *bytes) {
    return (uint32_t)classfile_u2(bytes) << 16 | classfile_u2(bytes + 2);
}

// The text of the Utf8 or Class constant whose index is at `bytes`; null for index zero.
static inline vm_symbol classfile_text_at(const struct classfile *file, const uint8_t *bytes) {
    return file->pool.entries[classfile_u2(bytes)].text;
}

#endif
