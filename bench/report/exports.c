#include "report/exports.h"

#include "draw/phrase.h"
#include "draw/quote.h"
#include "report/ranking.h"
#include "report/tables.h"
#include "support/files.h"

#include <math.h>
#include <unistd.h>

static const char identity_columns[] = "workload,configuration,collector,heap,heap_mb,heap_factor";

void exports_append_number(GString *out, double value) {
    g_string_append_c(out, ',');
    if (isfinite(value))
        g_string_append_printf(out, "%.*g", value == floor(value) && fabs(value) < 1e15 ? 15 : 9,
                               value);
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
                            const struct store_configuration *configuration, size_t index) {
    struct store_heap heap = store_heap_of(workload, configuration, index);
    g_autofree char *label = heap.label;
    quote_csv(out, workload->name);
    append_text(out, configuration->label);
    append_text(out, configuration->collector);
    append_text(out, label);
    exports_append_number(out, heap.bytes > 0 ? (double)heap.bytes / SAMPLE_MEGABYTE : NAN);
    exports_append_number(out, heap.factor > 0 ? heap.factor : NAN);
}

// Steps through the metrics and then the counters.
static int next_column(int figure) {
    return figure + 1 == METRIC_COUNT ? SAMPLE_SIZE : figure + 1;
}

static void write_summary(const struct analysis *analysis, GString *out) {
    g_string_printf(out, "%s,status,invocations,failed", identity_columns);
    for (int figure = 0; figure < analysis->figure_count; figure = next_column(figure)) {
        const char *key = analysis_name(analysis, figure).key;
        append_text(out, key);
        append_text(out, phrase("%s_low", key));
        append_text(out, phrase("%s_high", key));
    }
    g_string_append_c(out, '\n');
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios)
        for (size_t c = 0; c < analysis->configurations; c++) {
            const struct store_configuration *configuration =
                &analysis->experiment->configurations[c];
            const struct cell *cell = &scenario->cells[c];
            if (!analysis_is_listed(analysis, scenario, c))
                continue;
            append_identity(out, scenario->workload, configuration,
                            scenario->heap - scenario->workload->heaps);
            append_text(out, analysis_is_complete(cell) ? "ok" : analysis_excuse(cell));
            g_string_append_printf(out, ",%zu,%zu", cell->finished + cell->failed, cell->failed);
            for (int figure = 0; figure < analysis->figure_count; figure = next_column(figure)) {
                exports_append_estimate(out, cell->figures[figure]);
            }
            g_string_append_c(out, '\n');
        }
}

static bool is_per_run(int figure) {
    return figure != METRIC_LBO_WALL && figure != METRIC_LBO_CPU;
}

static void write_runs(const struct analysis *analysis, GString *out) {
    const struct store_experiment *experiment = analysis->experiment;
    g_string_printf(out, "%s,invocation,host,status", identity_columns);
    for (int figure = 0; figure < analysis->figure_count; figure = next_column(figure)) {
        if (is_per_run(figure))
            append_text(out, analysis_name(analysis, figure).key);
    }
    g_string_append(out, ",trace\n");
    for (size_t i = 0; i < experiment->run_count; i++) {
        const struct store_run *run = &experiment->runs[i];
        const struct store_workload *workload = &experiment->workloads[run->workload];
        append_identity(out, workload, &experiment->configurations[run->configuration], run->heap);
        exports_append_number(out, (double)run->invocation + 1);
        append_text(out, run->host);
        append_text(out, store_status_name(run->status));
        for (int figure = 0; figure < analysis->figure_count; figure = next_column(figure)) {
            if (is_per_run(figure))
                exports_append_number(
                    out, run->status == STORE_OK ? analysis_value(analysis, i, figure) : NAN);
        }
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

bool exports_write(const struct analysis *analysis, const struct analysis *shown,
                   const char *directory, GError **error) {
    const struct {
        const char *name;
        void (*write)(const struct analysis *, GString *);
        const struct analysis *source;
    } files[] = {{"summary.csv", write_summary, analysis},
                 {"runs.csv", write_runs, analysis},
                 {"geomeans.csv", write_geomeans, analysis},
                 {"normalised.csv", write_summary, shown->baseline ? shown : NULL},
                 {"tables.tex", write_latex, shown}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (!files[i].source) {
            // An earlier report may have had a baseline.
            g_autofree char *stale = g_build_filename(directory, files[i].name, NULL);
            unlink(stale);
            continue;
        }
        g_autoptr(GString) text = g_string_new(NULL);
        files[i].write(files[i].source, text);
        if (!files_write_in(directory, files[i].name, text->str, error))
            return false;
    }
    return true;
}
