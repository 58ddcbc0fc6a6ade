// The configurations in the order of one metric, in which less is better. All are judged by the
// geometric mean over one and the same set of scenarios.
#ifndef BENCH_RANKING_H
#define BENCH_RANKING_H

#include "report/analysis.h"

// What the overview and the comparison tables show.
enum { RANKING_METRICS = 5 };
extern const enum metric ranking_metrics[RANKING_METRICS];

struct standing {
    size_t configuration;
    struct estimate mean, over_best; // NAN for one that lacks the figure in some scenario.
    bool is_zero;                    // It has no such cost anywhere: `none` never pauses.
    bool is_partly_zero;             // It has none in so many scenarios that it has no mean.
};

struct ranking {
    enum metric metric;
    GPtrArray *scenarios;       // Those that the means are over.
    size_t finished;            // Those, and the ones left out only because some figure was zero.
    struct standing *standings; // By configuration.
    GPtrArray *order;           // The standings that have a mean, best first.
};

// Over one workload's scenarios, or over all if `workload` is NULL.
struct ranking ranking_make(const struct analysis *analysis, enum metric metric,
                            const struct store_workload *workload);
void ranking_clear(struct ranking *ranking);

// The geometric mean of one configuration's figure over some scenarios. NAN if any lacks it.
struct estimate ranking_mean(const GPtrArray *scenarios, size_t configuration, enum metric metric);

#endif
