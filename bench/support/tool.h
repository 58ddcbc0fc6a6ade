// Running helper programs, found on the PATH, in a given folder or, with NULL, in this one.
// Workloads are run by run/process.h.
#ifndef BENCH_TOOL_H
#define BENCH_TOOL_H

#include <glib.h>
#include <stdbool.h>

// Returns what the program printed, or NULL if it failed.
char *tool_output(const char *directory, char *const *argv, GError **error);
// The same in this folder, with just these variables.
char *tool_output_with(char **environment, char *const *argv, GError **error);
// Runs it on this terminal. It is told to end if gclab does.
bool tool_run(const char *directory, char *const *argv, GError **error);

#endif
