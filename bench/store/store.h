// An experiment on disk: what was planned, and every run that has finished. docs/running.md
// describes the files. Each is written whole or not at all, and every release reads the formats of
// the releases before it.
#ifndef BENCH_STORE_H
#define BENCH_STORE_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STORE_FORMAT = 2 };
#define STORE_LARGEST_HEAP ((int64_t)32 << 30)

// No string below is NULL: one that does not apply is empty. Lists of strings end with NULL.

enum store_status {
    STORE_OK,
    STORE_CRASH,
    STORE_WRONG_RESULT,
    STORE_TIMEOUT,
    STORE_OUT_OF_MEMORY,
    STORE_NOT_AS_PLANNED, // It ran in another heap, or on another collector.
};

enum store_engine {
    STORE_GCLAB,   // A built-in collector or a plug-in. Its trace is an event stream.
    STORE_HOTSPOT, // Java workloads only. Its trace is a unified log with uptimenanos, timenanos.
    STORE_BDWGC,   // C workloads only. Its trace is an event stream.
    STORE_MALLOC,  // C workloads only. It has no trace and ignores the heap size.
};

struct store_provenance {
    char *version; // gclab's.
    char *commit;
    char *build; // A digest of the VM, the collectors and the workloads.
    char *command_line;
    char *directory; // Where that command was given, and where the workloads start.
    char *date;      // ISO 8601, UTC.
    char *host;
    char *system;
    char *cpu;
    int64_t cores;
    int64_t memory_bytes;
    char *jdk;          // The version of the class library that our VM uses.
    char **environment; // What the runs inherit from where the command was given: "LANG=C".
};

struct store_setting {
    char *name;  // "-Xmn", "-XX:ParallelGCThreads"
    char *value; // "8m", "2"
};

// A collector or a peer, with one value of each swept option.
struct store_configuration {
    char *label;     // Unique: "g1", "hotspot:g1", "g1 -Xmn8m".
    char *collector; // The label without the swept options.
    enum store_engine engine;
    char *description; // "HotSpot 25.0.1, interpreted, compact headers, pre-touch"
    char *launcher;    // HotSpot's bin/java.
    char **options;    // All that select and set up the collector, the swept ones included.
    struct store_setting *settings;
    size_t setting_count;
    // If not 0, it runs in this heap alone, and its runs are filed under each workload's first.
    int64_t own_heap_bytes;
};

struct store_heap {
    char *label;   // As it was asked for: "2x", "64m".
    int64_t bytes; // 0 while the minimum heap that it depends on is still unknown.
    double factor; // Over the workload's minimum heap; 0 when the size was given in bytes.
    bool bdwgc_starts_small; // It then grows into this heap as it sees fit.
};

struct store_minimum {
    char *configuration; // Its label.
    int64_t bytes;
};

struct store_workload {
    char *name;
    bool native;
    char **arguments; // For java; or a C program and its arguments.
    char **peers;     // Those of "bdwgc" and "malloc" that a C program has been built for.
    bool expects_oom; // It fills the heap on purpose, and goes on.
    struct store_heap *heaps;
    size_t heap_count;
    int64_t minimum_heap; // The one that factors multiply; 0 when none was needed or found.
    struct store_minimum *minimums; // Of the configurations whose own minimum was searched for.
    size_t minimum_count;
    // A line for each search that met a crash, a wrong result or a time-out. If none found a
    // minimum, the heaps given as factors have no runs.
    char *failure;
};

struct store_iteration {
    bool warmup;
    int64_t start_ns, end_ns; // CLOCK_MONOTONIC, as are a stream's clock_ns and a log's timenanos.
    int64_t cpu_ns;
    bool tells_compile_time;
    int64_t compile_ns;
    bool tells_page_faults;
    int64_t page_faults;
};

struct store_latency {
    int64_t ns;
    int64_t count;
};

// One process.
struct store_run {
    size_t workload, configuration; // Indexes into the experiment's arrays.
    size_t heap;                    // Index into the workload's heaps.
    size_t invocation;              // From 0. Runs of one invocation were made side by side.
    enum store_status status;
    char *message; // The cause of a failure.
    char *host;
    char *result;     // A digest of the standard output.
    char *output;     // How that output begins. It is NULL in a run that has been loaded.
    int64_t start_ns; // CLOCK_MONOTONIC when the process started.
    int64_t wall_ns, cpu_ns, peak_rss_bytes; // Of the whole process.
    int64_t page_faults;                     // The same; 0 in format 1.
    struct store_iteration *iterations;      // None for a program that reports none.
    size_t iteration_count;
    struct store_latency *latencies; // A histogram of request latency, from servers.
    size_t latency_count;
    char *trace; // A gzipped file; a failed run has none. Once loaded, this is a path that opens as
                 // it is.
};

struct store_experiment {
    char *name; // The suite's, or the program's.
    struct store_provenance provenance;
    char *settings; // A digest of all that was asked for.
    size_t invocations;
    double timeout_seconds;
    bool compare_results;
    bool inspect;
    char *baseline;   // The label of the configuration that reports normalise to, or empty.
    char **variables; // What the user adds to the runs' environment: "NAME=VALUE".
    struct store_workload *workloads;
    size_t workload_count;
    struct store_configuration *configurations;
    size_t configuration_count;

    char *directory;
    struct store_run *runs; // The timed runs that have finished, failed ones too.
    size_t run_count;
    // Untimed runs whose traces hold heap_map and profile events: at most one for each workload
    // and configuration of ours.
    struct store_run *inspections;
    size_t inspection_count;
};

// Reads a whole experiment, finished or not. A run whose output differs from the others' comes back
// as STORE_WRONG_RESULT. Returns NULL with `error` set when anything is missing or damaged.
struct store_experiment *store_load(const char *directory, GError **error);
// The same without the runs.
struct store_experiment *store_load_plan(const char *directory, GError **error);
bool store_exists(const char *directory);
void store_free(struct store_experiment *experiment);

// "ok", "crash", "wrong result", "time-out", "out of memory", "not as planned"
const char *store_status_name(enum store_status status);

// Whether the plan has runs of this workload on this configuration at this heap.
bool store_is_planned(const struct store_workload *workload,
                      const struct store_configuration *configuration, size_t heap);
// The heap that the configuration really gets there. The caller frees its label.
struct store_heap store_heap_of(const struct store_workload *workload,
                                const struct store_configuration *configuration, size_t heap);
// Finds a configuration by its label.
bool store_find_configuration(const struct store_experiment *experiment, const char *label,
                              size_t *index, GError **error);
// Whether the configuration can run this kind of workload at all.
bool store_can_run(const struct store_configuration *configuration,
                   const struct store_workload *workload);
// The build of a C workload that the configuration runs.
char *store_native_program(const struct store_workload *workload,
                           const struct store_configuration *configuration);
// Refuses a plan that has more runs than can be loaded.
bool store_check_size(const struct store_experiment *experiment, GError **error);
// More than run_count while the experiment is unfinished.
size_t store_planned_runs(const struct store_experiment *experiment);
size_t store_count_runs(const struct store_experiment *experiment, enum store_status status);

// A job is one invocation of one workload, on all configurations and heaps. Jobs count from 1.
// This gives a run with just the job's workload and invocation set.
struct store_run store_job_start(const struct store_experiment *experiment, size_t job);
char *store_job_folder(const struct store_experiment *experiment, size_t job);
// Removes, and counts, those of the job's runs that were made on another host.
bool store_keep_job_on_host(const struct store_experiment *experiment, size_t job, const char *host,
                            size_t *removed, GError **error);

bool store_save_plan(const struct store_experiment *experiment, GError **error);
bool store_has_run(const struct store_experiment *experiment, const struct store_run *run,
                   bool inspection);
// Stores a run, with a gzipped copy of the plain file that `run->trace` names.
bool store_save_run(const struct store_experiment *experiment, const struct store_run *run,
                    bool inspection, GError **error);
// The beginning of a loaded run's standard output, or NULL if it was not kept. The caller frees it.
char *store_read_output(const struct store_experiment *experiment, const struct store_run *run);
void store_clear_run(struct store_run *run);
void store_clear_configuration(struct store_configuration *configuration);

#endif
