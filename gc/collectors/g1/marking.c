// What a marking cycle does region by region.
#include <gclab/snapshot.h>

#include "steps.h"

// A step ends after this many objects or slots.
enum { STEP = 2048 };

// How far the concurrent phase has come: the regions left, the next object in the first of them,
// and what is left of an array.
static struct g1_region *next, *end;
static char *cursor;
static struct gc_slot *element, *elements_end;

// ---- Around marking

// Old regions have no marks. Everything else that there is or will be is to count as marked.
void g1_take_snapshot(bool clear_soft) {
    G1_EACH_REGION(region) {
        region->snapshot_bytes = g1_is_old(region) ? gc_range_size(g1_used(region)) : 0;
        if (g1_kind_of(region) == G1_SURVIVOR)
            gc_marks_set(g1_extent(region));
    }
    struct g1_region *current = g1_current(G1_OLD);
    if (current)
        gc_marks_set((struct gc_range){current->top, g1_extent(current).end});

    gc_snapshot_take(g1_heap_extent(), clear_soft);
    G1_EACH_REGION(region)
        if (g1_kind_of(region) == G1_SURVIVOR)
            gc_snapshot_add_survivors(g1_used(region));
}

size_t g1_count_live_bytes(void) {
    gc_phase("Free Empty Regions");
    gc_remembered_forget_unmarked(g1_heap_extent());
    size_t live = 0, freed = 0;
    G1_EACH_REGION(region) {
        if (!g1_is_old(region))
            continue;
        region->live_bytes = gc_range_size(g1_used(region)) - region->snapshot_bytes;
        if (region->snapshot_bytes > 0)
            region->live_bytes += gc_snapshot_live_bytes(g1_used(region));
        region->marked_top = region->top;
        live += region->live_bytes;
        if (region->live_bytes == 0) {
            freed += gc_range_size(g1_extent(region)) / g1_region_size;
            gc_poison(g1_used(region));
            g1_free(region);
        }
    }
    gc_count("live_bytes", live);
    gc_count("empty_regions", freed);
    return live;
}

// ---- Rebuilding remembered sets
//
// The barrier and the evacuator see to the slots that are written from now on. The rest are in
// marked objects.

void g1_begin_rebuilding(bool needed) {
    next = g1_regions;
    end = needed ? g1_regions_end() : next;
    cursor = next->start;
    element = elements_end = NULL;
}

GC_INLINE void remember_slot(struct gc_slot *slot, void *context) {
    (void)context;
    gc_ref value = gc_root_get(slot);
    bool leaves_region = ((uintptr_t)slot ^ (uintptr_t)gc_address(value)) >> gc_region_shift;
    if (gc_region_flags(gc_address(value)) & (leaves_region ? GC_REGION_TRACKED : 0))
        gc_remembered_add(slot, value);
}

bool g1_rebuild_remembered_sets(void) {
    for (size_t work = 0; work < STEP && next < end; work++) {
        if (element < elements_end) {
            remember_slot(element++, NULL);
            continue;
        }
        if (cursor < next->marked_top && !gc_is_marked(gc_ref_at(cursor)))
            cursor = gc_next_marked((struct gc_range){cursor, next->marked_top});
        if (cursor >= next->marked_top) {
            cursor = ++next < end ? next->start : NULL;
            continue;
        }
        gc_ref object = gc_ref_at(cursor);
        __builtin_prefetch(cursor + GC_CARD_SIZE);
        cursor += gc_object_size(object);
        if (gc_info_of(object)->shape == GC_SHAPE_REF_ARRAY) {
            element = gc_elements(object);
            elements_end = element + gc_array_length(object);
        } else {
            gc_for_each_slot(object, remember_slot, NULL);
        }
    }
    return next < end;
}

// ---- Clearing marks

void g1_begin_clearing(void) {
    next = g1_regions;
    end = g1_regions_end();
}

bool g1_clear_marks(void) {
    g1_clear_old_marks(next++);
    return next < end;
}
