// gclab run: carries an experiment out, then reports on it.
#include "run/commands.h"

#include "report/report.h"
#include "run/arguments.h"
#include "run/progress.h"
#include "support/error.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void on_interrupt(int signal_number) {
    static const char text[] = "\ngclab: interrupted; the same command resumes the experiment\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, text, sizeof text - 1);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static bool conclude(const struct arguments *arguments, GError **error) {
    const char *directory = arguments->request.directory;
    return arguments->request.plan_only ||
           ((arguments->no_report ||
             report_experiment(
                 directory,
                 (struct report_options){.baseline = arguments->request.suite->baseline ?: ""},
                 error)) &&
            experiment_check(directory, error));
}

int run_command(int argc, char **argv) {
    if (signal(SIGINT, on_interrupt) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    struct arguments arguments = {0};
    g_autoptr(GError) error = NULL;
    bool done = arguments_parse(argc, argv, true, &arguments, &error) &&
                experiment_run(&arguments.request, &error) && conclude(&arguments, &error);
    arguments_clear(&arguments);
    progress_erase();
    return done ? EXIT_SUCCESS : error_report(error);
}
