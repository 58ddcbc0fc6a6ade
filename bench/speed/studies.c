#include "speed/studies.h"

#include "plan/hotspot.h"
#include "plan/suite_file.h"
#include "run/experiment.h"
#include "run/progress.h"
#include "support/error.h"
#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct study {
    const char *name, *workloads, *collectors;
    const char *heaps; // NULL for `factor`, or else for the workloads' own.
    int factor;        // Of the one minimum heap that all studies of the Java workloads share.
    const char *options, *invocations;
    bool warm;
} all_studies[] = {
    {"generational", "java.*", "generational, hotspot:serial", .factor = 2},
    {"compiled", "java.trees, java.gcbench, java.splay, java.lru, java.cycles, java.app.*",
     "generational, hotspot-jit:serial", .factor = 2, .warm = true},
    {"parallel", "java.*", "parallel, hotspot:parallel", .factor = 2},
    {"g1", "java.*", "g1, hotspot:g1", .factor = 3, .options = "-XX:MaxGCPauseMillis=10"},
    {"mutator", "mutator.*, java.app.*, java.held-out.*", "generational, hotspot:serial",
     .heaps = "256m"},
    {"native", "c.*",
     "markcompact, marksweep, copying, refcount, generational, parallel, immix, bdwgc, malloc",
     .heaps = "2x, 3x"},
    {"scale", "scale.*", "generational, copying", .options = HOTSPOT_PRE_TOUCH},
    {"rest", "rest.*", "generational, hotspot:serial", .heaps = "128m", .invocations = "4"},
    {"start-up", "hello", "generational, hotspot:serial, hotspot:serial -Xshare:off",
     .heaps = "16m", .invocations = "20"},
};

static bool set_given(struct suite *suite, const char *key, const char *value, GError **error) {
    return !value || suite_set(suite, key, value, error);
}

static struct suite *suite_of(const struct studies *studies, const struct study *study,
                              GError **error) {
    struct suite *suite = suite_file_read(studies->suite, error);
    if (!suite)
        return NULL;
    g_free(suite->name);
    suite->name = g_strdup(study->name);
    if (!suite_select_workloads(suite, study->workloads, error) ||
        !set_given(suite, "gc", study->collectors, error) ||
        !set_given(suite, "heap", study->heaps, error) ||
        !set_given(suite, "options", study->options, error) ||
        !set_given(suite, "invocations", studies->invocations ?: study->invocations, error) ||
        !set_given(suite, "jdk", studies->peer, error))
        g_clear_pointer(&suite, suite_free);
    return suite;
}

// A search is not timed, so two can run side by side.
static pid_t start_search(const struct studies *studies, const struct study *study,
                          char *directory) {
    fflush(NULL);
    pid_t child = fork();
    if (child != 0)
        return child;
    GError *error = NULL;
    struct experiment_request request = {suite_of(studies, study, &error), studies->command_line,
                                         directory, .plan_only = true};
    bool found =
        request.suite && freopen("/dev/null", "w", stdout) && experiment_run(&request, &error);
    _exit(found ? EXIT_SUCCESS : error_report(error));
}

bool studies_minimums(const struct studies *studies, struct store_experiment *plans[2],
                      GError **error) {
    static const struct study searches[] = {
        {"minimum-ours", "java.*", .heaps = "1x"},
        {"minimum-serial", "java.*", "hotspot:serial", .heaps = "1x"}};
    char *directories[2];
    pid_t children[2];
    for (int i = 0; i < 2; i++) {
        directories[i] = g_build_filename(studies->directory, searches[i].name, NULL);
        children[i] = start_search(studies, &searches[i], directories[i]);
    }
    for (int i = 0; i < 2; i++) {
        int status;
        bool found = children[i] > 0 && waitpid(children[i], &status, 0) > 0 && status == 0;
        plans[i] = found ? store_load_plan(directories[i], NULL) : NULL;
        g_free(directories[i]);
    }
    if (plans[0] && plans[1])
        return true;
    g_clear_pointer(&plans[0], store_free);
    g_clear_pointer(&plans[1], store_free);
    return error_set(error, "the search for minimum heaps failed");
}

static int64_t minimum_in(const struct store_experiment *plan, const char *name) {
    const struct store_workload *workload = plan->workloads;
    while (!g_str_equal(workload->name, name))
        workload++;
    return workload->minimum_heap;
}

static bool size_heaps(const struct studies *studies, struct suite *suite, int factor,
                       GError **error) {
    struct store_experiment *plans[2];
    if (!studies_minimums(studies, plans, error))
        return false;
    bool sized = true;
    for (guint w = 0; sized && w < suite->workloads->len; w++) {
        struct suite_workload *workload = suite->workloads->pdata[w];
        int64_t ours = minimum_in(plans[0], workload->name);
        int64_t serial = minimum_in(plans[1], workload->name);
        int64_t steps = (factor * MIN(ours ?: serial, serial ?: ours) - 1) / HOTSPOT_HEAP_STEP + 1;
        g_autofree char *size = words_size(steps * HOTSPOT_HEAP_STEP);
        sized = suite_set_in_workload(suite, workload, "heap", size, error);
    }
    store_free(plans[0]);
    store_free(plans[1]);
    return sized;
}

static void add_warm_up(void *pointer, G_GNUC_UNUSED void *unused) {
    struct suite_workload *workload = pointer;
    GPtrArray *arguments = words_new();
    words_add_all(arguments, workload->arguments);
    words_add_all(arguments, (char *[]){"--warmup", "2", NULL});
    g_strfreev(workload->arguments);
    workload->arguments = words_finish(arguments);
}

struct analysis *studies_run(const struct studies *studies, const char *name, GError **error) {
    const struct study *study = all_studies;
    while (!g_str_equal(study->name, name))
        study++;
    g_autofree char *directory = g_build_filename(studies->directory, name, NULL);
    struct suite *suite = suite_of(studies, study, error);
    if (!suite)
        return NULL;
    if (study->warm)
        g_ptr_array_foreach(suite->workloads, add_warm_up, NULL);
    // The suite's own limit is for heaps so tight that the collector thrashes.
    suite->timeout_seconds *= 8;
    g_autofree char *threads = g_strdup_printf("-XX:ParallelGCThreads=%u", g_get_num_processors());
    struct experiment_request request = {suite, studies->command_line, .directory = directory};
    bool ran = suite_set(suite, "options", threads, error) &&
               (!study->factor || size_heaps(studies, suite, study->factor, error)) &&
               experiment_run(&request, error);
    suite_free(suite);
    progress_erase();
    return ran ? analysis_load(directory, error) : NULL;
}
