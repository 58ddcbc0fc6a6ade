// What the harness needs to know of a java command line.
#ifndef BENCH_JAVA_ARGUMENTS_H
#define BENCH_JAVA_ARGUMENTS_H

#include <glib.h>
#include <stdbool.h>

// The index of the main class, jar or module. The VM's options come before it.
size_t java_arguments_main(char *const *arguments);
// The jars and folders that the program's classes come from.
char **java_arguments_code(char *const *arguments);
// Refuses, among the first `count` options, one that would undo the harness's choice of collector
// and heap and so put a run under a wrong label.
bool java_arguments_check(char *const *options, size_t count, GError **error);
// Refuses one that makes the VM log on standard output, where it would pass for a wrong result.
bool java_arguments_check_quiet(char *const *options, size_t count, GError **error);

#endif
