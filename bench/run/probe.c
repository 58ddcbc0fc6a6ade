#include "run/probe.h"

#include "run/launch.h"
#include "run/progress.h"
#include "support/files.h"
#include "support/words.h"

#include <string.h>

static const char TOO_SMALL[] = "out of memory";

// Failures are not remembered: a time-out may be the machine's doing, and a crash may not recur.
static void remember(const char *path, const struct store_run *run) {
    static bool warned;
    g_autoptr(GError) error = NULL;
    g_autofree char *outcome = g_strconcat(run->result, "\n", run->output, NULL);
    if (run->status == STORE_OK || run->status == STORE_OUT_OF_MEMORY)
        files_write(path, run->status == STORE_OK ? outcome : TOO_SMALL, -1, &error);
    if (error && !warned)
        progress_note("gclab: minimum heaps will not be remembered: %s", error->message);
    warned |= error != NULL;
}

static bool recall(const char *path, struct store_run *run) {
    g_autofree char *outcome = NULL;
    if (!g_file_get_contents(path, &outcome, NULL, NULL))
        return false;
    size_t length = strcspn(outcome, "\n");
    run->status = g_str_equal(outcome, TOO_SMALL) ? STORE_OUT_OF_MEMORY : STORE_OK;
    run->result = g_strndup(outcome, length);
    run->output = g_strdup(outcome + length + (outcome[length] == '\n'));
    return true;
}

bool probe_heap(const struct store_experiment *experiment, const char *pairing, int64_t bytes,
                struct store_run *run, GError **error) {
    g_autofree char *size = words_size(bytes);
    g_autofree char *path =
        g_build_filename(g_get_user_cache_dir(), "gclab", "minheap-2", pairing, size, NULL);
    if (recall(path, run))
        return true;
    progress_status("Finding the minimum heap of %s: %s at %s",
                    experiment->workloads[run->workload].name,
                    experiment->configurations[run->configuration].label, size);
    // bdwgc fits in less if it starts small.
    struct store_heap heap = {.bytes = bytes, .bdwgc_starts_small = true};
    if (!launch_run(experiment, LAUNCH_PROBE, &heap, run, error))
        return false;
    remember(path, run);
    return true;
}
