// Tells from outside whether a collector is concurrent, and whether its cycles come to an end.
//
// A cycle has ended if, with no complete collection, a dead old object's weak root has been cleared
// or the heap's use has fallen. A fall in `collect` counts only in a GC_PAUSE_OTHER, and only if
// the collector's thread, should it have one, has ended a phase since the pause before.
#ifndef GCLAB_CHECK_PROGRESS_H
#define GCLAB_CHECK_PROGRESS_H

#include "embedder.h"

// Collects. From then on `on_step` is called at the end of each pause and each concurrent phase.
void progress_start(struct check_thread *self, void (*on_step)(void));

struct progress {
    // It has pauses that belong to a cycle, or a thread and barriers that only a cycle needs.
    bool is_concurrent;
    unsigned cycles, complete_collections;
};

// For one running mutator, which should ask often.
struct progress progress_so_far(void);

// Whether a thread that is not one of these two has work to do, on a processor or waiting for one.
bool progress_others_are_busy(int one_thread, int other_thread);

#endif
