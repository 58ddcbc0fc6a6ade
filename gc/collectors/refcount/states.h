// What each cell of the arena is used for, in two bits beside the heap.
//
// Cells start on multiples of 16 bytes, so a bitmap with a bit for each word has two for each cell.
// With it, a list of cells need only name their pages.
#ifndef GCLAB_REFCOUNT_STATES_H
#define GCLAB_REFCOUNT_STATES_H

#include "arena.h"

enum state {
    // The arena has it, or it is a new object that is too large for the pool.
    STATE_UNLISTED,
    // A resident is an object that has had a count, and has not been freed.
    STATE_RESIDENT,
    // In the pool of births.h: it is free, or holds a new object.
    STATE_POOLED,
    // A resident whose count has fallen to zero in this pause.
    STATE_DYING,
};

enum { STATES_IN_PAGE = ARENA_PAGE / GC_CARD_SIZE };

extern uint64_t *states;

void states_start(void);
void states_for_each_resident(void (*visit)(gc_ref object, void *context), void *context);

GC_INLINE enum state state_of(gc_ref cell) {
    return (enum state)(states[cell / 64] >> cell % 64 & 3);
}

// A dying object is still a resident, and its state has that bit.
GC_INLINE bool state_is_resident(gc_ref object) {
    return state_of(object) & STATE_RESIDENT;
}

GC_INLINE void state_set(gc_ref cell, enum state state) {
    GC_ASSERT(cell % 2 == 0);
    states[cell / 64] = (states[cell / 64] & ~(3ULL << cell % 64)) | (uint64_t)state << cell % 64;
}

// Of the 64 words that an entry of the table covers, those at which a cell in this state starts.
GC_INLINE uint64_t states_in_entry(size_t entry, enum state state) {
    const uint64_t low_bits = 0x5555555555555555;
    uint64_t differences = states[entry] ^ state * low_bits;
    return ~(differences | differences >> 1) & low_bits;
}

// ---- Lists of pages. A page is named by the index of its first entry.

GC_INLINE bool states_page_has(size_t page, enum state state) {
    uint64_t cells = 0;
    for (size_t entry = page; entry < page + STATES_IN_PAGE; entry++)
        cells |= states_in_entry(entry, state);
    return cells;
}

// Sets a cell's state, and lists its page unless that has such a cell, and so is listed already.
GC_INLINE void states_set_and_list(gc_ref cell, enum state state, struct gc_stack *pages) {
    size_t page = gc_round_down(cell / 64, STATES_IN_PAGE);
    if (!states_in_entry(cell / 64, state) && !states_page_has(page, state))
        gc_stack_push(pages, page);
    state_set(cell, state);
}

// Writes down the page's cells that are in a state, and returns how many there are.
GC_INLINE size_t states_gather(size_t page, enum state state, gc_ref cells[]) {
    size_t count = 0;
    for (size_t entry = page; entry < page + STATES_IN_PAGE; entry++)
        for (uint64_t bits = states_in_entry(entry, state); bits; bits &= bits - 1)
            cells[count++] = entry * 64 + __builtin_ctzll(bits);
    return count;
}

#endif
