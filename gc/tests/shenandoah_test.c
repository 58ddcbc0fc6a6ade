// The cycle is stopped at a breakpoint, and the test's thread then does what a mutator might.
#include <criterion/criterion.h>
#include <gclab/cycle.h>
#include <glib.h>

#include "check/runner.h"
#include "collectors/shenandoah/regions.h"
#include "cycles.h"

#define GENERATIONAL "-XX:ShenandoahGCMode=generational"

enum { COUNT = 2000, TABLE = 0, HELD = 1, OTHER = 2 };

static char first_degenerated[64];
static unsigned degenerated_count, pacing_stalls;

static void note_pause(const struct gc_pause_event *pause) {
    pacing_stalls += strcmp(pause->cause, "Allocation Pacing") == 0;
    if (strcmp(pause->kind, "Degenerated GC") == 0 && degenerated_count++ == 0)
        g_strlcpy(first_degenerated, pause->cause, sizeof first_degenerated);
}

// No cycle begins unless it is asked for.
static void run(const char *options, void (*body)(struct check_thread *self)) {
    static const struct gc_listener listener = {.start = pauses_listen, .pause = note_pause};
    gc_register_listener(&listener);
    g_autofree char *all =
        g_strconcat("-XX:ShenandoahGCHeuristics=static -XX:ShenandoahMinFreeThreshold=0 "
                    "-XX:ShenandoahImmediateThreshold=100 -XX:-ShenandoahPacing ",
                    options, NULL);
    cycles_run("shenandoah", all, body);
}

#define IN_BOTH_MODES(name)                                                                        \
    Test(shenandoah, name) {                                                                       \
        run("", name);                                                                             \
    }                                                                                              \
    Test(shenandoah, name##_with_generations) {                                                    \
        run(GENERATIONAL, name);                                                                   \
    }

static void run_cycle_to(struct check_thread *self, const char *phase) {
    gc_cycle_break_at("Concurrent marking roots");
    cycles_minor(self);
    cycles_run_to(self, phase);
}

// The nodes lie among garbage, so a cycle condemns them. Their table is humongous, and stays.
static void make_table(struct check_thread *self) {
    self->roots[TABLE] = check_new_refs(self, 10 * COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        check_put(self, &self->roots[TABLE], i, i);
        check_new_bytes(self, 500, 0);
    }
}

static void check_table(struct check_thread *self, gc_ref table) {
    for (uint32_t i = 0; i < COUNT; i++)
        check_element_is(self, table, i, i, "the table");
}

static gc_ref raw_element(gc_ref table, uint32_t index) {
    return gc_slot_get(gc_elements(table) + index);
}

static bool is_condemned(gc_ref object) {
    return shen_lies_in(object, SHEN_CONDEMNED);
}

// Lets the cycle end. Whatever still leads to an old copy then fails the verifier.
static void finish(struct check_thread *self) {
    cycles_run_to(self, NULL);
    check_table(self, self->roots[TABLE]);
    run_cycle_to(self, NULL);
    check_table(self, self->roots[TABLE]);
}

// ---- The cycle

static void moves_objects_beside_the_mutator(struct check_thread *self) {
    make_table(self);
    gc_ref before = raw_element(self->roots[TABLE], 7);
    size_t used = check_statistics().used;
    run_cycle_to(self, "Concurrent evacuation");
    cr_assert_not(gc_forwarded(before), "no pause has moved it");
    cycles_run_to(self, "Concurrent update references");
    cr_assert(gc_forwarded(before));
    cr_assert_eq(raw_element(self->roots[TABLE], 7), before, "no pause has updated the slot");
    finish(self);
    cr_assert_lt(check_statistics().used, used / 4);
    cr_assert_eq(check_statistics().full.count + degenerated_count, 0);
}
IN_BOTH_MODES(moves_objects_beside_the_mutator)

static void serves_system_gc_with_a_cycle(struct check_thread *self) {
    self->roots[HELD] = check_new_bytes(self, 3 * MB, 0);
    struct gc_slot *watch = gc_weak_root_new(self->roots[HELD]);
    for (unsigned i = 0; i < 3; i++)
        gc_collect(self->mutator, "System.gc()");
    cr_assert_not(gc_weak_root_is_cleared(watch));
    self->roots[HELD] = GC_NULL;
    gc_collect(self->mutator, "System.gc()");
    cr_assert(gc_weak_root_is_cleared(watch));
    cr_assert_lt(check_statistics().used, MB);
    cr_assert_eq(check_statistics().full.count + degenerated_count, 0);
}
IN_BOTH_MODES(serves_system_gc_with_a_cycle)

static void leaves_a_pinned_region_alone(struct check_thread *self) {
    make_table(self);
    gc_ref array = self->roots[HELD] = check_new_bytes(self, 100, 5);
    run_cycle_to(self, "Init Evacuation");
    cr_assert(is_condemned(array));
    gc_pin(self->mutator, &self->roots[HELD]);
    finish(self);
    cr_assert_eq(self->roots[HELD], array);
    check_bytes_are(array, 100, 5, "a pin");
    gc_unpin(self->mutator, array);
}
IN_BOTH_MODES(leaves_a_pinned_region_alone)

static void degenerates_in_any_phase(struct check_thread *self) {
    static const char *const points[][2] = {
        {"Concurrent marking roots", "Mark"},    {"Final Mark", "Mark"},
        {"Concurrent weak references", "Mark"},  {"Concurrent cleanup", "Mark"},
        {"Init Evacuation", "Evacuation"},       {"Concurrent thread roots", "Evacuation"},
        {"Concurrent evacuation", "Evacuation"}, {"Concurrent update references", "Update Refs"},
        {"Concurrent recycling", "Update Refs"}};
    for (unsigned i = 0; i < G_N_ELEMENTS(points); i++) {
        make_table(self);
        run_cycle_to(self, points[i][0]);
        for (degenerated_count = 0; degenerated_count == 0;)
            check_new_bytes(self, 20 * KB, 0);
        cr_assert_str_eq(first_degenerated, points[i][1], "at %s", points[i][0]);
        check_table(self, self->roots[TABLE]);
        cycles_run_to(self, NULL);
        run_cycle_to(self, points[i][0]);
        check_collect(self);
        check_table(self, self->roots[TABLE]);
    }
    cr_assert_eq(check_statistics().full.count, G_N_ELEMENTS(points), "only those asked for");
}
Test(shenandoah, degenerates_in_any_phase) {
    run("-XX:ShenandoahGarbageThreshold=0", degenerates_in_any_phase);
}
Test(shenandoah, degenerates_in_any_phase_with_generations) {
    run(GENERATIONAL, degenerates_in_any_phase);
}

// ---- Faults of concurrent moving

static void compares_like_with_like(struct check_thread *self) {
    make_table(self);
    self->roots[HELD] = check_element(self, self->roots[TABLE], 7);
    self->roots[OTHER] = check_new_node(self, 7);
    run_cycle_to(self, "Concurrent update references");
    cr_assert_neq(raw_element(self->roots[TABLE], 7), self->roots[HELD]);
    cr_assert_eq(gc_compare_exchange(self->mutator, self->roots[TABLE], gc_element_offset(7),
                                     self->roots[HELD], self->roots[OTHER]),
                 self->roots[HELD]);
    cr_assert_eq(raw_element(self->roots[TABLE], 7), self->roots[OTHER]);
    finish(self);
}
IN_BOTH_MODES(compares_like_with_like)

static void copies_and_clones_through_the_barrier(struct check_thread *self) {
    make_table(self);
    run_cycle_to(self, "Concurrent evacuation");
    self->roots[HELD] = check_new_refs(self, COUNT);
    cr_assert(is_condemned(raw_element(self->roots[TABLE], 0)));
    gc_copy_elements(self->mutator, self->roots[TABLE], 0, self->roots[HELD], 0, COUNT / 2);
    cr_assert(is_condemned(raw_element(self->roots[TABLE], COUNT - 1)));
    self->roots[OTHER] = gc_clone(self->mutator, &self->roots[TABLE]);
    for (uint32_t i = 0; i < COUNT; i++)
        cr_assert_not(is_condemned(raw_element(self->roots[HELD], i)) ||
                      is_condemned(raw_element(self->roots[OTHER], i)));
    finish(self);
    check_table(self, self->roots[OTHER]);
}
IN_BOTH_MODES(copies_and_clones_through_the_barrier)

static void reads_weak_roots_through_the_barriers(struct check_thread *self) {
    make_table(self);
    struct gc_slot *shared = gc_weak_root_new(check_element(self, self->roots[TABLE], 7));
    struct gc_slot *revived = gc_weak_root_new(check_new_node(self, 1));
    struct gc_slot *dead = gc_weak_root_new(check_new_node(self, 2));
    run_cycle_to(self, "Final Mark");
    self->roots[HELD] = gc_weak_root_get(self->mutator, revived);
    cycles_run_to(self, "Concurrent weak references");
    cr_assert(gc_slot_get(dead) && !gc_weak_root_get(self->mutator, dead));
    cycles_run_to(self, "Concurrent roots");
    cr_assert(is_condemned(gc_slot_get(shared)));
    gc_ref seen = gc_weak_root_get(self->mutator, shared);
    cr_assert_eq(seen, check_element(self, self->roots[TABLE], 7));
    finish(self);
    check_node_is(gc_weak_root_get(self->mutator, revived), 1, "a weak root");
}
IN_BOTH_MODES(reads_weak_roots_through_the_barriers)

static void revives_nothing_that_only_a_finalizer_reaches(struct check_thread *self) {
    make_table(self);
    self->roots[HELD] = check_new_node(self, 1);
    self->roots[OTHER] = check_new_reference(self, GC_WEAK, &self->roots[HELD]);
    self->roots[HELD] = check_new_reference(self, GC_FINAL, &self->roots[HELD]);
    run_cycle_to(self, "Concurrent weak references");
    cr_assert(gc_slot_get(gc_referent_slot(self->roots[OTHER])), "no pause has cleared it");
    cr_assert_eq(gc_referent_get(self->mutator, self->roots[OTHER]), GC_NULL);
    finish(self);
    cr_assert_eq(gc_referent_get(self->mutator, self->roots[OTHER]), GC_NULL);
    check_node_is(gc_referent_get(self->mutator, self->roots[HELD]), 1, "the final reference");
    cr_assert_eq(check_drain_pending(self), 2);
}
IN_BOTH_MODES(revives_nothing_that_only_a_finalizer_reaches)

static void use_up_all_room(void) {
    struct gc_range room;
    do {
        room = shen_take(SHEN_YOUNG_COPIES, GC_ALIGNMENT, MB);
        gc_fill(room);
    } while (room.start);
}

static void survives_a_barrier_that_finds_no_room(struct check_thread *self) {
    make_table(self);
    run_cycle_to(self, "Concurrent evacuation");
    // This gets the thread a buffer, which some more of the nodes will fit.
    gc_ref moved = check_element(self, self->roots[TABLE], 0);
    use_up_all_room();
    check_table(self, self->roots[TABLE]);
    gc_ref kept = self->roots[HELD] = check_element(self, self->roots[TABLE], COUNT - 1);
    cr_assert(is_condemned(kept) && !is_condemned(moved));
    gc_store(self->mutator, kept, NODE_NEXT, moved);
    cycles_run_to(self, NULL);
    cr_assert(self->roots[HELD] == kept && !is_condemned(kept));
    run_cycle_to(self, NULL);
    cr_assert_neq(self->roots[HELD], kept, "the next cycle moves it");
    check_node_is(gc_load(self->mutator, self->roots[HELD], NODE_NEXT), 0, "the kept node");
    check_table(self, self->roots[TABLE]);
}
IN_BOTH_MODES(survives_a_barrier_that_finds_no_room)

// ---- Pacing and modes

// The cycle stands still, so its estimate of the work that is left soon calls for a tax.
static void paces_a_mutator_that_outruns_the_cycle(struct check_thread *self) {
    make_table(self);
    run_cycle_to(self, "Concurrent marking");
    while (shen_available_bytes() > 2 * shen_region_size)
        check_new_bytes(self, 500, 0);
    cr_assert_eq(degenerated_count, 0);
    finish(self);
    cr_assert(pauses_total("mutator_wait_ns") > 0 || pacing_stalls > 0);
}
Test(shenandoah, paces_a_mutator_that_outruns_the_cycle) {
    run("-XX:+ShenandoahPacing", paces_a_mutator_that_outruns_the_cycle);
}

static void collects_in_pauses_when_passive(struct check_thread *self) {
    make_table(self);
    check_churn_through(self, 3);
    check_table(self, self->roots[TABLE]);
    cr_assert_str_eq(first_degenerated, "Outside of Cycle");
}
Test(shenandoah, collects_in_pauses_when_passive) {
    run("-XX:ShenandoahGCMode=passive -XX:ShenandoahGCHeuristics=adaptive",
        collects_in_pauses_when_passive);
}

// ---- Generations

static void store_young_nodes(struct check_thread *self) {
    for (uint32_t i = 0; i < COUNT; i += 3) {
        check_put(self, &self->roots[TABLE], i, i);
        gc_ref young = check_new_node(self, i);
        gc_store(self->mutator, check_element(self, self->roots[TABLE], i + 1), NODE_NEXT, young);
    }
}

static void promotes_and_remembers(struct check_thread *self) {
    make_table(self);
    self->roots[HELD] = check_new_node(self, 0);
    struct gc_slot *watch = gc_weak_root_new(self->roots[HELD]);
    run_cycle_to(self, NULL);
    cr_assert(shen_lies_in(self->roots[HELD], SHEN_YOUNG));
    cr_assert_geq(pauses_total("evacuated_bytes"), COUNT * NODE_SIZE);
    cr_assert_eq(pauses_total("promoted_bytes"), 0);
    run_cycle_to(self, NULL);
    cr_assert_geq(pauses_total("promoted_bytes"), COUNT * NODE_SIZE);
    cr_assert(shen_lies_in(self->roots[HELD], SHEN_OLD));
    cr_assert(shen_lies_in(self->roots[TABLE], SHEN_OLD));
    self->roots[HELD] = GC_NULL;

    store_young_nodes(self);
    run_cycle_to(self, "Concurrent marking");
    finish(self);
    for (uint32_t i = 0; i < COUNT; i += 3)
        check_node_is(gc_load(self->mutator, raw_element(self->roots[TABLE], i + 1), NODE_NEXT), i,
                      "an old node");
    cr_assert_not(gc_weak_root_is_cleared(watch), "a young cycle judges no old object");
    gc_collect(self->mutator, "System.gc()");
    cr_assert(gc_weak_root_is_cleared(watch));
}
Test(shenandoah, promotes_and_remembers) {
    run(GENERATIONAL, promotes_and_remembers);
}

static void has_one_card_barrier(struct check_thread *self) {
    (void)self;
    cr_assert_eq(gc_describe()->hooks[GC_AFTER_STORE].count, 1);
}
Test(shenandoah, has_one_card_barrier) {
    run(GENERATIONAL, has_one_card_barrier);
}

// conformance_test.c has the default mode.
Test(shenandoah, conforms_with_generations) {
    const char *options[] = {GENERATIONAL, "-XX:ConcGCThreads=2"};
    struct check_plan plan = {.collector = "shenandoah",
                              .seed = 1,
                              .timeout_seconds = 300,
                              .quiet = true,
                              .options = options,
                              .option_count = G_N_ELEMENTS(options)};
    cr_assert_eq(check_run(&plan), CHECK_PASSED);
}
