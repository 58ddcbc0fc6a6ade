// Each object's exact count. Only for pauses.
//
// The count lives in the header. The few objects with more references than fit there keep the
// excess in a table, so no count ever sticks.
#ifndef GCLAB_REFCOUNT_COUNTS_H
#define GCLAB_REFCOUNT_COUNTS_H

#include <gclab/collector.h>

enum {
    COUNT_ONE = 1 << 1,
    COUNT_MASK = 511 * COUNT_ONE,
    COUNT_SPILLED = 1 << 10,
    // Set while the count is above zero, which is also when stores into the object are logged.
    COUNT_POSITIVE = GC_WATCHED_BIT,
};

// These move half of a full count to the table and back, and return the new type word.
uint32_t counts_spill(gc_ref object, uint32_t word);
uint32_t counts_refill(gc_ref object, uint32_t word);
// For an object that is freed whatever its count.
void counts_forget(gc_ref object);

// For -XX:+VerifyHeap. `recount` passes the object of each reference that counts to `tally`.
void counts_check(void (*recount)(void (*tally)(gc_ref object)));

GC_INLINE bool counts_is_positive(gc_ref object) {
    return gc_type_word(object) & COUNT_POSITIVE;
}

// Returns true if the count was zero.
GC_INLINE bool counts_increment(gc_ref object) {
    uint32_t word = gc_type_word(object);
    if (GC_UNLIKELY((word & COUNT_MASK) == COUNT_MASK))
        word = counts_spill(object, word);
    gc_set_type_word(object, (word | COUNT_POSITIVE) + COUNT_ONE);
    return !(word & COUNT_POSITIVE);
}

// Returns true if the count is now zero.
GC_INLINE bool counts_decrement(gc_ref object) {
    GC_ASSERT(counts_is_positive(object), "no count goes below zero");
    uint32_t word = gc_type_word(object) - COUNT_ONE;
    if (GC_UNLIKELY((word & (COUNT_MASK | COUNT_SPILLED)) == COUNT_SPILLED))
        word = counts_refill(object, word);
    gc_set_type_word(object, word & COUNT_MASK ? word : word & ~COUNT_POSITIVE);
    return !(word & COUNT_MASK);
}

#endif
