#include "report/log_exports.h"

#include "draw/quote.h"
#include "report/exports.h"
#include "report/log_summary.h"
#include "support/files.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static json_t *metrics_json(const struct sample *sample) {
    json_t *object = json_object();
    for (size_t m = 0; log_summary_metrics[m] != METRIC_COUNT; m++) {
        double value = sample->values[log_summary_metrics[m]];
        bool is_count = !metric_names[log_summary_metrics[m]].unit;
        json_object_set_new(object, metric_names[log_summary_metrics[m]].key,
                            !isfinite(value) ? json_null()
                            : is_count       ? json_integer((json_int_t)value)
                                             : json_real(value));
    }
    return object;
}

static json_t *summary_json(const struct log_summary *summary) {
    g_autofree char *name = g_utf8_make_valid(summary->set->name, -1);
    json_t *kinds = json_object();
    ARRAY_EACH(const struct pause_kind, kind, summary->kinds)
        json_object_set_new(kinds, kind->name,
                            json_pack("{sI sf sf}", "pauses", (json_int_t)kind->count,
                                      "total_pause_ms", 1e3 * kind->total, "max_pause_ms",
                                      1e3 * kind->longest));
    json_t *object = json_pack("{ss ss? si}", "name", name, "collector", summary->collector, "runs",
                               summary->set->runs->len);
    json_object_update_new(object, metrics_json(&summary->sample));
    json_object_set_new(object, "kinds", kinds);
    json_t *warnings = json_array();
    for (guint i = 0; i < summary->warnings->len; i++) {
        g_autofree char *warning = g_utf8_make_valid(summary->warnings->pdata[i], -1);
        json_array_append_new(warnings, json_string(warning));
    }
    json_object_set_new(object, "warnings", warnings);
    return object;
}

void log_exports_print_json(const GArray *summaries) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    json_t *logs = json_array();
    ARRAY_EACH(const struct log_summary, summary, summaries) {
        g_ptr_array_extend(runs, summary->set->runs, NULL, NULL);
        json_array_append_new(logs, summary_json(summary));
    }
    struct sample all = g_array_index(summaries, struct log_summary, 0).sample;
    if (summaries->len > 1)
        sample_timelines(&all, (struct timeline **)runs->pdata, runs->len);
    json_auto_t *object = json_pack("{si}", "runs", runs->len);
    json_object_update_new(object, metrics_json(&all));
    json_object_set_new(object, "logs", logs);
    json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    putchar('\n');
}

bool log_exports_write_csv(const GArray *summaries, const char *output, GError **error) {
    g_autoptr(GString) out = g_string_new("log,collector,runs");
    for (size_t m = 0; log_summary_metrics[m] != METRIC_COUNT; m++)
        g_string_append_printf(out, ",%s", metric_names[log_summary_metrics[m]].key);
    ARRAY_EACH(const struct log_summary, summary, summaries) {
        g_string_append_c(out, '\n');
        quote_csv(out, summary->set->name);
        g_string_append_c(out, ',');
        quote_csv(out, summary->collector ? summary->collector : "");
        g_string_append_printf(out, ",%u", summary->set->runs->len);
        for (size_t m = 0; log_summary_metrics[m] != METRIC_COUNT; m++)
            exports_append_number(out, summary->sample.values[log_summary_metrics[m]]);
    }
    g_string_append_c(out, '\n');
    return files_write_in(output, "summary.csv", out->str, error);
}
