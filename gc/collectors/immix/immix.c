// Immix, a mark-region collector (Blackburn and McKinley, 2008), with sticky-mark generations
// (Demers and others, 1990).
//
// Mutators bump through the free lines of partly used blocks, and then through free blocks. A young
// collection keeps the marks of earlier ones, so it traces only new objects, from the roots and the
// slots that the barrier has logged. A full collection clears the marks first. Either moves objects
// as it traces, if they would otherwise waste lines and for as long as there are free blocks.
//
// Invariant: a marked object is watched, and refers to an unmarked one only from a logged slot.
#include <gclab/slot_log.h>

#include "evacuation.h"
#include "lines.h"

// After a young collection has left its survivors scattered, this many move theirs. Then leaving
// them in place is tried again, on a part of the free memory.
enum { MOVING_SPELL = 16, TRIAL_PART = 8 };

static unsigned headroom_percent = 2;
static bool sticky_marks = true;

struct mutator_state {
    struct lines_allocator allocator;
    struct gc_slot_log log;
};

static struct mutator_state *state_of(struct gc_mutator *mutator) {
    return gc_mutator_state(mutator);
}

static struct lines_census census;
// Nothing has been allocated since the last pause.
static atomic_bool settled;
// The free blocks that mutators leave for what the next collection is expected to move.
static size_t copy_reserve;

// The free blocks that they always leave, so that evacuation can start.
static size_t headroom(void) {
    return gc_round_up(gc_blocks_space.capacity / 100 * headroom_percent, BLOCK_SIZE);
}

// ---- The mutators' side

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    struct gc_range range =
        lines_allocate(&state_of(mutator)->allocator, request->size, request->wanted,
                       headroom() + (request->after ? 0 : copy_reserve));
    atomic_fetch_add_explicit(&gc_blocks_space.used, gc_range_size(range), memory_order_relaxed);
    atomic_store_explicit(&settled, false, memory_order_relaxed);
    return range;
}

static void remember(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                     gc_ref value) {
    (void)object;
    if (!gc_is_marked(value))
        gc_slot_log_add(&state_of(mutator)->log, slot);
}

static void flush(struct gc_mutator *mutator) {
    gc_slot_log_flush(&state_of(mutator)->log);
    state_of(mutator)->allocator = (struct lines_allocator){0};
}

// ---- Policy

// Since the last full collection began: the bytes traced, and the bytes of room that this made.
static double cycle_work, cycle_room;
static bool wants_full, is_trial;
static unsigned moving_spell;
static double survival_rate;
// What the last full trace marked, and the free lines that were last too short for the mutators.
static size_t live_bytes, passed_over;

static size_t room_in(const struct lines_census *counts) {
    return counts->in_free_lines + counts->in_free_blocks;
}

static size_t mutators_room(void) {
    return room_in(&census) -
           gc_min(room_in(&census), headroom() + gc_min(passed_over, census.in_free_lines));
}

// Mutators cannot use over a quarter of the unmarked memory.
static bool is_fragmented(void) {
    return mutators_room() + headroom() < (gc_blocks_space.capacity - census.marked) / 4 * 3;
}

static void plan_reserve(void) {
    size_t room = mutators_room();
    double survivors = moving_spell ? (double)room * survival_rate / (1 + survival_rate) : 0;
    size_t for_candidates = is_fragmented() ? room / 4 : 0;
    copy_reserve = gc_min((size_t)(survivors * 1.125) + for_candidates, room / 2);
    if (is_trial && !wants_full)
        copy_reserve = room - room / TRIAL_PART;
}

// Young collections go on until one does more work for each byte than the cycle has on average,
// or little room is left.
static void plan_next(size_t traced, bool was_full) {
    size_t room = mutators_room();
    live_bytes = was_full ? traced : live_bytes;
    cycle_work = (was_full ? 0 : cycle_work) + (double)traced;
    cycle_room = (was_full ? 0 : cycle_room) + (double)room;
    wants_full = room < (gc_blocks_space.capacity - live_bytes) / 4 ||
                 (live_bytes > 0 && (double)traced / (double)room > cycle_work / cycle_room);
    plan_reserve();
}

// For when the mutators have run out of room.
static void measure_passed_over(void) {
    size_t offered = room_in(&census) - gc_min(room_in(&census), gc_blocks_free_bytes());
    passed_over = offered - gc_min(offered, gc_blocks_space.used - census.marked);
}

static bool lacks_blocks_for(size_t size) {
    return size > LINE_SIZE && gc_blocks_free_bytes() < gc_round_up(size, BLOCK_SIZE) + headroom();
}

// ---- Collecting

static void push_slot(struct gc_slot *slot, gc_ref old, void *worker) {
    (void)old;
    gc_stack_push(&((struct gc_worker *)worker)->tasks, gc_span(slot, 1));
}

static void trace_logged_slots(struct gc_worker *worker) {
    if (worker->index == 0)
        gc_slot_log_replay(push_slot, worker);
}

static void sweep(void) {
    gc_phase("Sweep");
    census = lines_sweep();
    gc_blocks_space.used = census.marked;
    settled = true;
}

static void trace(struct gc_marking marking, bool has_candidates) {
    marking.workers = gc_settings.parallel_threads;
    marking.watch = sticky_marks;
    if (has_candidates || moving_spell)
        evacuation_trace(&marking, moving_spell, headroom());
    else
        gc_mark(&marking);
    sweep();
}

static void collect_young(void) {
    struct lines_census before = census;
    size_t allocated = gc_blocks_space.used - before.marked;
    gc_pause_name(GC_PAUSE_YOUNG, "Young");
    trace((struct gc_marking){.partial = true, .more_roots = trace_logged_slots}, false);

    size_t promoted = census.marked - before.marked, lost = room_in(&before) - room_in(&census);
    gc_count("promoted_bytes", promoted);
    survival_rate = (double)promoted / (double)(allocated + 1);
    is_trial = moving_spell == 1;
    if (moving_spell > 0)
        moving_spell--;
    else if (lost > promoted + promoted / 2 + BLOCK_SIZE && lost <= room_in(&before))
        moving_spell = MOVING_SPELL;
    plan_next(promoted, false);
}

static void clear_marks(void) {
    gc_phase("Clear Marks");
    gc_marks_clear(gc_blocks_extent());
    gc_slot_log_replay(NULL, NULL);
}

// Right after a full trace, when it is known what the candidates hold, the headroom can be staked:
// one worker fills each block at least half, so all of them are emptied. Returns whether it gained.
static bool defragment(bool clear_soft) {
    size_t before = gc_blocks_free_bytes();
    if (!evacuation_choose(before / 2))
        return false;
    clear_marks();
    struct gc_marking marking = {.clear_soft = clear_soft, .workers = 1, .watch = sticky_marks};
    evacuation_trace(&marking, false, 0);
    sweep();
    return gc_blocks_free_bytes() > before;
}

static void collect_all(const struct gc_request *request) {
    size_t room = gc_blocks_free_bytes() - gc_min(headroom(), gc_blocks_free_bytes());
    bool has_candidates = is_fragmented() && evacuation_choose(room);
    clear_marks();
    trace((struct gc_marking){.clear_soft = request->clear_soft}, has_candidates);
    gc_blocks_resize(request->size + headroom() + BLOCK_SIZE);
    census.in_free_blocks = gc_blocks_free_bytes();
    bool needed = is_fragmented() && !has_candidates;
    while (
        (needed || request->effort == GC_EFFORT_LAST_RESORT || lacks_blocks_for(request->size)) &&
        defragment(request->clear_soft))
        needed = false;
    plan_next(census.marked, true);
}

static enum gc_effort collect(const struct gc_request *request) {
    if (request->size > 0 && request->size < BLOCK_SIZE && gc_blocks_space.used > census.marked)
        measure_passed_over();
    bool full = request->effort > GC_EFFORT_ORDINARY || wants_full || !sticky_marks;
    if (full)
        collect_all(request);
    else
        collect_young();
    gc_count("free_line_bytes", census.in_free_lines);
    gc_count("free_block_bytes", census.in_free_blocks);
    return full ? GC_EFFORT_COMPLETE : GC_EFFORT_ORDINARY;
}

static bool holds(gc_ref object) {
    return gc_is_marked(object) || (!settled && gc_block_is_taken(gc_address(object)));
}

static bool start(struct gc_error *error) {
    if (!lines_start(error))
        return false;
    census = lines_sweep();
    is_trial = sticky_marks;
    plan_reserve();
    gc_slot_log_start();
    gc_set_barriers(sticky_marks ? GC_BARRIER_WATCHED_STORES : 0);
    return true;
}

static const struct gc_collector immix = {
    .name = "immix",
    .summary = "generational mark-region with opportunistic evacuation",
    .options =
        (const struct gc_option[]){
            {"StickyMarks", .flag = &sticky_marks, .help = "do young collections (default: on)"},
            {"ImmixHeadroomPercent", .number = &headroom_percent, .max = 50,
             .help = "share of the heap kept free for evacuation (default: 2)"},
            {0}},
    .mutator_state_size = sizeof(struct mutator_state),
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .flush = flush,
    .after_store = remember,
    .survey = gc_blocks_survey,
    .holds = holds,
};

GC_REGISTER_COLLECTOR(immix)
