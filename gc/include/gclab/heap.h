// The heap's address range, the spaces in it, side tables, and the sizing policy.
#ifndef GCLAB_HEAP_H
#define GCLAB_HEAP_H

#include "gc.h"

// The grain is the unit of the heap: its sizes are multiples of it, and compaction shares out its
// work by it. A card is the part of the heap that one byte of the card table stands for.
enum { GC_GRAIN = 64 * 1024, GC_CARD_SIZE = 1 << GC_CARD_SHIFT };

struct gc_range {
    char *start, *end;
};

static inline size_t gc_range_size(struct gc_range range) {
    return (size_t)(range.end - range.start);
}

static inline bool gc_range_has(struct gc_range range, const void *address) {
    return (uintptr_t)address - (uintptr_t)range.start < gc_range_size(range);
}

static inline size_t gc_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t gc_max(size_t a, size_t b) {
    return a > b ? a : b;
}

// a - b, or zero if that would be negative.
static inline size_t gc_less(size_t a, size_t b) {
    return a - gc_min(a, b);
}

static inline size_t gc_clamp(size_t value, size_t least, size_t most) {
    return gc_min(gc_max(value, least), most);
}

static inline size_t gc_round_down(size_t value, size_t unit) {
    return value / unit * unit;
}

static inline size_t gc_round_up(size_t value, size_t unit) {
    return gc_round_down(value + unit - 1, unit);
}

static inline struct gc_bounds gc_bounds_of(struct gc_range range) {
    return (struct gc_bounds){gc_ref_at(range.start), gc_range_size(range) / GC_ALIGNMENT};
}

// Bit i of the result is set if the ith of 64 slots holds a value within the bounds. It uses the
// processor's vector instructions, if there are any and the settings allow them.
extern uint64_t (*gc_slots_within)(const struct gc_slot *slots, struct gc_bounds bounds);

// ---- Memory

// Set by gc_heap_reserve. It starts on a multiple of 32 MiB.
extern struct gc_range gc_heap;
// Indexed by an address over the card size; null unless the collector asked for cards.
extern _Atomic uint8_t *gc_cards;

// The most that can be reserved: a little under 32 GiB, or under 2 with AddressSanitizer.
size_t gc_largest_heap(void);
// Maps the heap, once. All of it may be used at once; pages cost nothing until they are touched.
bool gc_heap_reserve(size_t size, struct gc_error *error);
// Says that a range will be used, which matters to -XX:+AlwaysPreTouch. Its contents stay.
void gc_heap_commit(struct gc_range range);
// Gives the whole pages of a range back to the system.
void gc_heap_release(struct gc_range range);
// Under AddressSanitizer, makes touching free memory an error. The core unpoisons what `allocate`
// returns; a collector that copies does so for its destination.
void gc_poison(struct gc_range range);
void gc_unpoison(struct gc_range range);

// A zeroed table with `entry_size` bytes for each 2^`shift` bytes of the heap, indexed by an
// address shifted right. It counts as metadata.
void *gc_side_table_new(unsigned shift, size_t entry_size);
// The same for one that may be little used: it gets no huge pages, and is not touched beforehand.
void *gc_sparse_table_new(unsigned shift, size_t entry_size);
// Counts other memory that a collector takes or gives back beside the heap.
void gc_metadata_add(ptrdiff_t bytes);

// ---- Spaces

// The collector keeps the sizes current; any thread may read them.
struct gc_space {
    const char *name;
    enum gc_space_role role;
    // Set if the space is contiguous, with its `used` bytes at the start.
    char *start;
    _Atomic size_t used, capacity, max;
};

// Reports a space in logs and statistics. The capacities add up to the heap's.
void gc_space_register(struct gc_space *space);

// Says that `used` bytes of a range of the space are taken, spread evenly.
typedef void gc_survey_visitor(const struct gc_space *space, struct gc_range range, size_t used,
                               void *context);

// The rest is for contiguous spaces.

static inline struct gc_range gc_space_used(const struct gc_space *space) {
    return (struct gc_range){space->start, space->start + space->used};
}

static inline size_t gc_space_free(const struct gc_space *space) {
    return space->capacity - space->used;
}

// Takes up to `wanted` bytes but no fewer than `size`, or returns an empty range. Thread-safe.
struct gc_range gc_space_take(struct gc_space *space, size_t size, size_t wanted);
// Takes back the end of a range, if nothing has been taken since. Thread-safe.
bool gc_space_give_back(struct gc_space *space, struct gc_range unused);
// Frees all but the first `used` bytes.
void gc_space_truncate(struct gc_space *space, size_t used);
// Moves the end, committing or releasing the difference.
void gc_space_resize(struct gc_space *space, size_t capacity);
// For a collector's `survey`.
void gc_space_survey(const struct gc_space *space, gc_survey_visitor *visit, void *context);

// ---- Sizing

// The capacity that the heap should have from now on, between -Xms and -Xmx. `needed` is the least
// capacity that would do: the live objects, the one that is waiting, and any copy reserve. Call it
// once after each trace of the whole heap. It logs its decision.
size_t gc_size_heap(size_t capacity, size_t needed);
// The same after a partial collection, which cannot tell what is needed. It never shrinks.
size_t gc_grow_heap(size_t capacity);
// The share of recent time that pauses have taken, the present one included, from 0 to 1; and the
// share that -XX:GCTimeRatio allows. Only in a pause.
double gc_time_share(void);
double gc_time_share_goal(void);

// Keeps threads' buffers so small that those which a collection finds half empty are a small part
// of an Eden of this capacity. In a pause, or in `start`.
void gc_fit_buffers_to_eden(size_t capacity);

#endif
