// Generation scavenging (Ungar, 1984), as HotSpot's Serial and Serial Old do it.
//
// Most objects die young. So new ones go to Eden, and a minor collection copies the few that are
// reachable, with those in one survivor space, to the other survivor space. Each copy adds one to
// an object's age, and an object that is old enough, or does not fit, is promoted to the old space.
// When that has no room, a major collection marks and compacts the whole heap.
//
// Invariant: each slot of an old object that refers to a young one lies on a dirty card. A minor
// collection therefore takes the dirty cards as roots, and looks at no other old object.
#include <gclab/generations.h>

enum { ONE_WORKER = 1 };

static enum gc_effort collect(const struct gc_request *request) {
    if (gc_minor_will_do(request)) {
        bool promotion_failed = gc_collect_minor(ONE_WORKER).kept > 0;
        if (!promotion_failed) {
            gc_generations_resize(gc_default_sizes(gc_capacity_after_minor()), request);
            return GC_EFFORT_ORDINARY;
        }
        gc_pause_cause("Promotion Failed");
    }
    enum gc_effort effort = gc_collect_major(request, ONE_WORKER);
    gc_generations_resize(gc_default_sizes(gc_capacity_after_major(request)), request);
    return effort;
}

static bool start(struct gc_error *error) {
    gc_young.remembering = GC_REMEMBER_BY_CARDS;
    return gc_generations_start(error);
}

static const struct gc_collector generational = {
    .name = "generational",
    .summary = "Eden and two survivors over a compacted old space (the default)",
    .selector = "UseSerialGC",
    .options = gc_young_options,
    .barriers = GC_BARRIER_CARDS,
    .start = start,
    .allocate = gc_generations_allocate,
    .retire_buffer = gc_generations_retire_buffer,
    .collect = collect,
};

GC_REGISTER_COLLECTOR(generational)
