// Hands jobs to a scheduler, which runs `gclab job` for each. `numbers` holds size_t.
#ifndef BENCH_CLUSTER_H
#define BENCH_CLUSTER_H

#include "store/store.h"

// One shell command on each line, for any scheduler.
void cluster_print_jobs(const struct store_experiment *experiment, const GArray *numbers);
// Both wait for the jobs to end.
bool cluster_run_parallel(const struct store_experiment *experiment, const GArray *numbers,
                          const char *logins, GError **error);
bool cluster_run_slurm(const struct store_experiment *experiment, const GArray *numbers,
                       GError **error);

#endif
