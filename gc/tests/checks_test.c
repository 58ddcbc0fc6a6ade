// Each check function catches a corruption that is planted in its structure. The same steps
// without it must pass.
#include <criterion/criterion.h>
#include <gclab/blocks.h>
#include <glib.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collectors/g1/regions.h"
#include "collectors/refcount/counts.h"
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

// Returns what the run printed.
static char *run_with(const char *collector, corruption *corrupt) {
    FILE *errors = tmpfile();
    planted = corrupt;
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        pauses_run(g_strdup_printf("-Xgc:%s -Xms16m -Xmx16m", collector), corrupt_and_pause);
        _exit(0);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    char text[4096] = "";
    cr_assert_geq(pread(fileno(errors), text, sizeof text - 1, 0), 0);
    fclose(errors);
    cr_assert_eq(status != 0, corrupt != NULL, "%s: status %#x\n%s", collector, status, text);
    return g_strdup(text);
}

static void expect_caught(const char *collector, corruption *corrupt, const char *invariant) {
    g_free(run_with(collector, NULL));
    g_autofree char *text = run_with(collector, corrupt);
    g_autofree char *expected = g_strconcat("broken invariant: ", invariant, NULL);
    cr_assert(strstr(text, expected), "%s: %s", collector, text);
}

static void lose_a_block(struct check_thread *self) {
    (void)self;
    gc_blocks_space.capacity -= GC_GRAIN;
}

Test(checks, blocks) {
    expect_caught("marksweep", lose_a_block, "the free and the taken blocks add up");
}

static void write_to_a_dead_object(struct check_thread *self) {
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
    expect_caught("immix", mark_a_free_line, "a block counts the marked bytes in its lines");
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

static void count_once_too_often(struct check_thread *self) {
    counts_increment(self->roots[0]);
}

Test(checks, counts) {
    expect_caught("refcount", count_once_too_often, "a count is the number of references");
}
