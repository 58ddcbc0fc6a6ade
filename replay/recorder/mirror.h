// Keeps the heap of a replay in step with the program's: its types, its global roots, and a way to
// name any object that the program can get at.
//
// When a weak reference is cleared depends on the collector, and a program may fetch the referent
// back until then. So in a trace, referents and weak roots are strong until the recorder clears
// them, or until a clearing (clearings.h) does.
#ifndef REPLAY_MIRROR_H
#define REPLAY_MIRROR_H

#include "recorder/cells.h"

void mirror_start(void);

void mirror_allocation(gc_ref object, gc_type type, size_t size);
void mirror_load(gc_ref holder, struct gc_slot *slot, gc_ref value);
void mirror_before_store(gc_ref holder, struct gc_slot *slot, gc_ref value);
void mirror_store(gc_ref holder, struct gc_slot *slot, gc_ref value);
// Before the elements move.
void mirror_copy(struct gc_slot *to, const struct gc_slot *from, size_t count);

// The rest is for when the world is stopped.

// Returns how many roots that took.
size_t mirror_end_epoch(void);
// Marks the heap, and records what that does to reference objects and to roots. It ends an epoch
// both before and after. An early marking is only for the sake of reference queues. It spares
// weak caches, or the program would have to make their contents again and again.
void mirror_mark(bool clear_soft, bool is_early);
// Once the core has freed the ids of types that are gone.
void mirror_forget_types(void);

// Ends the last epoch. Only the recorder's lock is needed.
void mirror_finish(void);

#endif
