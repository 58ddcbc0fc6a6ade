// Plots of a sample's curves, for experiments and logs alike.
#ifndef BENCH_CURVES_H
#define BENCH_CURVES_H

#include "draw/figure.h"

enum curve { CURVE_PAUSES, CURVE_LATENCY, CURVE_MMU, CURVE_BMU };

// The caption gets `basis` as its last sentence.
struct figure *curves_figure(enum curve curve, const char *basis);

// Adds a layer to the figure's current panel. `figures` goes by the indexes of a sample.
void curves_add(struct figure *figure, enum curve curve, const struct look *look,
                const struct estimate *figures);

#endif
