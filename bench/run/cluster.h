// Hands jobs to a scheduler, which runs `gclab job` for each. `numbers` holds size_t.
#ifndef BENCH_CLUSTER_H
#define BENCH_CLUSTER_H

#include "store/store.h"

// One shell command on each line, for any scheduler.
bool cluster_print_jobs(const struct store_experiment *experiment, const GArray *numbers,
                        GError **error);
// Both wait for the jobs to end, and show how many have come back.
bool cluster_run_parallel(const struct store_experiment *experiment, const GArray *numbers,
                          const char *logins, GError **error);
bool cluster_run_slurm(const struct store_experiment *experiment, const GArray *numbers,
                       GError **error);

#endif
