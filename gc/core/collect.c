// Running pauses, and the policy for a heap that is full: how hard to collect, and when to give up.
#include <string.h>

#include "safepoint.h"

// A complete collection is futile if it frees less than a fiftieth of the heap, the program had
// allocated less than that since the one before, and the program ran for under a tenth of that
// time. After FUTILE_LIMIT in a row, the program is out of memory.
enum { FUTILE_HEAP_PART = 50, FUTILE_TIME_PART = 10, FUTILE_LIMIT = 5 };
// Memory is no longer ample once a complete collection frees less than this part of a full heap.
enum { AMPLE_PART = 8 };

// About the latest complete collection, and the pauses since. Only a thread that has stopped the
// world changes these.
static uint64_t complete_end_ns, complete_allocated_bytes, paused_ns;
static _Atomic unsigned futile_count;
static bool memory_is_short;

static _Atomic uint64_t ended_count;
// The cause of a collection that a barrier has asked for since the last pause, or null.
static const char *_Atomic wanted_cause;

// Returns false, with the world running, if another thread's pause came first.
static bool try_stop_for_pause(struct mutator *self) {
    uint64_t ended_before = ended_count, wait_ns = core_close_gate(self, CORE_NO_LIMIT);
    if (ended_count != ended_before || !core_try_stop_world(self)) {
        core_open_gate();
        return false;
    }
    core_stop.critical_wait_ns = wait_ns;
    return true;
}

static void stop_for_pause(struct mutator *self) {
    while (!try_stop_for_pause(self))
        continue;
}

static void open_pause(struct gc_pause_event *pause, const char *cause, bool is_first,
                       bool forced) {
    core_flush_mutators();
    wanted_cause = NULL;
    core_pause_open(pause, cause, is_first ? core_stop.requested_ns : gc_now());
    core_sizing_pause_began(forced);
    if (is_first)
        pause->safepoint_ns = core_stop.wait_ns;
    if (is_first && core_stop.critical_wait_ns > 0)
        gc_count("critical_wait_ns", core_stop.critical_wait_ns);
    TELL_LISTENERS(before_pause, pause);
}

static void close_pause(struct gc_pause_event *pause) {
    core_sizing_pause_ended();
    core_pause_close();
    TELL_LISTENERS(after_pause, pause);
    core_count_pause(pause);
    paused_ns += gc_now() - pause->start_ns;
    if (core_embedder.after_collection)
        core_embedder.after_collection();
}

static void judge_progress(const struct gc_pause_event *pause, bool forced) {
    size_t freed = gc_less(pause->used_before, pause->used_after);
    size_t little = gc_settings.max_heap / FUTILE_HEAP_PART;
    // Work such as lazy sweeping is done between pauses, but is not the program's.
    uint64_t worked_ns = atomic_exchange(&core_mutator_work_ns, 0);
    uint64_t now = gc_now(), ran_ns = gc_less(now - complete_end_ns, paused_ns + worked_ns);
    bool at_limit = !forced && pause->capacity + little >= gc_settings.max_heap;
    bool futile = at_limit && freed < little &&
                  pause->allocated_bytes - complete_allocated_bytes < little &&
                  ran_ns < (now - complete_end_ns) / FUTILE_TIME_PART;
    futile_count = futile ? futile_count + 1 : 0;
    memory_is_short = at_limit && freed < pause->used_before / AMPLE_PART;
    complete_end_ns = now;
    paused_ns = 0;
    complete_allocated_bytes = pause->allocated_bytes;
}

// The pause is open.
static void collect(struct gc_pause_event *pause, enum gc_effort effort, size_t size,
                    bool wants_cycle) {
    struct gc_request request = {
        effort, .clear_soft = effort == GC_EFFORT_LAST_RESORT || (size && memory_is_short),
        .size = size <= gc_settings.max_heap ? size : 0, .wants_cycle = wants_cycle};
    pause->effort = gc_max(core_collector->collect(&request), effort);
    if (pause->effort >= GC_EFFORT_COMPLETE)
        gc_whole_heap_traced();
    close_pause(pause);
    if (pause->effort >= GC_EFFORT_COMPLETE)
        judge_progress(pause, size == 0);
}

static void end_pauses(struct gc_pause_event pauses[], unsigned count) {
    core_pause_time(&pauses[count - 1]);
    ended_count++;
    core_open_gate();
    core_resume_world();
    for (unsigned i = 0; i < count; i++)
        core_pause_report(&pauses[i]);
}

static bool is_thrashing(void) {
    return gc_settings.overhead_limit && futile_count >= FUTILE_LIMIT;
}

bool core_collect_for(struct mutator *self, struct gc_allocation *allocation,
                      struct gc_range *memory) {
    if (self->allocates_tentatively && gc_settings.overhead_limit &&
        futile_count + 1 >= FUTILE_LIMIT)
        return true;
    if (!try_stop_for_pause(self))
        return false;
    struct gc_pause_event pauses[GC_EFFORT_LAST_RESORT];
    bool possible = allocation->size <= gc_settings.max_heap;
    enum gc_effort effort = possible ? GC_EFFORT_ORDINARY : GC_EFFORT_LAST_RESORT;
    unsigned count = 0;
    for (;; effort = gc_min(allocation->after + 1, GC_EFFORT_LAST_RESORT)) {
        struct gc_pause_event *pause = &pauses[count++];
        open_pause(pause, "Allocation Failure", count == 1, !possible);
        collect(pause, effort, allocation->size, false);
        allocation->after = pause->effort;
        if (possible && !is_thrashing())
            *memory = core_collector->allocate(&self->fast, allocation);
        if (gc_range_size(*memory) > 0 || effort == GC_EFFORT_LAST_RESORT)
            break;
        core_pause_time(pause);
    }
    if (is_thrashing())
        gc_note("GC overhead limit exceeded: %u collections in a row freed little", futile_count);
    // The program needs a little room to handle the failure.
    if (gc_range_size(*memory) == 0)
        futile_count = 0;
    end_pauses(pauses, count);
    return true;
}

static void collect_stopped_world(enum gc_effort effort, bool wants_cycle, const char *cause) {
    struct gc_pause_event pause;
    open_pause(&pause, cause, true, true);
    collect(&pause, effort, 0, wants_cycle);
    end_pauses(&pause, 1);
}

static void collect_on_request(struct gc_mutator *self, enum gc_effort effort, bool wants_cycle,
                               const char *cause) {
    // Nothing may move under a critical region, and the caller cannot wait for its own to end.
    if (!core_collector->collect || mutator_of(self)->critical_depth > 0)
        return;
    stop_for_pause(mutator_of(self));
    collect_stopped_world(effort, wants_cycle, cause);
}

void gc_collect_at_next_poll(const char *cause) {
    wanted_cause = cause;
    gc_current_mutator()->poll = true;
}

void core_collect_if_wanted(struct mutator *self) {
    const char *cause = wanted_cause;
    if (cause && self->has_roots && self->critical_depth == 0 && !gc_world_is_stopped() &&
        try_stop_for_pause(self))
        collect_stopped_world(GC_EFFORT_ORDINARY, false, cause);
}

void gc_collect_with_effort(struct gc_mutator *self, enum gc_effort effort, const char *cause) {
    collect_on_request(self, effort, false, cause);
}

bool gc_collect_soon(struct gc_mutator *mutator, const char *cause) {
    if (core_collector->run_cycle) {
        core_collector->run_cycle(mutator, cause, false);
        return false;
    }
    if (!core_collector->cycle_is_running) {
        gc_collect_with_effort(mutator, GC_EFFORT_COMPLETE, cause);
        return true;
    }
    if (!core_collector->cycle_is_running())
        collect_on_request(mutator, GC_EFFORT_ORDINARY, true, cause);
    return false;
}

// For System.gc(). A critical region may be waiting for this very thread, so waiting for the region
// might never end. The program does not need the room, so after a second the collection is skipped.
static void collect_explicitly(struct gc_mutator *mutator, const char *cause) {
    enum { PATIENCE_NS = 1000000000 };
    bool may_collect = core_close_gate(mutator_of(mutator), PATIENCE_NS) < PATIENCE_NS;
    if (!may_collect)
        gc_note("%s is skipped: a critical region has not ended", cause);
    else if (!core_collector->run_cycle)
        gc_collect_with_effort(mutator, GC_EFFORT_COMPLETE, cause);
    core_open_gate();
    if (may_collect && core_collector->run_cycle)
        core_collector->run_cycle(mutator, cause, true);
}

void gc_collect(struct gc_mutator *mutator, const char *cause) {
    if (strcmp(cause, "System.gc()") != 0)
        gc_collect_with_effort(mutator, GC_EFFORT_COMPLETE, cause);
    else if (!gc_settings.disable_explicit && mutator_of(mutator)->critical_depth == 0)
        collect_explicitly(mutator, cause);
}

void gc_collect_last_resort(struct gc_mutator *mutator, const char *cause) {
    gc_collect_with_effort(mutator, GC_EFFORT_LAST_RESORT, cause);
}

void gc_run_pause(struct gc_mutator *self, const char *cause, void (*operation)(void *context),
                  void *context) {
    struct gc_pause_event pause;
    stop_for_pause(mutator_of(self));
    open_pause(&pause, cause, true, false);
    operation(context);
    close_pause(&pause);
    end_pauses(&pause, 1);
}
