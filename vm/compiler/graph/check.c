// The rules that every pass may count on, and must leave unbroken.
#include "compiler/graph/graph.h"

struct checker {
    const struct jit_node *user;
    // Where the user needs its values.
    const struct jit_block *block;
    // By id.
    bool *is_defined;
    const char *broken;
};

static void require(struct checker *checker, bool is_true, const char *rule) {
    static _Thread_local char text[128];
    if (is_true || checker->broken)
        return;
    snprintf(text, sizeof text, "b%u, v%u: %s", checker->block->index,
             checker->user ? checker->user->id : 0, rule);
    checker->broken = text;
}

static void check_use(struct jit_node **use, void *context) {
    struct checker *checker = context;
    const struct jit_node *value = jit_resolve(*use);
    require(checker, value->kind != 'V', "only a value can be used");
    if (value->op == JIT_VIRTUAL)
        require(checker, jit_is_described(checker->user, value), "a virtual object is described");
    else if (value->op != JIT_CONSTANT && value->op != JIT_OBJECT)
        require(checker,
                checker->is_defined[value->id] && jit_dominates(value->block, checker->block),
                "a definition dominates its uses");
}

static bool has(const jit_block_list *list, const struct jit_block *block) {
    JIT_EACH(item, *list)
        if (*item == block)
            return true;
    return false;
}

static void check_edges(struct checker *checker, const struct jit_block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const struct jit_block *from = block->predecessors.items[i];
        require(checker, !from->is_dead && has(&from->successors, block), "edges have two ends");
        require(checker, from->successors.count == 1 || block->predecessors.count == 1,
                "no edge goes from a choice to a merge");
        if (i < jit_forward_predecessors(block))
            require(checker, from->index < block->index, "a block follows its predecessors");
        else
            require(checker, jit_dominates(block, from), "a loop has one way in");
    }
    const enum jit_op end = block->last->op;
    const uint32_t count = end == JIT_GOTO ? 1 : end == JIT_IF || end == JIT_CAUGHT ? 2 : 0;
    require(checker, end == JIT_SWITCH || block->successors.count == count,
            "a block has the successors that its end needs");
}

static void check_node(struct checker *checker, const struct jit_node *node) {
    checker->user = node;
    require(checker, node->block == checker->block, "a node knows its block");
    require(checker, jit_is(node, JIT_ENDS_BLOCK) == !node->next, "a block ends with a jump");
    const bool leaves_frame = node->op == JIT_CALL_RUNTIME && !node->is_guarded;
    if ((jit_is(node, JIT_SAFEPOINT) && !leaves_frame) || node->op == JIT_GUARD)
        require(checker, node->state && node->position, "a safepoint or a guard has a state");
    if (node->op >= JIT_ADD && node->op <= JIT_XOR)
        require(checker, node->inputs[0]->kind == node->kind && node->inputs[1]->kind == node->kind,
                "operands are of the result's kind");
    if (jit_has_test(node) && node->inputs[1])
        require(checker, node->inputs[0]->kind == node->inputs[1]->kind,
                "compared values are of one kind");
    jit_visit_uses(node, check_use, checker);
    checker->is_defined[node->id] = true;
}

static void check_phi(struct checker *checker, struct jit_node *phi) {
    checker->user = phi;
    checker->block = phi->block;
    require(checker, phi->input_count == phi->block->predecessors.count,
            "a phi has an input for each predecessor");
    for (uint32_t i = 0; i < phi->input_count && !checker->broken; i++) {
        checker->block = phi->block->predecessors.items[i];
        require(checker, phi->inputs[i]->kind == phi->kind, "a phi's inputs are of its kind");
        check_use(&phi->inputs[i], checker);
    }
}

const char *jit_check_graph(struct jit_graph *graph) {
    struct checker checker = {.is_defined = JIT_NEW(&graph->arena, bool, graph->node_count)};
    JIT_EACH(block, graph->blocks) {
        checker.block = *block;
        checker.user = NULL;
        require(&checker, (*block)->last, "no block is empty");
        if (checker.broken)
            break;
        check_edges(&checker, *block);
        JIT_EACH_PHI(phi, *block)
            checker.is_defined[phi->id] = true;
        JIT_EACH_NODE(node, *block)
            check_node(&checker, node);
    }
    JIT_EACH(block, graph->blocks)
        JIT_EACH_PHI(phi, *block)
            check_phi(&checker, phi);
    return checker.broken;
}
