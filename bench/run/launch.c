#include "run/launch.h"

#include "plan/environment.h"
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
    if (engine == STORE_HOTSPOT) {
        words_add_all(command, (char *[]){"-Xlog:disable", "-Xlog:all=warning:stderr", NULL});
        words_add(command, "-Xlog:gc*:file=%s:uptimenanos,timenanos,level,tags:filecount=0",
                  PROCESS_TRACE_PATH);
        // The command does nothing, but HotSpot announces the error before it runs it.
        words_add(command, "-XX:OnOutOfMemoryError=true");
    } else if (engine != STORE_MALLOC) {
        words_add(command, "-XX:EventFile=%s", PROCESS_TRACE_PATH);
    }
    if (purpose == LAUNCH_INSPECTION)
        words_add_all(command, (char *[]){"-XX:+HeapMap", "-XX:+LifetimeProfile", NULL});
}

static void add_heap_options(GPtrArray *command, enum store_engine engine,
                             enum launch_purpose purpose, const struct store_heap *heap) {
    bool starts_small = engine == STORE_BDWGC && heap->bdwgc_starts_small;
    g_autofree char *most = words_size(heap->bytes);
    g_autofree char *initial =
        words_size(starts_small ? (heap->bytes >> 10) * 2 / 3 << 10 : heap->bytes);
    words_add(command, "-Xmx%s", most);
    if (purpose != LAUNCH_REHEARSAL)
        words_add(command, "-Xms%s", initial);
}

static bool is_needless(const char *option, const struct store_workload *workload,
                        enum launch_purpose purpose) {
    return (purpose != LAUNCH_TIMED && g_str_equal(option, HOTSPOT_PRE_TOUCH)) ||
           (workload->native && g_str_equal(option, HOTSPOT_INTERPRET));
}

static char **command_for(const struct store_workload *workload,
                          const struct store_configuration *configuration,
                          enum launch_purpose purpose, const struct store_heap *heap) {
    GPtrArray *command = words_new();
    g_ptr_array_add(command, workload->native ? store_native_program(workload, configuration)
                             : configuration->engine == STORE_HOTSPOT
                                 ? g_strdup(configuration->launcher)
                                 : paths_libexec("java"));
    if (purpose == LAUNCH_REHEARSAL)
        words_add(command, "--dry-run");
    add_heap_options(command, configuration->engine, purpose, heap);
    // A VM's own remarks must not become part of the program's result.
    if (!workload->native)
        words_add(command, "-XX:+DisplayVMOutputToStderr");
    // This spares the bundled workloads a warm-up that nobody would gain from.
    if (!workload->native && purpose != LAUNCH_TIMED)
        words_add(command, "-Dgclab.untimed=true");
    add_recording_options(command, configuration->engine, purpose);
    for (char **option = configuration->options; *option; option++)
        if (!is_needless(*option, workload, purpose))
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

// A run that was not the planned one says nothing of the planned one, however it ended.
static void check_plan(const struct testimony *testimony,
                       const struct store_configuration *configuration, int64_t heap_bytes,
                       struct store_run *run) {
    char *departure = testimony_check(testimony, configuration, heap_bytes);
    if (!departure)
        return;
    run->status = STORE_NOT_AS_PLANNED;
    g_free(run->message);
    run->message = departure;
}

static void record(const struct process_request *request, const struct process_result *ending,
                   struct store_run *run) {
    run->host = g_strdup(g_get_host_name());
    run->result = g_strndup(g_checksum_get_string(request->output), RESULT_LENGTH);
    run->output = g_strdup(request->output_start->str);
    run->start_ns = ending->start_ns;
    run->wall_ns = ending->wall_ns;
    run->cpu_ns = ending->cpu_ns;
    run->peak_rss_bytes = ending->peak_rss_bytes;
    run->page_faults = ending->page_faults;
    // No figure comes from a failed run, whose trace is often the largest of all.
    bool has_trace = run->status == STORE_OK && lseek(request->trace_fd, 0, SEEK_END) > 0;
    run->trace = has_trace ? g_strdup_printf("/proc/self/fd/%d", request->trace_fd) : g_strdup("");
}

static bool attempt(const struct store_experiment *experiment, struct process_request request,
                    int64_t heap_bytes, struct process_result *ending, struct store_run *run,
                    GError **error) {
    const struct store_configuration *configuration =
        &experiment->configurations[run->configuration];
    request.trace_fd = new_trace_file();
    if (request.trace_fd < 0)
        return error_set(error, "cannot make a file in memory: %s", g_strerror(errno));
    g_autoptr(GChecksum) output = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GString) output_start = g_string_new(NULL);
    struct transcript *transcript =
        transcript_new(&experiment->workloads[run->workload], configuration->engine);
    request.output = output;
    request.output_start = output_start;
    request.context = transcript;
    bool ran = process_run(&request, ending, error);
    if (ran && !ending->suspended) {
        struct testimony testimony = testimony_read(request.trace_fd);
        transcript_judge(transcript, ending, &testimony, run);
        check_plan(&testimony, configuration, heap_bytes, run);
        record(&request, ending, run);
    }
    transcript_free(transcript);
    return ran;
}

bool launch_run(const struct store_experiment *experiment, enum launch_purpose purpose,
                const struct store_heap *heap, struct store_run *run, GError **error) {
    g_auto(GStrv) command =
        command_for(&experiment->workloads[run->workload],
                    &experiment->configurations[run->configuration], purpose, heap);
    g_auto(GStrv) environment = environment_of_runs(experiment);
    struct process_request request = {
        .argv = command,
        .environment = environment,
        .directory = experiment->provenance.directory,
        .timeout_seconds =
            experiment->timeout_seconds * (purpose == LAUNCH_INSPECTION ? INSPECTION_SLOWDOWN : 1),
        .on_error_line = transcript_add_line,
    };
    struct process_result ending = {0};
    do {
        if (!attempt(experiment, request, heap->bytes, &ending, run, error))
            return false;
    } while (ending.suspended);
    return true;
}
