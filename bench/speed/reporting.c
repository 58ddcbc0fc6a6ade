#include "speed/reporting.h"

#include "draw/phrase.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"

#include <unistd.h>

enum { PAUSES = 1000 * 1000, LOG_ROUNDS = 5, REPORT_ROUNDS = 3 };

static bool time_tool(char *const *command, double *seconds, GError **error) {
    gint64 start = g_get_monotonic_time();
    g_autofree char *output = tool_output(NULL, command, error);
    *seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return output;
}

static bool write_log(const char *path, GError **error) {
    g_autoptr(GString) log = g_string_new("[0.004s][info][gc] Using Serial\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double now = 0;
    for (int i = 0; i < PAUSES; i++) {
        double milliseconds = g_rand_double_range(random, 0.2, i % 500 ? 8 : 200);
        now += milliseconds / 1e3 + g_rand_double_range(random, 0.002, 0.1);
        g_string_append_printf(
            log, "[%.3fs][info][gc] GC(%d) Pause %s (Allocation Failure) %dM->%dM(512M) %.3fms\n",
            now, i, i % 500 ? "Young" : "Full", 200 + i % 500 / 2, 60 + i % 500 / 2, milliseconds);
    }
    return files_write(path, log->str, (gssize)log->len, error);
}

static void add_row(struct scores *table, const char *title, double target, struct estimate top,
                    struct estimate bottom) {
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(struct scores_ratio));
    g_array_append_vals(ratios,
                        &(struct scores_ratio){.name = "seconds", .top = top, .bottom = bottom}, 1);
    scores_add_row(table, title, target, 0, ratios);
}

bool reporting_measure(struct scores *table, const struct analysis *study, const char *scratch,
                       GError **error) {
    g_autofree char *gclab = paths_gclab();
    double report[REPORT_ROUNDS], ours[LOG_ROUNDS], awk[LOG_ROUNDS];
    for (int i = 0; i < REPORT_ROUNDS; i++)
        if (!time_tool((char *[]){gclab, "report", study->experiment->directory, NULL}, &report[i],
                       error))
            return false;
    add_row(table, phrase("`gclab report` on %zu runs (s)", study->experiment->run_count), 0,
            estimate_mean(report, REPORT_ROUNDS), SCORES_ONE);

    g_autofree char *log = g_build_filename(scratch, "million.log", NULL);
    g_autofree char *plots = g_build_filename(scratch, "million", NULL);
    bool timed = write_log(log, error);
    for (int i = 0; timed && i < LOG_ROUNDS; i++)
        timed = time_tool((char *[]){gclab, "log", log, "-o", plots, NULL}, &ours[i], error) &&
                time_tool((char *[]){"awk", "/Pause/ { sum += $NF } END { print sum }", log, NULL},
                          &awk[i], error);
    unlink(log);
    if (timed)
        add_row(table, "`gclab log` on a million pauses, plots included, over an awk sum", 5,
                estimate_mean(ours, LOG_ROUNDS), estimate_mean(awk, LOG_ROUNDS));
    return timed;
}
