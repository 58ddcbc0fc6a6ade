// What this program was built from. The build writes the definitions.
#ifndef BENCH_VERSION_H
#define BENCH_VERSION_H

extern const char version_number[];
extern const char version_commit[];
extern const char version_jdk_home[];

#endif
