#include "evacuation.h"

#include <gclab/lines.h>
#include <string.h>

// In the header while one worker decides whether to move the object.
enum { CLAIMED_BIT = 1 << 1 };
enum { QUEUE_SIZE = 16 };

static struct copier {
    _Alignas(64) struct gc_lines_allocator allocator;
    size_t bytes;
    bool is_full;
} copiers[GC_MAX_WORKERS];

static bool moves_young;
static size_t reserve;
static uint32_t survivor_bits;

// ---- Reaching an object

// Returns GC_NULL if there is no room.
GC_INLINE gc_ref copy(struct copier *copier, gc_ref object) {
    size_t size = gc_object_size(object);
    struct gc_range *buffer = &copier->allocator.overflow, room = {0};
    if (GC_LIKELY(size <= gc_range_size(*buffer))) {
        room = (struct gc_range){buffer->start, buffer->start + size};
        buffer->start = room.end;
    } else if (!copier->is_full && size <= GC_BLOCK_SIZE / 4 * 3) {
        room = gc_lines_allocate_overflow(&copier->allocator, size, reserve);
        copier->is_full = !room.start;
    }
    if (!room.start)
        return GC_NULL;
    gc_unpoison(room);
    // Other workers may be trying to claim the header.
    memcpy(room.start + GC_HEADER_SIZE, gc_header_of(object) + 1, size - GC_HEADER_SIZE);
    atomic_init(&((struct gc_header *)room.start)->identity_word,
                gc_header_of(object)->identity_word);
    copier->bytes += size;
    return gc_ref_at(room.start);
}

// No other worker can decide about the object. `word` is its type word, without the claim.
GC_INLINE gc_ref move_or_mark(struct gc_worker *worker, gc_ref object, uint32_t word) {
    struct gc_header *header = gc_header_of(object);
    word |= survivor_bits;
    gc_ref moved = gc_is_marked(object) ? GC_NULL : copy(&copiers[worker->index], object);
    if (moved) {
        gc_set_type_word(moved, word);
        atomic_store_explicit(&header->identity_word, object = moved, memory_order_relaxed);
    }
    if (gc_mark_object(object, worker->alone))
        gc_trace_push(worker, object);
    atomic_store_explicit(&header->type_word, moved ? word | GC_FORWARDED_BIT : word,
                          memory_order_release);
    return object;
}

GC_INLINE gc_ref reach_inline(struct gc_worker *worker, gc_ref object) {
    struct gc_header *header = gc_header_of(object);
    for (unsigned tries = 0;;) {
        uint32_t word = atomic_load_explicit(&header->type_word, memory_order_acquire);
        if (word & GC_FORWARDED_BIT)
            return gc_forwarded(object);
        bool is_young = survivor_bits & ~word;
        if (!(is_young && moves_young) && !gc_block_of(header)->is_candidate) {
            if (!gc_mark_object(object, worker->alone))
                return object;
            if (is_young)
                gc_set_type_word(object, word | survivor_bits);
            gc_trace_push(worker, object);
            return object;
        }
        if (word & CLAIMED_BIT)
            gc_back_off(&tries);
        else if (worker->alone ||
                 atomic_compare_exchange_weak(&header->type_word, &word, word | CLAIMED_BIT))
            return move_or_mark(worker, object, word);
    }
}

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    return gc_is_marked(object) ? object : reach_inline(worker, object);
}

static gc_ref survivor(gc_ref object) {
    return gc_is_marked(object) ? object : gc_forwarded(object);
}

// ---- The trace

// Slots wait here while the objects that they refer to are fetched.
struct queue {
    struct gc_worker *worker;
    struct gc_slot *slots[QUEUE_SIZE];
    size_t head, tail;
};

static void serve(struct queue *queue) {
    struct gc_slot *slot = queue->slots[queue->head++ % QUEUE_SIZE];
    gc_ref object = gc_slot_get(slot), moved = reach_inline(queue->worker, object);
    if (moved != object)
        gc_slot_set(slot, moved);
}

GC_INLINE void enqueue(struct gc_slot *slot, void *context) {
    struct queue *queue = context;
    gc_ref object = gc_slot_get(slot);
    if (gc_is_marked(object))
        return;
    __builtin_prefetch(gc_address(object), 1);
    if (queue->tail - queue->head == QUEUE_SIZE)
        serve(queue);
    queue->slots[queue->tail++ % QUEUE_SIZE] = slot;
}

static void drain(struct gc_worker *worker) {
    struct queue queue = {.worker = worker};
    for (uint64_t task;; gc_worker_offer(worker)) {
        if (!gc_stack_pop(&worker->tasks, &task)) {
            if (queue.head == queue.tail)
                return;
            serve(&queue);
        } else if (gc_task_is_span(task)) {
            for (size_t i = gc_split_span(&worker->tasks, task); i-- > 0;)
                enqueue(gc_span_start(task) + i, &queue);
        } else {
            const struct gc_type_info *info = gc_info_of(task);
            gc_for_each_mapped_slot(task, info->ref_map, enqueue, &queue);
            if (info->shape == GC_SHAPE_REF_ARRAY)
                gc_push_elements(&worker->tasks, task);
            if (GC_UNLIKELY(info->special))
                gc_trace_special(worker, task);
        }
    }
}

// What is marked does not move, and an array of data has no fields to trace.
static void mark_pinned(gc_ref array, void *context) {
    (void)context;
    gc_mark_object(array, true);
    gc_set_type_word(array, gc_type_word(array) | survivor_bits);
}

void evacuation_trace(const struct gc_marking *marking, bool young, size_t free_bytes) {
    reserve = free_bytes;
    moves_young = young;
    survivor_bits = marking->watch ? GC_WATCHED_BIT : 0;
    gc_for_each_pinned(mark_pinned, NULL);
    gc_trace(&(struct gc_tracer){.reach = reach,
                                 .survivor = survivor,
                                 .more_roots = marking->more_roots,
                                 .drain = drain,
                                 .partial = marking->partial,
                                 .clear_soft = marking->clear_soft,
                                 .workers = marking->workers,
                                 .phase = "Mark and Evacuate"});
    for (unsigned i = 0; i < marking->workers; i++) {
        gc_count("evacuated_bytes", copiers[i].bytes);
        copiers[i] = (struct copier){0};
    }
}
