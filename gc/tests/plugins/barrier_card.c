// A card barrier, with cards of another size and mark than the built-in ones.
#include "barrier_nursery.h"

enum { SHIFT = 7, DIRTY = 0xab };

static uint8_t *cards;

static void add_barrier(void) {
    cards = gc_side_table_new(SHIFT, 1);
    gc_barrier_add((struct gc_barrier){.hook = GC_AFTER_STORE,
                                       .action = GC_SET_BYTE,
                                       .operand = GC_SLOT,
                                       .table = cards,
                                       .shift = SHIFT,
                                       .byte = DIRTY,
                                       .skips_null = true,
                                       .skips_new = true});
}

static bool is_recorded(gc_ref object, const struct gc_slot *slot) {
    (void)object;
    return cards[(uintptr_t)slot >> SHIFT] == DIRTY;
}

static void forget_all(void) {
    clear_table(cards, SHIFT);
}
