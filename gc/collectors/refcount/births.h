// The objects allocated since the last pause: the zero count table of deferred counting.
//
// Most of them die there, so the memory of the small ones stays in a pool, to be handed out again
// as it is. Only what demand leaves over goes back to the arena.
#ifndef GCLAB_REFCOUNT_BIRTHS_H
#define GCLAB_REFCOUNT_BIRTHS_H

#include <gclab/collector.h>

// After arena_start.
void births_start(void);

// Returns room for one object, or GC_NULL, and stocks the mutator with cells of its size.
// Thread-safe.
gc_ref births_allocate(struct gc_mutator *mutator, size_t size);
// Takes back the mutator's cells. Thread-safe.
void births_flush(struct gc_mutator *mutator);
// The bytes handed out since births_settle.
size_t births_bytes(void);

// The rest is for pauses.

void births_for_each(void (*visit)(gc_ref object));
// Frees the new objects that have not become residents, and forgets the others.
void births_settle(void);
// Frees an object that had become one.
void births_free(gc_ref object, size_t size);
// Gives all the memory that waits for new objects back to the heap.
void births_release(void);

#endif
