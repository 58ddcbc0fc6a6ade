// The full collection.
#include "steps.h"

static struct gc_range used(size_t index) {
    return g1_used(&g1_regions[index]);
}

static void vacate(size_t index) {
    if (g1_kind_of(&g1_regions[index]) <= G1_HUMONGOUS)
        g1_free(&g1_regions[index]);
}

static void occupy(struct gc_range range, bool is_humongous) {
    g1_claim(g1_region_at(range.start), is_humongous ? G1_HUMONGOUS : G1_OLD, range.end);
}

void g1_compact(bool clear_soft) {
    gc_phase("Clear Marks");
    G1_EACH_REGION(region)
        if (g1_kind_of(region) <= G1_HUMONGOUS)
            gc_marks_clear(g1_extent(region));
    size_t capacity = g1_capacity();
    gc_compact_regions(&(struct gc_region_compaction){g1_region_size, g1_regions_end() - g1_regions,
                                                      used, vacate, occupy, GC_REMEMBER_BY_REGIONS},
                       clear_soft);
    g1_set_capacity(capacity);
}
