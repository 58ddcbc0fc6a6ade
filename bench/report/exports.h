// An experiment's figures as files for other programs. docs/reports.md lists their columns.
#ifndef BENCH_EXPORTS_H
#define BENCH_EXPORTS_H

#include "report/analysis.h"

// Writes summary.csv, runs.csv, geomeans.csv and tables.tex.
// `shown` is the same analysis, or a normalised copy.
bool exports_write(const struct analysis *analysis, const struct analysis *shown,
                   const char *directory, GError **error);

// These append ",VALUE" and ",VALUE,LOW,HIGH" to a row. What is unknown is left empty.
void exports_append_number(GString *out, double value);
void exports_append_estimate(GString *out, struct estimate estimate);

#endif
