#include "run/cluster.h"

#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"

#include <stdio.h>

// All of a job's command but its number.
static char *job_prefix(const char *directory) {
    g_autofree char *gclab = g_build_filename(paths_prefix(), "bin", "gclab", NULL);
    return words_quote((char *[]){gclab, "job", (char *)directory, NULL});
}

void cluster_print_jobs(const struct store_experiment *experiment, const GArray *numbers) {
    g_autofree char *directory = g_canonicalize_filename(experiment->directory, NULL);
    g_autofree char *command = job_prefix(directory);
    for (guint i = 0; i < numbers->len; i++)
        printf("%s %zu\n", command, g_array_index(numbers, size_t, i));
}

// The plan is copied out and each job's folder back, so the hosts need share no file system. Paths
// are relative to the experiment, so that parallel has no user's text to interpret.
bool cluster_run_parallel(const struct store_experiment *experiment, const GArray *numbers,
                          const char *logins, GError **error) {
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, (char *[]){"parallel", "--jobs", "1", "--line-buffer", "--sshlogin",
                                      (char *)logins, "--workdir", ".", "--transferfile",
                                      "experiment.json", "--return", "runs/{}", NULL});
    g_autofree char *job = job_prefix(".");
    words_add(command, "%s {}", job);
    words_add(command, ":::");
    for (guint i = 0; i < numbers->len; i++)
        words_add(command, "%zu", g_array_index(numbers, size_t, i));
    return tool_run(experiment->directory, (char **)command->pdata, error);
}

// "1-3,7-7"
static char *ranges_of(const GArray *numbers) {
    const size_t *number = (const size_t *)numbers->data;
    GString *ranges = g_string_new(NULL);
    for (guint first = 0, last = 0; first < numbers->len; first = ++last) {
        while (last + 1 < numbers->len && number[last + 1] == number[last] + 1)
            last++;
        g_string_append_printf(ranges, "%s%zu-%zu", first ? "," : "", number[first], number[last]);
    }
    return g_string_free(ranges, false);
}

// A job has its node to itself, since a neighbour would disturb its times.
bool cluster_run_slurm(const struct store_experiment *experiment, const GArray *numbers,
                       GError **error) {
    g_autofree char *logs = g_build_filename(experiment->directory, "slurm", NULL);
    g_autofree char *ranges = ranges_of(numbers);
    g_autofree char *job = job_prefix(".");
    g_autofree char *script = g_strconcat(job, " \"$SLURM_ARRAY_TASK_ID\"", NULL);
    char *command[] = {"sbatch",           "--wait",  "--exclusive", "--nodes=1",
                       "--job-name=gclab", "--array", ranges,        "--output=slurm/%a.out",
                       "--wrap",           script,    NULL};
    return files_make_folder(logs, error) && tool_run(experiment->directory, command, error);
}
