// Finds the smallest heap in which a workload finishes with the right output, by bisection, to
// within 1 MB or 2%. Only running out of memory means too small: a crash or a wrong result ends
// that configuration's search, and a time-out is shown as one.
#ifndef BENCH_MINHEAP_H
#define BENCH_MINHEAP_H

#include "store/store.h"

// Whether this pair has a minimum heap to find.
bool minheap_applies(const struct store_configuration *configuration,
                     const struct store_workload *workload);

// Sets minimum_heap, minimums and failure in the workload at `index`. Unless `each` is set, a
// configuration that cannot better the smallest minimum so far is dropped after one try.
bool minheap_find(const struct store_experiment *experiment, size_t index, bool each,
                  GError **error);

#endif
