// An experiment's runs, reduced to an estimate of every figure for each workload, heap and
// configuration.
#ifndef BENCH_ANALYSIS_H
#define BENCH_ANALYSIS_H

#include "draw/look.h"
#include "report/sample.h"
#include "report/tally.h"
#include "stats/interval.h"

// The invocations of one configuration in one scenario.
struct cell {
    size_t finished, failed;
    const struct store_run *example; // The first that finished.
    const struct store_run *failure; // The first that did not.
    // By the indexes of a sample, and from SAMPLE_SIZE on by counter. All NAN unless some run
    // finished and none failed.
    const struct estimate *figures;
};

// A workload at one of its heap sizes.
struct scenario {
    const struct store_workload *workload;
    const struct store_heap *heap;
    struct cell *cells; // By configuration.
};

struct analysis {
    struct store_experiment *experiment;
    struct sample *samples; // By the experiment's runs. Those of failed runs are unset.
    GArray *scenarios;      // By workload, then in the order of its heaps.
    struct look *looks;     // By configuration.
    size_t configurations;
    struct tally *tally;      // The counters of the collectors and of the processor.
    int figure_count;         // A sample's figures, and then one for each counter.
    struct estimate *unknown; // The figures of a cell that has none.
    const char *baseline;     // The label of the configuration that figures are ratios to, or NULL.
};

struct analysis *analysis_load(const char *directory, GError **error);
void analysis_free(struct analysis *analysis);

// A copy in which each metric and counter is a ratio to one configuration's, in the same scenario.
// It borrows from the original, and analysis_free frees just what it has of its own.
struct analysis *analysis_normalise(const struct analysis *analysis, size_t baseline);

// Names a metric or a counter. In a normalised analysis the unit names the baseline.
struct metric_name analysis_name(const struct analysis *analysis, int figure);
// One finished run's metric or counter.
double analysis_value(const struct analysis *analysis, size_t run, int figure);
// A configuration with a heap of its own has the same cell in all of a workload's scenarios.
bool analysis_has_own_heap(const struct analysis *analysis, size_t configuration);
// Whether a table should have a row for the cell: it can run there, and is no repetition.
bool analysis_is_listed(const struct analysis *analysis, const struct scenario *scenario,
                        size_t configuration);

bool analysis_is_complete(const struct cell *cell);
// Why a cell has no figures: "out of memory", "not run".
const char *analysis_excuse(const struct cell *cell);

// The first of a workload's scenarios, which lie in a row.
const struct scenario *analysis_scenarios_of(const struct analysis *analysis, size_t workload);

// The scenario that stands for a workload where a plot has room for one: that with the given heap
// label if there is one, or else the middle one of those in which most configurations finished.
const struct scenario *analysis_typical(const struct analysis *analysis, size_t workload,
                                        const char *heap_label);

// "trees at 2x", or just "trees" if it has one heap size.
const char *analysis_title(const struct scenario *scenario);

#endif
