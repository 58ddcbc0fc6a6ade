#include "report/sample.h"

#include "draw/phrase.h"
#include "log/log.h"
#include "stats/distribution.h"

#include <math.h>

const struct metric_name metric_names[METRIC_COUNT] = {
    [METRIC_WALL] = {"wall_s", "Wall time", "s"},
    [METRIC_CPU] = {"cpu_s", "CPU time", "s"},
    [METRIC_THROUGHPUT] = {"iterations_per_s", "Throughput", "iterations/s"},
    [METRIC_MUTATOR] = {"mutator_s", "Mutator time", "s"},
    [METRIC_DISTILLED_WALL] = {"distilled_wall_s", "Wall time outside pauses", "s"},
    [METRIC_DISTILLED_CPU] = {"distilled_cpu_s", "CPU time outside GC", "s"},
    [METRIC_LBO_WALL] = {"lbo_wall", "Wall-time LBO", "× lower bound"},
    [METRIC_LBO_CPU] = {"lbo_cpu", "CPU-time LBO", "× lower bound"},
    [METRIC_COMPILE] = {"compile_ms", "Compiling", "ms"},
    [METRIC_WARMING] = {"speedup_percent", "Speed-up while timed", "%"},
    [METRIC_GC_TIME] = {"gc_ms", "All GC time", "ms"},
    [METRIC_MUTATOR_GC] = {"mutator_gc_ms", "GC work by mutators", "ms"},
    [METRIC_CONCURRENT_CPU] = {"concurrent_cpu_ms", "Concurrent GC CPU", "ms"},
    [METRIC_PAUSE_CPU] = {"pause_cpu_ms", "CPU time in pauses", "ms"},
    [METRIC_YOUNG_PAUSES] = {"young_pauses", "Young pauses", NULL},
    [METRIC_YOUNG_PAUSE] = {"young_pause_ms", "Young pause time", "ms"},
    [METRIC_FULL_PAUSES] = {"full_pauses", "Full pauses", NULL},
    [METRIC_FULL_PAUSE] = {"full_pause_ms", "Full pause time", "ms"},
    [METRIC_OTHER_PAUSES] = {"other_pauses", "Other pauses", NULL},
    [METRIC_OTHER_PAUSE] = {"other_pause_ms", "Other pause time", "ms"},
    [METRIC_PAUSES] = {"pauses", "Pauses", NULL},
    [METRIC_TOTAL_PAUSE] = {"total_pause_ms", "Total pause", "ms"},
    [METRIC_PAUSE_SHARE] = {"paused_percent", "Time paused", "%"},
    [METRIC_PAUSE_P50] = {"p50_pause_ms", "Median pause", "ms"},
    [METRIC_PAUSE_P90] = {"p90_pause_ms", "p90 pause", "ms"},
    [METRIC_PAUSE_P99] = {"p99_pause_ms", "p99 pause", "ms"},
    [METRIC_PAUSE_P999] = {"p99_9_pause_ms", "p99.9 pause", "ms"},
    [METRIC_PAUSE_P9999] = {"p99_99_pause_ms", "p99.99 pause", "ms"},
    [METRIC_MAX_PAUSE] = {"max_pause_ms", "Longest pause", "ms"},
    [METRIC_STALLS] = {"allocation_stalls", "Allocation stalls", NULL},
    [METRIC_TOTAL_STALL] = {"allocation_stall_ms", "Total stall", "ms"},
    [METRIC_MMU_10MS] = {"mmu_10ms_percent", "MMU at 10 ms", "%"},
    [METRIC_MMU_100MS] = {"mmu_100ms_percent", "MMU at 100 ms", "%"},
    [METRIC_MMU_1S] = {"mmu_1s_percent", "MMU at 1 s", "%"},
    [METRIC_LATENCY_P50] = {"p50_latency_ms", "Median latency", "ms"},
    [METRIC_LATENCY_P90] = {"p90_latency_ms", "p90 latency", "ms"},
    [METRIC_LATENCY_P99] = {"p99_latency_ms", "p99 latency", "ms"},
    [METRIC_LATENCY_P999] = {"p99_9_latency_ms", "p99.9 latency", "ms"},
    [METRIC_LATENCY_P9999] = {"p99_99_latency_ms", "p99.99 latency", "ms"},
    [METRIC_MAX_LATENCY] = {"max_latency_ms", "Longest latency", "ms"},
    [METRIC_PEAK_RSS] = {"peak_rss_mb", "Peak RSS", "MB"},
    [METRIC_METADATA] = {"metadata_mb", "GC metadata", "MB"},
    [METRIC_ALLOCATED] = {"allocated_mb", "Allocated", "MB"},
    [METRIC_PAGE_FAULTS] = {"page_faults", "Page faults", NULL},
    [METRIC_PROCESS_WALL] = {"process_wall_s", "Whole run", "s"},
};

const char *metric_name_label(struct metric_name name) {
    return name.unit ? phrase("%s (%s)", name.title, name.unit) : name.title;
}

const char *metric_label(enum metric metric) {
    return metric_name_label(metric_names[metric]);
}

struct estimate sample_bound(int figure, struct estimate estimate) {
    if (figure == METRIC_WARMING)
        return estimate_within(estimate, -INFINITY, 100);
    if (figure == METRIC_LBO_WALL || figure == METRIC_LBO_CPU)
        return estimate_within(estimate, 1, INFINITY);
    bool is_share = figure < METRIC_COUNT ? g_strcmp0(metric_names[figure].unit, "%") == 0
                                          : figure >= SAMPLE_MMU_CURVE && figure < SAMPLE_SIZE;
    return estimate_within(estimate, 0, is_share ? 100 : INFINITY);
}

double sample_share(int index) {
    static const double tenths[] = {1, 0.5, 0.3, 0.2};
    return 1 - tenths[index % 4] * pow(10, -floor(index / 4.0));
}

// Fills a curve, and six metrics that follow each other.
static void take_percentiles(struct distribution *seconds, double *metrics, double *curve) {
    static const double shares[] = {0.5, 0.9, 0.99, 0.999, 0.9999, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        metrics[i] = 1e3 * distribution_percentile(seconds, shares[i]);
    for (int i = 0; i < SAMPLE_PERCENTILES; i++)
        curve[i] = 1e3 * distribution_percentile(seconds, sample_share(i));
}

static void take_utilization(double *values, const struct timeline *run) {
    struct utilization_curve curve;
    utilization_curve(run, &curve);
    for (int i = 0; i < UTILIZATION_WINDOWS; i++) {
        values[SAMPLE_MMU_CURVE + i] = fmin(values[SAMPLE_MMU_CURVE + i], 100 * curve.mmu[i]);
        values[SAMPLE_BMU_CURVE + i] = fmin(values[SAMPLE_BMU_CURVE + i], 100 * curve.bmu[i]);
    }
    for (int decade = 0; decade < 3; decade++)
        values[METRIC_MMU_10MS + decade] =
            values[SAMPLE_MMU_CURVE + UTILIZATION_10MS + decade * UTILIZATION_PER_DECADE];
}

static void add_known(double *sum, double value) {
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

static void clear(struct sample *sample) {
    for (int i = 0; i < SAMPLE_SIZE; i++)
        sample->values[i] = NAN;
}

void sample_timelines(struct sample *sample, struct timeline *const *runs, size_t count) {
    double *values = sample->values, stopped = 0;
    struct distribution *pauses = distribution_new();
    clear(sample);
    for (size_t i = 0; i < count; i++) {
        const struct timeline *run = runs[i];
        ARRAY_EACH(struct span, pause, run->pauses)
            distribution_add(pauses, pause->duration, 1);
        take_utilization(values, run);
        double paused = timeline_paused(run, NULL);
        stopped += run->timed ? paused : 0;
        add_known(&values[METRIC_WALL],
                  run->timed ? run->end - run->begin - run->losses.seconds : NAN);
        add_known(&values[METRIC_TOTAL_PAUSE], 1e3 * paused);
        add_known(&values[METRIC_STALLS], run->stalls->len);
        add_known(&values[METRIC_TOTAL_STALL], 1e3 * timeline_total(run->stalls));
        add_known(&values[METRIC_MUTATOR_GC], 1e3 * run->mutator_gc);
        add_known(&values[METRIC_CONCURRENT_CPU], 1e3 * run->concurrent_cpu);
        add_known(&values[METRIC_ALLOCATED], run->allocated / SAMPLE_MEGABYTE);
        values[METRIC_METADATA] =
            fmax(values[METRIC_METADATA], run->metadata_peak / SAMPLE_MEGABYTE);
    }
    values[METRIC_PAUSES] = distribution_count(pauses);
    take_percentiles(pauses, &values[METRIC_PAUSE_P50], &values[SAMPLE_PAUSE_CURVE]);
    distribution_free(pauses);
    values[METRIC_MAX_PAUSE] = fmax(values[METRIC_MAX_PAUSE], 0);
    values[METRIC_PAUSE_SHARE] = 100 * stopped / values[METRIC_WALL];
    values[METRIC_DISTILLED_WALL] = values[METRIC_WALL] - stopped;
    // HotSpot's log does not tell what its concurrent phases cost.
    values[METRIC_GC_TIME] = values[METRIC_TOTAL_PAUSE];
    add_known(&values[METRIC_GC_TIME], values[METRIC_MUTATOR_GC]);
    add_known(&values[METRIC_GC_TIME], values[METRIC_CONCURRENT_CPU]);
}

// ---- A stored run

// From the start of the first timed iteration to the end of the last; or else the whole process.
struct window {
    size_t iterations;
    double begin, seconds, cpu_seconds; // `begin` is by CLOCK_MONOTONIC.
};

static struct window window_of(const struct store_run *run) {
    struct window window = {0};
    for (size_t i = 0; i < run->iteration_count; i++) {
        const struct store_iteration *iteration = &run->iterations[i];
        if (iteration->warmup)
            continue;
        if (window.iterations++ == 0)
            window.begin = (double)iteration->start_ns / 1e9;
        window.seconds = (double)iteration->end_ns / 1e9 - window.begin;
        window.cpu_seconds += (double)iteration->cpu_ns / 1e9;
    }
    return window.iterations ? window
                             : (struct window){.seconds = (double)run->wall_ns / 1e9,
                                               .cpu_seconds = (double)run->cpu_ns / 1e9};
}

struct timeline *sample_read_trace(const struct store_run *run, GError **error) {
    struct timeline *trace = *run->trace ? log_read_trace(run->trace, error) : timeline_new();
    if (!trace)
        return NULL;
    struct window window = window_of(run);
    double begin = window.begin - trace->clock_origin;
    if (window.iterations && !isnan(begin)) {
        timeline_crop(trace, begin, begin + window.seconds);
    } else {
        trace->begin = 0;
        trace->end = fmax(trace->end, window.seconds);
    }
    return trace;
}

// Where a log gives no CPU time for a pause, one thread is taken to have been busy in it.
static double pause_cpu_of(const struct timeline *trace) {
    double cpu = 0;
    ARRAY_EACH(struct span, pause, trace->pauses)
        cpu += isnan(pause->cpu) ? pause->duration : pause->cpu;
    return cpu;
}

static void take_cpu(double *values, const struct timeline *trace, double cpu_seconds) {
    double gc_seconds = pause_cpu_of(trace);
    values[METRIC_PAUSE_CPU] = 1e3 * gc_seconds;
    add_known(&gc_seconds, trace->mutator_gc);
    add_known(&gc_seconds, trace->concurrent_cpu);
    values[METRIC_DISTILLED_CPU] = cpu_seconds > gc_seconds ? cpu_seconds - gc_seconds : NAN;
}

// Stalls overlap, so the other pauses get what the young and the full leave of the total.
static void take_scopes(double *values, const struct timeline *trace) {
    double counts[SCOPE_OTHER + 1] = {0}, milliseconds[SCOPE_OTHER + 1] = {0};
    ARRAY_EACH(const struct span, pause, trace->pauses) {
        counts[timeline_scope(pause)]++;
        milliseconds[timeline_scope(pause)] += 1e3 * pause->duration;
    }
    double rest = values[METRIC_TOTAL_PAUSE] - milliseconds[SCOPE_YOUNG] - milliseconds[SCOPE_FULL];
    values[METRIC_YOUNG_PAUSES] = counts[SCOPE_YOUNG];
    values[METRIC_YOUNG_PAUSE] = milliseconds[SCOPE_YOUNG];
    values[METRIC_FULL_PAUSES] = counts[SCOPE_FULL];
    values[METRIC_FULL_PAUSE] = milliseconds[SCOPE_FULL];
    values[METRIC_OTHER_PAUSES] = counts[SCOPE_OTHER];
    values[METRIC_OTHER_PAUSE] = CLAMP(rest, 0, milliseconds[SCOPE_OTHER]);
}

static void sum_counts(GArray *sums, const struct timeline *trace) {
    ARRAY_EACH(const struct count, count, trace->counts) {
        guint index = 0;
        while (index < sums->len && g_array_index(sums, struct count, index).name != count->name)
            index++;
        if (index == sums->len)
            g_array_append_val(sums, ((struct count){.name = count->name}));
        g_array_index(sums, struct count, index).amount += count->amount;
    }
}

// Of the timed iterations if they tell, and otherwise of the whole process.
static double page_faults_of(const struct store_run *run) {
    double faults = NAN;
    for (size_t i = 0; i < run->iteration_count; i++)
        if (!run->iterations[i].warmup && run->iterations[i].tells_page_faults)
            add_known(&faults, (double)run->iterations[i].page_faults);
    return isnan(faults) && run->page_faults ? (double)run->page_faults : faults;
}

static void take_latencies(double *values, const struct store_run *run) {
    struct distribution *latencies = distribution_new();
    for (size_t i = 0; i < run->latency_count; i++)
        distribution_add(latencies, (double)run->latencies[i].ns / 1e9,
                         (double)run->latencies[i].count);
    take_percentiles(latencies, &values[METRIC_LATENCY_P50], &values[SAMPLE_LATENCY_CURVE]);
    distribution_free(latencies);
}

// A program that is warm compiles little, and its later iterations are no faster than the earlier.
static void take_warmth(double *values, const struct store_run *run, size_t timed) {
    double earlier_ns = 0, later_ns = 0;
    size_t seen = 0;
    for (size_t i = 0; i < run->iteration_count; i++) {
        const struct store_iteration *iteration = &run->iterations[i];
        if (iteration->warmup)
            continue;
        if (iteration->tells_compile_time)
            add_known(&values[METRIC_COMPILE], (double)iteration->compile_ns / 1e6);
        double duration_ns = (double)(iteration->end_ns - iteration->start_ns);
        if (seen < timed / 2)
            earlier_ns += duration_ns;
        else if (seen >= timed - timed / 2)
            later_ns += duration_ns;
        seen++;
    }
    values[METRIC_WARMING] = earlier_ns > 0 ? 100 * (1 - later_ns / earlier_ns) : NAN;
}

bool sample_run(struct sample *sample, GArray *counts, const struct store_run *run,
                enum store_engine engine, GError **error) {
    struct timeline *trace = sample_read_trace(run, error);
    if (!trace)
        return false;
    struct window window = window_of(run);
    double *values = sample->values;
    clear(sample);
    trace->timed |= engine == STORE_MALLOC; // It truly has no pauses.
    if (trace->timed) {
        sample_timelines(sample, &trace, 1);
        take_cpu(values, trace, window.cpu_seconds);
        take_scopes(values, trace);
        sum_counts(counts, trace);
        values[METRIC_MUTATOR] = values[METRIC_DISTILLED_WALL];
    }
    if (!window.iterations)
        values[METRIC_COMPILE] = 1e3 * trace->compiling;
    timeline_free(trace);
    values[METRIC_WALL] = window.seconds;
    values[METRIC_CPU] = window.cpu_seconds;
    values[METRIC_THROUGHPUT] = (double)MAX(window.iterations, 1) / window.seconds;
    values[METRIC_PEAK_RSS] = (double)run->peak_rss_bytes / SAMPLE_MEGABYTE;
    values[METRIC_PROCESS_WALL] = (double)run->wall_ns / 1e9;
    values[METRIC_PAGE_FAULTS] = page_faults_of(run);
    // A faster VM fits more iterations into a warm-up that goes by time.
    if (window.iterations)
        values[METRIC_ALLOCATED] *= (double)window.iterations / (double)run->iteration_count;
    take_latencies(values, run);
    take_warmth(values, run, window.iterations);
    return true;
}
