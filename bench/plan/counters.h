// The perf events of --counters. libpfm4 knows their names, and the collectors count them.
#ifndef BENCH_COUNTERS_H
#define BENCH_COUNTERS_H

#include <glib.h>

#define COUNTERS_OPTION "-XX:PerfEvent="

// The collector's options for these events, of which NULL is none. Fails, and returns NULL, if one
// is unknown or this machine cannot count it.
char **counters_options(char *const *names, GError **error);

#endif
