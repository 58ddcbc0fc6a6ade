// Plots against the values of a swept option.
#ifndef BENCH_SWEEPS_H
#define BENCH_SWEEPS_H

#include "draw/figure.h"
#include "report/analysis.h"

// The names of the swept options.
GPtrArray *sweeps_options(const struct analysis *analysis);

// `typical` has a scenario for each panel.
struct figure *sweeps_figure(const struct analysis *analysis, const GPtrArray *typical,
                             const char *option, enum metric metric);

#endif
