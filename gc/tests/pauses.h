// Runs a test's body on a heap of its own, and adds up the counters of its pauses.
#ifndef GCLAB_TESTS_PAUSES_H
#define GCLAB_TESTS_PAUSES_H

#include "check/embedder.h"

// The options are separated by spaces. The verifier is on.
void pauses_run(const char *options, void (*body)(struct check_thread *self));
uint64_t pauses_total(const char *counter);

#endif
