// The command lines of `gclab run` and `gclab minheap`.
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "run/experiment.h"

struct arguments {
    struct experiment_request request; // Its suite has the options laid over it.
    gboolean no_report;
};

// Prints the help and exits if that is asked for. `for_run` adds the options that only run has.
bool arguments_parse(int argc, char **argv, bool for_run, struct arguments *arguments,
                     GError **error);
void arguments_clear(struct arguments *arguments);

#endif
