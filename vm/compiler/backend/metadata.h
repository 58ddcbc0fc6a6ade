// Writes the words and the scopes of site.h.
#ifndef VM_COMPILER_BACKEND_METADATA_H
#define VM_COMPILER_BACKEND_METADATA_H

#include "compiler/backend/backend.h"
#include "compiler/backend/site.h"

struct jit_metadata {
    const struct jit_backend *backend;
    // How many words of the frame lie under its slots.
    uint32_t first_slot;
    JIT_LIST(struct jit_scope_record) scopes;
    JIT_LIST(union jit_word) words;
    JIT_LIST(uint64_t) constants;
    // Where the words of the latest site start.
    uint32_t latest;
};

// All of a node's site but its machine code and its handler.
struct jit_site jit_describe_site(struct jit_metadata *metadata, const struct jit_node *node);

#endif
