// The rows that come from the studies, in the order of the table.
#ifndef BENCH_SPEED_FIGURES_H
#define BENCH_SPEED_FIGURES_H

#include "report/analysis.h"
#include "speed/scores.h"

// One metric of `top` over that of `bottom`.
struct figure_row {
    const char *study, *title;
    enum metric metric;
    const char *top;    // A configuration. NULL for the best of ours.
    const char *bottom; // NULL for the best of the peers in each case.
    double target, worst_target;
    const char *only, *bottom_workload; // Workloads.
    const char *heap;                   // The label of one heap, or NULL for the worse of all.
    double bottom_scale;
    bool is_for_each; // In place of `top` and `bottom`: each configuration over itself.
};

void figures_add(struct scores *table, const struct analysis *study,
                 const struct figure_row *figure);
// Adds all the rows that go by the study's name.
void figures_of_study(struct scores *table, const struct analysis *study);
void figures_of_minimums(struct scores *table, const struct store_experiment *ours,
                         const struct store_experiment *serial);

#endif
