#include "defragment.h"

#include <sched.h>
#include <string.h>

#include "lines.h"

// Blocks are ranked by how many steps full they are; the fullest are not worth moving.
enum { STEP = 1024, RANKS = BLOCK_SIZE / STEP * 7 / 8 };
// In the header while one worker decides whether to move the object.
enum { CLAIMED_BIT = 1 << 1 };

static struct copier {
    _Alignas(64) struct lines_allocator allocator;
    size_t bytes;
} copiers[GC_MAX_WORKERS];

static size_t rank_of(const struct block *block, const struct block *last) {
    bool is_pinned = block->continues || (block < last && block[1].continues);
    return block->marked_bytes == 0 || is_pinned ? RANKS
                                                 : gc_min(block->marked_bytes / STEP, RANKS);
}

bool defragment_choose(void) {
    struct gc_range heap = gc_blocks_extent();
    struct block *first = lines_block_of(heap.start), *last = lines_block_of(heap.end) - 1;
    size_t bytes[RANKS + 1] = {0}, room = gc_blocks_free_bytes(), limit = 0, gain = 0;
    for (struct block *block = first; block <= last; block++)
        bytes[rank_of(block, last)] += block->marked_bytes;
    while (limit < RANKS - 1 && bytes[limit] <= room)
        room -= bytes[limit++];
    for (struct block *block = first; block <= last; block++) {
        size_t rank = rank_of(block, last);
        block->is_candidate = rank < limit || (rank == limit && block->marked_bytes <= room);
        room -= block->is_candidate && rank == limit ? block->marked_bytes : 0;
        gain += block->is_candidate ? BLOCK_SIZE - block->marked_bytes : 0;
    }
    return gain >= 2 * BLOCK_SIZE;
}

static gc_ref mark_in_place(struct gc_worker *worker, gc_ref object) {
    if (gc_mark_object(object, worker->alone))
        gc_trace_push(worker, object);
    return object;
}

// The object is claimed, and `word` is its type word without the claim.
static gc_ref move_or_mark(struct gc_worker *worker, gc_ref object, uint32_t word) {
    struct gc_header *header = gc_header_of(object);
    struct copier *copier = &copiers[worker->index];
    size_t size = gc_object_size(object);
    struct gc_range room = {0};
    if (!gc_is_marked(object))
        room = lines_allocate_overflow(&copier->allocator, size, 0);
    if (room.start) {
        gc_unpoison(room);
        memcpy(room.start + GC_HEADER_SIZE, header + 1, size - GC_HEADER_SIZE);
        *(struct gc_header *)room.start = (struct gc_header){word, header->identity_word};
        copier->bytes += size;
        object = gc_ref_at(room.start);
        atomic_store_explicit(&header->identity_word, object, memory_order_relaxed);
        word |= GC_FORWARDED_BIT;
    }
    mark_in_place(worker, object);
    atomic_store_explicit(&header->type_word, word, memory_order_release);
    return object;
}

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    if (gc_is_marked(object))
        return object;
    if (!lines_block_of(gc_address(object))->is_candidate)
        return mark_in_place(worker, object);
    for (struct gc_header *header = gc_header_of(object);;) {
        uint32_t word = atomic_load_explicit(&header->type_word, memory_order_acquire);
        if (word & GC_FORWARDED_BIT)
            return gc_forwarded(object);
        if (word & CLAIMED_BIT)
            sched_yield();
        else if (atomic_compare_exchange_weak(&header->type_word, &word, word | CLAIMED_BIT))
            return move_or_mark(worker, object, word);
    }
}

static gc_ref survivor(gc_ref object) {
    return gc_is_marked(object) ? object : gc_forwarded(object);
}

void defragment_trace(bool clear_soft, unsigned workers) {
    gc_trace(&(struct gc_tracer){.reach = reach,
                                 .survivor = survivor,
                                 .clear_soft = clear_soft,
                                 .workers = workers,
                                 .phase = "Mark and Evacuate"});
    for (unsigned i = 0; i < workers; i++) {
        gc_count("evacuated_bytes", copiers[i].bytes);
        copiers[i] = (struct copier){0};
    }
}
