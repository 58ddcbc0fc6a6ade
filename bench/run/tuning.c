#include "run/tuning.h"

#include "run/launch.h"
#include "run/progress.h"

// INT64_MAX stands for a run that failed.
static bool time_run(const struct store_experiment *experiment, struct store_run run,
                     const struct store_heap *heap, int64_t *wall_ns, GError **error) {
    bool ran = launch_run(experiment, LAUNCH_TIMED, heap, &run, error);
    *wall_ns = run.status == STORE_OK ? run.wall_ns : INT64_MAX;
    store_clear_run(&run);
    return ran;
}

static bool choose_start(const struct store_experiment *experiment, struct store_run place,
                         GError **error) {
    const struct store_workload *workload = &experiment->workloads[place.workload];
    struct store_heap *heap = &workload->heaps[place.heap];
    progress_status("Finding how bdwgc best starts %s at %s", workload->name, heap->label);
    struct store_heap full = {.bytes = heap->bytes};
    struct store_heap small = {.bytes = heap->bytes, .bdwgc_starts_small = true};
    int64_t full_ns, small_ns;
    if (!time_run(experiment, place, &full, &full_ns, error) ||
        !time_run(experiment, place, &small, &small_ns, error))
        return false;
    heap->bdwgc_starts_small = small_ns < full_ns;
    return true;
}

static bool tune_configuration(struct store_experiment *experiment, size_t index, GError **error) {
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        for (size_t h = 0; h < workload->heap_count; h++) {
            struct store_run place = {.workload = w, .configuration = index, .heap = h};
            if (store_is_planned(workload, &experiment->configurations[index], h) &&
                !choose_start(experiment, place, error))
                return false;
        }
    }
    return true;
}

bool tuning_start_bdwgc(struct store_experiment *experiment, GError **error) {
    for (size_t c = 0; c < experiment->configuration_count; c++)
        if (experiment->configurations[c].engine == STORE_BDWGC)
            return tune_configuration(experiment, c, error);
    return true;
}
