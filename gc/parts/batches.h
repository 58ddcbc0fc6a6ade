// The loop that the marker and the evacuator share. Their tasks are slots.
//
// A trace waits on two things: memory, and branches that no processor could predict. So slots come
// off the stack in batches, and the objects of one batch are fetched while those of the one before
// are worked on; and an object's fields are sifted and pushed by vector instructions, unbranched.
#ifndef GCLAB_BATCHES_H
#define GCLAB_BATCHES_H

#include <gclab/trace.h>
#include <string.h>

// Reading a little past an object is harmless, except to the sanitizers.
#if defined __SSE2__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
#define MAY_OVERRUN 1
#include <emmintrin.h>
#else
#define MAY_OVERRUN 0
#endif

// With no more tasks than this, the trace is taken to be following a list.
enum { NARROW = 3 };
enum { BATCH_SIZE = 16, GROUP = 8, GROUP_BYTES = GROUP * sizeof(gc_ref) };
enum { HEADER_SLOTS = GC_HEADER_SIZE / sizeof(gc_ref), WORD_SLOTS = GC_ALIGNMENT / sizeof(gc_ref) };
// An object pushes no more than this, and the last group that it writes may be partly unused.
enum { OBJECT_TASKS = 64 + GROUP };
// An array's elements start at its fourth slot, so a map has room for this many.
enum { MAPPED_ELEMENTS = 60 };
// Spans longer than any stand for an object: for what its map leaves out, and for the whole of it.
enum { THE_REST = INT32_MAX, THE_OBJECT = INT32_MAX - 1 };

// For each set of a group's slots, their indexes in order.
typedef uint64_t __attribute__((vector_size(32))) four_tasks;
extern __attribute__((visibility("hidden"))) four_tasks batch_indexes[1 << GROUP][2];

GC_INLINE size_t batch_object_size(gc_ref object, const struct gc_type_info *info) {
    if (!MAY_OVERRUN)
        return gc_size_with(info, object);
    return gc_align(info->size + (size_t)gc_array_length(object) * info->element_size);
}

// Bounds, and the same ready for vectors. Their comparison is signed, so both sides of it are
// shifted by half the range.
struct sieve {
    uint32_t __attribute__((vector_size(16))) firsts, words;
    struct gc_bounds bounds;
};

GC_INLINE struct sieve batch_sieve(struct gc_bounds bounds) {
    struct sieve sieve = {.bounds = bounds};
    sieve.firsts += bounds.first ^ 1U << 31;
    sieve.words += bounds.words ^ 1U << 31;
    return sieve;
}

// Of a group of slots, those that `map` has and that point within the bounds.
GC_INLINE unsigned batch_sift(const struct gc_slot *slots, uint64_t map,
                              const struct sieve *sieve) {
#if MAY_OVERRUN
    __m128i first = (__m128i)sieve->firsts, words = (__m128i)sieve->words;
    const __m128i_u *values = (const __m128i_u *)slots;
    __m128i within = _mm_packs_epi32(_mm_cmpgt_epi32(words, _mm_sub_epi32(values[0], first)),
                                     _mm_cmpgt_epi32(words, _mm_sub_epi32(values[1], first)));
    return (uint8_t)(map & _mm_movemask_epi8(_mm_packs_epi16(within, within)));
#else
    unsigned found = 0;
    for (unsigned i = 0; i < GROUP; i++)
        found |= (map >> i & 1 && gc_bounds_have(sieve->bounds, gc_slot_get(slots + i))) << i;
    return found;
#endif
}

// Pushes those of a group of slots, from the task `first` on, that `map` has and that point within
// the bounds. It reads them from `values`, which holds the same. The stack has room.
GC_INLINE uint64_t *batch_push_group(uint64_t *top, uint64_t first, const struct gc_slot *values,
                                     uint64_t map, const struct sieve *sieve) {
    typedef uint64_t __attribute__((vector_size(32), aligned(8))) unaligned_tasks;
    size_t chosen = batch_sift(values, map, sieve);
    ((unaligned_tasks *)top)[0] = batch_indexes[chosen][0] + first;
    ((unaligned_tasks *)top)[1] = batch_indexes[chosen][1] + first;
    return top + __builtin_popcountll(chosen);
}

// The same for all that `map` has of `object`, which is `original` or its copy.
GC_INLINE uint64_t *batch_push_groups(uint64_t *top, size_t object, size_t original, uint64_t map,
                                      const struct sieve *sieve) {
    size_t slot = HEADER_SLOTS;
    for (map >>= HEADER_SLOTS;; slot += GROUP) {
        top = batch_push_group(top, object * WORD_SLOTS + slot, gc_slot_at(original, 0) + slot, map,
                               sieve);
        if (GC_LIKELY(!(map >>= GROUP)))
            return top;
    }
}

GC_INLINE uint64_t batch_elements_map(gc_ref short_array) {
    return ((1ULL << gc_array_length(short_array)) - 1) << gc_element_offset(0) / sizeof(gc_ref);
}

__attribute__((visibility("hidden"))) uint64_t *
batch_push_any_fields(uint64_t *top, size_t object, size_t original,
                      const struct gc_type_info *info, const struct sieve *sieve);

GC_INLINE uint64_t *batch_push_singly(uint64_t *top, size_t object, size_t original, uint64_t map,
                                      const struct sieve *sieve) {
    for (; map; map &= map - 1) {
        size_t slot = __builtin_ctzll(map);
        if (gc_bounds_have(sieve->bounds, gc_slot_get(gc_slot_at(original, 0) + slot)))
            *top++ = object * WORD_SLOTS + slot;
    }
    return top;
}

// Pushes the fields of any object. Most need only one group. See batch_follow_list for `narrow`.
GC_INLINE uint64_t *batch_push_fields(uint64_t *top, size_t object, size_t original,
                                      const struct gc_type_info *info, const struct sieve *sieve,
                                      bool narrow) {
    uint64_t map = info->ref_map >> HEADER_SLOTS;
    if (GC_UNLIKELY(map >> GROUP || info->shape == GC_SHAPE_REF_ARRAY || info->special))
        return batch_push_any_fields(top, object, original, info, sieve);
    if (narrow)
        return batch_push_singly(top, object, original, info->ref_map, sieve);
    return batch_push_group(top, object * WORD_SLOTS + HEADER_SLOTS,
                            gc_slot_at(original, GC_HEADER_SIZE), map, sieve);
}

// Replaces a span, or THE_REST of an object, with smaller tasks.
__attribute__((visibility("hidden"))) void batch_expand(struct gc_worker *worker, uint64_t span,
                                                        const struct sieve *sieve);

struct batch_item {
    struct gc_slot *slot;
    size_t object;
};

// Whether the item is worth a place in the batch. It should not branch.
typedef bool batch_filter(struct batch_item item, void *context);
// Works on an item and pushes what follows from it. It returns the new top of the worker's stack,
// which the loop keeps in a register.
typedef uint64_t *batch_step(struct batch_item item, uint64_t *top, bool narrow, void *context);

GC_INLINE struct batch_item *batch_gather(struct gc_worker *worker, struct batch_item *items,
                                          const struct sieve *sieve, batch_filter *admits,
                                          void *context) {
    struct gc_stack *tasks = &worker->tasks;
    uint64_t *top = tasks->top, *end = top - gc_min(gc_stack_size(tasks), BATCH_SIZE);
    while (top > end) {
        uint64_t task = *--top;
        struct batch_item item;
        if (GC_LIKELY(!gc_task_is_span(task))) {
            item.slot = (struct gc_slot *)(task * sizeof(gc_ref));
            item.object = gc_slot_get(item.slot);
        } else if (task >> GC_SPAN_SHIFT == THE_OBJECT) {
            item = (struct batch_item){.object = gc_ref_at(gc_span_start(task))};
        } else {
            size_t left = top - end;
            tasks->top = top;
            batch_expand(worker, task, sieve);
            top = tasks->top;
            end = top - left;
            continue;
        }
        __builtin_prefetch((char *)(item.object * GC_ALIGNMENT));
        __builtin_prefetch((char *)(item.object * GC_ALIGNMENT) + GROUP_BYTES);
        *items = item;
        items += admits(item, context);
    }
    tasks->top = top;
    return items;
}

// Along a list each object waits for the one before, and the way through a batch is the longer one.
// Branches do better there, since they repeat and the processor runs ahead on its guesses.
GC_INLINE void batch_follow_list(struct gc_worker *worker, batch_filter *admits, batch_step *step,
                                 void *context) {
    uint64_t *base = worker->tasks.base, *top = worker->tasks.top;
    while (top > base && top - base <= NARROW && !gc_task_is_span(top[-1])) {
        struct gc_slot *slot = (struct gc_slot *)(*--top * sizeof(gc_ref));
        struct batch_item item = {slot, gc_slot_get(slot)};
        if (admits(item, context))
            top = step(item, top, true, context);
    }
    worker->tasks.top = top;
}

// Empties the worker's stack. Only slots that point within the bounds are pushed.
GC_INLINE void batch_drain(struct gc_worker *worker, const struct sieve *sieve,
                           batch_filter *admits, batch_step *step, void *context) {
    struct gc_stack *tasks = &worker->tasks;
    struct batch_item batches[2][BATCH_SIZE];
    struct batch_item *item = batches[0], *end = item;
    for (unsigned turn = 1; item < end || gc_stack_size(tasks) > 0; turn ^= 1) {
        gc_worker_offer(worker);
        struct batch_item *next_end = batch_gather(worker, batches[turn], sieve, admits, context);
        if (GC_UNLIKELY(tasks->limit - tasks->top < BATCH_SIZE * OBJECT_TASKS))
            gc_stack_grow(tasks, BATCH_SIZE * OBJECT_TASKS);
        uint64_t *top = tasks->top;
        // In the order of pushing, which tends to be that of the addresses.
        while (end > item)
            top = step(*--end, top, false, context);
        tasks->top = top;
        item = batches[turn];
        end = next_end;
        if (item == end)
            batch_follow_list(worker, admits, step, context);
    }
}

#endif
