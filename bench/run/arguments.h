// The command lines of `gclab run` and `gclab minheap`.
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "plan/suite.h"

struct arguments {
    struct suite *suite; // With the options laid over it.
    char *command_line;
    char *output;
    char *logins;
    gboolean slurm, plan_only;
};

// Prints the help and exits if that is asked for. `for_run` adds the options that only run has.
bool arguments_parse(int argc, char **argv, bool for_run, struct arguments *arguments,
                     GError **error);
void arguments_clear(struct arguments *arguments);

#endif
