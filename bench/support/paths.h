// Where gclab's own files are: beside the running program, wherever the installation was moved to.
#ifndef BENCH_PATHS_H
#define BENCH_PATHS_H

// The folder above bin/.
const char *paths_prefix(void);

// PREFIX/bin/gclab, PREFIX/share/gclab/NAME and PREFIX/libexec/gclab/NAME. The caller frees them.
char *paths_gclab(void);
char *paths_share(const char *name);
char *paths_libexec(const char *name);

#endif
