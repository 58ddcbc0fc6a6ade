#include "speed/figures.h"

#include "draw/phrase.h"
#include "plan/hotspot.h"
#include "report/warmth.h"
#include "speed/studies.h"

#include <math.h>

#define SERIAL "hotspot:serial"
#define PARALLEL "hotspot:parallel"
#define G1 "hotspot:g1"
#define TENFOLD(what)                                                                              \
    .is_for_each = true, .target = 1.5, .worst_target = 1.5, .only = "scale." what ".large",       \
    .bottom_workload = "scale." what ".small"

// clang-format off
static const struct figure_row figures[] = {
    {"warm", "Warm applications in a roomy heap: time over Serial's", METRIC_WALL, "generational", SERIAL, .heap = "20x", .target = 1},
    {"warm", "Warm applications at twice the minimum heap: time over Serial's", METRIC_WALL, "generational", SERIAL, .heap = "2x", .target = 0.8},
    {"warm", "Warm applications: total pause over Serial's", METRIC_TOTAL_PAUSE, "generational", .bottom = SERIAL},
    {"cold", "Cold applications: the first ten iterations over HotSpot's", METRIC_WALL, "generational", SERIAL, .target = 0.5},
    {"cold", "Cold applications: CPU time over HotSpot's", METRIC_CPU, "generational", .bottom = SERIAL},
    {"start-up", "Hello world over HotSpot's", METRIC_WALL, "generational" STUDIES_QUICK_START, .bottom = SERIAL STUDIES_QUICK_START},
    {"stores", "Reference stores: `generational` over Serial", METRIC_WALL, "generational", SERIAL, .target = 1.25},
    {"stores", "Reference stores: `parallel` over Parallel", METRIC_WALL, "parallel", PARALLEL, .target = 1.25},
    {"stores", "Reference stores: `g1` over G1", METRIC_WALL, "g1", G1, .target = 1.25},
    {"mutator", "Warm small benchmarks: time over HotSpot's", METRIC_WALL, "generational", SERIAL, .only = "mutator.*"},
    {"mutator", "Warm reflection, exceptions, JNI, threads, streams and other features", METRIC_WALL, "generational", SERIAL, .only = "rest.*", .target = 2, .worst_target = 2},
    {"mutator", "Two mutator threads over one, ours", METRIC_WALL, "generational", "generational", .only = "rest.two-threads", .bottom_workload = "rest.one-thread"},
    {"mutator", "Two mutator threads over one, HotSpot", METRIC_WALL, SERIAL, SERIAL, .only = "rest.two-threads", .bottom_workload = "rest.one-thread"},
    {"interpreter", "Both with `-Xint`: time outside pauses over HotSpot's", METRIC_DISTILLED_WALL, "generational", SERIAL, .target = 0.5, .worst_target = 1},
    {"whole", "Whole run at twice the minimum heap: our best over HotSpot's best", METRIC_PROCESS_WALL, .target = 0.4},
    {"generational", "`generational` over Serial: total pause", METRIC_TOTAL_PAUSE, "generational", SERIAL, .target = 0.3},
    {"generational", "`generational` over Serial: wall time", METRIC_WALL, "generational", .bottom = SERIAL},
    {"generational", "`generational` over Serial: CPU time", METRIC_CPU, "generational", .bottom = SERIAL},
    {"parallel", "`parallel` over Parallel: total pause", METRIC_TOTAL_PAUSE, "parallel", PARALLEL, .target = 0.3},
    {"parallel", "`parallel` over Parallel: wall time", METRIC_WALL, "parallel", .bottom = PARALLEL},
    {"parallel", "`parallel` over Parallel: CPU time", METRIC_CPU, "parallel", .bottom = PARALLEL},
    {"g1", "`g1` over G1, 10 ms goal: longest pause", METRIC_MAX_PAUSE, "g1", G1, .target = 0.3},
    {"g1", "`g1` over G1: total pause", METRIC_TOTAL_PAUSE, "g1", G1, .target = 0.5},
    {"g1", "`g1` over G1: CPU time", METRIC_CPU, "g1", G1, .target = 1},
    {"g1", "`g1` over G1: p99 request latency", METRIC_LATENCY_P99, "g1", G1, .only = "server"},
    {"g1", "`g1` over G1: wall time", METRIC_WALL, "g1", G1, .only = "java.*"},
    {"g1", "`cms` over G1: longest pause", METRIC_MAX_PAUSE, "cms", .bottom = G1},
    {"g1", "`cms` over G1: total pause", METRIC_TOTAL_PAUSE, "cms", .bottom = G1},
    {"g1", "`cms` over G1: CPU time", METRIC_CPU, "cms", .bottom = G1},
    {"g1", "`cms` over G1: p99 request latency", METRIC_LATENCY_P99, "cms", G1, .only = "server"},
    {"lxr", "`lxr` over `g1`: wall time", METRIC_WALL, "lxr", "g1", .target = 1.05},
    {"lxr", "`lxr` over `g1`: CPU time", METRIC_CPU, "lxr", .bottom = "g1"},
    {"shenandoah", "`shenandoah` over HotSpot's, on applications: CPU time", METRIC_CPU, "shenandoah", "hotspot:shenandoah", .target = 1},
    {"shenandoah", "`shenandoah` over HotSpot's, on applications: longest pause", METRIC_MAX_PAUSE, "shenandoah", .bottom = "hotspot:shenandoah"},
    {"native", "C: our best over bdwgc", METRIC_WALL, NULL, "bdwgc", .target = 0.4},
    {"native", "C: our best over malloc/free", METRIC_WALL, NULL, "malloc", .target = 1},
    {"native", "C: `marksweep` over bdwgc", METRIC_WALL, "marksweep", "bdwgc", .target = 0.7},
    {"native", "C: `copying` over bdwgc", METRIC_WALL, "copying", "bdwgc", .target = 1},
    {"native", "C: `markcompact` over bdwgc", METRIC_WALL, "markcompact", "bdwgc", .target = 1},
    {"native", "C: `refcount` over bdwgc", METRIC_WALL, "refcount", "bdwgc", .target = 1},
    {"scale", "Ten times the live data: CPU time per MB", METRIC_CPU, TENFOLD("live"), .bottom_scale = 10},
    {"scale", "Ten times the live data: total pause per MB", METRIC_TOTAL_PAUSE, TENFOLD("live"), .bottom_scale = 10},
    {"scale", "Ten times the threads: CPU time for the same work", METRIC_CPU, TENFOLD("threads")},
    {"scale", "Ten times the threads: longest pause per thread", METRIC_MAX_PAUSE, TENFOLD("threads"), .bottom_scale = 10},
    {"scale", "Ten times the classes: CPU time for the same work", METRIC_CPU, TENFOLD("classes")},
    {"scale", "Ten times the classes: longest pause per class", METRIC_MAX_PAUSE, TENFOLD("classes"), .bottom_scale = 10},
};
// clang-format on

static size_t index_of(const struct analysis *study, const char *label) {
    size_t index = 0;
    while (!g_str_equal(study->experiment->configurations[index].label, label))
        index++;
    return index;
}

static const struct scenario *scenario_named(const struct analysis *study, const char *workload) {
    ARRAY_EACH(struct scenario, scenario, study->scenarios)
        if (g_str_equal(scenario->workload->name, workload))
            return scenario;
    return NULL;
}

// Any collector is slower in a tight heap. One that thrashes hardly runs the program at all, or
// is mostly paused and takes several times as long as it does with room. To beat that says nothing.
static bool thrashes(const struct scenario *scenario, size_t configuration) {
    const struct store_workload *workload = scenario->workload;
    const struct scenario *roomiest =
        scenario + (workload->heaps + workload->heap_count - 1 - scenario->heap);
    const struct estimate *here = scenario->cells[configuration].figures;
    const struct estimate *with_room = roomiest->cells[configuration].figures;
    double paused_percent = here[METRIC_PAUSE_SHARE].value;
    return paused_percent > 90 ||
           (paused_percent > 50 && here[METRIC_WALL].value > 3 * with_room[METRIC_WALL].value);
}

// Returns the excuse for having no figure, if there is one.
static const char *take(const struct analysis *study, const struct scenario *scenario,
                        const char *label, enum metric metric, struct estimate *figure) {
    size_t index = index_of(study, label);
    const struct cell *cell = &scenario->cells[index];
    if (!analysis_is_complete(cell))
        return phrase("%s ended with: %s", label, analysis_excuse(cell));
    if (study->experiment->configurations[index].engine != STORE_GCLAB && thrashes(scenario, index))
        return phrase("%s thrashes, paused for %.0f%% of the time", label,
                      cell->figures[METRIC_PAUSE_SHARE].value);
    *figure = cell->figures[metric];
    return figure->value > 0 ? NULL : phrase("%s never paused, in the rows on pauses", label);
}

// The peer with the lowest figure; or any, for its excuse, if none has one.
static const char *best_peer(const struct analysis *study, const struct scenario *scenario,
                             enum metric metric) {
    const char *best = NULL;
    double least = NAN;
    for (size_t c = 0; c < study->configurations; c++) {
        const struct store_configuration *peer = &study->experiment->configurations[c];
        double value = scenario->cells[c].figures[metric].value;
        if (peer->engine != STORE_GCLAB && (!best || value < least || isnan(least))) {
            best = peer->label;
            least = value;
        }
    }
    return best;
}

static GArray *ratios_of(const struct analysis *study, const struct figure_row *figure,
                         const char *top) {
    GArray *ratios = g_array_new(false, false, sizeof(struct scores_ratio));
    ARRAY_EACH(struct scenario, scenario, study->scenarios) {
        const struct store_workload *workload = scenario->workload;
        const char *bottom = figure->bottom ?: best_peer(study, scenario, figure->metric);
        const struct store_configuration *peer =
            &study->experiment->configurations[index_of(study, bottom)];
        const struct scenario *below =
            figure->bottom_workload ? scenario_named(study, figure->bottom_workload) : scenario;
        if (!below || !g_pattern_match_simple(figure->only ?: "*", workload->name) ||
            !g_pattern_match_simple(figure->heap ?: "*", scenario->heap->label) ||
            !store_can_run(peer, workload))
            continue;
        struct scores_ratio ratio = {
            workload->name, .heap = workload->heap_count > 1 ? scenario->heap->label : NULL};
        ratio.excuse = take(study, scenario, top, figure->metric, &ratio.top);
        if (!ratio.excuse)
            ratio.excuse = take(study, below, bottom, figure->metric, &ratio.bottom);
        if (figure->bottom_scale)
            ratio.bottom = estimate_scale(ratio.bottom, figure->bottom_scale);
        g_array_append_val(ratios, ratio);
    }
    return ratios;
}

// One collector for all workloads: the fastest of those that fail least.
static const char *best_of_ours(const struct analysis *study, const struct figure_row *figure) {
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
        double mean = scores_quoted(ratios).value;
        if (excuses < fewest || (excuses == fewest && mean < best_mean)) {
            best = configuration->label;
            best_mean = mean;
            fewest = excuses;
        }
    }
    return best;
}

static void add_for_each(struct scores *table, const struct analysis *study,
                         struct figure_row figure) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct scores_ratio));
    for (size_t c = 0; c < study->configurations; c++) {
        figure.bottom = study->experiment->configurations[c].label;
        g_autoptr(GArray) ratios = ratios_of(study, &figure, figure.bottom);
        ARRAY_EACH(struct scores_ratio, ratio, ratios)
            ratio->name = figure.bottom;
        g_array_append_vals(all, ratios->data, ratios->len);
    }
    if (all->len > 0)
        scores_add_row(table, figure.title, figure.target, figure.worst_target, all);
}

void figures_add(struct scores *table, const struct analysis *study,
                 const struct figure_row *figure) {
    if (figure->is_for_each) {
        add_for_each(table, study, *figure);
        return;
    }
    const char *top = figure->top ?: best_of_ours(study, figure);
    g_autoptr(GArray) ratios = ratios_of(study, figure, top);
    if (ratios->len > 0)
        scores_add_row(table, figure->top ? figure->title : phrase("%s (`%s`)", figure->title, top),
                       figure->target, figure->worst_target, ratios);
}

void figures_of_study(struct scores *table, const struct analysis *study) {
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (g_str_equal(figures[i].study, study->experiment->name))
            figures_add(table, study, &figures[i]);
    // A study without a warm-up is meant to be cold.
    const char *lack = warmth_describe_lack(study);
    if (*lack &&
        g_strv_contains((const char **)study->experiment->workloads->arguments, "--warmup"))
        scores_add_note(table, phrase("In the study `%s`: %s", study->experiment->name, lack));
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
            .excuse = pair[0]->minimum_heap && peer ? NULL : "no minimum was found"};
        g_array_append_val(ratios, ratio);
        for (int side = 0; side < 2; side++)
            if (*pair[side]->failure)
                g_string_append_printf(
                    table->notes, "- Minimum heap of %s: %s%s.\n", ratio.name, pair[side]->failure,
                    side && doubt ? "; that size counts as Serial's minimum" : "");
    }
    scores_add_row(table, "Our smallest minimum heap over Serial's", 0.9, 0, ratios);
}
