// Minimum mutator utilization (Cheng and Blelloch, 2001) and its bounded form, both exact.
// MMU(w) is the least share of any window of length w in which no pause is under way. BMU(w) is
// the least MMU of all windows of length w or more, including lengths that were not asked for.
#ifndef BENCH_UTILIZATION_H
#define BENCH_UTILIZATION_H

#include "log/timeline.h"

// Curves are taken at windows from 10 microseconds to a million seconds, five to a decade.
enum { UTILIZATION_WINDOWS = 56, UTILIZATION_PER_DECADE = 5, UTILIZATION_10MS = 15 };

// NAN for the windows that are longer than the run.
struct utilization_curve {
    double mmu[UTILIZATION_WINDOWS], bmu[UTILIZATION_WINDOWS];
};

double utilization_window(int index);

// Fills mmu[i] and bmu[i] for each of the windows, which ascend. Takes time linear in the number
// of pauses for each window.
void utilization_at(const struct timeline *run, const double *windows, int count, double *mmu,
                    double *bmu);

void utilization_curve(const struct timeline *run, struct utilization_curve *curve);

#endif
