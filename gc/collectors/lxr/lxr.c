// LXR: reference counting on Immix's lines (Zhao, Blackburn and McKinley, PLDI 2022).
//
// Mutators count nothing. One barrier logs the first store into each slot of a counted object, with
// what the slot held. A short pause then adds one for each root and for what each logged slot holds
// now. A young object that gets a count has its fields counted, and mostly is evacuated; the others
// die without being looked at. The decrements, for the last pause's roots and for what the slots
// held, are applied beside the mutators.
//
// Counts miss dead cycles, and they stick when two bits run out. So now and then a trace marks a
// snapshot, also beside the mutators and from the same log. The pause that ends it evacuates the
// most fragmented blocks. Only if all that leaves no room is the whole heap recounted in a pause.
//
// Invariant, after a pause: every reachable object has a count, and no count is less than the
// number of fields of counted objects, and of waiting decrements, that lead to its object.
#include <gclab/counting.h>
#include <gclab/cycle.h>
#include <gclab/snapshot.h>

#include "backup.h"
#include "checks.h"
#include "counts.h"
#include "decrements.h"
#include "evacuation.h"
#include "increments.h"
#include "policy.h"

// ---- The mutators' side

struct mutator_state {
    struct gc_lines_allocator allocator;
    struct lxr_allocated allocated;
    struct gc_slot_log log;
};

static struct mutator_state *state_of(struct gc_mutator *mutator) {
    return gc_mutator_state(mutator);
}

// The next pause comes because an allocation has found no room, and not by prediction.
static atomic_bool is_exhausted;

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    struct mutator_state *state = state_of(mutator);
    bool may_pause = !request->after && !request->is_last_chance;
    if (may_pause && lxr_pause_is_due(gc_slot_log_bytes(&state->log) / sizeof(uint64_t)))
        return (struct gc_range){0};
    // Most young objects die, so the holes are better left to the survivors.
    state->allocator.prefers_free_blocks = true;
    struct gc_range range = {0};
    if (!may_pause || lxr_has_room_for_survivors())
        range = gc_lines_allocate(&state->allocator, request->size, request->wanted,
                                  gc_lines_headroom());
    if (!range.start) {
        gc_blocks_explain_failure(request);
        is_exhausted = true;
        return range;
    }
    // The marker is to pass over young objects.
    if (gc_snapshot_is_marking)
        gc_marks_set(range);
    lxr_note_allocation(&state->allocated, range.start, (ptrdiff_t)gc_range_size(range));
    return range;
}

static void retire_buffer(struct gc_mutator *mutator, struct gc_range unused) {
    if (gc_lines_give_back(&state_of(mutator)->allocator, unused))
        lxr_note_allocation(&state_of(mutator)->allocated, unused.start,
                            -(ptrdiff_t)gc_range_size(unused));
}

// The same barrier shows the marker what stores overwrite. Whoever logs a slot first has done that
// before any thread could store into it.
static void log_slot(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                     gc_ref value) {
    (void)object, (void)value;
    if (gc_snapshot_is_marking)
        gc_snapshot_keep(mutator, slot, 1);
    gc_slot_log_add(&state_of(mutator)->log, slot);
}

static void log_elements(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    gc_snapshot_keep(mutator, first, count);
    gc_slot_log_add_range(&state_of(mutator)->log, first, count);
}

static void flush(struct gc_mutator *mutator) {
    lxr_report_allocation(&state_of(mutator)->allocated);
    gc_slot_log_flush(&state_of(mutator)->log);
    state_of(mutator)->allocator = (struct gc_lines_allocator){0};
}

// ---- What a pause leaves to the collector's thread

// The next run of blocks to sweep for what the decrements have freed.
static _Atomic size_t next_unswept;

static bool sweep_some(struct gc_worker *worker) {
    (void)worker;
    enum { STEP_BYTES = 64 * GC_BLOCK_SIZE };
    size_t size = gc_blocks_extent().end - gc_heap.start, step;
    if (!gc_claim(&next_unswept, (size + STEP_BYTES - 1) / STEP_BYTES, &step))
        return false;
    size_t end = gc_min((step + 1) * STEP_BYTES, size);
    for (size_t offset = step * STEP_BYTES; offset < end; offset += GC_BLOCK_SIZE)
        gc_lines_sweep_if_stale(gc_heap.start + offset);
    return true;
}

static bool pause_to_end_trace(void);

static const struct gc_cycle_phase counting[] = {
    {"Concurrent Decrements", .shared_step = lxr_decrement_some},
    {"Concurrent Sweep", .shared_step = sweep_some},
    {0},
};

static const struct gc_cycle_phase tracing[] = {
    {"Concurrent Decrements", .shared_step = lxr_decrement_some},
    {"Concurrent Sweep", .shared_step = sweep_some},
    {"Concurrent Mark", .shared_step = lxr_mark_some},
    {"End Trace", .pause = pause_to_end_trace},
    {0},
};

static const struct gc_cycle_phase after_tracing[] = {
    {"Concurrent Sweep Cycles", .step = lxr_sweep_some_unmarked},
    {"Concurrent Decrements", .shared_step = lxr_decrement_some},
    {"Concurrent Sweep", .shared_step = sweep_some},
    {0},
};

static void hand_over(const struct gc_cycle_phase phases[]) {
    next_unswept = 0;
    gc_cycle_restart(phases);
}

// Does in the pause what the thread has not got round to, but for marking.
static void catch_up(void) {
    gc_phase("Decrements");
    while (lxr_sweep_some_unmarked())
        continue;
    lxr_finish_decrements();
    gc_count("freed_by_counts_bytes", lxr_take_freed_bytes());
    gc_count("freed_by_trace_bytes", lxr_take_swept_bytes());
}

// ---- The counting pause

// A trace has ended, and the heap is to be sized once the dead are swept.
static bool sizing_is_due;

static void sweep(void) {
    gc_phase("Sweep");
    gc_lines_sweep_changed();
}

static void count(bool clear_soft) {
    catch_up();
    lxr_decrements_open();
    size_t promoted =
        lxr_increment(&(struct lxr_increments){.clear_soft = clear_soft,
                                               .workers = gc_settings.parallel_threads,
                                               .reserve = gc_lines_headroom()});
    sweep();
    gc_count("promoted_bytes", promoted);
    gc_count("freed_uncounted_bytes", lxr_young_bytes() - promoted);
    lxr_learn_from_increments(gc_lines_census.used - promoted, promoted);
}

static bool end_trace(uint64_t budget_ns) {
    if (!lxr_end_trace(budget_ns))
        return false;
    gc_pause_name(GC_PAUSE_YOUNG, "Count (Trace End)");
    lxr_learn_from_trace(gc_snapshot_live_bytes(gc_heap));
    sweep();
    sizing_is_due = true;
    return true;
}

// Takes ever more of the thread's work into the pause. Returns false if even all of it is too
// little.
static bool make_room(const struct gc_request *request) {
    catch_up();
    sweep();
    if (gc_snapshot_is_marking && lxr_is_short_of_room(request)) {
        end_trace(UINT64_MAX / 2);
        catch_up();
        sweep();
    }
    return !lxr_is_short_of_room(request);
}

// Returns false if the heap has to be recounted.
static bool collect_by_counts(const struct gc_request *request) {
    gc_pause_name(GC_PAUSE_YOUNG, "Count");
    count(request->clear_soft);
    if (sizing_is_due || lxr_is_short_of_room(request))
        gc_lines_resize(request);
    else
        gc_lines_grow();
    sizing_is_due = false;

    if (gc_snapshot_is_marking && lxr_marker_is_idle())
        end_trace(lxr_marking_budget_ns());
    if (lxr_is_short_of_room(request) && !make_room(request))
        return false;
    if (!gc_snapshot_is_marking && !sizing_is_due && (request->wants_cycle || lxr_trace_is_due())) {
        gc_pause_name(GC_PAUSE_YOUNG, "Count (Trace Start)");
        lxr_begin_trace(request->clear_soft || lxr_trace_clears_soft(), lxr_evacuation_budget());
    }
    hand_over(gc_snapshot_is_marking ? tracing : sizing_is_due ? after_tracing : counting);
    return true;
}

// ---- The full collection

static void recount(bool clear_soft, unsigned workers, size_t reserve) {
    gc_phase("Clear Counts");
    lxr_decrements_discard();
    lxr_counts_clear();
    lxr_increment(&(struct lxr_increments){
        .recounts = true, .clear_soft = clear_soft, .workers = workers, .reserve = reserve});
    gc_phase("Sweep");
    gc_lines_sweep();
}

static void empty_candidates(bool clear_soft) {
    recount(clear_soft, 1, 0);
}

static void collect_all(const struct gc_request *request) {
    gc_pause_name(GC_PAUSE_FULL, "Full");
    gc_cycle_abandon();
    lxr_abandon_trace();
    gc_slot_log_replay(NULL, NULL);
    recount(request->clear_soft, gc_settings.parallel_threads, gc_lines_headroom());
    gc_lines_make_room(request, true, empty_candidates);
    lxr_learn_from_recount(gc_lines_census.used);
    sizing_is_due = false;
}

// ---- The collector

static enum gc_effort collect(const struct gc_request *request) {
    lxr_check_after_this_pause();
    if (atomic_exchange(&is_exhausted, false))
        gc_lines_note_request(request, lxr_young_bytes());
    else if (request->size > 0 && request->effort == GC_EFFORT_ORDINARY)
        gc_pause_cause("Predicted Work");
    if (request->effort == GC_EFFORT_ORDINARY && collect_by_counts(request))
        return GC_EFFORT_ORDINARY;
    collect_all(request);
    return GC_EFFORT_COMPLETE;
}

static bool pause_to_end_trace(void) {
    gc_pause_cause("Marking Done");
    collect(&(struct gc_request){.effort = GC_EFFORT_ORDINARY});
    return true;
}

static bool is_tracing(void) {
    return gc_snapshot_is_marking;
}

static bool holds(gc_ref object) {
    return gc_lines_may_hold(object) && !(gc_lines_map_has(object) && lxr_awaits_sweep(object));
}

static bool start(struct gc_error *error) {
    if (!gc_lines_start((struct gc_lines_mode){.has_own_map = true, .fits_holes = true}, error))
        return false;
    lxr_counts_start();
    lxr_evacuation_start();
    lxr_backup_start();
    lxr_add_checks();
    gc_slot_log_start();
    gc_slot_log_bound(GC_FULL_LOG_PAUSES);
    gc_counting_add_barrier(log_slot, log_elements);
    gc_cycle_start("LXR collector", counting);
    return true;
}

static const struct gc_collector lxr = {
    .name = "lxr",
    .summary = "Reference counting on Immix's lines, with a concurrent backup trace",
    .options = lxr_options,
    .mutator_state_size = sizeof(struct mutator_state),
    .pins = true,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .retire_buffer = retire_buffer,
    .flush = flush,
    .cycle_is_running = is_tracing,
    .survey = gc_lines_survey,
    .holds = holds,
};

GC_REGISTER_COLLECTOR(lxr)
