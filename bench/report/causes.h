// Plots that say why one collector beat another.
#ifndef BENCH_CAUSES_H
#define BENCH_CAUSES_H

#include "draw/figure.h"
#include "report/analysis.h"

// A stacked bar of CPU time for each configuration, in a panel for each of the scenarios. The
// analysis is not a normalised one.
struct figure *causes_cpu(const struct analysis *analysis, const GPtrArray *typical);

// Bars of the kinds of pause, page faults and compile time; and bars of every counter.
struct figure *causes_pauses(const struct analysis *analysis, const struct scenario *scenario);
struct figure *causes_counters(const struct analysis *analysis, const struct scenario *scenario);

#endif
