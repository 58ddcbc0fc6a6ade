// The increments of a pause. A young object that gets its first count has survived: it is moved if
// that pays, and its fields are counted in turn. The other young objects are never looked at.
#ifndef GCLAB_LXR_INCREMENTS_H
#define GCLAB_LXR_INCREMENTS_H

#include <gclab/collector.h>

struct lxr_increments {
    // Counts the whole heap afresh, when no object has a count. Otherwise it starts from the roots
    // and the logged slots, and takes the objects that have a count to be alive.
    bool recounts;
    bool clear_soft;
    unsigned workers;
    // The free blocks that copying leaves.
    size_t reserve;
};

// Settles the references and weak roots that lead to objects without a count, too. Returns the
// bytes that have got their first count.
size_t lxr_increment(const struct lxr_increments *increments);

// For the field of a reference object that a trace has written. It is a tracer's `remember`.
void lxr_count_field(struct gc_worker *worker, struct gc_slot *slot, gc_ref value);
// For the list of pending references, after a trace has put some in front.
void lxr_count_pending_list(void);

#endif
