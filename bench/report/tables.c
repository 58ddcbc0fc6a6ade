#include "report/tables.h"

#include "draw/phrase.h"
#include "plan/environment.h"
#include "report/ranking.h"
#include "support/words.h"

#include <math.h>

// With its interval as "(1.19–1.28)".
static struct table_cell range_of(struct estimate estimate) {
    bool has_interval = estimate.low < estimate.high;
    return (struct table_cell){
        .text = phrase_number(estimate.value),
        .detail = has_interval
                      ? phrase("(%s–%s)", phrase_number(estimate.low), phrase_number(estimate.high))
                      : NULL};
}

struct table_cell tables_mean(enum metric metric, struct estimate mean) {
    double half = mean.high - mean.value;
    // An interval that a bound has cut, or one of a ratio, is longer on one side.
    if (fabs(half - (mean.value - mean.low)) > 1e-6 * fabs(mean.value))
        return range_of(mean);
    // Two digits say enough of an interval.
    double unit = half > 0 ? pow(10, floor(log10(half)) - 1) : 1;
    const char *width = half < 100 ? phrase("%.*f", CLAMP((int)-lround(log10(unit)), 0, 4), half)
                                   : phrase_number(half);
    bool whole = !metric_names[metric].unit && mean.value == floor(mean.value) && mean.value < 1000;
    return (struct table_cell){.text =
                                   whole ? phrase("%.0f", mean.value) : phrase_number(mean.value),
                               .detail = isnan(half) ? NULL : phrase("±%s", width)};
}

static struct table_cell heading_of(const struct analysis *analysis, enum metric metric) {
    struct metric_name name = analysis_name(analysis, metric);
    return (struct table_cell){name.title, .detail = name.unit};
}

struct table_cell tables_name(const struct look *look) {
    return (struct table_cell){look->label, .colour = look->colour};
}

static const char *megabytes(int64_t bytes) {
    return bytes > 0 ? phrase("%s MB", phrase_number((double)bytes / SAMPLE_MEGABYTE)) : "–";
}

// ---- Results

struct table *tables_summary(const struct analysis *analysis) {
    struct ranking rankings[RANKING_METRICS];
    struct table *table = table_new(1);
    table_add_text(table, "Collector");
    for (size_t m = 0; m < RANKING_METRICS; m++) {
        rankings[m] = ranking_make(analysis, ranking_metrics[m], NULL);
        table_add(table, heading_of(analysis, ranking_metrics[m]));
        if (ranking_metrics[m] == METRIC_WALL && !analysis->baseline)
            table_add_text(table, "Over the fastest");
    }
    for (size_t c = 0; c < analysis->configurations; c++) {
        if (analysis_has_own_heap(analysis, c))
            continue;
        table_row(table);
        table_add(table, tables_name(&analysis->looks[c]));
        for (size_t m = 0; m < RANKING_METRICS; m++) {
            const struct standing *standing = &rankings[m].standings[c];
            struct table_cell cell = range_of(standing->mean);
            cell.marked = rankings[m].order->len > 1 && standing == rankings[m].order->pdata[0];
            table_add(table, cell);
            if (ranking_metrics[m] == METRIC_WALL && !analysis->baseline)
                table_add(table, range_of(standing->over_best));
        }
    }
    for (size_t m = 0; m < RANKING_METRICS; m++)
        ranking_clear(&rankings[m]);
    return table;
}

static struct table_cell winner_of(const struct analysis *analysis, enum metric metric,
                                   const struct store_workload *workload) {
    struct ranking ranking = ranking_make(analysis, metric, workload);
    struct table_cell cell = {.text = "–"};
    g_autoptr(GPtrArray) close = g_ptr_array_new();
    for (guint i = 0; i < ranking.order->len; i++) {
        const struct standing *standing = ranking.order->pdata[i];
        const struct look *look = &analysis->looks[standing->configuration];
        if (i == 0)
            cell = tables_name(look);
        else if (standing->over_best.low <= 1)
            g_ptr_array_add(close, (void *)look->label);
    }
    if (close->len > 0)
        cell.detail =
            phrase("too close to call: %s",
                   close->len == 1 ? (char *)close->pdata[0] : phrase("%u others", close->len));
    ranking_clear(&ranking);
    return cell;
}

struct table *tables_winners(const struct analysis *analysis) {
    struct table *table = table_new(G_MAXUINT);
    table_add_texts(table,
                    (const char *[]){"Workload", "Fastest", "Least CPU time", "Least total pause",
                                     "Shortest longest pause", "Least memory", NULL});
    for (size_t w = 0; w < analysis->experiment->workload_count; w++) {
        const struct store_workload *workload = &analysis->experiment->workloads[w];
        table_row(table);
        table_add_text(table, workload->name);
        for (size_t m = 0; m < RANKING_METRICS; m++)
            table_add(table, winner_of(analysis, ranking_metrics[m], workload));
    }
    return table;
}

static bool is_of(const struct scenario *scenario, const struct store_workload *workload) {
    return !workload || scenario->workload == workload;
}

static bool is_measured(const struct analysis *analysis, const struct store_workload *workload,
                        enum metric metric) {
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios)
        for (size_t c = 0; is_of(scenario, workload) && c < analysis->configurations; c++)
            if (scenario->cells[c].figures[metric].value > 0)
                return true;
    return false;
}

static void add_metrics(struct table *table, const struct cell *cell, GArray *metrics) {
    if (!analysis_is_complete(cell))
        table_add_text(table, analysis_excuse(cell));
    else
        ARRAY_EACH(enum metric, metric, metrics)
            table_add(table, tables_mean(*metric, cell->figures[*metric]));
}

struct table *tables_metrics(const struct analysis *analysis, const struct store_workload *workload,
                             const enum metric *metrics) {
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof *metrics);
    for (; *metrics != METRIC_COUNT; metrics++)
        if (is_measured(analysis, workload, *metrics))
            g_array_append_vals(shown, metrics, 1);
    struct table *table = table_new(2);
    table_add_texts(table, (const char *[]){workload ? "Heap" : "Workload", "Collector", NULL});
    ARRAY_EACH(enum metric, metric, shown)
        table_add(table, heading_of(analysis, *metric));
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios) {
        const char *title = workload ? scenario->heap->label : analysis_title(scenario);
        bool is_titled = false;
        for (size_t c = 0; shown->len && is_of(scenario, workload) && c < analysis->configurations;
             c++) {
            if (!analysis_is_listed(analysis, scenario, c))
                continue;
            bool apart = analysis_has_own_heap(analysis, c);
            const char *own = workload ? "its own" : scenario->workload->name;
            table_row(table);
            table_add_text(table, apart ? own : is_titled ? "" : title);
            table_add(table, tables_name(&analysis->looks[c]));
            add_metrics(table, &scenario->cells[c], shown);
            is_titled = !apart;
        }
    }
    return table;
}

static int64_t minimum_of(const struct store_workload *workload, const char *configuration) {
    for (size_t i = 0; i < workload->minimum_count; i++)
        if (g_str_equal(workload->minimums[i].configuration, configuration))
            return workload->minimums[i].bytes;
    return 0;
}

struct table *tables_minimum_heaps(const struct analysis *analysis) {
    const struct store_workload *workloads = analysis->experiment->workloads;
    size_t count = analysis->experiment->workload_count;
    struct table *table = table_new(1);
    table_add_text(table, "Minimum heap");
    for (size_t w = 0; w < count; w++)
        table_add_text(table, workloads[w].name);
    for (const struct look *look = analysis->looks;
         look < analysis->looks + analysis->configurations; look++) {
        size_t unknown = 0;
        while (unknown < count && minimum_of(&workloads[unknown], look->label) == 0)
            unknown++;
        if (unknown == count)
            continue;
        table_row(table);
        table_add(table, tables_name(look));
        for (size_t w = 0; w < count; w++) {
            int64_t bytes = minimum_of(&workloads[w], look->label);
            table_add(table,
                      (struct table_cell){megabytes(bytes),
                                          .marked = bytes && bytes == workloads[w].minimum_heap});
        }
    }
    return table;
}

struct table *tables_failures(const struct analysis *analysis) {
    struct table *table = table_new(G_MAXUINT);
    table_add_texts(table, (const char *[]){"Failed", "Collector", "Runs", "Cause", NULL});
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios) {
        const struct store_workload *workload = scenario->workload;
        if (*workload->failure && scenario->heap == workload->heaps) {
            table_row(table);
            table_add_texts(table, (const char *[]){workload->name, "", "minimum heap",
                                                    phrase_shorten(workload->failure, 400), NULL});
        }
        for (size_t c = 0; c < analysis->configurations; c++) {
            const struct cell *cell = &scenario->cells[c];
            if (!cell->failure || !analysis_is_listed(analysis, scenario, c))
                continue;
            const char *message = cell->failure->message;
            bool plain = !*message || cell->failure->status == STORE_OUT_OF_MEMORY;
            table_row(table);
            table_add_text(table, analysis_has_own_heap(analysis, c) ? workload->name
                                                                     : analysis_title(scenario));
            table_add(table, tables_name(&analysis->looks[c]));
            table_add_text(table,
                           phrase("%zu of %zu", cell->failed, cell->failed + cell->finished));
            table_add_text(table, plain ? analysis_excuse(cell)
                                        : phrase("%s: %s", analysis_excuse(cell),
                                                 phrase_shorten(message, 300)));
        }
    }
    return table;
}

// ---- How the experiment was made

static const char *command_of(char *const *words) {
    g_autofree char *line = words_quote(words);
    return phrase("%s", line);
}

struct table *tables_provenance(const struct store_experiment *experiment) {
    const struct store_provenance *origin = &experiment->provenance;
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    for (size_t i = 0; i < experiment->run_count; i++)
        if (!g_ptr_array_find_with_equal_func(hosts, experiment->runs[i].host, g_str_equal, NULL))
            g_ptr_array_add(hosts, experiment->runs[i].host);
    g_auto(GStrv) environment = environment_of_runs(experiment);
    const char *const rows[][2] = {
        {"Experiment", experiment->name},
        {"Command", origin->command_line},
        {"Date", origin->date},
        {"gclab", phrase("%s, commit %s", origin->version, origin->commit)},
        {"Class library", origin->jdk},
        {"Machine", phrase("%s: %s, %s, %s GB, %s", origin->host, origin->cpu,
                           phrase_count((size_t)origin->cores, "core"),
                           phrase_number((double)origin->memory_bytes / 0x1p30), origin->system)},
        {"Environment", *environment ? command_of(environment) : "not recorded"},
        {"Runs made on", phrase_list(hosts, 20)},
    };
    struct table *table = table_new(G_MAXUINT);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (i > 0)
            table_row(table);
        table_add_texts(table, (const char *[]){rows[i][0], rows[i][1], NULL});
    }
    return table;
}

struct table *tables_configurations(const struct analysis *analysis) {
    struct table *table = table_new(G_MAXUINT);
    table_add_texts(table, (const char *[]){"Collector", "What ran", NULL});
    for (size_t c = 0; c < analysis->configurations; c++) {
        const struct store_configuration *configuration = &analysis->experiment->configurations[c];
        table_row(table);
        table_add(table, tables_name(&analysis->looks[c]));
        table_add(table, (struct table_cell){configuration->description,
                                             .detail = command_of(configuration->options)});
    }
    return table;
}

struct table *tables_workloads(const struct store_experiment *experiment) {
    struct table *table = table_new(G_MAXUINT);
    table_add_texts(table, (const char *[]){"Workload", "Arguments and heaps", NULL});
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        g_autoptr(GPtrArray) heaps = g_ptr_array_new();
        for (const struct store_heap *heap = workload->heaps;
             heap < workload->heaps + workload->heap_count; heap++)
            g_ptr_array_add(heaps, (void *)(heap->factor > 0 ? phrase("%s = %s", heap->label,
                                                                      megabytes(heap->bytes))
                                                             : heap->label));
        table_row(table);
        table_add_text(table, workload->name);
        table_add(table, (struct table_cell){command_of(workload->arguments),
                                             .detail = phrase_list(heaps, G_MAXUINT)});
    }
    return table;
}
