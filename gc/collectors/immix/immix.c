// Immix, a mark-region collector (Blackburn and McKinley, 2008), with sticky-mark generations
// (Demers and others, 1990).
//
// Mutators bump through the free lines of partly used blocks, and then through free blocks. A minor
// collection keeps the marks of earlier ones, so it traces only new objects, from the roots and the
// dirty cards. A full collection clears the marks first and, if the heap is fragmented, moves the
// objects out of the emptiest blocks as it traces.
//
// Invariant: a marked object refers to an unmarked one only from a dirty card.
#include "cards.h"
#include "defragment.h"
#include "lines.h"

static unsigned headroom_percent = 2;
static bool sticky_marks = true;

static struct lines_census census;
// Nothing has been allocated since the last pause.
static atomic_bool settled;

// The free blocks that only evacuation may use.
static size_t headroom(void) {
    return gc_round_up(gc_blocks_space.capacity / 100 * headroom_percent, BLOCK_SIZE);
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    struct gc_range range =
        lines_allocate(gc_mutator_state(mutator), request->size, request->wanted, headroom());
    atomic_fetch_add_explicit(&gc_blocks_space.used, gc_range_size(range), memory_order_relaxed);
    atomic_store_explicit(&settled, false, memory_order_relaxed);
    return range;
}

static void retire_buffer(struct gc_mutator *mutator, struct gc_range unused) {
    (void)mutator;
    atomic_fetch_sub_explicit(&gc_blocks_space.used, gc_range_size(unused), memory_order_relaxed);
}

// ---- When to trace the whole heap

// Since the last full collection began: the bytes traced, and the bytes of room that this made.
static double cycle_work, cycle_room;
static bool wants_full;

// Minor collections go on until one would do more work for each byte than the cycle has on average.
static void plan_next(size_t traced, bool was_full) {
    size_t room = census.in_free_lines + census.in_free_blocks;
    room -= gc_min(room, headroom());
    cycle_work = (was_full ? 0 : cycle_work) + (double)traced;
    cycle_room = (was_full ? 0 : cycle_room) + (double)room;
    wants_full = !sticky_marks || room < gc_blocks_space.capacity / 16 ||
                 (!was_full && (double)traced / (double)room > cycle_work / cycle_room);
}

// Much of the free memory shares its lines with live objects.
static bool is_fragmented(void) {
    size_t unmarked = gc_blocks_space.capacity - census.marked;
    return census.in_free_lines + census.in_free_blocks < unmarked / 4 * 3;
}

static bool lacks_blocks_for(size_t size) {
    return size > LINE_SIZE && gc_blocks_free_bytes() < gc_round_up(size, BLOCK_SIZE) + headroom();
}

// ---- Collecting

static void forget_allocator(struct gc_mutator *mutator, void *context) {
    (void)context;
    *(struct lines_allocator *)gc_mutator_state(mutator) = (struct lines_allocator){0};
}

static void sweep(void) {
    gc_phase("Sweep");
    gc_for_each_mutator(forget_allocator, NULL);
    census = lines_sweep();
    gc_blocks_space.used = census.marked;
    settled = true;
}

static void collect_young(void) {
    unsigned workers = gc_settings.parallel_threads;
    gc_pause_name(GC_PAUSE_YOUNG, "Young");
    gc_phase("Scan Cards");
    cards_scan(workers);
    size_t promoted = gc_mark(
        &(struct gc_marking){.partial = true, .more_roots = cards_trace, .workers = workers});
    gc_count("promoted_bytes", promoted);
    sweep();
    plan_next(promoted, false);
}

static void trace_all(bool clear_soft, bool evacuates) {
    unsigned workers = gc_settings.parallel_threads;
    gc_phase("Clear Marks");
    gc_marks_clear(gc_blocks_extent());
    cards_reset();
    if (evacuates)
        defragment_trace(clear_soft, workers);
    else
        gc_mark(&(struct gc_marking){.clear_soft = clear_soft, .workers = workers});
    sweep();
}

static void collect_all(const struct gc_request *request) {
    trace_all(request->clear_soft, is_fragmented() && defragment_choose());
    gc_blocks_resize(request->size + headroom() + BLOCK_SIZE);
    // Each round of evacuation frees blocks, and so makes room for a larger one.
    for (size_t before = 0; gc_blocks_free_bytes() > before;) {
        before = gc_blocks_free_bytes();
        if ((request->effort == GC_EFFORT_LAST_RESORT || lacks_blocks_for(request->size)) &&
            defragment_choose())
            trace_all(request->clear_soft, true);
    }
    census.in_free_blocks = gc_blocks_free_bytes();
    plan_next(census.marked, true);
}

static enum gc_effort collect(const struct gc_request *request) {
    bool full = request->effort > GC_EFFORT_ORDINARY || wants_full || !sticky_marks;
    if (full)
        collect_all(request);
    else
        collect_young();
    gc_count("free_line_bytes", census.in_free_lines);
    gc_count("free_block_bytes", census.in_free_blocks);
    return full ? gc_max(request->effort, GC_EFFORT_COMPLETE) : GC_EFFORT_ORDINARY;
}

static bool holds(gc_ref object) {
    return gc_is_marked(object) || (!settled && gc_block_is_taken(gc_address(object)));
}

static bool start(struct gc_error *error) {
    if (!lines_start(error))
        return false;
    gc_set_barriers(sticky_marks ? GC_BARRIER_CARDS : 0);
    return true;
}

static const struct gc_collector immix = {
    .name = "immix",
    .summary = "generational mark-region with opportunistic evacuation",
    .options =
        (const struct gc_option[]){
            {"StickyMarks", .flag = &sticky_marks, .help = "do minor collections (default: on)"},
            {"ImmixHeadroomPercent", .number = &headroom_percent, .max = 50,
             .help = "share of the heap kept free for evacuation (default: 2)"},
            {0}},
    .barriers = GC_BARRIER_CARDS,
    .mutator_state_size = sizeof(struct lines_allocator),
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .retire_buffer = retire_buffer,
    .survey = gc_blocks_survey,
    .holds = holds,
};

GC_REGISTER_COLLECTOR(immix)
