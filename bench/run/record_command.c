// gclab record: runs a Java program, and writes what it does to its heap to a trace.
#include "run/commands.h"

#include "plan/traces.h"
#include "support/error.h"

#include <stdlib.h>

static bool record(int argc, char **argv, GError **error) {
    int own = 0;
    while (own < argc && !g_str_equal(argv[own], "--"))
        own++;
    char **java = argv + MIN(own + 1, argc);
    g_autofree char *path = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Where the trace goes", "FILE"}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("-o FILE -- JAVA-ARGS");
    g_option_context_set_summary(context, "Records what a Java program does to its heap. "
                                          "`gclab run FILE` replays it.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autofree char **rest = g_memdup2(argv, (own + 1) * sizeof *argv);
    if (!g_option_context_parse(context, &own, &rest, error))
        return false;
    if (own != 1 || !path || !*path || !*java)
        return error_set(error, "name a trace and a Java program, as in "
                                "`gclab record -o app.trace -- -cp app.jar Main`");
    return traces_record(path, java, error);
}

int record_command(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    return record(argc, argv, &error) ? EXIT_SUCCESS : error_report(error);
}
