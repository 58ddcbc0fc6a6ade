// What a marking cycle does region by region.
#include <gclab/snapshot.h>
#include <string.h>

#include "steps.h"

// The bytes that one step scans.
enum { STEP = 16 * 1024 };

// The regions that the concurrent phase has to visit, and the next that a worker may claim.
static size_t region_count;
static _Atomic size_t next_region;

// How far a worker has come: its region or null, the next object there, and what is left of an
// array.
static struct progress {
    _Alignas(64) struct g1_region *region;
    char *cursor;
    struct gc_slot *element, *elements_end;
} progresses[GC_MAX_WORKERS];

static void begin_phase(bool is_needed) {
    region_count = is_needed ? g1_regions_end() - g1_regions : 0;
    next_region = 0;
}

// Returns null if none is left.
static struct g1_region *claim_region(void) {
    size_t index;
    return gc_claim(&next_region, region_count, &index) ? &g1_regions[index] : NULL;
}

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
    gc_snapshot_add_survivors();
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
    begin_phase(needed);
    memset(progresses, 0, sizeof progresses);
}

// The table's address is a copy that the compiler can keep in a register.
struct filter {
    const _Atomic uint8_t *flags;
    unsigned shift;
    size_t own_region;
};

GC_INLINE void remember_slot(struct gc_slot *slot, void *context) {
    const struct filter *filter = context;
    gc_ref value = gc_slot_acquire(slot);
    size_t target = (uintptr_t)gc_address(value) >> filter->shift;
    unsigned flags = atomic_load_explicit(&filter->flags[target], memory_order_relaxed);
    // One branch for both tests: the target is tracked, and is another region than the slot's.
    if (GC_UNLIKELY(flags & GC_REGION_TRACKED & -(unsigned)(target != filter->own_region)))
        gc_remembered_add(slot, value);
}

// Scans the objects that start in a run of marks. A long array stops it, and is left for later.
GC_INLINE char *scan_run(struct progress *self, struct gc_range run, struct filter *filter) {
    for (char *at = run.start;;) {
        gc_ref object = gc_ref_at(at);
        __builtin_prefetch(at + GC_CARD_SIZE);
        size_t size = gc_object_size(object);
        at += size;
        if (size > STEP && gc_info_of(object)->shape == GC_SHAPE_REF_ARRAY) {
            self->element = gc_elements(object);
            self->elements_end = self->element + gc_array_length(object);
            return at;
        }
        gc_for_each_slot(object, remember_slot, filter);
        if (at >= run.end)
            return at;
    }
}

GC_TUNED static void rebuild_some(struct progress *self) {
    const struct g1_region *region = self->region;
    struct filter filter = {gc_regions, gc_region_shift,
                            (uintptr_t)region->start >> gc_region_shift};
    if (self->element < self->elements_end) {
        struct gc_slot *first = self->element;
        struct gc_slot *stop = first + gc_min(STEP / sizeof *first, self->elements_end - first);
        for (struct gc_slot *slot = first; slot < stop; slot++)
            remember_slot(slot, &filter);
        self->element = stop;
    } else if (self->cursor < region->marked_top) {
        struct gc_range rest = {self->cursor,
                                self->cursor + gc_min(STEP, region->marked_top - self->cursor)};
        while (self->element == self->elements_end) {
            rest.start = gc_next_marked(rest);
            if (rest.start >= rest.end)
                break;
            rest.start =
                scan_run(self, (struct gc_range){rest.start, gc_next_unmarked(rest)}, &filter);
            if (rest.start >= rest.end)
                break;
        }
        self->cursor = rest.start;
    } else {
        self->region = NULL;
    }
}

bool g1_rebuild_remembered_sets(struct gc_worker *worker) {
    struct progress *self = &progresses[worker->index];
    if (!self->region) {
        self->region = claim_region();
        if (!self->region)
            return false;
        self->cursor = self->region->start;
    }
    rebuild_some(self);
    return true;
}

// ---- Clearing marks

void g1_begin_clearing(void) {
    begin_phase(true);
}

bool g1_clear_marks(void) {
    struct g1_region *region = claim_region();
    if (region)
        g1_clear_old_marks(region);
    return region;
}
