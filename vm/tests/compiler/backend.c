// Liveness, registers, slots, the layout of blocks and the choice of instructions.
#include "fixture.h"

GRAPH_SUITE(liveness);
GRAPH_SUITE(registers);
GRAPH_SUITE(slots);
GRAPH_SUITE(instructions);

enum { MANY = 40 };

static bool is_live_in(const struct jit_backend *backend, const struct jit_block *block,
                       const struct jit_node *value) {
    JIT_EACH(live, jit_block_info_of(backend, block)->live_in)
        if (*live == value)
            return true;
    return false;
}

Test(liveness, reaches_round_a_loop_and_no_farther_than_the_last_use) {
    struct jit_node *limit = parameter('I'), *late = parameter('I'), *in_state = parameter('I');
    struct loop loop = begin_loop(number(0), IR_LESS, limit);
    struct jit_block *body = graph->block;
    with_state(call(NULL), in_state);
    end_loop(&loop, 1);
    give(late);
    const struct jit_backend *backend = allocate();
    cr_expect(is_live_in(backend, body, limit) && is_live_in(backend, body, late));
    cr_expect(is_live_in(backend, loop.header, in_state));
    cr_expect_not(is_live_in(backend, loop.header, loop.counter));
    cr_expect_eq(jit_block_info_of(backend, loop.after)->live_in.count, 1);
}

Test(registers, a_call_has_just_the_live_references_as_roots) {
    struct jit_node *kept = parameter('L'), *passed = parameter('L'), *in_state = parameter('L');
    struct jit_node *integer = parameter('I');
    const struct jit_node *site = with_state(call(passed), in_state);
    store('I', kept, 0, integer);
    give(NULL);
    const struct jit_info *info = jit_info_of(allocate(), site);
    cr_expect_eq(info->roots.count, 2);
    JIT_EACH(root, info->roots)
        cr_expect((root->value == kept || root->value == in_state) && root->is_in_slot &&
                  root->place < 0);
}

// In each round every value takes the place of the one before it, so the moves form one long cycle
// through registers and slots. The division wants registers of its own.
static void check_rotation(unsigned count) {
    struct jit_node *rounds = parameter('I'), *seed = parameter('J'), *values[MANY];
    for (unsigned i = 0; i < count; i++)
        values[i] = plus(seed, i * i);
    struct loop loop = begin_loop(number(0), IR_LESS, rounds);
    for (unsigned i = 0; i < count; i++)
        values[i] = loop_phi(&loop, values[i]);
    struct jit_node *total = loop_phi(&loop, seed);
    jit_phi_add_input(
        graph, total,
        jit_binary(graph, JIT_ADD, total, jit_binary(graph, JIT_DIV, values[0], seed)));
    for (unsigned i = 0; i < count; i++)
        jit_phi_add_input(graph, values[i], values[(i + 1) % count]);
    end_loop(&loop, 1);
    for (unsigned i = 0; i < count; i++)
        total = jit_binary(graph, JIT_ADD, jit_binary_with(graph, JIT_MUL, total, 3), values[i]);
    give(total);
    struct jit_backend *backend = allocate();
    cr_expect(count > 5 || backend->slot_count == 0);
    cr_expect(count < 16 || backend->slot_count > 0);

    enum { ROUNDS = 47, SEED = 5 };
    int64_t expected = SEED;
    for (unsigned i = 0; i < ROUNDS; i++)
        expected += (SEED + i % count * (i % count)) / SEED;
    for (unsigned i = ROUNDS; i < ROUNDS + count; i++)
        expected = expected * 3 + SEED + (int64_t)(i % count) * (i % count);
    cr_expect_eq(run(emit(backend), ROUNDS, SEED), expected, "with %u values", count);
}

Test(registers, values_survive_any_pressure) {
    for (unsigned count = 1; count <= MANY; count++) {
        start_graph();
        check_rotation(count);
    }
}

Test(slots, are_shared_only_by_values_that_are_never_live_together) {
    struct jit_node *object = parameter('L'), *values[MANY];
    for (unsigned i = 0; i < MANY; i++) {
        values[i] = load('I', object, 0);
        call(NULL);
        store('I', object, 1, values[i]);
    }
    give(NULL);
    const struct jit_backend *backend = allocate();
    cr_expect_eq(backend->slot_count, 2);
    for (unsigned i = 0; i < MANY; i++)
        cr_expect_neq(jit_info_of(backend, values[i])->slot, jit_info_of(backend, object)->slot);
}

Test(instructions, a_rare_block_comes_last) {
    struct jit_node *x = parameter('I');
    struct choice choice = begin_choice(jit_is_not_zero(graph, x), 0.0001f);
    otherwise(&choice);
    give(end_choice(&choice, number(1), number(2)));
    struct jit_backend *backend = allocate();
    const void *code = emit(backend);
    cr_expect(backend->hot_count == 3 && backend->layout.items[3] == choice.first);
    cr_expect(run(code, 9, 0) == 1 && run(code, 0, 0) == 2);
}

Test(instructions, a_comparison_of_a_field_is_no_null_check) {
    struct jit_node *object = parameter('L');
    guard(jit_compare(load('I', object, 0), JIT_NOT_EQUAL, number(2)));
    give(load('I', object, 1));
    jit_remove_dead(graph);
    jit_select_instructions(graph);
    cr_expect(count_of(JIT_GUARD) == 1 && count_of(JIT_LOAD) == 1);
}

Test(instructions, a_null_check_is_left_to_the_access_unless_an_effect_comes_first) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer keeps the fault for itself");
#endif
    struct jit_node *first = parameter('L'), *second = parameter('L');
    guard(jit_is_not_zero(graph, first));
    struct jit_node *value = load('I', first, 0);
    guard(jit_is_not_zero(graph, second));
    store('I', first, 1, value);
    give(load('I', second, 0));
    jit_remove_dead(graph);
    jit_select_instructions(graph);
    cr_expect(value->state && !returned()->state && count_of(JIT_GUARD) == 1);
}
