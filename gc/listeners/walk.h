// A trace that leaves the heap and the collector as they are. Only while the world is stopped.
#ifndef GCLAB_WALK_H
#define GCLAB_WALK_H

#include <gclab/listener.h>

struct gc_walk {
    // May be null.
    void (*visit)(gc_ref object, size_t size, void *context);
    void *context;
    // Updates the slots that still lead to old copies, as a load barrier would.
    bool heals;
    size_t bytes;
    uint64_t *reached;
    struct gc_stack pending;
};

// Follows referents and the owners of types too, but not weak roots.
void gc_walk_run(struct gc_walk *walk);
bool gc_walk_reached(const struct gc_walk *walk, gc_ref object);
void gc_walk_free(struct gc_walk *walk);

// Behind a load barrier a slot may still point to where an object was.
static inline gc_ref gc_walk_resolve(gc_ref object) {
    bool has_barrier = gc_describe()->hooks[GC_ON_LOAD].count > 0;
    gc_ref copy = has_barrier ? gc_forwarded(object) : GC_NULL;
    return copy ? copy : object;
}

#endif
