// What phis are known to hold, and which of them are not needed.
#include <sys/param.h>

#include "compiler/passes/passes.h"

static void infer_type(struct jit_node *phi) {
    struct jit_type type = {0};
    bool is_first = true, may_be_null = false;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        const struct jit_node *input = jit_resolve(phi->inputs[i]);
        if (input->op == JIT_CONSTANT) {
            may_be_null = true;
        } else if (input != phi) {
            struct jit_type arriving = jit_type_in(input, phi->block->predecessors.items[i]);
            type = is_first ? arriving : jit_either_type(type, arriving);
            is_first = false;
        }
    }
    type.is_non_null &= !may_be_null;
    phi->type = type;
}

static void infer_range(struct jit_node *phi) {
    struct jit_range range = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < phi->input_count; i++) {
        struct jit_range arriving =
            jit_range_in(jit_resolve(phi->inputs[i]), phi->block->predecessors.items[i]);
        range = (struct jit_range){MIN(range.low, arriving.low), MAX(range.high, arriving.high)};
    }
    phi->range = range;
}

void jit_infer_phi(struct jit_node *phi) {
    if (phi->kind == 'L')
        infer_type(phi);
    else if (jit_is_integer(phi->kind))
        infer_range(phi);
}

bool jit_drop_phi(struct jit_node *phi) {
    jit_resolve_uses(phi);
    struct jit_node *only = NULL;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        if (phi->inputs[i] == phi || phi->inputs[i] == only)
            continue;
        if (only)
            return false;
        only = phi->inputs[i];
    }
    phi->replacement = only;
    return true;
}

void jit_drop_phis(struct jit_graph *graph) {
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        JIT_EACH(block, graph->blocks) {
            for (struct jit_node **link = &(*block)->phis; *link;) {
                if (jit_drop_phi(*link)) {
                    *link = (*link)->next;
                    has_dropped = true;
                } else {
                    link = &(*link)->next;
                }
            }
        }
    }
}
