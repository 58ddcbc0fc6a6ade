#include "run/launch.h"

#include "plan/hotspot.h"
#include "run/process.h"
#include "run/transcript.h"
#include "support/error.h"
#include "support/paths.h"
#include "support/words.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { INSPECTION_SLOWDOWN = 5, RESULT_LENGTH = 16 };

static void add_recording_options(GPtrArray *command, enum store_engine engine,
                                  enum launch_purpose purpose) {
    bool traced = purpose == LAUNCH_TIMED || purpose == LAUNCH_INSPECTION;
    if (engine == STORE_HOTSPOT) {
        words_add_all(command, (char *[]){"-Xlog:disable", "-Xlog:all=warning:stderr", NULL});
        if (traced)
            words_add(command, "-Xlog:gc*:file=%s:uptimenanos,timenanos,level,tags:filecount=0",
                      PROCESS_TRACE_PATH);
    } else if (traced && engine != STORE_MALLOC) {
        words_add(command, "-XX:EventFile=%s", PROCESS_TRACE_PATH);
    }
    if (purpose == LAUNCH_INSPECTION)
        words_add_all(command, (char *[]){"-XX:+HeapMap", "-XX:+LifetimeProfile", NULL});
}

static char **command_for(const struct store_workload *workload,
                          const struct store_configuration *configuration,
                          enum launch_purpose purpose, int64_t heap_bytes) {
    GPtrArray *command = words_new();
    g_ptr_array_add(command, workload->native ? store_native_program(workload, configuration)
                             : configuration->engine == STORE_HOTSPOT
                                 ? g_strdup(configuration->launcher)
                                 : paths_libexec("java"));
    g_autofree char *heap = words_size(heap_bytes);
    if (purpose == LAUNCH_REHEARSAL)
        words_add(command, "--dry-run");
    words_add(command, "-Xmx%s", heap);
    if (purpose != LAUNCH_REHEARSAL)
        words_add(command, "-Xms%s", heap);
    // A VM's own remarks must not become part of the program's result.
    if (!workload->native)
        words_add(command, "-XX:+DisplayVMOutputToStderr");
    add_recording_options(command, configuration->engine, purpose);
    for (char **option = configuration->options; *option; option++)
        if (purpose == LAUNCH_TIMED || !g_str_equal(*option, HOTSPOT_PRE_TOUCH))
            words_add(command, "%s", *option);
    words_add_all(command, workload->arguments + workload->native);
    return words_finish(command);
}

static int new_trace_file(void) {
    static int trace = -1;
    if (trace >= 0)
        close(trace);
    return trace = memfd_create("trace", MFD_CLOEXEC);
}

static bool attempt(struct process_request request, struct process_result *ending,
                    struct store_run *run, GError **error) {
    request.trace_fd = new_trace_file();
    if (request.trace_fd < 0)
        return error_set(error, "cannot make a file in memory: %s", g_strerror(errno));
    g_autoptr(GChecksum) output = request.output = g_checksum_new(G_CHECKSUM_MD5);
    struct transcript *transcript = request.context = transcript_new();
    bool ran = process_run(&request, ending, error);
    if (ran && !ending->suspended) {
        transcript_judge(transcript, ending, run);
        run->host = g_strdup(g_get_host_name());
        run->result = g_strndup(g_checksum_get_string(output), RESULT_LENGTH);
        run->start_ns = ending->start_ns;
        run->wall_ns = ending->wall_ns;
        run->cpu_ns = ending->cpu_ns;
        run->peak_rss_bytes = ending->peak_rss_bytes;
        // No figure comes from a failed run, whose trace is often the largest of all.
        bool has_trace = run->status == STORE_OK && lseek(request.trace_fd, 0, SEEK_END) > 0;
        run->trace =
            has_trace ? g_strdup_printf("/proc/self/fd/%d", request.trace_fd) : g_strdup("");
    }
    transcript_free(transcript);
    return ran;
}

bool launch_run(const struct store_experiment *experiment, enum launch_purpose purpose,
                int64_t heap_bytes, struct store_run *run, GError **error) {
    g_auto(GStrv) command =
        command_for(&experiment->workloads[run->workload],
                    &experiment->configurations[run->configuration], purpose, heap_bytes);
    struct process_request request = {
        .argv = command,
        .directory = experiment->provenance.directory,
        .timeout_seconds =
            experiment->timeout_seconds * (purpose == LAUNCH_INSPECTION ? INSPECTION_SLOWDOWN : 1),
        .on_error_line = transcript_add_line,
    };
    struct process_result ending = {0};
    do {
        if (!attempt(request, &ending, run, error))
            return false;
    } while (ending.suspended);
    return true;
}
