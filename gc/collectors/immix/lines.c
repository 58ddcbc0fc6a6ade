#include "lines.h"

#include <gclab/verify.h>

enum { LINES = BLOCK_SIZE / LINE_SIZE, LARGE_SIZE = BLOCK_SIZE / 4 };

// The marks of one line's words.
typedef uint16_t __attribute__((may_alias)) line_marks;

struct block *lines_blocks;
struct lines_census lines_census;

static struct gc_stack recyclable;
static _Atomic size_t recycled;

// Marks change only in pauses, so what the last sweep found is still so.
static void check_lines(bool after_pause) {
    (void)after_pause;
    struct gc_range heap = gc_blocks_extent();
    size_t total = 0;
    for (char *start = heap.start; start < heap.end; start += BLOCK_SIZE) {
        const struct block *block = lines_block_of(start);
        size_t marked = gc_marked_bytes((struct gc_range){start, start + BLOCK_SIZE});
        GC_VERIFY(marked == 0 || gc_block_is_taken(start), "a free block has no line in use",
                  "block %p has %zu marked bytes", start, marked);
        GC_VERIFY(block->marked_bytes == marked, "a block counts the marked bytes in its lines",
                  "block %p says %u, and has %zu", start, block->marked_bytes, marked);
        total += marked;
    }
    GC_VERIFY(total == lines_census.marked, "the census counts the marked bytes",
              "it says %zu, and there are %zu", lines_census.marked, total);
    for (const uint64_t *block = recyclable.base; block < recyclable.top; block++)
        GC_VERIFY(gc_block_is_taken((char *)*block), "a block that is recycled is not free as well",
                  "block %p is", (char *)*block);
}

bool lines_start(struct gc_error *error) {
    if (!gc_blocks_start("Blocks", BLOCK_SIZE, error))
        return false;
    gc_marks_start();
    lines_blocks = gc_side_table_new(BLOCK_SHIFT, sizeof *lines_blocks);
    gc_check_add((struct gc_check){.structure = check_lines});
    return true;
}

static const line_marks *line_at(const char *address) {
    return (const line_marks *)gc_marks + (uintptr_t)address / LINE_SIZE;
}

// ---- Allocating

// Takes the first run of free lines off the range. It is empty if there is none.
static struct gc_range next_hole(struct gc_range *range) {
    char *start = range->start;
    while (start < range->end && *line_at(start))
        start += LINE_SIZE;
    for (range->start = start; range->start < range->end && !*line_at(range->start);)
        range->start += LINE_SIZE;
    return (struct gc_range){start, range->start};
}

// Returns false once every recyclable block has been used.
static bool advance(struct lines_allocator *allocator) {
    while (gc_range_size(allocator->hole = next_hole(&allocator->unsearched)) == 0) {
        size_t next;
        if (!gc_claim(&recycled, gc_stack_size(&recyclable), &next))
            return false;
        char *block = (char *)recyclable.base[next];
        allocator->unsearched = (struct gc_range){block, block + BLOCK_SIZE};
    }
    return true;
}

static struct gc_range bump(struct gc_range *range, size_t size) {
    GC_ASSERT(size <= gc_range_size(*range));
    range->start += size;
    return (struct gc_range){range->start - size, range->start};
}

struct gc_range lines_allocate_overflow(struct lines_allocator *allocator, size_t size,
                                        size_t reserve) {
    struct gc_range *overflow = &allocator->overflow;
    if (size <= gc_range_size(*overflow))
        return bump(overflow, size);
    struct gc_range fresh = gc_blocks_take(size, reserve);
    if (!fresh.start)
        return fresh;
    // Only large objects cross from one block to the next.
    if (size > LARGE_SIZE && fresh.start == overflow->end) {
        fresh.start = overflow->start;
        *overflow = (struct gc_range){0};
    }
    struct gc_range object = bump(&fresh, size);
    for (struct block *block = lines_block_of(object.start);
         block < lines_block_of(object.end - 1);)
        (++block)->continues = true;
    if (gc_range_size(fresh) > BLOCK_SIZE) {
        gc_blocks_free((struct gc_range){fresh.end - BLOCK_SIZE, fresh.end});
        fresh.end -= BLOCK_SIZE;
    }
    if (gc_range_size(fresh) > gc_range_size(*overflow))
        *overflow = fresh;
    return object;
}

struct gc_range lines_allocate(struct lines_allocator *allocator, size_t size, size_t wanted,
                               size_t reserve) {
    struct gc_range *hole = &allocator->hole;
    if (gc_range_size(*hole) < gc_min(size, LINE_SIZE) && size <= LARGE_SIZE && !advance(allocator))
        *hole = gc_blocks_take(BLOCK_SIZE, reserve);
    if (size > gc_range_size(*hole)) {
        struct gc_range object = lines_allocate_overflow(allocator, size, reserve);
        if (object.start || size >= BLOCK_SIZE)
            return object;
        // There are no free blocks, so the holes that are too short have to be passed over.
        while (size > gc_range_size(*hole))
            if (!advance(allocator))
                return object;
    }
    return bump(hole, gc_min(wanted, gc_range_size(*hole)));
}

// ---- Sweeping

static size_t count_free_lines(const char *block) {
    const line_marks *lines = line_at(block);
    uint16_t count = 0;
    for (size_t i = 0; i < LINES; i++)
        count += lines[i] == 0;
    return count;
}

void lines_sweep(void) {
    struct lines_census census = {0};
    struct gc_range heap = gc_blocks_extent();
    gc_blocks_free_unmarked();
    recyclable.top = recyclable.base;
    recycled = 0;
    for (char *start = heap.start; start < heap.end; start += BLOCK_SIZE) {
        struct gc_range range = {start, start + BLOCK_SIZE};
        struct block *block = lines_block_of(start);
        if (!gc_block_is_taken(start)) {
            *block = (struct block){0};
            continue;
        }
        *block = (struct block){.marked_bytes = gc_marked_bytes(range),
                                .continues = block->continues && gc_is_marked(gc_ref_at(start)) &&
                                             gc_is_marked(gc_ref_at(start) - 1)};
        size_t free_lines = count_free_lines(start);
        if (free_lines > 0)
            gc_stack_push(&recyclable, (uintptr_t)start);
        census.marked += block->marked_bytes;
        census.in_free_lines += free_lines * LINE_SIZE;
    }
    census.in_free_blocks = gc_blocks_free_bytes();
    lines_census = census;
}
