// The report of one experiment, and the comparison of two.
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <glib.h>
#include <stdbool.h>

struct report_options {
    const char *output;   // The folder to write to; NULL for the usual one.
    const char *heap;     // The label of the heap for plots that show just one; NULL to choose one.
    const char *baseline; // A configuration's label; empty for none, NULL for the plan's.
};

// Prints the comparison table and the findings, and writes the page, the plots and the exports.
bool report_experiment(const char *directory, struct report_options options, GError **error);

// Says what has changed from the first experiment to the second.
bool report_changes(const char *before, const char *after, const char *output, GError **error);

// Refuses a folder whose report.html is that of an experiment.
bool report_check_output(const char *output, GError **error);

#endif
