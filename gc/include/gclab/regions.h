// What heaps of equal regions have in common.
//
// An object of over half a region is humongous: it has a run of regions to itself. No other object
// crosses the end of a region. Regions are numbered from the start of the heap.
#ifndef GCLAB_REGIONS_H
#define GCLAB_REGIONS_H

#include "remembering.h"

static inline bool gc_is_humongous(size_t size, size_t region_size) {
    return size > region_size / 2;
}

// Rounds `*region_size`, which the named option sets, up to a power of two, and -Xms and -Xmx to
// whole regions. Then it reserves the heap.
bool gc_reserve_regions(size_t *region_size, const char *option, struct gc_error *error);

// The first of `wanted` regions in a row whose kinds are `free_kind` or higher; `count` if there is
// none.
size_t gc_find_free_regions(const uint8_t kinds[], size_t count, uint8_t free_kind, size_t wanted);

struct gc_region_compaction {
    // No region past these is in use.
    size_t region_size, region_count;
    // Where the objects that start in a region lie; empty if there are none.
    struct gc_range (*used)(size_t region);
    // Once the objects have moved, the first is called for every region, free ones too. The second
    // is then told of each region, or run of them, that holds objects.
    void (*vacate)(size_t region);
    void (*occupy)(struct gc_range used, bool is_humongous);
    enum gc_remembering remembering;
};

// The full collection: marks the heap, which has no marks yet, and slides it together, but for the
// pinned arrays. It needs gc_compaction_start. Only in a pause.
void gc_compact_regions(const struct gc_region_compaction *compaction, bool clear_soft);

#endif
