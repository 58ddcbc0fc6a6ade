// The figures of each GC log, over all its runs.
#ifndef BENCH_LOG_SUMMARY_H
#define BENCH_LOG_SUMMARY_H

#include "draw/look.h"
#include "log/rotation.h"
#include "report/sample.h"

// The pauses of one name, such as "Young".
struct pause_kind {
    const char *name;
    double count, sum, longest;
    double total; // less than the sum where stalls overlap
};

struct log_summary {
    const struct log_set *set;
    const char *collector;
    struct look look;
    struct sample sample;
    GArray *kinds;
    GPtrArray *warnings; // sentences on what the log lacks
};

// What a log can tell, ended by METRIC_COUNT.
extern const enum metric log_summary_metrics[];

// An array with a summary for each log set, named and coloured but not yet measured.
GArray *log_summary_list(const GPtrArray *sets);
void log_summary_measure(GArray *summaries);

#endif
