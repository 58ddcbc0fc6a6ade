#include "tests/soak/execute.h"

#include "run/process.h"
#include "run/transcript.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Only a hang should reach this. A heap that is barely enough, with the verifier on, can take a
// minute of processor time, and the machine may be busy.
enum { TIMEOUT_SECONDS = 600 };

// A heap can be too full for the error's message to be printed. An experiment learns of it from
// the event stream, which these runs do without.
static void add_error_line(const char *line, void *transcript) {
    if (strstr(line, "java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler"))
        transcript_add_line("OutOfMemoryError", transcript);
    transcript_add_line(line, transcript);
}

struct store_run execute(char **command) {
    g_autoptr(GChecksum) output = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GString) output_start = g_string_new(NULL);
    // These runs write no trace. A failure is put down to the heap if any kind of program says so.
    struct store_workload workload = {.native = true, .expects_oom = true};
    struct transcript *transcript = transcript_new(&workload, STORE_HOTSPOT);
    struct process_request request = {.argv = command,
                                      .timeout_seconds = TIMEOUT_SECONDS,
                                      .trace_fd = STDERR_FILENO,
                                      .output = output,
                                      .output_start = output_start,
                                      .on_error_line = add_error_line,
                                      .context = transcript};
    struct process_result ending;
    g_autoptr(GError) error = NULL;
    if (!process_run(&request, &ending, &error))
        exit(error_report(error));
    struct store_run run = {.result = g_strdup(g_checksum_get_string(output))};
    transcript_judge(transcript, &ending, &(struct testimony){0}, &run);
    transcript_free(transcript);
    return run;
}
