// Turns a suite into an experiment that has no runs and no minimum heaps yet.
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "plan/suite.h"

// Installs the Debian packages that the suite needs, if they are missing.
struct store_experiment *plan_experiment(const struct suite *suite, const char *command_line,
                                         GError **error);

// The largest heap that a search for a minimum tries.
int64_t plan_largest_search(const struct store_experiment *experiment);
// Gives a size to the heaps that are multiples of the workload's minimum.
void plan_size_heaps(const struct store_experiment *experiment, struct store_workload *workload);

#endif
