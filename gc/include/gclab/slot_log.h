// A field-logging barrier's record: which slots have been written since the last pause, each once,
// and what they held then.
#ifndef GCLAB_SLOT_LOG_H
#define GCLAB_SLOT_LOG_H

#include "barriers.h"
#include "workers.h"

// One mutator's part. A zeroed one is empty.
struct gc_slot_log {
    // An entry is 32 bits for the word that the slot lies in, and 32 for its value. That leaves no
    // bit to say which half of the word the slot is, so each half has a stack.
    struct gc_stack halves[2];
    // The groups of slot_bitmap.h that have been logged whole, with GC_NULL for values.
    struct gc_stack groups;
};

// After gc_heap_reserve.
void gc_slot_log_start(void);

// An entry is twice as long as its slot, so a program that only stores could make the log outgrow
// the heap. A collector on the pool of blocks.h can keep it to about a 64th of that, in two ways.
enum gc_full_log {
    GC_FULL_LOG_GROWS,
    // An ordinary collection comes at the next poll.
    GC_FULL_LOG_PAUSES,
    // Further slots get only their bit in the table, and the replay searches that. It then gives
    // GC_NULL for all the values.
    GC_FULL_LOG_KEEPS_BITS,
};

void gc_slot_log_bound(enum gc_full_log when_full);

// The log's table is all zero from a replay until the end of that pause. Meanwhile a collector may
// use this part of it, which has a bit for each word of the heap, if it leaves it zero again.
uint64_t *gc_slot_log_lend_table(void);

// Records the slot and its present value, unless some thread has. If every store is preceded by
// this, the value is the one that the last pause left.
void gc_slot_log_add(struct gc_slot_log *log, struct gc_slot *slot);

// The same for the elements that an array copy is about to write. The second is for a collector
// that has no use for the values, and may record GC_NULL in their place.
void gc_slot_log_add_range(struct gc_slot_log *log, struct gc_slot *first, size_t count);
void gc_slot_log_add_places(struct gc_slot_log *log, struct gc_slot *first, size_t count);

// For a barrier: whether the slot has been recorded.
struct gc_test gc_if_slot_is_logged(void);

GC_INLINE size_t gc_slot_log_bytes(const struct gc_slot_log *log) {
    return (gc_stack_size(&log->halves[0]) + gc_stack_size(&log->halves[1]) +
            gc_stack_size(&log->groups)) *
           sizeof(uint64_t);
}

// Hands a mutator's entries over, for gc_slot_log_replay. Thread-safe.
void gc_slot_log_flush(struct gc_slot_log *log);

typedef void gc_slot_log_visitor(struct gc_slot *slot, gc_ref old, void *context);

// Visits all the entries. A replay forgets them too, and its `visit` may be null. Only in a pause.
void gc_slot_log_peek(gc_slot_log_visitor *visit, void *context);
void gc_slot_log_replay(gc_slot_log_visitor *visit, void *context);
// A replay in two steps: any number of workers share the visits, and then one of them ends it.
void gc_slot_log_replay_shared(gc_slot_log_visitor *visit, void *context);
void gc_slot_log_end_replay(void);

#endif
