// Decides which runs printed the wrong result. That takes all the runs of a workload, wherever they
// were made, so it is done on loading.
#ifndef BENCH_VERDICT_H
#define BENCH_VERDICT_H

#include "store/store.h"

typedef char *verdict_output_reader(const struct store_experiment *experiment,
                                    const struct store_run *run);

// The right result is the commonest among the most trusted configurations that finished: peers
// first, then built-in collectors, then plug-ins. With a tie there, no result is right.
void verdict_mark_wrong_results(struct store_experiment *experiment, verdict_output_reader *read);

// Quotes the first line in which the beginnings of two outputs differ, as
// ": line 3 is 'a', not 'b'". It is empty if either is NULL or they are alike. The caller frees it.
char *verdict_first_difference(const char *wrong, const char *right);

#endif
