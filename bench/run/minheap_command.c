// gclab minheap: prints a line of workload, collector and minimum heap for each pair.
#include "run/commands.h"

#include "plan/plan.h"
#include "run/arguments.h"
#include "run/minheap.h"
#include "run/progress.h"
#include "run/rehearsal.h"
#include "support/error.h"
#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>

static void print_minimums(const struct store_workload *workload) {
    progress_erase();
    for (size_t i = 0; i < workload->minimum_count; i++) {
        g_autofree char *size = words_size(workload->minimums[i].bytes);
        printf("%-20s %-24s %7s\n", workload->name, workload->minimums[i].configuration, size);
    }
    g_auto(GStrv) failures = g_strsplit(workload->failure, "\n", -1);
    for (char **failure = failures; *failure; failure++)
        printf("%-20s %s\n", workload->name, *failure);
    fflush(stdout);
}

static bool find_all(const struct store_experiment *experiment, GError **error) {
    size_t missing = 0;
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        if (!minheap_find(experiment, w, true, error))
            return false;
        print_minimums(workload);
        for (size_t c = 0; c < experiment->configuration_count; c++)
            missing += minheap_applies(&experiment->configurations[c], workload);
        missing -= workload->minimum_count;
    }
    return missing == 0 || error_set(error, "%zu of the searches found no minimum heap", missing);
}

int minheap_command(int argc, char **argv) {
    struct arguments arguments = {0};
    struct store_experiment *experiment = NULL;
    g_autoptr(GError) error = NULL;
    if (arguments_parse(argc, argv, false, &arguments, &error))
        experiment =
            plan_experiment(arguments.request.suite, arguments.request.command_line, &error);
    bool done = experiment && rehearsal_run(experiment, &error) && find_all(experiment, &error);
    store_free(experiment);
    arguments_clear(&arguments);
    return done ? EXIT_SUCCESS : error_report(error);
}
