// An experiment is a list of independent jobs, numbered from 1. A job runs one workload once on
// every configuration and heap, back to back on one host, so that drift hits them alike.
#ifndef BENCH_JOBS_H
#define BENCH_JOBS_H

#include "store/store.h"

size_t jobs_count(const struct store_experiment *experiment);
bool jobs_is_finished(const struct store_experiment *experiment, size_t number);
// The numbers, as size_t, of the jobs that still have runs to make.
GArray *jobs_unfinished(const struct store_experiment *experiment);
// Makes and stores the runs that these jobs lack. Unless `quiet`, it shows its progress.
bool jobs_run(const struct store_experiment *experiment, const GArray *numbers, bool quiet,
              GError **error);

#endif
