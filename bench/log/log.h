// Reads GC logs into timelines: gclab's event stream, the unified format, and JDK 8's, plain or
// gzipped. Whatever else a file holds is skipped. docs/logs.md states the limits.
#ifndef BENCH_LOG_H
#define BENCH_LOG_H

#include "log/timeline.h"

#define LOG_ERROR g_quark_from_static_string("gclab-log")
enum { LOG_ERROR_READ, LOG_ERROR_EMPTY, LOG_ERROR_TOO_LARGE };

// These return a timeline for each run of a VM, or NULL and an error if the log is unreadable or
// has no GC lines. The path "-" is standard input.
GPtrArray *log_read_file(const char *path, GError **error);
GPtrArray *log_read_text(const char *text, size_t length, GError **error);

// Reads the trace that an experiment stored for one process, so it is one run, and an archive that
// ends early is damaged. Without GC lines, the timeline is empty and not timed.
struct timeline *log_read_trace(const char *path, GError **error);

#endif
