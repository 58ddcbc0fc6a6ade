// The tracer: roots, the transitive closure, reference objects and weak roots, in Java's order.
// A collector says what reaching an object means. marks.h and evacuate.h are two tuned answers.
#ifndef GCLAB_TRACE_H
#define GCLAB_TRACE_H

#include "workers.h"

struct gc_tracer {
    // Marks or copies an object in `condemned`, and returns where it is now. The first time, it
    // passes that to gc_trace_push.
    gc_ref (*reach)(struct gc_worker *worker, gc_ref object);
    // Where an object in `condemned` is now, or GC_NULL if it has not been reached.
    gc_ref (*survivor)(gc_ref object);
    // Optional. Told of each field of the heap that the trace has made point to a condemned
    // object's survivor, and of each that links a pending reference; for remembered sets.
    void (*remember)(struct gc_worker *worker, struct gc_slot *slot, gc_ref value);
    // Optional. Runs on each worker, and passes more slots to gc_trace_slot.
    void (*more_roots)(struct gc_worker *worker);
    // Optional. Empties the worker's stack, in place of the general loop.
    void (*drain)(struct gc_worker *worker);

    // Objects outside it are taken to be live and are not scanned. Empty means the whole heap.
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
    gc_stack_push(&worker->tasks, object);
}

// Reaches what a slot points to, and updates the slot. It is a gc_slot_visitor.
void gc_trace_slot(struct gc_slot *slot, void *worker);

// ---- For loops that take the place of the general one

// A task is an object, or a span of an array's elements, so that workers can share a large array.
enum { GC_SPAN_SHIFT = 33, GC_SPAN_SLOTS = 128 };

GC_INLINE bool gc_task_is_span(uint64_t task) {
    return task >> GC_SPAN_SHIFT;
}

// With a count of zero, it stands for the one slot.
GC_INLINE uint64_t gc_span(const struct gc_slot *first, uint64_t count) {
    return count << GC_SPAN_SHIFT | (uintptr_t)first / sizeof *first;
}

GC_INLINE struct gc_slot *gc_span_start(uint64_t span) {
    return (struct gc_slot *)(span % (1ULL << GC_SPAN_SHIFT) * sizeof(struct gc_slot));
}

void gc_push_elements(struct gc_stack *tasks, gc_ref array);
// Puts back all but the first GC_SPAN_SLOTS slots at most, and returns how many those are.
size_t gc_split_span(struct gc_stack *tasks, uint64_t span);

// Traces what a special type's `ref_map` leaves out: distant fields, the referent and the owner.
void gc_trace_special(struct gc_worker *worker, gc_ref object);

// ---- For collectors that drive a trace of their own

// Whether a reference object's referent is set, and is to be left for gc_trace_finish to judge.
// If not, it is traced like any field.
bool gc_referent_is_weak(gc_ref reference, bool clear_soft);

// The end of gc_trace: drains worker 0's stack, settles the references on all the workers'
// `discovered` stacks (tracing from those that need finalizing), and updates or clears the weak
// roots. A reference may have been discovered twice, or cleared since.
void gc_trace_finish(const struct gc_tracer *tracer);

#endif
