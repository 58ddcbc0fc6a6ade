// For the barrier_*.c plug-ins that record single slots: a bit for each.
#include "barrier_nursery.h"

enum { SLOT_SHIFT = 2, SLOT_BYTE_SHIFT = SLOT_SHIFT + 3 };

static _Atomic uint8_t *slot_bits;

static inline void start_slot_bits(void) {
    slot_bits = gc_side_table_new(SLOT_BYTE_SHIFT, 1);
}

static inline uint8_t bit_of(const void *slot) {
    return 1 << ((uintptr_t)slot >> SLOT_SHIFT) % 8;
}

static inline void record(const void *slot) {
    slot_bits[(uintptr_t)slot >> SLOT_BYTE_SHIFT] |= bit_of(slot);
}

static inline void record_all(struct gc_mutator *mutator, char *const slots[], size_t count) {
    (void)mutator;
    for (size_t i = 0; i < count; i++)
        record(slots[i]);
}

static bool is_recorded(gc_ref object, const struct gc_slot *slot) {
    (void)object;
    return slot_bits[(uintptr_t)slot >> SLOT_BYTE_SHIFT] & bit_of(slot);
}

static void forget_all(void) {
    clear_table((void *)slot_bits, SLOT_BYTE_SHIFT);
}
