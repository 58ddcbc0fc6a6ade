// Starting the heap, and the ways to fail.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core.h"

const struct gc_collector *core_collector;
struct gc_embedder core_embedder;
pthread_mutex_t core_starting = PTHREAD_MUTEX_INITIALIZER;

// Set while the collector starts, on the thread that starts it.
static _Thread_local struct gc_error *refusal;
static jmp_buf refused;

void core_refuse(const struct gc_error *error) {
    if (!refusal)
        gc_fatal("%s", error->message);
    *refusal = *error;
    longjmp(refused, 1);
}

// A collector need not check each of its tables: one that cannot be had ends the start.
static bool start_collector(struct gc_error *error) {
    volatile bool started = false;
    refusal = error;
    if (!setjmp(refused)) {
        bool has_started = core_collector->start(error);
        core_add_descriptor_barriers();
        started = has_started;
    }
    refusal = NULL;
    return started;
}

static bool start(const struct gc_embedder *embedder, size_t option_count,
                  const char *const options[], struct gc_error *error) {
    if (gc_heap.start)
        return gc_fail(error, "a process has one heap, and it has been started");
    uint64_t clock_ns = core_start_clock();
    if (embedder)
        core_embedder = *embedder;
    if (!core_parse_options(option_count, options, error) || !core_settle_settings(error))
        return false;
    core_reset_barriers();
    if (!start_collector(error))
        return false;
    if (!gc_heap.start)
        return gc_fail(error, "collector '%s' did not call gc_heap_reserve", core_collector->name);
    struct gc_start_event event = {.collector = core_collector->name,
                                   .heap_initial = gc_settings.initial_heap,
                                   .heap_max = gc_settings.max_heap,
                                   .gc_threads = gc_settings.parallel_threads,
                                   .clock_ns = clock_ns};
    if (!core_start_listeners(&event, error))
        return false;
    core_fix_barriers();
    return true;
}

bool gc_start(const struct gc_embedder *embedder, size_t option_count, const char *const options[],
              struct gc_error *error) {
    pthread_mutex_lock(&core_starting);
    bool started = start(embedder, option_count, options, error);
    pthread_mutex_unlock(&core_starting);
    return started;
}

const struct gc_collector *gc_current_collector(void) {
    return core_collector;
}

bool gc_fail(struct gc_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void gc_fatal(const char *format, ...) {
    const char *phase = core_phase;
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("gclab: ", stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " (collector: %s, phase: %s)\n", core_collector ? core_collector->name : "none",
            phase ? phase : "none");
    funlockfile(stderr);
    va_end(arguments);
    abort();
}

void *gc_checked(void *memory) {
    if (!memory)
        gc_fatal("the system has no memory left for the collector's own records");
    return memory;
}
