// What the markers and the compactor share about the mark bitmap.
#ifndef GCLAB_BITMAP_H
#define GCLAB_BITMAP_H

#include <gclab/marks.h>

enum { GRAIN_WORDS = GC_GRAIN / GC_ALIGNMENT };

// A run of marks does not tell where its objects start. So for each grain that a marked object
// reaches into from before, this holds where the object ends. gc_mark clears it first.
extern __attribute__((visibility("hidden"))) gc_ref *marks_overhang;

// The first word from `at` on that is marked, or that is not; `end` if there is none before it.
GC_INLINE gc_ref marks_find(gc_ref at, gc_ref end, bool marked) {
    if (at >= end)
        return end;
    uint64_t flip = marked ? 0 : ~0ULL;
    size_t index = at / 64;
    uint64_t bits = (__atomic_load_n(&gc_marks[index], __ATOMIC_RELAXED) ^ flip) & ~0ULL << at % 64;
    while (!bits) {
        if (++index * 64 >= end)
            return end;
        bits = __atomic_load_n(&gc_marks[index], __ATOMIC_RELAXED) ^ flip;
    }
    return gc_min(index * 64 + __builtin_ctzll(bits), end);
}

#endif
