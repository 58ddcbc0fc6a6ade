// Room for the copies that a pause makes, of young survivors and of the candidates' objects.
#ifndef GCLAB_LXR_COPIES_H
#define GCLAB_LXR_COPIES_H

#include <gclab/lines.h>

// One worker's. Copies fill the holes among old objects, and then free blocks.
struct lxr_copies {
    // What is left of the hole or block in hand. To make a copy, advance its start.
    struct gc_range buffer;
    // Where that began.
    char *first;
    struct gc_lines_allocator allocator;
    // The bytes of free blocks to leave.
    size_t reserve;
    // For when the map has been cleared, and does not say where the holes are.
    bool avoids_holes;
    bool is_full;
    // Of the buffers that have been retired.
    size_t bytes;
};

// Returns false if there is no room for `size` bytes.
bool lxr_copies_refill(struct lxr_copies *copies, size_t size);

GC_INLINE bool lxr_copies_make_room(struct lxr_copies *copies, size_t size) {
    return GC_LIKELY(size <= gc_range_size(copies->buffer)) ||
           (!copies->is_full && lxr_copies_refill(copies, size));
}

// Puts the buffer's copies in the map.
void lxr_copies_retire(struct lxr_copies *copies);

#endif
