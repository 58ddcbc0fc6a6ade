#include "report/exports.h"

#include "draw/phrase.h"
#include "draw/quote.h"
#include "report/ranking.h"
#include "report/tables.h"
#include "support/files.h"

#include <math.h>

static const char identity_columns[] = "workload,configuration,collector,heap,heap_mb,heap_factor";

void exports_append_number(GString *out, double value) {
    g_string_append_c(out, ',');
    if (isfinite(value))
        g_string_append_printf(out, "%.9g", value);
}

void exports_append_estimate(GString *out, struct estimate estimate) {
    exports_append_number(out, estimate.value);
    exports_append_number(out, estimate.low);
    exports_append_number(out, estimate.high);
}

static void append_text(GString *out, const char *text) {
    g_string_append_c(out, ',');
    quote_csv(out, text);
}

static void append_identity(GString *out, const struct store_workload *workload,
                            const struct store_configuration *configuration,
                            const struct store_heap *heap) {
    quote_csv(out, workload->name);
    append_text(out, configuration->label);
    append_text(out, configuration->collector);
    append_text(out, heap->label);
    exports_append_number(out, heap->bytes > 0 ? (double)heap->bytes / SAMPLE_MEGABYTE : NAN);
    exports_append_number(out, heap->factor > 0 ? heap->factor : NAN);
}

static void write_summary(const struct analysis *analysis, GString *out) {
    g_string_printf(out, "%s,status,invocations,failed", identity_columns);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *key = metric_names[metric].key;
        g_string_append_printf(out, ",%s,%s_low,%s_high", key, key, key);
    }
    g_string_append_c(out, '\n');
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios)
        for (size_t c = 0; c < analysis->configurations; c++) {
            const struct store_configuration *configuration =
                &analysis->experiment->configurations[c];
            const struct cell *cell = &scenario->cells[c];
            if (!store_can_run(configuration, scenario->workload))
                continue;
            append_identity(out, scenario->workload, configuration, scenario->heap);
            append_text(out, analysis_is_complete(cell) ? "ok" : analysis_excuse(cell));
            g_string_append_printf(out, ",%zu,%zu", cell->finished + cell->failed, cell->failed);
            for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
                exports_append_estimate(out, cell->figures[metric]);
            g_string_append_c(out, '\n');
        }
}

static bool is_per_run(enum metric metric) {
    return metric != METRIC_LBO_WALL && metric != METRIC_LBO_CPU;
}

static void write_runs(const struct analysis *analysis, GString *out) {
    const struct store_experiment *experiment = analysis->experiment;
    g_string_printf(out, "%s,invocation,host,status", identity_columns);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (is_per_run(metric))
            append_text(out, metric_names[metric].key);
    g_string_append(out, ",trace\n");
    for (size_t i = 0; i < experiment->run_count; i++) {
        const struct store_run *run = &experiment->runs[i];
        const struct store_workload *workload = &experiment->workloads[run->workload];
        append_identity(out, workload, &experiment->configurations[run->configuration],
                        &workload->heaps[run->heap]);
        exports_append_number(out, (double)run->invocation + 1);
        append_text(out, run->host);
        append_text(out, store_status_name(run->status));
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (is_per_run(metric))
                exports_append_number(
                    out, run->status == STORE_OK ? analysis->samples[i].values[metric] : NAN);
        const char *inside = g_strrstr(run->trace, "runs/");
        append_text(out, inside ? inside : run->trace);
        g_string_append_c(out, '\n');
    }
}

static void write_geomeans(const struct analysis *analysis, GString *out) {
    static const enum metric metrics[] = {METRIC_WALL,        METRIC_CPU,       METRIC_GC_TIME,
                                          METRIC_TOTAL_PAUSE, METRIC_PAUSE_P99, METRIC_MAX_PAUSE,
                                          METRIC_LATENCY_P99, METRIC_PEAK_RSS,  METRIC_METADATA};
    g_string_append(out, "configuration,metric,scenarios,geomean,geomean_low,geomean_high,"
                         "over_best,over_best_low,over_best_high\n");
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        struct ranking ranking = ranking_make(analysis, metrics[m], NULL);
        for (guint i = 0; i < ranking.order->len; i++) {
            const struct standing *standing = ranking.order->pdata[i];
            quote_csv(out, analysis->looks[standing->configuration].label);
            append_text(out, metric_names[metrics[m]].key);
            exports_append_number(out, ranking.scenarios->len);
            exports_append_estimate(out, standing->mean);
            exports_append_estimate(out, standing->over_best);
            g_string_append_c(out, '\n');
        }
        ranking_clear(&ranking);
    }
}

static void write_latex(const struct analysis *analysis, GString *out) {
    static const enum metric metrics[] = {METRIC_WALL,      METRIC_CPU,      METRIC_TOTAL_PAUSE,
                                          METRIC_MAX_PAUSE, METRIC_PEAK_RSS, METRIC_COUNT};
    const struct store_experiment *experiment = analysis->experiment;
    const char *basis =
        phrase("with 95%% intervals from %s", phrase_count(experiment->invocations, "invocation"));
    struct table *table = tables_summary(analysis);
    table_write_latex(table, phrase("%s: geometric means, %s.", experiment->name, basis), out);
    table_free(table);
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        table = tables_metrics(analysis, workload, metrics);
        g_string_append_c(out, '\n');
        table_write_latex(table, phrase("%s: means, %s.", workload->name, basis), out);
        table_free(table);
    }
}

bool exports_write(const struct analysis *analysis, const char *directory, GError **error) {
    static const struct {
        const char *name;
        void (*write)(const struct analysis *, GString *);
    } files[] = {{"summary.csv", write_summary},
                 {"runs.csv", write_runs},
                 {"geomeans.csv", write_geomeans},
                 {"tables.tex", write_latex}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        files[i].write(analysis, text);
        if (!files_write_in(directory, files[i].name, text->str, error))
            return false;
    }
    return true;
}
