// What a run's VM or collector says of itself in its trace. Unlike the program's own words, this
// can be believed.
#ifndef BENCH_TESTIMONY_H
#define BENCH_TESTIMONY_H

#include "store/store.h"

struct testimony {
    int64_t heap_bytes; // 0 if the trace does not say.
    char collector[64]; // Empty if the trace is not an event stream.
    bool heap_ran_out;
};

// Reads an open trace, which may be empty or cut off.
struct testimony testimony_read(int trace);

// Says how the run was not the one that was planned, or returns NULL. The caller frees it.
char *testimony_check(const struct testimony *testimony,
                      const struct store_configuration *configuration, int64_t heap_bytes);

#endif
