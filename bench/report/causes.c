#include "report/causes.h"

#include "draw/phrase.h"
#include "report/comparisons.h"

#include <math.h>

// ---- Where the CPU time goes

// The program gets what the others leave.
static const struct part {
    struct look look;
    enum metric metric;
} parts[] = {
    {{"Program", "#b8c0cc", 0, 1}, METRIC_CPU},
    {{"Compiling", "#009e73", 0, 1}, METRIC_COMPILE},
    {{"GC by mutators", "#e69f00", 0, 1}, METRIC_MUTATOR_GC},
    {{"Concurrent GC", "#56b4e9", 0, 1}, METRIC_CONCURRENT_CPU},
    {{"Pauses", "#882255", 0, 1}, METRIC_PAUSE_CPU},
};

static double seconds_in(const struct cell *cell, const struct part *part) {
    if (part != parts)
        return fmax(cell->figures[part->metric].value / 1e3, 0);
    double rest = cell->figures[METRIC_CPU].value;
    for (const struct part *other = parts + 1; other < parts + G_N_ELEMENTS(parts); other++)
        rest -= seconds_in(cell, other);
    return fmax(rest, 0);
}

static void add_stacks(struct figure *figure, const struct analysis *analysis,
                       const struct scenario *scenario) {
    g_autofree double *ends = g_new0(double, analysis->configurations);
    figure_panel(figure, analysis_title(scenario));
    for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        figure_layer(figure, &part->look, NULL);
        for (size_t c = 0; c < analysis->configurations; c++) {
            double seconds = seconds_in(&scenario->cells[c], part);
            if (seconds == 0)
                continue;
            figure_row(figure, (double[]){(double)c + 1, ends[c], ends[c] + seconds}, 3);
            ends[c] += seconds;
            figure_cover(figure, ends[c], NAN);
        }
    }
}

struct figure *causes_cpu(const struct analysis *analysis, const GPtrArray *typical) {
    struct figure *figure = figure_new((struct figure_text){
        "stacks", "cpu-time", "Where the CPU time goes", "CPU time of all threads (s)", "",
        "Means over the invocations. Barriers and allocation count as the program's, and so do "
        "HotSpot's concurrent threads, whose time its log does not give. So does its compiling, "
        "unless the workload reports it. Compiling is elapsed time, so on a busy machine it hides "
        "some of the program's. A row is empty where a run failed.",
        "row; where the part of its bar begins and ends (s)"});
    for (size_t c = 0; c < analysis->configurations; c++)
        figure_category(figure, analysis->looks[c].label, (double)c + 1, false);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        figure_list(figure, &parts[i].look);
    for (guint i = 0; i < typical->len; i++)
        add_stacks(figure, analysis, typical->pdata[i]);
    return figure;
}

// ---- One workload's figures, side by side

static struct figure *begin_bars(const struct causes_view *view, const char *name,
                                 const char *heading, const char *caption) {
    const char *title = analysis_title(view->scenario), *baseline = view->analysis->baseline;
    return comparisons_begin(
        view->analysis,
        (struct figure_text){
            "bars", phrase("%s %s", name, title), phrase("%s: %s", heading, title),
            baseline ? phrase("× %s (* as measured, where that has none)", baseline) : "", "",
            phrase("%s %s", caption, comparisons_basis(view->analysis)),
            "row; the panel's figure; the ends of its 95% interval"});
}

static bool has_figure(const struct causes_view *view, int index) {
    for (size_t c = 0; c < view->analysis->configurations; c++)
        if (view->scenario->cells[c].figures[index].value > 0)
            return true;
    return false;
}

// A cost that the baseline does not have gives no ratios, and may be the very cause.
static void add_panel(struct figure *figure, const struct causes_view *view,
                      const struct causes_view *absolute, int index) {
    const char *title = comparisons_label(absolute->analysis, index);
    if (view->analysis->baseline && has_figure(view, index)) {
        title = analysis_name(view->analysis, index).title;
    } else if (view->analysis->baseline) {
        title = phrase("* %s", title);
        view = absolute;
    }
    comparisons_add_bars(figure, view->analysis, view->scenario, index, title);
}

struct figure *causes_pauses(const struct causes_view *view, const struct causes_view *absolute) {
    static const enum metric metrics[] = {
        METRIC_YOUNG_PAUSES, METRIC_FULL_PAUSES, METRIC_OTHER_PAUSES,
        METRIC_YOUNG_PAUSE,  METRIC_FULL_PAUSE,  METRIC_OTHER_PAUSE,
        METRIC_MUTATOR,      METRIC_PAGE_FAULTS, METRIC_COMPILE};
    struct figure *figure = begin_bars(view, "causes", "Pauses by kind, and other costs",
                                       "Other pauses are stalls and those of concurrent cycles.");
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        add_panel(figure, view, absolute, metrics[i]);
    return figure;
}

struct figure *causes_counters(const struct causes_view *view, const struct causes_view *absolute) {
    struct figure *figure = begin_bars(
        view, "counters", "Counters",
        "Each is summed over the timed part, even one that measures a level at each pause.");
    for (int index = SAMPLE_SIZE; index < view->analysis->figure_count; index++)
        add_panel(figure, view, absolute, index);
    return figure;
}
