// Carries an experiment out: plans it, finds minimum heaps, and runs the jobs that are left.
#ifndef BENCH_EXPERIMENT_H
#define BENCH_EXPERIMENT_H

#include "plan/suite.h"

struct experiment_request {
    struct suite *suite;
    char *command_line;
    char *directory;
    // With none of these, the jobs run here.
    char *logins;
    gboolean slurm, plan_only;
};

// Resumes the experiment that the folder holds, if that is the same one on the same build.
bool experiment_run(const struct experiment_request *request, GError **error);

// Running out of memory or time in a tight heap is a finding. A crash or a wrong result is a fault.
bool experiment_check(const char *directory, GError **error);

#endif
