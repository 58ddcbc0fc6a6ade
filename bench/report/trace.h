// Exports logs in the Chrome trace format, which Perfetto opens: a process for each run, with
// tracks for pauses and their phases, for concurrent work and for stalls, and counters for the
// heap.
#ifndef BENCH_TRACE_H
#define BENCH_TRACE_H

#include <glib.h>
#include <stdbool.h>

// `logs` holds log sets.
bool trace_write(const GPtrArray *logs, const char *path, GError **error);

#endif
