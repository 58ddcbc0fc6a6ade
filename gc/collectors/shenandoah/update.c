// Updating references: once every condemned object has its place, a walk over the marked objects
// heals the slots that no mutator has loaded meanwhile. In old regions the same walk brings the
// remembered set up to date.
#include <gclab/relocate.h>

#include "steps.h"

enum { STEP_BYTES = 32 * 1024 };

GC_INLINE void update_slot(struct gc_slot *slot, void *context) {
    (void)context;
    gc_ref object = gc_slot_acquire(slot);
    if (!shen_lies_in(object, SHEN_CONDEMNED))
        return;
    GC_ASSERT(gc_relocated(object), "evacuation has settled the place of all that is reachable");
    gc_heal(slot, object, gc_relocated(object));
}

GC_INLINE void update_old_slot(struct gc_slot *slot, void *context) {
    update_slot(slot, context);
    if (shen_lies_in(gc_slot_acquire(slot), SHEN_YOUNG))
        gc_card_dirty(slot);
}

// Takes the objects that start in the next stretch. In a region that has kept some, the rest are
// old copies.
GC_INLINE void update_objects(struct shen_region *region, bool is_old) {
    char *end = shen_extent(region).end;
    char *at = gc_next_marked((struct gc_range){region->cursor, end});
    char *limit = at + gc_min(STEP_BYTES, end - at);
    while (at < limit) {
        for (char *gap = gc_next_unmarked((struct gc_range){at, limit}); at < gap;) {
            gc_ref object = gc_ref_at(at);
            size_t size = gc_object_size(object);
            if (is_old)
                gc_record_start(object, size);
            if (!gc_forwarded(object))
                gc_for_each_slot(object, is_old ? update_old_slot : update_slot, NULL);
            at += size;
        }
        if (at < limit)
            at = gc_next_marked((struct gc_range){at, limit});
    }
    region->cursor = at;
}

// A humongous object that is newer than the marks may not even have its header yet.
static bool update_humongous(struct shen_region *region) {
    gc_ref object = gc_ref_at(region->start);
    if (!gc_is_marked(object) || gc_info_of(object)->shape == GC_SHAPE_DATA_ARRAY)
        return false;
    struct gc_range window = shen_advance(region, STEP_BYTES);
    if (shen_is(region, SHEN_OLD))
        shen_visit_slots_within(object, window, update_old_slot, NULL);
    else
        shen_visit_slots_within(object, window, update_slot, NULL);
    return window.end < region->top;
}

bool shen_update_all(struct shen_region *region, struct gc_worker *worker) {
    (void)worker;
    unsigned flags = *shen_flags_at(region->start);
    bool is_emptied = (flags & (SHEN_CONDEMNED | SHEN_HAS_KEPT)) == SHEN_CONDEMNED;
    if (flags == 0 || flags & SHEN_TAIL || is_emptied)
        return false;
    if (flags & SHEN_HUMONGOUS)
        return update_humongous(region);
    if (flags & SHEN_OLD)
        update_objects(region, true);
    else
        update_objects(region, false);
    return region->cursor < region->top;
}

bool shen_update_young(struct shen_region *region, struct gc_worker *worker) {
    if (shen_is(region, SHEN_YOUNG | SHEN_PROMOTED))
        return shen_update_all(region, worker);
    return shen_scan_cards(region, update_slot, NULL);
}
