// Finds a peer's best settings, before the runs that count.
#ifndef BENCH_TUNING_H
#define BENCH_TUNING_H

#include "store/store.h"

// bdwgc that starts small may never grow into its whole heap. One that starts full may fragment it
// before its first collection. This tries both for each workload and heap, and notes the better.
bool tuning_start_bdwgc(struct store_experiment *experiment, GError **error);

#endif
