// The parts of an experiment's page that go workload by workload, and read its traces again.
#ifndef BENCH_REPORT_WORKLOADS_H
#define BENCH_REPORT_WORKLOADS_H

#include "draw/page.h"
#include "report/analysis.h"

// Timelines, occupancy, phases and heap maps, for a scenario of each workload.
bool workloads_add_details(struct page *page, const struct analysis *analysis,
                           const GPtrArray *typical, GError **error);

// What each workload allocates, and how long that lives.
bool workloads_add_profiles(struct page *page, const struct analysis *analysis, GError **error);

void workloads_add_tables(struct page *page, const struct analysis *analysis);

#endif
