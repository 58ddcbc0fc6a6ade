// A jemalloc arena whose extents are blocks of the heap. One thread at a time may use it.
#ifndef GCLAB_REFCOUNT_ARENA_H
#define GCLAB_REFCOUNT_ARENA_H

#include <gclab/collector.h>

bool arena_start(struct gc_error *error);
// Returns GC_NULL when the heap is full.
gc_ref arena_allocate(size_t size);
void arena_free(gc_ref object, size_t size);
// Gives the memory that jemalloc caches back to the heap, so that any size can have it.
void arena_flush(void);

#endif
