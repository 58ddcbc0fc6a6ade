// Where, when and by what command an experiment was made.
#ifndef BENCH_PROVENANCE_H
#define BENCH_PROVENANCE_H

#include "store/store.h"

// Sets all but `build`.
void provenance_record(struct store_provenance *provenance, const char *command_line);

#endif
