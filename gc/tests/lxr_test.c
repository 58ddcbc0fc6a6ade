// Each of lxr's mechanisms, with the collector's thread held at chosen phases.
#include <criterion/criterion.h>
#include <gclab/cycle.h>
#include <gclab/lines.h>
#include <gclab/snapshot.h>

#include "collectors/lxr/evacuation.h"
#include "cycles.h"

#define LXR(name, options)                                                                         \
    Test(lxr, name) {                                                                              \
        pauses_run("-Xgc:lxr -Xms16m -Xmx16m -XX:LXRWastagePercent=100" options, name);            \
    }

enum { LENGTH = 20000, LIST_BYTES = LENGTH * NODE_SIZE };

// One pause, and all the work that it leaves.
static void count(struct check_thread *self) {
    cycles_minor(self);
    cycles_run_to(self, NULL);
}

static void begin_trace(struct check_thread *self, const char *phase) {
    gc_cycle_break_at(phase);
    cr_assert_not(gc_collect_soon(self->mutator, "Test"));
    cr_assert(gc_snapshot_is_marking);
    gc_cycle_await(self->mutator);
}

// The last pause reports what was freed before it.
static void end_trace(struct check_thread *self) {
    cycles_run_to(self, NULL);
    cr_assert_not(gc_snapshot_is_marking);
    count(self);
    cr_assert_eq(check_statistics().full.count, 0);
}

// ---- Counting

static void young_objects_die_uncounted_or_are_evacuated(struct check_thread *self) {
    for (uint32_t i = 0; i < LENGTH; i++) {
        check_push(self, &self->roots[0], i);
        check_new_bytes(self, 100, i);
    }
    count(self);
    check_list_is(self, self->roots[0], LENGTH, "thread root 0");
    cr_assert_eq(pauses_total("promoted_bytes"), LIST_BYTES);
    cr_assert_eq(pauses_total("evacuated_bytes"), LIST_BYTES);
    cr_assert_geq(pauses_total("freed_uncounted_bytes"), LENGTH * 100);
    cr_assert_geq(gc_blocks_free_bytes(), 16 * MB - LIST_BYTES - 2 * GC_BLOCK_SIZE);
}
LXR(young_objects_die_uncounted_or_are_evacuated, " -XX:ParallelGCThreads=2")

// Every list is reached twice, so that workers race for its last reference.
static void sixteen_workers_free_each_object_once(struct check_thread *self) {
    enum { LISTS = 2000, NODES = 50 };
    self->roots[0] = check_new_refs(self, 2 * LISTS);
    size_t bytes = gc_object_size(self->roots[0]) + (size_t)LISTS * NODES * NODE_SIZE;
    for (uint32_t i = 0; i < LISTS; i++) {
        cycles_make_list(self, &self->roots[1], NODES);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), self->roots[1]);
        gc_store(self->mutator, self->roots[0], gc_element_offset(LISTS + i), self->roots[1]);
    }
    self->roots[1] = GC_NULL;
    count(self);
    self->roots[0] = GC_NULL;
    count(self);
    count(self);
    cr_assert_eq(pauses_total("freed_by_counts_bytes"), bytes);
}
LXR(sixteen_workers_free_each_object_once, " -XX:ParallelGCThreads=16 -XX:ConcGCThreads=16")

static void decrements_run_beside_the_mutators(struct check_thread *self) {
    cycles_make_list(self, &self->roots[1], LENGTH);
    self->roots[0] = check_new_refs(self, 100000);
    gc_store(self->mutator, self->roots[0], gc_element_offset(99999), self->roots[1]);
    self->roots[1] = GC_NULL;
    count(self);
    size_t used = check_statistics().used;
    cr_assert_gt(used, LIST_BYTES);

    self->roots[0] = GC_NULL;
    gc_cycle_break_at("Concurrent Decrements");
    cycles_minor(self);
    cr_assert_eq(check_statistics().used, used);
    uint64_t pauses = check_pause_count();
    cycles_run_to(self, NULL);
    cr_assert_eq(check_statistics().used, 0);
    cr_assert_eq(gc_blocks_free_bytes(), 16 * MB);
    cr_assert_eq(check_pause_count(), pauses);
}
LXR(decrements_run_beside_the_mutators, "")

static void a_pause_finishes_the_last_ones_decrements(struct check_thread *self) {
    gc_cycle_break_at("Concurrent Decrements");
    cycles_make_list(self, &self->roots[0], LENGTH);
    cycles_minor(self);
    self->roots[0] = GC_NULL;
    cycles_minor(self);
    cycles_minor(self);
    cr_assert_eq(pauses_total("freed_by_counts_bytes"), LIST_BYTES);
}
LXR(a_pause_finishes_the_last_ones_decrements, "")

// Were they counted one by one, the nodes that are stored and overwritten would all be promoted.
static void stores_into_a_slot_are_coalesced(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, 1);
    count(self);
    uint64_t before = pauses_total("promoted_bytes");
    for (uint32_t i = 0; i < LENGTH; i++)
        check_put(self, &self->roots[0], 0, i);
    count(self);
    cr_assert_eq(pauses_total("promoted_bytes") - before, NODE_SIZE);
    check_element_is(self, self->roots[0], 0, LENGTH - 1, "thread root 0");
}
LXR(stores_into_a_slot_are_coalesced, "")

static void decrements_spare_what_is_weakly_held(struct check_thread *self) {
    cycles_make_list(self, &self->roots[0], LENGTH);
    cycles_make_list(self, &self->roots[1], LENGTH);
    struct gc_slot *watch = gc_weak_root_new(self->roots[1]);
    self->roots[2] = check_new_reference(self, GC_WEAK, &self->roots[0]);
    count(self);
    self->roots[0] = self->roots[1] = GC_NULL;
    count(self);
    check_list_is(self, gc_referent_get(self->mutator, self->roots[2]), LENGTH, "the referent");
    check_list_is(self, gc_weak_root_get(self->mutator, watch), LENGTH, "the weak root");
    begin_trace(self, "Concurrent Mark");
    end_trace(self);
    cr_assert(gc_weak_root_is_cleared(watch));
    cr_assert_eq(check_drain_pending(self), 1);
}
LXR(decrements_spare_what_is_weakly_held, "")

// A pause may come while a long array is being zeroed. Compiled code stores into it all the same.
static void prepare_and_store_plainly(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, 1000);
    cycles_minor(self);
    gc_ref node = check_new_node(self, 7);
    gc_prepare_new(self->mutator, self->roots[0]);
    gc_slot_set(gc_elements(self->roots[0]) + 500, node);
    check_churn_through(self, 2);
    check_element_is(self, self->roots[0], 500, 7, "thread root 0");
}
LXR(prepare_and_store_plainly, "")

Test(refcount, prepare_and_store_plainly) {
    pauses_run("-Xgc:refcount -Xmx16m", prepare_and_store_plainly);
}

static void a_hole_stays_in_one_block(struct check_thread *self) {
    (void)self;
    char *edge = gc_heap.start + GC_BLOCK_SIZE;
    struct gc_lines_allocator allocator = {.hole = {edge, edge + 512}};
    cr_assert_not(gc_lines_give_back(&allocator, (struct gc_range){edge - 64, edge}));
    allocator.hole.start = edge + 64;
    cr_assert(gc_lines_give_back(&allocator, (struct gc_range){edge, edge + 64}));
    cr_assert_eq(allocator.hole.start, edge);
}
LXR(a_hole_stays_in_one_block, "")

// Each of these arrays leaves two free lines or three, and so often less than its own size.
static void a_dead_object_leaves_room_for_its_like(struct check_thread *self) {
    enum { COUNT = 2000, BYTES = 404 };
    self->roots[0] = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref bytes = check_new_bytes(self, BYTES, i);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
    }
    count(self);
    for (uint32_t i = 0; i < COUNT; i += 2)
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
    count(self);
    cr_assert_geq(gc_lines_census.in_free_lines, COUNT / 2 * BYTES);
}
LXR(a_dead_object_leaves_room_for_its_like, "")

// ---- The backup trace

static void only_a_trace_frees_cycles_and_stuck_counts(struct check_thread *self) {
    enum { POPULAR = 10 };
    cycles_make_list(self, &self->roots[0], LENGTH);
    gc_ref last = self->roots[0];
    while (gc_load(self->mutator, last, NODE_NEXT))
        last = gc_load(self->mutator, last, NODE_NEXT);
    gc_store(self->mutator, last, NODE_NEXT, self->roots[0]);
    cycles_make_list(self, &self->roots[1], LENGTH);
    for (unsigned i = 2; i <= POPULAR; i++)
        self->roots[i] = self->roots[1];
    count(self);
    for (unsigned i = 0; i <= POPULAR; i++)
        self->roots[i] = GC_NULL;
    count(self);
    cr_assert_eq(check_statistics().used, 2 * LIST_BYTES);

    begin_trace(self, "Concurrent Mark");
    end_trace(self);
    cr_assert_eq(pauses_total("freed_by_trace_bytes"), 2 * LIST_BYTES);
    cr_assert_eq(check_statistics().used, 0);
}
LXR(only_a_trace_frees_cycles_and_stuck_counts, "")

// The one way to the list goes from an unmarked holder to a root. Then the holder's count falls to
// zero, and new objects get the chance to take its place, all before the marker has started.
static void decrements_hide_nothing_from_the_marker(struct check_thread *self) {
    self->roots[0] = check_new_record(self, check_types.pair, PAIR_SIZE, 0);
    for (size_t side = PAIR_LEFT; side <= PAIR_RIGHT; side += PAIR_RIGHT - PAIR_LEFT) {
        cycles_make_list(self, &self->roots[1], LENGTH);
        gc_store(self->mutator, self->roots[0], side, self->roots[1]);
    }
    self->roots[1] = GC_NULL;
    begin_trace(self, "Concurrent Mark");
    self->roots[1] = gc_load(self->mutator, self->roots[0], PAIR_LEFT);
    self->roots[2] = gc_load(self->mutator, self->roots[0], PAIR_RIGHT);
    gc_store(self->mutator, self->roots[0], PAIR_LEFT, GC_NULL);
    self->roots[0] = GC_NULL;
    check_churn_through(self, 3);
    cr_assert(gc_snapshot_is_marking);
    end_trace(self);
    check_list_is(self, self->roots[1], LENGTH, "the overwritten field");
    check_list_is(self, self->roots[2], LENGTH, "the dead holder's field");
}
LXR(decrements_hide_nothing_from_the_marker, "")

static void dead_cycles_begin_traces_by_themselves(struct check_thread *self) {
    enum { RINGS = 2000 };
    self->roots[0] = check_new_refs(self, RINGS);
    for (uint32_t i = 0; i < 40 * RINGS; i++) {
        self->roots[1] = check_new_refs(self, 250);
        gc_store(self->mutator, self->roots[1], gc_element_offset(0), self->roots[1]);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i % RINGS), self->roots[1]);
        gc_cycle_await(self->mutator);
    }
    cr_assert_gt(pauses_total("freed_by_trace_bytes"), 8 * MB);
    cr_assert_eq(check_statistics().full.count, 0);
}
LXR(dead_cycles_begin_traces_by_themselves, "")

// ---- Mature evacuation

enum { ARRAYS = 24000, ARRAY_LENGTH = 100, STRIDE = 8 };

static gc_ref kept_array(struct check_thread *self, uint32_t number) {
    return check_element(self, self->roots[0], number * STRIDE);
}

// Leaves one array in eight, so that all their blocks are sparse. It returns in a trace.
static void fragment(struct check_thread *self, const char *phase) {
    self->roots[0] = check_new_refs(self, ARRAYS);
    for (uint32_t i = 0; i < ARRAYS; i++) {
        gc_ref bytes = check_new_bytes(self, ARRAY_LENGTH, i);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
    }
    count(self);
    for (uint32_t i = 0; i < ARRAYS; i++)
        if (i % STRIDE)
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
    count(self);
    begin_trace(self, phase);
    cr_assert(lxr_has_candidates);
}

// The marker has passed, so only the barrier can tell of the new ways into the candidates.
static void fragmented_blocks_are_evacuated(struct check_thread *self) {
    self->roots[1] = check_new_refs(self, 1);
    fragment(self, "End Trace");
    size_t free_bytes = gc_blocks_free_bytes();
    self->roots[2] = check_new_refs(self, 1);
    gc_store(self->mutator, self->roots[1], gc_element_offset(0), kept_array(self, 1000));
    gc_store(self->mutator, self->roots[2], gc_element_offset(0), kept_array(self, 1001));
    self->roots[3] = kept_array(self, 1002);
    gc_ref before = self->roots[3];
    self->roots[4] = kept_array(self, 2000);
    gc_pin(self->mutator, &self->roots[4]);
    gc_ref pinned = self->roots[4];
    end_trace(self);

    cr_assert_gt(pauses_total("evacuated_mature_bytes"), ARRAYS / STRIDE * ARRAY_LENGTH);
    cr_assert_gt(gc_blocks_free_bytes(), free_bytes + 2 * MB);
    cr_assert_neq(self->roots[3], before);
    cr_assert_eq(check_element(self, self->roots[1], 0), kept_array(self, 1000));
    cr_assert_eq(check_element(self, self->roots[2], 0), kept_array(self, 1001));
    cr_assert_eq(self->roots[3], kept_array(self, 1002));
    cr_assert_eq(kept_array(self, 2000), pinned);
    for (uint32_t i = 0; i < ARRAYS / STRIDE; i++)
        check_bytes_are(kept_array(self, i), ARRAY_LENGTH, i * STRIDE, "thread root 0 -> [i]");
    gc_unpin(self->mutator, pinned);
}
LXR(fragmented_blocks_are_evacuated, "")

// Its memory may come to hold a number, which evacuation must not take for a reference.
static void a_freed_slot_is_forgotten(struct check_thread *self) {
    fragment(self, "Concurrent Mark");
    self->roots[1] = check_new_record(self, check_types.pair, PAIR_SIZE, 0);
    gc_store(self->mutator, self->roots[1], PAIR_LEFT, kept_array(self, 1000));
    cycles_minor(self);
    struct gc_slot *slot = gc_slot_at(self->roots[1], PAIR_LEFT);
    cr_assert(lxr_is_remembered(slot));
    self->roots[1] = GC_NULL;
    cycles_minor(self);
    cycles_run_to(self, "Concurrent Mark");
    cr_assert_not(lxr_is_remembered(slot));
}
LXR(a_freed_slot_is_forgotten, "")

static void a_full_collection_abandons_a_trace(struct check_thread *self) {
    fragment(self, "End Trace");
    check_collect(self);
    cr_assert_not(gc_snapshot_is_marking || lxr_has_candidates);
    check_bytes_are(kept_array(self, 5), ARRAY_LENGTH, 5 * STRIDE, "thread root 0");
}
LXR(a_full_collection_abandons_a_trace, "")

static void a_pause_that_lacks_room_ends_the_trace(struct check_thread *self) {
    fragment(self, "Concurrent Mark");
    self->roots[1] = check_new_bytes(self, 14 * MB, 1);
    cr_assert_gt(pauses_total("evacuated_mature_bytes"), 0);
    cr_assert_eq(check_statistics().full.count, 0);
}
LXR(a_pause_that_lacks_room_ends_the_trace, "")

// ---- Triggers

static uint64_t pauses_for(struct check_thread *self, size_t bytes, bool survive) {
    uint64_t before = check_pause_count();
    for (uint32_t i = 0; i < bytes / NODE_SIZE; i++) {
        check_push(self, &self->roots[0], i);
        self->roots[0] = survive ? self->roots[0] : GC_NULL;
    }
    return check_pause_count() - before;
}

static void predicted_survival_brings_pauses(struct check_thread *self) {
    cr_assert_geq(pauses_for(self, 3 * MB, true), 9);
    pauses_for(self, 40 * MB, false);
    cr_assert_leq(pauses_for(self, 9 * MB, false), 1);
}
LXR(predicted_survival_brings_pauses, " -XX:LXRSurvivalLimit=256k")

static void a_long_log_brings_a_pause(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, LENGTH);
    count(self);
    uint64_t before = check_pause_count();
    for (uint32_t i = 0; i < LENGTH; i++)
        check_put(self, &self->roots[0], i, i);
    cr_assert_geq(check_pause_count() - before, 4);
}
LXR(a_long_log_brings_a_pause, " -XX:LXRIncrementLimit=2000")
