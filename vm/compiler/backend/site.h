// What the VM knows about the places at which compiled code calls out or gives up.
#ifndef VM_COMPILER_BACKEND_SITE_H
#define VM_COMPILER_BACKEND_SITE_H

#include "compiler/backend/target.h"

enum jit_site_kind {
    // The interpreter does the op of the state again.
    JIT_SITE_TRAP,
    JIT_SITE_POLL,
    JIT_SITE_ALLOCATION,
    // It goes on after the op, with the call's result.
    JIT_SITE_CALL,
};

enum {
    // Of an allocation; see gc_prepare_new.
    JIT_SITE_SKIPS_BARRIERS = 1,
    // Of a call; an exception has to go to the interpreter, unless the site has a handler.
    JIT_SITE_IS_GUARDED = 2,
    // Of a call; its result is an exception that the op throws.
    JIT_SITE_GIVES_FAILURE = 4,
};

// It lies in the code, and starts with a call of the stub that deoptimises. So a failed guard
// simply jumps to its site.
struct jit_site {
    uint8_t call[5];
    uint8_t kind, flags;
    // An enum jit_guess.
    uint8_t guess;
    // From the end of this member to where an exception is caught; or zero.
    int32_t to_handler;
    // Into the code's `scopes`, and into its `words`.
    uint32_t scope, words;
};

// One method's place at a site.
struct jit_scope_record {
    const struct vm_code *code;
    uint32_t cell : 24;
    // How many of the monitors that it has entered are of virtual objects, and so not really held.
    uint32_t elided_locks : 8;
    // How many records back its caller's lies; zero for the outermost.
    uint32_t to_caller;
};

static inline const struct jit_scope_record *
jit_caller_scope(const struct jit_scope_record *scope) {
    return scope->to_caller ? scope - scope->to_caller : NULL;
}

enum jit_where { JIT_AT_REGISTER, JIT_AT_SLOT, JIT_AT_CONSTANT, JIT_AT_ROOT, JIT_AT_VIRTUAL };

// Stands for the length of a virtual object that may be in the cache of a valueOf.
enum { JIT_LENGTH_OF_BOX = INT32_MAX };

// The words of a site are:
//
//     the number of roots, and a value for each
//     the number of virtual objects, and for each:
//         a constant with its class, its length, its lock count, the number of its fields,
//         and for each of those a word with its offset and its kind, and a value
//     the number of frames, and for each, the innermost first:
//         its scope, the number of its live registers, and a value for each
union jit_word {
    uint32_t number;
    struct {
        uint32_t offset : 24, kind : 8;
    } field;
    struct {
        // Which of the interpreter's registers gets it.
        uint32_t number : 11;
        uint32_t where : 3, is_reference : 1, is_for_handler : 1;
        // A register, a slot, a virtual object, or one of the code's constants.
        uint32_t index : 16;
    } value;
};

// What a stub has saved. It lies just under the frame that has called it.
struct jit_saved {
    uint64_t registers[JIT_REGISTER_COUNT];
    uint64_t padding;
    void *return_address;
};

#endif
