// Each check function catches a corruption that is planted in its structure. The same steps
// without it must pass.
#include <criterion/criterion.h>
#include <gclab/blocks.h>
#include <glib.h>

#include "collectors/g1/regions.h"
#include "collectors/refcount/counts.h"
#include "collectors/shenandoah/regions.h"
#include "command.h"
#include "cycles.h"

typedef void corruption(struct check_thread *self);

static corruption *planted;

// Root 0 is an old array whose elements 0, 2, 4 ... are alive, with holes between them.
static void corrupt_and_pause(struct check_thread *self) {
    enum { COUNT = 200 };
    self->roots[0] = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref bytes = check_new_bytes(self, 500, i);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
    }
    check_collect(self);
    for (uint32_t i = 1; i < COUNT; i += 2)
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
    if (gc_current_collector()->cycle_is_running)
        cycles_run_whole(self);
    else
        check_collect(self);
    self->roots[1] = check_new_node(self, 0);
    if (planted)
        planted(self);
    cycles_minor(self);
}

static void run_heap(void *options) {
    pauses_run(options, corrupt_and_pause);
}

static void expect_caught(const char *collector, corruption *corrupt, const char *invariant) {
    g_autofree char *options = g_strdup_printf("-Xgc:%s -Xms16m -Xmx16m", collector);
    planted = NULL;
    struct outcome outcome = command_fork(run_heap, options);
    cr_assert_eq(outcome.status, 0, "%s: %s", collector, outcome.text);

    planted = corrupt;
    outcome = command_fork(run_heap, options);
    cr_assert_neq(outcome.status, 0, "%s", collector);
    g_autofree char *expected = g_strconcat("^broken invariant: ", invariant, NULL);
    command_expect(outcome, expected);
}

static void lose_a_block(struct check_thread *self) {
    (void)self;
    gc_blocks_space.capacity -= GC_GRAIN;
}

Test(checks, blocks) {
    expect_caught("marksweep", lose_a_block, "the free and the taken blocks add up");
}

static void write_to_a_dead_object(struct check_thread *self) {
    // A lazy sweep reaches the dead only when an object of their size needs room.
    check_new_bytes(self, 500, 0);
    gc_ref live = check_element(self, self->roots[0], 100);
    gc_ref dead = live + gc_object_size(live) / GC_ALIGNMENT;
    *(uint32_t *)(gc_address(dead) + GC_LENGTH_OFFSET) = 1;
}

Test(checks, free_lists) {
    expect_caught("marksweep", write_to_a_dead_object, "a free chunk is on the list for its size");
    expect_caught("cms", write_to_a_dead_object, "a free chunk is on the list for its size");
}

static void mark_a_free_line(struct check_thread *self) {
    char *array = gc_address(self->roots[0]);
    char *free = gc_next_unmarked((struct gc_range){array, gc_heap.end});
    gc_marks_set((struct gc_range){free, free + GC_ALIGNMENT});
}

Test(checks, lines) {
    expect_caught("immix", mark_a_free_line, "a block counts the bytes in its lines");
}

static void stretch_a_region(struct check_thread *self) {
    g1_region_at(gc_address(self->roots[0]))->top += GC_ALIGNMENT;
}

static void call_an_old_region_young(struct check_thread *self) {
    char *array = gc_address(self->roots[0]);
    gc_regions_set((struct gc_range){array, array + 1}, GC_REGION_YOUNG);
}

Test(checks, region_table) {
    expect_caught("g1", stretch_a_region, "a space has in use what its regions have");
    expect_caught("g1", call_an_old_region_young, "a region's flags agree with its kind");
}

static void store_without_barrier(struct check_thread *self) {
    gc_slot_set(gc_elements(self->roots[0]) + 1, self->roots[1]);
}

static void store_humongous_without_barrier(struct check_thread *self) {
    self->roots[1] = check_new_bytes(self, MB, 0);
    store_without_barrier(self);
}

Test(checks, remembered_sets) {
    expect_caught("cms", store_without_barrier, "an old slot that leads to a young object");
    expect_caught("g1", store_without_barrier, "an old slot that leads to a young object");
    expect_caught("g1", store_humongous_without_barrier, "an old slot that leads into a tracked");
}

#define WITH_GENERATIONS "shenandoah -XX:ShenandoahGCMode=generational"

static void stretch_a_shenandoah_region(struct check_thread *self) {
    struct shen_region *region = shen_region_at(gc_address(self->roots[0]));
    region->top = region->top + GC_ALIGNMENT;
}

static void unmark_an_old_object(struct check_thread *self) {
    gc_marks_clear((struct gc_range){gc_address(self->roots[0]), gc_address(self->roots[0] + 1)});
}

Test(checks, shenandoah) {
    expect_caught("shenandoah", stretch_a_shenandoah_region, "the heap's sizes add up");
    expect_caught(WITH_GENERATIONS, unmark_an_old_object, "what is reachable is marked");
    expect_caught(WITH_GENERATIONS, store_without_barrier, "an old slot that leads to a young");
}

static void count_once_too_often(struct check_thread *self) {
    counts_increment(self->roots[0]);
}

static void store_old_without_barrier(struct check_thread *self) {
    gc_slot_set(gc_elements(self->roots[0]) + 1, check_element(self, self->roots[0], 0));
}

Test(checks, counts) {
    expect_caught("lxr", store_old_without_barrier, "a count is no less than the number");
    expect_caught("refcount", count_once_too_often, "a count is the number of references");
}
