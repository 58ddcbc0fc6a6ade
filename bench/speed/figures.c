#include "speed/figures.h"

#include "draw/phrase.h"
#include "plan/hotspot.h"

#include <math.h>

#define SERIAL "hotspot:serial"
#define COMPILED "hotspot-jit:serial"
#define OURS_OVER_SERIAL(study, title, workloads, target)                                          \
    { study, title, METRIC_WALL, target, "generational", SERIAL, .workloads_only = (workloads) }

// clang-format off
static const struct figure {
    const char *study, *title;
    enum metric metric;
    double target;
    const char *top;    // A configuration. NULL for the best of ours.
    const char *bottom; // NULL for a figure that is no ratio.
    const char *workloads_only, *bottom_workload, *heap;
    double worst_target, bottom_scale;
} figures[] = {
    {"generational", "`generational` total pause over Serial's", METRIC_TOTAL_PAUSE, 0.5, "generational", .bottom = SERIAL},
    {"generational", "`generational` all GC time over Serial's", METRIC_GC_TIME, 0, "generational", .bottom = SERIAL},
    {"generational", "Wall time over `-Xint`'s", METRIC_WALL, 0, "generational", .bottom = SERIAL},
    {"compiled", "Wall time over compiled HotSpot's, after two warm-up iterations", METRIC_WALL, 0, "generational", .bottom = COMPILED},
    {"compiled", "Time paused in those runs (%), ours", METRIC_PAUSE_SHARE, .top = "generational"},
    {"compiled", "Time paused in those runs (%), compiled HotSpot", METRIC_PAUSE_SHARE, .top = COMPILED},
    {"parallel", "`parallel` total pause over Parallel's", METRIC_TOTAL_PAUSE, 0.5, "parallel", .bottom = "hotspot:parallel"},
    {"g1", "`g1` longest pause over G1's, 10 ms goal, 3x", METRIC_MAX_PAUSE, 0.5, "g1", .bottom = "hotspot:g1"},
    {"g1", "`g1` wall time over G1's", METRIC_WALL, 1, "g1", .bottom = "hotspot:g1"},
    {"mutator", "Mutator time over `-Xint`'s", METRIC_DISTILLED_WALL, 0.5, "generational", SERIAL, .worst_target = 1},
    {"mutator", "The same, applications alone", METRIC_DISTILLED_WALL, 0, "generational", SERIAL, .workloads_only = "java.app.*"},
    {"native", "C: our best over bdwgc, 2x", METRIC_WALL, 0.4, NULL, "bdwgc", .heap = "2x"},
    {"native", "C: our best over bdwgc, 3x", METRIC_WALL, 0.4, NULL, "bdwgc", .heap = "3x"},
    {"native", "C: our best over malloc/free, 3x", METRIC_WALL, 1, NULL, "malloc", .heap = "3x"},
    {"native", "C: `marksweep` over bdwgc, 3x", METRIC_WALL, 1, "marksweep", "bdwgc", .heap = "3x"},
    {"native", "C: `copying` over bdwgc, 3x", METRIC_WALL, 1, "copying", "bdwgc", .heap = "3x"},
    {"native", "C: `markcompact` over bdwgc, 3x", METRIC_WALL, 1, "markcompact", "bdwgc", .heap = "3x"},
    {"native", "C: `refcount` over bdwgc, 3x", METRIC_WALL, 1, "refcount", "bdwgc", .heap = "3x"},
    {"scale", "`generational` longest pause per live MB, 1 GB over 100 MB", METRIC_MAX_PAUSE, 1.5, "generational", "generational",
     "scale.large", "scale.small", .bottom_scale = 10.24},
    {"scale", "`copying` longest pause per live MB, 1 GB over 100 MB", METRIC_MAX_PAUSE, 1.5, "copying", "copying",
     "scale.large", "scale.small", .bottom_scale = 10.24},
    OURS_OVER_SERIAL("start-up", "Start-up over HotSpot's", NULL, 2),
    {"start-up", "Start-up over HotSpot's with `-Xshare:off`", METRIC_WALL, 1, "generational", .bottom = SERIAL " -Xshare:off"},
    OURS_OVER_SERIAL("rest", "Class loading from a large jar, over HotSpot's", "rest.class-loading", 2),
    OURS_OVER_SERIAL("rest", "Reflection over HotSpot's", "rest.reflection", 2),
    OURS_OVER_SERIAL("rest", "Exceptions over HotSpot's", "rest.exceptions", 2),
    OURS_OVER_SERIAL("rest", "JNI calls over HotSpot's", "rest.jni", 2),
    OURS_OVER_SERIAL("rest", "Contended monitors over HotSpot's", "rest.monitors", 2),
    OURS_OVER_SERIAL("rest", "Two mutator threads over HotSpot's", "rest.two-threads", 2),
    {"rest", "Two mutator threads over one, ours", METRIC_WALL, 0, "generational", "generational", "rest.two-threads", .bottom_workload = "rest.one-thread"},
    {"rest", "Two mutator threads over one, HotSpot", METRIC_WALL, 0, SERIAL, SERIAL, "rest.two-threads", .bottom_workload = "rest.one-thread"},
};
// clang-format on

static size_t index_of(const struct analysis *study, const char *label) {
    size_t index = 0;
    while (!g_str_equal(study->experiment->configurations[index].label, label))
        index++;
    return index;
}

static const struct scenario *scenario_named(const struct analysis *study, const char *workload) {
    const struct scenario *scenario = (const struct scenario *)study->scenarios->data;
    while (!g_str_equal(scenario->workload->name, workload))
        scenario++;
    return scenario;
}

// Returns the excuse for having no figure, if there is one.
static const char *take(const struct analysis *study, const struct scenario *scenario,
                        const char *label, enum metric metric, struct estimate *figure) {
    const struct cell *cell = &scenario->cells[index_of(study, label)];
    if (!analysis_is_complete(cell))
        return phrase("%s on %s", analysis_excuse(cell), label);
    *figure = cell->figures[metric];
    return figure->value > 0 ? NULL : phrase("%s never paused", label);
}

static GArray *ratios_of(const struct analysis *study, const struct figure *figure,
                         const char *top) {
    GArray *ratios = g_array_new(false, false, sizeof(struct scores_ratio));
    ARRAY_EACH(struct scenario, scenario, study->scenarios) {
        const struct store_configuration *peer =
            &study->experiment->configurations[index_of(study, figure->bottom ?: top)];
        if (!g_pattern_match_simple(figure->workloads_only ?: "*", scenario->workload->name) ||
            (figure->heap && !g_str_equal(figure->heap, scenario->heap->label)) ||
            !store_can_run(peer, scenario->workload))
            continue;
        struct scores_ratio ratio = {scenario->workload->name, .bottom = SCORES_ONE};
        const struct scenario *below =
            figure->bottom_workload ? scenario_named(study, figure->bottom_workload) : scenario;
        ratio.excuse = take(study, scenario, top, figure->metric, &ratio.top);
        if (figure->bottom && !ratio.excuse)
            ratio.excuse = take(study, below, figure->bottom, figure->metric, &ratio.bottom);
        if (figure->bottom_scale) {
            ratio.bottom.value *= figure->bottom_scale;
            ratio.bottom.variance *= figure->bottom_scale * figure->bottom_scale;
        }
        g_array_append_val(ratios, ratio);
    }
    return ratios;
}

// One collector for all workloads: the fastest of those that fail least.
static const char *best_of_ours(const struct analysis *study, const struct figure *figure) {
    const char *best = NULL;
    double best_mean = INFINITY;
    size_t fewest = SIZE_MAX;
    for (size_t c = 0; c < study->configurations; c++) {
        const struct store_configuration *configuration = &study->experiment->configurations[c];
        if (configuration->engine != STORE_GCLAB)
            continue;
        g_autoptr(GArray) ratios = ratios_of(study, figure, configuration->label);
        size_t excuses = 0;
        ARRAY_EACH(struct scores_ratio, ratio, ratios)
            excuses += ratio->excuse != NULL;
        double mean = scores_geomean(ratios, false).value;
        if (excuses < fewest || (excuses == fewest && mean < best_mean)) {
            best = configuration->label;
            best_mean = mean;
            fewest = excuses;
        }
    }
    return best;
}

void figures_of_study(struct scores *table, const struct analysis *study) {
    for (const struct figure *figure = figures; figure < figures + G_N_ELEMENTS(figures);
         figure++) {
        if (!g_str_equal(figure->study, study->experiment->name))
            continue;
        const char *top = figure->top ?: best_of_ours(study, figure);
        g_autoptr(GArray) ratios = ratios_of(study, figure, top);
        scores_add_row(table, figure->top ? figure->title : phrase("%s (`%s`)", figure->title, top),
                       figure->target, figure->worst_target, ratios);
    }
}

void figures_of_minimums(struct scores *table, const struct store_experiment *ours,
                         const struct store_experiment *serial) {
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(struct scores_ratio));
    for (size_t w = 0; w < ours->workload_count; w++) {
        const struct store_workload *pair[] = {&ours->workloads[w], &serial->workloads[w]};
        // Serial gets the benefit of the doubt where it timed out one step below its minimum.
        bool doubt = pair[1]->minimum_heap && *pair[1]->failure;
        int64_t peer = pair[1]->minimum_heap - (doubt ? HOTSPOT_HEAP_STEP : 0);
        struct scores_ratio ratio = {
            pair[0]->name, estimate_point((double)pair[0]->minimum_heap / SAMPLE_MEGABYTE),
            estimate_point((double)peer / SAMPLE_MEGABYTE),
            pair[0]->minimum_heap && peer ? NULL : "no minimum was found"};
        g_array_append_val(ratios, ratio);
        for (int side = 0; side < 2; side++)
            if (*pair[side]->failure)
                g_string_append_printf(
                    table->notes, "- Minimum heap of %s: %s%s.\n", ratio.name, pair[side]->failure,
                    side && doubt ? "; that size counts as Serial's minimum" : "");
    }
    scores_add_row(table, "Our smallest minimum heap over Serial's", 0.9, 0, ratios);
}
