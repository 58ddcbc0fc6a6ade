// Pins, critical regions, and long jobs that must not hold up a pause.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <glib.h>

#include "pauses.h"

TestSuite(pinning, .timeout = 120);

static void run_on(const char *collector, void (*body)(struct check_thread *self)) {
    g_autofree char *options =
        g_strdup_printf("-Xgc:%s -Xms24m -Xmx24m -XX:ParallelGCThreads=2", collector);
    pauses_run(options, body);
}

// ---- Collectors that pin

static void collect_around_pins(struct check_thread *self) {
    static const uint32_t lengths[] = {0, 40, 3000, 100 * KB, 2 * MB};
    enum { COUNT = G_N_ELEMENTS(lengths), LIST = COUNT };
    gc_ref addresses[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        // Garbage before each, so that a compaction would like to move it.
        check_new_bytes(self, lengths[i] + 200 * KB, 0);
        for (unsigned filler = 0; filler < 100; filler++)
            check_new_bytes(self, 900, 0);
        check_push(self, &self->roots[LIST], i);
        self->roots[i] = check_new_bytes(self, lengths[i], i);
        gc_pin(self->mutator, &self->roots[i]);
        gc_pin(self->mutator, &self->roots[i]);
        gc_unpin(self->mutator, self->roots[i]);
        addresses[i] = self->roots[i];
    }
    // The pin alone keeps this one.
    self->roots[1] = GC_NULL;
    for (unsigned round = 0; round < 2; round++) {
        check_churn(self, 60 * MB);
        gc_collect_last_resort(self->mutator, "Test");
    }
    cr_assert_geq(check_pause_count(), 4);
    cr_assert_not(gc_pinning_is_unwise(self->mutator));
    for (unsigned i = 0; i < COUNT; i++) {
        cr_assert(i == 1 || self->roots[i] == addresses[i]);
        check_bytes_are(addresses[i], lengths[i], i, "a pin");
        gc_unpin(self->mutator, addresses[i]);
    }
    struct gc_slot *watch = gc_weak_root_new(addresses[1]);
    check_collect(self);
    cr_assert(gc_weak_root_is_cleared(watch));
    check_list_is(self, self->roots[LIST], COUNT, "the list");
}

#define PINS(collector)                                                                            \
    Test(pinning, lets_collections_go_on_with_##collector) {                                       \
        run_on(#collector, collect_around_pins);                                                   \
    }
PINS(marksweep)
PINS(refcount)
PINS(immix)
PINS(lxr)
PINS(g1)
PINS(shenandoah)

// ---- Collectors that wait

enum { HOLDER, COLLECTOR, BYSTANDER };
static _Atomic unsigned progress;
static struct gc_mutator *_Atomic waiter;

static void await_progress(struct check_thread *self, unsigned wanted) {
    for (unsigned tries = 0; progress < wanted; gc_back_off(&tries))
        gc_poll(self->mutator);
}

// The holder needs the bystander to run on while the collector waits.
static void hold_collect_or_stand_by(struct check_thread *self) {
    if (self->index == HOLDER) {
        self->roots[0] = check_new_bytes(self, 100, 1);
        gc_pin(self->mutator, &self->roots[0]);
        gc_ref address = self->roots[0];
        progress++;
        await_progress(self, 2);
        cr_assert(self->roots[0] == address && check_pause_count() == 0);
        gc_unpin(self->mutator, address);
    } else if (self->index == COLLECTOR) {
        await_progress(self, 1);
        waiter = self->mutator;
        check_collect(self);
    } else {
        for (unsigned tries = 0; !waiter || gc_mutator_is_running(waiter); gc_back_off(&tries))
            gc_poll(self->mutator);
        check_churn(self, 100 * KB);
        progress++;
    }
}

static void wait_for_a_region(struct check_thread *self) {
    check_in_threads(self, 3, hold_collect_or_stand_by, NULL);
    cr_assert_gt(pauses_total("critical_wait_ns"), 0);
}

Test(pinning, that_is_waited_for_stops_no_other_thread_and_is_reported) {
    run_on("copying", wait_for_a_region);
}

static void ask_for_a_collection(struct check_thread *self) {
    gc_collect(self->mutator, "System.gc()");
}

static void hold_until_it_has_asked(struct check_thread *self) {
    gc_enter_critical(self->mutator);
    check_in_threads(self, 1, ask_for_a_collection, NULL);
    gc_leave_critical(self->mutator);
    cr_assert(pauses_noted("System.gc() is skipped"));
}

Test(pinning, that_waits_for_an_explicit_collection_does_not_hang) {
    run_on("copying", hold_until_it_has_asked);
}

static void end_with_a_pin(struct check_thread *self) {
    self->roots[0] = check_new_bytes(self, 100, 1);
    gc_pin(self->mutator, &self->roots[0]);
}

static void collect_after_it(struct check_thread *self) {
    check_in_threads(self, 1, end_with_a_pin, NULL);
    check_collect(self);
    cr_assert_eq(check_pause_count(), 1);
}

Test(pinning, ends_with_its_thread) {
    run_on("copying", collect_after_it);
}

static void allocate_past_eden(struct check_thread *self) {
    self->roots[0] = check_new_bytes(self, 100, 1);
    cr_assert_not(gc_pinning_is_unwise(self->mutator));
    gc_pin(self->mutator, &self->roots[0]);
    enum { LENGTH = 12 * MB / NODE_SIZE };
    for (uint32_t i = 0; i < LENGTH; i++)
        check_push(self, &self->roots[1], i);
    cr_assert_eq(check_pause_count(), 0);
    gc_unpin(self->mutator, self->roots[0]);
    cr_assert(gc_pinning_is_unwise(self->mutator));
    check_churn_through(self, 2);
    check_list_is(self, self->roots[1], LENGTH, "thread root 1");
}

#define OVERFLOWS(collector)                                                                       \
    Test(pinning, lets_its_own_thread_allocate_in_old_space_with_##collector) {                    \
        run_on(#collector, allocate_past_eden);                                                    \
    }
OVERFLOWS(generational)
OVERFLOWS(parallel)
OVERFLOWS(cms)

// ---- Long jobs

enum { LONG_LENGTH = 3 * MB / sizeof(gc_ref) };
static atomic_bool finished;
static _Atomic unsigned met_zeroing, met_cloning;

static void note_unfinished(struct gc_slot *root, void *context) {
    (void)context;
    gc_ref array = gc_slot_get(root);
    met_zeroing += gc_type_of(array) == GC_UNFINISHED_ARRAY;
    met_cloning += gc_type_of(array) == check_types.refs && gc_slot_get(gc_elements(array)) &&
                   !gc_slot_get(gc_elements(array) + LONG_LENGTH - 1);
}

static void look_at_roots(void *context) {
    gc_visit_roots(GC_ROOTS_MUTATORS, gc_heap, note_unfinished, context);
}

static void make_and_clone(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, LONG_LENGTH);
    for (uint32_t i = 0; i < LONG_LENGTH; i += 1000)
        cr_assert(check_element(self, self->roots[0], i) == GC_NULL);
    check_put(self, &self->roots[0], LONG_LENGTH - 1, 2);
    check_put(self, &self->roots[0], 0, 1);
    self->roots[0] = gc_clone(self->mutator, &self->roots[0]);
    check_churn_through(self, 1);
    check_element_is(self, self->roots[0], 0, 1, "the clone");
    check_element_is(self, self->roots[0], LONG_LENGTH - 1, 2, "the clone");
    self->roots[0] = GC_NULL;
    // What the next array's memory may have held.
    check_new_bytes(self, LONG_LENGTH * sizeof(gc_ref), 7);
}

// Between the pieces of the other thread's work, it either looks or collects.
static void work_or_interrupt(struct check_thread *self) {
    for (unsigned round = 0; self->index == 0 && (round < 3 || !met_zeroing || !met_cloning);
         round++)
        make_and_clone(self);
    if (self->index == 0)
        finished = true;
    while (!finished) {
        unsigned before = met_zeroing + met_cloning;
        gc_with_world_stopped(self->mutator, look_at_roots, NULL);
        if (met_zeroing + met_cloning > before && check_random(self, 4) == 0)
            gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
    }
}

static void interrupt_long_jobs(struct check_thread *self) {
    if (check_reclaims())
        check_in_threads(self, 2, work_or_interrupt, NULL);
}

ParameterizedTestParameters(pinning, is_not_needed_to_zero_or_clone_a_long_array) {
    return pauses_collectors();
}

ParameterizedTest(size_t *index, pinning, is_not_needed_to_zero_or_clone_a_long_array) {
    run_on(gc_collector_at(*index)->name, interrupt_long_jobs);
}
