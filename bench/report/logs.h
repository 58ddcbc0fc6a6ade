// Summaries of GC logs, side by side.
#ifndef BENCH_REPORT_LOGS_H
#define BENCH_REPORT_LOGS_H

#include <glib.h>
#include <stdbool.h>

// Prints a table or a JSON object for the log sets and, unless `output` is NULL, writes a page with
// plots and summary.csv in that folder.
bool logs_report(const GPtrArray *sets, bool as_json, const char *output, GError **error);

#endif
