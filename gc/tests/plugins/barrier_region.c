// A region barrier: it records each slot that gets a value from another region.
#include "barrier_slots.h"

enum { REGION_SHIFT = 16 };

static void add_barrier(void) {
    start_slot_bits();
    gc_barrier_add((struct gc_barrier){
        .hook = GC_AFTER_STORE,
        .tests = {gc_not(gc_if_same_region(GC_SLOT, REGION_SHIFT)), gc_not(gc_if_null(GC_VALUE))},
        .action = GC_APPEND,
        .operand = GC_SLOT,
        .skips_null = true,
        .drain = record_all});
}
