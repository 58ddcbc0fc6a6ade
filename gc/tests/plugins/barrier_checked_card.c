// A card barrier that looks before it writes, behind a fence, and marks the object's card.
#include "barrier_nursery.h"

enum { SHIFT = 5 };

static uint8_t *cards;

static void add_barrier(void) {
    cards = gc_side_table_new(SHIFT, 1);
    gc_barrier_add((struct gc_barrier){.hook = GC_AFTER_STORE,
                                       .fence = true,
                                       .tests = {gc_not(gc_if_byte(GC_OBJECT, cards, SHIFT, 1))},
                                       .action = GC_SET_BYTE,
                                       .operand = GC_OBJECT,
                                       .table = cards,
                                       .shift = SHIFT,
                                       .byte = 1});
}

static bool is_recorded(gc_ref object, const struct gc_slot *slot) {
    (void)slot;
    return cards[(uintptr_t)gc_address(object) >> SHIFT];
}

static void forget_all(void) {
    clear_table(cards, SHIFT);
}
