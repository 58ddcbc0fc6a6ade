#include "events.h"

#include <inttypes.h>
#include <string.h>

#include "log_file.h"

enum { FORMAT_VERSION = 1, MOST_WRITERS = 4 };

static const char *path;
static struct gc_log_file file;
static void (*writers_at_end[MOST_WRITERS])(void);
static size_t writer_count;
static _Atomic bool is_open;
// Negative unless the embedder has reported it.
static _Atomic int64_t compile_ns = -1;

// ---- Writing JSON

// It changes only while the stream is locked.
static atomic_bool has_ended;

FILE *gc_event_begin(const char *name) {
    flockfile(file.stream);
    if (has_ended) {
        funlockfile(file.stream);
        return NULL;
    }
    fprintf(file.stream, "{\"event\":\"%s\"", name);
    return file.stream;
}

void gc_event_end(void) {
    fputs("}\n", file.stream);
    funlockfile(file.stream);
}

void gc_event_number(const char *key, uint64_t value) {
    fprintf(file.stream, ",\"%s\":%" PRIu64, key, value);
}

// Reads one UTF-16 unit of the modified UTF-8 that class names come in.
static unsigned next_unit(const unsigned char **cursor) {
    unsigned unit = *(*cursor)++, more = unit >> 5 == 6 ? 1 : unit >> 4 == 14 ? 2 : 0;
    if (more == 0)
        return unit < 0x80 ? unit : 0xfffd;
    for (unit &= 0x3f >> more; more > 0 && **cursor >> 6 == 2; more--)
        unit = unit << 6 | (*(*cursor)++ & 0x3f);
    return more > 0 || unit == 0 ? 0xfffd : unit;
}

void gc_event_quote(const char *text) {
    putc_unlocked('"', file.stream);
    for (const unsigned char *cursor = (const unsigned char *)text; cursor && *cursor;) {
        unsigned unit = next_unit(&cursor);
        if (unit < ' ' || unit > '~' || unit == '"' || unit == '\\')
            fprintf(file.stream, "\\u%04x", unit);
        else
            putc_unlocked((int)unit, file.stream);
    }
    putc_unlocked('"', file.stream);
}

void gc_event_text(const char *key, const char *text) {
    fprintf(file.stream, ",\"%s\":", key);
    gc_event_quote(text);
}

void gc_event_item(size_t index, const char *name) {
    fputs(index ? ",{\"name\":" : "{\"name\":", file.stream);
    gc_event_quote(name);
}

// ---- The events

static void write_pause_lists(FILE *out, const struct gc_pause_event *pause) {
    fputs(",\"spaces\":[", out);
    for (unsigned i = 0; i < pause->space_count; i++) {
        const struct gc_space_change *space = &pause->spaces[i];
        gc_event_item(i, space->name);
        fprintf(out, ",\"before\":%zu,\"after\":%zu,\"capacity\":%zu}", space->before, space->after,
                space->capacity);
    }
    fputs("],\"phases\":[", out);
    for (unsigned i = 0; i < pause->phase_count; i++) {
        gc_event_item(i, pause->phases[i].name);
        fprintf(out, ",\"duration_ns\":%" PRIu64 "}", pause->phases[i].value);
    }
    fputs("],\"counters\":{", out);
    for (unsigned i = 0; i < pause->counter_count; i++) {
        fputs(i ? "," : "", out);
        gc_event_quote(pause->counters[i].name);
        fprintf(out, ":%" PRIu64, pause->counters[i].value);
    }
    fputc('}', out);
}

static void write_pause(const struct gc_pause_event *pause) {
    static const char *const scopes[] = {
        [GC_PAUSE_YOUNG] = "young", [GC_PAUSE_FULL] = "full", [GC_PAUSE_OTHER] = "other"};
    FILE *out = gc_event_begin("pause");
    gc_event_number("id", pause->id);
    gc_event_text("kind", pause->kind);
    gc_event_text("cause", pause->cause);
    gc_event_text("scope", scopes[pause->scope]);
    gc_event_number("start_ns", pause->start_ns);
    gc_event_number("duration_ns", pause->duration_ns);
    gc_event_number("cpu_ns", pause->cpu_ns);
    gc_event_number("safepoint_ns", pause->safepoint_ns);
    gc_event_number("shared_ns", pause->shared_ns);
    gc_event_number("used_before", pause->used_before);
    gc_event_number("used_after", pause->used_after);
    gc_event_number("capacity", pause->capacity);
    gc_event_number("mutator_gc_ns", pause->mutator_gc_ns);
    gc_event_number("allocated_bytes", pause->allocated_bytes);
    write_pause_lists(out, pause);
    gc_event_end();
    // A run that is killed later still has its pauses.
    gc_log_file_flush(&file);
}

static void write_concurrent(const struct gc_concurrent_event *phase) {
    gc_event_begin("concurrent");
    gc_event_number("id", phase->id);
    gc_event_text("name", phase->name);
    gc_event_number("start_ns", phase->start_ns);
    gc_event_number("duration_ns", phase->duration_ns);
    gc_event_number("cpu_ns", phase->cpu_ns);
    gc_event_number("shared_ns", phase->shared_ns);
    gc_event_end();
}

static void write_stop(const struct gc_stop_event *stop) {
    gc_event_begin("stop");
    gc_event_number("start_ns", stop->start_ns);
    gc_event_number("duration_ns", stop->duration_ns);
    gc_event_number("safepoint_ns", stop->safepoint_ns);
    gc_event_end();
}

static void write_note(uint64_t id, uint64_t time_ns, const char *text) {
    gc_event_begin("note");
    gc_event_number("id", id);
    gc_event_number("time_ns", time_ns);
    gc_event_text("text", text);
    gc_event_end();
}

static void write_out_of_memory(uint64_t time_ns) {
    gc_event_begin("out_of_memory");
    gc_event_number("time_ns", time_ns);
    gc_event_end();
    gc_log_file_flush(&file);
}

static void write_end(const struct gc_end_event *end) {
    for (size_t i = 0; i < writer_count; i++)
        writers_at_end[i]();
    gc_event_begin("end");
    has_ended = true;
    gc_event_number("time_ns", end->time_ns);
    gc_event_number("allocated_bytes", end->allocated_bytes);
    gc_event_number("mutator_gc_ns", end->mutator_gc_ns);
    gc_event_number("concurrent_cpu_ns", end->concurrent_cpu_ns);
    gc_event_number("metadata_peak_bytes", end->metadata_peak_bytes);
    if (compile_ns >= 0)
        gc_event_number("compile_ns", compile_ns);
    gc_event_end();
    gc_log_file_flush(&file);
}

static bool open_stream(const struct gc_start_event *start, bool *wanted, struct gc_error *error) {
    if (!path)
        return true;
    file.name = strdup(path);
    if (!gc_log_file_open(&file, error))
        return false;
    // Room for all that one pause says, so that nothing is written while the world is stopped.
    static char buffer[64 * 1024];
    if (file.path)
        setvbuf(file.stream, buffer, _IOFBF, sizeof buffer);
    gc_event_begin("start");
    gc_event_number("version", FORMAT_VERSION);
    gc_event_text("collector", start->collector);
    gc_event_number("heap_initial", start->heap_initial);
    gc_event_number("heap_max", start->heap_max);
    gc_event_number("gc_threads", start->gc_threads);
    gc_event_number("clock_ns", start->clock_ns);
    gc_event_end();
    gc_log_file_flush(&file);
    is_open = true;
    *wanted = true;
    return true;
}

void gc_report_compile_time(uint64_t nanoseconds) {
    compile_ns = (int64_t)nanoseconds;
}

bool gc_events_are_open(void) {
    return is_open;
}

bool gc_events_require(const char *option, struct gc_error *error) {
    return path || gc_fail(error, "%s writes to the event stream; add -XX:EventFile=FILE", option);
}

void gc_events_at_end(void (*write)(void)) {
    GC_ASSERT(writer_count < MOST_WRITERS);
    writers_at_end[writer_count++] = write;
}

static const struct gc_listener event_listener = {
    .options = (const struct gc_option[]){{"EventFile", .text = &path,
                                           .help = "write the events to this file, as JSON Lines"},
                                          {0}},
    .start = open_stream,
    .pause = write_pause,
    .concurrent = write_concurrent,
    .stop = write_stop,
    .note = write_note,
    .end = write_end,
    .out_of_memory = write_out_of_memory,
};

GC_REGISTER_LISTENER(event_listener)
