#include "run/arguments.h"

#include "plan/java_arguments.h"
#include "plan/suite_file.h"
#include "support/error.h"
#include "support/words.h"

#include <string.h>

// Most options are a suite's keys. They are collected as pairs of key and value, and set once the
// suite has been read.
static gboolean note_key(const char *option, const char *value, void *pairs,
                         G_GNUC_UNUSED GError **error) {
    bool negated = g_str_has_prefix(option, "--no-");
    words_add(pairs, "%s", option + strlen(negated ? "--no-" : "--"));
    words_add(pairs, "%s", value ?: negated ? "no" : "yes");
    return true;
}

// clang-format off
#define KEY(name, placeholder, help) \
    {name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, note_key, help, placeholder}
#define FLAG(name, help) {name, 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, note_key, help, NULL}

static const GOptionEntry common_options[] = {
    KEY("gc", "LIST", "Collectors: NAME, FILE.so, hotspot:NAME, bdwgc, malloc"),
    KEY("workloads", "LIST", "Only these of the suite's workloads; * and ? match"),
    KEY("options", "OPTIONS", "More options for the VM or the collector"),
    KEY("sweep", "OPTION=LIST", "One configuration for each value, as in -Xmn=4m,8m"),
    KEY("timeout", "SECONDS", "The time limit of one run"),
    KEY("jdk", "DIR", "The JDK of the hotspot: peers"),
    KEY("env", "NAME[=VALUE]", "Add a variable to the clean environment of the runs"),
    FLAG("compile", "Let both VMs compile, as they do by default"),
    FLAG("no-compile", "Make both VMs interpret"),
    FLAG("expect-oom", "Accept an OutOfMemoryError that the program recovers from"),
    FLAG("no-compare", "Accept output that differs from run to run"),
    {0},
};

static const GOptionEntry run_options[] = {
    KEY("heap", "LIST", "Sizes (64m) or multiples of the minimum heap (1.5x)"),
    KEY("invocations", "N", "Processes for each workload, collector and heap"),
    KEY("counters", "LIST", "Count perf events, such as cycles,cache-misses"),
    KEY("baseline", "NAME", "Normalise the report to this configuration"),
    FLAG("inspect", "Add untimed runs for heap maps and lifetime profiles"),
    FLAG("no-inspect", "Leave those out"),
    FLAG("each-minheap", "Find each collector's minimum heap, not just the smallest"),
    {0},
};

static GOptionContext *new_context(bool for_run, struct arguments *arguments, GPtrArray *pairs) {
    struct experiment_request *request = &arguments->request;
    const GOptionEntry place_options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->directory,
         "Where the experiment goes; by default results/NAME", "DIR"},
        {"sshlogin", 0, 0, G_OPTION_ARG_FILENAME, &request->logins,
         "Run the jobs on these hosts, with GNU parallel", "LIST"},
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &request->slurm,
         "Run the jobs as a Slurm job array", NULL},
        {"plan", 0, 0, G_OPTION_ARG_NONE, &request->plan_only,
         "Print the unfinished jobs' commands, and run none", NULL},
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &arguments->no_report,
         "Only store the runs; gclab report can follow later", NULL},
        {0},
    };
    // clang-format on
    GOptionContext *context = g_option_context_new("(SUITE | TRACE | -- JAVA-ARGS)");
    g_option_context_set_summary(
        context, for_run
                     ? "Runs an experiment and reports on it. The same command resumes one "
                       "that was cut short."
                     : "Finds the smallest heap in which each workload runs on each collector.");
    g_option_context_set_description(
        context, "SUITE is a suite file or the name of a bundled one, such as quick. TRACE comes "
                 "from\n`gclab record`. JAVA-ARGS is what you would give java: -cp app.jar Main.\n"
                 "A LIST is separated by commas.\n");
    GOptionGroup *group = g_option_group_new("main", "", "", pairs, NULL);
    g_option_group_add_entries(group, common_options);
    if (for_run) {
        g_option_group_add_entries(group, run_options);
        g_option_group_add_entries(group, place_options);
    }
    g_option_context_set_main_group(context, group);
    return context;
}

static struct suite *suite_for_program(char **java, GError **error) {
    const char *program = java[java_arguments_main(java)];
    if (!program && (!*java || java[g_strv_length(java) - 1][0] != '@')) {
        error_set(error, "the arguments after -- name no main class and no jar");
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(program ?: "program");
    if (g_str_has_suffix(name, ".jar"))
        *strrchr(name, '.') = '\0';
    struct suite *suite = suite_new(name, ".");
    suite_add_workload(suite, name, NULL)->arguments = g_strdupv(java);
    return suite;
}

static bool apply(struct suite *suite, const char *key, const char *value, GError **error) {
    if (g_str_equal(key, "workloads"))
        return suite_select_workloads(suite, value, error);
    for (guint i = 0; g_str_equal(key, "heap") && i < suite->workloads->len; i++)
        g_array_set_size(((struct suite_workload *)suite->workloads->pdata[i])->heaps, 0);
    return suite_set(suite, key, value, error);
}

static bool apply_all(struct suite *suite, char **pairs, GError **error) {
    for (char **pair = pairs; *pair; pair += 2) {
        for (char **earlier = pairs; earlier < pair; earlier += 2)
            if (g_str_equal(*earlier, *pair) && !suite_key_repeats(*pair))
                return error_set(error, "--%s is given twice; a list takes commas", *pair);
        if (!apply(suite, pair[0], pair[1], error)) {
            g_prefix_error(error, "--%s: ", pair[0]);
            return false;
        }
    }
    return true;
}

bool arguments_parse(int argc, char **argv, bool for_run, struct arguments *arguments,
                     GError **error) {
    struct experiment_request *request = &arguments->request;
    g_autofree char *quoted = words_quote(argv);
    request->command_line = g_strconcat("gclab ", quoted, NULL);
    int own = 0;
    while (own < argc && !g_str_equal(argv[own], "--"))
        own++;
    char **java = own < argc ? argv + own + 1 : NULL;
    g_autofree char **rest = g_memdup2(argv, (own + 1) * sizeof *argv);
    g_autoptr(GPtrArray) pairs = words_new();
    g_autoptr(GOptionContext) context = new_context(for_run, arguments, pairs);
    if (!g_option_context_parse(context, &own, &rest, error))
        return false;
    if (own != (java ? 1 : 2))
        return error_set(error, "name one suite, or a Java program after --; see `%s --help`",
                         g_get_prgname());
    if (request->slurm + request->plan_only + (request->logins != NULL) > 1)
        return error_set(error, "choose one of --sshlogin, --slurm and --plan");
    request->suite = java ? suite_for_program(java, error) : suite_file_read(rest[1], error);
    if (request->suite && !request->directory)
        request->directory = g_build_filename("results", request->suite->name, NULL);
    return request->suite && apply_all(request->suite, (char **)pairs->pdata, error);
}

void arguments_clear(struct arguments *arguments) {
    struct experiment_request *request = &arguments->request;
    suite_free(request->suite);
    g_free(request->command_line);
    g_free(request->directory);
    g_free(request->logins);
}
