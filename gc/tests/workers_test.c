// How workers wait for each other, and workers that run beside the mutators.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <glib.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cycles.h"

static _Atomic unsigned yields;

// It takes the place of the C library's, for the collectors too.
int sched_yield(void) {
    yields++;
    return (int)syscall(SYS_sched_yield);
}

static long sleeps(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

// Everything slides a short way, so that each grain's destination is in the grain before it.
static void slide_a_long_list(struct check_thread *self) {
    enum { LENGTH = 32 * MB / NODE_SIZE, GRAINS = 32 * MB / GC_GRAIN };
    cycles_make_list(self, &self->roots[0], 100);
    check_collect(self);
    cycles_make_list(self, &self->roots[1], LENGTH);
    check_collect(self);
    self->roots[0] = GC_NULL;
    long slept = sleeps();
    uint64_t moved = pauses_total("moved_bytes");
    check_collect(self);
    cr_assert_gt(pauses_total("moved_bytes") - moved, 16 * MB);
    cr_assert_eq(yields, 0);
    cr_assert_lt(sleeps() - slept, GRAINS / 4);
    check_list_is(self, self->roots[1], LENGTH, "thread root 1");
}

// On a busy machine, each yield or sleep may cost a time slice.
Test(workers, compact_without_waiting_for_each_other) {
    pauses_run("-Xgc:parallel -Xms64m -Xmx64m -XX:ParallelGCThreads=8 -XX:-VerifyHeap",
               slide_a_long_list);
}

// ---- Beside the mutators

enum { CREW = 3 };
static _Atomic unsigned arrived, joined;
static atomic_bool may_leave;

static void poll_until_released(struct gc_worker *worker, void *context) {
    (void)context;
    arrived++;
    for (unsigned tries = 0; !may_leave; gc_back_off(&tries))
        gc_poll(worker->mutator);
}

static void lead_crew(struct gc_mutator *self) {
    joined = gc_workers_run_concurrently(self, CREW, poll_until_released, NULL);
}

static void collect_among_workers(struct check_thread *self) {
    unsigned tries = 0;
    gc_start_thread("Leader", lead_crew);
    while (arrived < CREW)
        gc_back_off(&tries);
    cycles_make_list(self, &self->roots[0], 1000);
    check_churn_through(self, 2);
    may_leave = true;
    while (!joined)
        gc_back_off(&tries);
    cr_assert_eq(joined, CREW);
    check_list_is(self, self->roots[0], 1000, "thread root 0");
}

Test(workers, beside_the_mutators_let_parallel_pauses_happen) {
    pauses_run("-Xgc:parallel -Xmx8m -XX:ParallelGCThreads=2", collect_among_workers);
}

// Each node is reached through two arrays, so that markers race for it.
static void mark_with_three_threads(struct check_thread *self) {
    enum { COUNT = 200000, MAX_CYCLES = 500 };
    self->roots[0] = check_new_refs(self, COUNT);
    self->roots[1] = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        check_put(self, &self->roots[0], i, i);
    gc_copy_elements(self->mutator, self->roots[0], 0, self->roots[1], 0, COUNT);
    check_collect(self);
    size_t live = check_statistics().used;
    // A worker takes part only if it wakes before the marking is over.
    for (unsigned i = 0; i < 3 || !pauses_noted("Concurrent Mark used 3 workers of 3"); i++) {
        cr_assert_lt(i, MAX_CYCLES);
        uint64_t counted = pauses_total("live_bytes");
        cycles_run_whole(self);
        cr_assert_eq(check_statistics().used, live);
        if (g_str_equal(check_statistics().collector, "g1"))
            cr_assert_eq(pauses_total("live_bytes") - counted, live);
    }
    for (uint32_t i = 0; i < COUNT; i++)
        check_element_is(self, self->roots[1], i, i, "thread root 1 -> [i]");
}

Test(cms, marks_with_conc_gc_threads) {
    cycles_run("cms", "-XX:ConcGCThreads=3", mark_with_three_threads);
}

Test(g1, marks_with_conc_gc_threads) {
    cycles_run("g1", "-XX:ConcGCThreads=3", mark_with_three_threads);
}

static void abandon_cycles(struct check_thread *self) {
    enum { COUNT = 200000 };
    self->roots[0] = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        check_put(self, &self->roots[0], i, i);
    for (uint32_t round = 0; round < 10; round++) {
        // The marking is under way, or nearly over, when the array's objects move.
        gc_store(self->mutator, self->roots[0], gc_element_offset(round), GC_NULL);
        cr_assert_not(gc_collect_soon(self->mutator, "Test"));
        usleep(300 * round);
        check_collect(self);
    }
    cycles_run_whole(self);
    for (uint32_t i = 10; i < COUNT; i++)
        check_element_is(self, self->roots[0], i, i, "thread root 0 -> [i]");
}

Test(workers, drop_their_tasks_when_a_cycle_is_abandoned) {
    cycles_run("cms", "-XX:ConcGCThreads=3", abandon_cycles);
}

// ---- Sixteen workers

static void drop_half_the_referents(struct check_thread *self) {
    enum { COUNT = 60000, ROUNDS = 3 };
    static const enum gc_strength strengths[] = {GC_WEAK, GC_PHANTOM, GC_FINAL};
    static struct gc_slot *weak_roots[COUNT];
    for (unsigned round = 0; round < ROUNDS; round++) {
        self->roots[0] = check_new_refs(self, COUNT);
        self->roots[1] = check_new_refs(self, COUNT);
        for (uint32_t i = 0; i < COUNT; i++) {
            check_put(self, &self->roots[0], i, i);
            self->roots[2] = check_element(self, self->roots[0], i);
            weak_roots[i] = gc_weak_root_new(self->roots[2]);
            gc_ref reference = check_new_reference(self, strengths[round], &self->roots[2]);
            gc_store(self->mutator, self->roots[1], gc_element_offset(i), reference);
        }
        self->roots[2] = GC_NULL;
        for (uint32_t i = 0; i < COUNT; i += 2)
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
        check_collect(self);
        cr_assert_eq(check_drain_pending(self), COUNT / 2);
        for (uint32_t i = 0; i < COUNT; i++) {
            if (strengths[round] != GC_FINAL)
                cr_assert_eq(gc_weak_root_get(self->mutator, weak_roots[i]),
                             check_element(self, self->roots[0], i));
            gc_root_free(weak_roots[i]);
        }
    }
}

Test(workers, make_each_dead_reference_pending_once) {
    pauses_run("-Xgc:parallel -Xms64m -Xmx64m -XX:ParallelGCThreads=16", drop_half_the_referents);
}

enum { COPIERS = 16, NODES_EACH = 4 };
static struct gc_slot copied[COPIERS * NODES_EACH];
static struct gc_space destination;
static _Atomic unsigned copiers;

static struct gc_range take_room(size_t size, size_t wanted) {
    return gc_space_take(&destination, size, wanted);
}

// None leaves before all have come, so that each has buffers of its own.
static void copy_a_few(struct gc_worker *worker) {
    for (size_t i = 0; i < NODES_EACH; i++)
        gc_trace_slot(&copied[(size_t)worker->index * NODES_EACH + i], worker);
    copiers++;
    for (unsigned tries = 0; copiers < COPIERS;)
        gc_back_off(&tries);
}

static void evacuate_nodes(void *nodes) {
    struct gc_evacuated evacuated =
        gc_evacuate(&(struct gc_evacuation){.condemned = *(struct gc_range *)nodes,
                                            .old = {.take = take_room, .give_back = gc_fill},
                                            .more_roots = copy_a_few,
                                            .remembering = GC_REMEMBER_NOTHING,
                                            .workers = COPIERS});
    cr_assert_eq(evacuated.promoted, G_N_ELEMENTS(copied) * NODE_SIZE);
}

static void copy_little_on_many_workers(struct check_thread *self) {
    // The copies go into an array, and all that is allocated after it is condemned.
    char *array = gc_address(check_new_bytes(self, MB, 0));
    destination = (struct gc_space){.start = array + GC_CARD_SIZE, .capacity = MB - GC_CARD_SIZE};
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        gc_slot_set(&copied[i], check_new_node(self, i));
    struct gc_range nodes = {array + MB, gc_heap.end};
    gc_run_pause(self->mutator, "Test", evacuate_nodes, &nodes);
    cr_assert_leq(destination.used, COPIERS * 2048UL);
}

Test(workers, that_copy_little_take_little_room) {
    pauses_run("-Xgc:none -Xms8m -Xmx8m -XX:-VerifyHeap -XX:-UseVectorLoops",
               copy_little_on_many_workers);
}

// Each round replaces a part of the old objects, so that promotion has to fill holes.
static void promote_into_holes(struct check_thread *self) {
    enum { COUNT = 4000, LENGTH = 16, RUN = 100, ROUNDS = 4 };
    self->roots[0] = check_new_refs(self, COUNT);
    size_t first_used = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            if (round > 0 && i / RUN % 2 == 0)
                continue;
            cycles_make_list(self, &self->roots[1], LENGTH);
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), self->roots[1]);
        }
        cycles_run_whole(self);
        first_used = round == 0 ? check_statistics().used : first_used;
    }
    cr_assert_gt(pauses_total("swept_bytes"), first_used / 4);
    cr_assert_lt(check_statistics().used, first_used + first_used / 4, "%zu bytes, after %zu",
                 check_statistics().used, first_used);
    for (uint32_t i = 0; i < COUNT; i++)
        check_list_is(self, check_element(self, self->roots[0], i), LENGTH, "thread root 0 -> [i]");
}

Test(cms, sweeps_and_promotes_with_sixteen_workers) {
    cycles_run("cms", "-XX:ParallelGCThreads=16 -XX:ConcGCThreads=16 -XX:MaxTenuringThreshold=0",
               promote_into_holes);
}
