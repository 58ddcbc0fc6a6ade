// Plots against the values of a swept option.
#ifndef BENCH_SWEEPS_H
#define BENCH_SWEEPS_H

#include "draw/figure.h"
#include "draw/table.h"
#include "report/analysis.h"

// The names of the swept options.
GPtrArray *sweeps_options(const struct analysis *analysis);

// `typical` has a scenario for each panel.
struct figure *sweeps_figure(const struct analysis *analysis, const GPtrArray *typical,
                             const char *option, enum metric metric);

// What sets a server's requests a second.
#define SWEEPS_RATE_OPTION "-Drate"

// The highest of the swept rates at which each collector keeps its p99.9 latency under some bounds.
// The analysis is not normalised. The table has no rows unless that option is swept.
struct table *sweeps_highest_rates(const struct analysis *analysis, const GPtrArray *typical);

#endif
