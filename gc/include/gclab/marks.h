// The mark bitmap and the marker.
//
// There is a bit for each word of the heap, so a gc_ref is its own bit's index. The marker sets the
// bits of all of an object's words. A run of clear bits is therefore free memory, and a count of
// set bits is a live size: sweeping and compaction need not touch dead objects.
#ifndef GCLAB_MARKS_H
#define GCLAB_MARKS_H

#include "barriers.h"
#include "trace.h"

extern uint64_t *gc_marks;

// Makes the bitmap, after gc_heap_reserve.
void gc_marks_start(void);
// The same in a table that the collector supplies, as from gc_side_table_new(GC_CARD_SHIFT, 8).
void gc_marks_start_in(uint64_t *table);

GC_INLINE bool gc_is_marked(gc_ref object) {
    return __atomic_load_n(&gc_marks[object / 64], __ATOMIC_RELAXED) >> (object % 64) & 1;
}

// Whether any of up to 56 words is marked. Not while a marker is at work.
GC_INLINE bool gc_has_marks(gc_ref first, size_t words) {
    uint64_t bits;
    __builtin_memcpy(&bits, (const char *)gc_marks + first / 8, sizeof bits);
    return bits >> first % 8 & ((1ULL << words) - 1);
}

// gc_is_marked, for a barrier.
static inline struct gc_test gc_if_marked(enum gc_operand operand) {
    return gc_if_bit(operand, gc_marks, __builtin_ctz(GC_ALIGNMENT));
}

// Marks all the words of one object, and returns false if it was marked already. It is thread-safe
// unless `alone` is set.
bool gc_mark_object(gc_ref object, bool alone);
// Thread-safe.
void gc_marks_set(struct gc_range range);
// These two are not thread-safe where a range starts or ends inside a card, whose marks share one
// word of the bitmap.
void gc_marks_clear(struct gc_range range);
size_t gc_marked_bytes(struct gc_range range);
// The first marked or unmarked word of the range, or its end.
char *gc_next_marked(struct gc_range range);
char *gc_next_unmarked(struct gc_range range);

// Takes the first run of unmarked words off the range, with all before it. It is empty if there is
// none.
static inline struct gc_range gc_take_unmarked_run(struct gc_range *range) {
    char *start = gc_next_unmarked(*range);
    range->start = gc_next_marked((struct gc_range){start, range->end});
    return (struct gc_range){start, range->start};
}

// After gc_mark: the start of a grain or, if a marked object reaches into it, where that ends.
char *gc_marked_boundary(const char *grain);

struct gc_marking {
    bool clear_soft;
    // As in struct gc_tracer. With marks left from an earlier trace, these make a sticky-mark
    // minor collection.
    bool partial;
    void (*more_roots)(struct gc_worker *worker);
    unsigned workers;
    // Gives each object that it marks GC_WATCHED_BIT, for a logging barrier.
    bool watch;
};

// For a collector that marks in its own way: a tracer that lacks only `reach` and `survivor`.
static inline struct gc_tracer gc_marking_tracer(const struct gc_marking *marking,
                                                 const char *phase) {
    return (struct gc_tracer){.more_roots = marking->more_roots,
                              .partial = marking->partial,
                              .clear_soft = marking->clear_soft,
                              .workers = marking->workers,
                              .phase = phase};
}

// Marks all that is reachable, stopping at what is marked already, and processes references and
// weak roots. Returns the bytes that it marked. Only in a pause.
size_t gc_mark(const struct gc_marking *marking);

#endif
