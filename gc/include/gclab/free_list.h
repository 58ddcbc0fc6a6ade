// Free memory, kept on one list for each size class (segregated fits).
//
// There is a class for every size up to GC_MAX_CELL_SIZE, and four for each power of two above it.
// Sweeping turns each run of unmarked words into one chunk, so dead neighbours coalesce and are
// never read. Chunks are formatted as fillers, so a walk from object to object can cross them.
//
// A zeroed gc_free_list is empty. It is not thread-safe: keep one for each thread, or lock it.
#ifndef GCLAB_FREE_LIST_H
#define GCLAB_FREE_LIST_H

#include "marks.h"

enum { GC_SIZE_CLASSES = 192 };

struct gc_free_list {
    gc_ref first[GC_SIZE_CLASSES];
    // A bit for each class whose list is not empty.
    uint64_t stocked[GC_SIZE_CLASSES / 64];
    size_t bytes;
};

void gc_free_list_add(struct gc_free_list *list, struct gc_range chunk);

// Adds every run of unmarked words in the range, and returns the bytes in them.
size_t gc_free_list_sweep(struct gc_free_list *list, struct gc_range range);

// Chunks that a thread gathers by itself, so that it need lock a shared list only for a moment. A
// zeroed one is empty.
struct gc_free_batch {
    struct gc_free_list list;
    gc_ref last[GC_SIZE_CLASSES];
};

// The chunk is not empty.
void gc_free_batch_add(struct gc_free_batch *batch, struct gc_range chunk);
// Takes over all the chunks, in a time that does not depend on their number. It ends the batch.
void gc_free_list_add_batch(struct gc_free_list *list, const struct gc_free_batch *batch);

// Takes up to `wanted` bytes but no fewer than `size` from the smallest class that has them, or
// returns an empty range. The rest of a larger chunk goes back on its list. It takes constant time,
// so it may overlook a chunk that is less than a quarter larger than `size`.
struct gc_range gc_free_list_take(struct gc_free_list *list, size_t size, size_t wanted);

// The size of the largest chunk. With `bytes`, it measures fragmentation.
size_t gc_free_list_largest(const struct gc_free_list *list);

void gc_free_list_visit(const struct gc_free_list *list,
                        void (*visit)(struct gc_range chunk, void *context), void *context);

// For a check function (verify.h): aborts unless the list is sound.
void gc_free_list_check(const struct gc_free_list *list);

#endif
