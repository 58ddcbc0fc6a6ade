// The tracer: roots, the transitive closure, reference objects and weak roots, in Java's order.
// A collector says what reaching an object means. marks.h and evacuate.h are two answers.
#ifndef GCLAB_TRACE_H
#define GCLAB_TRACE_H

#include "task.h"

struct gc_tracer {
    // Marks or copies an object in `condemned`, and returns where it is now. The first time, it
    // passes that to gc_trace_push.
    gc_ref (*reach)(struct gc_worker *worker, gc_ref object);
    // Where an object in `condemned` is now, or GC_NULL if it has not been reached. Like
    // `reach`, it runs on all the workers at once.
    gc_ref (*survivor)(gc_ref object);
    // Optional. Told of each field of the heap that the trace has made point to a condemned
    // object's survivor, and of each that links a pending reference; for remembered sets.
    // It too runs on all the workers at once.
    void (*remember)(struct gc_worker *worker, struct gc_slot *slot, gc_ref value);
    // Optional. Runs on each worker, and passes more slots to gc_trace_slot.
    void (*more_roots)(struct gc_worker *worker);
    // Optional. Empties the worker's stack, in place of the plain loop. See batches.h.
    void (*drain)(struct gc_worker *worker);

    // The part of the heap that is being collected. Objects outside it are taken to be live and are
    // not scanned. Empty means the whole heap.
    struct gc_range condemned;
    // Some live objects will not be reached, so the owners of types are roots.
    bool partial;
    bool clear_soft;
    // Zero means one.
    unsigned workers;
    // The name of the phase; "Trace" if null.
    const char *phase;
};

// Only in a pause.
void gc_trace(const struct gc_tracer *tracer);

// Has the object scanned later.
GC_INLINE void gc_trace_push(struct gc_worker *worker, gc_ref object) {
    gc_task_push(&worker->tasks, gc_object_task(object));
}

// Reaches what a slot points to, and updates the slot. It is a gc_slot_visitor.
void gc_trace_slot(struct gc_slot *slot, void *worker);

// For `more_roots`: works off what it has pushed so far, while that is still in the cache.
void gc_trace_drain(struct gc_worker *worker);

// ---- Special objects: those with an owner, a referent or distant fields

// Whether a reference object's referent is set, and must not be kept alive by it. If not, the
// referent is traced like any field.
GC_INLINE bool gc_referent_is_weak(gc_ref reference, bool clear_soft) {
    const struct gc_layout *layout = &gc_type_details[gc_type_of(reference)].layout;
    if (layout->strength == GC_STRONG || (layout->strength == GC_SOFT && !clear_soft))
        return false;
    if (layout->strength == GC_FINAL && gc_slot_get(gc_slot_at(reference, layout->done_offset)))
        return false;
    return gc_slot_get(gc_slot_at(reference, layout->referent_offset)) != GC_NULL;
}

// How every trace treats what `ref_map` leaves out. The distant fields go to `visit_field`, and so
// does a referent that is not weak. The root that holds the type's owner goes to `visit_owner`,
// unless that is null. Returns whether there is a weak referent. If so the caller *discovers* the
// object: it notes it down, to see at the end of the trace whether the referent has survived.
GC_INLINE bool gc_scan_special(gc_ref object, bool clear_soft, gc_slot_visitor *visit_field,
                               gc_slot_visitor *visit_owner, void *context) {
    gc_for_each_distant_slot(object, visit_field, context);
    struct gc_slot *referent = gc_referent_slot(object);
    bool is_weak = referent && gc_referent_is_weak(object, clear_soft);
    if (referent && !is_weak)
        visit_field(referent, context);
    struct gc_slot *owner = visit_owner ? gc_owner_slot(object) : NULL;
    if (owner)
        visit_owner(owner, context);
    return is_weak;
}

// The same for the trace that is under way, for a `drain` that meets a special object.
void gc_trace_special(struct gc_worker *worker, gc_ref object);

// ---- For collectors that drive a trace of their own

// The end of gc_trace: drains worker 0's stack, settles the references on all the workers'
// `discovered` stacks (tracing from those that need finalizing), and updates or clears the weak
// roots. A reference may have been discovered twice, or cleared since.
void gc_trace_finish(const struct gc_tracer *tracer);

#endif
