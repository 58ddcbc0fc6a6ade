// Errors travel up as GError and are printed once, by the command.
#ifndef BENCH_ERROR_H
#define BENCH_ERROR_H

#include <glib.h>
#include <stdbool.h>

// Returns false, so that `return error_set(...)` ends a function that failed.
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Prints "gclab: MESSAGE" and returns a failing exit status.
int error_report(const GError *error);

#endif
