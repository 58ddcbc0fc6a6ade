// Reads suite files. Every complaint names the file and the line.
#ifndef BENCH_SUITE_FILE_H
#define BENCH_SUITE_FILE_H

#include "plan/suite.h"

// `name` is a file, or else one of the bundled suites.
struct suite *suite_file_read(const char *name, GError **error);
struct suite *suite_file_parse(const char *path, const char *text, size_t length, GError **error);

#endif
