// Step 1: allocate, and never collect.
#include <gclab/collector.h>

static struct gc_space heap = {.name = "Heap", .role = GC_SPACE_OLD};

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    heap.start = gc_heap.start;
    heap.capacity = heap.max = gc_settings.max_heap;
    gc_space_register(&heap);
    return true;
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    return gc_space_take(&heap, request->size, request->wanted);
}

static const struct gc_collector bump = {
    .name = "bump", .summary = "never collects", .start = start, .allocate = allocate};

GC_REGISTER_COLLECTOR(bump)
