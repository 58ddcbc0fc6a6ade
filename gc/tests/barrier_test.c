// Barriers as data: the kinds that a plug-in can state, and that C obeys the description exactly.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <glib.h>

#include "check/embedder.h"
#include "command.h"
#include "pauses.h"

// ---- Each kind is right, and makes no call unless its action is due

static void expect_sound(const char *plugin) {
    static const char *const scenarios[] = {"old-to-young", "array-copy", "exchange", "races"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        struct outcome outcome = command_run(
            "@/libexec/gclab/gc-tool check --seed 1 --timeout 300 @/obj/%s.so --only %s", plugin,
            scenarios[i]);
        cr_assert_eq(outcome.status, 0, "%s", outcome.text);
    }
}

static void embed(const char *plugin, void (*body)(struct check_thread *self)) {
    g_autofree char *choice =
        g_strdup_printf("-Xgc:%s/obj/%s.so", getenv("BUILD") ? getenv("BUILD") : "build", plugin);
    check_embed(2, (const char *[]){choice, "-Xmx8m"}, 1, body);
}

// A letter for each store: i if it was done inline, and c if it needed a call.
static char outcomes[8];

// From old to old, young to young, old to null, old to young, and the last once more.
static void try_stores(struct check_thread *self) {
    gc_ref *old = &self->roots[0], *young = &self->roots[1];
    *old = check_new_node(self, 0);
    check_collect(self);
    *young = check_new_node(self, 1);
    const gc_ref stores[][2] = {
        {*old, *old}, {*young, *young}, {*old, GC_NULL}, {*old, *young}, {*old, *young}};
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        bool is_inline = gc_try_store(self->mutator, stores[i][0], NODE_NEXT, stores[i][1]);
        if (!is_inline)
            gc_store(self->mutator, stores[i][0], NODE_NEXT, stores[i][1]);
        outcomes[i] = is_inline ? 'i' : 'c';
    }
    check_churn_through(self, 1);
    cr_assert_eq(gc_load(self->mutator, *old, NODE_NEXT), *young);
}

static void expect_stores(const char *kind, const char *expected) {
    g_autofree char *plugin = g_strconcat("gc/tests/plugins/barrier_", kind, NULL);
    expect_sound(plugin);
    embed(plugin, try_stores);
    cr_assert_str_eq(outcomes, expected);
}

Test(barrier_kinds, card) {
    expect_stores("card", "iiiii");
}

Test(barrier_kinds, card_behind_a_fence) {
    expect_stores("checked_card", "ccccc");
}

Test(barrier_kinds, object_logging) {
    expect_stores("object", "ciiii");
}

Test(barrier_kinds, field_logging) {
    expect_stores("field", "ciiii");
}

Test(barrier_kinds, boundary) {
    expect_stores("boundary", "iiicc");
}

Test(barrier_kinds, region) {
    expect_stores("region", "iiicc");
}

static bool loads_inline(struct check_thread *self, gc_ref node) {
    gc_ref value;
    return gc_try_load(self->mutator, node, NODE_NEXT, &value);
}

static void make_two_nodes(struct check_thread *self) {
    check_push(self, &self->roots[0], 0);
    check_push(self, &self->roots[0], 1);
    cr_assert(loads_inline(self, self->roots[0]));
}

static void expect_one_call_to_heal(struct check_thread *self) {
    cr_assert_not(loads_inline(self, self->roots[0]));
    check_list_is(self, self->roots[0], 2, "thread root 0");
    cr_assert(loads_inline(self, self->roots[0]));
}

static void run_to(struct check_thread *self, const char *phase) {
    gc_cycle_break_at(phase);
    if (!gc_cycle_is_running())
        gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
    gc_cycle_await(self->mutator);
}

static void go_through_a_cycle(struct check_thread *self) {
    make_two_nodes(self);
    gc_ref *other = &self->roots[1];
    *other = check_new_node(self, 2);
    cr_assert(gc_try_store(self->mutator, *other, NODE_NEXT, *other));
    run_to(self, "Concurrent Mark");
    cr_assert_not(gc_try_store(self->mutator, *other, NODE_NEXT, GC_NULL));
    cr_assert(loads_inline(self, self->roots[0]));
    run_to(self, "Concurrent Copy");
    cr_assert(gc_try_store(self->mutator, *other, NODE_NEXT, GC_NULL));
    expect_one_call_to_heal(self);
}

Test(barrier_kinds, snapshot_and_collection_set) {
    expect_sound("gc/tests/plugins/barrier_snapshot");
    embed("gc/tests/plugins/barrier_snapshot", go_through_a_cycle);
}

static void go_through_a_flip(struct check_thread *self) {
    make_two_nodes(self);
    gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
    expect_one_call_to_heal(self);
}

Test(barrier_kinds, range) {
    embed("examples/baker", go_through_a_flip);
}

static void count_loops(gc_ref node, size_t size, void *count) {
    (void)size;
    *(unsigned *)count += gc_slot_get(gc_slot_at(node, NODE_NEXT)) == node;
}

static void walk_heap(void *count) {
    gc_walk_heap(count_loops, count);
}

static void walk_after_a_flip(struct check_thread *self) {
    self->roots[0] = check_new_node(self, 0);
    gc_store(self->mutator, self->roots[0], NODE_NEXT, self->roots[0]);
    gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
    unsigned count = 0;
    gc_with_world_stopped(self->mutator, walk_heap, &count);
    cr_assert_eq(count, 1);
}

Test(barriers, show_no_old_copy_to_a_heap_walk) {
    embed("examples/baker", walk_after_a_flip);
}

// ---- Array copies go in bulk on every built-in collector

ParameterizedTestParameters(barriers, of_built_in_collectors_copy_in_bulk) {
    return pauses_collectors();
}

static void expect_bulk_barriers(struct check_thread *self) {
    (void)self;
    for (enum gc_hook hook = GC_BEFORE_STORE; hook <= GC_AFTER_STORE; hook++) {
        const struct gc_barrier_list *list = &gc_describe()->hooks[hook];
        for (unsigned i = 0; i < list->count; i++)
            cr_assert(list->barriers[i].copy || list->barriers[i].action == GC_SET_BYTE);
    }
}

ParameterizedTest(const size_t *index, barriers, of_built_in_collectors_copy_in_bulk) {
    g_autofree char *choice = g_strconcat("-Xgc:", gc_collector_at(*index)->name, NULL);
    check_embed(2, (const char *[]){choice, "-Xmx8m"}, 1, expect_bulk_barriers);
}

// ---- What a compiler may drop

ParameterizedTestParameters(barriers, may_be_dropped_for_a_prepared_object) {
    return pauses_collectors();
}

// The array is too large to be young, and the store has no barrier at all.
static void store_into_new_array(struct check_thread *self) {
    enum { LENGTH = 1500000 };
    self->roots[0] = check_new_refs(self, LENGTH);
    self->roots[1] = check_new_node(self, 7);
    gc_prepare_new(self->mutator, self->roots[0]);
    gc_slot_set(gc_elements(self->roots[0]) + LENGTH - 1, self->roots[1]);
    self->roots[1] = GC_NULL;
    check_churn_through(self, 2);
    check_element_is(self, self->roots[0], LENGTH - 1, 7, "thread root 0");
}

ParameterizedTest(const size_t *index, barriers, may_be_dropped_for_a_prepared_object) {
    g_autofree char *choice = g_strconcat("-Xgc:", gc_collector_at(*index)->name, NULL);
    check_embed(4, (const char *[]){choice, "-Xms18m", "-Xmx18m", "-XX:+VerifyHeap"}, 1,
                store_into_new_array);
}
