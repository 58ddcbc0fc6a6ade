// The tuned form of the tracer's loop. Read the plain one first: `drain` in gc/parts/trace.c.
//
// The plain loop spends its time waiting: for objects to arrive from memory, and after branches
// that no processor could predict, such as whether a field is null. This one differs in two ways.
//
//  - Its tasks are slots, which come off the stack in batches. The objects of one batch are fetched
//    while those of the batch before are worked on (Garner, Blackburn and Frampton, "Effective
//    Prefetch for Mark-Sweep Garbage Collection", ISMM 2007).
//  - An object's fields are tested and pushed eight at a time by vector instructions, with no
//    branch. Those read past the end of a small object, and ignore what they find there.
//
// A collector supplies a filter and a step, which are inlined into the loop. It uses the result as
// its tracer's `drain` if gc_settings.vector_loops is set.
#ifndef GCLAB_BATCHES_H
#define GCLAB_BATCHES_H

#include "trace.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    GC_BATCH_SIZE = 16,
    // A group is the slots that are tested and pushed at once.
    GC_GROUP_SLOTS = 8,
    GC_GROUP_BYTES = GC_GROUP_SLOTS * sizeof(gc_ref),
    GC_HEADER_SLOTS = GC_HEADER_SIZE / sizeof(gc_ref),
    // The room that one object needs on the stack: a task for each bit of a map, and one group
    // more, because a group is written whole even if only a part of it counts.
    GC_OBJECT_TASKS = 64 + GC_GROUP_SLOTS,
    GC_BATCH_TASKS = GC_BATCH_SIZE * GC_OBJECT_TASKS,
    // An array's elements start at its fourth slot, so a map of 64 bits can describe this many.
    GC_MAPPED_ELEMENTS = 60,
    // With no more tasks than this on the stack, the trace is taken to be following a list.
    GC_LIST_TASKS = 3,
};

// Marks a function that reads past an object on purpose. The sanitizers check all the others.
#if GC_SANITIZED
#define GC_OVERREADS static __attribute__((noinline, unused, no_sanitize("address", "thread")))
#else
#define GC_OVERREADS GC_INLINE
#endif

// gc_size_with, without the branch. What it takes for a record's length is multiplied by zero.
GC_OVERREADS size_t gc_batch_object_size(gc_ref object, const struct gc_type_info *info) {
    uint32_t length = *(const uint32_t *)((uintptr_t)object * GC_ALIGNMENT + GC_LENGTH_OFFSET);
    return gc_align(info->size + (size_t)length * info->element_size);
}

// ---- Testing a group of slots

// Bounds, with a copy in each lane of a vector. The vector comparison is signed, so both of its
// sides are shifted by half the range.
struct gc_vector_bounds {
    uint32_t __attribute__((vector_size(16))) firsts, words;
    struct gc_bounds plain;
};

GC_INLINE struct gc_vector_bounds gc_vector_bounds_of(struct gc_bounds plain) {
    struct gc_vector_bounds bounds = {.plain = plain};
    bounds.firsts += plain.first ^ 1U << 31;
    bounds.words += plain.words ^ 1U << 31;
    return bounds;
}

// Bit i of the result is set if that of `map` is, and the group's slot i points within the bounds.
GC_INLINE unsigned gc_group_test_singly(const struct gc_slot *group, uint64_t map,
                                        const struct gc_vector_bounds *bounds) {
    unsigned found = 0;
    for (unsigned i = 0; i < GC_GROUP_SLOTS; i++)
        if (map >> i & 1 && gc_bounds_have(bounds->plain, gc_slot_get(group + i)))
            found |= 1U << i;
    return found;
}

// The same by vector instructions, where the processor has them.
GC_OVERREADS unsigned gc_group_test(const struct gc_slot *group, uint64_t map,
                                    const struct gc_vector_bounds *bounds) {
#ifdef __SSE2__
    __m128i first = (__m128i)bounds->firsts, words = (__m128i)bounds->words;
    const __m128i_u *values = (const __m128i_u *)group;
    __m128i within = _mm_packs_epi32(_mm_cmpgt_epi32(words, _mm_sub_epi32(values[0], first)),
                                     _mm_cmpgt_epi32(words, _mm_sub_epi32(values[1], first)));
    return (uint8_t)(map & _mm_movemask_epi8(_mm_packs_epi16(within, within)));
#else
    return gc_group_test_singly(group, map, bounds);
#endif
}

// ---- Pushing an object's fields
//
// These push a task for each field that points within the bounds, on a stack that has room, and
// return its new top. The fields are those of `object`, but their values are read from `original`.
// For an object that has just been copied, that saves waiting for the copy to be written.
//
// A reference is a size_t here, which spares the processor widening it at each use.

// For each set of a group's slots, the tasks that they would have if the group lay at address zero.
typedef uint64_t __attribute__((vector_size(32))) gc_four_tasks;
extern gc_four_tasks gc_group_tasks[1 << GC_GROUP_SLOTS][2];

// A slot's address over four.
GC_INLINE uint64_t gc_slot_position(size_t object, size_t slot) {
    return object * (GC_ALIGNMENT / sizeof(gc_ref)) + slot;
}

// For the group at `position`, whose values are at `values`.
GC_INLINE uint64_t *gc_push_group(uint64_t *top, uint64_t position, const struct gc_slot *values,
                                  uint64_t map, const struct gc_vector_bounds *bounds) {
    typedef uint64_t __attribute__((vector_size(32), aligned(8))) unaligned_tasks;
    size_t chosen = gc_group_test(values, map, bounds);
    GC_ASSERT(chosen == gc_group_test_singly(values, map, bounds));
    ((unaligned_tasks *)top)[0] = gc_group_tasks[chosen][0] + position;
    ((unaligned_tasks *)top)[1] = gc_group_tasks[chosen][1] + position;
    return top + __builtin_popcountll(chosen);
}

// For the fields in `map`, which is like a type's `ref_map`.
GC_INLINE uint64_t *gc_push_groups(uint64_t *top, size_t object, size_t original, uint64_t map,
                                   const struct gc_vector_bounds *bounds) {
    size_t slot = GC_HEADER_SLOTS;
    map >>= GC_HEADER_SLOTS;
    do {
        top = gc_push_group(top, gc_slot_position(object, slot), gc_slot_at(original, 0) + slot,
                            map, bounds);
        slot += GC_GROUP_SLOTS;
        map >>= GC_GROUP_SLOTS;
    } while (GC_UNLIKELY(map));
    return top;
}

// The same with a branch for each field.
GC_INLINE uint64_t *gc_push_singly(uint64_t *top, size_t object, size_t original, uint64_t map,
                                   const struct gc_vector_bounds *bounds) {
    for (; map; map &= map - 1) {
        size_t slot = __builtin_ctzll(map);
        if (gc_bounds_have(bounds->plain, gc_slot_get(gc_slot_at(original, 0) + slot)))
            *top++ = gc_task_of_kind(GC_TASK_SLOT, gc_slot_position(object, slot)).bits;
    }
    return top;
}

// The map of an array with at most GC_MAPPED_ELEMENTS.
GC_INLINE uint64_t gc_elements_map(gc_ref short_array) {
    return ((1ULL << gc_array_length(short_array)) - 1) << gc_element_offset(0) / sizeof(gc_ref);
}

// For any object.
uint64_t *gc_batch_push_any(uint64_t *top, size_t object, size_t original,
                            const struct gc_type_info *info, const struct gc_vector_bounds *bounds);

// The same, with the common case inline: a record whose fields all lie in the first group.
GC_INLINE uint64_t *gc_batch_push_fields(uint64_t *top, size_t object, size_t original,
                                         const struct gc_type_info *info,
                                         const struct gc_vector_bounds *bounds, bool in_list) {
    uint64_t map = info->ref_map >> GC_HEADER_SLOTS;
    if (GC_UNLIKELY(map >> GC_GROUP_SLOTS || info->shape == GC_SHAPE_REF_ARRAY || info->special))
        return gc_batch_push_any(top, object, original, info, bounds);
    if (in_list)
        return gc_push_singly(top, object, original, info->ref_map, bounds);
    return gc_push_group(top, gc_slot_position(object, GC_HEADER_SLOTS),
                         gc_slot_at(original, GC_HEADER_SIZE), map, bounds);
}

// What a tracer's `reach` does in place of gc_trace_push. It makes the room itself.
GC_INLINE void gc_batch_push(struct gc_worker *worker, gc_ref object, gc_ref original,
                             const struct gc_vector_bounds *bounds) {
    gc_stack_grow(&worker->tasks, GC_OBJECT_TASKS);
    worker->tasks.top = gc_batch_push_fields(worker->tasks.top, object, original,
                                             gc_info_of(original), bounds, false);
}

// ---- Keeping the stack short (gc/parts/tuned/overflow.c)

// Makes room for GC_BATCH_TASKS. On a long stack, it first turns tasks for slots into tasks for
// zones, which gc_batch_expand_zone turns back.
void gc_batch_make_room(struct gc_worker *worker);
void gc_batch_expand_zone(struct gc_stack *tasks, struct gc_task task);

// On a long stack, drops the newest tasks for objects that have had one since the last call of
// gc_batch_forget_repeats.
void gc_batch_drop_repeats(struct gc_stack *tasks);
void gc_batch_forget_repeats(void);

// ---- The loop

// A slot and the object that it leads to. A task for an object makes an item with no slot.
struct gc_batch_item {
    struct gc_slot *slot;
    size_t object;
};

// Whether the item is worth a place in the batch. It should not branch.
typedef bool gc_batch_filter(struct gc_batch_item item, void *context);
// Marks or copies the item's object, and pushes its fields with gc_batch_push_fields. It is given
// the top of the worker's stack and returns the new one, so that the top can stay in a register.
typedef uint64_t *gc_batch_step(struct gc_batch_item item, uint64_t *top, bool in_list,
                                void *context);

// Carries out a task for a span or for special fields, which mostly means pushing smaller tasks.
typedef void gc_batch_expander(struct gc_worker *worker, struct gc_task task,
                               const struct gc_vector_bounds *bounds, void *context);
// Whether the loop is to take more tasks off the stack.
typedef bool gc_batch_condition(void *context);

void gc_batch_expand(struct gc_worker *worker, struct gc_task task,
                     const struct gc_vector_bounds *bounds);

// The two for a trace in a pause. No call gets to see the context, so it can stay in registers.
GC_INLINE void gc_batch_expand_in_pause(struct gc_worker *worker, struct gc_task task,
                                        const struct gc_vector_bounds *bounds, void *context) {
    (void)context;
    gc_batch_expand(worker, task, bounds);
}

GC_INLINE bool gc_batch_always(void *context) {
    (void)context;
    return true;
}

// `usual` is the kind of task that the step pushes, GC_TASK_SLOT or GC_TASK_OBJECT.
GC_INLINE bool gc_batch_is_usual(struct gc_task task, enum gc_task_kind usual) {
    return usual == GC_TASK_SLOT ? gc_task_is_slot(task) : gc_task_kind(task) == usual;
}

GC_INLINE struct gc_batch_item gc_batch_item_of(struct gc_task task, enum gc_task_kind kind) {
    if (kind == GC_TASK_SLOT)
        return (struct gc_batch_item){gc_task_slot(task), gc_slot_get(gc_task_slot(task))};
    return (struct gc_batch_item){.object = gc_task_object(task)};
}

// Pops up to a batch of tasks into `items`, and asks the memory for their objects. Returns the end
// of the items.
GC_INLINE struct gc_batch_item *
gc_batch_gather(struct gc_worker *worker, struct gc_batch_item *items, enum gc_task_kind usual,
                const struct gc_vector_bounds *bounds, gc_batch_filter *admits,
                gc_batch_expander *expand, void *context) {
    struct gc_stack *tasks = &worker->tasks;
    uint64_t *top = tasks->top, *end = top - gc_min(gc_stack_size(tasks), GC_BATCH_SIZE);
    while (top > end) {
        struct gc_task task = {*--top};
        struct gc_batch_item item;
        if (GC_LIKELY(gc_batch_is_usual(task, usual))) {
            item = gc_batch_item_of(task, usual);
        } else if (gc_task_kind(task) == GC_TASK_OBJECT) {
            item = gc_batch_item_of(task, GC_TASK_OBJECT);
        } else {
            // This may move the stack.
            size_t left = top - end;
            tasks->top = top;
            expand(worker, task, bounds, context);
            top = tasks->top;
            end = top - left;
            continue;
        }
        __builtin_prefetch((char *)(item.object * GC_ALIGNMENT));
        __builtin_prefetch((char *)(item.object * GC_ALIGNMENT) + GC_GROUP_BYTES);
        // An item that is not admitted is overwritten by the next.
        *items = item;
        items += admits(item, context);
    }
    tasks->top = top;
    return items;
}

// Along a list each object has to wait for the one before, so there is nothing to fetch ahead, and
// batches only add work. Branches do well there: they repeat, so the processor predicts them.
GC_INLINE void gc_batch_follow_list(struct gc_worker *worker, enum gc_task_kind usual,
                                    gc_batch_filter *admits, gc_batch_step *step,
                                    gc_batch_condition *goes_on, void *context) {
    struct gc_stack *tasks = &worker->tasks;
    uint64_t *top = tasks->top;
    while (top > tasks->base && top - tasks->base <= GC_LIST_TASKS &&
           gc_batch_is_usual((struct gc_task){top[-1]}, usual) && goes_on(context)) {
        struct gc_batch_item item = gc_batch_item_of((struct gc_task){*--top}, usual);
        if (admits(item, context))
            top = step(item, top, true, context);
    }
    tasks->top = top;
}

// Works until the worker's stack is empty, or `goes_on` says no. Each turn gathers one batch and
// then works on the one before it.
GC_INLINE void gc_batch_run(struct gc_worker *worker, enum gc_task_kind usual,
                            const struct gc_vector_bounds *bounds, gc_batch_filter *admits,
                            gc_batch_step *step, gc_batch_expander *expand,
                            gc_batch_condition *goes_on, void *context) {
    struct gc_stack *tasks = &worker->tasks;
    struct gc_batch_item batches[2][GC_BATCH_SIZE];
    struct gc_batch_item *item = batches[0], *end = item;
    for (unsigned turn = 1; item < end || (gc_stack_size(tasks) > 0 && goes_on(context));
         turn ^= 1) {
        gc_worker_offer(worker);
        struct gc_batch_item *next_end = batches[turn];
        if (goes_on(context))
            next_end = gc_batch_gather(worker, next_end, usual, bounds, admits, expand, context);
        if (GC_UNLIKELY(tasks->limit - tasks->top < GC_BATCH_TASKS)) {
            if (usual == GC_TASK_SLOT)
                gc_batch_make_room(worker);
            else
                gc_stack_grow(tasks, GC_BATCH_TASKS);
        }
        uint64_t *top = tasks->top;
        // Backwards is the order of pushing, which tends to be that of the addresses.
        while (end > item)
            top = step(*--end, top, false, context);
        tasks->top = top;
        item = batches[turn];
        end = next_end;
        if (item == end)
            gc_batch_follow_list(worker, usual, admits, step, goes_on, context);
    }
}

// The loop for a pause: its tasks are slots, and it empties the stack.
GC_INLINE void gc_batch_drain(struct gc_worker *worker, const struct gc_vector_bounds *bounds,
                              gc_batch_filter *admits, gc_batch_step *step, void *context) {
    gc_batch_run(worker, GC_TASK_SLOT, bounds, admits, step, gc_batch_expand_in_pause,
                 gc_batch_always, context);
}

#endif
