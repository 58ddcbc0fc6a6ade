// Decrements. A pause only gathers them; the collector's threads apply them beside the mutators,
// and free what falls to zero.
#ifndef GCLAB_LXR_DECREMENTS_H
#define GCLAB_LXR_DECREMENTS_H

#include <gclab/collector.h>

// Does a little, and returns whether there is more. It is a `shared_step`.
bool lxr_decrement_some(struct gc_worker *worker);

// The rest is for pauses.

// Applies what is left of the batch.
void lxr_finish_decrements(void);
// Begins this pause's batch, once the last one is done, with what was counted until now.
void lxr_decrements_open(void);
void lxr_decrement_soon(gc_ref object);
void lxr_decrement_all_soon(struct gc_stack *objects);
void lxr_decrement_after_next_pause(gc_ref object);

// A snapshot has just been taken. What the present batch frees was dead already, so it need not
// wait for the marker.
void lxr_decrements_precede_snapshot(void);

// Before any of the batch has been applied: replaces the object of each waiting decrement with what
// `update` returns, and drops it if that is GC_NULL.
void lxr_decrements_update(gc_ref (*update)(gc_ref object));
void lxr_decrements_discard(void);

// What has been freed since this was last called.
size_t lxr_take_freed_bytes(void);

#endif
