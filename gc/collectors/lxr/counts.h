// Counts of two bits, in a side table.
//
// An object has a count if the lines' map has it, and then there is at least one reference to it.
// So the table holds only the references beyond the first, and most objects never touch it. A count
// that reaches the table's largest value sticks there, and only a trace can free its object.
#ifndef GCLAB_LXR_COUNTS_H
#define GCLAB_LXR_COUNTS_H

#include <gclab/lines.h>

enum { LXR_STUCK = 3, LXR_COUNTS_IN_ENTRY = 32 };

// Two bits for each word of the heap. They are zero but at the start of a counted object.
extern uint64_t *lxr_counts;

void lxr_counts_start(void);

GC_INLINE uint64_t *lxr_count_entry(gc_ref object) {
    return &lxr_counts[object / LXR_COUNTS_IN_ENTRY];
}

GC_INLINE unsigned lxr_count_shift(gc_ref object) {
    return object % LXR_COUNTS_IN_ENTRY * 2;
}

GC_INLINE unsigned lxr_further_references(gc_ref object) {
    return __atomic_load_n(lxr_count_entry(object), __ATOMIC_RELAXED) >> lxr_count_shift(object) &
           LXR_STUCK;
}

GC_INLINE bool lxr_is_stuck(gc_ref object) {
    return lxr_further_references(object) == LXR_STUCK;
}

// Fetches what a change of the count may need. An object's children tend to lie next to it.
GC_INLINE void lxr_prefetch(gc_ref object) {
    enum { CACHE_LINE = 64 };
    __builtin_prefetch(gc_address(object), 1);
    __builtin_prefetch(gc_address(object) - CACHE_LINE, 1);
    __builtin_prefetch(gc_address(object) + CACHE_LINE, 1);
    __builtin_prefetch(lxr_count_entry(object), 1);
    __builtin_prefetch(&gc_lines_map[object / 64], 1);
}

// For an object that has a count. Only in a pause.
GC_INLINE void lxr_count_up(gc_ref object, bool alone) {
    uint64_t *entry = lxr_count_entry(object), seen = __atomic_load_n(entry, __ATOMIC_RELAXED);
    unsigned shift = lxr_count_shift(object);
    if (alone) {
        *entry = seen + ((uint64_t)((seen >> shift & LXR_STUCK) != LXR_STUCK) << shift);
        return;
    }
    while ((seen >> shift & LXR_STUCK) != LXR_STUCK &&
           !__atomic_compare_exchange_n(entry, &seen, seen + (1ULL << shift), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

// Returns false, and changes nothing, if the reference was the last one.
GC_INLINE bool lxr_count_down(gc_ref object, bool alone) {
    GC_ASSERT(gc_lines_map_has(object), "no count goes below zero");
    uint64_t *entry = lxr_count_entry(object), seen = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
    for (unsigned shift = lxr_count_shift(object);;) {
        unsigned further = seen >> shift & LXR_STUCK;
        if (further == 0 || further == LXR_STUCK)
            return further > 0;
        if (alone)
            *entry = seen - (1ULL << shift);
        if (alone || __atomic_compare_exchange_n(entry, &seen, seen - (1ULL << shift), true,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return true;
    }
}

// The rest is for one thread at a time.

GC_INLINE void lxr_set_further_references(gc_ref object, uint64_t further) {
    uint64_t *entry = lxr_count_entry(object);
    *entry ^= (further ^ lxr_further_references(object)) << lxr_count_shift(object);
}

// Frees the objects of a block that have a count but no mark, without reading them. Returns their
// bytes.
size_t lxr_counts_drop_unmarked(const char *block);
// Leaves no object with a count.
void lxr_counts_clear(void);

#endif
