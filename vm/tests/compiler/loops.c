// Finding loops, and moving work and range checks out of them.
#include <math.h>

#include "fixture.h"

GRAPH_SUITE(loops);
GRAPH_SUITE(hoist);
GRAPH_SUITE(bounds);

Test(loops, nest_lie_in_one_piece_and_know_their_writes) {
    struct jit_node *object = parameter('L');
    struct loop outer = begin_loop(number(0), IR_LESS, number(9));
    struct loop inner = begin_loop(number(0), IR_LESS, number(9));
    struct jit_block *body = graph->block;
    const jit_parts written = store('I', object, 0, inner.counter)->parts;
    end_loop(&inner, 1);
    end_loop(&outer, 1);
    give(NULL);
    jit_find_loops(graph);
    EXPECT_SOUND();
    cr_assert_eq(graph->loops.count, 2);
    const struct jit_loop *first = graph->loops.items[0], *second = graph->loops.items[1];
    cr_expect(first->header == inner.header && first->parent == second && body->loop == first);
    cr_expect(jit_loop_has(second, inner.after) && !jit_loop_has(first, inner.after));
    cr_expect_not(jit_loop_has(second, outer.after));
    cr_expect_eq(outer.header->loop_parts, written);
    // Each goes round nine times in ten.
    cr_expect(fabsf(body->frequency - 81) < 0.1f && fabsf(outer.after->frequency - 1) < 0.01f);
}

static void finish_and_hoist(const struct loop *loop, int32_t step) {
    end_loop(loop, step);
    give(NULL);
    jit_find_loops(graph);
    jit_simplify(graph);
    jit_find_loops(graph);
    jit_hoist(graph);
    EXPECT_SOUND();
}

Test(hoist, moves_a_check_a_load_and_arithmetic) {
    struct jit_node *object = parameter('L');
    struct loop loop = begin_loop(number(0), IR_LESS, number(9));
    guard(jit_is_not_zero(graph, object));
    struct jit_node *fixed = jit_binary_with(graph, JIT_MUL, load('I', object, 0), 3);
    store('I', object, 1, jit_binary(graph, JIT_XOR, fixed, load('I', object, 1)));
    finish_and_hoist(&loop, 1);
    cr_expect(count_in(loop.before, JIT_GUARD) == 1 && count_of(JIT_GUARD) == 1);
    cr_expect(count_in(loop.before, JIT_LOAD) == 2 && count_of(JIT_LOAD) == 2);
    cr_expect(count_in(loop.before, JIT_MUL) == 1 && count_in(loop.before, JIT_XOR) == 0);
    // The field that it writes is carried in a phi, beside the counter.
    cr_expect(count_in(loop.header, JIT_PHI) == 2 && count_in(loop.before, JIT_STORE) == 0);
}

Test(hoist, carries_no_field_that_another_object_may_share) {
    struct jit_node *object = parameter('L'), *other = parameter('L');
    struct loop loop = begin_loop(number(0), IR_LESS, number(9));
    store('I', object, 0, plus(load('I', object, 0), 1));
    store('I', other, 0, loop.counter);
    finish_and_hoist(&loop, 1);
    cr_expect(count_in(loop.before, JIT_LOAD) == 0 && count_of(JIT_LOAD) == 1);
}

Test(hoist, leaves_what_a_test_in_the_loop_protects) {
    struct jit_node *object = parameter('L'), *array = parameter('L'), *x = parameter('I');
    guard(jit_is_not_zero(graph, array));
    struct loop loop = begin_loop(number(0), IR_LESS, number(9));
    graph->speculates = false;
    guard(jit_is_not_zero(graph, object));
    load('I', object, 0);
    guard(jit_is_not_zero(graph, x));
    jit_binary(graph, JIT_DIV, number(100), x);
    guard(jit_below(x, number(5)));
    element(array, x);
    finish_and_hoist(&loop, 1);
    cr_expect_eq(count_in(loop.before, JIT_GUARD), 1);
    cr_expect_eq(count_in(loop.before, JIT_DIV), 0);
    JIT_EACH_NODE(node, loop.before)
        cr_expect(node->op != JIT_LOAD || jit_is_length(node));
}

Test(hoist, leaves_reads_of_a_class_whose_object_is_tested) {
    static const struct vm_class interface = {.name = "Shape", .access = ACC_INTERFACE};
    struct jit_node *object = parameter('L'), *class = jit_class_of(graph, object, NULL);
    struct loop loop = begin_loop(number(0), IR_LESS, number(9));
    graph->speculates = false;
    guard(jit_type_test(JIT_IS_INSTANCE, object, &interface));
    jit_load_fixed(graph, 'J', jit_find_interface(graph, class, &interface), 8);
    finish_and_hoist(&loop, 1);
    cr_expect(count_in(loop.before, JIT_LOAD) == 1 && count_of(JIT_LOAD) == 2);
}

Test(hoist, does_not_reuse_a_node_that_was_removed_as_dead) {
    struct jit_node *limit = parameter('I'), *length = jit_length(graph, parameter('L'));
    jit_unary(graph, JIT_CONVERT, 'J', limit);
    struct loop loop = begin_loop(number(0), IR_LESS, limit);
    guard(jit_below(loop.counter, length));
    end_loop(&loop, 2);
    give(NULL);
    jit_optimize(graph, false, NULL);
    EXPECT_SOUND();
}

// for (i = start; i OUTCOMES limit; i += step) check(i + offset)
struct shape {
    uint8_t outcomes;
    int32_t step, offset;
};

static const struct shape shapes[] = {
    {IR_LESS, 1, 0},
    {IR_LESS | IR_EQUAL, 1, 0},
    {IR_LESS, 1, -1},
    {IR_LESS, 4, 3},
    {IR_LESS | IR_EQUAL, 2, INT32_MIN + 6},
    {IR_GREATER | IR_EQUAL, -1, 0},
    {IR_GREATER, -1, -1},
    {IR_GREATER | IR_EQUAL, -2, INT32_MIN},
};

// Whether the guards that take the check's place let these values into the loop.
static bool is_let_in(struct shape shape, int32_t start, int32_t limit, int32_t length) {
    start_graph();
    struct jit_node *inputs[] = {parameter('I'), parameter('I'), parameter('I')};
    inputs[2]->range.low = 0;
    struct loop loop = begin_loop(inputs[0], shape.outcomes, inputs[1]);
    struct jit_block *body = graph->block;
    guard(jit_below(plus(loop.counter, shape.offset), inputs[2]));
    end_loop(&loop, shape.step);
    give(NULL);
    jit_find_loops(graph);
    jit_hoist(graph);
    cr_assert_eq(count_in(body, JIT_GUARD), 0);
    inputs[0]->replacement = number(start);
    inputs[1]->replacement = number(limit);
    inputs[2]->replacement = number(length);
    jit_simplify(graph);
    return count_of(JIT_GUARD) == 0;
}

static bool stays_in_bounds(struct shape shape, int32_t start, int32_t limit, int32_t length) {
    for (int32_t i = start; shape.outcomes & (i < limit   ? IR_LESS
                                              : i > limit ? IR_GREATER
                                                          : IR_EQUAL);
         i += shape.step)
        if ((uint32_t)(i + shape.offset) >= (uint32_t)length)
            return false;
    return true;
}

Test(bounds, no_loop_is_let_in_that_would_leave_its_array) {
    static const int32_t ends[] = {INT32_MIN, INT32_MIN + 1, INT32_MIN + 4, -1,       0, 1, 4, 7, 8,
                                   9,         INT32_MAX - 5, INT32_MAX - 1, INT32_MAX};
    for (const struct shape *shape = shapes; shape < shapes + COUNT(shapes); shape++)
        for (size_t i = 0; i < COUNT(ends); i++)
            for (size_t j = 0; j < COUNT(ends); j++)
                if (!stays_in_bounds(*shape, ends[i], ends[j], 8))
                    cr_assert_not(is_let_in(*shape, ends[i], ends[j], 8), "shape %td from %d to %d",
                                  shape - shapes, ends[i], ends[j]);
}

Test(bounds, a_loop_over_a_whole_array_is_let_in) {
    cr_expect(is_let_in((struct shape){IR_LESS, 1, 0}, 0, 8, 8));
    cr_expect(is_let_in((struct shape){IR_LESS, 1, 0}, 0, 0, 0));
    cr_expect(is_let_in((struct shape){IR_LESS, 4, 3}, 0, 8, 8));
    cr_expect(is_let_in((struct shape){IR_GREATER | IR_EQUAL, -1, 0}, 7, 0, 8));
    cr_expect(is_let_in((struct shape){IR_GREATER, -1, -1}, 8, 0, 8));
}
