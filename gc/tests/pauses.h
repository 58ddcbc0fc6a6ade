// Runs a test's body on a heap of its own, and adds up the counters of its pauses.
#ifndef GCLAB_TESTS_PAUSES_H
#define GCLAB_TESTS_PAUSES_H

#include <criterion/parameterized.h>
#include <gclab/listener.h>

#include "check/embedder.h"

// The parameters of a test that runs on each collector: its index for gc_collector_at, a size_t.
struct criterion_test_params pauses_collectors(void);

// The options are separated by spaces. The verifier is on.
void pauses_run(const char *options, void (*body)(struct check_thread *self));
uint64_t pauses_total(const char *counter);
// Whether a decision that was logged contains the text.
bool pauses_noted(const char *text);

// A `start` for a test's own listener.
bool pauses_listen(const struct gc_start_event *event, bool *wanted, struct gc_error *error);

#endif
