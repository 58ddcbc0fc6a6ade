// An array of logs' summaries, for other programs. docs/logs.md lists the fields.
#ifndef BENCH_LOG_EXPORTS_H
#define BENCH_LOG_EXPORTS_H

#include <glib.h>
#include <stdbool.h>

void log_exports_print_json(const GArray *summaries);
// Writes summary.csv in the folder.
bool log_exports_write_csv(const GArray *summaries, const char *output, GError **error);

#endif
