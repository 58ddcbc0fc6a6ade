#include "run/progress.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, SECONDS_BETWEEN_LINES = 5, USUAL_COLUMNS = 80 };

static bool on_terminal(void) {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_erase(void) {
    if (on_terminal())
        fputs("\r\033[K", stderr);
}

void progress_status(const char *format, ...) {
    static gint64 next_line;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (on_terminal()) {
        struct winsize window = {0};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, "\r%.*s\033[K", (window.ws_col ?: USUAL_COLUMNS) - 1, text);
    } else if (g_get_monotonic_time() >= next_line) {
        fprintf(stderr, "%s\n", text);
        next_line = g_get_monotonic_time() + SECONDS_BETWEEN_LINES * G_USEC_PER_SEC;
    }
}

void progress_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_erase();
    fprintf(stderr, "%s\n", text);
}

// A workload that has not run yet is taken to be as long as the others.
double progress_seconds_left(const struct progress *progress) {
    double seconds = 0, left = 0;
    size_t timed = 0, unknown = 0;
    for (size_t i = 0; i < progress->group_count; i++) {
        const struct progress_group *group = &progress->groups[i];
        seconds += group->seconds;
        timed += group->timed;
        if (group->timed)
            left += group->seconds / (double)group->timed * (double)group->left;
        else
            unknown += group->left;
    }
    return timed ? left + seconds / (double)timed * (double)unknown : -1;
}

static char *clock_text(double time) {
    long seconds = lround(ceil(time));
    if (seconds < 0)
        return g_strdup("-:--");
    return seconds < 3600 ? g_strdup_printf("%ld:%02ld", seconds / 60, seconds % 60)
                          : g_strdup_printf("%ld:%02ld:%02ld", seconds / 3600, seconds / 60 % 60,
                                            seconds % 60);
}

void progress_bar(size_t done, size_t total, double seconds_left, const char *description) {
    g_autofree char *bar = g_strnfill(done * BAR_WIDTH / MAX(total, 1), '#');
    g_autofree char *left = clock_text(seconds_left);
    progress_status("[%-*s] %zu/%zu, %s left: %s", BAR_WIDTH, bar, done, total, left, description);
}

void progress_begin_run(struct progress *progress, const char *description) {
    if (!progress->quiet)
        progress_bar(progress->done, progress->total, progress_seconds_left(progress), description);
    progress->run_began = g_get_monotonic_time();
}

void progress_end_run(struct progress *progress, size_t group) {
    struct progress_group *runs = &progress->groups[group];
    runs->seconds += (double)(g_get_monotonic_time() - progress->run_began) / G_USEC_PER_SEC;
    runs->timed++;
    runs->left -= runs->left > 0;
    progress->done++;
}
