// Updating references: once every condemned object has its place, a walk over the marked objects
// heals the slots that no mutator has loaded meanwhile. In old regions the same walk brings the
// remembered set up to date.
#include <gclab/relocate.h>

#include "steps.h"

enum { STEP_BYTES = 32 * 1024, BATCH_SLOTS = 64, LOOK_AHEAD = 1024 };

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

// Most slots need nothing done. Those that might are collected first, without a branch, so that the
// reads of the old copies' headers overlap.
struct batch {
    const uint8_t *flags;
    unsigned ref_shift, wanted;
    struct gc_slot **slots, **top;
};

static void update_batch(struct gc_slot *const *first, struct gc_slot *const *end, bool is_old) {
    for (struct gc_slot *const *slot = first; slot < end; slot++)
        __builtin_prefetch(gc_address(gc_slot_get(*slot)));
    for (struct gc_slot *const *slot = first; slot < end; slot++) {
        if (is_old)
            update_old_slot(*slot, NULL);
        else
            update_slot(*slot, NULL);
    }
}

GC_INLINE void collect_slot(struct gc_slot *slot, void *context) {
    struct batch *batch = context;
    *batch->top = slot;
    size_t region = gc_slot_get(slot) >> batch->ref_shift;
    batch->top += (gc_table_byte(batch->flags, region) & batch->wanted) != 0;
    if (GC_UNLIKELY(batch->top == batch->slots + BATCH_SLOTS)) {
        update_batch(batch->slots, batch->top, batch->wanted & SHEN_YOUNG);
        batch->top = batch->slots;
    }
}

// Takes the objects that start in the next stretch. In a region that has kept some, the rest are
// old copies.
GC_INLINE void update_objects(struct shen_region *region, bool is_old) {
    struct gc_slot *slots[BATCH_SLOTS];
    struct batch batch = {(const uint8_t *)shen_flags,
                          shen_region_shift - __builtin_ctz(GC_ALIGNMENT),
                          SHEN_CONDEMNED | (is_old ? SHEN_YOUNG : 0), slots, slots};
    char *end = shen_extent(region).end;
    char *at = gc_next_marked((struct gc_range){region->cursor, end});
    char *limit = at + gc_min(STEP_BYTES, end - at);
    while (at < limit) {
        for (char *gap = gc_next_unmarked((struct gc_range){at, limit}); at < gap;) {
            __builtin_prefetch(at + LOOK_AHEAD);
            gc_ref object = gc_ref_at(at);
            uint32_t word = gc_type_word(object);
            const struct gc_type_info *info = &gc_types[word >> GC_TYPE_SHIFT];
            size_t size = gc_size_with(info, object);
            if (is_old)
                gc_record_start(object, size);
            at += size;
            if (GC_UNLIKELY(word & GC_FORWARDED_BIT))
                continue;
            if (GC_UNLIKELY(info->special) || info->shape == GC_SHAPE_REF_ARRAY)
                gc_for_each_slot(object, collect_slot, &batch);
            else
                gc_for_each_mapped_slot(object, info->ref_map, collect_slot, &batch);
        }
        if (at < limit)
            at = gc_next_marked((struct gc_range){at, limit});
    }
    update_batch(slots, batch.top, is_old);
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
