#include "report/logs.h"

#include "draw/page.h"
#include "draw/phrase.h"
#include "report/curves.h"
#include "report/inspection.h"
#include "report/log_exports.h"
#include "report/log_summary.h"
#include "report/tables.h"

#include <stdio.h>

enum { MOST_PANELS = 24 };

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
    ARRAY_EACH(const struct log_summary, summary, summaries) {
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
    ARRAY_EACH(const struct log_summary, summary, summaries)
        table_add(table, tables_mean(metric, estimate_point(summary->sample.values[metric])));
}

static struct table *summary_table(const GArray *summaries) {
    struct table *table = table_new(1);
    table_add_text(table, "");
    ARRAY_EACH(const struct log_summary, summary, summaries)
        table_add(table, (struct table_cell){phrase_shorten(summary->look.label, 32),
                                             .colour = summary->look.colour});
    table_row(table);
    table_add_text(table, "Collector");
    ARRAY_EACH(const struct log_summary, summary, summaries)
        table_add_text(table, collector_name(summary->collector));
    table_row(table);
    table_add_text(table, "Runs");
    ARRAY_EACH(const struct log_summary, summary, summaries)
        table_add_text(table, phrase("%u", summary->set->runs->len));
    for (size_t m = 0; log_summary_metrics[m] != METRIC_COUNT; m++)
        add_metric_row(table, summaries, log_summary_metrics[m]);
    return table;
}

static struct table *kind_table(const GArray *summaries) {
    struct table *table = table_new(2);
    table_add_texts(table, (const char *[]){"Log", "Kind of pause", "Count", "Total (ms)",
                                            "Mean (ms)", "Longest (ms)", NULL});
    ARRAY_EACH(const struct log_summary, summary, summaries)
        ARRAY_EACH(const struct pause_kind, kind, summary->kinds) {
            bool first = (void *)kind == summary->kinds->data;
            table_row(table);
            table_add(table, first ? tables_name(&summary->look) : (struct table_cell){.text = ""});
            table_add_text(table, kind->name);
            table_add(table, tables_mean(METRIC_PAUSES, estimate_point(kind->count)));
            table_add_text(table, phrase_number(1e3 * kind->total));
            table_add_text(table, phrase_number(1e3 * kind->sum / kind->count));
            table_add_text(table, phrase_number(1e3 * kind->longest));
        }
    return table;
}

// ---- The page

static GArray *list_runs(const GArray *summaries) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct shown_run));
    ARRAY_EACH(const struct log_summary, summary, summaries)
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
    ARRAY_EACH(const struct log_summary, summary, summaries)
        for (guint i = 0; i < summary->warnings->len; i++)
            page_paragraph(page, summary->warnings->pdata[i]);
    page_table(page, summary_table(summaries));
    page_table(page, kind_table(summaries));
}

static void add_curve(struct page *page, const GArray *summaries, enum curve curve) {
    struct figure *figure = curves_figure(curve, "Each curve is over all the runs in its log.");
    ARRAY_EACH(const struct log_summary, summary, summaries) {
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
    ARRAY_EACH(const struct log_summary, summary, summaries)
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
    log_summary_measure(summaries);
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
    g_autoptr(GArray) summaries = log_summary_list(sets);
    if (!output)
        log_summary_measure(summaries);
    else if (!measure_and_write_page(summaries, output, error) ||
             !log_exports_write_csv(summaries, output, error))
        return false;
    ARRAY_EACH(const struct log_summary, summary, summaries)
        for (guint i = 0; i < summary->warnings->len; i++)
            fprintf(stderr, "gclab: %s\n", (const char *)summary->warnings->pdata[i]);
    if (as_json) {
        log_exports_print_json(summaries);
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
