#include "support/tool.h"

#include "support/error.h"

#include <signal.h>
#include <sys/prctl.h>

static char *capture(const char *directory, char **environment, char *const *argv, GError **error) {
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(directory, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      &output, &complaint, &status, error))
        return NULL;
    if (status != 0) {
        error_set(error, "%s failed: %s", argv[0], g_strstrip(complaint));
        return NULL;
    }
    return g_steal_pointer(&output);
}

char *tool_output(const char *directory, char *const *argv, GError **error) {
    return capture(directory, NULL, argv, error);
}

char *tool_output_with(char **environment, char *const *argv, GError **error) {
    return capture(NULL, environment, argv, error);
}

static void end_with_parent(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool tool_run(const char *directory, char *const *argv, GError **error) {
    int status;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN;
    return g_spawn_sync(directory, (char **)argv, NULL, flags, end_with_parent, NULL, NULL, NULL,
                        &status, error) &&
           (status == 0 || error_set(error, "%s failed", argv[0]));
}
