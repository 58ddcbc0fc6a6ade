// Allocating in lines, and sweeping them.
#include <gclab/lines.h>

#include <gclab/verify.h>
#include <pthread.h>

enum { BLOCK_ENTRIES = GC_BLOCK_SIZE / GC_CARD_SIZE, LINE_WORDS = GC_LINE_SIZE / GC_ALIGNMENT };

// The sizes of spare holes are classed in these steps. With `fits_holes`, an object that is too
// long for the present hole tries this many others before it takes a free block.
enum { SPARE_STEP = 64, EAGER_TRIES = 8 };
// Workers sweep a stripe at a time, if the heap is large enough to be worth waking them for.
enum { SWEEP_STRIPE = 1 << 20, SHARED_SWEEP = 32 << 20 };

// One line's bits of the map.
typedef uint16_t __attribute__((may_alias)) line_bits;

struct gc_block *gc_lines_blocks;
uint64_t *gc_lines_map;
struct gc_lines_census gc_lines_census;

static struct gc_lines_mode mode;

// For each block that a pause is sweeping, what a worker has counted.
static struct usage { uint32_t used_bytes, free_line_bytes; } * usages;

// Outside pauses it guards the blocks' states, the census and the list.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// A block that has been freed since it was listed stays here, and is passed over.
static struct gc_stack recyclable;
static _Atomic size_t recyclable_bytes;

static size_t recyclable_in(const struct gc_block *block) {
    return block->state == GC_BLOCK_RECYCLABLE ? block->free_line_bytes : 0;
}

// ---- Reading the map

static const uint64_t *entry_at(const char *address) {
    return &gc_lines_map[(uintptr_t)address / GC_CARD_SIZE];
}

static uint64_t used_words(size_t entry) {
    return __atomic_load_n(&gc_lines_map[entry], __ATOMIC_ACQUIRE);
}

// Each searches the words from `word` on, and returns `end`, the end of a block, if it finds none.
static size_t first_used_word(size_t word, size_t end) {
    for (; word < end; word = gc_round_up(word + 1, 64)) {
        uint64_t used = used_words(word / 64) >> word % 64;
        if (used)
            return word + __builtin_ctzll(used);
    }
    return end;
}

// An entry has four lines of 16 bits. This finds the lowest that is all zero as strlen finds a zero
// byte: subtracting one from it, and from no line below it, turns its top bit on.
static size_t first_free_line(size_t word, size_t end) {
    const uint64_t ones = 0x0001000100010001, tops = ones << (LINE_WORDS - 1);
    for (; word < end; word = gc_round_up(word + 1, 64)) {
        uint64_t used = used_words(word / 64) | ((1ULL << word % 64) - 1);
        uint64_t free = (used - ones) & ~used & tops;
        if (free)
            return word / 64 * 64 + __builtin_ctzll(free) / LINE_WORDS * LINE_WORDS;
    }
    return end;
}

static size_t free_words_before(size_t line) {
    line_bits used = used_words((line - 1) / 64) >> (line - LINE_WORDS) % 64;
    return __builtin_clz((2U * used + 1) << (31 - LINE_WORDS));
}

// Takes the first run of free lines off the range, which ends with its block. It is empty if there
// is none.
static struct gc_range next_hole(struct gc_range *range) {
    size_t first = (uintptr_t)range->start / GC_ALIGNMENT,
           last = (uintptr_t)range->end / GC_ALIGNMENT;
    size_t start = first_free_line(first, last), end = first_used_word(start, last);
    if (!mode.fits_holes)
        end -= end % LINE_WORDS;
    else if (first < start && start < end)
        start -= gc_min(free_words_before(start), start - first);
    range->start = (char *)(end * GC_ALIGNMENT);
    return (struct gc_range){(char *)(start * GC_ALIGNMENT), range->start};
}

GC_TUNED static size_t count_used_bytes(const char *block) {
    const uint64_t *entries = entry_at(block);
    size_t words = 0;
    for (size_t i = 0; i < BLOCK_ENTRIES; i++)
        words += __builtin_popcountll(entries[i]);
    return words * GC_ALIGNMENT;
}

static size_t count_free_line_bytes(char *block) {
    const line_bits *lines = (const line_bits *)entry_at(block);
    uint16_t count = 0;
    for (size_t i = 0; i < GC_BLOCK_SIZE / GC_LINE_SIZE; i++)
        count += lines[i] == 0;
    if (!mode.fits_holes || count == 0)
        return (size_t)count * GC_LINE_SIZE;
    size_t bytes = 0;
    for (struct gc_range rest = {block, block + GC_BLOCK_SIZE}; rest.start < rest.end;)
        bytes += gc_range_size(next_hole(&rest));
    return bytes;
}

bool gc_lines_may_hold(gc_ref object) {
    return gc_lines_map_has(object) ||
           gc_block_of(gc_address(object))->state == GC_BLOCK_ALLOCATING;
}

void gc_lines_for_each_object(struct gc_range range, void (*visit)(gc_ref object, void *context),
                              void *context) {
    for (size_t word = gc_ref_at(range.start); word < gc_ref_at(range.end);) {
        uint64_t bits = gc_lines_map[word / 64] >> word % 64;
        if (bits & 1) {
            gc_ref object = word;
            GC_ASSERT(gc_type_of(object) != GC_NO_TYPE, "the range cuts no object in two");
            word += gc_object_size(object) / GC_ALIGNMENT;
            visit(object, context);
        } else {
            word += bits ? (size_t)__builtin_ctzll(bits) : 64 - word % 64;
        }
    }
}

// ---- Allocating

// Returns null once every recyclable block has been used.
static char *take_recyclable(void) {
    char *found = NULL;
    pthread_mutex_lock(&lock);
    for (uint64_t start; !found && gc_stack_pop(&recyclable, &start);)
        if (gc_block_of((char *)start)->state == GC_BLOCK_RECYCLABLE)
            found = (char *)start;
    if (found) {
        recyclable_bytes -= recyclable_in(gc_block_of(found));
        gc_block_of(found)->state = GC_BLOCK_ALLOCATING;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static void begin_allocating(struct gc_range fresh) {
    pthread_mutex_lock(&lock);
    for (char *start = fresh.start; start < fresh.end; start += GC_BLOCK_SIZE) {
        GC_ASSERT(gc_block_of(start)->state == GC_BLOCK_FREE);
        gc_block_of(start)->state = GC_BLOCK_ALLOCATING;
        gc_block_of(start)->is_fresh = true;
    }
    pthread_mutex_unlock(&lock);
}

// What a spare hole starts with.
struct spare {
    gc_ref next;
    uint32_t size;
};

static size_t spare_class(size_t size) {
    return gc_min(size / SPARE_STEP, GC_SPARE_CLASSES - 1);
}

static void keep_spare(struct gc_lines_allocator *allocator, struct gc_range hole) {
    if (gc_range_size(hole) < GC_LINE_SIZE)
        return;
    gc_ref *list = &allocator->spares[spare_class(gc_range_size(hole))];
    gc_unpoison((struct gc_range){hole.start, hole.start + sizeof(struct spare)});
    *(struct spare *)hole.start = (struct spare){*list, gc_range_size(hole)};
    *list = gc_ref_at(hole.start);
}

static struct gc_range take_spare(struct gc_lines_allocator *allocator, size_t size) {
    for (size_t size_class = spare_class(size); size_class < GC_SPARE_CLASSES; size_class++) {
        char *start = gc_address(allocator->spares[size_class]);
        const struct spare *spare = (const struct spare *)start;
        if (spare && spare->size >= size) {
            allocator->spares[size_class] = spare->next;
            return (struct gc_range){start, start + spare->size};
        }
    }
    return (struct gc_range){0};
}

// Returns a hole that has `size` bytes; or an empty range, once it has passed over `most` new ones
// or all that there are.
static struct gc_range find_hole(struct gc_lines_allocator *allocator, size_t size, size_t most) {
    struct gc_range hole = take_spare(allocator, size);
    for (size_t tries = 0; gc_range_size(hole) < size; tries++) {
        keep_spare(allocator, hole);
        if (tries == most)
            return (struct gc_range){0};
        if (gc_range_size(allocator->unsearched) == 0) {
            char *block = take_recyclable();
            if (!block)
                return (struct gc_range){0};
            allocator->unsearched = (struct gc_range){block, block + GC_BLOCK_SIZE};
        }
        hole = next_hole(&allocator->unsearched);
    }
    return hole;
}

// Returns false if there is no such hole.
static bool overflow_into_hole(struct gc_lines_allocator *allocator, size_t size, size_t most) {
    struct gc_range hole = find_hole(allocator, size, most);
    if (!hole.start)
        return false;
    keep_spare(allocator, allocator->overflow);
    allocator->overflow = hole;
    return true;
}

static struct gc_range bump(struct gc_range *range, size_t size) {
    GC_ASSERT(size <= gc_range_size(*range));
    range->start += size;
    return (struct gc_range){range->start - size, range->start};
}

struct gc_range gc_lines_allocate_overflow(struct gc_lines_allocator *allocator, size_t size,
                                           size_t reserve) {
    struct gc_range *overflow = &allocator->overflow;
    if (size <= gc_range_size(*overflow))
        return bump(overflow, size);
    struct gc_range taken = gc_blocks_take(size, reserve), fresh = taken;
    if (!taken.start)
        return taken;
    // If the new blocks follow the overflow block, a long object starts in what is left of that. It
    // may then not need the last of them.
    if (size > GC_MEDIUM_OBJECT && fresh.start == overflow->end &&
        gc_block_of(overflow->end - 1)->is_fresh) {
        fresh.start = overflow->start;
        *overflow = (struct gc_range){0};
    }
    struct gc_range object = bump(&fresh, size);
    if (gc_range_size(fresh) > GC_BLOCK_SIZE) {
        gc_blocks_free((struct gc_range){fresh.end - GC_BLOCK_SIZE, fresh.end});
        fresh.end -= GC_BLOCK_SIZE;
    }
    begin_allocating((struct gc_range){taken.start, fresh.end});
    struct gc_block *last = gc_block_of(object.end - 1);
    for (struct gc_block *block = gc_block_of(object.start) + 1; block <= last; block++)
        block->continues = true;
    if (gc_range_size(fresh) > gc_range_size(*overflow))
        *overflow = fresh;
    return object;
}

static struct gc_range take_free_block(size_t reserve) {
    struct gc_range block = gc_blocks_take(GC_BLOCK_SIZE, reserve);
    begin_allocating(block);
    return block;
}

// For small objects: a hole that has `size` bytes, or a free block.
static struct gc_range next_room(struct gc_lines_allocator *allocator, size_t size,
                                 size_t reserve) {
    struct gc_range room = {0};
    if (allocator->prefers_free_blocks && gc_blocks_free_bytes() > reserve)
        room = take_free_block(reserve);
    if (!room.start)
        room = find_hole(allocator, size, SIZE_MAX);
    return room.start ? room : take_free_block(reserve);
}

struct gc_range gc_lines_allocate(struct gc_lines_allocator *allocator, size_t size, size_t wanted,
                                  size_t reserve) {
    struct gc_range *hole = &allocator->hole;
    if (gc_range_size(*hole) < gc_min(size, GC_LINE_SIZE) && size <= GC_MEDIUM_OBJECT)
        *hole = next_room(allocator, gc_min(size, GC_LINE_SIZE), reserve);
    if (size <= gc_range_size(*hole))
        return bump(hole, gc_min(wanted, gc_range_size(*hole)));

    if (mode.fits_holes && !allocator->prefers_free_blocks && size <= GC_MEDIUM_OBJECT &&
        size > gc_range_size(allocator->overflow))
        overflow_into_hole(allocator, size, EAGER_TRIES);
    struct gc_range object = gc_lines_allocate_overflow(allocator, size, reserve);
    if (!object.start && size < GC_BLOCK_SIZE && overflow_into_hole(allocator, size, SIZE_MAX))
        return bump(&allocator->overflow, size);
    return object;
}

size_t gc_lines_untaken_bytes(void) {
    return recyclable_bytes + gc_blocks_free_bytes();
}

bool gc_lines_give_back(struct gc_lines_allocator *allocator, struct gc_range unused) {
    // The hole may have moved on to the next block, and must not come to span the two.
    if (unused.end != allocator->hole.start || (uintptr_t)unused.end % GC_BLOCK_SIZE == 0)
        return false;
    allocator->hole.start = unused.start;
    return true;
}

// ---- Sweeping

static struct usage count_block(char *start) {
    size_t used = count_used_bytes(start);
    return (struct usage){used, used > 0 ? count_free_line_bytes(start) : 0};
}

static void free_run(struct gc_range blocks) {
    if (blocks.start < blocks.end)
        gc_blocks_free(blocks);
}

// An empty block joins the run `empty`, which the caller is to free: the pool's lock would cost
// more than the rest if it were taken for each block.
static void sweep_block(char *start, struct usage usage, struct gc_range *empty) {
    struct gc_block *block = gc_block_of(start);
    size_t used = usage.used_bytes, free = usage.free_line_bytes;
    gc_lines_census.used += used - block->used_bytes;
    gc_lines_census.in_free_lines += free - block->free_line_bytes;
    if (used == 0) {
        *block = (struct gc_block){0};
        gc_lines_census.in_free_blocks += GC_BLOCK_SIZE;
        if (empty->start != start + GC_BLOCK_SIZE) {
            free_run(*empty);
            empty->end = start + GC_BLOCK_SIZE;
        }
        empty->start = start;
        return;
    }
    *block =
        (struct gc_block){.used_bytes = used,
                          .free_line_bytes = free,
                          .state = free > 0 ? GC_BLOCK_RECYCLABLE : GC_BLOCK_FULL,
                          .continues = block->continues && gc_lines_map_has(gc_ref_at(start)) &&
                                       gc_lines_map_has(gc_ref_at(start) - 1),
                          .is_candidate = block->is_candidate};
#ifdef __SANITIZE_ADDRESS__
    for (struct gc_range rest = {start, start + GC_BLOCK_SIZE}; rest.start < rest.end;)
        gc_poison(next_hole(&rest));
#endif
}

static bool needs_sweeping(const struct gc_block *block, bool all) {
    return block->state == GC_BLOCK_ALLOCATING || block->is_stale ||
           (all && block->state != GC_BLOCK_FREE);
}

static void count_stripe(size_t stripe, void *all) {
    char *first = gc_heap.start + stripe * SWEEP_STRIPE;
    char *end = first + gc_min(SWEEP_STRIPE, gc_blocks_extent().end - first);
    for (char *start = first; start < end; start += GC_BLOCK_SIZE)
        if (needs_sweeping(gc_block_of(start), *(const bool *)all))
            usages[(uintptr_t)start >> GC_BLOCK_SHIFT] = count_block(start);
}

// Workers count the lines, which is most of the work. Then this thread goes through the blocks from
// the end, so that the lowest is recycled first.
static void sweep_in_pause(bool all) {
    size_t size = gc_blocks_extent().end - gc_heap.start;
    gc_workers_divide(size < SHARED_SWEEP ? 1 : gc_settings.parallel_threads,
                      (size + SWEEP_STRIPE - 1) / SWEEP_STRIPE, count_stripe, &all);
    recyclable.top = recyclable.base;
    size_t bytes = 0;
    struct gc_range empty = {0};
    for (char *start = gc_blocks_extent().end; start > gc_heap.start;) {
        start -= GC_BLOCK_SIZE;
        const struct gc_block *block = gc_block_of(start);
        if (needs_sweeping(block, all))
            sweep_block(start, usages[(uintptr_t)start >> GC_BLOCK_SHIFT], &empty);
        if (block->state == GC_BLOCK_RECYCLABLE)
            gc_stack_push(&recyclable, (uintptr_t)start);
        bytes += recyclable_in(block);
    }
    free_run(empty);
    recyclable_bytes = bytes;
    gc_lines_census.in_free_blocks = gc_blocks_free_bytes();
    gc_blocks_space.used = gc_lines_census.used;
}

void gc_lines_sweep(void) {
    gc_lines_drop_candidates();
    sweep_in_pause(true);
}

void gc_lines_sweep_changed(void) {
    sweep_in_pause(false);
}

void gc_lines_sweep_if_stale(char *start) {
    const struct gc_block *block = gc_block_of(start);
    if (!block->is_stale)
        return;
    // No mutator changes the map, so this needs no lock.
    struct usage usage = count_block(start);
    pthread_mutex_lock(&lock);
    struct gc_block before = {.used_bytes = block->used_bytes,
                              .free_line_bytes = block->free_line_bytes,
                              .state = block->state};
    if (before.state != GC_BLOCK_ALLOCATING) {
        struct gc_range empty = {0};
        sweep_block(start, usage, &empty);
        free_run(empty);
        gc_blocks_space.used -= before.used_bytes - block->used_bytes;
        recyclable_bytes += recyclable_in(block) - recyclable_in(&before);
    }
    if (before.state == GC_BLOCK_FULL && block->state == GC_BLOCK_RECYCLABLE)
        gc_stack_push(&recyclable, (uintptr_t)start);
    pthread_mutex_unlock(&lock);
}

// ---- Looking inside

static void check_lines(bool after_pause) {
    (void)after_pause;
    size_t total = 0;
    GC_EACH_BLOCK(start) {
        const struct gc_block *block = gc_block_of(start);
        size_t used = count_used_bytes(start);
        GC_VERIFY(used == 0 || gc_block_is_taken(start), "a free block has no line in use",
                  "block %p has %zu bytes in use", start, used);
        GC_VERIFY((block->state != GC_BLOCK_FREE) == gc_block_is_taken(start),
                  "a block is free if and only if the pool has it", "block %p is in state %u",
                  start, block->state);
        GC_VERIFY(block->is_stale ? used < block->used_bytes : used == block->used_bytes,
                  "a block counts the bytes in its lines", "block %p says %u, and has %zu", start,
                  block->used_bytes, used);
        total += block->used_bytes;
    }
    GC_VERIFY(total == gc_lines_census.used, "the census counts the bytes in use",
              "it says %zu, and there are %zu", gc_lines_census.used, total);
}

struct survey {
    gc_survey_visitor *visit;
    void *context;
};

static void survey_block(const struct gc_space *space, struct gc_range range, size_t used,
                         void *context) {
    const struct survey *survey = context;
    used = gc_block_of(range.start)->is_fresh ? GC_BLOCK_SIZE : count_used_bytes(range.start);
    survey->visit(space, range, used, survey->context);
}

void gc_lines_survey(gc_survey_visitor *visit, void *context) {
    gc_blocks_survey(survey_block, &(struct survey){visit, context});
}

bool gc_lines_start(struct gc_lines_mode chosen, struct gc_error *error) {
    if (!gc_blocks_start("Blocks", GC_BLOCK_SIZE, error))
        return false;
    mode = chosen;
    gc_marks_start();
    gc_lines_map =
        mode.has_own_map ? gc_side_table_new(GC_CARD_SHIFT, sizeof *gc_lines_map) : gc_marks;
    gc_lines_blocks = gc_side_table_new(GC_BLOCK_SHIFT, sizeof *gc_lines_blocks);
    usages = gc_side_table_new(GC_BLOCK_SHIFT, sizeof *usages);
    gc_lines_census.in_free_blocks = gc_blocks_free_bytes();
    gc_check_add((struct gc_check){.structure = check_lines});
    return true;
}
