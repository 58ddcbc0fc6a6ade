// Shows how far an experiment is, on the standard error: a bar on a terminal, and elsewhere a line
// now and then.
#ifndef BENCH_PROGRESS_H
#define BENCH_PROGRESS_H

#include <glib.h>
#include <stdbool.h>

// Runs come in groups of like length, one for each workload.
struct progress_group {
    size_t left, timed;
    double seconds; // That the timed ones took.
};

struct progress {
    struct progress_group *groups;
    size_t group_count;
    size_t done, total;
    gint64 run_began;
    bool quiet; // No bar is shown.
};

void progress_begin_run(struct progress *progress, const char *description);
void progress_end_run(struct progress *progress, size_t group);
// Negative while no run has been timed.
double progress_seconds_left(const struct progress *progress);

// The time left is negative if it is not known.
void progress_bar(size_t done, size_t total, double seconds_left, const char *description);
// What is going on now. The next status or note replaces it.
void progress_status(const char *format, ...) G_GNUC_PRINTF(1, 2);
// A line that stays.
void progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_erase(void);

#endif
