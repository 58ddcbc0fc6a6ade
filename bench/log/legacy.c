#include "log/legacy.h"

#include <math.h>

static const char *next_of(char bracket, const char *at, const char *end) {
    const char *found = memchr(at, bracket, (size_t)(end - at));
    return found ? found : end;
}

// "17:16:" comes before the seconds of a time of day, and "gc.log:" before an uptime.
static bool ends_with_minutes(struct text text) {
    static const char shape[] = "00:00:";
    size_t length = strlen(shape);
    for (size_t i = 1; i <= length; i++)
        if (i > text_length(text) ||
            (shape[length - i] == ':' ? *(text.end - i) != ':' : !text_is_digit(*(text.end - i))))
            return false;
    return true;
}

// Reads "DATE: UPTIME: #ID: " backwards from a bracket. Any of the three may be missing, and
// threads that print at once leave doubled stamps and stray colons.
static struct stamp read_stamp(struct text before) {
    enum { DATE = sizeof "2022-08-01T17:16:33.170+0000" - 1 };
    struct stamp stamp = {NAN, NAN, NAN};
    for (int field = 0; field < 4 && isnan(stamp.date); field++) {
        while (text_ends(before, " "))
            before.end--;
        if (!text_ends(before, ":"))
            break;
        before.end--;
        struct text date = {before.end - MIN(DATE, text_length(before)), before.end};
        const char *end = before.end;
        double value;
        if (scan_date(&date, &stamp.date) || !scan_last_number(&before, &value))
            continue;
        if (text_ends(before, "#"))
            before.end--;
        else if (isnan(stamp.uptime) && end - before.end >= 5 && !text_is_digit(end[-4]) &&
                 !text_ends(before, ".") && !ends_with_minutes(before))
            stamp.uptime = value;
    }
    return stamp;
}

// The words at the start of a bracket, without the figures and stamps that follow them.
static struct text title_of(struct text text) {
    int depth = 0;
    const char *at = text.at;
    for (; at < text.end; at++) {
        depth += (*at == '(') - (*at == ')');
        bool in_word = at > text.at && at[-1] == 'G';
        if (depth <= 0 && (*at == ',' || *at == ':' || *at == '{' || *at == '#' ||
                           (text_is_digit(*at) && !in_word)))
            break;
    }
    return text_trim((struct text){text.at, at});
}

// Each young space, with the old one that goes with it.
static const char *const generations[][2] = {{"DefNew", "Tenured"},
                                             {"ParNew", "CMS"},
                                             {"ASParNew", "ASCMS"},
                                             {"PSYoungGen", "ParOldGen"},
                                             {"PSYoungGen", "PSOldGen"}};

static bool is_space(struct text title) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(generations); i++) {
        struct text rest = title;
        if (scan_word(&rest, generations[i / 2][i % 2]) &&
            (rest.at == rest.end || text_starts(rest, " (")))
            return true;
    }
    return false;
}

// The kind of pause that a bracket with this text opens, or NULL.
static const char *pause_name(struct text text) {
    if (text_starts(text, "Full GC"))
        return "Full";
    if (!scan_word(&text, "GC"))
        return NULL;
    text = text_trim(text);
    if (text_starts(text, "pause"))
        return text_find(text, "(mixed)") || text_find(text, "(partial)") ? "Mixed" : "Young";
    if (text_starts(text, "remark") || text_starts(text, "(CMS Final Remark)"))
        return "Remark";
    if (text_starts(text, "cleanup"))
        return "Cleanup";
    if (text_starts(text, "(CMS Initial Mark)"))
        return "Initial Mark";
    // "[GC Worker Start" and "[GC ref-proc" are steps; these words are tables that cut in.
    bool is_step = text.at < text.end && g_ascii_isalpha(*text.at) &&
                   !text_starts(text, "Before") && !text_starts(text, "Adaptive") &&
                   !text_starts(text, "Desired") && !text_starts(text, "TLAB");
    return is_step ? NULL : "Young";
}

static const char *cause_in(struct text title) {
    const char *open = memchr(title.at, '(', text_length(title));
    if (!open || open + 1 == title.end || !g_ascii_isupper(open[1]))
        return NULL;
    const char *close = text_find((struct text){open, title.end}, ") (");
    struct span span = {0};
    scan_title((struct text){open, close ? close + 1 : title.end}, &span);
    return span.cause;
}

static struct bracket *open_pause(struct legacy *legacy) {
    for (int i = legacy->depth - 1; i >= 0; i--)
        if (legacy->open[i].kind == BRACKET_PAUSE)
            return &legacy->open[i];
    return NULL;
}

// Only a remark encloses another pause, and only one. Any other pause still open was cut off.
static void make_way_for_pause(struct legacy *legacy, struct reader *reader) {
    struct bracket *outer = open_pause(legacy);
    if (outer && !outer->encloses_pause &&
        (outer->line == legacy->line || g_str_equal(outer->span.name, "Remark"))) {
        outer->encloses_pause = true;
    } else {
        legacy->depth = 0;
        reader_drop_details(reader);
    }
}

static void classify(struct bracket *bracket, struct text text) {
    struct text title = title_of(text);
    const char *pause = pause_name(text);
    if (pause) {
        bracket->kind = BRACKET_PAUSE;
        bracket->span.name = names_word(pause);
        bracket->span.cause = cause_in(title);
        return;
    }
    if (scan_word(&title, "Pause ")) // Shenandoah
        bracket->kind = BRACKET_PAUSE;
    else if (text_starts(title, "Concurrent ") || text_starts(title, "GC concurrent-") ||
             text_starts(title, "CMS-concurrent-") || text_starts(title, "ASCMS-concurrent-"))
        bracket->kind = BRACKET_CONCURRENT;
    else if (text_starts(text, "Times: user="))
        bracket->kind = BRACKET_TIMES;
    else if (is_space(title))
        bracket->kind = BRACKET_SPACE;
    if (bracket->kind == BRACKET_CONCURRENT) {
        scan_word(&title, "GC ");
        title.end -= text_ends(title, "-end") ? strlen("-end") : 0;
    }
    scan_title(title, &bracket->span);
}

// Most pauses give one generation and the whole heap, which leaves the other generation to us.
static void add_other_generation(struct reader *reader, const struct span *pause) {
    GArray *spaces = reader_run(reader)->spaces;
    if (spaces->len != reader->first_space + 1 || isnan(pause->used_after))
        return;
    struct space_use given = g_array_index(spaces, struct space_use, reader->first_space);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(generations); i++)
        if (g_str_equal(given.name, generations[i / 2][i % 2])) {
            const char *other = generations[i / 2][1 - i % 2];
            reader_add_space(reader, names_word(other), MAX(0, pause->used_before - given.before),
                             MAX(0, pause->used_after - given.after));
            return;
        }
}

static void end_pause(struct reader *reader, struct bracket *pause) {
    reader_drop_nested(reader, pause->mark);
    add_other_generation(reader, &pause->span);
    reader_check_order(reader, &pause->span, -1);
    reader_add_pause(reader, &pause->span);
    if (reader->run->timed)
        reader->run->end = MAX(reader->run->end, pause->span.start + pause->span.duration);
}

// "[Times: " follows the event that it times. If that should have closed a pause and did not, a
// stray bracket took the pause's duration.
static void read_times(struct legacy *legacy, struct reader *reader, struct text text) {
    struct bracket *pause = open_pause(legacy);
    if (pause && legacy->closed.kind == BRACKET_OTHER && legacy->closed.line == legacy->line) {
        if (reader_run(reader)->phases->len > reader->first_phase)
            g_array_set_size(reader->run->phases, reader->run->phases->len - 1);
        pause->span.duration = legacy->closed.span.duration;
        end_pause(reader, pause);
        legacy->closed.kind = BRACKET_PAUSE;
        legacy->depth = (int)(pause - legacy->open);
    }
    struct span *last = reader_last_pause(reader);
    if (last && legacy->closed.kind == BRACKET_PAUSE && isnan(last->cpu))
        scan_cpu_time((struct text){text.at + strlen("Times: user="), text.end}, &last->cpu);
}

// Before JDK 7u40 a pause gave no cause, and only its inner brackets tell its kind.
static void refine_pause(struct bracket *pause, const struct bracket *inner, struct text text) {
    if (text_starts(text, "YG occupancy") || text_starts(text, "1 CMS-remark"))
        pause->span.name = names_word("Remark");
    else if (text_starts(text, "1 CMS-initial-mark"))
        pause->span.name = names_word("Initial Mark");
    else if (inner->kind == BRACKET_SPACE &&
             (text_starts(text, "Tenured") || text_starts(text, "CMS")))
        pause->span.name = names_word("Full");
}

static void open_bracket(struct legacy *legacy, struct reader *reader, struct text before,
                         struct text text) {
    struct bracket bracket = {.span = timeline_span(NULL), .line = legacy->line};
    classify(&bracket, text);
    if (bracket.kind == BRACKET_TIMES)
        read_times(legacy, reader, text);
    if (bracket.kind == BRACKET_PAUSE)
        make_way_for_pause(legacy, reader);
    if (bracket.kind == BRACKET_PAUSE || bracket.kind == BRACKET_CONCURRENT) {
        struct stamp stamp = read_stamp(before);
        // "[GC]" in a program's own output does not make it a GC log.
        if (reader->run || !isnan(stamp.uptime) || !isnan(stamp.date)) {
            reader_set_clock(reader, stamp);
            reader_infer_collector(reader, text);
            bracket.mark = reader_mark(reader);
        }
        bracket.span.start = reader->now;
    }
    struct bracket *pause = open_pause(legacy);
    if (pause)
        refine_pause(pause, &bracket, text);
    if (bracket.kind == BRACKET_SPACE && pause)
        reader_infer_collector(reader, text);
    if (legacy->depth < LEGACY_DEPTH)
        legacy->open[legacy->depth++] = bracket;
}

// ", 0.0106548 secs", ": 0.005/0.013 secs" (CPU, then wall time) or ", 0.401 ms".
static bool read_duration(struct text text, struct span *span) {
    text = text_trim(text);
    double unit = text_ends(text, "secs") ? 1 : text_ends(text, " ms") ? 1e-3 : 0;
    if (!unit)
        return false;
    text = text_trim((struct text){text.at, text.end - (unit == 1 ? 4 : 2)});
    if (!scan_last_number(&text, &span->duration) || text_ends(text, "="))
        return false;
    span->duration *= unit;
    if (text_ends(text, "/"))
        scan_last_number(&(struct text){text.at, text.end - 1}, &span->cpu);
    return true;
}

static void end_bracket(struct legacy *legacy, struct reader *reader, struct bracket *bracket,
                        bool timed) {
    struct span *span = &bracket->span;
    bool in_pause = legacy->depth > 0 && legacy->open[legacy->depth - 1].kind == BRACKET_PAUSE;
    if (bracket->kind == BRACKET_PAUSE && timed) {
        span->start -= legacy->stamps_ends ? span->duration : 0;
        end_pause(reader, bracket);
    } else if (bracket->kind == BRACKET_CONCURRENT && timed) {
        // Only Shenandoah's can be stamped with their start, and give the sizes of the heap.
        bool is_shenandoah = g_str_has_prefix(span->name, "Concurrent");
        span->start -= is_shenandoah && !legacy->stamps_ends ? 0 : span->duration;
        g_array_append_vals(reader_run(reader)->concurrent, span, 1);
        if (is_shenandoah && !isnan(span->used_after))
            g_array_append_vals(reader->run->cycles, span, 1);
    } else if (in_pause) {
        if (bracket->kind == BRACKET_SPACE && !isnan(span->used_after))
            reader_add_space(reader, span->name, span->used_before, span->used_after);
        if (timed)
            reader_add_phase(reader, span->name, span->duration);
    }
}

static void close_bracket(struct legacy *legacy, struct reader *reader, struct text text) {
    if (legacy->depth == 0)
        return;
    struct bracket *bracket = &legacy->open[legacy->depth - 1];
    bool timed = read_duration(text, &bracket->span);
    bool is_start_line = bracket->kind != BRACKET_OTHER && text_ends(text, ", start");
    legacy->stamps_ends |= is_start_line;
    // A pause ends with its duration, so this bracket is somebody else's.
    if (bracket->kind == BRACKET_PAUSE && !timed && !is_start_line)
        return;
    legacy->depth--;
    end_bracket(legacy, reader, bracket, timed);
    if (timed)
        legacy->closed =
            (struct bracket){.kind = bracket->kind, .span = bracket->span, .line = legacy->line};
}

// "[Eden: 15.0M(15.0M)->0.0B(10.0M) Survivors: 2048.0K->3072.0K Heap: 71.1M(96.0M)->71.2M(103.0M)]"
static void read_g1_sizes(struct reader *reader, struct text text, struct span *pause) {
    const char *survivors_at = text_find(text, "Survivors: "), *heap_at = text_find(text, "Heap: ");
    struct span eden, survivors;
    if (!survivors_at || !heap_at || !scan_find_change(text, &eden) ||
        !scan_find_change((struct text){survivors_at, text.end}, &survivors) ||
        !scan_find_change((struct text){heap_at, text.end}, pause))
        return;
    reader_add_space(reader, names_word("Eden"), eden.used_before, eden.used_after);
    reader_add_space(reader, names_word("Survivor"), survivors.used_before, survivors.used_after);
    reader_add_space(reader, names_word("Old"),
                     fmax(0, pause->used_before - eden.used_before - survivors.used_before),
                     fmax(0, pause->used_after - eden.used_after - survivors.used_after));
}

// The steps that make up a pause of G1; the others are parts of these.
static bool is_g1_step(struct text name) {
    static const char *const steps[] = {
        "Parallel Time", "Code Root Fixup", "Code Root Purge",    "Code Root Migration",
        "Clear CT",      "Other",           "String Dedup Fixup", "Root Region Scan Waiting",
        "Expand Heap"};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (text_is(name, steps[i]))
            return true;
    return false;
}

// G1 lists a pause's steps and sizes after its end, a bracket on each line.
static void read_g1_detail(struct reader *reader, struct text line) {
    struct span *pause = reader_last_pause(reader);
    const char *open = pause ? memrchr(line.at, '[', text_length(line)) : NULL;
    if (!open)
        return;
    struct text text = {open + 1, line.end};
    // A full collection has the metaspace after the heap.
    if (text_starts(text, "Metaspace") || text_starts(text, "Perm"))
        text.at = text_find(line, "Eden: ") ?: text.at;
    const char *colon = memchr(text.at, ':', text_length(text));
    struct text figure = text_trim((struct text){colon ? colon + 1 : text.at, text.end});
    double milliseconds;
    if (text_starts(text, "Eden: "))
        read_g1_sizes(reader, text, pause);
    else if (!colon && text_starts(text, " ") && isnan(pause->used_after))
        scan_change(&figure, pause);
    else if (colon && scan_number(&figure, &milliseconds) &&
             is_g1_step((struct text){text.at, colon}))
        reader_add_phase(reader, text_intern((struct text){text.at, colon}), milliseconds / 1e3);
    else
        return;
    reader_attach_details(reader);
}

// The VM heads its log with its flags, and each later file of a rotation too.
static void read_header(struct legacy *legacy, struct reader *reader, struct text line) {
    bool restarts = !legacy->has_rotated && reader->run && timeline_event_count(reader->run) > 0;
    struct timeline *run = restarts ? reader_begin_run(reader) : reader_run(reader);
    run->has_banner |= restarts;
    run->has_header |= !legacy->has_rotated;
    run->losses.lacks_start |= legacy->has_rotated && timeline_event_count(run) == 0;
    legacy->has_rotated = false;
    legacy->depth = 0;
    const char *at = text_find(line, "-XX:MaxHeapSize=");
    if (at)
        scan_number(&(struct text){at + strlen("-XX:MaxHeapSize="), line.end}, &run->heap_max);
}

// Lines that are no events still tell that this is a GC log, and how long it ran.
static void read_plain_line(struct legacy *legacy, struct reader *reader, struct text line) {
    const char *stopped = text_find(line, "Total time for which application");
    if (stopped && reader->run)
        reader->run->end =
            fmax(reader->run->end, read_stamp((struct text){line.at, stopped}).uptime);
    else if (text_find(line, "CommandLine flags: "))
        read_header(legacy, reader, line);
    else if (text_find(line, "GC log file created "))
        legacy->has_rotated = true;
}

// Class histograms and class loading print the names of arrays: "[B", "[[I", "[Ljava.lang.String;".
static bool is_array_name(struct text text, bool before_bracket) {
    const char *end = next_of(' ', text.at, text.end);
    if (end == text.at)
        return before_bracket && text.at == text.end;
    return *text.at == 'L' ? end[-1] == ';' : end == text.at + 1 && strchr("BCDFIJSZ", *text.at);
}

// Most indented lines are the rows of G1's tables, but a whole log may be indented too.
static bool may_hold_event(struct text line) {
    const char *word = text_find(line, "GC");
    return (word && !text_starts((struct text){word, line.end}, "GC Worker")) ||
           text_find(line, "secs]") || text_find(line, "[Pause ");
}

void legacy_read_line(struct legacy *legacy, struct reader *reader, struct text line) {
    legacy->line++;
    if (!text_ends(line, "]"))
        read_plain_line(legacy, reader, line);
    if (!open_pause(legacy)) {
        legacy->depth = 0;
        read_g1_detail(reader, line);
        if ((text_starts(line, "      ") && !may_hold_event(line)) ||
            !memchr(line.at, '[', text_length(line)))
            return;
    }
    // The line is cut at its brackets; `before` is the piece before the bracket at hand.
    struct text before = {line.at, line.at};
    const char *open = next_of('[', line.at, line.end), *close = next_of(']', line.at, line.end);
    for (const char *at = line.at;;) {
        open = open < at ? next_of('[', at, line.end) : open;
        close = close < at ? next_of(']', at, line.end) : close;
        struct text text = {at, MIN(open, close)};
        bool opens = at > line.at && at[-1] == '[',
             closes = text.end < line.end && *text.end == ']';
        // Heap tables print address ranges as "[0x1000, 0x2000)", and programs tag lines "[GC]".
        bool is_stray = text_starts(text, "0x") || (opens && closes && text_is(text, "GC"));
        if (opens && !is_stray && !is_array_name(text, !closes))
            open_bracket(legacy, reader, before, text);
        if (legacy->depth > 0)
            scan_find_change(text, &legacy->open[legacy->depth - 1].span);
        if (text.end == line.end)
            return;
        if (closes && !is_stray)
            close_bracket(legacy, reader, text);
        before = text;
        at = text.end + 1;
    }
}
