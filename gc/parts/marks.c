// The mark bitmap.
#include <gclab/collector.h>
#include <string.h>

#include "bitmap.h"

uint64_t *gc_marks;
gc_ref *marks_overhang;

void gc_marks_start(void) {
    if (!gc_marks)
        gc_marks_start_in(gc_side_table_new(GC_CARD_SHIFT, sizeof *gc_marks));
}

void gc_marks_start_in(uint64_t *table) {
    gc_marks = table;
    marks_overhang = gc_side_table_new(__builtin_ctz(GC_GRAIN), sizeof *marks_overhang);
    // With GC_NULL marked, one test tells whether a slot leads to something new.
    gc_marks[0] = 1;
}

bool gc_mark_object(gc_ref object, bool alone) {
    return !gc_is_marked(object) &&
           marks_set_object(gc_marks, object, gc_object_size(object) / GC_ALIGNMENT, alone);
}

// The words of the bitmap that a range touches, and the bits that it has of the two at its ends.
struct extent {
    size_t first, last;
    uint64_t first_bits, last_bits;
};

// The range is not empty.
static struct extent extent_of(struct gc_range range) {
    size_t first = gc_ref_at(range.start), last = gc_ref_at(range.end - 1);
    struct extent extent = {first / 64, last / 64, ~0ULL << first % 64, ~0ULL >> (63 - last % 64)};
    if (extent.first == extent.last) {
        extent.first_bits &= extent.last_bits;
        extent.last_bits = 0;
    }
    return extent;
}

void gc_marks_set(struct gc_range range) {
    if (range.start >= range.end)
        return;
    struct extent extent = extent_of(range);
    __atomic_fetch_or(&gc_marks[extent.first], extent.first_bits, __ATOMIC_RELAXED);
    for (size_t i = extent.first + 1; i < extent.last; i++)
        __atomic_store_n(&gc_marks[i], ~0ULL, __ATOMIC_RELAXED);
    if (extent.last_bits)
        __atomic_fetch_or(&gc_marks[extent.last], extent.last_bits, __ATOMIC_RELAXED);
}

void gc_marks_clear(struct gc_range range) {
    if (range.start >= range.end)
        return;
    struct extent extent = extent_of(range);
    gc_marks[extent.first] &= ~extent.first_bits;
    gc_marks[extent.last] &= ~extent.last_bits;
    if (extent.last > extent.first)
        memset(&gc_marks[extent.first + 1], 0, (extent.last - extent.first - 1) * sizeof *gc_marks);
}

GC_TUNED static size_t count_bits(const struct extent *extent) {
    size_t count = __builtin_popcountll(gc_marks[extent->first] & extent->first_bits) +
                   __builtin_popcountll(gc_marks[extent->last] & extent->last_bits);
    for (size_t i = extent->first + 1; i < extent->last; i++)
        count += __builtin_popcountll(gc_marks[i]);
    return count;
}

size_t gc_marked_bytes(struct gc_range range) {
    if (range.start >= range.end)
        return 0;
    struct extent extent = extent_of(range);
    return count_bits(&extent) * GC_ALIGNMENT;
}

char *gc_next_marked(struct gc_range range) {
    return gc_address(marks_find(gc_ref_at(range.start), gc_ref_at(range.end), true));
}

char *gc_next_unmarked(struct gc_range range) {
    return gc_address(marks_find(gc_ref_at(range.start), gc_ref_at(range.end), false));
}

char *gc_marked_boundary(const char *grain) {
    return gc_address(gc_max(gc_ref_at(grain), marks_overhang[(uintptr_t)grain / GC_GRAIN]));
}
