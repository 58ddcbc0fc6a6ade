// The threads that share a pause's work, and the stacks that they keep it on.
//
// A worker's stack is private, so pushing and popping cost no atomics. A worker that runs dry asks
// for work, and the next busy one to notice gives up the older half of its stack.
#ifndef GCLAB_WORKERS_H
#define GCLAB_WORKERS_H

#include "types.h"

enum { GC_MAX_WORKERS = 64 };

// Grows as needed, and counts as metadata. A zeroed one is empty.
struct gc_stack {
    uint64_t *base, *top, *limit;
};

// Makes room for `count` more items.
void gc_stack_grow(struct gc_stack *stack, size_t count);
void gc_stack_free(struct gc_stack *stack);

GC_INLINE size_t gc_stack_size(const struct gc_stack *stack) {
    return (size_t)(stack->top - stack->base);
}

GC_INLINE void gc_stack_push(struct gc_stack *stack, uint64_t item) {
    if (GC_UNLIKELY(stack->top == stack->limit))
        gc_stack_grow(stack, 1);
    *stack->top++ = item;
}

GC_INLINE bool gc_stack_pop(struct gc_stack *stack, uint64_t *item) {
    if (stack->top == stack->base)
        return false;
    *item = *--stack->top;
    return true;
}

struct gc_worker {
    _Alignas(64) struct gc_stack tasks;
    // Reference objects whose referents were not traced.
    struct gc_stack discovered;
    unsigned index;
    // No other worker can be running, so nothing needs to be atomic.
    bool alone;
};

struct gc_worker *gc_worker_at(unsigned index);

// Runs `job` on this thread as worker 0, and on each of `count` - 1 others that wakes before it has
// returned there. So a job claims its work piece by piece. Only in a pause.
void gc_workers_run(unsigned count, void (*job)(struct gc_worker *worker, void *context),
                    void *context);

// Claims the next of `count` pieces from a counter that starts at zero.
GC_INLINE bool gc_claim(_Atomic size_t *counter, size_t count, size_t *piece) {
    *piece = atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
    return *piece < count;
}

extern atomic_bool gc_workers_hungry;
void gc_worker_share(struct gc_worker *worker);

// A busy worker calls this between tasks.
GC_INLINE void gc_worker_offer(struct gc_worker *worker) {
    if (GC_UNLIKELY(atomic_load_explicit(&gc_workers_hungry, memory_order_relaxed)) &&
        gc_stack_size(&worker->tasks) > 1)
        gc_worker_share(worker);
}

// Refills an empty stack from the other workers. Returns false once all of them have run dry.
bool gc_worker_steal(struct gc_worker *worker);

#endif
