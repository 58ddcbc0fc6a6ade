#include "cards.h"

#include <string.h>

#include "lines.h"

enum { PIECE_SIZE = 8 * BLOCK_SIZE };

// An entry of gc_starts is the marked object that covers the card's first word, or GC_NULL if no
// scan has come across it.

static struct gc_stack found[GC_MAX_WORKERS];
static _Atomic size_t next_piece, next_stack;

static gc_ref first_word(size_t card) {
    return card * (GC_CARD_SIZE / GC_ALIGNMENT);
}

static gc_ref end_of(gc_ref object) {
    return object + gc_object_size(object) / GC_ALIGNMENT;
}

// Marked objects without a gap between them can be walked from any start that is known: one that
// was found before, the start of a block, or the end of a gap. A card has one word of marks.
static gc_ref known_start(size_t card) {
    for (;; card--) {
        gc_ref word = first_word(card);
        gc_ref known = atomic_load_explicit(&gc_starts[card], memory_order_relaxed);
        if (known)
            return known;
        if (word % (BLOCK_SIZE / GC_ALIGNMENT) == 0 && !lines_block_of(gc_address(word))->continues)
            return word;
        if (~gc_marks[card - 1])
            return word - __builtin_clzll(~gc_marks[card - 1]);
    }
}

static gc_ref object_covering(size_t card) {
    gc_ref object = known_start(card);
    for (size_t at = gc_card_of(gc_address(object - 1)) + 1;;) {
        gc_ref end = end_of(object);
        if (at < card && atomic_load_explicit(&gc_starts[card], memory_order_relaxed) == object)
            return object;
        for (; first_word(at) < end; at++)
            atomic_store_explicit(&gc_starts[at], object, memory_order_relaxed);
        if (at > card)
            return object;
        object = end;
    }
}

GC_INLINE void note_if_young(struct gc_slot *slot, void *stack) {
    gc_ref value = gc_slot_get(slot);
    if (value && !gc_is_marked(value))
        gc_stack_push(stack, (uintptr_t)slot);
}

static void scan_card(size_t card, struct gc_stack *stack) {
    gc_ref start = first_word(card), end = first_word(card + 1);
    uint64_t marks = gc_marks[card];
    gc_ref object = marks & 1 ? object_covering(card) : start + __builtin_ctzll(marks);
    for (;;) {
        if (gc_info_of(object)->shape == GC_SHAPE_REF_ARRAY) {
            struct gc_slot *slot = gc_elements(object), *last = slot + gc_array_length(object);
            slot = slot > gc_slot_at(start, 0) ? slot : gc_slot_at(start, 0);
            for (last = last < gc_slot_at(end, 0) ? last : gc_slot_at(end, 0); slot < last; slot++)
                note_if_young(slot, stack);
        } else {
            gc_for_each_slot(object, note_if_young, stack);
        }
        gc_ref next = end_of(object);
        if (next > end)
            atomic_store_explicit(&gc_starts[card + 1], object, memory_order_relaxed);
        if (next >= end || !(marks >> (next - start)))
            return;
        object = next + __builtin_ctzll(marks >> (next - start));
    }
}

static void scan_pieces(struct gc_worker *worker, void *context) {
    (void)context;
    struct gc_range heap = gc_blocks_extent();
    struct gc_stack stack = found[worker->index];
    uint8_t *cards = (uint8_t *)gc_cards;
    size_t count = gc_round_up(gc_range_size(heap), PIECE_SIZE) / PIECE_SIZE;
    for (size_t piece; gc_claim(&next_piece, count, &piece);) {
        size_t first = gc_card_of(heap.start + piece * PIECE_SIZE);
        size_t end = gc_min(first + PIECE_SIZE / GC_CARD_SIZE, gc_card_of(heap.end));
        for (size_t card = first; card < end; card++)
            if (cards[card] && gc_marks[card])
                scan_card(card, &stack);
        memset(cards + first, 0, end - first);
    }
    found[worker->index] = stack;
}

void cards_scan(unsigned workers) {
    next_piece = next_stack = 0;
    gc_workers_run(workers, scan_pieces, NULL);
}

void cards_trace(struct gc_worker *worker) {
    for (size_t stack; gc_claim(&next_stack, GC_MAX_WORKERS, &stack);)
        for (uint64_t slot; gc_stack_pop(&found[stack], &slot);)
            gc_trace_slot((struct gc_slot *)slot, worker);
}

void cards_reset(void) {
    struct gc_range heap = gc_blocks_extent();
    size_t first = gc_card_of(heap.start), count = gc_range_size(heap) / GC_CARD_SIZE;
    gc_cards_clean(heap);
    memset((gc_ref *)gc_starts + first, 0, count * sizeof *gc_starts);
}
