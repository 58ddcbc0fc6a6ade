// A branch that goes either way and only chooses between values is cheaper as a conditional move,
// which cannot be mispredicted. Both values are then computed every time.
#include "compiler/passes/passes.h"

enum { MAX_NODES_IN_ARM = 2, MAX_PHIS = 2 };
#define LEAST_PROBABILITY 0.15f

static bool is_cheap(const struct jit_node *node) {
    return (node->op == JIT_ADD || node->op == JIT_SUB || node->op == JIT_NEG ||
            (node->op >= JIT_AND && node->op <= JIT_USHR)) &&
           jit_is_integer(node->kind);
}

static bool is_small_arm(const struct jit_block *arm) {
    unsigned count = 0;
    for (const struct jit_node *node = arm->first; node != arm->last; node = node->next)
        if (!is_cheap(node) || ++count > MAX_NODES_IN_ARM)
            return false;
    return arm->predecessors.count == 1 && arm->probability >= LEAST_PROBABILITY;
}

// The block whose branch parts into just the two ways that meet here; or null.
static struct jit_block *branch_before(const struct jit_block *merge) {
    if (merge->is_loop_header || merge->predecessors.count != 2)
        return NULL;
    struct jit_block *branch = merge->dominator;
    unsigned phis = 0;
    JIT_EACH_PHI(phi, merge)
        if (jit_is_floating(phi->kind) || ++phis > MAX_PHIS)
            return NULL;
    JIT_EACH(arm, merge->predecessors)
        if ((*arm)->dominator != branch || !is_small_arm(*arm))
            return NULL;
    return branch->last->op == JIT_IF && !jit_tests_type(branch->last) ? branch : NULL;
}

static void empty_into_current_block(struct jit_graph *graph, struct jit_block *arm) {
    while (arm->first != arm->last) {
        struct jit_node *node = arm->first;
        arm->first = node->next;
        jit_append(graph, node);
    }
}

// The branch is left with a test that always passes, for jit_simplify to remove.
static void convert(struct jit_graph *graph, struct jit_block *branch, struct jit_block *merge) {
    struct jit_node *test = jit_reopen(graph, branch);
    JIT_EACH(arm, branch->successors)
        empty_into_current_block(graph, *arm);
    const uint32_t if_true = jit_predecessor_index(merge, branch->successors.items[0]);
    JIT_EACH_PHI(phi, merge) {
        struct jit_node *select = JIT_NODE(graph, JIT_SELECT, phi->kind, NULL, NULL,
                                           phi->inputs[if_true], phi->inputs[!if_true]);
        jit_set_condition(select, jit_condition_of(test));
        if (phi->kind == 'L')
            select->type = phi->type;
        phi->replacement = jit_append(graph, select);
    }
    merge->phis = NULL;
    jit_set_condition(test, jit_negate(jit_never()));
    jit_append(graph, test);
}

void jit_make_selects(struct jit_graph *graph) {
    JIT_EACH(block, graph->blocks) {
        struct jit_block *branch = branch_before(*block);
        if (branch)
            convert(graph, branch, *block);
    }
}
