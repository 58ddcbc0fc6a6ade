// Allocates and never collects, as HotSpot's Epsilon does (JEP 318). It is the baseline: what a
// program costs with no collection and no barrier, in a heap that holds all that it ever allocates.
#include <gclab/collector.h>
#include <pthread.h>

static struct gc_space heap = {.name = "heap", .role = GC_SPACE_OLD};

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    heap.start = gc_heap.start;
    heap.max = gc_settings.max_heap;
    gc_space_resize(&heap, gc_settings.initial_heap);
    gc_space_register(&heap);
    return true;
}

// Returns false if the object can never fit.
static bool grow(size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t needed = heap.used + size;
    if (needed > heap.capacity && needed <= heap.max)
        gc_space_resize(&heap, gc_size_heap(heap.capacity, needed));
    pthread_mutex_unlock(&lock);
    return needed <= heap.max;
}

static struct gc_range allocate(struct gc_mutator *mutator,
                                const struct gc_allocation *allocation) {
    (void)mutator;
    struct gc_range memory;
    do
        memory = gc_space_take(&heap, allocation->size, allocation->wanted);
    while (!memory.start && grow(allocation->size));
    return memory;
}

static const struct gc_collector none = {
    .name = "none",
    .summary = "Allocates and never collects: the baseline",
    .selector = "UseEpsilonGC",
    .start = start,
    .allocate = allocate,
};

GC_REGISTER_COLLECTOR(none)
