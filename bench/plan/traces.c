#include "plan/traces.h"

#include "../replay/format/format.h"
#include "plan/hotspot.h"
#include "plan/identity.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char player_name[] = "workloads/replay";

static bool run_recorder(const char *path, char *const *java, bool is_quiet, GError **error) {
    g_autofree char *recorder = paths_libexec("recorder.so");
    g_autoptr(GPtrArray) command = words_new();
    g_ptr_array_add(command, paths_libexec("java"));
    words_add(command, "-Xgc:%s", recorder);
    words_add(command, "-XX:TraceFile=%s", path);
    words_add(command, HOTSPOT_INTERPRET);
    words_add_all(command, java);
    if (!is_quiet)
        return tool_run(NULL, (char **)command->pdata, NULL) ||
               error_set(error, "the program failed");
    g_autofree char *output = tool_output(NULL, (char **)command->pdata, error);
    return output != NULL;
}

static bool read_header(const char *path, struct trace_header *header) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    *header = (struct trace_header){0};
    size_t size = fread(header, 1, sizeof *header, file);
    fclose(file);
    return size > 0 && memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) == 0;
}

// A program may fail on purpose, and may have run for long, so a whole trace of it is kept aside.
static bool record(const char *path, char *const *java, bool is_quiet, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, "cannot write a trace to %s: it is not a plain file", path);
    if (!files_make_folder(folder, error))
        return false;
    g_autofree char *draft = g_strdup_printf("%s.%d.part", path, getpid());
    g_autofree char *aside = g_strconcat(path, ".failed", NULL);
    bool ran = run_recorder(draft, java, is_quiet, error);
    struct trace_header header;
    if (!read_header(draft, &header) || header.file_size == 0 || (!ran && is_quiet)) {
        unlink(draft);
        return ran && error_set(error, "the VM ended without finishing %s", path);
    }
    if (rename(draft, ran ? path : aside) != 0)
        return ran && error_set(error, "cannot rename %s: %s", draft, g_strerror(errno));
    if (!ran)
        g_prefix_error(error, "the trace is in %s, not in %s: ", aside, path);
    return ran;
}

bool traces_record(const char *path, char *const *java, GError **error) {
    return record(path, java, false, error);
}

bool traces_is_trace(const char *path) {
    struct trace_header header;
    return g_str_has_suffix(path, ".trace") || read_header(path, &header);
}

char **traces_replay_command(const char *path, char *const *options) {
    GPtrArray *command = words_new();
    g_ptr_array_add(command, paths_libexec(player_name));
    g_ptr_array_add(command, g_canonicalize_filename(path, NULL));
    words_add_all(command, options);
    return words_finish(command);
}

bool traces_is_replay(const struct store_workload *workload) {
    g_autofree char *player = paths_libexec(player_name);
    return workload->native && g_str_equal(workload->arguments[0], player) &&
           workload->arguments[1];
}

bool traces_substitute(struct store_workload *workload, GError **error) {
    g_autofree char *identity = identity_of_recording(workload->arguments);
    g_autofree char *path =
        g_strdup_printf("%s/gclab/traces/%s.trace", g_get_user_cache_dir(), identity);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fprintf(stderr, "Recording %s\n", workload->name);
        if (!record(path, workload->arguments, true, error))
            return false;
    }
    g_strfreev(workload->arguments);
    workload->arguments = traces_replay_command(path, (char *[]){NULL});
    return true;
}
