// Tasks: the work that a trace has found and has yet to do. They wait on a worker's stack.
#ifndef GCLAB_TASK_H
#define GCLAB_TASK_H

#include "workers.h"

enum gc_task_kind {
    // An object that has been reached, and whose fields are yet to be traced.
    GC_TASK_OBJECT = 0,
    // A run of an array's elements. Workers share a large array by splitting it.
    GC_TASK_SPAN = 1,
    // Those fields of an object that its type's `ref_map` leaves out.
    GC_TASK_SPECIAL = 2,
    // The slots of one part of the heap that the tuned loop has set aside, to shorten its stack.
    GC_TASK_ZONE = 3,
    // One slot.
    GC_TASK_SLOT = 4,
};

// A task is one word, so that vector instructions can push several at once.
//
//     kind:3  a span's length:28  an object's reference, or a slot's address over four:33
//
// So the task for an object is just its reference, and only the task for a slot is negative.
struct gc_task {
    uint64_t bits;
};

enum { GC_TASK_KIND_SHIFT = 61, GC_TASK_LENGTH_SHIFT = 33 };
// The longest span, and the most that an array needs.
enum { GC_LONGEST_SPAN = 1 << 27, GC_SPANS_IN_ARRAY = UINT32_MAX / GC_LONGEST_SPAN + 1 };
// A span is split until it is no longer than this.
enum { GC_SPAN_SLOTS = 128 };

// ---- Making tasks

GC_INLINE struct gc_task gc_task_of_kind(enum gc_task_kind kind, uint64_t rest) {
    return (struct gc_task){(uint64_t)kind << GC_TASK_KIND_SHIFT | rest};
}

GC_INLINE struct gc_task gc_object_task(gc_ref object) {
    return gc_task_of_kind(GC_TASK_OBJECT, object);
}

GC_INLINE struct gc_task gc_special_task(gc_ref object) {
    return gc_task_of_kind(GC_TASK_SPECIAL, object);
}

GC_INLINE struct gc_task gc_slot_task(const struct gc_slot *slot) {
    return gc_task_of_kind(GC_TASK_SLOT, (uintptr_t)slot / sizeof *slot);
}

GC_INLINE struct gc_task gc_span_task(const struct gc_slot *first, uint64_t length) {
    GC_ASSERT(length <= GC_LONGEST_SPAN);
    return gc_task_of_kind(GC_TASK_SPAN,
                           length << GC_TASK_LENGTH_SHIFT | (uintptr_t)first / sizeof *first);
}

// ---- Reading them

GC_INLINE enum gc_task_kind gc_task_kind(struct gc_task task) {
    return (enum gc_task_kind)(task.bits >> GC_TASK_KIND_SHIFT);
}

// A quicker test for one kind, for the innermost loops.
GC_INLINE bool gc_task_is_slot(struct gc_task task) {
    return (int64_t)task.bits < 0;
}

GC_INLINE gc_ref gc_task_object(struct gc_task task) {
    GC_ASSERT(gc_task_kind(task) == GC_TASK_OBJECT || gc_task_kind(task) == GC_TASK_SPECIAL);
    return (gc_ref)task.bits;
}

// The multiplication pushes the kind out at the top.
GC_INLINE struct gc_slot *gc_task_slot(struct gc_task task) {
    GC_ASSERT(gc_task_kind(task) == GC_TASK_SLOT);
    return (struct gc_slot *)(task.bits * sizeof(struct gc_slot));
}

struct gc_span {
    struct gc_slot *first;
    size_t length;
};

// Returns the start of a span, at most GC_SPAN_SLOTS long, and pushes the rest again.
struct gc_span gc_split_span(struct gc_stack *tasks, struct gc_task task);

// ---- On a stack

GC_INLINE void gc_task_push(struct gc_stack *tasks, struct gc_task task) {
    gc_stack_push(tasks, task.bits);
}

GC_INLINE bool gc_task_pop(struct gc_stack *tasks, struct gc_task *task) {
    return gc_stack_pop(tasks, &task->bits);
}

// Pushes spans for all the elements of a reference array.
void gc_push_elements(struct gc_stack *tasks, gc_ref array);

// The same for a loop that keeps the stack's top to itself, and has made room for
// GC_SPANS_IN_ARRAY tasks. Returns the new top.
GC_INLINE uint64_t *gc_push_spans(uint64_t *top, struct gc_span elements) {
    for (size_t done = 0; done < elements.length; done += GC_LONGEST_SPAN) {
        size_t length = gc_min(elements.length - done, GC_LONGEST_SPAN);
        *top++ = gc_span_task(elements.first + done, length).bits;
    }
    return top;
}

#endif
