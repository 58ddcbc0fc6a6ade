// A bitmap with a bit for each slot of the heap: a set of slots that has none twice, and that
// cannot outgrow a 32nd of the heap.
//
// A *group* is the 64 slots in a row that share a word of the bitmap. Groups are numbered from
// address zero, so a bitmap is a side table with a uint64_t for each 2^GC_SLOT_GROUP_SHIFT bytes.
#ifndef GCLAB_SLOT_BITMAP_H
#define GCLAB_SLOT_BITMAP_H

#include "heap.h"

enum { GC_SLOT_SHIFT = 2, GC_SLOT_GROUP_SIZE = 64, GC_SLOT_GROUP_SHIFT = GC_SLOT_SHIFT + 6 };

_Static_assert(sizeof(struct gc_slot) == 1 << GC_SLOT_SHIFT, "the shift is that of a slot's size");

// ---- From slots to bits

GC_INLINE size_t gc_slot_group(const void *address) {
    return (uintptr_t)address >> GC_SLOT_GROUP_SHIFT;
}

GC_INLINE unsigned gc_slot_place(const struct gc_slot *slot) {
    return (uintptr_t)slot / sizeof *slot % GC_SLOT_GROUP_SIZE;
}

GC_INLINE uint64_t gc_slot_bit(const struct gc_slot *slot) {
    return 1ULL << gc_slot_place(slot);
}

// Slots in a row that lie in one group.
struct gc_slot_run {
    size_t group, length;
    uint64_t bits;
};

// As many of the `count` slots from `first` on as lie in its group. `count` is not zero.
GC_INLINE struct gc_slot_run gc_slot_run_at(const struct gc_slot *first, size_t count) {
    size_t length = gc_min(count, GC_SLOT_GROUP_SIZE - gc_slot_place(first));
    uint64_t bits = ~0ULL >> (GC_SLOT_GROUP_SIZE - length) << gc_slot_place(first);
    return (struct gc_slot_run){.group = gc_slot_group(first), .length = length, .bits = bits};
}

// ---- From bits to slots

GC_INLINE struct gc_slot *gc_slot_group_start(size_t group) {
    return (struct gc_slot *)(group << GC_SLOT_GROUP_SHIFT);
}

// The slot of the lowest of `bits`. A loop goes on to the next with `bits &= bits - 1`.
GC_INLINE struct gc_slot *gc_slot_lowest(size_t group, uint64_t bits) {
    return gc_slot_group_start(group) + __builtin_ctzll(bits);
}

// ---- The set

GC_INLINE bool gc_slot_bitmap_has(const _Atomic uint64_t *bitmap, const struct gc_slot *slot) {
    return atomic_load_explicit(&bitmap[gc_slot_group(slot)], memory_order_acquire) &
           gc_slot_bit(slot);
}

// Returns false if the slot was there already. Of threads that race to add it, just one gets true.
// A thread that is `alone` with the bitmap is spared the atomic instruction.
GC_INLINE bool gc_slot_bitmap_add(_Atomic uint64_t *bitmap, const struct gc_slot *slot,
                                  bool alone) {
    _Atomic uint64_t *word = &bitmap[gc_slot_group(slot)];
    uint64_t bit = gc_slot_bit(slot);
    if (!alone)
        return !(atomic_fetch_or(word, bit) & bit);
    uint64_t before = atomic_load_explicit(word, memory_order_relaxed);
    atomic_store_explicit(word, before | bit, memory_order_relaxed);
    return !(before & bit);
}

GC_INLINE void gc_slot_bitmap_remove(_Atomic uint64_t *bitmap, const struct gc_slot *slot) {
    if (gc_slot_bitmap_has(bitmap, slot))
        atomic_fetch_and(&bitmap[gc_slot_group(slot)], ~gc_slot_bit(slot));
}

#endif
