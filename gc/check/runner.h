// Runs the scenarios on a collector, each in a process of its own, and reports on stdout.
#ifndef GCLAB_CHECK_RUNNER_H
#define GCLAB_CHECK_RUNNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// CHECK_LIMITED: nothing was found broken, but fragmentation cut a scenario short.
enum check_status { CHECK_PASSED, CHECK_FAILED, CHECK_REFUSED, CHECK_LIMITED };

struct check_plan {
    // As after -Xgc:.
    const char *collector;
    // One scenario's name, or null for all of them.
    const char *only;
    uint64_t seed;
    // For each scenario.
    unsigned timeout_seconds;
    // Reports failures alone.
    bool quiet;
    size_t option_count;
    const char **options;
};

// Stops at the first failure, and prints the command that replays it. It goes on past a limit.
enum check_status check_run(const struct check_plan *plan);

#endif
