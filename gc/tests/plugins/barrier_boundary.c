// A boundary barrier: it records a slot outside the nursery that gets a value inside it.
#include "barrier_slots.h"

static void add_barrier(void) {
    start_slot_bits();
    gc_barrier_add((struct gc_barrier){.hook = GC_AFTER_STORE,
                                       .tests = {gc_if_within(GC_VALUE, &young_bounds),
                                                 gc_not(gc_if_within(GC_SLOT, &young_bounds))},
                                       .action = GC_APPEND,
                                       .operand = GC_SLOT,
                                       .skips_null = true,
                                       .drain = record_all});
}
