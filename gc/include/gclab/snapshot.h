// Concurrent marking of a snapshot (Yuasa, 1990), and its barrier.
//
// The marker marks what was reachable in old space when the snapshot was taken, while mutators run
// and minor collections come and go. A mutator could hide an object from it only by overwriting a
// reference or by reading a weak one, so the barrier logs both.
//
// The marker follows no reference that leads out of the snapshot's range or to a marked word. So
// the collector marks, in advance, whatever is young or newly allocated within that range.
#ifndef GCLAB_SNAPSHOT_H
#define GCLAB_SNAPSHOT_H

#include "marks.h"
#include "remembered.h"

// ---- The barrier. A descriptor names these, GC_BARRIER_WATCHED_STORES, and this mutator state.

struct gc_snapshot_log {
    struct gc_remembered_log remembered;
    uint32_t count;
    gc_ref entries[255];
};

void gc_snapshot_before_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot);
gc_ref gc_snapshot_weak_load(struct gc_mutator *mutator, struct gc_slot *slot);
// These two serve the remembered sets too.
void gc_snapshot_before_copy(struct gc_mutator *mutator, struct gc_slot *first, size_t count);
void gc_snapshot_flush(struct gc_mutator *mutator);

// Between gc_snapshot_take and the end of marking. It changes only in a pause.
extern bool gc_snapshot_is_marking;

// ---- In a pause

// Makes the tables, after gc_heap_reserve.
void gc_snapshot_start(void);

// Starts from the roots, when Eden is empty. Old objects in the range have no marks.
void gc_snapshot_take(struct gc_range range, bool clear_soft);
// Then all that the survivors refer to is a root too. They lie side by side in the range.
void gc_snapshot_add_survivors(struct gc_range survivors);

// Marks what the barrier has logged since the last step, settles references, weak roots and the
// owners of types, and turns the barrier off. Returns false, and goes on marking, if there turns
// out to be more to mark than fits in `budget_ns`.
bool gc_snapshot_finish(uint64_t budget_ns);
// Gives up, and leaves the marks for the caller to clear.
void gc_snapshot_abandon(void);

// The bytes that the marker has marked, in objects that start in these grains.
size_t gc_snapshot_live_bytes(struct gc_range grains);

// ---- On the collector's thread. Each does a little, and returns whether there is more.

bool gc_snapshot_mark(void);
// The same for several workers at once, as a phase's `shared_step`.
bool gc_snapshot_mark_shared(struct gc_worker *worker);
// Drops the reference objects whose referents have been marked, to keep the last pause short.
bool gc_snapshot_preclean(void);

#endif
