// Decides which runs printed the wrong result. That takes all the runs of a workload, wherever they
// were made, so it is done on loading.
#ifndef BENCH_VERDICT_H
#define BENCH_VERDICT_H

#include "store/store.h"

// The right result is the commonest among the most trusted configurations that finished: peers
// first, then built-in collectors, then plug-ins. With a tie there, no result is right.
void verdict_mark_wrong_results(struct store_experiment *experiment);

#endif
