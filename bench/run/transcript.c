#include "run/transcript.h"

#include "support/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { QUOTED_LINES = 4, QUOTED_WIDTH = 300, MOST_ROWS = 100000, FAILED_SELF_CHECK = 2 };

struct transcript {
    const struct store_workload *workload;
    enum store_engine engine;
    GArray *iterations, *latencies;
    GPtrArray *last_lines;
    bool heap_ran_out;     // By the VM's own word.
    bool blames_full_heap; // A weaker sign, which counts only if the run fails.
    bool in_crash_report, has_too_many_iterations;
};

struct transcript *transcript_new(const struct store_workload *workload, enum store_engine engine) {
    struct transcript *transcript = g_new0(struct transcript, 1);
    transcript->workload = workload;
    transcript->engine = engine;
    transcript->iterations = g_array_new(false, false, sizeof(struct store_iteration));
    transcript->latencies = g_array_new(false, false, sizeof(struct store_latency));
    transcript->last_lines = words_new();
    return transcript;
}

void transcript_free(struct transcript *transcript) {
    g_array_unref(transcript->iterations);
    g_array_unref(transcript->latencies);
    g_ptr_array_unref(transcript->last_lines);
    g_free(transcript);
}

static bool read_optional(const char *report, const char *key, int64_t *value) {
    const char *found = strstr(report, key);
    if (!found || !g_ascii_isdigit(found[strlen(key)]))
        return false;
    *value = g_ascii_strtoll(found + strlen(key), NULL, 10);
    return true;
}

// A report need not begin its line: a progress bar or a row of dots may have been left unended.
static bool read_iteration(struct transcript *transcript, const char *line) {
    const char *report = strstr(line, "gclab: iteration ");
    int warmup;
    struct store_iteration row = {0};
    if (!report ||
        sscanf(report,
               "gclab: iteration warmup=%d start_ns=%" SCNd64 " end_ns=%" SCNd64 " cpu_ns=%" SCNd64,
               &warmup, &row.start_ns, &row.end_ns, &row.cpu_ns) != 4 ||
        row.start_ns < 0 || row.end_ns < row.start_ns || row.cpu_ns < 0)
        return false;
    row.warmup = warmup;
    row.tells_compile_time = read_optional(report, " compile_ns=", &row.compile_ns);
    row.tells_page_faults = read_optional(report, " page_faults=", &row.page_faults);
    if (transcript->iterations->len < MOST_ROWS)
        g_array_append_val(transcript->iterations, row);
    else
        transcript->has_too_many_iterations = true;
    return true;
}

static bool read_latencies(struct transcript *transcript, const char *line) {
    const char *report = strstr(line, "gclab: latency ");
    if (!report)
        return false;
    g_auto(GStrv) buckets = g_strsplit(report, " ", -1);
    for (char **bucket = buckets; *bucket && transcript->latencies->len < MOST_ROWS; bucket++) {
        struct store_latency row;
        if (sscanf(*bucket, "%" SCNd64 ":%" SCNd64, &row.ns, &row.count) == 2 && row.ns >= 0 &&
            row.count > 0)
            g_array_append_val(transcript->latencies, row);
    }
    return true;
}

// A larger heap would not help a program that is out of metaspace or of threads.
static bool names_heap_error(const char *line) {
    return strstr(line, "java.lang.OutOfMemoryError: Java heap space") ||
           strstr(line, "java.lang.OutOfMemoryError: GC overhead limit exceeded");
}

// What a VM says that finds the heap too small to start in.
static bool is_refusal_of_heap(const char *line) {
    static const char *const refusals[] = {"(-Xmx) is too small",
                                           "must be smaller than -Xmx",
                                           "too little for the VM to start",
                                           "Too small maximum heap",
                                           "Too small initial heap",
                                           "Java heap too small",
                                           "is too low to afford the",
                                           "GC triggered before VM initialization completed"};
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        if (strstr(line, refusals[i]))
            return true;
    return false;
}

static bool blames_full_heap(const struct transcript *transcript, const char *line) {
    // A C program decides for itself when to give up. `gclab check` indents what it says.
    if (transcript->workload->native &&
        g_str_has_prefix(line + strspn(line, " "), "OutOfMemoryError"))
        return true;
    // HotSpot's hook is told only of the first OutOfMemoryError, which may be of another kind.
    if (transcript->engine == STORE_HOTSPOT && names_heap_error(line))
        return true;
    // The class library throws this by itself, at a limit that is the heap's size by default.
    return strstr(line, "OutOfMemoryError: Cannot reserve") || is_refusal_of_heap(line);
}

void transcript_add_line(const char *line, void *context) {
    struct transcript *transcript = context;
    if (read_iteration(transcript, line) || read_latencies(transcript, line))
        return;
    // HotSpot prints this for -XX:OnOutOfMemoryError.
    transcript->heap_ran_out |= transcript->engine == STORE_HOTSPOT &&
                                g_str_has_prefix(line, "# java.lang.") && names_heap_error(line);
    transcript->blames_full_heap |= blames_full_heap(transcript, line);
    // Indented lines are stack frames, and so is most of a crash report. They would crowd out the
    // cause.
    if (*line && !g_ascii_isspace(*line) && !transcript->in_crash_report) {
        transcript->in_crash_report = strstr(line, "A fatal error has");
        if (transcript->last_lines->len == QUOTED_LINES)
            g_ptr_array_remove_index(transcript->last_lines, 0);
        words_add(transcript->last_lines, "%.*s", QUOTED_WIDTH, line);
    }
}

static enum store_status status_of(const struct transcript *transcript,
                                   const struct process_result *ending) {
    if (WIFSIGNALED(ending->wait_status) && !ending->timed_out)
        return STORE_CRASH;
    // A program that has swallowed the error may hang, or end well with work left undone.
    if (transcript->heap_ran_out && !transcript->workload->expects_oom)
        return STORE_OUT_OF_MEMORY;
    if (ending->timed_out)
        return STORE_TIMEOUT;
    if (ending->wait_status == 0)
        return transcript->has_too_many_iterations ? STORE_CRASH : STORE_OK;
    if (transcript->heap_ran_out || transcript->blames_full_heap)
        return STORE_OUT_OF_MEMORY;
    return WEXITSTATUS(ending->wait_status) == FAILED_SELF_CHECK ? STORE_WRONG_RESULT : STORE_CRASH;
}

static char *explain(const struct transcript *transcript, const struct process_result *ending) {
    GString *text = g_string_new(NULL);
    if (ending->timed_out)
        g_string_printf(text, "stopped after %.1f s", (double)ending->wall_ns / 1e9);
    else if (WIFSIGNALED(ending->wait_status))
        g_string_printf(text, "killed by SIG%s",
                        sigabbrev_np(WTERMSIG(ending->wait_status)) ?: "RT");
    else if (transcript->has_too_many_iterations)
        g_string_printf(text, "it reported more than %d iterations", MOST_ROWS);
    else
        g_string_printf(text, "exit status %d", WEXITSTATUS(ending->wait_status));
    for (guint i = 0; i < transcript->last_lines->len; i++)
        g_string_append_printf(text, "%s%s", i ? "; " : ": ",
                               (char *)transcript->last_lines->pdata[i]);
    return g_string_free(text, false);
}

void transcript_judge(struct transcript *transcript, const struct process_result *ending,
                      const struct testimony *testimony, struct store_run *run) {
    transcript->heap_ran_out |= testimony->heap_ran_out;
    run->status = status_of(transcript, ending);
    run->message = run->status == STORE_OK ? g_strdup("") : explain(transcript, ending);
    run->iterations = g_array_steal(transcript->iterations, &run->iteration_count);
    run->latencies = g_array_steal(transcript->latencies, &run->latency_count);
}
