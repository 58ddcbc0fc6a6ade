// The contexts of subroutines, on which the verifier and the translator must agree.
//
// A context is a chain of jsr instructions. Context zero is the method's own. Each instruction
// belongs to the outermost subroutine that can reach it, so a jump or a throw can leave a context.
#ifndef VM_CLASSFILE_SUBROUTINE_H
#define VM_CLASSFILE_SUBROUTINE_H

#include "classfile/bytecode.h"

enum { SUBROUTINE_MAX_CONTEXTS = 1 << 14 };

// Starts as all zeros.
struct subroutine_contexts {
    // Entries 1 to `count` are in use. A subroutine is known by the place of its first instruction.
    struct subroutine_context {
        uint16_t parent;
        uint32_t subroutine, return_bci;
        // For the verifier: the end of the one ret that returns from it, or zero.
        uint32_t after_ret;
    } * list;
    unsigned count;
    // By bytecode index: one more than the subroutine that it belongs to, or UINT32_MAX for none.
    uint32_t *owners;
};

// The context that a jsr leads into; zero if it is recursive, or if there are too many.
uint16_t subroutine_enter(struct subroutine_contexts *contexts, struct vm_arena *arena,
                          const struct classfile_code *code, uint16_t parent,
                          const struct bytecode *jsr);

// The context in which code that runs in `context` arrives at `bci`.
static inline uint16_t subroutine_context_at(const struct subroutine_contexts *contexts,
                                             uint16_t context, uint32_t bci) {
    for (uint16_t outer = context; outer; outer = contexts->list[outer].parent)
        if (contexts->list[outer].subroutine + 1 == contexts->owners[bci])
            return outer;
    return context && contexts->owners[bci] == UINT32_MAX ? 0 : context;
}

#endif
