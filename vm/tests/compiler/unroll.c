// Unrolling, and the addresses that neighbouring elements share.
#include "fixture.h"

GRAPH_SUITE(unroll);

// sum = 0; for (i = start; i < limit; i += step) sum = sum * 3 + i; with the test at the end, and
// `rounds` as what the profile has seen.
static void build_sum(int32_t step, float rounds) {
    struct jit_node *start = parameter('I'), *limit = parameter('I');
    struct jit_block *header = jit_block_new(graph), *back, *after;
    header->is_loop_header = true;
    jit_goto(graph, header);
    jit_begin(graph, header);
    struct jit_node *counter = jit_phi_new(graph, header, 'I'),
                    *sum = jit_phi_new(graph, header, 'I');
    jit_phi_add_input(graph, counter, start);
    jit_phi_add_input(graph, sum, number(0));
    struct jit_node *next_sum =
        jit_binary(graph, JIT_ADD, jit_binary_with(graph, JIT_MUL, sum, 3), counter);
    struct jit_node *next = plus(counter, step);
    jit_branch(graph, jit_compare(next, step > 0 ? IR_LESS : IR_GREATER, limit), 1 - 1 / rounds,
               &back, &after);
    graph->block = back;
    jit_goto(graph, header);
    jit_phi_add_input(graph, counter, next);
    jit_phi_add_input(graph, sum, next_sum);
    graph->block = after;
    give(next_sum);
    jit_find_loops(graph);
    jit_unroll(graph);
    jit_simplify(graph);
    jit_remove_dead(graph);
    jit_find_loops(graph);
    EXPECT_SOUND();
}

static int32_t expected_sum(int32_t start, int32_t limit, int32_t step) {
    uint32_t sum = 0;
    int32_t i = start;
    do {
        sum = sum * 3 + i;
        i += step;
    } while (step > 0 ? i < limit : i > limit);
    return (int32_t)sum;
}

Test(unroll, does_the_same_rounds) {
    static const int32_t steps[] = {1, -1, 4, -2};
    for (const int32_t *step = steps; step < steps + COUNT(steps); step++) {
        start_graph();
        build_sum(*step, 100);
        cr_assert(graph->loops.count == 2 && count_of(JIT_MUL) == 9);
        const void *code = emit(allocate());
        for (int32_t rounds = 1; rounds < 30; rounds++) {
            const int32_t span = rounds * *step, end = *step > 0 ? INT32_MAX : INT32_MIN;
            const int32_t starts[] = {0, ~end, end - span};
            for (const int32_t *start = starts; start < starts + COUNT(starts); start++)
                cr_assert_eq((int32_t)run(code, (uint32_t)*start, (uint32_t)(*start + span)),
                             expected_sum(*start, *start + span, *step), "%d rounds of %d from %d",
                             rounds, *step, *start);
        }
    }
}

Test(unroll, leaves_a_short_loop) {
    build_sum(1, 5);
    cr_expect(graph->loops.count == 1 && count_of(JIT_MUL) == 1);
}

Test(unroll, neighbours_share_an_address_but_not_across_a_safepoint) {
    struct jit_node *array = parameter('L'), *index = parameter('I');
    struct jit_node *first = element(array, index), *second = element(array, plus(index, 1));
    call(jit_binary(graph, JIT_ADD, first, second));
    struct jit_node *third = element(array, plus(index, 2));
    give(third);
    jit_remove_dead(graph);
    jit_select_instructions(graph);
    cr_expect_eq(count_of(JIT_ELEMENT), 1);
    cr_expect(first->inputs[JIT_INDEX] == second->inputs[JIT_INDEX] &&
              second->access.offset == first->access.offset + 4);
    cr_expect_not(third->access.is_absolute);
}
