// Running one command of the soak, and counting how the runs have ended.
#ifndef BENCH_SOAK_EXECUTE_H
#define BENCH_SOAK_EXECUTE_H

#include "store/store.h"

struct tally {
    size_t passed, failed;
};

// The run's result is a digest of its standard output.
struct store_run execute(char **command);

#endif
