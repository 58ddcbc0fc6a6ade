// Running totals for the embedder. They take no lock, so that a crash report can read them.
#include "core.h"

static struct totals { _Atomic uint64_t count, nanoseconds; } totals[GC_PAUSE_OTHER + 1];

static struct history {
    _Atomic size_t peak, before_collection, after_collection;
} history[GC_MAX_SPACES];

static const char *_Atomic cause;

void core_count_pause(const struct gc_pause_event *pause) {
    cause = pause->cause;
    totals[pause->scope].count++;
    totals[pause->scope].nanoseconds += pause->duration_ns;
    for (unsigned i = 0; i < pause->space_count; i++) {
        const struct gc_space_change *space = &pause->spaces[i];
        history[i].peak = gc_max(history[i].peak, gc_max(space->before, space->after));
        history[i].before_collection = space->before;
        history[i].after_collection = space->after;
    }
}

const char *gc_latest_cause(void) {
    return cause;
}

size_t gc_used_before_collection(unsigned space) {
    return history[space].before_collection;
}

void gc_reset_peak(unsigned space) {
    history[space].peak = 0;
}

static struct gc_pause_totals totals_of(enum gc_pause_scope scope) {
    return (struct gc_pause_totals){totals[scope].count, totals[scope].nanoseconds};
}

// Sizes that are read in the middle of a pause may not add up, so each is held within the next.
void gc_read_statistics(struct gc_statistics *statistics) {
    size_t max = gc_settings.max_heap, capacity = gc_min(core_capacity(), max);
    *statistics = (struct gc_statistics){.collector = core_collector ? core_collector->name : NULL,
                                         .phase = core_phase,
                                         .used = gc_min(core_used(), capacity),
                                         .capacity = capacity,
                                         .initial = gc_settings.initial_heap,
                                         .max = max,
                                         .allocated_bytes = core_allocated_bytes,
                                         .whole_heap_traces = core_whole_heap_traces,
                                         .young = totals_of(GC_PAUSE_YOUNG),
                                         .full = totals_of(GC_PAUSE_FULL),
                                         .other = totals_of(GC_PAUSE_OTHER)};
    for (unsigned i = 0; gc_space_at(i); i++) {
        const struct gc_space *space = gc_space_at(i);
        statistics->space_count = i + 1;
        struct gc_space_usage *usage = &statistics->spaces[i];
        *usage = (struct gc_space_usage){space->name, space->role, .used = space->used,
                                         .used_after_collection = history[i].after_collection};
        usage->capacity = gc_max(space->capacity, usage->used);
        usage->max = gc_max(space->max, usage->capacity);
        usage->peak = gc_max(history[i].peak, usage->used);
    }
}
