// A jemalloc arena whose extents are blocks of the heap. One thread at a time may use it.
#ifndef GCLAB_REFCOUNT_ARENA_H
#define GCLAB_REFCOUNT_ARENA_H

#include <gclab/collector.h>

// Each size is rounded up to a multiple of the grain, and each cell starts on one.
enum { ARENA_GRAIN = 16, ARENA_PAGE = 4096, ARENA_CELLS_IN_PAGE = ARENA_PAGE / ARENA_GRAIN };

bool arena_start(struct gc_error *error);
// The size of the cell that an object gets. Cells of different sizes never share a page.
size_t arena_cell_size(size_t size);
// Returns GC_NULL when the heap is full.
gc_ref arena_allocate(size_t size);
void arena_free(gc_ref object, size_t size);
// Gives the memory that jemalloc caches back to the heap, so that any size can have it.
void arena_flush(void);

#endif
