// What tests teach, and what stores and loads do.
#include "fixture.h"

GRAPH_SUITE(facts);
GRAPH_SUITE(loads);

static enum jit_answer decide(struct jit_condition condition) {
    return jit_decide(graph, &condition);
}

Test(facts, hold_in_their_own_arm_and_no_farther) {
    struct jit_node *x = parameter('I');
    const struct jit_condition is_small = jit_compare(x, IR_LESS, number(20));
    struct choice choice = begin_choice(jit_compare(x, IR_LESS, number(10)), 0.5f);
    cr_expect_eq(decide(is_small), JIT_YES);
    cr_expect_eq(decide(jit_compare(x, IR_LESS, number(9))), JIT_MAYBE);
    otherwise(&choice);
    cr_expect_eq(decide(is_small), JIT_MAYBE);
    cr_expect_eq(decide(jit_compare(x, IR_EQUAL, number(9))), JIT_NO);
    end_choice(&choice, NULL, NULL);
    cr_expect_eq(decide(jit_compare(x, IR_EQUAL, number(9))), JIT_MAYBE);
}

Test(facts, a_check_is_made_once) {
    struct jit_node *array = parameter('L'), *index = parameter('I');
    cr_expect_not_null(guard(jit_is_not_zero(graph, array)));
    cr_expect_null(guard(jit_is_not_zero(graph, array)));
    struct jit_node *length = jit_length(graph, array);
    cr_expect_not_null(guard(jit_below(index, length)));
    cr_expect_null(guard(jit_below(index, length)));
    cr_expect_null(guard(jit_compare(index, IR_GREATER | IR_EQUAL, number(0))));
    cr_expect_not_null(guard(jit_below(plus(index, 1), length)));
}

Test(facts, a_signed_test_is_no_range_check_until_the_index_is_not_negative) {
    struct jit_node *index = parameter('I'), *length = jit_length(graph, parameter('L'));
    guard(jit_compare(index, IR_LESS, length));
    cr_expect_eq(decide(jit_below(index, length)), JIT_MAYBE);
    guard(jit_compare(index, IR_GREATER, number(-1)));
    cr_expect_eq(decide(jit_below(index, length)), JIT_YES);
}

Test(facts, a_masked_hash_is_an_index_unless_the_table_is_empty) {
    struct jit_node *hash = parameter('I'), *length = jit_length(graph, parameter('L'));
    struct jit_node *index = jit_binary(graph, JIT_AND, hash, plus(length, -1));
    cr_expect_eq(decide(jit_below(index, length)), JIT_MAYBE);
    guard(jit_is_not_zero(graph, length));
    cr_expect_eq(decide(jit_below(index, length)), JIT_YES);
}

Test(facts, what_is_not_less_may_be_unordered) {
    struct jit_node *x = parameter('D'), *y = parameter('D');
    guard(jit_negate(jit_compare(x, IR_LESS, y)));
    cr_expect_eq(decide(jit_compare(y, IR_GREATER, x)), JIT_NO);
    cr_expect_eq(decide(jit_compare(x, IR_GREATER | IR_EQUAL, y)), JIT_MAYBE);
}

Test(facts, a_guard_that_must_fail_ends_its_block) {
    struct jit_node *x = parameter('I');
    guard(jit_compare(x, IR_LESS, number(0)));
    guard(jit_compare(x, IR_GREATER, number(0)));
    give(x);
    jit_simplify(graph);
    EXPECT_SOUND();
    cr_expect_eq(count_of(JIT_RETURN), 0);
    cr_expect_eq(count_of(JIT_UNREACHABLE), 1);
}

Test(loads, see_the_store_before_them) {
    struct jit_node *object = parameter('L'), *x = parameter('I');
    store('I', object, 0, x);
    store('B', object, 1, x);
    cr_expect_eq(load('I', object, 0), x);
    cr_expect_eq(load('B', object, 1)->op, JIT_TO_BYTE);
}

Test(loads, are_repeated_after_what_may_have_written) {
    struct jit_node *object = parameter('L'), *other = parameter('L');
    struct jit_node *first = load('I', object, 0);
    store('I', other, 1, number(1));
    store('I', new_object(), 0, number(1));
    cr_expect_eq(load('I', object, 0), first);
    store('I', other, 0, number(1));
    struct jit_node *second = load('I', object, 0);
    cr_expect(second != first && second->op == JIT_LOAD);
    call(NULL);
    cr_expect_neq(load('I', object, 0), second);
}

Test(loads, are_repeated_after_a_store_on_either_way) {
    struct jit_node *object = parameter('L');
    struct jit_node *written = load('I', object, 0), *unwritten = load('I', object, 1);
    struct choice choice = begin_choice(jit_is_not_zero(graph, written), 0.5f);
    otherwise(&choice);
    store('I', object, 0, number(1));
    end_choice(&choice, NULL, NULL);
    cr_expect(load('I', object, 0) != written && load('I', object, 0)->op == JIT_LOAD);
    cr_expect_eq(load('I', object, 1), unwritten);
}

Test(loads, from_a_new_object_are_zero_until_it_is_handed_on) {
    struct jit_node *object = new_object();
    cr_expect_null(store('I', object, 0, number(0)));
    cr_expect(jit_equals(load('I', object, 0), 0));
    call(object);
    cr_expect_eq(load('I', object, 0)->op, JIT_LOAD);
    cr_expect_not_null(store('I', object, 0, number(0)));
}
