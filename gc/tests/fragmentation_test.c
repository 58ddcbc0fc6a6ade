// The collectors that use the pool of blocks, on heaps whose free memory is scattered.
#include <criterion/criterion.h>
#include <gclab/free_list.h>

#include "pauses.h"

// Fills three quarters of the heap with byte arrays, and then keeps one in `stride`.
static uint32_t scatter(struct check_thread *self, uint32_t length, uint32_t stride) {
    uint32_t count = check_statistics().max / 4 * 3 / (gc_array_size(1, length) + sizeof(gc_ref));
    self->roots[0] = check_new_refs(self, count);
    for (uint32_t i = 0; i < count; i++) {
        gc_ref bytes = check_new_bytes(self, length, i);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
    }
    for (uint32_t i = 0; i < count; i++)
        if (i % stride)
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
    return count;
}

static void expect_room_for_half(struct check_thread *self, uint32_t length, uint32_t stride) {
    uint32_t count = scatter(self, length, stride);
    self->roots[1] = check_new_bytes(self, check_statistics().max / 2 - 64 * KB, 1);
    check_churn_through(self, 2);
    for (uint32_t i = 0; i < count; i += stride)
        check_bytes_are(check_element(self, self->roots[0], i), length, i, "thread root 0 -> [i]");
}

static void a_survivor_in_every_block(struct check_thread *self) {
    expect_room_for_half(self, 100, 8);
    cr_assert_gt(pauses_total("evacuated_bytes"), 0);
}

Test(immix, evacuates_to_make_room) {
    pauses_run("-Xgc:immix -Xmx8m -XX:ParallelGCThreads=1", a_survivor_in_every_block);
}

Test(immix, evacuates_in_parallel) {
    pauses_run("-Xgc:immix -Xmx16m -XX:ParallelGCThreads=8", a_survivor_in_every_block);
}

Test(lxr, evacuates_to_make_room) {
    pauses_run("-Xgc:lxr -Xmx8m -XX:ParallelGCThreads=8", a_survivor_in_every_block);
}

static void old_objects_are_traced_once(struct check_thread *self) {
    enum { LENGTH = 50000 };
    for (uint32_t i = 0; i < LENGTH; i++)
        check_push(self, &self->roots[0], i);
    check_churn_through(self, 3);
    cr_assert_eq(check_statistics().full.count, 0);
    cr_assert_eq(pauses_total("promoted_bytes"), LENGTH * NODE_SIZE);
}

Test(immix, marks_are_sticky) {
    pauses_run("-Xgc:immix -Xms8m -Xmx8m", old_objects_are_traced_once);
}

static void a_survivor_in_every_line(struct check_thread *self) {
    enum { LENGTH = 200000 };
    for (uint32_t i = 0; i < LENGTH; i++) {
        check_push(self, &self->roots[0], i);
        check_new_bytes(self, 100, i);
    }
    check_churn_through(self, 1);
    check_list_is(self, self->roots[0], LENGTH, "thread root 0");
    // In place they would need a line each, which is more than the heap has.
    cr_assert_eq(check_statistics().full.count, 0);
    cr_assert_gt(pauses_total("evacuated_bytes"), LENGTH * NODE_SIZE / 2);
}

Test(immix, moves_scattered_young_survivors) {
    pauses_run("-Xgc:immix -Xms16m -Xmx16m -XX:ParallelGCThreads=2", a_survivor_in_every_line);
}

static void no_two_free_pages_in_a_row(struct check_thread *self) {
    expect_room_for_half(self, 1012, 12);
}

Test(marksweep, scattered_pages_serve_a_large_object) {
    pauses_run("-Xgc:marksweep -Xmx8m", no_two_free_pages_in_a_row);
}

static void holes_are_reused(struct check_thread *self) {
    scatter(self, 100, 2);
    check_collect(self);
    uint64_t pauses = check_statistics().full.count;
    // Only 2 MiB is in free pages.
    for (uint32_t i = 0; i < 7 * MB / 2 / NODE_SIZE; i++)
        check_push(self, &self->roots[1], i);
    cr_assert_eq(check_statistics().full.count, pauses);
}

Test(marksweep, holes_of_one_size_serve_another) {
    pauses_run("-Xgc:marksweep -Xms8m -Xmx8m", holes_are_reused);
}

// Survivors of a small size, spread over the whole heap, would leave no hole for the medium one.
static void mix_two_sizes(struct check_thread *self) {
    enum { KEPT = 4096, SMALL_IN_ROUND = 64, MEDIUM = 6000, HEAPS = 8 };
    self->roots[0] = check_new_refs(self, KEPT);
    size_t round_bytes = SMALL_IN_ROUND * NODE_SIZE + MEDIUM;
    for (uint32_t round = 0; round < HEAPS * check_statistics().max / round_bytes; round++) {
        for (unsigned i = 1; i < SMALL_IN_ROUND; i++)
            check_new_node(self, 0);
        gc_ref survivor = check_new_node(self, round);
        gc_store(self->mutator, self->roots[0], gc_element_offset(round % KEPT), survivor);
        check_new_bytes(self, MEDIUM, round);
    }
    cr_assert_leq(check_statistics().full.count, HEAPS * 3 / 2);
}

Test(marksweep, keeps_sizes_apart) {
    pauses_run("-Xgc:marksweep -Xms8m -Xmx8m", mix_two_sizes);
}

// One new node in nine survives, until a quarter of the heap is alive. Every page that small
// objects get stays in use, and a table that doubles needs whole ones.
static void grow_a_table_among_survivors(struct check_thread *self) {
    uint32_t length = 1;
    self->roots[1] = check_new_refs(self, length);
    for (uint32_t i = 0; i < check_statistics().max / 4 / NODE_SIZE; i++) {
        for (unsigned garbage = 0; garbage < 8; garbage++)
            check_new_node(self, 0);
        check_push(self, &self->roots[0], i);
        if (i / 2 == length) {
            length *= 2;
            self->roots[1] = check_new_refs(self, length);
        }
    }
    cr_assert_eq(gc_array_length(self->roots[1]), 128 * KB);
}

Test(marksweep, keeps_pages_for_large_objects) {
    pauses_run("-Xgc:marksweep -Xms16m -Xmx16m", grow_a_table_among_survivors);
}

Test(refcount, keeps_pages_for_large_objects) {
    pauses_run("-Xgc:refcount -Xms16m -Xmx16m", grow_a_table_among_survivors);
}

static void blame_fragmentation(struct check_thread *self) {
    size_t max = check_statistics().max;
    cr_assert_not(gc_allocate_array(self->mutator, check_types.bytes, 1, max - 8));
    cr_assert_not(pauses_noted("fragmentation"));
    scatter(self, 100, 8);
    cr_assert_not(gc_allocate_array(self->mutator, check_types.bytes, 1, max / 2));
    cr_assert(pauses_noted("Out of memory through fragmentation"));
}

Test(marksweep, says_when_fragmentation_is_the_cause) {
    pauses_run("-Xgc:marksweep -Xms8m -Xmx8m", blame_fragmentation);
}

Test(refcount, says_when_fragmentation_is_the_cause) {
    pauses_run("-Xgc:refcount -Xms8m -Xmx8m", blame_fragmentation);
}

static void takes_the_best_fit(struct check_thread *self) {
    char *memory = gc_address(check_new_bytes(self, 64 * KB, 0)) + 64;
    struct gc_free_list list = {0};
    gc_free_list_add(&list, (struct gc_range){memory, memory + 48});
    gc_free_list_add(&list, (struct gc_range){memory + 1000, memory + 2200});
    gc_free_list_add(&list, (struct gc_range){memory + 3000, memory + 4040});
    cr_assert_eq(gc_free_list_largest(&list), 1200);
    cr_assert_null(gc_free_list_take(&list, 1208, 1208).start);
    cr_assert_eq(gc_free_list_take(&list, 1104, 1104).start, memory + 1000);
    cr_assert_eq(gc_range_size(gc_free_list_take(&list, 16, 4096)), 48);
    cr_assert_eq(gc_free_list_take(&list, 16, 16).start, memory + 2104);
    cr_assert_eq(list.bytes, 80 + 1040);
}

Test(free_list, takes_the_best_fit) {
    pauses_run("-Xgc:none -Xmx8m", takes_the_best_fit);
}
