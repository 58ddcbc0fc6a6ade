#include "counts.h"

#include <string.h>

uint64_t *lxr_counts;

void lxr_counts_start(void) {
    lxr_counts = gc_side_table_new(GC_CARD_SHIFT - 1, sizeof *lxr_counts);
}

// Doubles each of 32 bits, which turns a set of words into the set of their counts' bits.
static uint64_t widen(uint32_t words) {
    uint64_t bits = words;
    bits = (bits | bits << 16) & 0x0000ffff0000ffff;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits << 2) & 0x3333333333333333;
    bits = (bits | bits << 1) & 0x5555555555555555;
    return bits * LXR_STUCK;
}

GC_TUNED static size_t drop_unmarked(const char *block) {
    size_t first = (uintptr_t)block / GC_CARD_SIZE, words = 0;
    for (size_t index = first; index < first + GC_BLOCK_SIZE / GC_CARD_SIZE; index++) {
        uint64_t dead = gc_lines_map[index] & ~gc_marks[index];
        if (!dead)
            continue;
        lxr_counts[2 * index] &= ~widen(dead);
        lxr_counts[2 * index + 1] &= ~widen(dead >> LXR_COUNTS_IN_ENTRY);
        gc_lines_vacate_bits(index, dead);
        words += __builtin_popcountll(dead);
    }
    return words * GC_ALIGNMENT;
}

size_t lxr_counts_drop_unmarked(const char *block) {
    return drop_unmarked(block);
}

void lxr_counts_clear(void) {
    GC_ASSERT(gc_world_is_stopped());
    struct gc_bounds heap = gc_bounds_of(gc_blocks_extent());
    memset(lxr_count_entry(heap.first), 0, heap.words / LXR_COUNTS_IN_ENTRY * sizeof *lxr_counts);
    memset(&gc_lines_map[heap.first / 64], 0, heap.words / 64 * sizeof *gc_lines_map);
}
