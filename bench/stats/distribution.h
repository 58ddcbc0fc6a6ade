// Percentiles of pauses and of request latencies, by nearest rank: the least value that at least
// the given share of all values does not exceed. So a percentile is always a value that occurred.
#ifndef BENCH_DISTRIBUTION_H
#define BENCH_DISTRIBUTION_H

#include <glib.h>
#include <stdbool.h>

struct distribution;

struct distribution *distribution_new(void);
void distribution_free(struct distribution *distribution);

// Adds `count` occurrences of a value that is not negative.
void distribution_add(struct distribution *distribution, double value, double count);

double distribution_count(const struct distribution *distribution);

// `share` runs from 0 to 1. NAN if the distribution is empty.
double distribution_percentile(struct distribution *distribution, double share);

#endif
