// make bench: measures gclab against its peers and prints a Markdown table.
#include "plan/hotspot.h"
#include "plan/provenance.h"
#include "run/progress.h"
#include "speed/figures.h"
#include "speed/reporting.h"
#include "speed/studies.h"
#include "support/error.h"
#include "support/files.h"
#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>

// The extra rows run only if they are named, as they would take the whole past half an hour.
#define USUAL_ROWS                                                                                 \
    "warm", "cold", "start-up", "stores", "mutator", "minheap", "whole", "generational",           \
        "parallel", "g1", "native"
static const char *const usual_rows[] = {USUAL_ROWS, NULL};
static const char *const all_rows[] = {USUAL_ROWS,    "shenandoah", "lxr", "scale",
                                       "interpreter", "report",     NULL};

static bool measure_minimums(const struct studies *studies, struct scores *table, GError **error) {
    struct store_experiment *plans[2];
    if (!studies_minimums(studies, plans, error))
        return false;
    figures_of_minimums(table, plans[0], plans[1]);
    store_free(plans[0]);
    store_free(plans[1]);
    return true;
}

static bool measure(const struct studies *studies, const char *row, struct scores *table,
                    GError **error) {
    if (g_str_equal(row, "minheap"))
        return measure_minimums(studies, table, error);
    bool reporting = g_str_equal(row, "report");
    struct analysis *study = studies_run(studies, reporting ? "native" : row, error);
    if (!study)
        return false;
    if (!reporting)
        figures_of_study(table, study);
    bool measured = !reporting || reporting_measure(table, study, studies->directory, error);
    analysis_free(study);
    return measured;
}

static char *describe(const struct studies *studies) {
    static struct store_provenance here;
    if (!here.version)
        provenance_record(&here, studies->command_line);
    g_autofree char *peer = hotspot_version(studies->peer ?: hotspot_default_jdk());
    return g_strdup_printf(
        "gclab %s on the class library of JDK %s against HotSpot %s, on %" G_GINT64_FORMAT
        " cores of %s%s%s.\n",
        here.commit, here.jdk, peer, here.cores, here.cpu,
        studies->workloads ? ", with just the workloads " : "", studies->workloads ?: "");
}

// A row that fails is noted and the rest go on. The files are whole after each row.
static bool measure_all(const struct studies *studies, const char *const *rows, GError **error) {
    struct scores table = scores_new();
    g_autofree char *heading = describe(studies);
    g_autofree char *text = NULL;
    bool saved = true, whole = true;
    for (const char *const *row = rows; saved && *row; row++) {
        g_autoptr(GError) failure = NULL;
        gint64 start = g_get_monotonic_time();
        gsize shown = table.rows->len;
        if (!measure(studies, *row, &table, &failure)) {
            g_string_append_printf(table.notes, "- %s was not measured: %s\n", *row,
                                   failure->message);
            whole = false;
        }
        progress_note("%s(%s took %.0f s)", table.rows->str + shown, *row,
                      (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
        g_free(text);
        text = g_strjoin("\n", heading, table.rows->str, table.notes->str, NULL);
        saved = files_write_in(studies->directory, "table.md", text, error) &&
                files_write_in(studies->directory, "details.md", table.details->str, error);
    }
    printf("\n%s", text);
    progress_note("The table is in %s/table.md, and each workload's figures in details.md.",
                  studies->directory);
    scores_clear(&table);
    return saved && (whole || error_set(error, "some rows were not measured"));
}

static bool check_rows(char **rows, GError **error) {
    g_autofree char *known = g_strjoinv(", ", (char **)all_rows);
    for (; *rows; rows++)
        if (!g_strv_contains(all_rows, *rows))
            return error_set(error, "there is no row '%s': choose from %s", *rows, known);
    return true;
}

int main(int argc, char **argv) {
    static struct studies studies;
    studies.command_line = words_quote(argv);
    const GOptionEntry entries[] = {
        {"peer", 0, 0, G_OPTION_ARG_FILENAME, &studies.peer, "HotSpot's JDK", "DIR"},
        {"invocations", 0, 0, G_OPTION_ARG_STRING, &studies.invocations, "In every study", "N"},
        {"workloads", 0, 0, G_OPTION_ARG_STRING, &studies.workloads, "Only these", "LIST"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("SUITE DIR [ROW...]");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (g_option_context_parse(context, &argc, &argv, &error) && argc < 3)
        error_set(&error, "name a suite and a folder");
    if (error || !check_rows(argv + 3, &error))
        return error_report(error);
    studies.suite = argv[1];
    studies.directory = argv[2];
    return measure_all(&studies, argc > 3 ? (const char **)argv + 3 : usual_rows, &error)
               ? EXIT_SUCCESS
               : error_report(error);
}
