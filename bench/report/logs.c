#include "report/logs.h"

#include "draw/page.h"
#include "draw/phrase.h"
#include "draw/quote.h"
#include "log/rotation.h"
#include "report/curves.h"
#include "report/exports.h"
#include "report/inspection.h"
#include "report/tables.h"
#include "support/files.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum { MOST_PANELS = 24, MOST_KINDS = 12 };

static const enum metric metrics[] = {
    METRIC_WALL,           METRIC_PAUSES,    METRIC_TOTAL_PAUSE, METRIC_PAUSE_SHARE,
    METRIC_PAUSE_P50,      METRIC_PAUSE_P90, METRIC_PAUSE_P99,   METRIC_PAUSE_P999,
    METRIC_PAUSE_P9999,    METRIC_MAX_PAUSE, METRIC_MMU_10MS,    METRIC_MMU_100MS,
    METRIC_MMU_1S,         METRIC_STALLS,    METRIC_TOTAL_STALL, METRIC_MUTATOR_GC,
    METRIC_CONCURRENT_CPU, METRIC_ALLOCATED, METRIC_METADATA};

// The pauses of one name, such as "Young".
struct kind {
    const char *name;
    double count, total, longest;
};

struct summary {
    const struct log_set *set;
    const char *collector;
    struct look look;
    struct sample sample;
    GArray *kinds;
};

// ---- Summing up

static void count_kinds(GArray *kinds, const struct timeline *run) {
    ARRAY_EACH(const struct span, pause, run->pauses) {
        guint i = 0;
        while (i < MIN(kinds->len, MOST_KINDS) &&
               g_array_index(kinds, struct kind, i).name != pause->name)
            i++;
        if (i == kinds->len)
            g_array_append_val(kinds,
                               ((struct kind){.name = i < MOST_KINDS ? pause->name : "other"}));
        struct kind *kind = &g_array_index(kinds, struct kind, i);
        kind->count++;
        kind->total += pause->duration;
        kind->longest = MAX(kind->longest, pause->duration);
    }
}

static void measure(GArray *summaries) {
    ARRAY_EACH(struct summary, summary, summaries) {
        const GPtrArray *runs = summary->set->runs;
        sample_timelines(&summary->sample, (struct timeline **)runs->pdata, runs->len);
        for (guint i = 0; i < runs->len; i++)
            count_kinds(summary->kinds, runs->pdata[i]);
    }
}

static void clear_summary(void *summary) {
    g_array_unref(((struct summary *)summary)->kinds);
}

// The length of the folders that all the logs' names begin with.
static size_t shared_folders(const GPtrArray *sets) {
    const char *first = ((const struct log_set *)sets->pdata[0])->name;
    size_t shared = 0;
    for (size_t length = 1; first[length - 1]; length++) {
        for (guint i = 1; i < sets->len; i++)
            if (((const struct log_set *)sets->pdata[i])->name[length - 1] != first[length - 1])
                return shared;
        shared = first[length - 1] == '/' ? length : shared;
    }
    return shared;
}

// Two logs of one collector are there to be told apart, so only the first has its colour.
static GArray *list_summaries(const GPtrArray *sets) {
    GArray *summaries = g_array_new(FALSE, FALSE, sizeof(struct summary));
    g_array_set_clear_func(summaries, clear_summary);
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    g_autofree struct look *looks = g_new0(struct look, sets->len);
    size_t shared = shared_folders(sets);
    for (guint i = 0; i < sets->len; i++) {
        struct summary summary = {sets->pdata[i],
                                  .kinds = g_array_new(FALSE, FALSE, sizeof(struct kind))};
        for (guint run = 0; !summary.collector && run < summary.set->runs->len; run++)
            summary.collector = ((const struct timeline *)summary.set->runs->pdata[run])->collector;
        bool taken = g_ptr_array_find(collectors, summary.collector, NULL);
        g_ptr_array_add(collectors, taken ? NULL : (void *)summary.collector);
        looks[i].label = summary.set->name + shared;
        g_array_append_val(summaries, summary);
    }
    look_assign(looks, (const char **)collectors->pdata, sets->len);
    for (guint i = 0; i < sets->len; i++)
        g_array_index(summaries, struct summary, i).look = looks[i];
    return summaries;
}

// ---- JSON and CSV

static json_t *metrics_json(const struct sample *sample) {
    json_t *object = json_object();
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        double value = sample->values[metrics[m]];
        bool is_count = !metric_names[metrics[m]].unit;
        json_object_set_new(object, metric_names[metrics[m]].key,
                            !isfinite(value) ? json_null()
                            : is_count       ? json_integer((json_int_t)value)
                                             : json_real(value));
    }
    return object;
}

static json_t *summary_json(const struct summary *summary) {
    g_autofree char *name = g_utf8_make_valid(summary->set->name, -1);
    json_t *kinds = json_object();
    ARRAY_EACH(const struct kind, kind, summary->kinds)
        json_object_set_new(kinds, kind->name,
                            json_pack("{sI sf sf}", "pauses", (json_int_t)kind->count,
                                      "total_pause_ms", 1e3 * kind->total, "max_pause_ms",
                                      1e3 * kind->longest));
    json_t *object = json_pack("{ss ss? si}", "name", name, "collector", summary->collector, "runs",
                               summary->set->runs->len);
    json_object_update_new(object, metrics_json(&summary->sample));
    json_object_set_new(object, "kinds", kinds);
    return object;
}

static void print_json(const GArray *summaries) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    json_t *logs = json_array();
    ARRAY_EACH(const struct summary, summary, summaries) {
        g_ptr_array_extend(runs, summary->set->runs, NULL, NULL);
        json_array_append_new(logs, summary_json(summary));
    }
    struct sample all = g_array_index(summaries, struct summary, 0).sample;
    if (summaries->len > 1)
        sample_timelines(&all, (struct timeline **)runs->pdata, runs->len);
    json_auto_t *object = json_pack("{si}", "runs", runs->len);
    json_object_update_new(object, metrics_json(&all));
    json_object_set_new(object, "logs", logs);
    json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    putchar('\n');
}

static bool write_csv(const GArray *summaries, const char *output, GError **error) {
    g_autoptr(GString) out = g_string_new("log,collector,runs");
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
        g_string_append_printf(out, ",%s", metric_names[metrics[m]].key);
    ARRAY_EACH(const struct summary, summary, summaries) {
        g_string_append_c(out, '\n');
        quote_csv(out, summary->set->name);
        g_string_append_c(out, ',');
        quote_csv(out, summary->collector ? summary->collector : "");
        g_string_append_printf(out, ",%u", summary->set->runs->len);
        for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
            exports_append_number(out, summary->sample.values[metrics[m]]);
    }
    g_string_append_c(out, '\n');
    return files_write_in(output, "summary.csv", out->str, error);
}

// ---- Tables

static const char *collector_name(const char *collector) {
    return !collector                                          ? "unknown"
           : g_str_equal(collector, "The Z Garbage Collector") ? "ZGC"
           : g_str_equal(collector, "Concurrent Mark Sweep")   ? "CMS"
                                                               : collector;
}

// A figure that is zero or unknown in every log gets no row, and nor does a percentile that is
// just the maximum again.
static void add_metric_row(struct table *table, const GArray *summaries, enum metric metric) {
    bool shown = metric == METRIC_PAUSES;
    ARRAY_EACH(const struct summary, summary, summaries) {
        double value = summary->sample.values[metric];
        if (metric > METRIC_PAUSE_P99 && metric < METRIC_MAX_PAUSE &&
            value == summary->sample.values[METRIC_MAX_PAUSE])
            continue;
        shown |= value > 0 || (value == 0 && metric >= METRIC_MMU_10MS && metric <= METRIC_MMU_1S);
    }
    if (!shown)
        return;
    table_row(table);
    table_add_text(table, metric == METRIC_WALL ? "Time covered (s)" : metric_label(metric));
    ARRAY_EACH(const struct summary, summary, summaries)
        table_add(table, tables_mean(metric, estimate_point(summary->sample.values[metric])));
}

static struct table *summary_table(const GArray *summaries) {
    struct table *table = table_new(1);
    table_add_text(table, "");
    ARRAY_EACH(const struct summary, summary, summaries)
        table_add(table, (struct table_cell){phrase_shorten(summary->look.label, 32),
                                             .colour = summary->look.colour});
    table_row(table);
    table_add_text(table, "Collector");
    ARRAY_EACH(const struct summary, summary, summaries)
        table_add_text(table, collector_name(summary->collector));
    table_row(table);
    table_add_text(table, "Runs");
    ARRAY_EACH(const struct summary, summary, summaries)
        table_add_text(table, phrase("%u", summary->set->runs->len));
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
        add_metric_row(table, summaries, metrics[m]);
    return table;
}

static struct table *kind_table(const GArray *summaries) {
    struct table *table = table_new(2);
    table_add_texts(table, (const char *[]){"Log", "Kind of pause", "Count", "Total (ms)",
                                            "Mean (ms)", "Longest (ms)", NULL});
    ARRAY_EACH(const struct summary, summary, summaries)
        ARRAY_EACH(const struct kind, kind, summary->kinds) {
            bool first = (void *)kind == summary->kinds->data;
            table_row(table);
            table_add(table, first ? tables_name(&summary->look) : (struct table_cell){.text = ""});
            table_add_text(table, kind->name);
            table_add(table, tables_mean(METRIC_PAUSES, estimate_point(kind->count)));
            table_add_text(table, phrase_number(1e3 * kind->total));
            table_add_text(table, phrase_number(1e3 * kind->total / kind->count));
            table_add_text(table, phrase_number(1e3 * kind->longest));
        }
    return table;
}

// Why a log shows no pauses, or NULL if it has some.
static const char *remark_on(const struct summary *summary) {
    size_t cycles = 0;
    for (guint i = 0; i < summary->set->runs->len; i++)
        cycles += timeline_event_count(summary->set->runs->pdata[i]);
    if (summary->kinds->len > 0)
        return NULL;
    return phrase(cycles ? "%s has collections but none of their pauses; log them with -Xlog:gc*."
                         : "%s is a GC log, but no collection ends in it.",
                  summary->look.label);
}

// ---- The page

static GArray *list_runs(const GArray *summaries) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct shown_run));
    ARRAY_EACH(const struct summary, summary, summaries)
        for (guint i = 0; i < summary->set->runs->len; i++) {
            struct shown_run shown = {summary->look, summary->set->runs->pdata[i]};
            if (summary->set->runs->len > 1)
                shown.look.label = phrase("%s, run %u", shown.look.label, i + 1);
            g_array_append_val(runs, shown);
        }
    return runs;
}

static void add_profiles(struct page *page, const GArray *runs) {
    page_section(page, "Lifetime profile");
    page_figure(page, inspection_survival(runs));
    page_figure(page, inspection_sizes(runs));
    ARRAY_EACH(const struct shown_run, shown, runs)
        if (shown->run->profile)
            page_figure(page, inspection_allocators(shown->run->profile, shown->look.label));
}

static void add_summary(struct page *page, const GArray *summaries) {
    page_section(page, "Summary");
    ARRAY_EACH(const struct summary, summary, summaries)
        if (remark_on(summary))
            page_paragraph(page, remark_on(summary));
    page_table(page, summary_table(summaries));
    page_table(page, kind_table(summaries));
}

static void add_curve(struct page *page, const GArray *summaries, enum curve curve) {
    struct figure *figure = curves_figure(curve, "Each curve is over all the runs in its log.");
    ARRAY_EACH(const struct summary, summary, summaries) {
        struct estimate figures[SAMPLE_SIZE];
        for (int i = 0; i < SAMPLE_SIZE; i++)
            figures[i] = estimate_point(summary->sample.values[i]);
        curves_add(figure, curve, &summary->look, figures);
    }
    page_figure(page, figure);
}

// The plots over time are drawn while the logs are being measured.
static bool measure_and_write_page(GArray *summaries, const char *output, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    ARRAY_EACH(const struct summary, summary, summaries)
        g_ptr_array_add(names, summary->set->name);
    struct page *page =
        page_new(output, names->len > 1 ? "GC logs compared" : "GC log", phrase_list(names, 8));
    g_autoptr(GArray) runs = list_runs(summaries);
    guint run_count = runs->len;
    g_array_set_size(runs, MIN(run_count, MOST_PANELS));
    struct plot *over_time[] = {page_paint(page, run_plots_timeline(runs, "")),
                                page_paint(page, run_plots_occupancy(runs, "")),
                                page_paint(page, run_plots_phases(runs, "")),
                                page_paint(page, inspection_heap_map(runs, ""))};
    measure(summaries);
    add_summary(page, summaries);
    page_section(page, "Over time");
    if (run_count > runs->len)
        page_paragraph(
            page, phrase("These plots show the first %u of the %u runs.", runs->len, run_count));
    for (size_t i = 0; i < G_N_ELEMENTS(over_time); i++)
        page_show(page, over_time[i]);
    page_section(page, "Distributions");
    add_curve(page, summaries, CURVE_PAUSES);
    add_curve(page, summaries, CURVE_MMU);
    add_curve(page, summaries, CURVE_BMU);
    add_profiles(page, runs);
    return page_finish(page, error);
}

bool logs_report(const GPtrArray *sets, bool as_json, const char *output, GError **error) {
    g_autoptr(GArray) summaries = list_summaries(sets);
    if (!output)
        measure(summaries);
    else if (!measure_and_write_page(summaries, output, error) ||
             !write_csv(summaries, output, error))
        return false;
    ARRAY_EACH(const struct summary, summary, summaries)
        if (remark_on(summary))
            fprintf(stderr, "gclab: %s\n", remark_on(summary));
    if (as_json) {
        print_json(summaries);
        return true;
    }
    table_print(summary_table(summaries));
    table_print(kind_table(summaries));
    if (output)
        printf("Wrote %s/report.html, with summary.csv and plots/ beside it.\n", output);
    else
        puts("Add -o DIR for a page with plots.");
    return true;
}
