// Whether the timed part of the runs was warm.
#ifndef BENCH_WARMTH_H
#define BENCH_WARMTH_H

#include "report/analysis.h"

// Sentences on how much compiling fell into the timed part, and on where it was not warm. Either is
// empty if there is nothing to say.
const char *warmth_describe_compiling(const struct analysis *analysis);
const char *warmth_describe_lack(const struct analysis *analysis);

#endif
