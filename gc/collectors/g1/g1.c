// Garbage-first (Detlefs, Flood, Heller and Printezis, ISMM 2004): HotSpot's G1.
//
// The heap is divided into regions, and a pause evacuates a set of them that a cost model has sized
// to the pause goal: all the young ones, and in a mixed collection some old ones too. To learn
// which old regions are worth it, workers mark a snapshot of the heap while the mutators run.
// Those with the most garbage for the least work go first. A humongous object is not evacuated.
//
// If a pause runs out of free regions, the objects that are left stay where they are and become
// old. Only if that leaves no room to allocate is the whole heap compacted.
//
// Invariant: every old slot that points into a region of the collection set is remembered, so a
// pause looks at no other old object.
#include <gclab/cycle.h>
#include <gclab/snapshot.h>
#include <gclab/young.h>

#include "steps.h"

// What the latest cycle or compaction left.
static size_t live_bytes;

static size_t taken_bytes(void) {
    return g1_capacity() - g1_free_bytes();
}

// ---- The marking cycle

static void concurrent_start(void) {
    gc_pause_name(GC_PAUSE_YOUNG, "Young (Concurrent Start)");
    bool memory_is_short = live_bytes > gc_settings.max_heap / 4 * 3;
    g1_take_snapshot(memory_is_short);
    gc_cycle_begin(g1_room() + gc_settings.max_heap - g1_capacity());
}

static bool remark(void) {
    if (!gc_snapshot_finish(g1_pause_budget_ns() / 2))
        return false;
    live_bytes = g1_count_live_bytes();
    size_t young = g1_taken_bytes(G1_EDEN) + g1_taken_bytes(G1_SURVIVOR);
    g1_set_capacity(gc_size_heap(g1_capacity(), live_bytes + young));
    g1_begin_rebuilding(g1_choose_candidates());
    g1_size_eden();
    return true;
}

static bool cleanup(void) {
    g1_rank_candidates();
    g1_begin_clearing();
    g1_size_eden();
    return true;
}

static const struct gc_cycle_phase cycle[] = {
    {"Concurrent Mark", .shared_step = gc_snapshot_mark_shared, .paces = true},
    {"Concurrent Preclean", .shared_step = gc_snapshot_preclean_shared, .paces = true},
    {"Remark", .pause = remark, .paces = true},
    {"Concurrent Rebuild Remembered Sets", .shared_step = g1_rebuild_remembered_sets,
     .paces = true},
    {"Cleanup", .pause = cleanup},
    {"Concurrent Clear Marks", .step = g1_clear_marks},
    {0},
};

// ---- Collections

// `waiting` is the size, in whole regions, of the allocation that has failed.
static void collect_partially(size_t waiting, bool for_humongous) {
    struct g1_plan plan = g1_plan_evacuation();
    gc_pause_name(GC_PAUSE_YOUNG, plan.old_count > 0 ? "Young (Mixed)" : "Young (Normal)");
    if (waiting > 0)
        gc_pause_cause(for_humongous ? "G1 Humongous Allocation" : "G1 Evacuation Pause");
    struct g1_outcome outcome = g1_evacuate(&plan);

    size_t capacity = g1_capacity();
    g1_set_capacity(g1_free_bytes() < waiting + capacity / 8
                        ? gc_max(gc_size_heap(capacity, taken_bytes() + waiting), capacity)
                        : gc_grow_heap(capacity));
    if (plan.old_count == 0 && g1_cycle_is_due(for_humongous ? waiting : 0))
        concurrent_start();
    g1_learn(&plan, &outcome);
}

static void collect_fully(const struct gc_request *request, size_t waiting) {
    if (waiting > 0)
        gc_pause_cause("G1 Compaction Pause");
    gc_cycle_abandon();
    gc_snapshot_abandon();
    g1_drop_candidates();
    g1_compact(request->clear_soft);
    live_bytes = taken_bytes();
    bool can_fit = live_bytes + waiting <= gc_settings.max_heap;
    g1_set_capacity(gc_size_heap(g1_capacity(), live_bytes + (can_fit ? waiting : 0)));
}

static enum gc_effort collect(const struct gc_request *request) {
    size_t waiting = gc_round_up(request->size, g1_region_size);
    if (request->wants_cycle)
        gc_cycle_request_thorough();
    if (request->effort == GC_EFFORT_ORDINARY)
        collect_partially(waiting, g1_is_humongous(request->size));
    else
        collect_fully(request, waiting);
    g1_size_eden();
    return request->effort;
}

// ---- Allocating

static struct gc_range allocate(struct gc_mutator *mutator,
                                const struct gc_allocation *allocation) {
    (void)mutator;
    size_t size = allocation->size;
    struct gc_range memory = {0};
    if (!allocation->after &&
        gc_cycle_must_wait(allocation->wanted, g1_expected_promotion() + size))
        return memory;
    if (!g1_is_humongous(size)) {
        if (allocation->after || g1_eden_may_grow())
            memory = g1_take(G1_EDEN, size, allocation->wanted, false);
    } else if (allocation->after || g1_humongous_may_skip_pause(size)) {
        memory = g1_take_humongous(size);
        gc_cycle_count_growth(gc_range_size(memory));
    }
    return memory;
}

static uint32_t initial_bits(gc_ref object) {
    return gc_region_flags(gc_address(object)) & GC_REGION_YOUNG ? 0 : GC_OLD_BITS;
}

static void retire_buffer(struct gc_mutator *mutator, struct gc_range unused) {
    (void)mutator;
    g1_give_back(unused);
}

static bool start(struct gc_error *error) {
    if (!g1_regions_start(error))
        return false;
    gc_young.tenuring_threshold = gc_young.max_tenuring_threshold;
    gc_compaction_start();
    gc_remembered_add_barrier();
    gc_snapshot_start_with((struct gc_snapshot_mode){.stores = GC_SNAPSHOT_WATCHED_STORES,
                                                     .remember = gc_remember_traced});
    g1_policy_start();
    gc_cycle_start("G1 marker", cycle);
    return true;
}

static const struct gc_option options[] = {
    {"G1HeapRegionSize", .size = &g1_region_size,
     .help = "the size of a region, rounded up to a power of two from 64k to 32m"},
    {.group = g1_policy_options},
    {.group = gc_young_options},
    {0},
};

static const struct gc_collector g1 = {
    .name = "g1",
    .summary = "Regions, concurrent marking, garbage-first evacuation under a pause goal",
    .selector = "UseG1GC",
    .options = options,
    .pins = true,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .initial_bits = initial_bits,
    .retire_buffer = retire_buffer,
    .await_memory = gc_cycle_pace,
    .survey = g1_survey,
    .holds = g1_holds,
    .cycle_is_running = gc_cycle_is_running,
};

GC_REGISTER_COLLECTOR(g1)
