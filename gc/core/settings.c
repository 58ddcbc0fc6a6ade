// The options that all collectors share: their defaults, and how they depend on each other.
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "machine.h"

#define MEGABYTE ((size_t)1 << 20)
#define HEAP_LIMIT ((size_t)32 << 30)
// HotSpot's line between a small machine, which goes by MinRAMPercentage, and any other.
#define SMALL_HEAP (125 * MEGABYTE)

#ifdef __SSE2__
#define HAS_VECTORS true
#else
#define HAS_VECTORS false
#endif

// A sanitizer can check every access of the plain loops, but not the vector loops' reads past an
// object, so a sanitized build takes the plain ones unless it is told otherwise.
struct gc_settings gc_settings = {.time_ratio = 12,
                                  .min_free_percent = 40,
                                  .max_free_percent = 70,
                                  .huge_pages = true,
                                  .overhead_limit = true,
                                  .vector_loops = HAS_VECTORS && !GC_SANITIZED};

static bool obeys_container = true, ignored;
static size_t memory;
static double max_percent = 25, small_percent = 50, initial_percent = 100.0 / 64;

static bool parse_percentage(const char *option, struct gc_error *error) {
    double *percent = strstr(option, ":Max")   ? &max_percent
                      : strstr(option, ":Min") ? &small_percent
                                               : &initial_percent;
    char *value = strchr(option, '=') + 1, *end;
    // The embedder may have set a locale with decimal commas.
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    *percent = strtod_l(value, &end, plain);
    freelocale(plain);
    return (end > value && !*end && *percent >= 0 && *percent <= 100) ||
           gc_fail(error, "invalid value in '%s'; write a percentage, as in 75 or 12.5", option);
}

const struct gc_option core_shared_options[] = {
    {"-Xmx", .size = &gc_settings.max_heap},
    {"-Xms", .size = &gc_settings.initial_heap},
    {"MaxHeapSize", .size = &gc_settings.max_heap},
    {"InitialHeapSize", .size = &gc_settings.initial_heap},
    {"MaxRAM", .size = &memory},
    {"-XX:MaxRAMPercentage=", .parse = parse_percentage},
    {"-XX:MinRAMPercentage=", .parse = parse_percentage},
    {"-XX:InitialRAMPercentage=", .parse = parse_percentage},
    {"UseContainerSupport", .flag = &obeys_container},
    {"ActiveProcessorCount", .number = &gc_settings.processors, .min = 1},
    {"ParallelGCThreads", .number = &gc_settings.parallel_threads, .min = 1, .max = GC_MAX_WORKERS},
    {"ConcGCThreads", .number = &gc_settings.concurrent_threads, .max = GC_MAX_WORKERS},
    {"GCTimeRatio", .number = &gc_settings.time_ratio},
    {"MaxGCPauseMillis", .number = &gc_settings.pause_goal_ms, .min = 1},
    {"MinHeapFreeRatio", .number = &gc_settings.min_free_percent, .max = 100},
    {"MaxHeapFreeRatio", .number = &gc_settings.max_free_percent, .max = 100},
    {"StressInterval", .number = &gc_settings.stress_interval},
    {"AlwaysPreTouch", .flag = &gc_settings.pretouch},
    {"UseTransparentHugePages", .flag = &gc_settings.huge_pages},
    {"DisableExplicitGC", .flag = &gc_settings.disable_explicit},
    {"UseGCOverheadLimit", .flag = &gc_settings.overhead_limit},
    {"UseVectorLoops", .flag = &gc_settings.vector_loops},
    // options.c looks for this one before it applies any.
    {"IgnoreUnrecognizedVMOptions", .flag = &ignored},
    {"UnlockExperimentalVMOptions", .flag = &ignored},
    {"UnlockDiagnosticVMOptions", .flag = &ignored},
    {0},
};

static void settle_machine(void) {
    struct machine machine = machine_read();
    if (obeys_container)
        machine_apply_limits(&machine, "");
    if (!memory)
        memory = machine.memory;
    if (!gc_settings.processors)
        gc_settings.processors = machine.processors;
    // One worker for each processor up to eight, and five for each eight after that.
    size_t count = gc_settings.processors;
    if (!gc_settings.parallel_threads)
        gc_settings.parallel_threads =
            gc_min(count <= 8 ? count : 8 + (count - 8) * 5 / 8, GC_MAX_WORKERS);
    if (!gc_settings.concurrent_threads)
        gc_settings.concurrent_threads = gc_max((gc_settings.parallel_threads + 2) / 4, 1);
}

static size_t share_of_memory(double percent) {
    return gc_min((size_t)((double)(memory >> 10) * percent / 100) << 10, gc_largest_heap());
}

static size_t default_max_heap(void) {
    size_t small = share_of_memory(small_percent);
    return small < SMALL_HEAP ? gc_max(small, MEGABYTE)
                              : gc_max(share_of_memory(max_percent), SMALL_HEAP);
}

static bool settle_heap_sizes(struct gc_error *error) {
    size_t *initial = &gc_settings.initial_heap, *max = &gc_settings.max_heap;
    if (!gc_option_given(max))
        *max = gc_max(default_max_heap(), *initial);
    if (*max > HEAP_LIMIT)
        return gc_fail(error, "a heap of %zu MiB (%s) is past the limit of 32 GiB", *max / MEGABYTE,
                       gc_option_given(max) ? "-Xmx" : "-Xms");
    if (*max < MEGABYTE)
        return gc_fail(error, "a heap of %zu bytes (-Xmx) is too small; the least is 1m", *max);
    if (*initial > *max)
        return gc_fail(error, "the initial heap size (-Xms) is larger than the maximum (-Xmx)");
    // The heap cannot start at address zero, so the limit itself gets a little less.
    if (*max > HEAP_LIMIT - 64 * MEGABYTE)
        *max = gc_max(gc_min(*max, gc_largest_heap()), HEAP_LIMIT - 64 * MEGABYTE);
    *max = gc_round_down(*max, GC_GRAIN);
    *initial = gc_round_up(*initial ? *initial : share_of_memory(initial_percent), GC_GRAIN);
    *initial = gc_clamp(*initial, MEGABYTE, *max);
    return true;
}

static bool settle_free_ratios(struct gc_error *error) {
    unsigned *min = &gc_settings.min_free_percent, *max = &gc_settings.max_free_percent;
    if (!gc_option_given(min))
        *min = gc_min(*min, *max);
    if (!gc_option_given(max))
        *max = gc_max(*min, *max);
    return *min <= *max ||
           gc_fail(error, "MinHeapFreeRatio (%u) is above MaxHeapFreeRatio (%u)", *min, *max);
}

bool core_settle_settings(struct gc_error *error) {
    settle_machine();
    core_choose_slot_test();
    return settle_heap_sizes(error) && settle_free_ratios(error);
}

unsigned gc_processor_count(void) {
    return gc_settings.processors;
}

size_t gc_machine_memory(void) {
    return memory;
}

bool gc_obeys_container(void) {
    return obeys_container;
}
