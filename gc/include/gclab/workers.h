// The threads that share the work of a pause or of a concurrent phase, and the stacks that they
// keep it on.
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
// Puts all the items of one on top of the other.
void gc_stack_move(struct gc_stack *from, struct gc_stack *to);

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
    // Null in a pause. A worker that runs beside the mutators is one of them, and polls.
    struct gc_mutator *mutator;
    // Set while a worker of the same job is asking for tasks.
    atomic_bool *hungry;
};

// The `hungry` of a worker that belongs to no job, and so keeps all its tasks.
extern atomic_bool gc_never_hungry;

// The workers of pauses.
struct gc_worker *gc_worker_at(unsigned index);

// Runs `job` on this thread as worker 0, and on each of `count` - 1 others that wakes before it has
// returned there. So a job claims its work piece by piece. Only in a pause.
void gc_workers_run(unsigned count, void (*job)(struct gc_worker *worker, void *context),
                    void *context);

// Has up to `count` workers call `visit` once for each number below `piece_count`. Only in a pause.
void gc_workers_divide(unsigned count, size_t piece_count,
                       void (*visit)(size_t piece, void *context), void *context);

// gc_workers_run beside the mutators, with workers of its own, for one collector thread at a time.
// The job calls gc_poll(worker->mutator) often, and pauses come and go meanwhile: they see nothing
// of these workers' stacks. Returns how many workers took part. Safepoint.
unsigned gc_workers_run_concurrently(struct gc_mutator *self, unsigned count,
                                     void (*job)(struct gc_worker *worker, void *context),
                                     void *context);
// The processor time that the other workers of such jobs have taken so far. Any thread may ask.
uint64_t gc_concurrent_workers_cpu_time(void);

// One turn of a loop that waits for another thread to finish something short; `*tries` starts at
// zero. Use it and not sched_yield, which on a busy machine gives a whole time slice away.
void gc_back_off(unsigned *tries);

// Claims the next of `count` pieces from a counter that starts at zero.
GC_INLINE bool gc_claim(_Atomic size_t *counter, size_t count, size_t *piece) {
    *piece = atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
    return *piece < count;
}

void gc_worker_share(struct gc_worker *worker);

// A busy worker calls this between tasks.
GC_INLINE void gc_worker_offer(struct gc_worker *worker) {
    if (GC_UNLIKELY(atomic_load_explicit(worker->hungry, memory_order_relaxed)) &&
        gc_stack_size(&worker->tasks) > 1)
        gc_worker_share(worker);
}

// Refills an empty stack from the other workers. Returns false once all of them have run dry.
// Beside the mutators it is a safepoint.
bool gc_worker_steal(struct gc_worker *worker);

#endif
