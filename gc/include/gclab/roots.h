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

// The same for one mutator: in a pause, or in the operation of its handshake.
void gc_visit_mutator_roots(struct gc_mutator *mutator, struct gc_range range,
                            gc_slot_visitor *visit, void *context);

// A visit in pieces, which any number of threads may share. Set the first two, and zero the rest.
struct gc_root_cursor {
    unsigned kinds;
    struct gc_range range;
    _Atomic size_t next[4];
};

// Claims and visits one piece, a few mutators or a block of roots. Returns false if none was left.
//
// But for GC_ROOTS_MUTATORS, it also works beside the mutators, which may set or free a root at any
// moment. Then the visitor must expect any value, and change it only by compare-and-swap. Until
// the visit is over, barriers on GC_ON_ROOT_LOAD and GC_ON_WEAK_LOAD shade or copy what mutators
// read; setting and freeing a root need none.
bool gc_visit_next_roots(struct gc_root_cursor *cursor, gc_slot_visitor *visit, void *context);

// Whether the referent of `reference`, or the object of a weak root if that is GC_NULL, is dead but
// not yet cleared. A collector that clears them beside the mutators, as references.h does, answers
// this for gc_weak_root_is_cleared and gc_referent_is, which go through no barrier.
typedef bool gc_loss_test(gc_ref reference, gc_ref object);
// Set it in a pause, and to null at any time.
void gc_set_loss_test(gc_loss_test *is_lost);

// ---- Pinned arrays, for a collector whose descriptor has `pins`. They are roots as well.

// Only while the world is stopped. An array comes once for each pin.
void gc_for_each_pinned(void (*visit)(gc_ref array, void *context), void *context);

// ---- Pending references

// Makes `head` the first pending reference, and returns the former one, for the caller to link to.
// Only while the world is stopped.
gc_ref gc_swap_pending_references(gc_ref head);
// Puts a chain of references in front, at any time. Returns what it has set the last link to.
gc_ref gc_add_pending_references(gc_ref first, struct gc_slot *last_link);

#endif
