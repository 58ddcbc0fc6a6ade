#include "report/commands.h"

#include "log/rotation.h"
#include "report/logs.h"
#include "report/report.h"
#include "report/trace.h"
#include "support/error.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool check_trace(const char *trace, char *const *paths, GError **error) {
    struct stat target, log;
    for (; *paths && stat(trace, &target) == 0; paths++)
        if (stat(*paths, &log) == 0 && log.st_dev == target.st_dev && log.st_ino == target.st_ino)
            return error_set(error, "--trace would overwrite the log %s", *paths);
    // As in `--trace a.log b.log`, where the option was taken for a flag.
    return stat(trace, &target) != 0 || !S_ISREG(target.st_mode) ||
           g_str_has_suffix(trace, ".json") ||
           error_set(error, "--trace would overwrite %s; give it a name that ends in .json", trace);
}

int log_command(int argc, char **argv) {
    gboolean as_json = false;
    g_autofree char *output = NULL;
    g_autofree char *trace = NULL;
    g_auto(GStrv) paths = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON object instead of tables",
         NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write report.html, plots and summary.csv in this folder", "DIR"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Write a Chrome trace, for Perfetto",
         "FILE.json"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, "FILE..."},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Summarises and plots GC logs: gclab's, and HotSpot's "
                                          "from JDK 8 on. Several logs are compared\n"
                                          "side by side, and the files of a rotated one are "
                                          "joined. A FILE may be packed; - is standard input.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) logs = NULL;
    bool done = g_option_context_parse(context, &argc, &argv, &error) &&
                (paths || error_set(&error, "name a log: gclab log FILE...")) &&
                (!output || report_check_output(output, &error)) &&
                (!trace || check_trace(trace, paths, &error));
    if (done)
        logs = rotation_read(paths, &error);
    done = logs && (!trace || trace_write(logs, trace, &error)) &&
           logs_report(logs, as_json, output, &error);
    return done ? EXIT_SUCCESS : error_report(error);
}
