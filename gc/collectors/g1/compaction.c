// The full collection. The shared compactor does the sliding; this plans it so that no object but a
// humongous one crosses the end of a region, and so that pinned arrays stay where they are.
#include "steps.h"

#include <stdlib.h>

// At most two for each region, and an empty one at the start of the heap.
static struct gc_range *sources;
static char **destinations;
static size_t *sizes, move_count;

static char *add_move(struct gc_range source, char *to, size_t live) {
    sources[move_count] = source;
    destinations[move_count] = to;
    sizes[move_count++] = live;
    return to + live;
}

static char *next_region_start(char *address) {
    return (char *)gc_round_up((uintptr_t)address, g1_region_size);
}

// The last place where the compactor can cut the range, with at most `room` live bytes before it.
// Not all of the range fits.
static char *find_cut(struct gc_range range, size_t room) {
    char *cut = range.start;
    for (char *grain = range.start + GC_GRAIN; grain < range.end; grain += GC_GRAIN) {
        char *boundary = gc_marked_boundary(grain);
        size_t live = gc_marked_bytes((struct gc_range){cut, boundary});
        if (live > room)
            break;
        room -= live;
        cut = boundary;
    }
    for (char *at = cut;;) {
        at = gc_next_marked((struct gc_range){at, range.end});
        if (gc_card_of(at) > gc_card_of(cut))
            cut = at;
        size_t size = gc_object_size(gc_ref_at(at));
        if (size > room)
            return cut;
        room -= size;
        at += size;
    }
}

// ---- Pinned arrays

// Nothing slides into a gap that is filled and marked. The fillers must not seem humongous.
static void plug_gaps(struct gc_range range) {
    while (range.start < range.end) {
        char *next = gc_next_marked(range);
        if (next == range.start) {
            range.start += gc_object_size(gc_ref_at(next));
            continue;
        }
        size_t size = gc_min(next - range.start, g1_region_size / 2);
        gc_fill((struct gc_range){range.start, range.start + size});
        gc_mark_object(gc_ref_at(range.start), true);
    }
}

static void hold_in_place(gc_ref array, void *context) {
    (void)context;
    struct g1_region *region = g1_region_at(gc_address(array));
    region->kept = true;
    plug_gaps((struct gc_range){region->start, gc_address(array)});
}

// ---- The plan

// Returns where the next region's objects go.
static char *plan_region(struct g1_region *region, char *to) {
    if (region->kept)
        to = region->start;
    region->kept = false;
    struct gc_range source = g1_used(region);
    size_t live = gc_marked_bytes(source), room = next_region_start(to) - to;
    if (live == 0)
        return to;
    if (g1_kind_of(region) == G1_HUMONGOUS)
        return next_region_start(add_move(source, to + room, live));
    if (live > room && room > 0) {
        struct gc_range part = {source.start, find_cut(source, room)};
        size_t part_live = gc_marked_bytes(part);
        if (part_live > 0)
            add_move(part, to, part_live);
        source.start = part.end;
        live -= part_live;
        to += room;
    }
    return add_move(source, to, live);
}

static void claim_destinations(void) {
    for (size_t first = 1, last; first < move_count; first = last + 1) {
        struct g1_region *region = g1_region_at(destinations[first]);
        for (last = first; last + 1 < move_count && g1_region_at(destinations[last + 1]) == region;)
            last++;
        bool humongous = g1_is_humongous(gc_object_size(gc_ref_at(region->start)));
        g1_claim(region, humongous ? G1_HUMONGOUS : G1_OLD, destinations[last] + sizes[last]);
    }
}

void g1_compact(bool clear_soft) {
    gc_phase("Clear Marks");
    G1_EACH_REGION(region)
        if (g1_kind_of(region) <= G1_HUMONGOUS)
            gc_marks_clear(g1_extent(region));
    unsigned workers = gc_settings.parallel_threads;
    gc_mark(&(struct gc_marking){.clear_soft = clear_soft, .workers = workers});

    gc_phase("Plan");
    gc_for_each_pinned(hold_in_place, NULL);
    size_t most = 2 * (size_t)(g1_regions_end() - g1_regions) + 1, capacity = g1_capacity();
    sources = gc_checked(calloc(most, sizeof *sources));
    destinations = gc_checked(calloc(most, sizeof *destinations));
    sizes = gc_checked(calloc(most, sizeof *sizes));
    move_count = 0;
    char *to = add_move((struct gc_range){gc_heap.start, gc_heap.start}, gc_heap.start, 0);
    G1_EACH_REGION(region)
        if (g1_kind_of(region) <= G1_HUMONGOUS)
            to = plan_region(region, to);
    gc_compact(&(struct gc_compaction){sources, move_count, .workers = workers,
                                       .remembering = GC_REMEMBER_BY_REGIONS,
                                       .destinations = destinations});

    G1_EACH_REGION(region)
        if (g1_kind_of(region) <= G1_HUMONGOUS)
            g1_free(region);
    claim_destinations();
    G1_EACH_REGION(region)
        if (g1_kind_of(region) != G1_TAIL)
            gc_poison((struct gc_range){region->top, g1_extent(region).end});
    g1_set_capacity(capacity);
    free(sources);
    free(destinations);
    free(sizes);
}
