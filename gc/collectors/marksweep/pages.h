// The pages of the heap: the size class that each serves, and those that wait for the sweep.
//
// Objects of one size that lie together leave holes that fit the next of that size. The class is
// no more than that advice: any object may lie in any page, and across the end of one.
#ifndef GCLAB_MARKSWEEP_PAGES_H
#define GCLAB_MARKSWEEP_PAGES_H

#include <gclab/blocks.h>

enum { PAGE_SIZE = 4096, PAGE_CLASSES = 64 };

bool pages_start(struct gc_error *error);

// After marking: frees the pages that have no marks, and has the others wait for the sweep.
void pages_begin_sweep(void);

// The rest is thread-safe. Each returns an empty range if there are no such pages.

// Takes free pages for a class, as gc_blocks_take does.
struct gc_range pages_take(unsigned size_class, size_t size, size_t reserve);

// These claim up to `most` adjacent pages that wait, for the caller to sweep: the lowest of one
// class, or the lowest of all.
struct gc_range pages_claim_of_class(unsigned size_class, size_t most);
struct gc_range pages_claim_any(size_t most);

bool pages_is_unswept(const void *address);

#endif
