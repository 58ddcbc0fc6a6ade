#include "plan/plan.h"

#include "plan/configurations.h"
#include "plan/hotspot.h"
#include "plan/identity.h"
#include "plan/java_arguments.h"
#include "plan/provenance.h"
#include "plan/traces.h"
#include "support/error.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"

#include <math.h>

enum { HEAP_STEP = 64 << 10 };

#ifdef __SANITIZE_ADDRESS__
// The programs of this build have the sanitizer too, which leaves them under 2 GB for a heap.
#define LARGEST_SEARCH ((int64_t)1 << 30)
#else
#define LARGEST_SEARCH STORE_LARGEST_HEAP
#endif

static bool install_packages(const struct suite *suite, GError **error) {
    g_autoptr(GPtrArray) command = words_new();
    g_ptr_array_add(command, paths_libexec("install-debian.sh"));
    words_add_all(command, (char **)suite->packages->pdata);
    for (guint i = 0; i < suite->workloads->len; i++) {
        const struct suite_workload *workload = suite->workloads->pdata[i];
        words_add_all(command, (char **)workload->packages->pdata);
    }
    return command->len == 1 || tool_run(NULL, (char **)command->pdata, NULL) ||
           error_set(error, "cannot install the packages that %s needs", suite->name);
}

static bool find_native_program(struct store_workload *workload, GPtrArray *peers, GError **error) {
    g_autofree char *found = g_find_program_in_path(workload->arguments[0]);
    if (!found)
        return error_set(error, "there is no program %s", workload->arguments[0]);
    g_free(workload->arguments[0]);
    workload->arguments[0] = g_canonicalize_filename(found, NULL);
    for (const char **peer = (const char *[]){"bdwgc", "malloc", NULL}; *peer; peer++) {
        g_autofree char *build = g_strconcat(found, "-", *peer, NULL);
        if (g_file_test(build, G_FILE_TEST_IS_EXECUTABLE))
            words_add(peers, "%s", *peer);
    }
    size_t options = java_arguments_main(workload->arguments + 1);
    return java_arguments_check(workload->arguments + 1, options, error);
}

static bool plan_workload(const struct suite *suite, const struct suite_workload *wanted,
                          struct store_workload *workload, GError **error) {
    const GArray *heaps = wanted->heaps->len ? wanted->heaps : suite->heaps;
    *workload = (struct store_workload){
        .name = g_strdup(wanted->name),
        .native = wanted->native,
        .arguments = g_strdupv(wanted->arguments),
        .expects_oom = wanted->expects_oom || suite->expects_oom,
        .heaps = g_memdup2(heaps->data, heaps->len * sizeof(struct store_heap)),
        .heap_count = heaps->len,
        .failure = g_strdup(""),
    };
    for (size_t h = 0; h < workload->heap_count; h++)
        workload->heaps[h].label = g_strdup(workload->heaps[h].label);
    GPtrArray *peers = words_new();
    bool planned = !wanted->is_recorded || traces_substitute(workload, error);
    planned =
        planned &&
        (workload->native ? find_native_program(workload, peers, error)
                          : java_arguments_check(workload->arguments,
                                                 java_arguments_main(workload->arguments), error));
    workload->peers = words_finish(peers);
    if (!planned)
        g_prefix_error(error, "%s: ", workload->name);
    return planned;
}

// Beside HotSpot, everyone gets the size that it would round up to.
static int64_t round_heap(const struct store_experiment *experiment,
                          const struct store_workload *workload, int64_t bytes) {
    int64_t step = HEAP_STEP;
    for (size_t c = 0; c < experiment->configuration_count; c++)
        if (experiment->configurations[c].engine == STORE_HOTSPOT && !workload->native)
            step = HOTSPOT_HEAP_STEP;
    return (bytes + step - 1) / step * step;
}

static bool round_given_heaps(const struct store_experiment *experiment,
                              struct store_workload *workload, GError **error) {
    for (size_t h = 0; h < workload->heap_count; h++) {
        struct store_heap *heap = &workload->heaps[h];
        int64_t rounded = round_heap(experiment, workload, heap->bytes);
        if (rounded == heap->bytes)
            continue;
        for (size_t other = 0; other < workload->heap_count; other++)
            if (workload->heaps[other].bytes == rounded)
                return error_set(error, "the VMs round a heap of %s up to %s, which is listed too",
                                 heap->label, workload->heaps[other].label);
        g_free(heap->label);
        *heap = (struct store_heap){words_size(rounded), .bytes = rounded};
    }
    return true;
}

static bool plan_workloads(const struct suite *suite, struct store_experiment *experiment,
                           GError **error) {
    experiment->workloads = g_new0(struct store_workload, suite->workloads->len);
    experiment->workload_count = suite->workloads->len;
    for (size_t w = 0; w < experiment->workload_count; w++)
        if (!plan_workload(suite, suite->workloads->pdata[w], &experiment->workloads[w], error) ||
            !round_given_heaps(experiment, &experiment->workloads[w], error))
            return false;
    return true;
}

static bool check_each_has_work(const struct store_experiment *experiment, GError **error) {
    for (size_t c = 0; c < experiment->configuration_count; c++) {
        const struct store_configuration *configuration = &experiment->configurations[c];
        bool has_work = false;
        for (size_t w = 0; w < experiment->workload_count; w++)
            has_work |= store_can_run(configuration, &experiment->workloads[w]);
        if (!has_work)
            return error_set(
                error, "%s can run none of the workloads: it runs %s", configuration->collector,
                configuration->engine == STORE_HOTSPOT
                    ? "Java programs"
                    : "C programs that have been built for it, and malloc also traces");
    }
    return true;
}

static bool check_outputs_can_agree(const struct store_experiment *experiment, GError **error) {
    bool fine = true;
    for (size_t w = 0; fine && w < experiment->workload_count; w++) {
        char **options = experiment->workloads[w].arguments + experiment->workloads[w].native;
        fine = java_arguments_check_quiet(options, java_arguments_main(options), error);
    }
    for (size_t c = 0; fine && c < experiment->configuration_count; c++) {
        char **options = experiment->configurations[c].options;
        fine = java_arguments_check_quiet(options, g_strv_length(options), error);
    }
    return fine;
}

static bool check_requests(const struct suite *suite, const struct store_experiment *experiment,
                           GError **error) {
    bool has_ours = false, shares_heap = false;
    for (size_t c = 0; c < experiment->configuration_count; c++) {
        has_ours |= experiment->configurations[c].engine == STORE_GCLAB;
        shares_heap |= !experiment->configurations[c].own_heap_bytes;
    }
    if (suite->counters && !has_ours)
        return error_set(error, "--counters works on gclab's collectors, and none is listed");
    if (!shares_heap)
        return error_set(error,
                         "every collector has an -Xmx of its own; give the size with --heap");
    size_t index;
    return !suite->baseline || store_find_configuration(experiment, suite->baseline, &index, error);
}

struct store_experiment *plan_experiment(const struct suite *suite, const char *command_line,
                                         GError **error) {
    struct store_experiment *experiment = g_new(struct store_experiment, 1);
    *experiment = (struct store_experiment){
        .name = g_strdup(suite->name),
        .invocations = suite->invocations,
        .timeout_seconds = suite->timeout_seconds,
        .compare_results = suite->compare,
        .inspect = suite->inspect,
        .baseline = g_strdup(suite->baseline ?: ""),
        .variables = g_strdupv((char **)suite->variables->pdata),
    };
    provenance_record(&experiment->provenance, command_line);
    if (!configurations_plan(suite, experiment, error) ||
        !check_requests(suite, experiment, error) || !install_packages(suite, error) ||
        !plan_workloads(suite, experiment, error) || !check_each_has_work(experiment, error) ||
        (suite->compare && !check_outputs_can_agree(experiment, error)) ||
        !store_check_size(experiment, error)) {
        store_free(experiment);
        return NULL;
    }
    experiment->settings = identity_of_settings(experiment);
    experiment->provenance.build = identity_of_build(experiment);
    return experiment;
}

int64_t plan_largest_search(const struct store_experiment *experiment) {
    return MIN(LARGEST_SEARCH,
               experiment->provenance.memory_bytes / 2 / HOTSPOT_HEAP_STEP * HOTSPOT_HEAP_STEP);
}

void plan_size_heaps(const struct store_experiment *experiment, struct store_workload *workload) {
    for (struct store_heap *heap = workload->heaps; heap < workload->heaps + workload->heap_count;
         heap++) {
        int64_t bytes = llround(heap->factor * (double)workload->minimum_heap);
        if (heap->factor > 0)
            heap->bytes = round_heap(experiment, workload, bytes);
    }
}
