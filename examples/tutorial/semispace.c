// Step 2: when one half is full, copy what is reachable into the other.
#include "copy.h"

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    place(current, 0, gc_settings.max_heap / 2);
    place(reserve, current->capacity, current->capacity);
    return true;
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    return gc_space_take(current, request->size, request->wanted);
}

static enum gc_effort collect(const struct gc_request *request) {
    collect_all(request);
    return gc_max(request->effort, GC_EFFORT_COMPLETE);
}

static const struct gc_collector semispace = {.name = "semispace",
                                              .summary = "two halves",
                                              .start = start,
                                              .allocate = allocate,
                                              .collect = collect};

GC_REGISTER_COLLECTOR(semispace)
