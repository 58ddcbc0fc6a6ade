// Opens a file that may be compressed or an archive, and gives the files in it one by one.
#ifndef BENCH_UNPACK_H
#define BENCH_UNPACK_H

#include <glib.h>
#include <stdbool.h>

// One file's bytes, as they were before they were packed.
struct unpacked;

// Returns how many bytes were read; zero at the end, and once the file has proved to be damaged.
size_t unpack_read(struct unpacked *file, char *buffer, size_t size);

// `name` is the path, followed by the member's in an archive. False ends the unpacking.
typedef bool unpack_visitor(const char *name, struct unpacked *file, void *context);

// The path "-" is standard input. A gzipped file that ends early, as one does while it is being
// written, is an error unless `is_cut` is given to say so.
bool unpack(const char *path, unpack_visitor *visit, void *context, bool *is_cut, GError **error);

#endif
