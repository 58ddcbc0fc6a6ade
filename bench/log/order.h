// The readers take a log to be one VM's lines, each once and in order, and then perhaps another
// VM's. These checks find the logs that are not, because their figures would be wrong.
#ifndef BENCH_ORDER_H
#define BENCH_ORDER_H

#include "log/timeline.h"

// The latest pause that began a collection.
struct order {
    const struct timeline *run;
    struct span pause;
    long id;
};

// Whether no collection but its own has this pause, which comes first in it.
bool order_begins_collection(const struct span *pause);

// Whether a pause can come next in its run. `id` is its collection's number, or -1.
bool order_admits(struct order *order, const struct timeline *run, const struct span *pause,
                  long id);

// Takes the runs of one file. Returns one that only looks like a run because the clock jumps back
// among the lines of earlier ones, or NULL.
const struct timeline *order_find_false_restart(const GPtrArray *runs);

// Returns a pause that two of the timelines have, or NULL.
const struct span *order_find_repeat(const GPtrArray *timelines);

#endif
