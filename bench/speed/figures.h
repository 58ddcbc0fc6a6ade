// The rows that come from the studies, in the order of the table.
#ifndef BENCH_SPEED_FIGURES_H
#define BENCH_SPEED_FIGURES_H

#include "report/analysis.h"
#include "speed/scores.h"

void figures_of_study(struct scores *table, const struct analysis *study);
void figures_of_minimums(struct scores *table, const struct store_experiment *ours,
                         const struct store_experiment *serial);

#endif
