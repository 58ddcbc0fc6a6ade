// Step 3: new objects start in a nursery, which is collected on its own.
#include "copy.h"

#include <pthread.h>

static unsigned nursery_percent = 12;
static struct gc_space young = {.name = "Nursery", .role = GC_SPACE_EDEN};
static struct gc_stack remembered;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool start(struct gc_error *error) {
    size_t size = gc_settings.max_heap;
    if (!gc_heap_reserve(size, error))
        return false;
    size_t half = gc_round_down(size / 200 * (100 - nursery_percent), GC_CARD_SIZE);
    place(current, 0, half);
    place(reserve, half, half);
    place(&young, 2 * half, size - 2 * half);
    return true;
}

// The write barrier. It runs only for watched objects: old ones, until their first store.
static void remember(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    (void)mutator, (void)slot;
    pthread_mutex_lock(&lock);
    gc_set_type_word(object, gc_type_word(object) & ~GC_WATCHED_BIT);
    gc_stack_push(&remembered, object);
    pthread_mutex_unlock(&lock);
}

// Everything has to fit one half, in case it all survives. A large object is old from the start.
static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    struct gc_range room = {0};
    pthread_mutex_lock(&lock);
    size_t size = request->size, spare = gc_space_free(current) - young.used;
    if (size <= spare && size <= young.capacity / 4) {
        room = gc_space_take(&young, size, gc_min(request->wanted, spare));
    } else if (size <= spare) {
        room = gc_space_take(current, size, size);
        gc_stack_push(&remembered, gc_ref_at(room.start));
    }
    pthread_mutex_unlock(&lock);
    return room;
}

static void trace_remembered(struct gc_worker *worker) {
    for (uint64_t object; gc_stack_pop(&remembered, &object);) {
        gc_for_each_slot(object, gc_trace_slot, worker);
        gc_set_type_word(object, gc_type_word(object) | GC_WATCHED_BIT);
    }
}

static enum gc_effort collect(const struct gc_request *request) {
    bool minor = request->effort == GC_EFFORT_ORDINARY && gc_space_free(current) > young.capacity;
    if (minor) {
        gc_pause_name(GC_PAUSE_YOUNG, "Young");
        gc_trace(&(struct gc_tracer){.reach = copy,
                                     .survivor = gc_forwarded,
                                     .more_roots = trace_remembered,
                                     .condemned = {young.start, gc_heap.end},
                                     .partial = true});
    } else {
        gc_stack_free(&remembered);
        collect_all(request);
    }
    gc_space_truncate(&young, 0);
    return minor ? GC_EFFORT_ORDINARY : gc_max(request->effort, GC_EFFORT_COMPLETE);
}

static const struct gc_collector nursery = {
    .name = "nursery",
    .summary = "a nursery over two halves",
    .options = (const struct gc_option[]){{"NurseryPercent", .number = &nursery_percent, .min = 1,
                                           .max = 30, .help = "the nursery's share of the heap"},
                                          {0}},
    .barriers = GC_BARRIER_WATCHED_STORES,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .before_store = remember};

GC_REGISTER_COLLECTOR(nursery)
