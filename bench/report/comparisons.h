// Plots that compare an experiment's configurations, with a panel for each workload.
#ifndef BENCH_COMPARISONS_H
#define BENCH_COMPARISONS_H

#include "draw/figure.h"
#include "report/analysis.h"
#include "report/curves.h"

// Where a plot shows one heap for each workload, `typical` holds those scenarios.

// Bars of the geometric means of the main metrics.
struct figure *comparisons_overview(const struct analysis *analysis);
struct figure *comparisons_bars(const struct analysis *analysis, const GPtrArray *typical,
                                enum metric metric, const char *name, const char *caption);
// Empty if no workload has two heap sizes.
struct figure *comparisons_by_heap(const struct analysis *analysis, enum metric metric,
                                   const char *name, const char *caption);
struct figure *comparisons_curve(const struct analysis *analysis, const GPtrArray *typical,
                                 enum curve curve);
struct figure *comparisons_tradeoff(const struct analysis *analysis, const GPtrArray *typical);

// For a caption: how many invocations a figure is from.
const char *comparisons_basis(const struct analysis *analysis);

#endif
