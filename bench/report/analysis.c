#include "report/analysis.h"

#include "draw/phrase.h"
#include "plan/hotspot.h"

#include <math.h>

static bool is_curve(int figure) {
    return figure >= METRIC_COUNT && figure < SAMPLE_SIZE;
}

// Lower-bound overhead has a baseline of its own, and a speed-up may be below zero.
static bool is_normalised(int figure) {
    return !is_curve(figure) && figure != METRIC_LBO_WALL && figure != METRIC_LBO_CPU &&
           figure != METRIC_WARMING;
}

// A counter keeps its own name, unless a metric has it.
static struct metric_name name_of_counter(const char *name) {
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (g_str_equal(name, metric_names[metric].key))
            return (struct metric_name){phrase("counter_%s", name), name, NULL};
    return (struct metric_name){name, name, NULL};
}

struct metric_name analysis_name(const struct analysis *analysis, int figure) {
    g_assert(!is_curve(figure));
    struct metric_name name =
        figure < METRIC_COUNT ? metric_names[figure]
                              : name_of_counter(tally_name(analysis->tally, figure - SAMPLE_SIZE));
    if (analysis->baseline && is_normalised(figure))
        name.unit = phrase("× %s", phrase_shorten(analysis->baseline, 24));
    return name;
}

double analysis_value(const struct analysis *analysis, size_t run, int figure) {
    return figure < SAMPLE_SIZE ? analysis->samples[run].values[figure]
                                : tally_value(analysis->tally, run, figure - SAMPLE_SIZE);
}

bool analysis_has_own_heap(const struct analysis *analysis, size_t configuration) {
    return analysis->experiment->configurations[configuration].own_heap_bytes > 0;
}

bool analysis_is_listed(const struct analysis *analysis, const struct scenario *scenario,
                        size_t configuration) {
    return store_can_run(&analysis->experiment->configurations[configuration],
                         scenario->workload) &&
           (!analysis_has_own_heap(analysis, configuration) ||
            scenario->heap == scenario->workload->heaps);
}

bool analysis_is_complete(const struct cell *cell) {
    return cell->finished > 0 && cell->failed == 0;
}

const char *analysis_excuse(const struct cell *cell) {
    return cell->failure ? store_status_name(cell->failure->status) : "not run";
}

const struct scenario *analysis_scenarios_of(const struct analysis *analysis, size_t workload) {
    size_t index = 0;
    for (size_t w = 0; w < workload; w++)
        index += analysis->experiment->workloads[w].heap_count;
    return &g_array_index(analysis->scenarios, struct scenario, index);
}

static size_t count_complete(const struct analysis *analysis, const struct scenario *scenario) {
    size_t count = 0;
    for (size_t c = 0; c < analysis->configurations; c++)
        count += analysis_is_complete(&scenario->cells[c]);
    return count;
}

const struct scenario *analysis_typical(const struct analysis *analysis, size_t workload,
                                        const char *heap_label) {
    const struct scenario *scenarios = analysis_scenarios_of(analysis, workload);
    g_autoptr(GPtrArray) fullest = g_ptr_array_new();
    size_t most = 0;
    for (size_t h = 0; h < scenarios->workload->heap_count; h++) {
        if (heap_label && g_ascii_strcasecmp(scenarios[h].heap->label, heap_label) == 0)
            return &scenarios[h];
        size_t count = count_complete(analysis, &scenarios[h]);
        if (count > most)
            g_ptr_array_set_size(fullest, 0);
        most = MAX(most, count);
        if (count == most)
            g_ptr_array_add(fullest, (void *)&scenarios[h]);
    }
    return fullest->pdata[(fullest->len - 1) / 2];
}

const char *analysis_title(const struct scenario *scenario) {
    const struct store_workload *workload = scenario->workload;
    return workload->heap_count > 1 ? phrase("%s at %s", workload->name, scenario->heap->label)
                                    : workload->name;
}

// ---- Measuring the runs, on all cores

struct measuring {
    struct analysis *analysis;
    GError **errors;   // By run.
    GPtrArray *counts; // By run.
};

static void measure_run(void *data, void *context) {
    const struct store_run *run = data;
    const struct measuring *measuring = context;
    const struct store_experiment *experiment = measuring->analysis->experiment;
    size_t index = (size_t)(run - experiment->runs);
    sample_run(&measuring->analysis->samples[index], measuring->counts->pdata[index], run,
               experiment->configurations[run->configuration].engine, &measuring->errors[index]);
}

static bool measure_runs(struct analysis *analysis, GError **error) {
    struct store_experiment *experiment = analysis->experiment;
    g_autofree GError **errors = g_new0(GError *, experiment->run_count);
    struct measuring measuring = {analysis, errors,
                                  g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (size_t i = 0; i < experiment->run_count; i++)
        g_ptr_array_add(measuring.counts, g_array_new(FALSE, FALSE, sizeof(struct count)));
    GThreadPool *pool =
        g_thread_pool_new(measure_run, &measuring, (int)g_get_num_processors(), FALSE, NULL);
    for (size_t i = 0; i < experiment->run_count; i++)
        if (experiment->runs[i].status == STORE_OK)
            g_thread_pool_push(pool, &experiment->runs[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    analysis->tally = tally_new(experiment, measuring.counts);
    analysis->figure_count = SAMPLE_SIZE + (int)tally_size(analysis->tally);
    bool measured = true;
    for (size_t i = 0; i < experiment->run_count; i++) {
        if (errors[i] && measured) {
            g_propagate_error(error, g_steal_pointer(&errors[i]));
            measured = false;
        }
        g_clear_error(&errors[i]);
    }
    return measured;
}

// ---- Estimates

static void estimate_cell(const struct analysis *analysis, struct cell *cell, GPtrArray *runs) {
    for (guint i = 0; i < runs->len; i++) {
        const struct store_run *run = runs->pdata[i];
        const struct store_run **first = run->status == STORE_OK ? &cell->example : &cell->failure;
        if (!*first || run->invocation < (*first)->invocation)
            *first = run;
        ++*(run->status == STORE_OK ? &cell->finished : &cell->failed);
    }
    if (!analysis_is_complete(cell))
        return;
    struct estimate *figures = g_new(struct estimate, analysis->figure_count);
    g_autofree double *values = g_new(double, runs->len);
    for (int figure = 0; figure < analysis->figure_count; figure++) {
        for (guint i = 0; i < runs->len; i++) {
            const struct store_run *run = runs->pdata[i];
            values[i] = analysis_value(analysis, run - analysis->experiment->runs, figure);
        }
        // Percentile curves span decades, and are drawn on a logarithmic axis.
        bool spans_decades = figure >= SAMPLE_PAUSE_CURVE && figure < SAMPLE_MMU_CURVE;
        figures[figure] = sample_bound(
            figure, (spans_decades ? estimate_log_mean : estimate_mean)(values, runs->len));
    }
    cell->figures = figures;
}

static void estimate_cells(struct analysis *analysis) {
    g_autoptr(GHashTable) runs_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < analysis->experiment->run_count; i++) {
        struct store_run *run = &analysis->experiment->runs[i];
        const struct scenario *scenarios = analysis_scenarios_of(analysis, run->workload);
        for (size_t h = 0; h < scenarios->workload->heap_count; h++) {
            if (h != run->heap && !analysis_has_own_heap(analysis, run->configuration))
                continue;
            struct cell *cell = &scenarios[h].cells[run->configuration];
            if (!g_hash_table_contains(runs_of, cell))
                g_hash_table_insert(runs_of, cell, g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(runs_of, cell), run);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, runs_of);
    for (void *cell, *runs; g_hash_table_iter_next(&each, &cell, &runs);)
        estimate_cell(analysis, cell, runs);
}

static bool interprets(const struct store_configuration *configuration) {
    return g_strv_contains((const char **)configuration->options, HOTSPOT_INTERPRET);
}

// Another VM, or the same without its compiler, runs the same program at another speed, which is no
// cost of collection.
static bool share_mutator(const struct store_configuration *a,
                          const struct store_configuration *b) {
    return (a->engine == STORE_HOTSPOT) == (b->engine == STORE_HOTSPOT) &&
           g_str_equal(a->launcher, b->launcher) && interprets(a) == interprets(b);
}

// The least distilled cost, at any heap, of any configuration on the same VM.
static const struct estimate *baseline_for(const struct analysis *analysis,
                                           const struct scenario *scenarios, size_t configuration,
                                           enum metric distilled) {
    const struct store_configuration *all = analysis->experiment->configurations;
    const struct estimate *baseline = &analysis->unknown[distilled];
    for (size_t c = 0; c < analysis->configurations; c++) {
        if (!share_mutator(&all[c], &all[configuration]))
            continue;
        for (size_t h = 0; h < scenarios->workload->heap_count; h++) {
            const struct estimate *cost = &scenarios[h].cells[c].figures[distilled];
            if (cost->value > 0 && !(cost->value >= baseline->value))
                baseline = cost;
        }
    }
    return baseline;
}

static void estimate_overhead(struct analysis *analysis, size_t workload, enum metric overhead,
                              enum metric total, enum metric distilled) {
    const struct scenario *scenarios = analysis_scenarios_of(analysis, workload);
    for (size_t c = 0; c < analysis->configurations; c++) {
        const struct estimate *baseline = baseline_for(analysis, scenarios, c, distilled);
        for (size_t h = 0; h < scenarios->workload->heap_count; h++) {
            struct estimate *figures = (struct estimate *)scenarios[h].cells[c].figures;
            if (figures != analysis->unknown)
                figures[overhead] =
                    sample_bound(overhead, estimate_ratio(&figures[total], baseline));
        }
    }
}

static void lay_out(struct analysis *analysis) {
    const struct store_experiment *experiment = analysis->experiment;
    size_t count = analysis->configurations;
    analysis->unknown = g_new(struct estimate, analysis->figure_count);
    for (int i = 0; i < analysis->figure_count; i++)
        analysis->unknown[i] = estimate_point(NAN);
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        for (size_t h = 0; h < workload->heap_count; h++) {
            struct scenario scenario = {workload, &workload->heaps[h], g_new(struct cell, count)};
            for (size_t c = 0; c < count; c++)
                scenario.cells[c] = (struct cell){.figures = analysis->unknown};
            g_array_append_val(analysis->scenarios, scenario);
        }
    }
    g_autofree const char **collectors = g_new(const char *, count);
    for (size_t c = 0; c < count; c++) {
        analysis->looks[c].label = experiment->configurations[c].label;
        collectors[c] = experiment->configurations[c].collector;
    }
    look_assign(analysis->looks, collectors, count);
}

struct analysis *analysis_load(const char *directory, GError **error) {
    struct store_experiment *experiment = store_load(directory, error);
    if (!experiment)
        return NULL;
    struct analysis *analysis = g_new(struct analysis, 1);
    *analysis = (struct analysis){.experiment = experiment,
                                  .samples = g_new0(struct sample, experiment->run_count),
                                  .scenarios = g_array_new(FALSE, FALSE, sizeof(struct scenario)),
                                  .looks = g_new0(struct look, experiment->configuration_count),
                                  .configurations = experiment->configuration_count};
    if (!measure_runs(analysis, error)) {
        analysis_free(analysis);
        return NULL;
    }
    lay_out(analysis);
    estimate_cells(analysis);
    for (size_t w = 0; w < experiment->workload_count; w++) {
        estimate_overhead(analysis, w, METRIC_LBO_WALL, METRIC_WALL, METRIC_DISTILLED_WALL);
        estimate_overhead(analysis, w, METRIC_LBO_CPU, METRIC_CPU, METRIC_DISTILLED_CPU);
    }
    return analysis;
}

static const struct estimate *ratios_of(const struct analysis *analysis, const struct cell *cell,
                                        const struct cell *baseline) {
    if (cell->figures == analysis->unknown)
        return analysis->unknown;
    struct estimate *ratios = g_new(struct estimate, analysis->figure_count);
    for (int figure = 0; figure < analysis->figure_count; figure++) {
        const struct estimate *own = &cell->figures[figure];
        ratios[figure] =
            !is_normalised(figure) ? *own : estimate_ratio(own, &baseline->figures[figure]);
    }
    return ratios;
}

struct analysis *analysis_normalise(const struct analysis *analysis, size_t baseline) {
    struct analysis *copy = g_memdup2(analysis, sizeof *analysis);
    copy->baseline = analysis->looks[baseline].label;
    copy->scenarios = g_array_copy(analysis->scenarios);
    ARRAY_EACH(struct scenario, scenario, copy->scenarios) {
        const struct cell *cells = scenario->cells;
        scenario->cells = g_memdup2(cells, analysis->configurations * sizeof *cells);
        for (size_t c = 0; c < analysis->configurations; c++)
            scenario->cells[c].figures = ratios_of(analysis, &cells[c], &cells[baseline]);
    }
    return copy;
}

void analysis_free(struct analysis *analysis) {
    if (!analysis)
        return;
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios) {
        for (size_t c = 0; c < analysis->configurations; c++)
            if (scenario->cells[c].figures != analysis->unknown)
                g_free((void *)scenario->cells[c].figures);
        g_free(scenario->cells);
    }
    g_array_unref(analysis->scenarios);
    if (!analysis->baseline) {
        g_free(analysis->looks);
        g_free(analysis->samples);
        g_free(analysis->unknown);
        tally_free(analysis->tally);
        store_free(analysis->experiment);
    }
    g_free(analysis);
}
