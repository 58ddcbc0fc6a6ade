#include "decrements.h"

#include <gclab/counting.h>
#include <gclab/snapshot.h>

#include "counts.h"
#include "evacuation.h"

// A step ends after this many objects or elements, so that a pause waits some microseconds for it.
enum { STEP = 1024 };

static struct gc_stack batch, next_batch;
// Dead arrays that are too long for one step; and the one in hand, with the elements it has left.
static struct gc_stack long_arrays;
static gc_ref array;
static size_t elements_left;

static bool precedes_snapshot;
static size_t freed_bytes;

// ---- Applying them

// The marker has yet to scan an unmarked object. It scans an array in pieces, and comes back to a
// reference object, so a mark on those does not say that it is done with them.
GC_INLINE bool marker_may_need(gc_ref object, const struct gc_type_info *info) {
    return !gc_is_marked(object) || info->shape == GC_SHAPE_REF_ARRAY ||
           info->strength != GC_STRONG;
}

GC_INLINE void free_object(gc_ref object, size_t size) {
    freed_bytes += size;
    gc_lines_vacate(object, size);
}

GC_INLINE void decrement(gc_ref object) {
    if (lxr_count_down(object))
        return;
    const struct gc_type_info *info = gc_info_of(object);
    if (GC_UNLIKELY(gc_snapshot_is_marking) && !precedes_snapshot) {
        if (marker_may_need(object, info)) {
            gc_stack_push(&next_batch, object);
            return;
        }
        lxr_forget_fields(object);
    }
    if (GC_UNLIKELY(info->shape == GC_SHAPE_REF_ARRAY) && gc_array_length(object) > STEP) {
        gc_stack_push(&long_arrays, object);
        return;
    }
    gc_for_each_slot(object, gc_counting_push, &batch);
    free_object(object, gc_size_with(info, object));
}

// Returns false if no long array is left.
static bool release_elements(void) {
    if (elements_left == 0) {
        uint64_t next;
        if (!gc_stack_pop(&long_arrays, &next))
            return false;
        array = next;
        elements_left = gc_array_length(array);
    }
    for (size_t done = 0; done < STEP && elements_left > 0; done++)
        gc_counting_push(gc_elements(array) + --elements_left, &batch);
    if (elements_left == 0)
        free_object(array, gc_object_size(array));
    return true;
}

GC_TUNED static bool decrement_some(void) {
    if (gc_stack_size(&batch) == 0)
        return release_elements();
    gc_counting_drain(&batch, STEP, lxr_prefetch, decrement);
    return true;
}

bool lxr_decrement_some(void) {
    return decrement_some();
}

size_t lxr_take_freed_bytes(void) {
    size_t bytes = freed_bytes;
    freed_bytes = 0;
    return bytes;
}

// ---- Gathering them

void lxr_decrements_open(void) {
    GC_ASSERT(gc_world_is_stopped() && elements_left + gc_stack_size(&long_arrays) == 0);
    gc_counting_release_if_long(&batch);
    struct gc_stack empty = batch;
    batch = next_batch;
    next_batch = empty;
    precedes_snapshot = false;
}

void lxr_decrement_soon(gc_ref object) {
    gc_stack_push(&batch, object);
}

void lxr_decrement_all_soon(struct gc_stack *objects) {
    gc_stack_move(objects, &batch);
    gc_stack_free(objects);
}

void lxr_decrement_after_next_pause(gc_ref object) {
    gc_stack_push(&next_batch, object);
}

void lxr_decrements_precede_snapshot(void) {
    precedes_snapshot = true;
}

void lxr_decrements_update(gc_ref (*update)(gc_ref object)) {
    GC_ASSERT(gc_world_is_stopped() && elements_left + gc_stack_size(&long_arrays) == 0);
    gc_counting_update(&batch, update);
    gc_counting_update(&next_batch, update);
}

void lxr_decrements_discard(void) {
    gc_stack_free(&batch);
    gc_stack_free(&next_batch);
    gc_stack_free(&long_arrays);
    elements_left = 0;
}
