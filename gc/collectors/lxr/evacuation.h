// Mature evacuation. As a trace begins, the emptiest blocks become candidates. The marker and the
// increments remember the slots that lead into them, and the pause that ends the trace empties
// them.
#ifndef GCLAB_LXR_EVACUATION_H
#define GCLAB_LXR_EVACUATION_H

#include <gclab/lines.h>

// From the choice of candidates until they are emptied. It changes only in a pause.
extern bool lxr_has_candidates;

void lxr_evacuation_start(void);

// These three are for pauses. The first chooses blocks that hold `room` bytes at most, or none if
// too little would be gained. The second follows marking, and needs a sweep after it.
void lxr_choose_candidates(size_t room);
void lxr_evacuate_candidates(void);
void lxr_drop_candidates(void);

// Keeps this pause from moving any object out of a block that has a pinned array.
void lxr_spare_pinned_blocks(void);

// ---- The remembered set

void lxr_add_to_remembered_set(struct gc_slot *slot);
bool lxr_is_remembered(const struct gc_slot *slot);

// For a slot of a counted object. Thread-safe.
GC_INLINE void lxr_remember(struct gc_slot *slot, gc_ref value) {
    if (GC_UNLIKELY(lxr_has_candidates) && gc_block_of(gc_address(value))->is_candidate)
        lxr_add_to_remembered_set(slot);
}

// For an object that is about to be freed, as its memory may come to hold anything.
void lxr_forget_fields(gc_ref object);

#endif
