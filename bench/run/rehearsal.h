// Finds a missing class or a bad option before any run is stored, by starting each workload and
// each configuration with --dry-run.
#ifndef BENCH_REHEARSAL_H
#define BENCH_REHEARSAL_H

#include "store/store.h"

bool rehearsal_run(const struct store_experiment *experiment, GError **error);

#endif
