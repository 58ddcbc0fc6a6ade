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

#define BRIEF_WARM_UP "--warmup 1.5s --iterations 2"
#define MUTATOR_WARM_UP "--warmup 2s --iterations 20"
// HotSpot does not settle within the warm-up on the other applications.
#define WARM_APPS "app.h2, app.lucene-*, app.xalan"
#define SIZED "java.*, server, " WARM_APPS
#define APP_WARM_UP "--warmup 45s --iterations 150"
#define BESIDE_SERIAL "generational, hotspot:serial"

// The applications need 5 to 8 MB, but are usually given far more.
enum { ROOMY = 20 };

static const struct study {
    const char *name, *workloads, *collectors;
    const char *heaps;     // NULL for the workloads' own.
    int factors[2];        // Or these multiples of a minimum that all such studies share.
    const char *arguments; // For each workload.
    const char *options, *invocations, *timeout, *compile;
} all_studies[] = {
    {"warm", WARM_APPS, BESIDE_SERIAL, .factors = {2, ROOMY}, .arguments = APP_WARM_UP,
     .timeout = "120"},
    {"cold", "app.*", BESIDE_SERIAL, .heaps = "128m", .arguments = "--iterations 10",
     .timeout = "120"},
    {"start-up", "hello", "generational" STUDIES_QUICK_START ", hotspot:serial" STUDIES_QUICK_START,
     .heaps = "16m", .invocations = "20"},
    {"stores", "stores", BESIDE_SERIAL ", parallel, hotspot:parallel, g1, hotspot:g1",
     .heaps = "128m", .arguments = "--warmup 2s --iterations 10", .invocations = "3"},
    {"mutator", "mutator.*, rest.*", BESIDE_SERIAL, .heaps = "128m", .arguments = MUTATOR_WARM_UP},
    {"interpreter", "mutator.*, app.*", BESIDE_SERIAL, .heaps = "128m", .compile = "no"},
    {"whole", "java.*", "generational, parallel, hotspot:serial, hotspot:parallel, hotspot:g1",
     .factors = {2}, .arguments = "--iterations 4", .invocations = "3"},
    {"generational", "java.*", BESIDE_SERIAL, .factors = {2, 4}, .arguments = BRIEF_WARM_UP,
     .invocations = "3"},
    {"parallel", "java.*", "parallel, hotspot:parallel", .factors = {2, 4},
     .arguments = BRIEF_WARM_UP},
    {"g1", "java.*, server", "g1, cms, hotspot:g1", .factors = {2, 4}, .arguments = BRIEF_WARM_UP,
     .options = "-XX:MaxGCPauseMillis=10"},
    {"lxr", "java.*", "lxr, g1", .factors = {2, 4}, .arguments = BRIEF_WARM_UP},
    {"shenandoah", WARM_APPS, "shenandoah, hotspot:shenandoah", .heaps = "128m",
     .arguments = APP_WARM_UP, .timeout = "120"},
    {"native", "c.*",
     "markcompact, marksweep, copying, refcount, generational, parallel, immix, bdwgc, malloc",
     .heaps = "2x, 4x", .arguments = "--warmup 1", .invocations = "3"},
    {"scale", "scale.*", "generational, parallel, g1, cms, shenandoah, lxr, immix",
     .invocations = "2"},
};

static bool set_given(struct suite *suite, const char *key, const char *value, GError **error) {
    return !value || suite_set(suite, key, value, error);
}

static bool choose_workloads(const struct studies *studies, const struct study *study,
                             struct suite *suite, GError **error) {
    if (studies->workloads && !suite_select_workloads(suite, studies->workloads, error))
        return false;
    g_auto(GStrv) own = g_strsplit(study->workloads, ", ", -1);
    suite_keep_workloads(suite, own);
    return suite->workloads->len > 0 || error_set(error, "it runs %s, which %s leaves out",
                                                  study->workloads, studies->workloads);
}

static struct suite *suite_of(const struct studies *studies, const struct study *study,
                              GError **error) {
    struct suite *suite = suite_file_read(studies->suite, error);
    if (!suite)
        return NULL;
    g_free(suite->name);
    suite->name = g_strdup(study->name);
    if (!choose_workloads(studies, study, suite, error) ||
        !set_given(suite, "compile", study->compile, error) ||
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
        {"minimum-ours", SIZED, .heaps = "1x"},
        {"minimum-serial", SIZED, "hotspot:serial", .heaps = "1x"}};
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

static bool size_heaps(const struct studies *studies, const struct study *study,
                       struct suite *suite, GError **error) {
    struct store_experiment *plans[2];
    if (!studies_minimums(studies, plans, error))
        return false;
    bool sized = true;
    for (guint w = 0; sized && w < suite->workloads->len; w++) {
        struct suite_workload *workload = suite->workloads->pdata[w];
        int64_t ours = minimum_in(plans[0], workload->name);
        int64_t serial = minimum_in(plans[1], workload->name);
        int64_t least = ours && serial ? MIN(ours, serial) : ours + serial;
        sized = least || error_set(error, "%s has no minimum heap", workload->name);
        for (size_t i = 0; sized && i < G_N_ELEMENTS(study->factors) && study->factors[i]; i++) {
            int64_t steps = (study->factors[i] * least - 1) / HOTSPOT_HEAP_STEP + 1;
            struct store_heap heap = {g_strdup_printf("%dx", study->factors[i]),
                                      .bytes = steps * HOTSPOT_HEAP_STEP};
            g_array_append_val(workload->heaps, heap);
        }
    }
    store_free(plans[0]);
    store_free(plans[1]);
    return sized;
}

static void add_arguments(void *pointer, void *text) {
    struct suite_workload *workload = pointer;
    g_auto(GStrv) added = g_strsplit(text, " ", -1);
    GPtrArray *arguments = words_new();
    words_add_all(arguments, workload->arguments);
    words_add_all(arguments, added);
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
    if (study->arguments)
        g_ptr_array_foreach(suite->workloads, add_arguments, (void *)study->arguments);
    g_autofree char *threads = g_strdup_printf("-XX:ParallelGCThreads=%u", g_get_num_processors());
    struct experiment_request request = {suite, studies->command_line, .directory = directory};
    bool ran = suite_set(suite, "options", threads, error) &&
               suite_set(suite, "timeout", study->timeout ?: "30", error) &&
               (!study->factors[0] || size_heaps(studies, study, suite, error)) &&
               experiment_run(&request, error);
    suite_free(suite);
    progress_erase();
    return ran ? analysis_load(directory, error) : NULL;
}
