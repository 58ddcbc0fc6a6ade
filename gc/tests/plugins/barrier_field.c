// A field-logging barrier: the first store into an old slot sets its bit.
#include "barrier_slots.h"

static void log_field(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                      gc_ref value) {
    (void)mutator, (void)object, (void)value;
    record(slot);
}

static void add_barrier(void) {
    start_slot_bits();
    gc_barrier_add(
        (struct gc_barrier){.hook = GC_BEFORE_STORE,
                            .tests = {gc_not(gc_if_within(GC_OBJECT, &young_bounds)),
                                      gc_not(gc_if_bit(GC_SLOT, (void *)slot_bits, SLOT_SHIFT))},
                            .store = log_field});
}
