// What the barrier_*.c plug-ins share: a nursery over two halves, which takes as roots just those
// old slots that the plug-in's barrier has recorded. So each is only right if its barrier is run.
#include "../../../examples/tutorial/copy.h"

#include <pthread.h>

// The plug-in defines these three. The last is for the pause, after all the questions.
static void add_barrier(void);
static bool is_recorded(gc_ref object, const struct gc_slot *slot);
static void forget_all(void);

static struct gc_space young = {.name = "Nursery", .role = GC_SPACE_EDEN};
static struct gc_bounds young_bounds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// The old objects that a minor collection began with.
static struct gc_range scanned;

// Zeroes a table from gc_side_table_new(shift, 1).
static inline void clear_table(void *table, unsigned shift) {
    memset((char *)table + ((uintptr_t)gc_heap.start >> shift), 0, gc_range_size(gc_heap) >> shift);
}

static bool start(struct gc_error *error) {
    size_t size = gc_settings.max_heap, half = gc_round_down(size / 16 * 7, GC_GRAIN);
    if (!gc_heap_reserve(size, error))
        return false;
    place(current, 0, half);
    place(reserve, half, half);
    place(&young, 2 * half, size - 2 * half);
    young_bounds = gc_bounds_of((struct gc_range){young.start, gc_heap.end});
    add_barrier();
    return true;
}

// Everything has to fit one half. A large object is old from the start.
static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    pthread_mutex_lock(&lock);
    size_t size = request->size, spare = gc_space_free(current) - young.used;
    struct gc_range room = {0};
    if (size <= spare)
        room = size > young.capacity / 4
                   ? gc_space_take(current, size, size)
                   : gc_space_take(&young, size, gc_min(request->wanted, spare));
    pthread_mutex_unlock(&lock);
    return room;
}

static uint32_t initial_bits(gc_ref object) {
    return gc_bounds_have(young_bounds, object) ? 0 : GC_WATCHED_BIT;
}

struct scan {
    struct gc_worker *worker;
    gc_ref object;
};

static void trace_if_recorded(struct gc_slot *slot, void *context) {
    const struct scan *scan = context;
    if (is_recorded(scan->object, slot))
        gc_trace_slot(slot, scan->worker);
}

static void trace_recorded(struct gc_worker *worker) {
    for (char *at = scanned.start; at < scanned.end; at += gc_object_size(gc_ref_at(at))) {
        gc_for_each_slot(gc_ref_at(at), trace_if_recorded, &(struct scan){worker, gc_ref_at(at)});
        gc_set_type_word(gc_ref_at(at), gc_type_word(gc_ref_at(at)) | GC_WATCHED_BIT);
    }
}

static enum gc_effort collect(const struct gc_request *request) {
    enum gc_effort effort = request->effort;
    if (effort == GC_EFFORT_ORDINARY && gc_space_free(current) > young.capacity) {
        gc_pause_name(GC_PAUSE_YOUNG, "Young");
        scanned = gc_space_used(current);
        gc_trace(&(struct gc_tracer){.reach = copy,
                                     .survivor = gc_forwarded,
                                     .more_roots = trace_recorded,
                                     .condemned = gc_space_used(&young),
                                     .partial = true});
    } else {
        collect_all(request);
        effort = gc_max(effort, GC_EFFORT_COMPLETE);
    }
    forget_all();
    gc_space_truncate(&young, 0);
    return effort;
}

static const struct gc_collector with_barrier = {.name = "with-barrier",
                                                 .summary = "a nursery that rests on one barrier",
                                                 .start = start,
                                                 .allocate = allocate,
                                                 .initial_bits = initial_bits,
                                                 .collect = collect};

GC_REGISTER_COLLECTOR(with_barrier)
