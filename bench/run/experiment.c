#include "run/experiment.h"

#include "plan/plan.h"
#include "run/cluster.h"
#include "run/jobs.h"
#include "run/minheap.h"
#include "run/progress.h"
#include "run/rehearsal.h"
#include "run/tuning.h"
#include "support/error.h"
#include "support/files.h"
#include "support/words.h"

#include <unistd.h>

static bool needs_minimum(const struct store_workload *workload) {
    for (size_t h = 0; h < workload->heap_count; h++)
        if (workload->heaps[h].factor > 0)
            return true;
    return false;
}

static bool size_heaps(struct store_experiment *experiment, bool each, GError **error) {
    for (size_t w = 0; w < experiment->workload_count; w++) {
        struct store_workload *workload = &experiment->workloads[w];
        if (!each && !needs_minimum(workload))
            continue;
        if (!minheap_find(experiment, w, each, error))
            return false;
        plan_size_heaps(experiment, workload);
        g_autofree char *size = words_size(workload->minimum_heap);
        progress_note("Minimum heap of %s: %s%s%s", workload->name,
                      workload->minimum_heap ? size : "not found", *workload->failure ? "\n" : "",
                      workload->failure);
    }
    return store_planned_runs(experiment) > 0 ||
           error_set(error, "no minimum heap was found, so there is nothing to run");
}

static bool check_vacant(const char *directory, GError **error) {
    const char *const ours[] = {"runs", "report.html", "summary.csv", NULL};
    g_auto(GStrv) names = words_in_folder(directory);
    for (char **name = names; *name; name++)
        if (g_strv_contains(ours, *name))
            return error_set(error, "%s already has %s; choose another folder with -o", directory,
                             *name);
    return true;
}

// The plan is stored only when it is whole, so that a mistake leaves nothing in the way.
static bool begin(struct store_experiment *experiment, bool each_minimum, GError **error) {
    return check_vacant(experiment->directory, error) && rehearsal_run(experiment, error) &&
           size_heaps(experiment, each_minimum, error) && tuning_start_bdwgc(experiment, error) &&
           store_save_plan(experiment, error);
}

static bool check_same(const struct store_experiment *stored, const struct store_experiment *wanted,
                       GError **error) {
    if (!g_str_equal(stored->settings, wanted->settings))
        return error_set(error,
                         "%s holds an experiment with other settings; choose another folder with "
                         "-o. It was made on %s by:\n  %s",
                         stored->directory, stored->provenance.date,
                         stored->provenance.command_line);
    if (!g_str_equal(stored->provenance.build, wanted->provenance.build))
        return error_set(error,
                         "%s holds an experiment on another build: the VM, a collector or a "
                         "workload has changed since %s; choose another folder with -o",
                         stored->directory, stored->provenance.date);
    return true;
}

static bool resume(struct store_experiment **experiment, GError **error) {
    struct store_experiment *wanted = *experiment;
    *experiment = store_load(wanted->directory, error);
    bool same = *experiment && check_same(*experiment, wanted, error);
    if (same)
        progress_note("Resuming %s: %zu of %zu runs are done.", wanted->directory,
                      (*experiment)->run_count, store_planned_runs(*experiment));
    store_free(wanted);
    return same;
}

static bool run_jobs(const struct store_experiment *experiment,
                     const struct experiment_request *request, GError **error) {
    g_autoptr(GArray) jobs = jobs_unfinished(experiment);
    if (jobs->len == 0)
        return true;
    if (request->plan_only)
        return cluster_print_jobs(experiment, jobs, error);
    bool ran = request->logins  ? cluster_run_parallel(experiment, jobs, request->logins, error)
               : request->slurm ? cluster_run_slurm(experiment, jobs, error)
                                : jobs_run(experiment, jobs, false, error);
    g_autoptr(GArray) left = jobs_unfinished(experiment);
    if (ran && left->len > 0)
        ran = error_set(error, "%u jobs did not come back", left->len);
    if (!ran)
        progress_note("The finished runs are kept in %s, and the same command resumes from there.",
                      experiment->directory);
    return ran;
}

bool experiment_run(const struct experiment_request *request, GError **error) {
    struct store_experiment *experiment =
        plan_experiment(request->suite, request->command_line, error);
    if (!experiment)
        return false;
    experiment->directory = g_strdup(request->directory);
    int lock = files_lock_folder(request->directory, error);
    bool done = lock >= 0 &&
                (store_exists(request->directory)
                     ? resume(&experiment, error)
                     : begin(experiment, request->suite->each_minimum, error)) &&
                run_jobs(experiment, request, error);
    store_free(experiment);
    if (lock >= 0) {
        rmdir(request->directory); // Only if a refusal has left it empty.
        close(lock);
    }
    return done;
}

static bool check_outcome(const struct store_experiment *experiment, GError **error) {
    size_t crashed = store_count_runs(experiment, STORE_CRASH);
    size_t wrong = store_count_runs(experiment, STORE_WRONG_RESULT);
    if (crashed || wrong)
        return error_set(error, "of %zu runs, %zu crashed and %zu gave a wrong result",
                         experiment->run_count, crashed, wrong);
    size_t astray = store_count_runs(experiment, STORE_NOT_AS_PLANNED);
    if (astray)
        return error_set(error, "of %zu runs, %zu had another heap or collector than was planned",
                         experiment->run_count, astray);
    for (size_t w = 0; w < experiment->workload_count; w++)
        if (needs_minimum(&experiment->workloads[w]) && !experiment->workloads[w].minimum_heap)
            return error_set(error, "no minimum heap was found for %s",
                             experiment->workloads[w].name);
    return store_count_runs(experiment, STORE_OK) ||
           error_set(error, "no run finished: %zu ran out of memory and %zu out of time",
                     store_count_runs(experiment, STORE_OUT_OF_MEMORY),
                     store_count_runs(experiment, STORE_TIMEOUT));
}

bool experiment_check(const char *directory, GError **error) {
    struct store_experiment *experiment = store_load(directory, error);
    bool fine = experiment && check_outcome(experiment, error);
    store_free(experiment);
    return fine;
}
