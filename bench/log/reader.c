#include "log/reader.h"

#include <math.h>

void reader_end_run(struct reader *reader) {
    if (!reader->run)
        return;
    reader_drop_details(reader);
    reader->past_runs++;
    reader->past_events += timeline_event_count(reader->run);
    reader->past_details += (size_t)reader->run->phases->len + reader->run->spaces->len;
    reader->run = NULL;
}

struct timeline *reader_begin_run(struct reader *reader) {
    reader_end_run(reader);
    reader->run = timeline_new();
    reader->now = 0;
    reader->first_phase = reader->first_space = 0;
    g_ptr_array_add(reader->runs, reader->run);
    return reader->run;
}

struct timeline *reader_run(struct reader *reader) {
    return reader->run ? reader->run : reader_begin_run(reader);
}

static double time_in(const struct timeline *run, struct stamp stamp) {
    // A date has milliseconds, and as a double little more.
    return run->has_uptime && !isnan(stamp.uptime)
               ? stamp.uptime
               : rint(1e4 * (stamp.date - run->date_origin)) / 1e4;
}

// Threads race to the log, so a line may be slightly older than the one before it.
static bool is_restart(double now, double time) {
    return time < now - 1 || (time < now / 2 && time < now - 0.005);
}

// Dates show a restart even where the new VM's uptime has overtaken the old one's last line.
static bool has_other_origin(const struct timeline *run, struct stamp stamp) {
    return stamp.date - stamp.uptime > run->date_origin + run->end + 3600 + stamp.uptime;
}

void reader_set_clock(struct reader *reader, struct stamp stamp) {
    struct timeline *run = reader_run(reader);
    if (isnan(stamp.uptime) && isnan(stamp.date))
        return;
    if (run->timed &&
        (is_restart(reader->now, time_in(run, stamp)) || has_other_origin(run, stamp)))
        run = reader_begin_run(reader);
    if (!run->timed) {
        run->timed = true;
        run->has_uptime = !isnan(stamp.uptime);
        run->begin = run->end = run->has_uptime ? stamp.uptime : 0;
        run->date_origin = stamp.date - run->begin;
        run->clock_origin = stamp.clock - run->begin;
    }
    double time = time_in(run, stamp);
    if (!isnan(time))
        reader->now = time;
    run->end = MAX(run->end, reader->now);
}

struct mark reader_mark(struct reader *reader) {
    const struct timeline *run = reader_run(reader);
    return (struct mark){run, run->pauses->len, reader->first_phase, reader->first_space};
}

bool reader_drop_nested(struct reader *reader, struct mark mark) {
    struct timeline *run = reader->run;
    if (!run || mark.run != run || mark.pauses >= run->pauses->len)
        return false;
    bool full = false;
    for (guint i = mark.pauses; i < run->pauses->len; i++)
        full |= g_str_equal(g_array_index(run->pauses, struct span, i).name, "Full");
    if (!run->timed)
        reader->now = g_array_index(run->pauses, struct span, mark.pauses).start;
    g_array_set_size(run->pauses, mark.pauses);
    reader->first_phase = MIN(mark.phases, reader->first_phase);
    reader->first_space = MIN(mark.spaces, reader->first_space);
    return full;
}

struct span *reader_last_pause(const struct reader *reader) {
    GArray *pauses = reader->run ? reader->run->pauses : NULL;
    return pauses && pauses->len ? &g_array_index(pauses, struct span, pauses->len - 1) : NULL;
}

void reader_attach_details(struct reader *reader) {
    const struct span *pause = reader_last_pause(reader);
    if (!pause)
        return;
    const struct timeline *run = reader->run;
    for (; reader->first_phase < run->phases->len; reader->first_phase++)
        g_array_index(run->phases, struct phase, reader->first_phase).pause_start = pause->start;
    for (; reader->first_space < run->spaces->len; reader->first_space++)
        g_array_index(run->spaces, struct space_use, reader->first_space).pause_start =
            pause->start;
}

void reader_drop_details(struct reader *reader) {
    if (reader->run) {
        g_array_set_size(reader->run->phases, reader->first_phase);
        g_array_set_size(reader->run->spaces, reader->first_space);
    }
}

void reader_check_order(struct reader *reader, const struct span *pause, long id) {
    if (order_admits(&reader->order, reader_run(reader), pause, id) || reader->is_out_of_order)
        return;
    reader->is_out_of_order = true;
    reader->disorder_time = reader->now;
}

void reader_add_pause(struct reader *reader, struct span *pause) {
    struct timeline *run = reader_run(reader);
    if (!run->timed) {
        pause->start = reader->now;
        reader->now += pause->duration;
    }
    g_array_append_vals(run->pauses, pause, 1);
    reader_attach_details(reader);
}

void reader_add_phase(struct reader *reader, const char *name, double duration) {
    struct phase phase = {.name = name, .duration = duration};
    g_array_append_val(reader_run(reader)->phases, phase);
}

void reader_add_space(struct reader *reader, const char *name, double before, double after) {
    struct space_use space = {.name = name, .before = before, .after = after};
    g_array_append_val(reader_run(reader)->spaces, space);
}

void reader_infer_collector(struct reader *reader, struct text word) {
    static const char *const signs[][2] = {
        {"DefNew", "Serial"},
        {"PSYoungGen", "Parallel"},
        {"ParNew", "Concurrent Mark Sweep"},
        {"CMS", "Concurrent Mark Sweep"},
        {"GC (CMS", "Concurrent Mark Sweep"},
        {"G1 ", "G1"},
        {"GC pause", "G1"},
        {"Init Mark", "Shenandoah"},
        {"Mark Start", "The Z Garbage Collector"},
    };
    struct timeline *run = reader_run(reader);
    // A collector shows itself in its first pauses or never.
    for (size_t i = 0; !run->collector && run->pauses->len < 100 && i < G_N_ELEMENTS(signs); i++)
        if (text_starts(word, signs[i][0]))
            run->collector = names_word(signs[i][1]);
}
