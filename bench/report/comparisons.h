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

// ---- The parts of such plots

// A figure that lists every configuration.
struct figure *comparisons_begin(const struct analysis *analysis, struct figure_text text);
// A panel of bars for one metric or counter, unless it is zero or unknown for all.
void comparisons_add_bars(struct figure *figure, const struct analysis *analysis,
                          const struct scenario *scenario, int index, const char *title);
// "Total pause (ms)", or with a baseline "Total pause (× g1)".
const char *comparisons_label(const struct analysis *analysis, int figure);
// For a caption: how many invocations a figure is from.
const char *comparisons_basis(const struct analysis *analysis);

#endif
