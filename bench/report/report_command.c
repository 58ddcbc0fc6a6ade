#include "report/commands.h"

#include "report/report.h"
#include "support/error.h"

#include <stdlib.h>

int report_command(int argc, char **argv) {
    g_autofree char *output = NULL;
    g_autofree char *heap = NULL;
    g_autofree char *baseline = NULL;
    g_auto(GStrv) folders = NULL;
    const GOptionEntry options[] = {
        {"heap", 0, 0, G_OPTION_ARG_FILENAME, &heap,
         "The heap of the plots that show just one, such as 2x", "SIZE"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "Normalise tables and plots to this configuration", "NAME"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the report in this folder",
         "DIR"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, NULL, "(DIR | A B)"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context,
        "Writes DIR/report.html, with its plots, CSV files and LaTeX tables, from the experiment "
        "in DIR.\n"
        "Given two experiments, says what has changed significantly from A to B, in B/against-A.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return error_report(error);
    guint count = folders ? g_strv_length(folders) : 0;
    bool done;
    if (count == 1)
        done = report_experiment(
            folders[0],
            (struct report_options){.output = output, .heap = heap, .baseline = baseline}, &error);
    else if (count == 2 && !heap && !baseline)
        done = report_changes(folders[0], folders[1], output, &error);
    else if (count == 2)
        done = error_set(
            &error, "--heap and --baseline are for one experiment, not for a comparison of two");
    else
        done = error_set(&error,
                         "name the folder of an experiment, or two to compare: gclab report DIR");
    return done ? EXIT_SUCCESS : error_report(error);
}
