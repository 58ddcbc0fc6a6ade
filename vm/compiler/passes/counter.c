#include "compiler/passes/counter.h"

#include <stdlib.h>

int32_t jit_split_constant(struct jit_node **value) {
    const struct jit_node *sum = *value;
    if (sum->op != JIT_ADD || sum->inputs[1]->op != JIT_CONSTANT ||
        llabs(sum->inputs[1]->bits) > JIT_MAX_STEP)
        return 0;
    *value = sum->inputs[0];
    return (int32_t)sum->inputs[1]->bits;
}

// Zero unless each round adds the same power of two, or takes it away.
static int32_t step_of(const struct jit_node *phi) {
    struct jit_node *next = jit_resolve(phi->inputs[1]);
    for (uint32_t i = 2; i < phi->input_count; i++)
        if (jit_resolve(phi->inputs[i]) != next)
            return 0;
    const int32_t step = jit_split_constant(&next);
    return next == phi && __builtin_popcount(abs(step)) == 1 ? step : 0;
}

static bool read_limit(struct jit_counter *counter, const struct jit_block *block) {
    if (block->last->op != JIT_IF || block->last->test != JIT_COMPARE)
        return false;
    struct jit_block *const *successors = block->successors.items;
    const bool stays_if_true = jit_loop_has(counter->loop, successors[0]);
    if (stays_if_true == jit_loop_has(counter->loop, successors[1]) ||
        !jit_is_in_every_round(counter->loop, block))
        return false;
    struct jit_condition stays = jit_condition_of(block->last);
    if (!stays_if_true)
        stays = jit_negate(stays);
    if (jit_is_outside(counter->loop, stays.a))
        stays = jit_swap_operands(stays);
    const int32_t lead = jit_split_constant(&stays.a), direction = counter->step > 0 ? 1 : -1;
    if (stays.a != counter->phi || !jit_is_outside(counter->loop, stays.b) ||
        stays.outcomes & (direction > 0 ? IR_GREATER : IR_LESS))
        return false;
    counter->limit = stays.b;
    counter->lead = lead + (stays.outcomes & IR_EQUAL ? 0 : direction);
    counter->tested = successors[!stays_if_true];
    return true;
}

bool jit_find_counter(const struct jit_graph *graph, struct jit_counter *counter) {
    counter->step = counter->phi->kind == 'I' ? step_of(counter->phi) : 0;
    for (uint32_t index = counter->loop->header->index; counter->step && index < counter->loop->end;
         index++)
        if (read_limit(counter, graph->blocks.items[index]))
            return true;
    return false;
}
