#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <gclab/cycle.h>

#include "cycles.h"

enum { NODES_IN_MB = MB / NODE_SIZE };

// The old space has 10 MiB, and earlier promotions give no warning.
static void fail_promotion(struct check_thread *self) {
    self->roots[0] = check_new_bytes(self, 9 * MB, 0);
    cycles_make_list(self, &self->roots[1], 3 * NODES_IN_MB);
    cycles_minor(self);
    cr_assert_gt(pauses_total("promotion_failed_bytes"), MB);
    check_churn_through(self, 2);
    check_bytes_are(self->roots[0], 9 * MB, 0, "thread root 0");
    check_list_is(self, self->roots[1], 3 * NODES_IN_MB, "thread root 1");
}

Test(cms, compacts_when_promotion_fails) {
    cycles_run("cms", "", fail_promotion);
}

static void outrun_the_cycle(struct check_thread *self) {
    static const char *const phases[] = {"Concurrent Mark", "Remark", "Concurrent Sweep"};
    cycles_make_list(self, &self->roots[0], 1000);
    for (uint64_t i = 0; i < 3; i++) {
        cycles_begin(self, phases[i]);
        while (gc_cycle_is_running())
            cycles_make_list(self, &self->roots[1], 3 * NODES_IN_MB);
        cr_assert_eq(pauses_total("concurrent_mode_failures"), i + 1, "before %s", phases[i]);
        // Nothing of the abandoned cycle may mislead the next.
        cycles_run_whole(self);
        check_list_is(self, self->roots[0], 1000, "thread root 0");
        check_list_is(self, self->roots[1], 3 * NODES_IN_MB, "thread root 1");
    }
}

Test(cms, compacts_after_a_concurrent_mode_failure) {
    cycles_run("cms", "", outrun_the_cycle);
}

static void float_garbage(struct check_thread *self) {
    cycles_make_list(self, &self->roots[0], NODES_IN_MB);
    cycles_make_list(self, &self->roots[1], 2 * NODES_IN_MB);
    check_collect(self);
    cycles_begin(self, "Concurrent Mark");
    self->roots[0] = GC_NULL;
    cycles_run_to(self, NULL);
    cr_assert_eq(pauses_total("floating_garbage_bytes"), MB);
    cr_assert_eq(check_statistics().used, 3 * MB);

    cycles_run_whole(self);
    cycles_minor(self);
    cr_assert_eq(pauses_total("floating_garbage_bytes"), MB);
    cr_assert_eq(pauses_total("floating_garbage_bound_bytes"), MB);
    cr_assert_eq(pauses_total("swept_bytes"), MB);
    cr_assert_eq(check_statistics().used, 2 * MB);
}

Test(cms, measures_floating_garbage) {
    cycles_run("cms", "-XX:+CMSMeasureFloatingGarbage", float_garbage);
}

// Every second array dies, and leaves a hole that fits another but nothing larger.
static void fragment(struct check_thread *self) {
    enum { COUNT = 2400, SIZE = 4096, LENGTH = SIZE - 12 };
    self->roots[0] = check_new_refs(self, COUNT);
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < COUNT; i += round + 1) {
            gc_ref bytes = check_new_bytes(self, LENGTH, i);
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
        }
        for (uint32_t i = 0; i < COUNT; i += 2)
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
        cycles_run_whole(self);
        cycles_minor(self);
        cr_assert_eq(pauses_total("fragmented_bytes"), (round + 1) * (COUNT / 2 * SIZE));
    }
    cr_assert_eq(check_statistics().full.count, 0);
    self->roots[1] = check_new_bytes(self, 2 * MB, 0);
    cr_assert_eq(check_statistics().full.count, 1);
    for (uint32_t i = 1; i < COUNT; i += 2)
        check_bytes_are(check_element(self, self->roots[0], i), LENGTH, i, "thread root 0");
}

Test(cms, fills_holes_and_measures_them) {
    cycles_run("cms", "-XX:PretenureSizeThreshold=1k", fragment);
}

static void fill_to_initiating_occupancy(struct check_thread *self) {
    gc_cycle_break_at("Concurrent Mark");
    for (unsigned megabytes = 1; megabytes <= 7; megabytes++) {
        check_new_bytes(self, MB, 0);
        cr_assert_eq(gc_cycle_is_running(), megabytes == 7, "with %u of 10 MiB", megabytes);
    }
}

Test(cms, begins_at_the_initiating_occupancy) {
    cycles_run("cms", "-XX:CMSInitiatingOccupancyFraction=65 -XX:PretenureSizeThreshold=1k",
               fill_to_initiating_occupancy);
}

// The second snapshot covers less of the old space than the first, and less than the sweep.
static void grow_past_the_snapshot(struct check_thread *self) {
    cycles_make_list(self, &self->roots[0], 2 * NODES_IN_MB);
    check_collect(self);
    cycles_run_whole(self);
    self->roots[0] = GC_NULL;
    check_collect(self);
    cycles_begin(self, "Concurrent Mark");
    self->roots[0] = check_new_bytes(self, MB - gc_array_size(1, 0), 0);
    size_t size = gc_object_size(self->roots[0]);
    cycles_run_to(self, NULL);
    cr_assert_eq(check_statistics().used, size);
}

Test(cms, counts_nothing_from_an_earlier_cycle) {
    cycles_run("cms", "-XX:PretenureSizeThreshold=1k", grow_past_the_snapshot);
}
