// What the user asks for, from a suite file and from the command line. Both set the same keys.
#ifndef BENCH_SUITE_H
#define BENCH_SUITE_H

#include "store/store.h"

struct suite_workload {
    char *name;
    bool native, expects_oom;
    bool is_recorded; // `arguments` are for java, and what runs is a replay of that program.
    char **arguments;
    GArray *heaps; // Of struct store_heap; empty to use the suite's.
    GPtrArray *packages;
};

struct suite_sweep {
    char *option;
    char **values;
};

struct suite {
    char *name;
    char *folder; // What ${suite} stands for.
    char **collectors;
    GArray *heaps;
    GPtrArray *options;
    GPtrArray *variables; // "NAME=VALUE"
    GPtrArray *packages;
    GPtrArray *sweeps;    // Of struct suite_sweep.
    GPtrArray *workloads; // Of struct suite_workload.
    char *jdk;
    char *baseline;  // NULL for none.
    char **counters; // The names of perf events; NULL for none.
    size_t invocations;
    double timeout_seconds;
    bool compare, compile, inspect, each_minimum, expects_oom;
};

// A suite with the default settings and no workloads.
struct suite *suite_new(const char *name, const char *folder);
void suite_free(struct suite *suite);

bool suite_set(struct suite *suite, const char *key, const char *value, GError **error);
// Whether a key adds to its earlier values and may so be given more than once.
bool suite_key_repeats(const char *key);

// "64m" or "2x". The caller frees the label.
bool suite_parse_heap(const char *text, struct store_heap *heap, GError **error);

struct suite_workload *suite_add_workload(struct suite *suite, const char *name, GError **error);
bool suite_set_in_workload(struct suite *suite, struct suite_workload *workload, const char *key,
                           const char *value, GError **error);
// Keeps the workloads that match one of the comma-separated patterns.
bool suite_select_workloads(struct suite *suite, const char *patterns, GError **error);
// The same for a list, in which a pattern may match nothing.
void suite_keep_workloads(struct suite *suite, char *const *patterns);

#endif
