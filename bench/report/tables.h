// The tables of an experiment's report. The caller frees each.
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include "draw/table.h"
#include "report/analysis.h"

// A mean, with its interval as "±0.04".
struct table_cell tables_mean(enum metric metric, struct estimate mean);
struct table_cell tables_name(const struct look *look);

// Geometric means, with a row for each configuration.
struct table *tables_summary(const struct analysis *analysis);
// The best configuration for each workload.
struct table *tables_winners(const struct analysis *analysis);
// Some metrics, which end with METRIC_COUNT, at each heap of one workload or, with NULL, of all.
// A metric that no configuration has gets no column.
struct table *tables_metrics(const struct analysis *analysis, const struct store_workload *workload,
                             const enum metric *metrics);
struct table *tables_minimum_heaps(const struct analysis *analysis);
struct table *tables_failures(const struct analysis *analysis);

struct table *tables_provenance(const struct store_experiment *experiment);
struct table *tables_configurations(const struct analysis *analysis);
struct table *tables_workloads(const struct store_experiment *experiment);

#endif
