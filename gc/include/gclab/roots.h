// The one registry of roots.
#ifndef GCLAB_ROOTS_H
#define GCLAB_ROOTS_H

#include "types.h"

enum {
    GC_ROOTS_MUTATORS = 1 << 0,
    // What gc_root_new holds, and the list of pending references.
    GC_ROOTS_GLOBAL = 1 << 1,
    GC_ROOTS_WEAK = 1 << 2,
    // The owners of types. They are weak in a trace of the whole heap, where instances keep them
    // alive, and strong in a partial one.
    GC_ROOTS_OWNERS = 1 << 3,
    GC_ROOTS_STRONG = GC_ROOTS_MUTATORS | GC_ROOTS_GLOBAL,
    GC_ROOTS_ALL = GC_ROOTS_STRONG | GC_ROOTS_WEAK | GC_ROOTS_OWNERS,
};

// Visits once each root of these kinds that points into `range`, which may be gc_heap. The visitor
// may change the root. Only while the world is stopped.
void gc_visit_roots(unsigned kinds, struct gc_range range, gc_slot_visitor *visit, void *context);

// Makes `head` the first pending reference, and returns the former one, for the caller to link to.
// Only while the world is stopped.
gc_ref gc_swap_pending_references(gc_ref head);

#endif
