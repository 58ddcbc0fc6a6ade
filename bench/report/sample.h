// All that is measured of one invocation or one log, as one array of numbers: the metrics, then
// the curves. NAN stands for what was not measured. docs/method.md has the definitions.
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "stats/interval.h"
#include "stats/utilization.h"
#include "store/store.h"

enum metric {
    METRIC_WALL,
    METRIC_CPU,
    METRIC_THROUGHPUT,
    METRIC_MUTATOR,
    METRIC_DISTILLED_WALL,
    METRIC_DISTILLED_CPU,
    METRIC_LBO_WALL, // These two take a whole experiment to work out.
    METRIC_LBO_CPU,
    METRIC_COMPILE,
    METRIC_WARMING,
    METRIC_GC_TIME,
    METRIC_MUTATOR_GC,
    METRIC_CONCURRENT_CPU,
    METRIC_PAUSE_CPU,
    METRIC_YOUNG_PAUSES, // A count and a time for each scope of pause.
    METRIC_YOUNG_PAUSE,
    METRIC_FULL_PAUSES,
    METRIC_FULL_PAUSE,
    METRIC_OTHER_PAUSES,
    METRIC_OTHER_PAUSE,
    METRIC_PAUSES,
    METRIC_TOTAL_PAUSE,
    METRIC_PAUSE_SHARE,
    METRIC_PAUSE_P50,
    METRIC_PAUSE_P90,
    METRIC_PAUSE_P99,
    METRIC_PAUSE_P999,
    METRIC_PAUSE_P9999,
    METRIC_MAX_PAUSE,
    METRIC_STALLS,
    METRIC_TOTAL_STALL,
    METRIC_MMU_10MS,
    METRIC_MMU_100MS,
    METRIC_MMU_1S,
    METRIC_LATENCY_P50,
    METRIC_LATENCY_P90,
    METRIC_LATENCY_P99,
    METRIC_LATENCY_P999,
    METRIC_LATENCY_P9999,
    METRIC_MAX_LATENCY,
    METRIC_PEAK_RSS,
    METRIC_METADATA,
    METRIC_ALLOCATED,
    METRIC_PAGE_FAULTS,
    METRIC_PROCESS_WALL,
    METRIC_COUNT
};

extern const struct metric_name {
    const char *key, *title;
    const char *unit; // NULL for a count or a ratio.
} metric_names[METRIC_COUNT];

// "Total pause (ms)"
const char *metric_label(enum metric metric);
const char *metric_name_label(struct metric_name name);

enum {
    SAMPLE_PERCENTILES = 25,
    // Where each curve begins. Durations are in milliseconds and utilization is in per cent.
    SAMPLE_PAUSE_CURVE = METRIC_COUNT,
    SAMPLE_LATENCY_CURVE = SAMPLE_PAUSE_CURVE + SAMPLE_PERCENTILES,
    SAMPLE_MMU_CURVE = SAMPLE_LATENCY_CURVE + SAMPLE_PERCENTILES,
    SAMPLE_BMU_CURVE = SAMPLE_MMU_CURVE + UTILIZATION_WINDOWS,
    SAMPLE_SIZE = SAMPLE_BMU_CURVE + UTILIZATION_WINDOWS
};

#define SAMPLE_MEGABYTE 0x1p20

struct sample {
    double values[SAMPLE_SIZE];
};

// Cuts the interval of a sample's figure down to what that figure can be.
struct estimate sample_bound(int figure, struct estimate estimate);

// The share, from 0 to 0.999999, at which a percentile curve has its point `index`.
double sample_share(int index);

// Pools the pauses of the runs. Wall time is what they cover together.
void sample_timelines(struct sample *sample, struct timeline *const *runs, size_t count);

// Reads a finished run's trace and cuts it down to the timed iterations. The caller frees it.
struct timeline *sample_read_trace(const struct store_run *run, GError **error);

// `counts` gets a struct count for each counter in the trace, with its sum over the timed part.
bool sample_run(struct sample *sample, GArray *counts, const struct store_run *run,
                enum store_engine engine, GError **error);

#endif
