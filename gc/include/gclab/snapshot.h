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

struct gc_snapshot_mode {
    // Which stores the marker's barrier is to log. Where young objects count as marked, those into
    // objects with GC_WATCHED_BIT will do. With none, the collector calls gc_snapshot_keep.
    enum { GC_SNAPSHOT_ALL_STORES, GC_SNAPSHOT_WATCHED_STORES, GC_SNAPSHOT_NO_STORES } stores;
    // Optional. As in struct gc_tracer, for the fields that gc_snapshot_finish writes, and on all
    // of `gc_settings.parallel_threads` workers at once.
    void (*remember)(struct gc_worker *worker, struct gc_slot *slot, gc_ref value);
    // No pause does work that grows with the roots or the reference objects. The cycle's steps are
    // then gc_snapshot_scan_roots, marking and precleaning, and after gc_snapshot_finish
    // gc_references_step (references.h), at whose end the marks are final. Until then new objects
    // must still be marked in advance, though gc_snapshot_is_marking is false.
    bool has_short_pauses;
    // Nothing is marked in advance on a card that holds an object of the snapshot, so a marker that
    // works alone needs no atomic instructions.
    bool allocates_apart;
};

// Makes the tables and adds the barriers, beside any others. After gc_heap_reserve.
void gc_snapshot_start_with(struct gc_snapshot_mode chosen);

// Has what these slots hold marked, if marking is under way. Thread-safe.
void gc_snapshot_keep(struct gc_mutator *mutator, struct gc_slot *first, size_t count);

// Between gc_snapshot_take and the end of marking. It changes only in a pause.
extern bool gc_snapshot_is_marking;

// ---- In a pause

// Starts from the roots, when Eden is empty. Old objects in the range have no marks.
void gc_snapshot_take(struct gc_range range, bool clear_soft);
// Or else, with `has_short_pauses`, old objects keep their marks and only young ones are traced.
// The owners of types are roots then, and the collector hands gc_snapshot_keep the old slots that
// lead to young objects.
void gc_snapshot_take_young(struct gc_range range, bool clear_soft);
// After gc_snapshot_take: all that the survivors of this pause's gc_evacuate refer to is a root
// too.
void gc_snapshot_add_survivors(void);

// From now on the marker shows `observe` each field of each object that it scans, so that it builds
// remembered sets as it goes. Null ends that.
void gc_snapshot_observe(gc_slot_visitor *observe);

// Marks what the barrier has logged since the last step, settles references, weak roots and the
// owners of types, and turns the barrier off. Returns false, and goes on marking, if there turns
// out to be more to mark than fits in `budget_ns`.
bool gc_snapshot_finish(uint64_t budget_ns);
// Gives up, and leaves the marks for the caller to clear.
void gc_snapshot_abandon(void);

// The bytes that the marker has marked, in objects that start in these grains.
size_t gc_snapshot_live_bytes(struct gc_range grains);

// ---- On the collector's thread. Each does a little, and returns whether there is more.

// Only with `has_short_pauses`. Safepoint.
bool gc_snapshot_scan_roots(void);
bool gc_snapshot_mark(void);
// The same for several workers at once, as a phase's `shared_step`.
bool gc_snapshot_mark_shared(struct gc_worker *worker);
// Drops the reference objects whose referents have been marked, to keep the last pause short.
bool gc_snapshot_preclean(void);
bool gc_snapshot_preclean_shared(struct gc_worker *worker);
// Marks and then precleans, as a `shared_step` that leaves no task with the worker (lending.h).
bool gc_snapshot_mark_borrowed(struct gc_worker *worker);

#endif
