// Any text is either refused with a message, or a log that can be measured and plotted.
#include "log/log.h"
#include "report/inspection.h"
#include "report/sample.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);

static void check_figures(const struct timeline *run) {
    struct sample sample;
    sample_timelines(&sample, (struct timeline **)&run, 1);
    g_assert_true(sample.values[METRIC_PAUSES] == run->pauses->len);
    g_assert_true(isfinite(sample.values[METRIC_TOTAL_PAUSE]) &&
                  sample.values[METRIC_TOTAL_PAUSE] >= 0);
    for (int i = 0; i < UTILIZATION_WINDOWS; i++)
        g_assert_false(sample.values[SAMPLE_BMU_CURVE + i] > sample.values[SAMPLE_MMU_CURVE + i]);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) runs = log_read_text(data, size, &error);
    g_assert_true(!runs != !error);
    if (!runs)
        return 0;
    struct shown_run shown = {look_neutral("log"), runs->pdata[runs->len - 1]};
    g_autoptr(GArray) shown_runs = g_array_new(FALSE, FALSE, sizeof shown);
    g_array_append_val(shown_runs, shown);
    check_figures(shown.run);
    figure_free(run_plots_timeline(shown_runs, ""));
    figure_free(run_plots_occupancy(shown_runs, ""));
    figure_free(run_plots_phases(shown_runs, ""));
    figure_free(inspection_heap_map(shown_runs, ""));
    figure_free(inspection_survival(shown_runs));
    if (shown.run->profile)
        figure_free(inspection_allocators(shown.run->profile, ""));
    return 0;
}
