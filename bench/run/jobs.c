#include "run/jobs.h"

#include "plan/identity.h"
#include "run/launch.h"
#include "run/progress.h"
#include "support/error.h"
#include "support/files.h"

#include <unistd.h>

struct task {
    struct store_run place;
    bool inspection;
};

size_t jobs_count(const struct store_experiment *experiment) {
    return experiment->invocations * experiment->workload_count;
}

static void add_task(const struct store_experiment *experiment, GArray *tasks, struct task task) {
    const struct store_run *at = &task.place;
    if (store_is_planned(&experiment->workloads[at->workload],
                         &experiment->configurations[at->configuration], at->heap))
        g_array_append_val(tasks, task);
}

static GArray *tasks_of(const struct store_experiment *experiment, size_t number) {
    GArray *tasks = g_array_new(false, false, sizeof(struct task));
    struct store_run at = store_job_start(experiment, number);
    const struct store_workload *workload = &experiment->workloads[at.workload];
    size_t count = experiment->configuration_count, largest = 0;
    for (at.heap = 0; at.heap < workload->heap_count; at.heap++) {
        // The order turns with each invocation, so that no configuration always goes first.
        for (size_t i = 0; i < count; i++) {
            at.configuration = (i + at.invocation) % count;
            add_task(experiment, tasks, (struct task){at, false});
        }
        if (workload->heaps[at.heap].bytes > workload->heaps[largest].bytes)
            largest = at.heap;
    }
    if (!experiment->inspect || at.invocation > 0)
        return tasks;
    for (at.configuration = 0; at.configuration < count; at.configuration++) {
        const struct store_configuration *configuration =
            &experiment->configurations[at.configuration];
        at.heap = configuration->own_heap_bytes ? 0 : largest;
        if (configuration->engine == STORE_GCLAB)
            add_task(experiment, tasks, (struct task){at, true});
    }
    return tasks;
}

static size_t count_missing(const struct store_experiment *experiment, size_t number) {
    g_autoptr(GArray) tasks = tasks_of(experiment, number);
    size_t missing = 0;
    for (guint i = 0; i < tasks->len; i++) {
        const struct task *task = &g_array_index(tasks, struct task, i);
        missing += !store_has_run(experiment, &task->place, task->inspection);
    }
    return missing;
}

bool jobs_is_finished(const struct store_experiment *experiment, size_t number) {
    g_autofree char *folder = store_job_folder(experiment, number);
    g_autoptr(GArray) tasks = tasks_of(experiment, number);
    return tasks->len == 0 ||
           (g_file_test(folder, G_FILE_TEST_EXISTS) && count_missing(experiment, number) == 0);
}

GArray *jobs_unfinished(const struct store_experiment *experiment) {
    GArray *numbers = g_array_new(false, false, sizeof(size_t));
    for (size_t number = 1; number <= jobs_count(experiment); number++)
        if (!jobs_is_finished(experiment, number))
            g_array_append_val(numbers, number);
    return numbers;
}

// Code can be rebuilt while an experiment runs, and another host can have other code.
static bool check_build(const struct store_experiment *experiment, GError **error) {
    g_autofree char *build = identity_of_build(experiment);
    return g_str_equal(build, experiment->provenance.build) ||
           error_set(error,
                     "the VM, a collector or a workload on %s is not the build that %s was begun "
                     "with; restore that build, or begin again in another folder",
                     g_get_host_name(), experiment->directory);
}

static bool run_task(const struct store_experiment *experiment, const struct task *task,
                     struct progress *progress, GError **error) {
    struct store_run run = task->place;
    const struct store_workload *workload = &experiment->workloads[run.workload];
    struct store_heap heap =
        store_heap_of(workload, &experiment->configurations[run.configuration], run.heap);
    g_autofree char *heap_label = heap.label;
    g_autofree char *description = g_strdup_printf(
        "%s on %s at %s%s", workload->name, experiment->configurations[run.configuration].label,
        heap_label, task->inspection ? ", inspected" : "");
    progress_begin_run(progress, description);
    enum launch_purpose purpose = task->inspection ? LAUNCH_INSPECTION : LAUNCH_TIMED;
    bool stored = launch_run(experiment, purpose, &heap, &run, error) &&
                  check_build(experiment, error) &&
                  store_save_run(experiment, &run, task->inspection, error);
    if (stored && run.status == STORE_OUT_OF_MEMORY && run.invocation == 0)
        progress_note("%s: out of memory", description);
    else if (stored && run.status != STORE_OK && run.status != STORE_OUT_OF_MEMORY)
        progress_note("%s: %s (%s)", description, store_status_name(run.status), run.message);
    store_clear_run(&run);
    progress_end_run(progress, run.workload);
    return stored;
}

static bool run_locked_job(const struct store_experiment *experiment, size_t number,
                           struct progress *progress, GError **error) {
    if (jobs_is_finished(experiment, number))
        return true;
    size_t dropped = 0;
    if (!check_build(experiment, error) ||
        !store_keep_job_on_host(experiment, number, g_get_host_name(), &dropped, error))
        return false;
    if (dropped)
        progress_note("Job %zu was begun on another host, so it starts again here.", number);
    progress->total += dropped;
    g_autoptr(GArray) tasks = tasks_of(experiment, number);
    for (guint i = 0; i < tasks->len; i++) {
        const struct task *task = &g_array_index(tasks, struct task, i);
        if (!store_has_run(experiment, &task->place, task->inspection) &&
            !run_task(experiment, task, progress, error))
            return false;
    }
    return true;
}

static bool run_job(const struct store_experiment *experiment, size_t number,
                    struct progress *progress, GError **error) {
    g_autofree char *folder = store_job_folder(experiment, number);
    int lock = files_lock_folder(folder, error);
    if (lock < 0)
        return false;
    bool finished = run_locked_job(experiment, number, progress, error);
    close(lock);
    return finished;
}

bool jobs_run(const struct store_experiment *experiment, const GArray *numbers, bool quiet,
              GError **error) {
    g_autofree struct progress_group *groups =
        g_new0(struct progress_group, experiment->workload_count);
    struct progress progress = {groups, .group_count = experiment->workload_count, .quiet = quiet};
    for (guint i = 0; i < numbers->len; i++) {
        size_t number = g_array_index(numbers, size_t, i);
        size_t missing = count_missing(experiment, number);
        groups[store_job_start(experiment, number).workload].left += missing;
        progress.total += missing;
    }
    bool finished = true;
    for (guint i = 0; finished && i < numbers->len; i++)
        finished = run_job(experiment, g_array_index(numbers, size_t, i), &progress, error);
    progress_erase();
    return finished;
}
