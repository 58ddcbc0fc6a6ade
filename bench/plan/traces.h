// Traces: recording one, and replaying one as a C workload.
#ifndef BENCH_TRACES_H
#define BENCH_TRACES_H

#include "store/store.h"

// Runs the Java program on this terminal. `path` is replaced only if it ends well.
bool traces_record(const char *path, char *const *java, GError **error);

// Goes by the name's ending or the file's beginning, so that a damaged trace is refused as one.
bool traces_is_trace(const char *path);
// The arguments of a workload that replays the trace.
char **traces_replay_command(const char *path, char *const *options);
bool traces_is_replay(const struct store_workload *workload);
// Changes a Java program's arguments into those of its replay. The trace is kept in the user's
// cache.
bool traces_substitute(struct store_workload *workload, GError **error);

#endif
