#include "evacuation.h"

#include <gclab/slot_bitmap.h>
#include <gclab/snapshot.h>
#include <string.h>

#include "copies.h"
#include "counts.h"
#include "decrements.h"

// Candidates are at most this full, or that full in a fragmented heap. Together they have to gain
// this part of the heap.
enum { CANDIDATE_PERCENT = 50, PRESSED_PERCENT = 75, GAIN_PART = 32 };

bool lxr_has_candidates;

// A slot bitmap.
static _Atomic uint64_t *remembered;
// By block: whether any of its slots may be in the set.
static atomic_bool *has_remembered;

void lxr_evacuation_start(void) {
    remembered = gc_sparse_table_new(GC_SLOT_GROUP_SHIFT, sizeof *remembered);
    has_remembered = gc_side_table_new(GC_BLOCK_SHIFT, sizeof *has_remembered);
}

// ---- The remembered set

void lxr_add_to_remembered_set(struct gc_slot *slot) {
    gc_slot_bitmap_add(remembered, slot, false);
    atomic_store_explicit(&has_remembered[(uintptr_t)slot >> GC_BLOCK_SHIFT], true,
                          memory_order_relaxed);
}

bool lxr_is_remembered(const struct gc_slot *slot) {
    return gc_slot_bitmap_has(remembered, slot);
}

static void forget(struct gc_slot *slot, void *context) {
    (void)context;
    gc_slot_bitmap_remove(remembered, slot);
}

void lxr_forget_fields(gc_ref object) {
    if (lxr_has_candidates)
        gc_for_each_slot(object, forget, NULL);
}

static void remember_scanned(struct gc_slot *slot, void *context) {
    (void)context;
    lxr_remember(slot, gc_slot_acquire(slot));
}

// Empties the set. `visit` may be null.
static void take_remembered(gc_slot_visitor *visit) {
    GC_EACH_BLOCK(start) {
        if (!atomic_exchange(&has_remembered[(uintptr_t)start >> GC_BLOCK_SHIFT], false))
            continue;
        size_t end = gc_slot_group(start + GC_BLOCK_SIZE);
        for (size_t group = gc_slot_group(start); group < end; group++) {
            for (uint64_t bits = visit ? remembered[group] : 0; bits; bits &= bits - 1)
                visit(gc_slot_lowest(group, bits), NULL);
            atomic_store_explicit(&remembered[group], 0, memory_order_relaxed);
        }
    }
}

// ---- Candidates

void lxr_choose_candidates(size_t room) {
    GC_ASSERT(gc_world_is_stopped() && !lxr_has_candidates);
    size_t gain = gc_lines_choose_candidates(room, gc_lines_are_fragmented() ? PRESSED_PERCENT
                                                                             : CANDIDATE_PERCENT);
    lxr_has_candidates =
        gain >= (gc_settings.stress_interval ? 1 : gc_blocks_space.capacity / GAIN_PART);
    if (lxr_has_candidates)
        gc_snapshot_observe(remember_scanned);
    else
        gc_lines_drop_candidates();
}

void lxr_drop_candidates(void) {
    take_remembered(NULL);
    gc_lines_drop_candidates();
    gc_snapshot_observe(NULL);
    lxr_has_candidates = false;
}

static void spare_block(gc_ref array, void *context) {
    (void)context;
    struct gc_block *block = gc_block_of(gc_address(array));
    block->is_fresh = block->is_candidate = false;
}

void lxr_spare_pinned_blocks(void) {
    gc_for_each_pinned(spare_block, NULL);
}

// ---- Emptying them

struct move {
    struct lxr_copies copies;
    struct gc_stack moved;
};

// An object that finds no room stays.
static void move_object(gc_ref object, void *context) {
    struct move *move = context;
    size_t size = gc_object_size(object);
    if (!lxr_copies_make_room(&move->copies, size))
        return;
    gc_ref copy = gc_ref_at(move->copies.buffer.start);
    move->copies.buffer.start += size;
    memcpy(gc_address(copy), gc_address(object), size);
    gc_forward(object, copy);
    gc_lines_vacate(object, size);
    lxr_set_further_references(copy, lxr_further_references(object));
    lxr_set_further_references(object, 0);
    gc_stack_push(&move->moved, copy);
}

static gc_ref new_place(gc_ref object) {
    gc_ref copy = gc_block_of(gc_address(object))->is_candidate ? gc_forwarded(object) : GC_NULL;
    return copy ? copy : object;
}

static void update(struct gc_slot *slot, void *context) {
    (void)context;
    gc_slot_set(slot, new_place(gc_slot_get(slot)));
}

void lxr_evacuate_candidates(void) {
    if (!lxr_has_candidates)
        return;
    gc_phase("Evacuate Mature");
    struct move move = {0};
    // The copies fill holes too, but not those of candidates.
    GC_EACH_BLOCK(start)
        if (gc_block_of(start)->is_candidate)
            gc_block_of(start)->state = GC_BLOCK_ALLOCATING;
    GC_EACH_BLOCK(start) {
        if (!gc_block_of(start)->is_candidate)
            continue;
        gc_count("freed_by_trace_bytes", lxr_counts_drop_unmarked(start));
        gc_lines_for_each_object((struct gc_range){start, start + GC_BLOCK_SIZE}, move_object,
                                 &move);
    }
    lxr_copies_retire(&move.copies);

    gc_visit_roots(GC_ROOTS_ALL, gc_heap, update, NULL);
    take_remembered(update);
    for (uint64_t copy; gc_stack_pop(&move.moved, &copy);)
        gc_for_each_slot(copy, update, NULL);
    lxr_decrements_update(new_place);

    gc_count("evacuated_mature_bytes", move.copies.bytes);
    gc_stack_free(&move.moved);
    lxr_drop_candidates();
}
