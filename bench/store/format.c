#include "store/format.h"

#include "store/store.h"

// clang-format off
#define FIELD(type, name, kind_) {.key = #name, .kind = SCHEMA_##kind_, .offset = offsetof(struct store_##type, name)}
#define LATER(type, name, kind_) \
    {.key = #name, .kind = SCHEMA_##kind_, .offset = offsetof(struct store_##type, name), .optional = true}
#define CHOICE(type, name, names) \
    {.key = #name, .kind = SCHEMA_CHOICE, .offset = offsetof(struct store_##type, name), .choices = (names)}
#define ARRAY(type, name, count, schema) \
    {.key = #name, .kind = SCHEMA_ARRAY, .offset = offsetof(struct store_##type, name), \
     .element = &(schema), .count_offset = offsetof(struct store_##type, count)}
#define SCHEMA(type, tuple, ...) \
    {sizeof(struct store_##type), tuple, (const struct schema_field[]){__VA_ARGS__, {0}}}

static const char *const status_names[] = {
    "ok", "crash", "wrong result", "time-out", "out of memory", "not as planned", NULL};
static const char *const engine_names[] = {"gclab", "hotspot", "bdwgc", "malloc", NULL};

static const struct schema provenance = SCHEMA(provenance, false,
    FIELD(provenance, version, STRING),
    FIELD(provenance, commit, STRING),
    FIELD(provenance, build, STRING),
    FIELD(provenance, command_line, STRING),
    FIELD(provenance, directory, STRING),
    FIELD(provenance, date, STRING),
    FIELD(provenance, host, STRING),
    FIELD(provenance, system, STRING),
    FIELD(provenance, cpu, STRING),
    FIELD(provenance, cores, INTEGER),
    FIELD(provenance, memory_bytes, INTEGER),
    FIELD(provenance, jdk, STRING),
    LATER(provenance, environment, STRINGS));

static const struct schema setting = SCHEMA(setting, false,
    FIELD(setting, name, STRING),
    FIELD(setting, value, STRING));

const struct schema format_configuration = SCHEMA(configuration, false,
    FIELD(configuration, label, STRING),
    FIELD(configuration, collector, STRING),
    CHOICE(configuration, engine, engine_names),
    FIELD(configuration, description, STRING),
    FIELD(configuration, launcher, STRING),
    FIELD(configuration, options, STRINGS),
    LATER(configuration, own_heap_bytes, INTEGER),
    ARRAY(configuration, settings, setting_count, setting));

static const struct schema heap = SCHEMA(heap, false,
    FIELD(heap, label, STRING),
    FIELD(heap, bytes, INTEGER),
    FIELD(heap, factor, REAL),
    LATER(heap, bdwgc_starts_small, BOOLEAN));

static const struct schema minimum = SCHEMA(minimum, false,
    FIELD(minimum, configuration, STRING),
    FIELD(minimum, bytes, INTEGER));

static const struct schema workload = SCHEMA(workload, false,
    FIELD(workload, name, STRING),
    FIELD(workload, native, BOOLEAN),
    FIELD(workload, arguments, STRINGS),
    FIELD(workload, peers, STRINGS),
    LATER(workload, expects_oom, BOOLEAN),
    ARRAY(workload, heaps, heap_count, heap),
    FIELD(workload, minimum_heap, INTEGER),
    ARRAY(workload, minimums, minimum_count, minimum),
    FIELD(workload, failure, STRING));

const struct schema format_experiment = SCHEMA(experiment, false,
    FIELD(experiment, name, STRING),
    {.key = "provenance", .kind = SCHEMA_STRUCT, .element = &provenance,
     .offset = offsetof(struct store_experiment, provenance)},
    FIELD(experiment, settings, STRING),
    FIELD(experiment, invocations, INTEGER),
    FIELD(experiment, timeout_seconds, REAL),
    FIELD(experiment, compare_results, BOOLEAN),
    FIELD(experiment, inspect, BOOLEAN),
    LATER(experiment, baseline, STRING),
    LATER(experiment, variables, STRINGS),
    ARRAY(experiment, workloads, workload_count, workload),
    ARRAY(experiment, configurations, configuration_count, format_configuration));

static const struct schema iteration = SCHEMA(iteration, true,
    FIELD(iteration, warmup, BOOLEAN),
    FIELD(iteration, start_ns, INTEGER),
    FIELD(iteration, end_ns, INTEGER),
    FIELD(iteration, cpu_ns, INTEGER),
    LATER(iteration, tells_compile_time, BOOLEAN),
    LATER(iteration, compile_ns, INTEGER),
    LATER(iteration, tells_page_faults, BOOLEAN),
    LATER(iteration, page_faults, INTEGER));

static const struct schema latency = SCHEMA(latency, true,
    FIELD(latency, ns, INTEGER),
    FIELD(latency, count, INTEGER));

const struct schema format_run = SCHEMA(run, false,
    FIELD(run, workload, INTEGER),
    FIELD(run, configuration, INTEGER),
    FIELD(run, heap, INTEGER),
    FIELD(run, invocation, INTEGER),
    CHOICE(run, status, status_names),
    FIELD(run, message, STRING),
    FIELD(run, host, STRING),
    FIELD(run, result, STRING),
    FIELD(run, start_ns, INTEGER),
    FIELD(run, wall_ns, INTEGER),
    FIELD(run, cpu_ns, INTEGER),
    FIELD(run, peak_rss_bytes, INTEGER),
    LATER(run, page_faults, INTEGER),
    ARRAY(run, iterations, iteration_count, iteration),
    ARRAY(run, latencies, latency_count, latency),
    FIELD(run, trace, STRING));
// clang-format on

const char *store_status_name(enum store_status status) {
    return status_names[status];
}
