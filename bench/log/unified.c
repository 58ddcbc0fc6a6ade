#include "log/unified.h"

#include <math.h>

struct line {
    struct stamp stamp;
    double resolution; // of the stamp
    bool has_level, is_detail;
    struct text tags; // empty without the decorator
    struct text message;
    long id;
};

// HotSpot prints its clocks in a fixed order: timemillis, uptimemillis, timenanos, uptimenanos.
static void read_clock(struct line *line, struct text field, bool *seen_nanoseconds) {
    double value;
    if (scan_date(&field, &line->stamp.date) || !scan_number(&field, &value))
        return;
    if (text_is(field, "s")) {
        line->stamp.uptime = value;
    } else if (text_is(field, "ms")) {
        *(value > 9e11 ? &line->stamp.date : &line->stamp.uptime) = value / 1e3;
    } else if (text_is(field, "ns")) {
        if (*seen_nanoseconds || isnan(line->stamp.uptime) ||
            fabs(value / 1e9 - line->stamp.uptime) < 0.002) {
            line->stamp.uptime = value / 1e9;
            line->resolution = 1e-5;
        }
        if (!*seen_nanoseconds)
            line->stamp.clock = value / 1e9;
        *seen_nanoseconds = true;
    }
}

static void read_decorator(struct line *line, struct text field, bool *seen_nanoseconds) {
    while (field.end > field.at && field.end[-1] == ' ')
        field.end--;
    if (field.at == field.end)
        return;
    if (text_is_digit(*field.at)) {
        read_clock(line, field, seen_nanoseconds);
    } else if (text_is(field, "info") || text_is(field, "warning")) {
        line->has_level = true;
    } else if (text_is(field, "debug") || text_is(field, "trace")) {
        line->has_level = line->is_detail = true;
    } else if (text_is(field, "gc") || text_starts(field, "gc,") ||
               text_starts(field, "safepoint")) {
        line->tags = field;
    }
}

static bool has_stamp(const struct line *line) {
    return !isnan(line->stamp.uptime) || !isnan(line->stamp.date);
}

static bool is_stall(struct text message) {
    return text_starts(message, "Allocation Stall (") || text_starts(message, "Relocation Stall (");
}

// These need no decorator that we know to be recognised.
static bool is_own_message(struct text message) {
    return text_starts(message, "GC(") || text_starts(message, "Using ") || is_stall(message);
}

// The decorators need not begin the line: the program's output or a log shipper may come first.
static bool read_decorators(struct line *line, struct text text) {
    for (;;) {
        text.at = memchr(text.at, '[', text_length(text));
        if (!text.at)
            break;
        bool seen_nanoseconds = false;
        while (scan_word(&text, "[")) {
            const char *close = text.at;
            while (close < text.end && *close != ']' && *close != '[')
                close++;
            if (close == text.end || *close == '[') {
                text.at = close;
                continue;
            }
            read_decorator(line, (struct text){text.at, close}, &seen_nanoseconds);
            text.at = close + 1;
        }
        scan_word(&text, " ");
        line->message = text;
        if (line->tags.at || is_own_message(text) || (has_stamp(line) && line->has_level))
            return true;
        if (has_stamp(line) && !memchr(text.at, '[', text_length(text)))
            return true;
        line->stamp = (struct stamp){NAN, NAN, NAN};
        line->has_level = line->is_detail = false;
    }
    return false;
}

static bool read_id(struct line *line) {
    struct text rest = line->message;
    double id;
    if (!scan_word(&rest, "GC(") || !scan_number(&rest, &id) || !scan_word(&rest, ") "))
        return false;
    line->id = (long)MIN(id, 1e15);
    line->message = rest;
    return true;
}

// Takes "1.234ms" off the end of a message.
static bool take_duration(struct text *message, double *seconds) {
    if (!text_ends(*message, "ms"))
        return false;
    struct text rest = {message->at, message->end - 2};
    if (text_ends(rest, " "))
        rest.end--;
    if (!scan_last_number(&rest, seconds) || !text_ends(rest, " "))
        return false;
    *seconds /= 1e3;
    *message = (struct text){rest.at, rest.end - 1};
    return true;
}

// The same where something follows the duration on its line.
static bool take_inner_duration(struct text *message, double *seconds) {
    for (struct text rest = *message;; rest.at += 2) {
        rest.at = text_find(rest, "ms");
        if (!rest.at)
            return false;
        struct text head = {message->at, rest.at + 2};
        if (take_duration(&head, seconds)) {
            *message = head;
            return true;
        }
    }
}

// "Young (Allocation Failure) 41M->38M(150M)", with the duration already taken.
static struct span read_span(const struct reader *reader, struct text text, double duration) {
    struct span span = timeline_span(NULL);
    const char *change = scan_find_change(text, &span);
    scan_title((struct text){text.at, change ? change : text.end}, &span);
    span.duration = duration;
    span.start = reader->now - duration;
    return span;
}

// Without start lines, nesting shows in the order: the outer pause has the lower number and ends
// last. A remark has a lower number than the young pauses of its cycle too, so there the times
// have to overlap as well.
static bool encloses_last_pause(const struct unified *unified, const struct reader *reader,
                                const struct line *line, const struct span *pause) {
    const struct span *last = reader_last_pause(reader);
    if (!last || line->id >= unified->last_id || last->duration > pause->duration)
        return false;
    // gclab's stalls hold one thread each, and count even where they overlap.
    if (timeline_is_stall(last) || timeline_is_stall(pause))
        return false;
    if (line->id + 1 == unified->last_id && g_str_equal(pause->name, "Young") &&
        g_str_equal(last->name, "Full"))
        return true;
    if (g_strcmp0(last->cause, "CMS Final Remark") == 0)
        return g_str_equal(pause->name, "Remark");
    return reader->run->timed && last->start + last->duration > pause->start + line->resolution;
}

// Two -Xlog options that write to one place print each line twice.
static bool repeats_last_pause(const struct unified *unified, const struct reader *reader,
                               const struct line *line, const struct span *pause) {
    const struct span *last = reader_last_pause(reader);
    return last && line->id == unified->last_id && last->name == pause->name &&
           last->duration == pause->duration && last->start == pause->start;
}

// ZGC names the steps of a pause as if they were pauses, and only the level tells them apart.
static bool is_step_of_pause(struct text name) {
    return text_starts(name, "Roots") || text_starts(name, "Weak Roots") ||
           text_starts(name, "Mark Try") || text_starts(name, "Retire TLAB") ||
           text_starts(name, "Remap TLAB");
}

static void read_pause(struct unified *unified, struct reader *reader, const struct line *line,
                       struct text text) {
    if (is_step_of_pause(text))
        return;
    double duration = 0;
    bool ended = take_duration(&text, &duration) || take_inner_duration(&text, &duration);
    struct span pause = read_span(reader, text, duration);
    __auto_type open = &unified->open[line->id % UNIFIED_OPEN_PAUSES];
    if (!ended) {
        reader_drop_details(reader);
        *open = (__typeof__(*open)){line->id, pause.name, reader_mark(reader)};
        return;
    }
    if (repeats_last_pause(unified, reader, line, &pause))
        return;
    reader_check_order(reader, &pause, line->id);
    bool full = false;
    if (open->id == line->id && open->name == pause.name)
        full = reader_drop_nested(reader, open->mark);
    else if (encloses_last_pause(unified, reader, line, &pause))
        full = reader_drop_nested(reader, unified->before_last);
    if (full)
        pause.name = names_word("Full");
    open->name = NULL;
    unified->last_id = line->id;
    unified->before_last = reader_mark(reader);
    if (!reader->run->collector) {
        reader_infer_collector(reader, text);
        if (pause.cause)
            reader_infer_collector(reader, (struct text){pause.cause, strchr(pause.cause, 0)});
    }
    reader_add_pause(reader, &pause);
}

static void read_concurrent(struct reader *reader, struct text text) {
    double duration;
    if (!take_duration(&text, &duration))
        return;
    // JDK 9 to 11 print "Concurrent Mark (0.2s, 0.3s) 100ms".
    struct span span = read_span(reader, text, duration);
    span.cause = NULL;
    g_array_append_val(reader->run->concurrent, span);
    if (!isnan(span.used_after))
        g_array_append_val(reader->run->cycles, span);
}

// ZGC's "Major Collection (Warmup) 4M(12%)->6M(19%) 0.002s"; before JDK 21 without the time.
static void read_cycle(struct reader *reader, struct text text) {
    double duration = 0;
    if (text_ends(text, "s"))
        scan_last_number(&(struct text){text.at, text.end - 1}, &duration);
    struct span cycle = read_span(reader, text, duration);
    if (!isnan(cycle.used_after))
        g_array_append_val(reader->run->cycles, cycle);
}

// "Tenured: 2949K(21888K)->5704K(21888K)" or "Eden regions: 9->0(9)".
static bool read_space(const struct unified *unified, struct reader *reader, struct text text) {
    const char *colon = memchr(text.at, ':', text_length(text));
    if (!colon || text_starts(text, "Metaspace"))
        return false;
    struct text name = {text.at, colon}, sizes = text_trim((struct text){colon + 1, text.end});
    struct span change;
    if (text_ends(name, " regions") && unified->region_bytes > 0 &&
        scan_number(&sizes, &change.used_before) && scan_word(&sizes, "->") &&
        scan_number(&sizes, &change.used_after)) {
        name.end -= strlen(" regions");
        change.used_before *= unified->region_bytes;
        change.used_after *= unified->region_bytes;
    } else if (!scan_change(&sizes, &change)) {
        return false;
    }
    // A nested full collection lists the spaces before its outer pause does.
    reader_infer_collector(reader, name);
    reader_add_space(reader, text_intern(name), change.used_before, change.used_after);
    return true;
}

static bool is_in_pause(const struct unified *unified, const struct line *line) {
    __auto_type open = &unified->open[line->id % UNIFIED_OPEN_PAUSES];
    return open->name && open->id == line->id;
}

// "Phase 1: Mark live objects 2.495ms" or "  Evacuate Collection Set: 6.4ms".
static void read_phase(struct reader *reader, struct text text) {
    double duration;
    if (text_starts(text, "    ") || !take_duration(&text, &duration))
        return;
    text = text_trim(text);
    if (text_ends(text, ":"))
        text.end--;
    if (text_starts(text, "Phase ") && text_length(text) > 9 && text.at[7] == ':')
        text.at += strlen("Phase 1: ");
    reader_add_phase(reader, text_intern(text), duration);
}

// Counts the numbers that are skipped. A line that comes a little late takes its own back.
static void note_id(struct unified *unified, struct timeline *run, long id) {
    enum { WINDOW = 64 };
    if (run->first_id < 0) {
        run->first_id = run->last_id = id;
        unified->seen_ids = 1;
    }
    long ahead = id - run->last_id;
    if (ahead > 0) {
        run->losses.collections += ahead - 1;
        unified->seen_ids = (ahead < WINDOW ? unified->seen_ids << ahead : 0) | 1;
        run->last_id = id;
    } else if (id == run->first_id - 1) {
        run->first_id = id;
    } else if (id > run->first_id && -ahead < WINDOW && !(unified->seen_ids >> -ahead & 1)) {
        run->losses.collections--;
    }
    unified->seen_ids |= ahead <= 0 && -ahead < WINDOW ? (guint64)1 << -ahead : 0;
}

static void read_collection_line(struct unified *unified, struct reader *reader,
                                 const struct line *line) {
    struct text text = line->message;
    // Generational ZGC puts the generation first: "Y: ", "y: " or "O: ".
    if (text_length(text) > 3 && text.at[1] == ':' && text.at[2] == ' ')
        text.at += 3;
    bool untagged = !line->tags.at;
    if (scan_word(&text, "Pause ")) {
        read_pause(unified, reader, line, text);
    } else if (text_starts(text, "Concurrent ")) {
        read_concurrent(reader, text);
    } else if (scan_word(&text, "User=")) {
        struct span *pause = reader_last_pause(reader);
        if (pause && line->id == unified->last_id && isnan(pause->cpu))
            scan_cpu_time(text, &pause->cpu);
    } else if (text_starts(text, "Garbage Collection (") ||
               text_starts(text, "Major Collection (") || text_starts(text, "Minor Collection (")) {
        read_cycle(reader, text);
    } else if (is_in_pause(unified, line)) {
        if ((untagged || text_is(line->tags, "gc,heap")) && read_space(unified, reader, text))
            return;
        if (untagged || text_is(line->tags, "gc,phases"))
            read_phase(reader, text);
    }
}

static bool is_banner(const struct line *line) {
    static const char *const collectors[] = {
        "Serial",     "Parallel", "Concurrent Mark Sweep", "G1", "The Z Garbage Collector",
        "Shenandoah", "Epsilon"};
    struct text name = line->message;
    if (!scan_word(&name, "Using "))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++)
        if (text_is(name, collectors[i]))
            return true;
    return text_is(line->tags, "gc") && !text_find(name, "TLAB");
}

static void read_banner(struct reader *reader, const struct line *line) {
    if (reader->run && timeline_event_count(reader->run) > 0)
        reader_begin_run(reader);
    reader_set_clock(reader, line->stamp);
    reader->run->has_banner = true;
    reader->run->collector =
        text_intern((struct text){line->message.at + strlen("Using "), line->message.end});
}

static void read_other_line(struct unified *unified, struct reader *reader, struct text text) {
    double duration;
    if (is_stall(text) && take_duration(&text, &duration)) {
        struct span stall = read_span(reader, text, duration);
        stall.cause = NULL;
        g_array_append_val(reader->run->stalls, stall);
    } else if (scan_word(&text, "Heap Region Size: ") || scan_word(&text, "Heap region size: ")) {
        scan_size(&text, &unified->region_bytes);
    } else if (scan_word(&text, "Heap Max Capacity: ") || scan_word(&text, "Max Capacity: ")) {
        scan_size(&text, &reader->run->heap_max);
    }
}

// Shenandoah delays allocations a little at a time, and gives their sum after each cycle, as
// "Pacing   9738 us".
static bool read_pacing(struct reader *reader, const struct line *line) {
    struct text text = line->message;
    double microseconds;
    if (!reader->run || !text_ends(text, " us"))
        return false;
    text.end -= strlen(" us");
    if (!scan_last_number(&text, &microseconds) || !text_ends(text_trim(text), "Pacing"))
        return false;
    reader_set_clock(reader, line->stamp);
    struct span stall = timeline_span(names_word("Pacing"));
    stall.duration = microseconds / 1e6;
    stall.start = fmax(reader->now - stall.duration, reader->run->begin);
    if (microseconds > 0)
        g_array_append_val(reader->run->stalls, stall);
    return true;
}

static bool read_dropped(struct reader *reader, struct text text) {
    static const char ending[] = " messages dropped due to async logging";
    double count;
    if (!text_ends(text, ending) ||
        !scan_last_number(&(struct text){text.at, text.end - strlen(ending)}, &count))
        return false;
    reader_run(reader)->losses.messages += (long)MIN(count, 1e9);
    return true;
}

// A VM's first pause, after another's later ones, where neither a banner nor the clock tells.
static bool begins_again(const struct reader *reader, const struct line *line) {
    return line->id == 0 && reader->run && reader->order.run == reader->run &&
           reader->order.id > 1 && !reader->run->has_uptime && text_starts(line->message, "Pause ");
}

// On a busy machine, the line of a stall or a concurrent phase can be written well after its stamp
// was taken. That is no restart.
static bool is_held_up(const struct reader *reader, const struct line *line) {
    return reader->run && reader->run->has_uptime && line->id > 0 &&
           line->stamp.uptime < reader->now &&
           (line->stamp.uptime > reader->now - 1 || text_starts(line->message, "Pause Stall"));
}

bool unified_read_line(struct unified *unified, struct reader *reader, struct text text) {
    struct line line = {.stamp = {NAN, NAN, NAN}, .resolution = 1e-3};
    if (!read_decorators(&line, text)) {
        const char *id = text_find(text, "GC(");
        line.message = (struct text){id ? id : text.at, text.end};
    }
    if (read_id(&line)) {
        if (begins_again(reader, &line))
            reader_begin_run(reader);
        if (is_held_up(reader, &line))
            reader->now = line.stamp.uptime;
        reader_set_clock(reader, line.stamp);
        note_id(unified, reader->run, line.id);
        if (!line.is_detail)
            read_collection_line(unified, reader, &line);
    } else if (is_banner(&line)) {
        read_banner(reader, &line);
    } else if (read_pacing(reader, &line) || read_dropped(reader, text)) {
        return true;
    } else if (text_starts(line.tags, "gc") || is_stall(line.message) ||
               (reader->run && has_stamp(&line) &&
                (line.tags.at || text_starts(line.message, "Heap")))) {
        reader_set_clock(reader, line.stamp);
        read_other_line(unified, reader, line.message);
    } else {
        return false;
    }
    return true;
}
