#include "run/rehearsal.h"

#include "plan/plan.h"
#include "run/launch.h"
#include "support/error.h"
#include "support/paths.h"

#include <string.h>

// A user's own C program knows no --dry-run.
static bool takes_dry_run(const struct store_workload *workload) {
    g_autofree char *bundled = paths_libexec("workloads/");
    return !workload->native || g_str_has_prefix(workload->arguments[0], bundled);
}

// An option such as -Xmn is wrong only if it suits none of the heaps.
static int64_t largest_heap(const struct store_experiment *experiment,
                            const struct store_workload *workload) {
    int64_t largest = 0;
    for (size_t h = 0; h < workload->heap_count; h++)
        largest = MAX(largest, workload->heaps[h].bytes ?: plan_largest_search(experiment));
    return largest;
}

// A launcher refuses with status 1. Anything worse is for the real runs to record.
static bool rehearse(const struct store_experiment *experiment, size_t workload,
                     size_t configuration, GError **error) {
    struct store_run run = {.workload = workload, .configuration = configuration};
    struct store_heap heap = {
        .bytes = experiment->configurations[configuration].own_heap_bytes
                     ?: largest_heap(experiment, &experiment->workloads[workload])};
    bool fine = launch_run(experiment, LAUNCH_REHEARSAL, &heap, &run, error);
    const char *refusal = "exit status 1: ";
    const char *name = experiment->workloads[workload].name;
    const char *label = experiment->configurations[configuration].label;
    if (fine && run.status == STORE_NOT_AS_PLANNED)
        fine = error_set(error, "%s does not run on %s as planned: %s", name, label, run.message);
    else if (fine && g_str_has_prefix(run.message, refusal))
        fine = error_set(error, "%s does not start on %s: %s", name, label,
                         run.message + strlen(refusal));
    store_clear_run(&run);
    return fine;
}

// Once for each workload and each configuration is enough, not once for each pair.
static bool rehearse_kind(const struct store_experiment *experiment, bool native, GError **error) {
    g_autofree bool *tried = g_new0(bool, experiment->configuration_count);
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        if (workload->native != native || !takes_dry_run(workload))
            continue;
        bool loaded = false;
        for (size_t c = 0; c < experiment->configuration_count; c++) {
            if ((loaded && tried[c]) || !store_can_run(&experiment->configurations[c], workload))
                continue;
            if (!rehearse(experiment, w, c, error))
                return false;
            loaded = tried[c] = true;
        }
    }
    return true;
}

bool rehearsal_run(const struct store_experiment *experiment, GError **error) {
    return rehearse_kind(experiment, true, error) && rehearse_kind(experiment, false, error);
}
