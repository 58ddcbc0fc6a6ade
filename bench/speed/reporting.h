// Times gclab's own reports.
#ifndef BENCH_SPEED_REPORTING_H
#define BENCH_SPEED_REPORTING_H

#include "report/analysis.h"
#include "speed/scores.h"

// `gclab report` on a study, and `gclab log` on a million pauses against awk. Files go in
// `scratch`.
bool reporting_measure(struct scores *table, const struct analysis *study, const char *scratch,
                       GError **error);

#endif
