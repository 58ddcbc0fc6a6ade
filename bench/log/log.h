// Reads GC logs into timelines: gclab's event stream, the unified format, and JDK 8's, plain or
// gzipped. Whatever else a file holds is skipped. Each function returns an array of Timeline with
// one for each run of a VM, or NULL and an error if a file is unreadable or has no GC lines.
#ifndef BENCH_LOG_H
#define BENCH_LOG_H

#include "log/timeline.h"

enum {
    LOG_LONGEST_LINE = 1 << 20, // a longer one is no GC line, and is skipped
    LOG_MOST_EVENTS = 20000000, // pauses and concurrent phases in a file
    LOG_MOST_RUNS = 10000,
};

#define LOG_ERROR g_quark_from_static_string("gclab-log")
enum { LOG_ERROR_READ, LOG_ERROR_EMPTY, LOG_ERROR_TOO_LARGE };

// The path "-" is standard input.
GPtrArray *log_read_file(const char *path, GError **error);

GPtrArray *log_read_text(const char *text, size_t length, GError **error);

#endif
