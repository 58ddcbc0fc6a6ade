// Blocks and lines. A line is in use if any of its words is marked, so the mark bitmap is the line
// map too, and an exact one.
#ifndef GCLAB_IMMIX_LINES_H
#define GCLAB_IMMIX_LINES_H

#include <gclab/blocks.h>
#include <gclab/collector.h>

enum { BLOCK_SHIFT = 15, BLOCK_SIZE = 1 << BLOCK_SHIFT, LINE_SIZE = 128 };

struct block {
    // As of the last sweep.
    uint16_t marked_bytes;
    // An object may reach into it from the block before.
    bool continues;
    // The current trace moves its objects out, as long as there is room.
    bool is_candidate;
};

extern struct block *lines_blocks;

static inline struct block *lines_block_of(const void *address) {
    return &lines_blocks[(uintptr_t)address >> BLOCK_SHIFT];
}

// A thread's places to allocate. A zeroed one has none, and a sweep makes it invalid.
struct lines_allocator {
    // Free memory, and the rest of the recycled block that it may lie in.
    struct gc_range hole, unsearched;
    // For objects that are too long for the next hole.
    struct gc_range overflow;
};

// What the last sweep found, in bytes.
extern struct lines_census { size_t marked, in_free_lines, in_free_blocks; } lines_census;

bool lines_start(struct gc_error *error);

// Each returns an empty range unless it can leave `reserve` bytes in free blocks. The first gives
// up to `wanted` bytes of the next hole, if the object fits it; the second gives exactly `size`.
struct gc_range lines_allocate(struct lines_allocator *allocator, size_t size, size_t wanted,
                               size_t reserve);
struct gc_range lines_allocate_overflow(struct lines_allocator *allocator, size_t size,
                                        size_t reserve);

// Frees the blocks without marks, and lists those that have free lines for recycling.
void lines_sweep(void);

#endif
