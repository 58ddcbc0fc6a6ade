// What counts free by themselves, and what is left to the cycle collector.
#include <criterion/criterion.h>
#include <gclab/listener.h>

#include "check/scenarios.h"
#include "command.h"
#include "pauses.h"

#define WITHOUT_CYCLES "-Xgc:refcount -XX:-CollectCycles "

// Drops a counted pair of nodes that refer to each other, and a counted list of 1,000.
static struct gc_slot *drop_cycle_and_list(struct check_thread *self) {
    check_push(self, &self->roots[0], 0);
    self->roots[1] = self->roots[0];
    check_push(self, &self->roots[0], 1);
    gc_store(self->mutator, self->roots[1], NODE_NEXT, self->roots[0]);
    struct gc_slot *cycle = gc_weak_root_new(self->roots[0]);
    for (uint32_t i = 0; i < 1000; i++)
        check_push(self, &self->roots[2], i);
    check_collect(self);
    self->roots[0] = self->roots[1] = self->roots[2] = GC_NULL;
    check_collect(self);
    cr_assert_eq(pauses_total("freed_by_counts_bytes"), 1000 * NODE_SIZE);
    return cycle;
}

static void cycle_is_freed(struct check_thread *self) {
    cr_assert(gc_weak_root_is_cleared(drop_cycle_and_list(self)));
    cr_assert_eq(pauses_total("freed_by_cycle_collector_bytes"), 2 * NODE_SIZE);
}

Test(refcount, says_what_counts_and_the_cycle_collector_freed) {
    pauses_run("-Xgc:refcount -Xmx8m", cycle_is_freed);
}

static void cycle_leaks(struct check_thread *self) {
    cr_assert_not(gc_weak_root_is_cleared(drop_cycle_and_list(self)));
    cr_assert_eq(pauses_total("freed_by_cycle_collector_bytes"), 0);
    cr_assert_eq(check_statistics().used, 2 * NODE_SIZE);
}

Test(refcount, leaks_cycles_without_the_cycle_collector) {
    pauses_run(WITHOUT_CYCLES "-Xmx8m", cycle_leaks);
}

static void young_cycle_leaks(struct check_thread *self) {
    check_push(self, &self->roots[0], 0);
    self->roots[1] = self->roots[0];
    check_push(self, &self->roots[0], 1);
    gc_store(self->mutator, self->roots[1], NODE_NEXT, self->roots[0]);
    self->roots[0] = self->roots[1] = GC_NULL;
    check_churn_through(self, 2);
    check_collect(self);
    cr_assert_eq(check_statistics().used, 2 * NODE_SIZE);
}

Test(refcount, leaks_cycles_that_no_pause_has_seen) {
    pauses_run(WITHOUT_CYCLES "-Xmx8m", young_cycle_leaks);
}

static void popular_object_dies(struct check_thread *self) {
    enum { REFERENCES = 100000 };
    self->roots[0] = check_new_refs(self, REFERENCES);
    gc_ref node = check_new_node(self, 7);
    struct gc_slot *watch = gc_weak_root_new(node);
    for (uint32_t i = 0; i < REFERENCES; i++)
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), node);
    check_collect(self);
    for (uint32_t i = 1; i < REFERENCES; i++)
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
    check_collect(self);
    check_node_is(gc_root_get(watch), 7, "thread root 0 -> [0]");
    gc_store(self->mutator, self->roots[0], gc_element_offset(0), GC_NULL);
    check_collect(self);
    cr_assert(gc_weak_root_is_cleared(watch));
}

Test(refcount, no_count_sticks) {
    pauses_run(WITHOUT_CYCLES "-Xmx8m", popular_object_dies);
}

Test(refcount, counts_alone_clear_weak_references) {
    pauses_run(WITHOUT_CYCLES "-Xmx8m", check_weak_references);
}

Test(refcount, counts_alone_clear_soft_references) {
    pauses_run(WITHOUT_CYCLES "-Xmx16m", check_soft_references);
}

Test(refcount, counts_alone_finalize) {
    pauses_run(WITHOUT_CYCLES "-Xmx8m", check_final_references);
}

Test(refcount, counts_alone_recover_from_exhaustion) {
    pauses_run(WITHOUT_CYCLES "-Xmx8m", check_exhaustion);
}

// Each pair is a cycle, which no count could free.
static void new_cycles_die(struct check_thread *self) {
    for (uint32_t i = 0; i < 500; i++) {
        self->roots[0] = GC_NULL;
        check_push(self, &self->roots[0], 0);
        self->roots[1] = self->roots[0];
        check_push(self, &self->roots[0], 1);
        gc_store(self->mutator, self->roots[1], NODE_NEXT, self->roots[0]);
    }
    check_collect(self);
    cr_assert_eq(pauses_total("freed_uncounted_bytes"), 998 * NODE_SIZE);
    cr_assert_eq(pauses_total("freed_by_counts_bytes"), 0);
    cr_assert_eq(pauses_total("freed_by_cycle_collector_bytes"), 0);
}

Test(refcount, reports_apart_what_never_had_a_count) {
    pauses_run("-Xgc:refcount -Xmx8m", new_cycles_die);
}

static size_t metadata_peak;

static void note_metadata(const struct gc_end_event *end) {
    metadata_peak = end->metadata_peak_bytes;
}

// No one runs the finalizers, so all of them stay pending.
static void flood_of_finalizers(struct check_thread *self) {
    enum { COUNT = 250000 };
    self->roots[0] = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        self->roots[1] = check_new_node(self, i);
        gc_ref reference = check_new_reference(self, GC_FINAL, &self->roots[1]);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), reference);
    }
    self->roots[1] = GC_NULL;
    for (unsigned i = 0; i < 3; i++)
        check_collect(self);
    gc_finish();
    cr_assert_eq(pauses_total("pending_references"), COUNT);
    cr_assert_lt(metadata_peak / COUNT, 90, "%zu bytes for each", metadata_peak / COUNT);
}

Test(refcount, keeps_little_beside_the_heap_for_each_finalizer) {
    static const struct gc_listener listener = {.start = pauses_listen, .end = note_metadata};
    gc_register_listener(&listener);
    pauses_run("-Xgc:refcount -Xms16m -Xmx16m -XX:-VerifyHeap", flood_of_finalizers);
}

Test(refcount, names_jemalloc_to_a_program_that_lacks_it) {
    struct outcome outcome = command_run("@/tests/late_embedder @/lib/libgclab.so -Xgc:refcount");
    cr_assert_eq(outcome.status, 1, "%s", outcome.text);
    command_expect(outcome, "refcount needs jemalloc.*-ljemalloc");
}

Test(refcount, works_when_jemalloc_is_to_zero_memory) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("jemalloc would zero memory that is still poisoned");
#endif
    struct outcome outcome = command_run(
        "env MALLOC_CONF=zero:true @/libexec/gclab/gc-tool check refcount --only sizes");
    cr_assert_eq(outcome.status, 0, "%s", outcome.text);
}
