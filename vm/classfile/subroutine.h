// The contexts of subroutines, on which the verifier and the translator must agree.
//
// A context is a chain of jsr instructions. Context zero is the method's own.
#ifndef VM_CLASSFILE_SUBROUTINE_H
#define VM_CLASSFILE_SUBROUTINE_H

#include "classfile/bytecode.h"

enum { SUBROUTINE_MAX_CONTEXTS = 1 << 14 };

struct subroutine_context {
    uint16_t parent;
    uint32_t subroutine, return_bci;
};

struct subroutine_contexts {
    // The owner gives it room for SUBROUTINE_MAX_CONTEXTS. Entries 1 to `count` are in use.
    struct subroutine_context *list;
    unsigned count;
};

// The context that a jsr leads into, or zero if there are too many.
static inline uint16_t subroutine_enter(struct subroutine_contexts *contexts, uint16_t parent,
                                        const struct bytecode *jsr) {
    struct subroutine_context *list = contexts->list;
    // Subroutines cannot recurse, so one that is entered again was left by a jump or a throw.
    for (uint16_t outer = parent; outer; outer = list[outer].parent)
        if (list[outer].subroutine == jsr->target)
            parent = list[outer].parent;
    for (unsigned i = 1; i <= contexts->count; i++)
        if (list[i].parent == parent && list[i].return_bci == jsr->next)
            return i;
    if (contexts->count + 1 == SUBROUTINE_MAX_CONTEXTS)
        return 0;
    list[++contexts->count] = (struct subroutine_context){parent, jsr->target, jsr->next};
    return contexts->count;
}

#endif
