// gclab job: what a scheduler runs on each host.
#include "run/commands.h"

#include "run/jobs.h"
#include "support/error.h"

#include <stdlib.h>

static bool run_numbered(const struct store_experiment *experiment, char **texts, bool quiet,
                         GError **error) {
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(size_t));
    for (; *texts; texts++) {
        guint64 number;
        if (!g_ascii_string_to_unsigned(*texts, 10, 1, jobs_count(experiment), &number, NULL))
            return error_set(error, "there is no job '%s': %s has jobs 1 to %zu", *texts,
                             experiment->directory, jobs_count(experiment));
        g_array_append_val(numbers, number);
    }
    return jobs_run(experiment, numbers, quiet, error);
}

int job_command(int argc, char **argv) {
    gboolean quiet = false;
    const GOptionEntry options[] = {
        {"quiet", 0, 0, G_OPTION_ARG_NONE, &quiet, "Show failures, but no progress", NULL}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("DIR NUMBER...");
    g_option_context_set_summary(
        context, "Runs some jobs of the experiment in DIR. `gclab run --plan` lists them.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (g_option_context_parse(context, &argc, &argv, &error) && argc < 3)
        error_set(&error, "name an experiment's folder and a job; see `gclab job --help`");
    struct store_experiment *experiment = error ? NULL : store_load_plan(argv[1], &error);
    bool done = experiment && run_numbered(experiment, argv + 2, quiet, &error);
    store_free(experiment);
    return done ? EXIT_SUCCESS : error_report(error);
}
