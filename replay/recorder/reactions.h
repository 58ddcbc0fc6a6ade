// Finds what a program lets go of only because a collector has handed it a reference object.
//
// A WeakHashMap drops an entry, and a finalizer its object, when the reference comes out of its
// queue. That is soon under the recorder, and may be much later under a replay's collector. So the
// trace marks such objects, and a replay keeps them until its own collector gets to the referent.
#ifndef REPLAY_REACTIONS_H
#define REPLAY_REACTIONS_H

#include "recorder/cells.h"

struct reaction {
    gc_ref reference, queue;
    // The field that holds the object which is to linger. `slot` is null if there is none.
    gc_ref holder;
    struct gc_slot *slot;
};

// Called before each store by the thread that makes it. It goes by `is_due` in the notes.
struct reaction reactions_before_store(gc_ref holder, struct gc_slot *slot, gc_ref value);
// Ends the reactions that are under way, since their objects may die. Returns whether any reference
// has been put into a queue since the last call.
bool reactions_restart(void);

#endif
