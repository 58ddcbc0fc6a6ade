// Concurrent mark-sweep of a snapshot (Yuasa, 1990), under a copied young generation. The spaces
// and the phases are those of HotSpot's ParNew and CMS, but the barrier is not. That one marked by
// incremental update (Printezis and Detlefs, ISMM 2000), and so rescanned what had been stored
// into. This one logs what each store overwrites.
//
// Minor collections copy in parallel and promote into free lists. When the old space is full
// enough, one of them also takes a snapshot of the roots (the initial mark). Workers then mark
// while the mutators run, a short pause finishes the marking (remark), and they sweep.
// Nothing old moves, unless the old space fills up first or is too fragmented. That is a
// concurrent-mode failure, and the whole heap is compacted in one long pause.
//
// Invariant: an old object that was reachable at the initial mark, or has been put there since, is
// marked by the end of remark. One that dies in between is floating garbage until the next cycle.
#include <gclab/cycle.h>
#include <gclab/snapshot.h>

#include "space.h"

enum { REMARK_BUDGET_NS = 2000000 };
// Without statistics to go by, the first cycle begins at this occupancy.
enum { BOOTSTRAP_PERCENT = 50 };

static unsigned initiating_percent = 92;
static bool occupancy_only, measures_floating_garbage;

// What the latest cycle or compaction left, and whether the heap has been sized for that.
static size_t live_bytes;
static bool is_sized = true;
// The most that a recent minor collection has promoted.
static size_t promotion_peak;

static size_t young_size(void) {
    return gc_range_size(gc_young.range);
}

// What the old space can take, and still have room for a minor collection.
static size_t room(size_t waiting) {
    size_t free = gc_space_free(&cms_old);
    return gc_less(free, waiting + promotion_peak);
}

static bool cycle_is_due(size_t waiting) {
    bool adaptive = !occupancy_only && !gc_option_given(&initiating_percent);
    return gc_cycle_is_due(
        &(struct gc_occupancy){.used = cms_old.used + waiting,
                               .capacity = cms_old.capacity,
                               .room = room(waiting),
                               .percent = adaptive ? BOOTSTRAP_PERCENT : initiating_percent,
                               .adaptive = adaptive});
}

// ---- The cycle

static void initial_mark(void) {
    gc_pause_name(GC_PAUSE_YOUNG, "Initial Mark");
    bool memory_is_short = live_bytes > cms_old.max / 4 * 3;
    gc_snapshot_take(gc_space_used(&gc_old), memory_is_short);
    gc_snapshot_add_survivors();
    gc_cycle_begin(room(0) + gc_less(cms_old.max, cms_old.capacity));
}

static void count_if_old(gc_ref object, size_t size, void *bytes) {
    if (!gc_range_has(gc_young.range, gc_address(object)))
        *(size_t *)bytes += size;
}

static void measure_floating_garbage(void) {
    gc_phase("Measure Floating Garbage");
    size_t reachable = 0;
    gc_walk_heap(count_if_old, &reachable);
    gc_count("floating_garbage_bytes", cms_old.used - reachable);
}

static bool remark(void) {
    if (!gc_snapshot_finish(REMARK_BUDGET_NS))
        return false;
    gc_remembered_forget_unmarked(gc_space_used(&gc_old));
    cms_begin_sweep();
    live_bytes = cms_old.used;
    is_sized = false;
    if (measures_floating_garbage)
        measure_floating_garbage();
    return true;
}

static const struct gc_cycle_phase cycle[] = {
    {"Concurrent Mark", .shared_step = gc_snapshot_mark_shared, .paces = true},
    {"Concurrent Preclean", .shared_step = gc_snapshot_preclean_shared, .paces = true},
    {"Remark", .pause = remark, .paces = true},
    {"Concurrent Sweep", .shared_step = cms_sweep},
    {"Concurrent Reset", .step = cms_report_sweep},
    {0},
};

// ---- Sizes

// The next minor collection will empty Eden and `from`.
static void flag_young_spaces(void) {
    struct gc_space *to = gc_young.to;
    gc_regions_set(gc_young.range, GC_REGION_YOUNG | GC_REGION_CONDEMNED);
    gc_regions_set((struct gc_range){to->start, to->start + to->capacity}, GC_REGION_YOUNG);
    cms_old.capacity = gc_old.capacity;
}

static void resize(size_t capacity, const struct gc_request *request) {
    gc_regions_set(gc_young.range, 0);
    gc_generations_resize(gc_default_sizes(capacity), request);
}

// The heap grows if the old space could not take a whole young generation, so that no promotion
// fails. Old objects do not move, so it can shrink only as far as the last of them.
static void resize_after_minor(const struct gc_request *request) {
    size_t capacity = gc_old.capacity + young_size(), wanted;
    size_t large = gc_is_pretenured(request->size) ? request->size : 0;
    if (gc_space_free(&cms_old) < young_size() || gc_space_free(&gc_old) < large)
        wanted =
            gc_size_heap(capacity, (large ? gc_old.used : cms_old.used) + large + young_size());
    else if (!is_sized)
        wanted = gc_size_heap(capacity, live_bytes + young_size());
    else
        wanted = gc_capacity_after_minor();
    is_sized = true;
    size_t least = gc_round_up(gc_old.used, GC_GRAIN) + 2 * young_size();
    if (wanted > capacity || least <= capacity)
        resize(gc_max(wanted, gc_min(least, capacity)), request);
}

// ---- Pauses

static bool minor_is_due(void) {
    return gc_eden_is_due_early(&gc_young.eden) &&
           gc_minor_is_likely_to_succeed(gc_space_free(&cms_old));
}

// Returns false if promotion has failed.
static bool collect_minor(void) {
    gc_remembered_prepare(gc_space_used(&gc_old));
    struct gc_evacuated evacuated =
        gc_young_collect(cms_promotion(), gc_remembered_scan, gc_settings.parallel_threads);
    cms_end_promotion();
    gc_cycle_count_growth(evacuated.promoted);
    promotion_peak = gc_max(evacuated.promoted, promotion_peak - promotion_peak / 8);
    return evacuated.kept == 0;
}

static enum gc_effort compact(const struct gc_request *request) {
    if (gc_cycle_is_running() && request->size > 0) {
        gc_pause_cause("Concurrent Mode Failure");
        gc_count("concurrent_mode_failures", 1);
    }
    gc_cycle_abandon();
    gc_snapshot_abandon();
    gc_remembered_forget_slots(gc_space_used(&gc_old));
    cms_forget_holes();
    enum gc_effort effort = gc_collect_major(request, gc_settings.parallel_threads);
    cms_space_compacted();
    live_bytes = cms_old.used;
    resize(gc_capacity_after_major(request), request);
    flag_young_spaces();
    return effort;
}

static enum gc_effort collect(const struct gc_request *request) {
    cms_count_sweep();
    if (request->effort > GC_EFFORT_ORDINARY ||
        !gc_minor_is_likely_to_succeed(gc_space_free(&cms_old)))
        return compact(request);
    if (request->wants_cycle)
        gc_cycle_request_thorough();
    if (!collect_minor()) {
        gc_pause_cause("Promotion Failed");
        return compact(request);
    }
    resize_after_minor(request);
    flag_young_spaces();
    if (cycle_is_due(gc_is_pretenured(request->size) ? request->size : 0))
        initial_mark();
    return GC_EFFORT_ORDINARY;
}

// ---- Allocating

static struct gc_range allocate(struct gc_mutator *mutator,
                                const struct gc_allocation *allocation) {
    (void)mutator;
    size_t size = allocation->size;
    bool may_refuse = !allocation->after && !allocation->is_last_chance;
    size_t coming = gc_min(gc_young.eden.used, promotion_peak) + size;
    if (may_refuse && gc_cycle_must_wait(allocation->wanted, coming))
        return (struct gc_range){0};
    if (!gc_is_pretenured(size)) {
        if (may_refuse && minor_is_due())
            return (struct gc_range){0};
        struct gc_range memory = gc_young_allocate(allocation);
        if (memory.start || may_refuse)
            return memory;
    }
    // Only a pause can begin a cycle, so if one is due, the allocation fails in order to bring one
    // on.
    if (may_refuse && gc_young.eden.capacity > 0 && cycle_is_due(size))
        return (struct gc_range){0};
    uint64_t start_ns = gc_now();
    struct gc_range memory = cms_take(size, size);
    gc_cycle_count_growth(gc_range_size(memory));
    if (!allocation->after && gc_cycle_is_running())
        gc_mutator_worked(start_ns, "Sweep");
    return memory;
}

static uint32_t initial_bits(gc_ref object) {
    return gc_range_has(gc_young.range, gc_address(object)) ? 0 : GC_OLD_BITS;
}

static bool start(struct gc_error *error) {
    if (!cms_space_start(error))
        return false;
    gc_regions_start(GC_GRAIN);
    gc_young.remembering = GC_REMEMBER_BY_REGIONS;
    flag_young_spaces();
    gc_remembered_add_barrier();
    gc_snapshot_start_with((struct gc_snapshot_mode){.stores = GC_SNAPSHOT_WATCHED_STORES,
                                                     .remember = gc_remember_traced});
    gc_cycle_start("CMS marker", cycle);
    return true;
}

static const struct gc_option options[] = {
    {"CMSInitiatingOccupancyFraction", .number = &initiating_percent, .max = 100,
     .help = "begin a cycle when the old space is this percentage full (adaptive)"},
    {"UseCMSInitiatingOccupancyOnly", .flag = &occupancy_only,
     .help = "go by that percentage even if it is not given (92)"},
    {"CMSMinorCopyPercent", .number = &gc_young.copy_percent, .min = 1, .max = 100,
     .help = "another name for MinorCopyPercent"},
    {"CMSMeasureFloatingGarbage", .flag = &measures_floating_garbage,
     .help = "find the exact amount in each remark pause, by walking the heap"},
    {.group = gc_young_options},
    {0},
};

static const struct gc_collector cms = {
    .name = "cms",
    .summary = "Parallel young copying over a concurrently marked and swept old space",
    .selector = "UseConcMarkSweepGC",
    .options = options,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .initial_bits = initial_bits,
    .retire_buffer = gc_generations_retire_buffer,
    .await_memory = gc_cycle_pace,
    .survey = cms_survey,
    .holds = cms_holds,
    .cycle_is_running = gc_cycle_is_running,
};

GC_REGISTER_COLLECTOR(cms)
