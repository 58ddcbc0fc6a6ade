// Puts rotated files (gc.log.0, gc.log.1.gz, gc.log.2.current, gc.log) together again.
#ifndef BENCH_ROTATION_H
#define BENCH_ROTATION_H

#include "log/timeline.h"

// One log, in one file or in several.
struct log_set {
    char *name;
    GPtrArray *runs; // struct timeline
};

// Returns a struct log_set for each log among the files, in the order given, or NULL and an error.
GPtrArray *rotation_read(char *const *paths, GError **error);

#endif
