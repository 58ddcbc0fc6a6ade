#include <gclab/blocks.h>

#include <gclab/verify.h>
#include <pthread.h>
#include <string.h>

// The free and the taken blocks add up to the capacity. The absent ones have no memory.
enum { ABSENT, FREE, TAKEN };
enum { HINTS = 256 };
// The reserve for large objects is at most this part of the heap, and this part of what has been
// allocated since the last pause.
enum { RESERVE_PART_OF_HEAP = 8, RESERVE_PART_OF_ALLOCATED = 3 };
// With less than this part of the heap to spare, it counts as full and not as fragmented.
enum { SPARE_PART = 16 };

struct gc_space gc_blocks_space;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *states;
static size_t block_size, block_count;
static _Atomic size_t free_count, extent;
// Where a search starts, so that it does not go over the same blocks again: entry n - 1 is the
// lowest block at which a run of n free, or of n untaken, blocks could start. Freeing a block may
// make hints too high. It only notes the block in `lowest_freed`, and the next search lowers them.
static size_t free_hints[HINTS], untaken_hints[HINTS], lowest_freed;
// They change only in pauses.
static size_t planned_reserve, used_after_pause;
// What large objects have taken since the reserve was planned.
static _Atomic size_t large_bytes;

static size_t index_of(const void *address) {
    return (size_t)((const char *)address - gc_heap.start) >> __builtin_ctzll(block_size);
}

static struct gc_range range_of(size_t first, size_t count) {
    char *start = gc_heap.start + first * block_size;
    return (struct gc_range){start, start + count * block_size};
}

static size_t next_in_state(size_t from, size_t end, uint8_t state) {
    const uint8_t *found = from < end ? memchr(states + from, state, end - from) : NULL;
    return found ? (size_t)(found - states) : end;
}

static void lower_hints(void) {
    for (size_t i = 0; i < HINTS && lowest_freed < block_count; i++) {
        size_t start = gc_less(lowest_freed, i);
        free_hints[i] = gc_min(free_hints[i], start);
        untaken_hints[i] = gc_min(untaken_hints[i], start);
    }
    lowest_freed = block_count;
}

// Turns the next `count` blocks of one state into another, and passes each run to `apply`.
static void convert(size_t first, size_t count, uint8_t from, uint8_t to,
                    void (*apply)(struct gc_range range)) {
    for (size_t length; count > 0; first += length, count -= length) {
        first = next_in_state(first, block_count, from);
        for (length = 0; length < count && states[first + length] == from; length++)
            states[first + length] = to;
        apply(range_of(first, length));
    }
}

static void set_capacity(size_t capacity) {
    size_t before = gc_blocks_space.capacity / block_size, after = capacity / block_size;
    if (after > before)
        convert(0, after - before, ABSENT, FREE, gc_heap_commit);
    else
        convert(0, before - after, FREE, ABSENT, gc_heap_release);
    free_count += after - before;
    gc_blocks_space.capacity = capacity;
    lowest_freed = 0;
}

static void check_blocks(bool after_pause) {
    (void)after_pause;
    size_t free = 0, taken = 0, first_free = next_in_state(0, block_count, FREE);
    for (size_t block = 0; block < block_count; block++) {
        free += states[block] == FREE;
        taken += states[block] == TAKEN;
    }
    GC_VERIFY(free == free_count, "the pool counts its free blocks", "it says %zu, and has %zu",
              (size_t)free_count, free);
    GC_VERIFY((free + taken) * block_size == gc_blocks_space.capacity,
              "the free and the taken blocks add up to the capacity",
              "%zu and %zu blocks of %zu bytes, in %zu bytes", free, taken, block_size,
              (size_t)gc_blocks_space.capacity);
    GC_VERIFY(next_in_state(extent, block_count, TAKEN) == block_count,
              "no taken block lies past the pool's extent", "it ends at block %zu", (size_t)extent);
    GC_VERIFY(gc_min(free_hints[0], lowest_freed) <= first_free,
              "the search for a free block starts at or before the first",
              "it starts at block %zu, past %zu", free_hints[0], first_free);
}

bool gc_blocks_start(const char *space_name, size_t size, struct gc_error *error) {
    GC_ASSERT(__builtin_popcountll(size) == 1 && size >= 4096 && size <= GC_GRAIN);
    size_t max = gc_settings.max_heap;
    // The spare addresses are not worth failing over, if something else has a few of the low ones.
    size_t max_range = gc_round_down(gc_largest_heap() / 16 * 15, GC_GRAIN);
    size_t range = gc_max(max, gc_min(2 * max, max_range));
    if (!gc_heap_reserve(range, error))
        return false;
    unsigned shift = __builtin_ctzll(size);
    block_size = size;
    block_count = range / size;
    states = (uint8_t *)gc_side_table_new(shift, 1) + ((uintptr_t)gc_heap.start >> shift);
    gc_blocks_space.name = space_name;
    gc_blocks_space.role = GC_SPACE_OLD;
    gc_blocks_space.max = max;
    set_capacity(gc_settings.initial_heap);
    gc_blocks_plan_reserve();
    gc_space_register(&gc_blocks_space);
    gc_check_add((struct gc_check){.structure = check_blocks});
    return true;
}

// These two search from `first`, and return `block_count` if there is no such run.

static size_t find_free_run(size_t first, size_t count) {
    for (size_t length = 0; length < count && first < block_count;) {
        first = next_in_state(first + length, block_count, FREE);
        for (length = 0; length < count && first + length < block_count; length++)
            if (states[first + length] != FREE)
                break;
    }
    return first;
}

static size_t find_untaken_run(size_t first, size_t count) {
    while (first + count <= block_count) {
        const uint8_t *taken = memrchr(states + first, TAKEN, count);
        if (!taken)
            return first;
        first = (size_t)(taken - states) + 1;
    }
    return block_count;
}

static size_t search(size_t (*find)(size_t first, size_t count), size_t hints[], size_t count) {
    size_t first = find(hints[gc_min(count, HINTS) - 1], count);
    if (count <= HINTS)
        hints[count - 1] = first;
    return first;
}

// With no run of free blocks, it takes a run that includes absent ones, and gives as many free ones
// back to the system.
static struct gc_range take(size_t count) {
    lower_hints();
    size_t first = search(find_free_run, free_hints, count), absent = 0;
    if (first == block_count)
        first = search(find_untaken_run, untaken_hints, count);
    if (first == block_count)
        return (struct gc_range){0};
    for (size_t i = first; i < first + count; i++) {
        GC_ASSERT(states[i] != TAKEN);
        absent += states[i] == ABSENT;
        states[i] = TAKEN;
    }
    if (absent > 0)
        convert(search(find_free_run, free_hints, 1), absent, FREE, ABSENT, gc_heap_release);
    free_count -= count;
    if (extent < first + count)
        extent = first + count;
    return range_of(first, count);
}

struct gc_range gc_blocks_take(size_t size, size_t reserve) {
    size_t count = gc_round_up(size, block_size) / block_size;
    struct gc_range blocks = {0};
    pthread_mutex_lock(&lock);
    if (count * block_size + reserve <= gc_blocks_free_bytes())
        blocks = take(count);
    if (size >= GC_LARGE_OBJECT && reserve == 0)
        large_bytes += gc_range_size(blocks);
    pthread_mutex_unlock(&lock);
    return blocks;
}

void gc_blocks_free(struct gc_range blocks) {
    size_t first = index_of(blocks.start), count = index_of(blocks.end) - first;
    GC_ASSERT(range_of(first, count).start == blocks.start &&
                  range_of(first, count).end == blocks.end,
              "whole blocks are freed");
    gc_poison(blocks);
    pthread_mutex_lock(&lock);
    GC_ASSERT(!memchr(states + first, FREE, count) && !memchr(states + first, ABSENT, count),
              "only taken blocks are freed");
    memset(states + first, FREE, count);
    free_count += count;
    lowest_freed = gc_min(lowest_freed, first);
    pthread_mutex_unlock(&lock);
}

size_t gc_blocks_free_bytes(void) {
    return free_count * block_size;
}

bool gc_block_is_taken(const void *address) {
    return states[index_of(address)] == TAKEN;
}

struct gc_range gc_blocks_extent(void) {
    return range_of(0, extent);
}

void gc_blocks_free_unmarked(void) {
    size_t words = block_size / GC_CARD_SIZE, freed = 0;
    const uint64_t *marks = &gc_marks[gc_ref_at(gc_heap.start) / 64];
    for (size_t block = 0, end = extent; block < end; block++, marks += words) {
        size_t clear = 0;
        while (states[block] == TAKEN && clear < words && !marks[clear])
            clear++;
        if (clear == words) {
            states[block] = FREE;
            freed++;
        }
    }
#ifdef __SANITIZE_ADDRESS__
    for (struct gc_range rest = gc_blocks_extent(); rest.start < rest.end;)
        gc_poison(gc_take_unmarked_run(&rest));
#endif
    free_count += freed;
    lowest_freed = 0;
}

void gc_blocks_resize(size_t waiting) {
    GC_ASSERT(gc_world_is_stopped());
    size_t capacity = gc_blocks_space.capacity, taken = capacity - gc_blocks_free_bytes();
    set_capacity(gc_max(gc_size_heap(capacity, taken + gc_round_up(waiting, block_size)),
                        gc_round_up(taken, GC_GRAIN)));
}

void gc_blocks_grow(void) {
    GC_ASSERT(gc_world_is_stopped());
    set_capacity(gc_grow_heap(gc_blocks_space.capacity));
}

// ---- Room for large objects

// Small objects leave a reserve of whole blocks to large ones. That makes collections come sooner,
// so the reserve shrinks to nothing as live objects come to take half of the heap. But while the
// taken blocks have holes, which small objects can use instead, it stays at half of their size.
void gc_blocks_plan_reserve(void) {
    size_t max = gc_blocks_space.max, used = gc_blocks_space.used;
    size_t taken = gc_blocks_space.capacity - gc_blocks_free_bytes();
    size_t spare = gc_less(max, 2 * used), in_holes = gc_less(taken, used);
    planned_reserve = gc_min(gc_max(spare, 4 * in_holes), max) / RESERVE_PART_OF_HEAP;
    used_after_pause = used;
    large_bytes = 0;
}

// What the heap can still grow by is as good as free. So is what large objects have taken: the
// reserve was for them, and they give back whole blocks.
size_t gc_blocks_wanted_reserve(void) {
    size_t growth = gc_blocks_space.max - gc_blocks_space.capacity;
    return gc_less(planned_reserve, growth + large_bytes);
}

size_t gc_blocks_large_reserve(void) {
    size_t allocated = gc_max(gc_blocks_space.used, used_after_pause) - used_after_pause;
    return gc_min(gc_blocks_wanted_reserve(), allocated / RESERVE_PART_OF_ALLOCATED);
}

void gc_blocks_explain_failure(const struct gc_allocation *allocation) {
    size_t max = gc_blocks_space.max, free = gc_less(max, gc_blocks_space.used);
    if (allocation->after != GC_EFFORT_LAST_RESORT || free < allocation->size + max / SPARE_PART)
        return;
    gc_pause_cause("Fragmentation");
    gc_note("Out of memory through fragmentation: no room for %zu bytes with %zuK free, of which "
            "%zuK is in whole blocks",
            allocation->size, free >> 10, gc_blocks_free_bytes() >> 10);
}

// ---- Looking inside

void gc_blocks_survey(gc_survey_visitor *visit, void *context) {
    for (size_t block = 0; block < block_count; block++) {
        if (states[block] == ABSENT)
            continue;
        struct gc_range range = range_of(block, 1);
        size_t marked = states[block] == TAKEN ? gc_marked_bytes(range) : 0;
        visit(&gc_blocks_space, range, states[block] == TAKEN && !marked ? block_size : marked,
              context);
    }
}
