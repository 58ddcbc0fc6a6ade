// gclab report A B: the ratio of each figure in B to the same in A.
#include "report/report.h"

#include "draw/page.h"
#include "draw/phrase.h"
#include "draw/quote.h"
#include "report/exports.h"
#include "report/findings.h"
#include "report/tables.h"
#include "support/error.h"
#include "support/files.h"

#include <math.h>
#include <stdio.h>

static const enum metric metrics[] = {METRIC_WALL,      METRIC_CPU,         METRIC_TOTAL_PAUSE,
                                      METRIC_MAX_PAUSE, METRIC_LATENCY_P99, METRIC_PEAK_RSS};

// The same workload, heap and configuration in both experiments.
struct pair {
    const struct scenario *scenario, *earlier_scenario;
    size_t configuration; // The later experiment's.
    const struct cell *before, *after;
};

struct comparison {
    const struct analysis *before, *after;
    GArray *pairs;
    GArray *metrics; // Those that some pair has.
};

// ---- Matching

static const struct scenario *find_scenario(const struct analysis *analysis,
                                            const struct scenario *like) {
    ARRAY_EACH(const struct scenario, scenario, analysis->scenarios)
        if (g_str_equal(scenario->workload->name, like->workload->name) &&
            (g_str_equal(scenario->heap->label, like->heap->label) ||
             (!like->heap->factor && !scenario->heap->factor &&
              scenario->heap->bytes == like->heap->bytes)))
            return scenario;
    return NULL;
}

// Two experiments of one configuration each are compared whatever those are called.
static void find_pairs(struct comparison *comparison) {
    const struct analysis *before = comparison->before, *after = comparison->after;
    bool lone = before->configurations == 1 && after->configurations == 1;
    ARRAY_EACH(const struct scenario, scenario, after->scenarios) {
        const struct scenario *earlier = find_scenario(before, scenario);
        for (size_t c = 0; earlier && c < after->configurations; c++)
            for (size_t old = 0; old < before->configurations; old++) {
                struct pair pair = {scenario, earlier, c, &earlier->cells[old],
                                    &scenario->cells[c]};
                if ((lone || g_str_equal(before->looks[old].label, after->looks[c].label)) &&
                    pair.before->finished + pair.before->failed > 0 &&
                    pair.after->finished + pair.after->failed > 0)
                    g_array_append_val(comparison->pairs, pair);
            }
    }
}

static struct estimate ratio_of(const struct pair *pair, enum metric metric) {
    return estimate_ratio(&pair->after->figures[metric], &pair->before->figures[metric]);
}

// Over the configuration's pairs of one workload or, with NULL, of all.
static struct estimate mean_ratio(const struct comparison *comparison, size_t configuration,
                                  const struct store_workload *workload, enum metric metric) {
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    g_autoptr(GPtrArray) bottoms = g_ptr_array_new();
    ARRAY_EACH(const struct pair, pair, comparison->pairs)
        if (pair->configuration == configuration && ratio_of(pair, metric).value > 0 &&
            (!workload || pair->scenario->workload == workload)) {
            g_ptr_array_add(tops, (void *)&pair->after->figures[metric]);
            g_ptr_array_add(bottoms, (void *)&pair->before->figures[metric]);
        }
    return estimate_geomean((const struct estimate **)tops->pdata,
                            (const struct estimate **)bottoms->pdata, tops->len);
}

static void find_metrics(struct comparison *comparison) {
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        bool measured = false;
        ARRAY_EACH(const struct pair, pair, comparison->pairs)
            measured |= !isnan(ratio_of(pair, metrics[m]).value);
        if (measured || metrics[m] == METRIC_WALL)
            g_array_append_val(comparison->metrics, metrics[m]);
    }
}

// ---- Tables

static const char *percent(double ratio) {
    double change = 100 * (ratio - 1);
    return phrase("%+.*f%%", fabs(change) < 9.95, change);
}

static struct table_cell change_cell(struct estimate ratio) {
    bool significant = estimate_is_significant(ratio);
    if (isnan(ratio.value))
        return (struct table_cell){.text = "–"};
    return (struct table_cell){
        phrase("%s%s", percent(ratio.value), significant ? "*" : " "),
        isnan(ratio.low) ? NULL : phrase("(%s, %s)", percent(ratio.low), percent(ratio.high)),
        .marked = significant};
}

static struct table *begin_table(const struct comparison *comparison, bool by_scenario) {
    struct table *table = table_new(1 + by_scenario);
    if (by_scenario)
        table_add_text(table, "Workload");
    table_add_text(table, "Collector");
    ARRAY_EACH(enum metric, metric, comparison->metrics)
        table_add_text(table, metric_names[*metric].title);
    return table;
}

static struct table *summary_table(const struct comparison *comparison, bool with_intervals) {
    struct table *table = begin_table(comparison, false);
    for (size_t c = 0; c < comparison->after->configurations; c++) {
        if (isnan(mean_ratio(comparison, c, NULL, METRIC_WALL).value))
            continue;
        table_row(table);
        table_add(table, tables_name(&comparison->after->looks[c]));
        ARRAY_EACH(enum metric, metric, comparison->metrics) {
            struct table_cell cell = change_cell(mean_ratio(comparison, c, NULL, *metric));
            cell.detail = with_intervals || *metric == METRIC_WALL ? cell.detail : NULL;
            table_add(table, cell);
        }
    }
    return table;
}

static const char *outcome_of(const struct cell *cell) {
    return analysis_is_complete(cell) ? "ok" : analysis_excuse(cell);
}

static struct table *detail_table(const struct comparison *comparison) {
    struct table *table = begin_table(comparison, true);
    ARRAY_EACH(const struct pair, pair, comparison->pairs) {
        table_row(table);
        table_add_text(table, analysis_title(pair->scenario));
        table_add(table, tables_name(&comparison->after->looks[pair->configuration]));
        if (pair->before->failed + pair->after->failed > 0)
            table_add(table,
                      (struct table_cell){outcome_of(pair->after),
                                          .detail = phrase("was %s", outcome_of(pair->before))});
        else
            ARRAY_EACH(enum metric, metric, comparison->metrics)
                table_add(table, change_cell(ratio_of(pair, *metric)));
    }
    return table;
}

static bool write_csv(const struct comparison *comparison, const char *output, GError **error) {
    g_autoptr(GString) out = g_string_new("workload,heap,configuration,metric,before,before_low,"
                                          "before_high,after,after_low,after_high,ratio,ratio_low,"
                                          "ratio_high,significant\n");
    ARRAY_EACH(const struct pair, pair, comparison->pairs)
        ARRAY_EACH(enum metric, metric, comparison->metrics) {
            const char *texts[] = {pair->scenario->workload->name, pair->scenario->heap->label,
                                   comparison->after->looks[pair->configuration].label};
            for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
                quote_csv(out, texts[i]);
                g_string_append_c(out, ',');
            }
            g_string_append(out, metric_names[*metric].key);
            exports_append_estimate(out, pair->before->figures[*metric]);
            exports_append_estimate(out, pair->after->figures[*metric]);
            exports_append_estimate(out, ratio_of(pair, *metric));
            g_string_append(out, estimate_is_significant(ratio_of(pair, *metric)) ? ",true\n"
                                                                                  : ",false\n");
        }
    return files_write_in(output, "changes.csv", out->str, error);
}

// ---- Findings

static const char *describe_changes(const struct comparison *comparison, bool better) {
    const char *text = "";
    for (size_t c = 0; c < comparison->after->configurations; c++) {
        g_autoptr(GPtrArray) changes = g_ptr_array_new();
        ARRAY_EACH(enum metric, metric, comparison->metrics) {
            struct estimate ratio = mean_ratio(comparison, c, NULL, *metric);
            if (estimate_is_significant(ratio) && (ratio.value < 1) == better)
                g_ptr_array_add(changes, (void *)phrase("%s %s", metric_names[*metric].title,
                                                        percent(ratio.value)));
        }
        if (changes->len > 0)
            text = phrase("%s %s: %s.", text, comparison->after->looks[c].label,
                          phrase_list(changes, 6));
    }
    return *text ? text : "Nothing significant in the means.";
}

// A change in one workload can vanish in the mean of all.
static const char *describe_cases(const struct comparison *comparison) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    ARRAY_EACH(const struct pair, pair, comparison->pairs) {
        struct estimate ratio = ratio_of(pair, METRIC_WALL);
        if (estimate_is_significant(ratio) && comparison->after->scenarios->len > 1)
            g_ptr_array_add(cases,
                            (void *)phrase("%s on %s (%s)", analysis_title(pair->scenario),
                                           comparison->after->looks[pair->configuration].label,
                                           percent(ratio.value)));
    }
    return cases->len ? phrase("Wall time changed significantly for %s.", phrase_list(cases, 10))
                      : "";
}

static const char *describe_outcomes(const struct comparison *comparison) {
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    ARRAY_EACH(const struct pair, pair, comparison->pairs)
        if (!g_str_equal(outcome_of(pair->before), outcome_of(pair->after)))
            g_ptr_array_add(changes,
                            (void *)phrase("%s on %s went from %s to %s",
                                           analysis_title(pair->scenario),
                                           comparison->after->looks[pair->configuration].label,
                                           outcome_of(pair->before), outcome_of(pair->after)));
    return changes->len ? phrase("%s.", phrase_list(changes, 6)) : "";
}

static const char *describe_chance(const struct comparison *comparison) {
    size_t tests = 0, significant = 0;
    ARRAY_EACH(const struct pair, pair, comparison->pairs)
        ARRAY_EACH(enum metric, metric, comparison->metrics) {
            tests += !isnan(ratio_of(pair, *metric).low);
            significant += estimate_is_significant(ratio_of(pair, *metric));
        }
    return tests
               ? phrase("%zu of the %zu single figures changed significantly. With no true change, "
                        "one in twenty would.",
                        significant, tests)
               : "Nothing can be called significant: that takes two invocations or more in each "
                 "experiment.";
}

static const char *describe_differences(const struct comparison *comparison) {
    const struct store_provenance *before = &comparison->before->experiment->provenance;
    const struct store_provenance *after = &comparison->after->experiment->provenance;
    bool same_heaps = true, same_arguments = true;
    ARRAY_EACH(const struct pair, pair, comparison->pairs) {
        same_heaps &= pair->scenario->heap->bytes == pair->earlier_scenario->heap->bytes;
        same_arguments &= g_strv_equal((const char **)pair->scenario->workload->arguments,
                                       (const char **)pair->earlier_scenario->workload->arguments);
    }
    bool same_machine =
        g_str_equal(before->host, after->host) && g_str_equal(before->cpu, after->cpu);
    return phrase("The two experiments were not interleaved, so a change in the machine's load "
                  "counts as a change too.%s%s%s",
                  same_machine ? "" : " They were made on different machines.",
                  same_heaps ? ""
                             : " The minimum heaps differ, so the same factor is another size.",
                  same_arguments ? "" : " Some workloads of one name have different arguments.");
}

// ---- The whole

static struct figure *changes_figure(const struct comparison *comparison, enum metric metric) {
    const struct analysis *after = comparison->after;
    const char *title = metric_names[metric].title;
    struct figure *figure =
        figure_new((struct figure_text){"changes", phrase("change %s", title),
                                        phrase("%s: what changed", title), "After over before", "",
                                        "Left of 1 is better. A filled marker is a significant "
                                        "change: its 95% interval leaves out 1.",
                                        "row; ratio; the ends of its 95% interval"});
    size_t count = after->experiment->workload_count;
    for (size_t w = count == 1; w <= count; w++) {
        const struct store_workload *workload = w ? &after->experiment->workloads[w - 1] : NULL;
        figure_panel(figure, workload ? workload->name : "Geometric mean");
        for (size_t c = 0; c < after->configurations; c++) {
            struct estimate ratio = mean_ratio(comparison, c, workload, metric);
            if (!isnan(ratio.value))
                figure_bar(figure, &after->looks[c], ratio, NULL);
        }
    }
    return figure;
}

static bool write_comparison(const struct comparison *comparison, const char *output,
                             GError **error) {
    const struct store_experiment *before = comparison->before->experiment,
                                  *after = comparison->after->experiment;
    const char *title = phrase("From %s to %s", before->directory, after->directory);
    const char *legend =
        "Changes in geometric means, with 95% intervals. Less is better, and * marks "
        "a significant change";
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    findings_add(findings, "Better", describe_changes(comparison, true));
    findings_add(findings, "Worse", describe_changes(comparison, false));
    findings_add(findings, "Single cases", describe_cases(comparison));
    findings_add(findings, "Failures", describe_outcomes(comparison));
    findings_add(findings, "Chance", describe_chance(comparison));
    findings_add(findings, "Caution", describe_differences(comparison));
    printf("%s:\n\n", legend);
    table_print(summary_table(comparison, false));
    findings_print(findings);

    struct page *page = page_new(output, title, phrase("%s.", legend));
    page_section(page, "Findings");
    ARRAY_EACH(const struct finding, finding, findings)
        page_finding(page, finding->topic, finding->text);
    page_table(page, summary_table(comparison, true));
    page_section(page, "Plots");
    ARRAY_EACH(enum metric, metric, comparison->metrics)
        page_figure(page, changes_figure(comparison, *metric));
    page_section(page, "Every figure");
    page_table(page, detail_table(comparison));
    page_section(page, "Before");
    page_table(page, tables_provenance(before));
    page_section(page, "After");
    page_table(page, tables_provenance(after));
    if (!page_finish(page, error) || !write_csv(comparison, output, error))
        return false;
    printf("\nWrote %s/report.html, with changes.csv and plots/ beside it.\n", output);
    return true;
}

static bool compare(const struct analysis *before, const struct analysis *after, const char *output,
                    GError **error) {
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
    g_autoptr(GArray) measured = g_array_new(FALSE, FALSE, sizeof(enum metric));
    struct comparison comparison = {before, after, pairs, measured};
    find_pairs(&comparison);
    find_metrics(&comparison);
    if (pairs->len == 0)
        return error_set(error, "%s and %s have no runs of the same workload, heap and collector",
                         before->experiment->directory, after->experiment->directory);
    return report_check_output(output, error) && write_comparison(&comparison, output, error);
}

bool report_changes(const char *before, const char *after, const char *output, GError **error) {
    g_autofree char *whole_path = g_canonicalize_filename(before, NULL);
    g_autofree char *name = g_path_get_basename(whole_path);
    g_autofree char *usual = g_build_filename(after, phrase("against-%s", name), NULL);
    struct analysis *first = analysis_load(before, error);
    struct analysis *second = first ? analysis_load(after, error) : NULL;
    bool compared = second && compare(first, second, output ? output : usual, error);
    analysis_free(first);
    analysis_free(second);
    return compared;
}
