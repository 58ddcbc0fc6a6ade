#include "states.h"

#include <gclab/blocks.h>

uint64_t *states;

void states_start(void) {
    states = gc_side_table_new(GC_CARD_SHIFT, sizeof *states);
}

void states_for_each_resident(void (*visit)(gc_ref object, void *context), void *context) {
    struct gc_range heap = gc_blocks_extent();
    for (size_t entry = gc_ref_at(heap.start) / 64; gc_address(entry * 64) < heap.end; entry++)
        for (uint64_t bits = states_in_entry(entry, STATE_RESIDENT); bits; bits &= bits - 1)
            visit(entry * 64 + __builtin_ctzll(bits), context);
}
