// Runs one measured process. It and all that it starts end with the run, and with gclab, even when
// gclab is killed outright.
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Where the process finds the request's `trace_fd`.
#define PROCESS_TRACE_PATH "/proc/self/fd/3"

struct process_request {
    char **argv, **environment;
    const char *directory;
    double timeout_seconds;
    int trace_fd;
    GChecksum *output;     // Takes the standard output.
    GString *output_start; // Takes its first megabyte, as a string.
    void (*on_error_line)(const char *line, void *context); // Takes the standard error.
    void *context;
};

struct process_result {
    int wait_status;
    bool timed_out;
    bool suspended; // gclab was stopped meanwhile, as by Ctrl-Z, so the times are wrong.
    int64_t start_ns, wall_ns, cpu_ns, peak_rss_bytes, page_faults;
};

// Fails only if the process cannot be started.
bool process_run(const struct process_request *request, struct process_result *result,
                 GError **error);

#endif
