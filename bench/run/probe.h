// Tries a workload at one heap size, or remembers how that went. The memory is in the user's cache
// folder, under a digest of all that the outcome depends on, so a stale entry is never looked up.
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

#include "store/store.h"

// `run` says which workload and configuration, and gets a status, a message and a result.
// `pairing` is their identity_of_pairing.
bool probe_heap(const struct store_experiment *experiment, const char *pairing, int64_t bytes,
                struct store_run *run, GError **error);

#endif
