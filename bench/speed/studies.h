// The experiments behind `make bench`. Each is an ordinary one, in a folder of its own.
#ifndef BENCH_SPEED_STUDIES_H
#define BENCH_SPEED_STUDIES_H

#include "report/analysis.h"

// What makes each VM start fastest, as a program this short never fills a huge page.
#define STUDIES_QUICK_START " -XX:-AlwaysPreTouch -XX:-UseTransparentHugePages"

struct studies {
    char *suite;       // The file of all workloads.
    char *directory;   // Holds the experiments.
    char *peer;        // HotSpot's JDK.
    char *invocations; // NULL for the suite's.
    char *workloads;   // Patterns that narrow every study, or NULL.
    char *command_line;
};

// Runs a study, or what is left of it, and loads it.
struct analysis *studies_run(const struct studies *studies, const char *name, GError **error);

// Two plans without runs, of the same Java workloads: one has the smallest minimum heaps of our
// collectors, the other has Serial's.
bool studies_minimums(const struct studies *studies, struct store_experiment *plans[2],
                      GError **error);

#endif
