// The counters that an experiment's runs report, each under its own name. Which there are is known
// only once every trace has been read.
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#include "store/store.h"

// Every experiment has this counter, and has it first.
#define TALLY_PROMOTED "promoted_bytes"

struct tally;

// Takes over `counts`, which has for each run its array of struct count.
struct tally *tally_new(const struct store_experiment *experiment, GPtrArray *counts);
void tally_free(struct tally *tally);

size_t tally_size(const struct tally *tally);
const char *tally_name(const struct tally *tally, size_t counter);
// 0 if the run lacks a counter that other runs of its configuration have, and NAN if they all do.
double tally_value(const struct tally *tally, size_t run, size_t counter);

#endif
