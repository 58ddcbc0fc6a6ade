// Immix's blocks and lines (Blackburn and McKinley, 2008).
//
// Threads bump through holes, the runs of free lines in partly used blocks, and then through free
// blocks. The map has a bit for each word of each object that has survived a pause, so it says
// exactly which lines are in use. New objects are not in it: their blocks are `allocating`, and no
// sweep touches those before the next pause.
#ifndef GCLAB_LINES_H
#define GCLAB_LINES_H

#include "blocks.h"

enum { GC_BLOCK_SHIFT = 15, GC_BLOCK_SIZE = 1 << GC_BLOCK_SHIFT, GC_LINE_SIZE = 128 };
// Only an object that is longer than this may cross from one block to the next.
enum { GC_MEDIUM_OBJECT = GC_BLOCK_SIZE / 4 };

enum gc_block_state { GC_BLOCK_FREE, GC_BLOCK_FULL, GC_BLOCK_RECYCLABLE, GC_BLOCK_ALLOCATING };

struct gc_block {
    // As of its last sweep.
    uint16_t used_bytes, free_line_bytes;
    uint8_t state;
    // It was free when it began allocating, so all its objects are new.
    bool is_fresh;
    // An object may reach into it from the block before.
    bool continues;
    // Objects have left it since its last sweep.
    bool is_stale;
    // Its objects are to be moved out, as long as there is room.
    bool is_candidate;
};

extern struct gc_block *gc_lines_blocks;
extern uint64_t *gc_lines_map;
extern const struct gc_option gc_lines_options[];

GC_INLINE struct gc_block *gc_block_of(const void *address) {
    return &gc_lines_blocks[(uintptr_t)address >> GC_BLOCK_SHIFT];
}

// For the blocks that have ever been taken. `start` is a char *.
#define GC_EACH_BLOCK(start)                                                                       \
    for (char *(start) = gc_heap.start, *start##_end = gc_blocks_extent().end;                     \
         (start) < start##_end; (start) += GC_BLOCK_SIZE)

struct gc_lines_mode {
    // The collector keeps the map itself. Otherwise it is the mark bitmap.
    bool has_own_map;
    // For old objects that die one by one. A hole takes in the free words of the used lines at its
    // ends, so that the room of a dead object will hold another of its size; and an object that is
    // too long for the present hole tries a few others before a free block.
    bool fits_holes;
};

// Reserves the heap.
bool gc_lines_start(struct gc_lines_mode chosen, struct gc_error *error);

// A collector's `survey`.
void gc_lines_survey(gc_survey_visitor *visit, void *context);

// ---- The map

GC_INLINE bool gc_lines_map_has(gc_ref object) {
    return __atomic_load_n(&gc_lines_map[object / 64], __ATOMIC_RELAXED) >> object % 64 & 1;
}

// A collector's `holds`: the object is in the map, or may be new.
bool gc_lines_may_hold(gc_ref object);

// The bits from `*word` on, up to `end`, that lie in one entry of the map. It advances past them.
GC_INLINE uint64_t gc_lines_next_bits(size_t *word, size_t end) {
    size_t place = *word % 64, count = gc_min(end - *word, 64 - place);
    *word += count;
    return ~0ULL >> (64 - count) << place;
}

// Puts objects in the map. Only in a pause.
GC_INLINE void gc_lines_occupy(gc_ref first, size_t bytes, bool alone) {
    for (size_t word = first, end = word + bytes / GC_ALIGNMENT; word < end;) {
        uint64_t *entry = &gc_lines_map[word / 64], bits = gc_lines_next_bits(&word, end);
        if (alone)
            *entry |= bits;
        else
            __atomic_fetch_or(entry, bits, __ATOMIC_RELAXED);
    }
}

// These two take words out, for one thread at a time. A mutator may reuse them at once.
GC_INLINE void gc_lines_vacate_bits(size_t index, uint64_t bits) {
    __atomic_store_n(&gc_lines_map[index], gc_lines_map[index] & ~bits, __ATOMIC_RELEASE);
    gc_block_of((char *)(index * GC_CARD_SIZE))->is_stale = true;
}

GC_INLINE void gc_lines_vacate(gc_ref first, size_t bytes) {
    for (size_t word = first, end = word + bytes / GC_ALIGNMENT; word < end;) {
        size_t index = word / 64;
        gc_lines_vacate_bits(index, gc_lines_next_bits(&word, end));
    }
}

// The same for several threads at once.
GC_INLINE void gc_lines_vacate_shared(gc_ref first, size_t bytes) {
    for (size_t word = first, end = word + bytes / GC_ALIGNMENT; word < end;) {
        size_t index = word / 64;
        __atomic_fetch_and(&gc_lines_map[index], ~gc_lines_next_bits(&word, end), __ATOMIC_RELEASE);
        bool *is_stale = &gc_block_of((char *)(index * GC_CARD_SIZE))->is_stale;
        if (!__atomic_load_n(is_stale, __ATOMIC_RELAXED))
            __atomic_store_n(is_stale, true, __ATOMIC_RELAXED);
    }
}

// Visits the map's objects in a range that cuts none in two. The visitor may forward and vacate.
void gc_lines_for_each_object(struct gc_range range, void (*visit)(gc_ref object, void *context),
                              void *context);

// ---- Allocating

enum { GC_SPARE_CLASSES = 32 };

// A thread's places to allocate. A zeroed one has none, and a sweep in a pause makes it invalid.
struct gc_lines_allocator {
    // Free memory, and the rest of the recycled block that it may lie in.
    struct gc_range hole, unsearched;
    // For objects that are too long for that hole.
    struct gc_range overflow;
    // The holes that such objects have passed over, in lists by size, for shorter objects.
    gc_ref spares[GC_SPARE_CLASSES];
    // It turns to holes only once the free blocks are gone.
    bool prefers_free_blocks;
};

// Each returns an empty range unless it can leave `reserve` bytes in free blocks. The first gives
// up to `wanted` bytes of the next hole, if the object fits it; the second gives exactly `size`,
// and recycles no block.
struct gc_range gc_lines_allocate(struct gc_lines_allocator *allocator, size_t size, size_t wanted,
                                  size_t reserve);
struct gc_range gc_lines_allocate_overflow(struct gc_lines_allocator *allocator, size_t size,
                                           size_t reserve);

// The bytes in free blocks, and in the holes of blocks that no allocator has taken.
size_t gc_lines_untaken_bytes(void);

// Takes back the end of what the first has last returned, if that came from the hole.
bool gc_lines_give_back(struct gc_lines_allocator *allocator, struct gc_range unused);

// ---- Sweeping: an empty block is freed, and one that has free lines is listed for recycling

// What the sweeps have found, in bytes. Allocation does not change it.
extern struct gc_lines_census { size_t used, in_free_lines, in_free_blocks; } gc_lines_census;

// In a pause: all blocks, or only those that are allocating or stale. The first is for after a
// trace of the whole heap, and leaves no candidates.
void gc_lines_sweep(void);
void gc_lines_sweep_changed(void);
// Beside the mutators, on the thread that vacates. It does nothing unless the block is stale.
void gc_lines_sweep_if_stale(char *start);

// ---- Room and fragmentation. Only in a pause, but for the first.

// The free blocks that mutators always leave, so that evacuation can start.
size_t gc_lines_headroom(void);
// As a pause begins, with the bytes allocated since the last one. If a small object has found no
// room, the free lines that are left were too short to be of use.
void gc_lines_note_request(const struct gc_request *request, size_t allocated);
// What the mutators can expect to allocate.
size_t gc_lines_room(void);
// Whether they cannot use over a quarter of the free memory.
bool gc_lines_are_fragmented(void);

// These apply the sizing policy: with room for the request, and after a partial collection.
void gc_lines_resize(const struct gc_request *request);
void gc_lines_grow(void);

// Makes candidates of the emptiest blocks, up to `percent` full, whose objects fit `room`. Returns
// the bytes that moving those would gain.
size_t gc_lines_choose_candidates(size_t room, unsigned percent);
void gc_lines_drop_candidates(void);

// What a full collection goes by: blocks this full at most, for this gain at least.
enum { GC_CANDIDATE_PERCENT = 88, GC_WORTHWHILE_GAIN = 2 * GC_BLOCK_SIZE };

// Ends a full collection. It sizes the heap, and then defragments: once if that `is_overdue` and
// the lines are fragmented, and for as long as the request lacks room and it helps. `evacuate`
// traces the whole heap and sweeps. It moves the candidates' objects, with one worker and into any
// free block, the headroom's too.
void gc_lines_make_room(const struct gc_request *request, bool is_overdue,
                        void (*evacuate)(bool clear_soft));

#endif
