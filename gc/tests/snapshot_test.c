// Interleavings of a mutator and the concurrent marker, forced with breakpoints, on cms and g1.
// Where a barrier is what saves one, it runs again without that barrier, and has to fail.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <gclab/snapshot.h>
#include <glib.h>

#include "check/scenarios.h"
#include "command.h"
#include "cycles.h"

enum { LENGTH = 1000 };

typedef void scenario(struct check_thread *self);
typedef void sabotage(struct gc_barrier_list hooks[]);

static const char *const collectors[] = {"cms", "g1"};

static const struct gc_collector *original;
static sabotage *damage;

static bool start_damaged(struct gc_error *error) {
    bool started = original->start(error);
    if (damage)
        damage((struct gc_barrier_list *)gc_describe()->hooks);
    return started;
}

struct trial {
    const char *name, *options;
    scenario *body;
};

static void run_variant(void *context) {
    const struct trial *trial = context;
    static struct gc_collector variant;
    original = gc_find_collector(trial->name, &(struct gc_error){0});
    variant = *original;
    variant.name = "variant";
    variant.start = start_damaged;
    gc_register_collector(GC_INTERFACE_VERSION, &variant);
    cycles_run("variant", trial->options, trial->body);
}

// Returns what the scenario printed on failing, or null.
static char *failure_of(const char *name, sabotage *chosen, const char *options, scenario *body) {
    damage = chosen;
    struct outcome outcome = command_fork(run_variant, &(struct trial){name, options, body});
    return outcome.status ? g_strdup_printf("%s: status %d\n%s", name, outcome.status, outcome.text)
                          : NULL;
}

static void expect_sound(const char *options, scenario *body) {
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        g_autofree char *failure = failure_of(collectors[i], NULL, options, body);
        cr_assert_null(failure, "%s", failure);
    }
}

static void expect_saved_by_barrier(scenario *body, sabotage *remove_barrier) {
    expect_sound("", body);
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        g_autofree char *failure = failure_of(collectors[i], remove_barrier, "", body);
        cr_assert(failure && strstr(failure, "broken invariant"), "%s without the barrier: %s",
                  collectors[i], failure ? failure : "passed");
    }
}

// ---- Taking barriers out

static void without_store_barrier(struct gc_barrier_list hooks[]) {
    hooks[GC_BEFORE_STORE].count = 0;
}

static void without_remembering(struct gc_barrier_list hooks[]) {
    hooks[GC_AFTER_STORE].count = 0;
}

static void without_weak_barrier(struct gc_barrier_list hooks[]) {
    hooks[GC_ON_WEAK_LOAD].count = 0;
}

static void ignore_copy(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    (void)mutator, (void)first, (void)count;
}

static void without_copy_barrier(struct gc_barrier_list hooks[]) {
    hooks[GC_BEFORE_STORE].barriers[0].copy = ignore_copy;
}

// ---- Hiding a list in root 1, which the marker has seen already

static void expect_list_after_cycle(struct check_thread *self, uint32_t length) {
    uint64_t full_count = check_statistics().full.count;
    cycles_minor(self);
    cycles_run_to(self, NULL);
    check_list_is(self, self->roots[1], length, "thread root 1");
    CHECK(check_statistics().full.count == full_count, "the cycle was not cut short", "it was");
}

static void hold_list_in_old_array(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, 4);
    cycles_make_list(self, &self->roots[1], LENGTH);
    gc_store(self->mutator, self->roots[0], gc_element_offset(2), self->roots[1]);
    self->roots[1] = GC_NULL;
    check_collect(self);
    cycles_begin(self, "Concurrent Mark");
}

static void hide_by_store(struct check_thread *self) {
    hold_list_in_old_array(self);
    self->roots[1] = check_element(self, self->roots[0], 2);
    gc_store(self->mutator, self->roots[0], gc_element_offset(2), GC_NULL);
    expect_list_after_cycle(self, LENGTH);
}

Test(snapshot, reference_hidden_by_a_store) {
    expect_saved_by_barrier(hide_by_store, without_store_barrier);
}

static void exchange_and_leave(struct check_thread *self) {
    gc_ref array = gc_root_get(self->shared);
    gc_root_set(self->shared, gc_exchange(self->mutator, array, gc_element_offset(2), GC_NULL));
}

static void hide_by_exchange(struct check_thread *self) {
    hold_list_in_old_array(self);
    struct gc_slot *box = gc_root_new(self->roots[0]);
    check_in_threads(self, 1, exchange_and_leave, box);
    self->roots[1] = gc_root_get(box);
    expect_list_after_cycle(self, LENGTH);
}

Test(snapshot, reference_hidden_by_a_thread_that_has_ended) {
    expect_saved_by_barrier(hide_by_exchange, without_store_barrier);
}

static void hide_by_copy(struct check_thread *self) {
    hold_list_in_old_array(self);
    self->roots[1] = check_element(self, self->roots[0], 2);
    gc_copy_elements(self->mutator, self->roots[0], 0, self->roots[0], 1, 2);
    expect_list_after_cycle(self, LENGTH);
}

Test(snapshot, reference_hidden_by_an_array_copy) {
    expect_saved_by_barrier(hide_by_copy, without_copy_barrier);
}

// The marker has finished, and has found the list only weakly reachable.
static struct gc_slot *hold_list_weakly(struct check_thread *self, uint32_t length) {
    cycles_make_list(self, &self->roots[1], length);
    self->roots[0] = check_new_reference(self, GC_WEAK, &self->roots[1]);
    struct gc_slot *watch = gc_weak_root_new(self->roots[1]);
    check_collect(self);
    self->roots[1] = GC_NULL;
    cycles_begin(self, "Remark");
    return watch;
}

static void revive_referent(struct check_thread *self) {
    hold_list_weakly(self, LENGTH);
    self->roots[1] = gc_referent_get(self->mutator, self->roots[0]);
    expect_list_after_cycle(self, LENGTH);
}

Test(snapshot, referent_read_just_before_remark) {
    expect_saved_by_barrier(revive_referent, without_weak_barrier);
}

static void revive_weak_root(struct check_thread *self) {
    struct gc_slot *watch = hold_list_weakly(self, LENGTH);
    self->roots[1] = gc_weak_root_get(self->mutator, watch);
    expect_list_after_cycle(self, LENGTH);
}

Test(snapshot, weak_root_read_just_before_remark) {
    expect_saved_by_barrier(revive_weak_root, without_weak_barrier);
}

static void revive_much(struct check_thread *self) {
    enum { MANY = 2000000 };
    hold_list_weakly(self, MANY);
    self->roots[1] = gc_referent_get(self->mutator, self->roots[0]);
    expect_list_after_cycle(self, MANY);
    CHECK(pauses_noted("marking goes on"), "remark keeps to its budget", "it marked everything");
}

Test(snapshot, remark_gives_way_when_much_is_left) {
    expect_sound("-Xms128m -Xmx128m -Xmn40m -XX:MaxGCPauseMillis=4 -XX:-VerifyHeap", revive_much);
}

// ---- Objects that are young, or become old, during a cycle

static void promote_during_marking(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, 3);
    cycles_make_list(self, &self->roots[1], LENGTH);
    check_collect(self);
    // The old list is reachable only through a survivor.
    check_push(self, &self->roots[1], LENGTH);
    static const char *const phases[] = {"Concurrent Mark", "Remark", NULL};
    cycles_begin(self, phases[0]);
    for (uint32_t i = 0; i < 3; i++) {
        cycles_run_to(self, phases[i]);
        check_put(self, &self->roots[0], i, i);
        self->roots[2 + i] = check_new_bytes(self, MB, i);
        for (unsigned age = 0; age < 3; age++)
            cycles_minor(self);
    }
    check_list_is(self, self->roots[1], LENGTH + 1, "thread root 1");
    for (uint32_t i = 0; i < 3; i++) {
        check_element_is(self, self->roots[0], i, i, "thread root 0");
        check_bytes_are(self->roots[2 + i], MB, i, "a thread root");
    }
}

Test(snapshot, objects_promoted_or_allocated_during_marking_live) {
    expect_sound("-XX:MaxTenuringThreshold=2 -XX:PretenureSizeThreshold=100k",
                 promote_during_marking);
    expect_saved_by_barrier(promote_during_marking, without_remembering);
}

// Its memory will be used again, perhaps for data that looks like a reference.
static void drop_holder_of_young(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, 1000);
    self->roots[1] = check_new_refs(self, 1000);
    check_collect(self);
    check_put(self, &self->roots[0], 500, 0);
    check_put(self, &self->roots[1], 500, 1);
    self->roots[0] = GC_NULL;
    cycles_run_whole(self);
    CHECK(gc_remembered_dirty_groups() == 1, "the slots of dead objects are forgotten",
          "%zu groups", gc_remembered_dirty_groups());
    cycles_minor(self);
    check_element_is(self, self->roots[1], 500, 1, "thread root 1");
}

Test(snapshot, slots_of_dead_objects_are_forgotten) {
    expect_sound("", drop_holder_of_young);
}

// ---- References and unloading

static void settle_references(struct check_thread *self) {
    gc_ref *references = self->roots, *list = &self->roots[GC_PHANTOM + 1];
    for (enum gc_strength strength = GC_SOFT; strength <= GC_PHANTOM; strength++) {
        cycles_make_list(self, list + strength, LENGTH);
        references[strength] = check_new_reference(self, strength, list + strength);
    }
    check_collect(self);
    for (enum gc_strength strength = GC_SOFT; strength <= GC_PHANTOM; strength++)
        list[strength] = GC_NULL;
    // A young reference is pending already, so the old ones are linked to a young object.
    *list = check_new_node(self, 0);
    references[0] = check_new_reference(self, GC_WEAK, list);
    *list = GC_NULL;
    cycles_run_whole(self);
    cycles_minor(self);
    CHECK(check_drain_pending(self) == 4 &&
              gc_referent_is(self->mutator, references[GC_WEAK], GC_NULL) &&
              gc_referent_is(self->mutator, references[GC_PHANTOM], GC_NULL),
          "a cycle settles references", "it did not");
    check_list_is(self, gc_referent_get(self->mutator, references[GC_SOFT]), LENGTH, "soft");
    check_list_is(self, gc_referent_get(self->mutator, references[GC_FINAL]), LENGTH, "final");
}

Test(snapshot, cycle_settles_references) {
    expect_sound("", settle_references);
}

// Of four owners, one has no instance, one an old one, one a young one, and one a hidden one.
static void unload(struct check_thread *self) {
    enum { UNUSED, OLD, YOUNG, HIDDEN, COUNT };
    gc_ref *owners = &self->roots[COUNT];
    gc_type types[COUNT];
    struct gc_slot *watches[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        owners[i] = check_new_node(self, i);
        types[i] = gc_type_register(&(struct gc_layout){.name = "Owned", .size = 16});
        gc_type_set_owner(self->mutator, types[i], owners[i]);
        watches[i] = gc_weak_root_new(owners[i]);
        self->roots[i] = check_new_record(self, types[i], 16, i);
    }
    self->roots[UNUSED] = check_new_refs(self, 1);
    gc_store(self->mutator, self->roots[UNUSED], gc_element_offset(0), self->roots[HIDDEN]);
    check_collect(self);
    self->roots[YOUNG] = check_new_record(self, types[YOUNG], 16, 0);
    self->roots[HIDDEN] = owners[UNUSED] = owners[OLD] = owners[YOUNG] = owners[HIDDEN] = GC_NULL;

    cycles_begin(self, "Concurrent Mark");
    self->roots[HIDDEN] =
        gc_exchange(self->mutator, self->roots[UNUSED], gc_element_offset(0), GC_NULL);
    cycles_run_to(self, NULL);
    for (unsigned i = 0; i < COUNT; i++)
        CHECK(gc_weak_root_is_cleared(watches[i]) == (i == UNUSED),
              "a cycle reclaims the owners of types without instances, and no others", "owner %u",
              i);

    gc_type_release(types[UNUSED]);
    cycles_run_whole(self);
    cycles_run_whole(self);
    CHECK(gc_type_register(&(struct gc_layout){.name = "Next", .size = 64}) == types[UNUSED] &&
              check_statistics().full.count == 1,
          "cycles alone free a released type's id", "they did not");
}

Test(snapshot, unloading_during_a_cycle) {
    expect_saved_by_barrier(unload, without_store_barrier);
}

// The marker has work on its stack, and the barrier in its log, when everything moves.
static void interrupt(struct check_thread *self) {
    static const char *const phases[] = {"Concurrent Mark", "Remark"};
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++) {
        self->roots[0] = check_new_bytes(self, 1000, 0);
        cycles_make_list(self, &self->roots[1], LENGTH);
        check_collect(self);
        cycles_begin(self, phases[i]);
        gc_store(self->mutator, self->roots[1], NODE_NEXT,
                 gc_load(self->mutator, self->roots[1], NODE_NEXT));
        self->roots[0] = GC_NULL;
        check_collect(self);
        CHECK(!gc_cycle_is_running() && !gc_snapshot_is_marking, "a full collection ends the cycle",
              "before %s", phases[i]);
        cycles_run_whole(self);
        check_list_is(self, self->roots[1], LENGTH, "thread root 1");
    }
}

Test(snapshot, cycle_interrupted_by_a_full_collection) {
    expect_sound("", interrupt);
}

// ---- Whatever interleavings come

#define CYCLING                                                                                    \
    "-Xms24m -Xmx24m -Xmn512k -XX:MaxTenuringThreshold=1 -XX:G1HeapWastePercent=0 "                \
    "-XX:CMSInitiatingOccupancyFraction=0 -XX:InitiatingHeapOccupancyPercent=0"

Test(snapshot, random_graphs_with_one_cycle_after_another) {
    expect_sound(CYCLING " -XX:ParallelGCThreads=3", check_graph_threads);
}

Test(snapshot, resurrection_with_one_cycle_after_another) {
    expect_sound(CYCLING " -XX:ParallelGCThreads=1", check_resurrection);
}
