// The compiler's part of the soak. Random programs, which HotGenerator makes from hot.grammar, have
// to compute what they do on HotSpot: interpreted, and compiled in each of several ways.
#ifndef BENCH_SOAK_HOT_H
#define BENCH_SOAK_HOT_H

#include "tests/soak/execute.h"

// Each way gets one of the collectors or, if `uses_plugins`, one of the plug-ins that have
// barriers. False if the programs could not be made.
bool hot_try_seed(guint32 seed, int programs, char **collectors, bool uses_plugins,
                  struct tally *tally, GError **error);

#endif
