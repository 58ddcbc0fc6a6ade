#include "report/workloads.h"

#include "draw/phrase.h"
#include "report/inspection.h"
#include "report/tables.h"

#include <math.h>

static void clear_shown(void *shown) {
    timeline_free(((struct shown_run *)shown)->run);
}

static GArray *no_runs(void) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct shown_run));
    g_array_set_clear_func(runs, clear_shown);
    return runs;
}

static bool add_run(GArray *runs, const struct analysis *analysis, const struct store_run *run,
                    GError **error) {
    struct shown_run shown = {analysis->looks[run->configuration], sample_read_trace(run, error)};
    if (shown.run)
        g_array_append_val(runs, shown);
    return shown.run != NULL;
}

static GArray *read_examples(const struct analysis *analysis, const struct scenario *scenario,
                             GError **error) {
    g_autoptr(GArray) runs = no_runs();
    for (size_t c = 0; c < analysis->configurations; c++)
        if (scenario->cells[c].example &&
            !add_run(runs, analysis, scenario->cells[c].example, error))
            return NULL;
    return g_steal_pointer(&runs);
}

static GArray *read_inspections(const struct analysis *analysis, size_t workload, GError **error) {
    g_autoptr(GArray) runs = no_runs();
    for (size_t i = 0; i < analysis->experiment->inspection_count; i++) {
        const struct store_run *run = &analysis->experiment->inspections[i];
        if (run->workload == workload && run->status == STORE_OK &&
            !add_run(runs, analysis, run, error))
            return NULL;
    }
    return g_steal_pointer(&runs);
}

// ---- Details

void workloads_add_tables(struct page *page, const struct analysis *analysis) {
    static const enum metric groups[][10] = {
        {METRIC_WALL, METRIC_CPU, METRIC_LBO_WALL, METRIC_LBO_CPU, METRIC_COMPILE,
         METRIC_MUTATOR_GC, METRIC_CONCURRENT_CPU, METRIC_PEAK_RSS, METRIC_METADATA, METRIC_COUNT},
        {METRIC_MUTATOR, METRIC_YOUNG_PAUSES, METRIC_YOUNG_PAUSE, METRIC_FULL_PAUSES,
         METRIC_FULL_PAUSE, METRIC_OTHER_PAUSES, METRIC_OTHER_PAUSE, METRIC_PAGE_FAULTS,
         METRIC_COUNT},
        {METRIC_PAUSES, METRIC_TOTAL_PAUSE, METRIC_PAUSE_SHARE, METRIC_PAUSE_P50, METRIC_PAUSE_P90,
         METRIC_PAUSE_P99, METRIC_MAX_PAUSE, METRIC_MMU_100MS, METRIC_TOTAL_STALL, METRIC_COUNT},
        {METRIC_LATENCY_P50, METRIC_LATENCY_P90, METRIC_LATENCY_P99, METRIC_LATENCY_P999,
         METRIC_LATENCY_P9999, METRIC_MAX_LATENCY, METRIC_COUNT},
    };
    page_section(page, "Tables");
    page_paragraph(page, "Means over the invocations, with their 95% intervals.");
    for (size_t w = 0; w < analysis->experiment->workload_count; w++) {
        const struct store_workload *workload = &analysis->experiment->workloads[w];
        page_fold(page, workload->name, analysis->scenarios->len == 1);
        for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
            page_table(page, tables_metrics(analysis, workload, groups[i]));
    }
}

bool workloads_add_details(struct page *page, const struct analysis *analysis,
                           const GPtrArray *typical, GError **error) {
    page_section(page, "Over time");
    page_paragraph(page,
                   "These plots show the timed iterations of each collector's first invocation.");
    for (guint w = 0; w < typical->len; w++) {
        const struct scenario *scenario = typical->pdata[w];
        g_autoptr(GArray) runs = read_examples(analysis, scenario, error);
        g_autoptr(GArray) inspections = runs ? read_inspections(analysis, w, error) : NULL;
        if (!inspections)
            return false;
        page_fold(page, scenario->workload->name, w == 0);
        page_figure(page, run_plots_timeline(runs, analysis_title(scenario)));
        page_figure(page, run_plots_occupancy(runs, analysis_title(scenario)));
        page_figure(page, run_plots_phases(runs, analysis_title(scenario)));
        page_figure(page, inspection_heap_map(inspections, scenario->workload->name));
    }
    return true;
}

// ---- Profiles

// A profile does not depend on the collector, but one that pauses more often looks more often.
static void keep_finest_profile(GArray *profiles, GArray *inspections, const char *name) {
    struct shown_run *finest = NULL;
    ARRAY_EACH(struct shown_run, shown, inspections)
        if (shown->run->profile && (!finest || shown->run->pauses->len > finest->run->pauses->len))
            finest = shown;
    struct shown_run kept = {look_neutral(name),
                             finest ? g_steal_pointer(&finest->run) : timeline_new()};
    g_array_append_val(profiles, kept);
}

static double allocated_by(const struct analysis *analysis, size_t workload) {
    const struct scenario *scenario = analysis_typical(analysis, workload, NULL);
    double least = NAN;
    for (size_t c = 0; c < analysis->configurations; c++)
        least = fmin(least, scenario->cells[c].figures[METRIC_ALLOCATED].value);
    return least;
}

static struct table *profile_table(const struct analysis *analysis, const GArray *profiles) {
    static const struct table_cell headings[] = {{.text = "Workload"},
                                                 {"Allocated", .detail = "MB"},
                                                 {"Minimum heap", .detail = "MB"},
                                                 {"Turnover", .detail = "allocated over minimum"},
                                                 {"Objects", .detail = "millions"},
                                                 {"Mean size", .detail = "bytes"},
                                                 {"Reference stores", .detail = "millions"}};
    struct table *table = table_new(1);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, headings[i]);
    for (guint w = 0; w < profiles->len; w++) {
        const struct store_workload *workload = &analysis->experiment->workloads[w];
        const struct profile *own = g_array_index(profiles, struct shown_run, w).run->profile;
        struct profile profile = own ? *own : (struct profile){NAN, NAN, .reference_stores = NAN};
        double allocated = own ? own->bytes / SAMPLE_MEGABYTE : allocated_by(analysis, w);
        double minimum =
            workload->minimum_heap ? (double)workload->minimum_heap / SAMPLE_MEGABYTE : NAN;
        const double figures[] = {allocated,
                                  minimum,
                                  allocated / minimum,
                                  profile.objects / 1e6,
                                  profile.bytes / profile.objects,
                                  profile.reference_stores / 1e6};
        if (isnan(allocated) && isnan(minimum))
            continue;
        table_row(table);
        table_add_text(table, workload->name);
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            table_add_text(table, phrase_number(figures[i]));
    }
    return table;
}

bool workloads_add_profiles(struct page *page, const struct analysis *analysis, GError **error) {
    const struct store_experiment *experiment = analysis->experiment;
    g_autoptr(GArray) profiles = no_runs();
    for (size_t w = 0; w < experiment->workload_count; w++) {
        g_autoptr(GArray) inspections = read_inspections(analysis, w, error);
        if (!inspections)
            return false;
        keep_finest_profile(profiles, inspections, experiment->workloads[w].name);
    }
    page_section(page, "Profiles");
    struct table *table = profile_table(analysis, profiles);
    if (table->rows->len > 1 && !experiment->inspect)
        page_paragraph(page, "Run with --inspect for object counts, lifetimes and heap maps, and "
                             "with --each-minheap for every collector's minimum heap.");
    page_table(page, table);
    page_figure(page, inspection_survival(profiles));
    page_figure(page, inspection_sizes(profiles));
    ARRAY_EACH(const struct shown_run, shown, profiles)
        if (shown->run->profile)
            page_figure(page, inspection_allocators(shown->run->profile, shown->look.label));
    return true;
}
