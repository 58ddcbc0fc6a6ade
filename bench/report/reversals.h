// Where the order of two configurations depends on the heap's size, which a mean over all heaps
// hides.
#ifndef BENCH_REVERSALS_H
#define BENCH_REVERSALS_H

#include "report/analysis.h"

// Sentences on the sharpest reversals in one metric. Empty if there are none.
const char *reversals_describe(const struct analysis *analysis, enum metric metric);

#endif
