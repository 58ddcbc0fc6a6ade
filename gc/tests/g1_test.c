#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <gclab/cycle.h>

#include "cycles.h"

enum { REGION = 256 * KB, NODES_IN_MB = MB / NODE_SIZE };

#define REGIONS "-XX:G1HeapRegionSize=256k"

static size_t used_in(const char *name) {
    struct gc_statistics statistics = check_statistics();
    for (unsigned i = 0; i < statistics.space_count; i++)
        if (!strcmp(statistics.spaces[i].name, name))
            return statistics.spaces[i].used;
    cr_assert_fail("no space is named %s", name);
    return 0;
}

// ---- Evacuation failure

// Teaches the policy that nothing survives, fills Eden with a list, and takes the room for it away.
static void fail_evacuation(struct check_thread *self, const char *phase) {
    uint64_t failed = pauses_total("evacuation_failed_bytes");
    self->roots[1] = GC_NULL;
    check_collect(self);
    uint64_t full_count = check_statistics().full.count;
    for (unsigned i = 0; i < 30; i++)
        cycles_minor(self);
    if (phase)
        cycles_begin(self, phase);
    // The list ends in the old node of root 0, which nothing else keeps.
    self->roots[1] = self->roots[0];
    self->roots[0] = GC_NULL;
    check_push(self, &self->roots[1], 1);
    // A root gets this node into a survivor region, while those that lead to it find no room.
    self->roots[4] = self->roots[1];
    for (uint32_t i = 2; i < 2 * NODES_IN_MB; i++)
        check_push(self, &self->roots[1], i);
    self->roots[2] = check_new_bytes(self, 16 * MB - 15 * REGION, 0);
    cycles_minor(self);
    cr_assert_gt(pauses_total("evacuation_failed_bytes"), failed);
    self->roots[2] = GC_NULL;

    // The objects that stayed are old now: stores into them count, and cycles mark them.
    for (gc_ref node = self->roots[1]; node; node = gc_load(self->mutator, node, NODE_NEXT))
        self->roots[*check_value(node) == 100 ? 3 : 0] = node;
    cycles_run_to(self, NULL);
    cycles_run_whole(self);
    gc_ref young = check_new_node(self, 99),
           replaced = gc_load(self->mutator, self->roots[3], NODE_NEXT);
    gc_store(self->mutator, young, NODE_NEXT, gc_load(self->mutator, replaced, NODE_NEXT));
    gc_store(self->mutator, self->roots[3], NODE_NEXT, young);
    self->roots[3] = GC_NULL;
    check_churn_through(self, 3);
    check_list_is(self, self->roots[1], 2 * NODES_IN_MB, "thread root 1");
    cr_assert_eq(check_statistics().full.count, full_count);
}

static void fail_in_each_phase(struct check_thread *self) {
    self->roots[0] = check_new_node(self, 0);
    fail_evacuation(self, NULL);
    fail_evacuation(self, "Concurrent Mark");
    fail_evacuation(self, "Concurrent Rebuild Remembered Sets");
    fail_evacuation(self, "Concurrent Clear Marks");
}

Test(g1, recovers_from_evacuation_failure_without_compacting) {
    cycles_run("g1", REGIONS, fail_in_each_phase);
}

// ---- Mixed collections

enum { COUNT = 16384, LENGTH = 244, PART = COUNT / 4 };

// Fills 4 MiB of old regions. Of the four parts, all, a half, an eighth and none stay alive.
static bool stays(uint32_t index) {
    return index < PART || (index < 2 * PART ? index % 2 == 0 : index < 3 * PART && index % 8 == 0);
}

static void make_sparse_regions(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, COUNT);
    self->roots[1] = check_new_refs(self, 4);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref bytes = check_new_bytes(self, LENGTH, i);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
    }
    check_collect(self);
    for (uint32_t i = 0; i < COUNT; i++)
        if (!stays(i))
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), GC_NULL);
}

static void collect_mixed(struct check_thread *self) {
    enum { SPARSE = 2 * PART + PART / 2 };
    make_sparse_regions(self);
    cycles_begin(self, "Cleanup");
    cr_assert_geq(pauses_total("empty_regions"), 2);

    // The sets have been rebuilt. Only the barrier and the evacuator can tell of these slots.
    gc_ref target = check_element(self, self->roots[0], SPARSE);
    gc_store(self->mutator, self->roots[1], gc_element_offset(0), target);
    gc_copy_elements(self->mutator, self->roots[0], SPARSE, self->roots[1], 1, 1);
    self->roots[2] = check_new_refs(self, 1);
    gc_store(self->mutator, self->roots[2], gc_element_offset(0), target);
    cycles_minor(self);
    cr_assert_eq(pauses_total("old_regions"), 0);

    cycles_run_to(self, NULL);
    for (unsigned i = 0; i < 12; i++)
        cycles_minor(self);
    gc_ref moved = check_element(self, self->roots[0], SPARSE);
    cr_assert_neq(moved, target);
    cr_assert(check_element(self, self->roots[1], 0) == moved &&
              check_element(self, self->roots[1], 1) == moved &&
              check_element(self, self->roots[2], 0) == moved);
    cr_assert_lt(used_in("old"), 2 * MB + REGION);
    cr_assert_eq(check_statistics().full.count, 1);
}

Test(g1, mixed_collections_update_every_slot) {
    cycles_run("g1", REGIONS " -XX:MaxTenuringThreshold=0 -XX:G1HeapWastePercent=0", collect_mixed);
}

// Each pause takes one region, and so moves what is alive in it.
static void take_garbage_first(struct check_thread *self) {
    static gc_ref before[COUNT];
    make_sparse_regions(self);
    cycles_run_whole(self);
    size_t first = 0, previous = 0;
    for (uint64_t taken = 0; taken == pauses_total("old_regions"); taken++) {
        for (uint32_t i = 0; i < COUNT; i++)
            before[i] = check_element(self, self->roots[0], i);
        cycles_minor(self);
        size_t moved = 0;
        for (uint32_t i = 0; i < COUNT; i++)
            moved += check_element(self, self->roots[0], i) != before[i];
        // The array itself lies in one of them.
        cr_assert(moved == 0 || moved + REGION / 4 / 256 >= previous, "%zu after %zu", moved,
                  previous);
        first = first ? first : moved;
        previous = gc_max(previous, moved);
    }
    cr_assert(first <= REGION / 8 / 256 && previous >= REGION / 2 / 256, "from %zu to %zu", first,
              previous);
}

Test(g1, takes_the_most_profitable_regions_first) {
    cycles_run("g1", REGIONS " -XX:G1OldCSetRegionThresholdPercent=1 -XX:G1HeapWastePercent=0",
               take_garbage_first);
}

// ---- Humongous objects

static void allocate_humongous(struct check_thread *self) {
    check_new_bytes(self, REGION / 2 - 12, 0);
    cr_assert_eq(used_in("humongous"), 0);
    // One is held by a root, one by an old object, one by a young one, and one by nothing.
    self->roots[1] = check_new_refs(self, 1);
    check_collect(self);
    self->roots[2] = check_new_refs(self, 1);
    gc_ref arrays[4];
    for (uint32_t i = 0; i < 4; i++)
        arrays[i] = check_new_bytes(self, REGION - 12, i);
    self->roots[0] = arrays[0];
    gc_store(self->mutator, self->roots[1], gc_element_offset(0), arrays[1]);
    gc_store(self->mutator, self->roots[2], gc_element_offset(0), arrays[2]);
    for (unsigned i = 0; i < 20; i++)
        cycles_minor(self);
    cr_assert_eq(used_in("humongous"), 3 * REGION);
    cr_assert(self->roots[0] == arrays[0] && check_element(self, self->roots[1], 0) == arrays[1] &&
              check_element(self, self->roots[2], 0) == arrays[2]);

    gc_store(self->mutator, self->roots[1], gc_element_offset(0), GC_NULL);
    for (unsigned i = 0; i < 100; i++)
        check_new_bytes(self, MB, i);
    cycles_minor(self);
    cr_assert_eq(used_in("humongous"), 2 * REGION);

    // An array of references waits for the marker.
    check_new_refs(self, MB);
    cycles_run_whole(self);
    cr_assert_eq(used_in("humongous"), 2 * REGION);
    cr_assert_eq(check_statistics().full.count, 1);
}

Test(g1, humongous_objects_stay_put_and_die_early) {
    cycles_run("g1", REGIONS, allocate_humongous);
}

// ---- The goal

static void expect_eden_within(size_t least, size_t most) {
    size_t eden = check_statistics().spaces[0].capacity;
    cr_assert(eden >= least && eden <= most, "Eden has %zu bytes", eden);
}

static void expect_small_eden(struct check_thread *self) {
    (void)self;
    expect_eden_within(MB / 4, (size_t)2 * MB);
}

static void expect_large_eden(struct check_thread *self) {
    (void)self;
    expect_eden_within((size_t)32 * MB, (size_t)256 * MB);
}

// Before any pause, so the machine's speed plays no part.
Test(g1, a_short_goal_makes_eden_small) {
    pauses_run("-Xgc:g1 -Xms256m -Xmx256m -XX:MaxGCPauseMillis=2", expect_small_eden);
}

Test(g1, the_default_goal_makes_eden_large) {
    pauses_run("-Xgc:g1 -Xms256m -Xmx256m", expect_large_eden);
}

Test(g1, refuses_regions_that_do_not_fit) {
    struct gc_error error;
    cr_assert_not(gc_start(
        NULL, 3, (const char *[]){"-Xgc:g1", "-Xmx8m", "-XX:G1HeapRegionSize=4m"}, &error));
    cr_assert(strstr(error.message, "G1HeapRegionSize"), "%s", error.message);
}
