// When lxr pauses, when it traces, and how much room it keeps for survivors.
#ifndef GCLAB_LXR_POLICY_H
#define GCLAB_LXR_POLICY_H

#include <gclab/lines.h>

extern const struct gc_option lxr_options[];

// ---- For mutators

// Whether the next pause is predicted to have enough work. This thread has `logged` slots.
bool lxr_pause_is_due(size_t logged);
// Whether the copies that it is predicted to make would still fit.
bool lxr_has_room_for_survivors(void);

// What one mutator has allocated and not yet reported. Holes are small, and a report is atomic.
struct lxr_allocated {
    ptrdiff_t bytes, movable_bytes;
};

// What is given back counts as negative.
void lxr_note_allocation(struct lxr_allocated *allocated, const char *start, ptrdiff_t size);
void lxr_report_allocation(struct lxr_allocated *allocated);

// ---- In a pause

// The bytes allocated since the last one.
size_t lxr_young_bytes(void);
// `mature` bytes had a count, once the last pause's decrements were done; `promoted` have got one.
void lxr_learn_from_increments(size_t mature, size_t promoted);
// After a trace, or a recount, which leaves no young objects.
void lxr_learn_from_trace(size_t live);
void lxr_learn_from_recount(size_t live);

// Whether the mutators would not get far without what is yet to be freed.
bool lxr_is_short_of_room(const struct gc_request *request);
bool lxr_trace_is_due(void);
bool lxr_trace_clears_soft(void);
// What the pause that ends a trace may spend on marking, and the bytes that it may evacuate.
uint64_t lxr_marking_budget_ns(void);
size_t lxr_evacuation_budget(void);

#endif
