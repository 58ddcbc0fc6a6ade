// The one way to watch the heap: logs, the event stream, the verifier and profiles are listeners.
#ifndef GCLAB_LISTENER_H
#define GCLAB_LISTENER_H

#include <sys/types.h>

#include "collector.h"

enum { GC_MAX_PHASES = 16, GC_MAX_COUNTERS = 16, GC_MAX_COLLECTOR_THREADS = 1024 };

// Times are those of gc_now.
struct gc_start_event {
    const char *collector;
    size_t heap_initial, heap_max;
    unsigned gc_threads;
    // CLOCK_MONOTONIC at time zero.
    uint64_t clock_ns;
};

struct gc_figure {
    const char *name;
    uint64_t value;
};

// Stalls are pauses too, of kind "Stall".
struct gc_pause_event {
    uint64_t id;
    enum gc_pause_scope scope;
    const char *kind, *cause;
    // What `collect` returned; GC_EFFORT_NONE for other pauses.
    enum gc_effort effort;
    uint64_t start_ns, duration_ns, cpu_ns, safepoint_ns;
    // Running totals.
    uint64_t mutator_gc_ns, allocated_bytes;
    size_t used_before, used_after, capacity;
    unsigned space_count, phase_count, counter_count;
    struct gc_space_change {
        const char *name;
        size_t before, after, capacity;
    } spaces[GC_MAX_SPACES];
    // A phase's value is its duration.
    struct gc_figure phases[GC_MAX_PHASES], counters[GC_MAX_COUNTERS];
    // The part of `cpu_ns` that was spent in jobs which workers can share.
    uint64_t shared_ns;
};

struct gc_concurrent_event {
    uint64_t id;
    const char *name;
    uint64_t start_ns, duration_ns, cpu_ns;
    // The part of `cpu_ns` that workers can share.
    uint64_t shared_ns;
};

// A gc_with_world_stopped. Its time is also in `mutator_gc_ns` or in a stall.
struct gc_stop_event {
    uint64_t start_ns, duration_ns, safepoint_ns;
};

struct gc_end_event {
    uint64_t time_ns, allocated_bytes, mutator_gc_ns, concurrent_cpu_ns;
    size_t metadata_peak_bytes;
};

// Any member may be null.
struct gc_listener {
    const struct gc_option *options;
    // Runs once the collector has started. A listener that sets `*wanted` gets the rest.
    bool (*start)(const struct gc_start_event *event, bool *wanted, struct gc_error *error);

    // The world is stopped and buffers are retired. The event is filled in as far as it is known.
    void (*before_pause)(const struct gc_pause_event *event);
    void (*after_pause)(const struct gc_pause_event *event);

    // These four come one at a time, and none after `end`. A pause comes once it is over, after
    // the notes made in it.
    void (*pause)(const struct gc_pause_event *event);
    void (*concurrent)(const struct gc_concurrent_event *event);
    void (*note)(uint64_t id, uint64_t time_ns, const char *text);
    void (*end)(const struct gc_end_event *event);

    // These come from running mutators, at once. Wanting them turns the fast paths off.
    // The first needs the second, and may reach a safepoint.
    void (*before_allocation)(struct gc_mutator *mutator);
    void (*allocated)(struct gc_mutator *mutator, gc_ref object, size_t size);
    void (*stored)(struct gc_mutator *mutator, size_t slot_count);

    // Comes with each gc_report_out_of_memory, in turn with `pause` and its kin.
    void (*out_of_memory)(uint64_t time_ns);
    // So does this, with each gc_with_world_stopped.
    void (*stop)(const struct gc_stop_event *event);
};

#define GC_REGISTER_LISTENER(descriptor)                                                           \
    __attribute__((constructor)) static void gc_register_##descriptor(void) {                      \
        gc_register_listener(&(descriptor));                                                       \
    }

// Before gc_start.
void gc_register_listener(const struct gc_listener *listener);

// The registered spaces in order; null past the last.
const struct gc_space *gc_space_at(size_t index);
// The collector's `survey` and `holds`, or their defaults. Only while the world is stopped.
void gc_survey_heap(gc_survey_visitor *visit, void *context);
bool gc_heap_holds(gc_ref object);

// The kernel's ids of the collector's own threads, in the order in which they began; 0 past the
// last.
pid_t gc_collector_thread_at(size_t index);

// For an embedder that compiles its program: how long that has taken in all. The event stream's
// `end` passes it on, so it comes before gc_finish.
void gc_report_compile_time(uint64_t nanoseconds);

// Asks the embedder. The text is empty if it cannot say.
void gc_describe_site(struct gc_mutator *mutator, char *text, size_t size);

#endif
