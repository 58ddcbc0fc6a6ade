// What deferred, coalescing reference counters have in common (Levanoni and Petrank, 2001): the
// barrier, the stacks of objects whose counts are to change, and an audit of the counts.
//
// An object has GC_WATCHED_BIT from its first count on. Until then its fields are not counted, so
// stores into it need no record.
#ifndef GCLAB_COUNTING_H
#define GCLAB_COUNTING_H

#include "slot_log.h"

// Adds the barrier for the first store into each slot of a counted object. The two functions, which
// are as in struct gc_barrier, add to the mutator's slot log.
void gc_counting_add_barrier(void (*store)(struct gc_mutator *mutator, gc_ref object,
                                           struct gc_slot *slot, gc_ref value),
                             void (*copy)(struct gc_mutator *mutator, struct gc_slot *first,
                                          size_t count));

// Pushes what the slot holds, unless that is GC_NULL. It is a gc_slot_visitor. A reference is also
// the task for its object, so the loop of batches.h can work the stack off.
GC_INLINE void gc_counting_push(struct gc_slot *slot, void *stack) {
    gc_ref value = gc_slot_get(slot);
    if (value)
        gc_stack_push(stack, value);
}

// After a trace: replaces each object with what `update` returns, and drops it if that is GC_NULL.
void gc_counting_update(struct gc_stack *objects, gc_ref (*update)(gc_ref object));
// An `update` that drops the objects without a mark.
gc_ref gc_counting_if_marked(gc_ref object);
// The stacks lie beside the heap, so one that a burst has made long is not kept for the next.
void gc_counting_release_if_long(struct gc_stack *empty);

// ---- The audit, for check functions

struct gc_audit {
    bool (*is_counted)(gc_ref object);
    // Passes the object of each reference that counts to `tally`.
    void (*recount)(void (*tally)(gc_ref object));
    // Checks each count against gc_counting_tally_of.
    void (*compare)(void);
};

void gc_counting_audit(const struct gc_audit *audit);
uint32_t gc_counting_tally_of(gc_ref object);

#endif
