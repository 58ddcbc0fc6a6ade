// Runs one workload once, on one configuration and one heap.
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include "store/store.h"

enum launch_purpose {
    LAUNCH_TIMED,
    LAUNCH_INSPECTION, // With the heap map and the lifetime profile, which cost time.
    LAUNCH_PROBE,      // Only to see whether the heap is large enough.
    LAUNCH_REHEARSAL,  // Starts the heap and loads the main class, but does not run it.
};

// `run` says which workload and configuration, and gets what was measured. Its trace is a file in
// memory, so that a full disk cannot spoil a run, and lasts until the next launch. A run that fails
// is no error here; a program that cannot be started is.
bool launch_run(const struct store_experiment *experiment, enum launch_purpose purpose,
                const struct store_heap *heap, struct store_run *run, GError **error);

#endif
