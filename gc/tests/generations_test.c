// HotSpot's rules for the generations, one at a time.
#include <criterion/criterion.h>
#include <gclab/generations.h>

#include "pauses.h"

#define FIXED " -Xms30m -Xmx30m"
#define PARALLEL "-Xgc:parallel -XX:ParallelGCThreads=4 "
#define RULE(name, options)                                                                        \
    Test(generational, name) {                                                                     \
        pauses_run("-Xgc:generational" FIXED options, name);                                       \
    }                                                                                              \
    Test(parallel, name) {                                                                         \
        pauses_run(PARALLEL "-XX:-UseAdaptiveSizePolicy" FIXED options, name);                     \
    }

static void collect_young(struct check_thread *self) {
    uint64_t before = check_statistics().young.count;
    gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
    cr_assert_eq(check_statistics().young.count, before + 1);
}

static bool lies_in(const struct gc_space *space, gc_ref object) {
    return gc_range_has(gc_space_used(space), gc_address(object));
}

static void push_bytes(struct check_thread *self, gc_ref *list, size_t bytes) {
    for (uint32_t i = 0; i < bytes / NODE_SIZE; i++)
        check_push(self, list, i);
}

static void expect_sizes(size_t eden, size_t survivor, size_t old) {
    cr_assert_eq(gc_young.eden.capacity, eden);
    cr_assert_eq(gc_young.from->capacity, survivor);
    cr_assert_eq(gc_young.to->capacity, survivor);
    cr_assert_eq(gc_old.capacity, old);
}

// ---- Sizes

static void default_ratios(struct check_thread *self) {
    expect_sizes(8 * MB, MB, 20 * MB);
    push_bytes(self, &self->roots[0], MB / 4);
    for (unsigned i = 0; i < 3; i++)
        collect_young(self);
    expect_sizes(8 * MB, MB, 20 * MB);
    check_collect(self);
    expect_sizes(8 * MB, MB, 20 * MB);
}
RULE(default_ratios, "")

static void given_ratios(struct check_thread *self) {
    (void)self;
    expect_sizes(4 * MB, MB, 24 * MB);
}
RULE(given_ratios, " -XX:NewRatio=4 -XX:SurvivorRatio=4")

static void given_young_size(struct check_thread *self) {
    push_bytes(self, &self->roots[0], MB);
    check_collect(self);
    expect_sizes(20 * MB, 5 * MB / 2, 5 * MB);
}
RULE(given_young_size, " -Xmn25m")

static void live_objects_can_fill_the_heap(struct check_thread *self) {
    push_bytes(self, &self->roots[0], 29 * MB + MB / 2);
    check_churn(self, MB);
    check_list_is(self, self->roots[0], (29 * MB + MB / 2) / NODE_SIZE, "root 0");
    self->roots[0] = GC_NULL;
    self->roots[0] = check_new_bytes(self, 29 * MB, 1);
    self->roots[0] = GC_NULL;
    check_collect(self);
    expect_sizes(8 * MB, MB, 20 * MB);
}
RULE(live_objects_can_fill_the_heap, " -XX:-VerifyHeap")

// ---- The four ways into the old space

static void survivors_swap_and_age(struct check_thread *self, unsigned threshold) {
    gc_ref *node = &self->roots[0];
    *node = check_new_node(self, 7);
    cr_assert(lies_in(&gc_young.eden, *node));
    for (unsigned age = 1; age <= threshold; age++) {
        const struct gc_space *to = gc_young.to;
        collect_young(self);
        cr_assert(lies_in(to, *node) && gc_young.from == to && gc_young.to->used == 0);
        cr_assert_eq(gc_type_word(*node) >> GC_AGE_SHIFT & GC_MAX_AGE, age);
    }
    collect_young(self);
    cr_assert(lies_in(&gc_old, *node));
    cr_assert_eq(pauses_total("promoted_bytes"), NODE_SIZE);
    check_node_is(*node, 7, "root 0");
}

static void promoted_at_15(struct check_thread *self) {
    survivors_swap_and_age(self, 15);
    cr_assert(pauses_noted("new threshold 15 (max threshold 15)"));
}
RULE(promoted_at_15, "")

static void promoted_at_3(struct check_thread *self) {
    survivors_swap_and_age(self, 3);
}
RULE(promoted_at_3, " -XX:MaxTenuringThreshold=3")

static void promoted_at_once(struct check_thread *self) {
    survivors_swap_and_age(self, 0);
}
RULE(promoted_at_once, " -XX:MaxTenuringThreshold=0")

static void pretenured_by_size(struct check_thread *self) {
    for (unsigned i = 0; i < 1000; i++) {
        cr_assert(lies_in(&gc_young.eden, check_new_bytes(self, KB - gc_elements_offset(1), i)));
        cr_assert(lies_in(&gc_old, check_new_bytes(self, KB, i)));
    }
}
RULE(pretenured_by_size, " -XX:PretenureSizeThreshold=1k")

static void ages_past_the_target_are_promoted(struct check_thread *self) {
    push_bytes(self, &self->roots[0], 200 * KB);
    collect_young(self);
    cr_assert_eq(gc_young.tenuring_threshold, 15);
    push_bytes(self, &self->roots[1], 200 * KB);
    collect_young(self);
    cr_assert(pauses_noted("Desired survivor size 314572 bytes, new threshold 2"));
    collect_young(self);
    cr_assert(lies_in(&gc_old, self->roots[0]) && lies_in(gc_young.from, self->roots[1]));
    cr_assert_eq(pauses_total("promoted_bytes"), 200 * KB);
}
RULE(ages_past_the_target_are_promoted, " -XX:TargetSurvivorRatio=30")

static void overflow_is_promoted(struct check_thread *self) {
    push_bytes(self, &self->roots[0], 3 * MB);
    collect_young(self);
    cr_assert_geq(pauses_total("survived_bytes"), MB - MB / 8);
    cr_assert_eq(pauses_total("survived_bytes") + pauses_total("promoted_bytes"), 3 * MB);
    check_list_is(self, self->roots[0], 3 * MB / NODE_SIZE, "root 0");
}
RULE(overflow_is_promoted, "")

// ---- Promotion failure

// Nothing has been promoted yet, so the minor collection is expected to succeed, and cannot.
static void failed_promotion_turns_full(struct check_thread *self) {
    enum { COUNT = 200000 };
    gc_ref *array = &self->roots[0], *weak = &self->roots[1], *target = &self->roots[2];
    self->roots[3] = check_new_bytes(self, 19 * MB + MB / 2, 0);
    self->roots[3] = GC_NULL;
    *array = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        check_put(self, array, i, i);
    *target = check_element(self, *array, COUNT / 2);
    *weak = check_new_reference(self, GC_WEAK, target);
    uint32_t hash = gc_identity_hash(self->mutator, *target);
    cr_assert_eq(check_pause_count(), 0);

    gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
    cr_assert_gt(pauses_total("promotion_failed_bytes"), MB);
    cr_assert(check_statistics().full.count == 1 && check_statistics().young.count == 0);
    cr_assert_eq(check_statistics().used, gc_old.used);
    collect_young(self);
    for (uint32_t i = 0; i < COUNT; i++)
        check_element_is(self, *array, i, i, "root 0");
    cr_assert(gc_referent_is(self->mutator, *weak, *target));
    cr_assert_eq(gc_identity_hash(self->mutator, *target), hash);
}
RULE(failed_promotion_turns_full, "")

// A minor collection leaves the old space less room than it has promoted.
static void full_collection_waits_for_a_full_heap(struct check_thread *self) {
    self->roots[1] = check_new_bytes(self, 9 * MB, 0);
    self->roots[2] = check_new_bytes(self, 7 * MB, 0);
    collect_young(self);
    self->roots[1] = self->roots[2] = GC_NULL;
    size_t room = gc_young.eden.capacity + gc_space_free(&gc_old);
    check_churn(self, room - MB / 4);
    cr_assert_eq(check_pause_count(), 1);
    check_push(self, &self->roots[0], 0);
    cr_assert(lies_in(&gc_old, self->roots[0]));
    check_churn(self, 2 * MB);
    cr_assert_eq(check_statistics().full.count, 1);
    check_list_is(self, self->roots[0], 1, "root 0");
}
RULE(full_collection_waits_for_a_full_heap, "")

// ---- Cards

static void data_is_not_taken_for_references(struct check_thread *self) {
    gc_ref *pair = &self->roots[0];
    *pair = check_new_record(self, check_types.pair, PAIR_SIZE, 0);
    check_collect(self);
    gc_ref young = check_new_node(self, 5);
    gc_store(self->mutator, *pair, PAIR_LEFT, young);
    *check_value(*pair) = young;
    collect_young(self);
    cr_assert_eq(*check_value(*pair), young);
    check_node_is(gc_load(self->mutator, *pair, PAIR_LEFT), 5, "root 0 -> left");
}
RULE(data_is_not_taken_for_references, "")

// ---- Adaptive sizing

// Keeps the latest `live` bytes of what it allocates, for so many minor collections.
static void keep_window(struct check_thread *self, size_t live, unsigned collections) {
    uint32_t count = live / NODE_SIZE;
    self->roots[0] = check_new_refs(self, count);
    uint64_t goal = check_statistics().young.count + collections;
    for (uint32_t i = 0; i % 4096 || check_statistics().young.count < goal; i++)
        check_put(self, &self->roots[0], i % count, i);
}

// Copying a quarter of a million objects takes over a millisecond on any machine.
static void shrinks_for_pause_goal(struct check_thread *self) {
    size_t before = gc_range_size(gc_young.range);
    keep_window(self, 8 * MB, 4);
    cr_assert(pauses_noted("Adaptive sizing: pause goal missed"));
    cr_assert_lt(gc_range_size(gc_young.range), before);
    cr_assert_leq(check_statistics().capacity, 60 * MB);
}

Test(parallel, shrinks_the_young_generation_for_a_pause_goal) {
    pauses_run(PARALLEL "-Xms60m -Xmx60m -XX:MaxGCPauseMillis=1 -XX:-VerifyHeap",
               shrinks_for_pause_goal);
}

static void survivors_grow(struct check_thread *self) {
    keep_window(self, 700 * KB, 8);
    cr_assert_gt(gc_young.to->capacity, MB);
    cr_assert_eq(gc_range_size(gc_young.range), 10 * MB);
}

Test(parallel, sizes_the_survivor_spaces_to_what_survives) {
    pauses_run("-Xgc:parallel" FIXED, survivors_grow);
}

static void grows_for_throughput(struct check_thread *self) {
    keep_window(self, 100 * KB, 8);
    cr_assert(pauses_noted("Adaptive sizing: throughput goal missed"));
    cr_assert_gt(gc_range_size(gc_young.range), 4 * MB);
}

Test(parallel, grows_for_a_throughput_goal) {
    pauses_run(PARALLEL "-Xms8m -Xmx64m -XX:GCTimeRatio=1000000", grows_for_throughput);
}
