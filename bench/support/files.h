// Writing files whole or not at all. Missing folders are made.
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include <glib.h>
#include <stdbool.h>

bool files_make_folder(const char *path, GError **error);
// Makes the folder and keeps other gclabs out of it until the returned descriptor is closed.
// Returns -1 on failure.
int files_lock_folder(const char *path, GError **error);
// A length of -1 takes `data` for a string.
bool files_write(const char *path, const char *data, gssize length, GError **error);
bool files_write_in(const char *folder, const char *name, const char *text, GError **error);
// Writes a gzipped copy.
bool files_compress(const char *from, const char *to, GError **error);

#endif
