// Objects that the recorded program has let go of, but that it would still hold on this collector,
// which has yet to find a referent or a class dead. On malloc, nothing lingers.
#ifndef REPLAY_LINGERING_H
#define REPLAY_LINGERING_H

#include <gclab/gc.h>

// Tells when the collector has got to a referent. A weak one then dies. A final one survives, for
// its finalizer, so it is enough that it has moved or that the whole heap has been traced.
struct watch;

struct watch *lingering_watch(gc_ref referent, bool is_final);
// The watch may be null. What lingers on it goes on doing so.
void lingering_free_watch(struct watch *watch);
// Keeps the object until the collector has got to the referent, or the queue with this number ends.
// Safepoint.
void lingering_add(gc_ref object, struct watch *watch, uint32_t number);
// Any number may be given.
void lingering_end_queue(uint32_t number);

// Keeps a dead object until the whole heap is traced, as the VM does a class.
void lingering_add_class(gc_ref object);
// Asks for that trace, as the VM does when it has too many classes, unless one has relieved it.
void lingering_unload_classes(void);

// The rest is only for memory_gclab.c.

// These are roots of the mutator.
void lingering_visit(gc_root_visitor *visit, void *context);
// Lets go of what the collector has got to.
void lingering_review(void);
// Lets go of everything. Returns whether there was anything.
bool lingering_clear(void);

#endif
