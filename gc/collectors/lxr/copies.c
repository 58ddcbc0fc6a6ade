#include "copies.h"

#include <gclab/snapshot.h>

#include "evacuation.h"

// A trace must not take the copies for dead: neither one that is under way, nor one that has ended
// and is emptying its candidates before it sweeps.
void lxr_copies_retire(struct lxr_copies *copies) {
    struct gc_range filled = {copies->first, copies->buffer.start};
    gc_lines_occupy(gc_ref_at(filled.start), gc_range_size(filled), false);
    if (gc_snapshot_is_marking || lxr_has_candidates)
        gc_marks_set(filled);
    copies->bytes += gc_range_size(filled);
    copies->first = copies->buffer.start;
}

bool lxr_copies_refill(struct lxr_copies *copies, size_t size) {
    struct gc_lines_allocator *allocator = &copies->allocator;
    lxr_copies_retire(copies);
    if (copies->buffer.end && gc_lines_give_back(allocator, copies->buffer))
        copies->buffer.end = copies->buffer.start;
    struct gc_range room =
        copies->avoids_holes ? gc_lines_allocate_overflow(allocator, GC_BLOCK_SIZE, copies->reserve)
                             : gc_lines_allocate(allocator, size, GC_BLOCK_SIZE, copies->reserve);
    if (!room.start) {
        copies->is_full = copies->avoids_holes || size <= GC_LINE_SIZE;
        return false;
    }
    gc_unpoison(room);
    copies->buffer = room;
    copies->first = room.start;
    return true;
}
