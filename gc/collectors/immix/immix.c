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
#include "policy.h"

// A worker that replays the log drains its stack whenever that has more tasks than this.
enum { LOGGED_TASKS = 4096 };

static bool sticky_marks = true;

struct mutator_state {
    struct gc_lines_allocator allocator;
    struct gc_slot_log log;
};

static struct mutator_state *state_of(struct gc_mutator *mutator) {
    return gc_mutator_state(mutator);
}

// ---- The mutators' side

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    struct gc_range range =
        gc_lines_allocate(&state_of(mutator)->allocator, request->size, request->wanted,
                          gc_lines_headroom() + (request->after ? 0 : policy_plan.copy_reserve));
    if (!range.start)
        gc_blocks_explain_failure(request);
    atomic_fetch_add_explicit(&gc_blocks_space.used, gc_range_size(range), memory_order_relaxed);
    return range;
}

static void log_slot(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                     gc_ref value) {
    (void)object, (void)value;
    gc_slot_log_add(&state_of(mutator)->log, slot);
}

static void log_elements(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    gc_slot_log_add_places(&state_of(mutator)->log, first, count);
}

static struct gc_barrier barrier(void) {
    return (struct gc_barrier){.hook = GC_AFTER_STORE,
                               .tests = {gc_if_header(GC_OBJECT, GC_WATCHED_BIT),
                                         gc_not(gc_if_marked(GC_VALUE)),
                                         gc_not(gc_if_slot_is_logged())},
                               .skips_null = true,
                               .skips_new = true,
                               .store = log_slot,
                               .copy = log_elements};
}

static void flush(struct gc_mutator *mutator) {
    gc_slot_log_flush(&state_of(mutator)->log);
    state_of(mutator)->allocator = (struct gc_lines_allocator){0};
}

// ---- Collecting

static void push_slot(struct gc_slot *slot, gc_ref old, void *worker) {
    (void)old;
    struct gc_stack *tasks = &((struct gc_worker *)worker)->tasks;
    gc_task_push(tasks, gc_slot_task(slot));
    if (gc_stack_size(tasks) > LOGGED_TASKS)
        gc_trace_drain(worker);
}

static void trace_logged_slots(struct gc_worker *worker) {
    if (worker->index == 0)
        gc_slot_log_replay(push_slot, worker);
}

static void sweep(void) {
    gc_phase("Sweep");
    gc_lines_sweep();
}

static void trace(struct gc_marking marking, bool has_candidates) {
    marking.workers = gc_settings.parallel_threads;
    marking.watch = sticky_marks;
    if (has_candidates || policy_plan.moves_young)
        evacuation_trace(&marking, policy_plan.moves_young, gc_lines_headroom());
    else
        gc_mark(&marking);
    sweep();
}

static void collect_young(void) {
    struct gc_lines_census before = gc_lines_census;
    size_t allocated = gc_blocks_space.used - before.used;
    gc_pause_name(GC_PAUSE_YOUNG, "Young");
    trace((struct gc_marking){.partial = true, .more_roots = trace_logged_slots}, false);

    gc_count("promoted_bytes", gc_lines_census.used - before.used);
    policy_after_young(&before, allocated);
}

static void clear_marks(void) {
    gc_phase("Clear Marks");
    gc_marks_clear(gc_blocks_extent());
    gc_slot_log_replay(NULL, NULL);
}

static void empty_candidates(bool clear_soft) {
    clear_marks();
    struct gc_marking marking = {.clear_soft = clear_soft, .workers = 1, .watch = sticky_marks};
    evacuation_trace(&marking, false, 0);
    sweep();
}

static void collect_all(const struct gc_request *request) {
    size_t room = gc_less(gc_blocks_free_bytes(), gc_lines_headroom());
    bool has_candidates =
        gc_lines_are_fragmented() &&
        gc_lines_choose_candidates(room, GC_CANDIDATE_PERCENT) >= GC_WORTHWHILE_GAIN;
    clear_marks();
    trace((struct gc_marking){.clear_soft = request->clear_soft}, has_candidates);
    gc_lines_make_room(request, !has_candidates, empty_candidates);
    policy_after_full();
}

static enum gc_effort collect(const struct gc_request *request) {
    gc_lines_note_request(request, gc_blocks_space.used - gc_lines_census.used);
    bool full = request->effort > GC_EFFORT_ORDINARY || policy_plan.full || !sticky_marks;
    if (full)
        collect_all(request);
    else
        collect_young();
    gc_count("free_line_bytes", gc_lines_census.in_free_lines);
    gc_count("free_block_bytes", gc_lines_census.in_free_blocks);
    return full ? GC_EFFORT_COMPLETE : GC_EFFORT_ORDINARY;
}

static bool start(struct gc_error *error) {
    if (!gc_lines_start((struct gc_lines_mode){0}, error))
        return false;
    policy_start(sticky_marks);
    gc_slot_log_start();
    gc_slot_log_bound(GC_FULL_LOG_KEEPS_BITS);
    if (sticky_marks)
        gc_barrier_add(barrier());
    return true;
}

static const struct gc_collector immix = {
    .name = "immix",
    .summary = "Generational mark-region with opportunistic evacuation",
    .options = (const struct gc_option[]){{"StickyMarks", .flag = &sticky_marks,
                                           .help = "do young collections (default: on)"},
                                          {.group = gc_lines_options},
                                          {0}},
    .mutator_state_size = sizeof(struct mutator_state),
    .pins = true,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .flush = flush,
    .survey = gc_lines_survey,
    .holds = gc_lines_may_hold,
};

GC_REGISTER_COLLECTOR(immix)
