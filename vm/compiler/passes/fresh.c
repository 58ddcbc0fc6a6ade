// An object is new until the next safepoint: no collector can have seen it. Most barriers have
// nothing to do for a store into it, and the collector's description says which.
#include "compiler/passes/passes.h"

// Telling the collector about a new object that turns out to be old takes time by its size.
enum { LONGEST_ARRAY = 64 };

static bool is_small(const struct jit_node *allocation) {
    return allocation->op == JIT_NEW || allocation->inputs[0]->range.high <= LONGEST_ARRAY;
}

// The one object that is new at the start of a block, given those at the ends of earlier blocks.
static struct jit_node *new_at_start(const struct jit_block *block,
                                     struct jit_node *const at_end[]) {
    if (block->is_loop_header || block->predecessors.count == 0)
        return NULL;
    struct jit_node *object = at_end[block->predecessors.items[0]->index];
    JIT_EACH(from, block->predecessors)
        if (at_end[(*from)->index] != object)
            return NULL;
    return object;
}

void jit_find_fresh_stores(struct jit_graph *graph) {
    struct jit_node **at_end = JIT_NEW(&graph->arena, struct jit_node *, graph->blocks.count);
    JIT_EACH(block, graph->blocks) {
        struct jit_node *object = new_at_start(*block, at_end);
        JIT_EACH_NODE(node, *block) {
            if (jit_is(node, JIT_SAFEPOINT)) {
                object = jit_is_allocation(node) && is_small(node) ? node : NULL;
            } else if (object && node->op == JIT_STORE && node->access.kind == 'L' &&
                       node->inputs[JIT_BASE] == object) {
                node->access.is_into_new = true;
                object->skips_barriers = true;
            }
        }
        at_end[(*block)->index] = object;
    }
}
