// What escape analysis hands to scalar replacement.
#ifndef VM_COMPILER_PASSES_ESCAPE_H
#define VM_COMPILER_PASSES_ESCAPE_H

#include "compiler/passes/passes.h"

// An allocation that no one outside the graph can ever see.
struct jit_local_object {
    struct jit_node *allocation;
    bool escapes, is_locked;
    // The places in it that are read or written. Their values are null.
    JIT_LIST(struct jit_field) fields;
    // The index of the last block that writes to it.
    uint32_t last_write;
    // For scalar replacement.
    uint32_t first_variable;
};

struct jit_escapes {
    JIT_LIST(struct jit_local_object *) objects;
    // By id, for the nodes that there were; null unless it is one of them.
    struct jit_local_object **of_node;
    uint32_t node_count;
};

struct jit_escapes jit_find_local_objects(struct jit_graph *graph);

static inline struct jit_local_object *jit_local_object_of(const struct jit_escapes *escapes,
                                                           const struct jit_node *node) {
    return node->id < escapes->node_count ? escapes->of_node[node->id] : NULL;
}

// Which of the object's fields an access touches; their count if none.
uint32_t jit_field_index(const struct jit_local_object *object, const struct jit_node *access);

#endif
