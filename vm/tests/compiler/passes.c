// The passes that tidy a graph: phis, dead code, simplification, selects and fresh stores.
#include "fixture.h"

GRAPH_SUITE(phis);
GRAPH_SUITE(dead);
GRAPH_SUITE(simplify);
GRAPH_SUITE(selects);
GRAPH_SUITE(fresh);

Test(phis, go_if_they_only_pass_one_value_round) {
    struct jit_node *x = parameter('I');
    struct loop outer = begin_loop(number(0), IR_LESS, x);
    struct jit_node *first = loop_phi(&outer, x);
    struct loop inner = begin_loop(number(0), IR_LESS, x);
    struct jit_node *second = loop_phi(&inner, first);
    jit_phi_add_input(graph, second, second);
    end_loop(&inner, 1);
    jit_phi_add_input(graph, first, second);
    end_loop(&outer, 1);
    give(first);
    jit_drop_phis(graph);
    EXPECT_SOUND();
    cr_expect_eq(returned(), x);
    cr_expect_eq(count_of(JIT_PHI), 2);
}

Test(phis, know_what_holds_on_each_way_in) {
    struct jit_node *x = parameter('I'), *object = parameter('L');
    struct choice choice = begin_choice(jit_below(x, number(10)), 0.5f);
    otherwise(&choice);
    const struct jit_range range = end_choice(&choice, x, number(-4))->range;
    cr_expect(range.low == -4 && range.high == 9);

    choice = begin_choice(jit_is_not_zero(graph, object), 0.5f);
    otherwise(&choice);
    cr_expect(end_choice(&choice, object, new_object())->type.is_non_null);
    choice = begin_choice(jit_is_not_zero(graph, x), 0.5f);
    otherwise(&choice);
    cr_expect_not(end_choice(&choice, object, new_object())->type.is_non_null);
}

Test(dead, values_go_even_in_a_cycle) {
    struct jit_node *x = parameter('I');
    struct loop loop = begin_loop(number(0), IR_LESS, x);
    struct jit_node *unused = loop_phi(&loop, x);
    jit_phi_add_input(graph, unused, jit_binary(graph, JIT_MUL, unused, x));
    new_object();
    end_loop(&loop, 1);
    give(x);
    jit_remove_dead(graph);
    EXPECT_SOUND();
    cr_expect(count_of(JIT_PHI) == 1 && count_of(JIT_MUL) == 0 && count_of(JIT_NEW) == 0);
}

Test(dead, effects_stay_and_so_does_what_a_state_needs) {
    struct jit_node *object = parameter('L'), *x = parameter('I');
    struct jit_node *for_state = jit_binary(graph, JIT_MUL, x, x);
    store('I', object, 0, x);
    with_state(call(NULL), for_state);
    give(NULL);
    jit_remove_dead(graph);
    cr_expect(count_of(JIT_STORE) == 1 && count_of(JIT_CALL) == 1 && count_of(JIT_MUL) == 1);
    cr_expect_eq(x->use_count, 3);
}

Test(simplify, follows_a_constant_through_branches) {
    struct jit_node *x = parameter('I'), *object = parameter('L');
    struct choice choice = begin_choice(jit_compare(x, IR_LESS, number(5)), 0.5f);
    struct jit_node *next = plus(x, 1);
    otherwise(&choice);
    store('I', object, 0, x);
    give(plus(end_choice(&choice, next, number(0)), 10));
    x->replacement = number(3);
    jit_simplify(graph);
    EXPECT_SOUND();
    cr_expect(graph->blocks.count == 1 && count_of(JIT_STORE) == 0);
    cr_expect(jit_equals(returned(), 14));
}

Test(simplify, reuses_a_load_once_the_loop_is_known_not_to_write_it) {
    struct jit_node *object = parameter('L'), *before = load('I', object, 0);
    struct loop loop = begin_loop(number(0), IR_LESS, before);
    store('I', object, 1, load('I', object, 0));
    end_loop(&loop, 1);
    give(NULL);
    cr_expect_eq(count_of(JIT_LOAD), 2);
    jit_find_loops(graph);
    jit_simplify(graph);
    cr_expect_eq(count_of(JIT_LOAD), 1);
}

// x < y ? x OP y : y
static void build_and_convert(enum jit_op op, float probability) {
    struct jit_node *x = parameter('J'), *y = parameter('J');
    struct choice choice = begin_choice(jit_compare(x, IR_LESS, y), probability);
    struct jit_node *value = jit_binary(graph, op, x, y);
    otherwise(&choice);
    give(end_choice(&choice, value, y));
    jit_make_selects(graph);
    jit_simplify(graph);
}

Test(selects, replace_an_even_branch) {
    build_and_convert(JIT_SUB, 0.5f);
    cr_expect(count_of(JIT_SELECT) == 1 && graph->blocks.count == 1);
    const void *code = emit(allocate());
    cr_expect(run(code, 2, 7) == -5 && run(code, 7, 2) == 2);
}

Test(selects, leave_a_branch_that_is_easy_to_predict) {
    build_and_convert(JIT_SUB, 0.99f);
    cr_expect_eq(count_of(JIT_SELECT), 0);
}

Test(selects, leave_a_branch_that_protects_a_division) {
    build_and_convert(JIT_DIV, 0.5f);
    cr_expect_eq(count_of(JIT_SELECT), 0);
}

Test(fresh, an_object_is_new_until_the_next_safepoint) {
    struct jit_node *old = parameter('L'), *object = new_object();
    struct jit_node *at_once = store('L', object, 0, old), *into_old = store('L', old, 0, object);
    struct jit_node *next = new_object();
    struct jit_node *after_allocation = store('L', object, 1, old);
    struct choice choice = begin_choice(jit_is_not_zero(graph, old), 0.5f);
    struct jit_node *in_arm = store('L', next, 0, old);
    otherwise(&choice);
    call(NULL);
    end_choice(&choice, NULL, NULL);
    struct jit_node *after_call = store('L', next, 1, old);
    give(NULL);
    jit_find_fresh_stores(graph);
    cr_expect(at_once->access.is_into_new && in_arm->access.is_into_new && object->skips_barriers);
    cr_expect_not(into_old->access.is_into_new || after_allocation->access.is_into_new ||
                  after_call->access.is_into_new);
}

Test(fresh, nothing_is_new_at_the_start_of_a_loop) {
    struct jit_node *old = parameter('L'), *object = new_object();
    struct loop loop = begin_loop(number(0), IR_LESS, number(9));
    struct jit_node *in_loop = store('L', object, 0, old);
    call(NULL);
    end_loop(&loop, 1);
    give(NULL);
    jit_find_fresh_stores(graph);
    cr_expect_not(in_loop->access.is_into_new);
}
