#include "report/trace.h"

#include "log/rotation.h"
#include "support/error.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

// Slices on one track must nest, so those that overlap take turns among several lanes.
// When hundreds of threads stall at once, the rest are left for the viewer to lay out.
enum { LANES = 16, TRACK_PAUSES = 100, TRACK_CONCURRENT = 200, TRACK_STALLS = 300 };

struct trace {
    FILE *file;
    size_t events;
    int process;
    double origin; // A viewer drops what lies before time zero.
};

static void write_event(struct trace *trace, json_t *event) {
    json_object_set_new(event, "pid", json_integer(trace->process));
    g_autofree char *text = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (text)
        fprintf(trace->file, "%s\n%s", trace->events++ ? "," : "", text);
    json_decref(event);
}

static double microseconds(double seconds) {
    return round(seconds * 1e9) / 1e3;
}

static void write_name(struct trace *trace, const char *what, int track, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    write_event(trace, json_pack("{ss ss si s{ss}}", "ph", "M", "name", what, "tid", track, "args",
                                 "name", valid));
}

static void write_slice(struct trace *trace, int track, const char *name, double start,
                        double duration, const char *cause) {
    write_event(trace, json_pack("{ss ss si sf sf s{ss*}}", "ph", "X", "name", name, "tid", track,
                                 "ts", microseconds(start - trace->origin), "dur",
                                 microseconds(duration), "args", "cause", cause));
}

static void write_loose_slice(struct trace *trace, int track, const struct span *span) {
    json_int_t id = (json_int_t)trace->events;
    for (int end = 0; end < 2; end++)
        write_event(trace,
                    json_pack("{ss ss ss sI si sf}", "ph", end ? "e" : "b", "cat", "gc", "name",
                              span->name, "id", id, "tid", track, "ts",
                              microseconds(span->start + end * span->duration - trace->origin)));
}

static void write_counter(struct trace *trace, const char *name, double time, double bytes) {
    if (!isnan(bytes))
        write_event(trace,
                    json_pack("{ss ss sf s{sf}}", "ph", "C", "name", name, "ts",
                              microseconds(time - trace->origin), "args", "MB", bytes / 0x1p20));
}

// A log gives only the phases' durations, so they are laid end to end from the pause's start.
static void write_details(struct trace *trace, int track, const struct timeline *run,
                          const struct span *pause, guint *next_phase, guint *next_space) {
    double time = pause->start, end = pause->start + pause->duration;
    for (; *next_phase < run->phases->len; ++*next_phase) {
        const struct phase *phase = &g_array_index(run->phases, struct phase, *next_phase);
        if (phase->pause_start > pause->start)
            break;
        if (phase->pause_start < pause->start) // Of a loose slice.
            continue;
        double duration = fmax(0, fmin(phase->duration, end - time) - 2e-9);
        write_slice(trace, track, phase->name, time, duration, NULL);
        time = fmin(time + phase->duration, end - 2e-9);
    }
    for (; *next_space < run->spaces->len; ++*next_space) {
        const struct space_use *space = &g_array_index(run->spaces, struct space_use, *next_space);
        if (space->pause_start > pause->start)
            break;
        if (space->pause_start < pause->start)
            continue;
        write_counter(trace, space->name, pause->start, space->before);
        write_counter(trace, space->name, end, space->after);
    }
}

static void write_track(struct trace *trace, const struct timeline *run, const GArray *spans,
                        int track, const char *name) {
    double busy_until[LANES];
    int lanes = 0;
    guint next_phase = 0, next_space = 0;
    ARRAY_EACH(const struct span, span, spans) {
        int lane = 0;
        while (lane < lanes && busy_until[lane] > span->start)
            lane++;
        if (lane == LANES) {
            write_loose_slice(trace, track, span);
            continue;
        }
        if (lane == lanes)
            write_name(trace, "thread_name", track + lanes++, name);
        busy_until[lane] = span->start + span->duration;
        write_slice(trace, track + lane, span->name, span->start, span->duration, span->cause);
        if (spans == run->pauses)
            write_details(trace, track + lane, run, span, &next_phase, &next_space);
    }
}

static void write_levels(struct trace *trace, const GArray *spans) {
    ARRAY_EACH(const struct span, span, spans) {
        write_counter(trace, "Heap in use", span->start, span->used_before);
        write_counter(trace, "Heap in use", span->start + span->duration, span->used_after);
    }
}

static void write_run(struct trace *trace, const struct timeline *run, const char *log) {
    g_autofree char *name = g_strjoin(": ", log, run->collector, NULL);
    trace->process++;
    trace->origin = fmin(run->begin, 0);
    write_name(trace, "process_name", 0, name);
    write_track(trace, run, run->pauses, TRACK_PAUSES, "Pauses");
    write_track(trace, run, run->concurrent, TRACK_CONCURRENT, "Concurrent");
    write_track(trace, run, run->stalls, TRACK_STALLS, "Allocation stalls");
    write_levels(trace, run->pauses);
    write_levels(trace, run->cycles);
    ARRAY_EACH(const struct note, note, run->notes)
        write_event(trace,
                    json_pack("{ss ss ss si sf}", "ph", "i", "s", "t", "name", note->text, "tid",
                              TRACK_PAUSES, "ts", microseconds(note->time - trace->origin)));
}

bool trace_write(const GPtrArray *logs, const char *path, GError **error) {
    struct trace trace = {.file = fopen(path, "we")};
    if (!trace.file)
        return error_set(error, "cannot write %s: %s", path, g_strerror(errno));
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", trace.file);
    for (guint i = 0; i < logs->len; i++) {
        const struct log_set *log = logs->pdata[i];
        for (guint run = 0; run < log->runs->len; run++)
            write_run(&trace, log->runs->pdata[run], log->name);
    }
    fputs("\n]}\n", trace.file);
    bool written = !ferror(trace.file);
    written &= fclose(trace.file) == 0;
    return written || error_set(error, "cannot write %s: %s", path, g_strerror(errno));
}
