// Escape analysis, scalar replacement and lock elision.
#include "fixture.h"

GRAPH_SUITE(escape);

static bool replace_scalars(void) {
    jit_find_loops(graph);
    const bool has_replaced = jit_replace_scalars(graph);
    jit_simplify(graph);
    EXPECT_SOUND();
    return has_replaced;
}

static void add_locking(enum jit_op op, struct jit_node *object) {
    jit_add(graph, JIT_NODE(graph, op, 'I', jit_pointer(graph, NULL), object));
}

Test(escape, an_object_that_is_passed_stored_merged_or_returned_stays) {
    struct jit_node *other = parameter('L');
    call(new_object());
    store('L', other, 0, new_object());
    struct choice choice = begin_choice(jit_is_not_zero(graph, other), 0.5f);
    otherwise(&choice);
    load('I', end_choice(&choice, other, new_object()), 0);
    give(new_object());
    cr_expect_not(replace_scalars());
    cr_expect_eq(count_of(JIT_NEW), 4);
}

// The byte wraps round, as it would in memory.
Test(escape, fields_become_variables_through_branches_and_loops) {
    struct jit_node *rounds = parameter('I'), *object = new_object();
    struct loop loop = begin_loop(number(0), IR_LESS, rounds);
    struct choice choice = begin_choice(jit_compare(loop.counter, IR_LESS, number(3)), 0.5f);
    store('I', object, 0, plus(load('I', object, 0), 1000));
    otherwise(&choice);
    store('B', object, 1, plus(load('B', object, 1), 100));
    end_choice(&choice, NULL, NULL);
    end_loop(&loop, 1);
    give(jit_binary(graph, JIT_ADD, load('I', object, 0), load('B', object, 1)));
    cr_assert(replace_scalars());
    cr_assert_eq(count_of(JIT_NEW) + count_of(JIT_LOAD) + count_of(JIT_STORE), 0);
    const void *code = emit(allocate());
    cr_expect_eq((int32_t)run(code, 0, 0), 0);
    cr_expect_eq((int32_t)run(code, 5, 0), 3000 - 56);
}

Test(escape, a_state_describes_the_object_as_it_is_there) {
    struct jit_node *x = parameter('I'), *object = new_object();
    struct jit_node *before = with_state(call(NULL), object);
    store('I', object, 1, x);
    add_locking(JIT_LOCK, object);
    add_locking(JIT_LOCK, object);
    add_locking(JIT_UNLOCK, object);
    struct jit_node *during = with_state(call(NULL), object);
    add_locking(JIT_UNLOCK, object);
    give(NULL);
    cr_assert(replace_scalars());
    cr_expect_eq(count_of(JIT_LOCK) + count_of(JIT_UNLOCK), 0);
    cr_expect(before->virtuals->field_count == 0 && !before->virtuals->locks);
    const struct jit_virtual *virtual = during->virtuals;
    cr_expect(virtual->field_count == 1 && virtual->fields[0].value == x);
    cr_expect(virtual->locks && !virtual->locks->memory, "it is locked once");
}

Test(escape, an_object_that_is_locked_on_one_way_only_stays) {
    struct jit_node *x = parameter('I'), *object = new_object();
    struct choice choice = begin_choice(jit_is_not_zero(graph, x), 0.5f);
    add_locking(JIT_LOCK, object);
    otherwise(&choice);
    end_choice(&choice, NULL, NULL);
    give(NULL);
    cr_expect_not(replace_scalars());
}

Test(escape, an_object_inside_another_goes_in_the_next_round) {
    struct jit_node *x = parameter('I'), *inner = new_object(), *outer = new_object();
    store('I', inner, 0, x);
    store('L', outer, 1, inner);
    struct jit_node *site = with_state(call(NULL), outer);
    give(load('I', load('L', outer, 1), 0));
    jit_optimize(graph, true, NULL);
    EXPECT_SOUND();
    cr_expect(count_of(JIT_NEW) == 0 && returned() == x);
    cr_expect(site->virtuals && site->virtuals->next, "both are described");
}
