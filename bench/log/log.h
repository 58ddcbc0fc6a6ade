// Reads GC logs into timelines: gclab's event stream, the unified format, and JDK 8's, plain or
// packed. Whatever else a file holds is skipped. docs/logs.md states the limits.
#ifndef BENCH_LOG_H
#define BENCH_LOG_H

#include "log/timeline.h"

#define LOG_ERROR g_quark_from_static_string("gclab-log")
enum { LOG_ERROR_READ, LOG_ERROR_EMPTY, LOG_ERROR_TOO_LARGE, LOG_ERROR_ORDER };

// A file with GC lines, perhaps in an archive.
struct log_member {
    char *name;
    GPtrArray *runs; // a struct timeline for each run of a VM
};

// These return the file's members and the text's runs; or NULL and an error if the log is
// unreadable, is out of order or has no GC lines. The path "-" is standard input.
GArray *log_read_file(const char *path, GError **error);
GPtrArray *log_read_text(const char *text, size_t length, GError **error);

// Says that a log has no GC lines, and how to get some.
void log_set_empty_error(const char *name, GError **error);

// Reads the trace that an experiment stored for one process, so it is one run, and an archive that
// ends early is damaged. Without GC lines, the timeline is empty and not timed.
struct timeline *log_read_trace(const char *path, GError **error);

#endif
