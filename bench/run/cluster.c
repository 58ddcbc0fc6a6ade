#include "run/cluster.h"

#include "run/jobs.h"
#include "run/progress.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"

#include <stdio.h>
#include <string.h>

// All of a job's command but its number.
static char *job_prefix(const char *directory) {
    g_autofree char *gclab = paths_gclab();
    return words_quote((char *[]){gclab, "job", (char *)directory, NULL});
}

bool cluster_print_jobs(const struct store_experiment *experiment, const GArray *numbers,
                        GError **error) {
    g_autofree char *directory = g_canonicalize_filename(experiment->directory, NULL);
    g_autofree char *command = job_prefix(directory);
    // A scheduler would take what follows the break for a command of its own.
    if (strchr(command, '\n'))
        return error_set(error, "--plan cannot put a path with a line break on one line: %s",
                         command);
    for (guint i = 0; i < numbers->len; i++)
        printf("%s %zu\n", command, g_array_index(numbers, size_t, i));
    return true;
}

// ---- Waiting for a scheduler

struct watch {
    const struct store_experiment *experiment;
    const GArray *numbers;
    GAsyncQueue *ended; // Gets an item when the scheduler has.
};

// A scheduler's pace is all that is known of its hosts and its queue. The watch rests for far
// longer than it looks, since this host may be running a job.
static void *watch_jobs(void *pointer) {
    const struct watch *watch = pointer;
    g_autoptr(GArray) left = g_array_copy((GArray *)watch->numbers);
    gint64 began = g_get_monotonic_time(), now, rest;
    double expected = -1; // The whole time, at the pace when a job last came back.
    do {
        guint waiting = left->len;
        now = g_get_monotonic_time();
        for (guint i = left->len; i-- > 0;)
            if (jobs_is_finished(watch->experiment, g_array_index(left, size_t, i)))
                g_array_remove_index_fast(left, i);
        size_t total = watch->numbers->len, done = total - left->len;
        double elapsed = (double)(now - began) / G_USEC_PER_SEC;
        if (left->len < waiting)
            expected = elapsed * (double)total / (double)done;
        progress_bar(done, total, done ? MAX(0, expected - elapsed) : -1, "jobs on the cluster");
        rest = MAX(G_USEC_PER_SEC, 1000 * (g_get_monotonic_time() - now));
    } while (!g_async_queue_timeout_pop(watch->ended, rest));
    return NULL;
}

static bool run_scheduler(const struct store_experiment *experiment, const GArray *numbers,
                          char *const *command, GError **error) {
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    struct watch watch = {experiment, numbers, ended};
    GThread *watcher = g_thread_new("watch", watch_jobs, &watch);
    bool ran = tool_run(experiment->directory, command, error);
    g_async_queue_push(ended, &watch);
    g_thread_join(watcher);
    progress_erase();
    return ran;
}

// ---- The schedulers

// The plan is copied to a scratch folder and each job's runs are copied back, so the hosts need
// share no file system. parallel does not quote every path that it is given, so none is the user's
// text.
bool cluster_run_parallel(const struct store_experiment *experiment, const GArray *numbers,
                          const char *logins, GError **error) {
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, (char *[]){"parallel", "--null", "--jobs", "1", "--line-buffer",
                                      "--sshlogin", (char *)logins, "--workdir", "...",
                                      "--transferfile", "experiment.json", "--return", "runs/{2}",
                                      "--cleanup", "--rsync-opts", "-rR --delay-updates", NULL});
    g_autofree char *gclab = paths_gclab();
    // When this host is the only one, parallel copies nothing.
    g_autofree char *directory = g_canonicalize_filename(experiment->directory, NULL);
    words_add_all(command,
                  (char *[]){"[ -e experiment.json ] || cd {3}; exec {1} job --quiet . {2}",
                             ":::", gclab, ":::", NULL});
    for (guint i = 0; i < numbers->len; i++)
        words_add(command, "%zu", g_array_index(numbers, size_t, i));
    words_add_all(command, (char *[]){":::", directory, NULL});
    return run_scheduler(experiment, numbers, (char **)command->pdata, error);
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

// A job has its node to itself, since a neighbour would disturb its times. --exclusive grants
// only the processors; --mem=0 grants the memory.
bool cluster_run_slurm(const struct store_experiment *experiment, const GArray *numbers,
                       GError **error) {
    g_autofree char *logs = g_build_filename(experiment->directory, "slurm", NULL);
    g_autofree char *ranges = ranges_of(numbers);
    g_autofree char *job = job_prefix(".");
    // Slurm's own --output would expand a % in the folder's name.
    g_autofree char *script =
        g_strconcat(job, " $SLURM_ARRAY_TASK_ID >slurm/$SLURM_ARRAY_TASK_ID.out 2>&1", NULL);
    char *command[] = {
        "sbatch",  "--wait", "--exclusive",        "--mem=0", "--nodes=1", "--job-name=gclab",
        "--array", ranges,   "--output=/dev/null", "--wrap",  script,      NULL};
    progress_note("Waiting for %u Slurm jobs, whose output goes to %s.", numbers->len, logs);
    return files_make_folder(logs, error) && run_scheduler(experiment, numbers, command, error);
}
