// Plots of single runs, with a panel for each. However long a run, its plot stays small: of the
// events that fall on one column of pixels, only the extremes are kept.
#ifndef BENCH_RUN_PLOTS_H
#define BENCH_RUN_PLOTS_H

#include "draw/figure.h"
#include "log/timeline.h"

struct shown_run {
    struct look look; // Its label is the panel's title.
    struct timeline *run;
};

// Each takes an array of those, and what they are runs of: a workload, or "" for logs.
struct figure *run_plots_timeline(const GArray *runs, const char *subject);
struct figure *run_plots_occupancy(const GArray *runs, const char *subject);
struct figure *run_plots_phases(const GArray *runs, const char *subject);

// Adds the subject to a plot's name and heading.
struct figure *run_plots_begin(struct figure_text text, const char *subject);

#endif
