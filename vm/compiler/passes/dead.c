// Dead code elimination. It marks and sweeps, much as a collector does: the roots are the nodes
// that have an effect, so a cycle of phis that only use each other goes too.
#include "compiler/passes/passes.h"

struct marking {
    struct jit_graph *graph;
    jit_node_list pending;
};

static void mark(struct marking *marking, struct jit_node *node) {
    if (!node->is_marked && node->block) {
        node->is_marked = true;
        JIT_PUSH(&marking->graph->arena, marking->pending, node);
    }
}

static void note_use(struct jit_node **use, void *marking) {
    *use = jit_resolve(*use);
    (*use)->use_count++;
    mark(marking, *use);
}

static bool is_root(const struct jit_graph *graph, const struct jit_node *node) {
    if (jit_makes_failure(node))
        return false;
    return jit_is(node, JIT_KEPT | JIT_ENDS_BLOCK) || (node->op == JIT_LOAD && node->state) ||
           (node->op == JIT_LOOP_ENTRY && !graph->is_lowering);
}

static bool is_unmarked(const struct jit_node *node) {
    return !node->is_marked;
}

static void unmark(struct jit_node *first) {
    for (struct jit_node *node = first; node; node = node->next) {
        node->is_marked = false;
        node->use_count = 0;
    }
}

void jit_remove_dead(struct jit_graph *graph) {
    struct marking marking = {.graph = graph};
    JIT_EACH(block, graph->blocks) {
        unmark((*block)->phis);
        unmark((*block)->first);
        JIT_EACH_NODE(node, *block)
            if (is_root(graph, node))
                mark(&marking, node);
    }
    for (uint32_t next = 0; next < marking.pending.count; next++)
        jit_visit_uses(marking.pending.items[next], note_use, &marking);
    JIT_EACH(block, graph->blocks) {
        JIT_EACH_NODE(node, *block)
            node->is_dead = !node->is_marked;
        jit_remove_nodes(*block, is_unmarked);
    }
}
