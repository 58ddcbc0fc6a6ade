#include "log/log.h"

#include "log/events.h"
#include "log/legacy.h"
#include "log/order.h"
#include "log/tidy.h"
#include "log/unified.h"
#include "log/unpack.h"

#include <sys/stat.h>

enum {
    LONGEST_LINE = 1 << 20, // A longer one is no GC line, though it may hold some in quotes.
    LONGEST_REPEAT = 1024,
    MOST_GIGABYTES = 32,
    MOST_EVENTS = 20 * 1000 * 1000,
    MOST_DETAILS = 200 * 1000 * 1000, // The phases and spaces of pauses.
    MOST_RUNS = 10000,
};

struct log {
    struct reader reader;
    struct unified unified;
    struct legacy legacy;
    GString *unwrapped;
    struct text last_line; // in the block at hand, or else in `kept_line`
    char kept_line[LONGEST_REPEAT];
    bool is_plain; // Nothing in the block at hand is an event or wrapped, so no line need be asked.
    bool in_long_line, is_openj9;
    gint64 bytes; // What the file has unpacked to so far.
};

// ---- Lines

// A line that two routes have delivered comes twice. Without time stamps, it may be two events.
static bool repeats_last_line(struct log *log, struct text line) {
    struct text last = log->last_line;
    log->last_line = line;
    return text_length(line) == text_length(last) &&
           memcmp(line.at, last.at, text_length(line)) == 0 && log->reader.run &&
           log->reader.run->timed;
}

static void keep_last_line(struct log *log) {
    size_t length = text_length(log->last_line) <= LONGEST_REPEAT ? text_length(log->last_line) : 0;
    if (length > 0)
        memmove(log->kept_line, log->last_line.at, length);
    log->last_line = (struct text){log->kept_line, log->kept_line + length};
}

static struct text without_ends(struct text line) {
    while (line.end > line.at && (unsigned char)line.end[-1] <= ' ')
        line.end--;
    scan_word(&line, "\xEF\xBB\xBF");
    return line;
}

static void read_hotspot_line(struct log *log, struct text line) {
    if (line.at == line.end)
        return;
    if (!log->reader.run)
        log->is_openj9 |= text_find(line, "<verbosegc") || text_find(line, "<exclusive-start");
    if (text_ends(line, " secs]") || !unified_read_line(&log->unified, &log->reader, line))
        legacy_read_line(&log->legacy, &log->reader, line);
}

static void read_line(struct log *log, struct text line) {
    line = without_ends(line);
    if (line.at == line.end || repeats_last_line(log, line))
        return;
    if (!log->is_plain && events_read_line(&log->reader, line))
        return;
    if (log->is_plain || !tidy_is_wrapped(line)) {
        read_hotspot_line(log, line);
        return;
    }
    tidy_unwrap(line, log->unwrapped);
    for (const char *at = log->unwrapped->str; *at; at = strchr(at, '\n') + 1)
        read_hotspot_line(log, without_ends((struct text){at, strchr(at, '\n')}));
}

// Reads the whole lines of a block, and returns the rest.
static struct text read_lines(struct log *log, struct text block) {
    log->is_plain = !tidy_has_quotes_or_escapes(block);
    for (;;) {
        const char *end = memchr(block.at, '\n', text_length(block));
        if (!end)
            break;
        if (!log->in_long_line)
            read_line(log, (struct text){block.at, end});
        log->in_long_line = false;
        block.at = end + 1;
    }
    // An export may have a whole log on one line.
    const char *quote =
        text_length(block) > LONGEST_LINE ? memrchr(block.at, '"', text_length(block)) : NULL;
    if (quote) {
        read_line(log, (struct text){block.at, quote});
        block.at = quote;
    }
    keep_last_line(log);
    return block;
}

// ---- One log

static void log_begin(struct log *log) {
    *log = (struct log){
        .reader = {.runs = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
                   .past_events = log->reader.past_events,
                   .past_details = log->reader.past_details,
                   .past_runs = log->reader.past_runs},
        .unwrapped = g_string_new(NULL),
        .bytes = log->bytes};
}

// Returns the limit that the log is past, or NULL.
static char *passed_limit(const struct log *log) {
    const struct reader *reader = &log->reader;
    const struct timeline *run = reader->run;
    if (log->bytes > (gint64)MOST_GIGABYTES << 30)
        return g_strdup_printf("%d GB", MOST_GIGABYTES);
    if (reader->past_runs >= MOST_RUNS && run)
        return g_strdup_printf("%d runs", MOST_RUNS);
    if (run && reader->past_events + timeline_event_count(run) > MOST_EVENTS)
        return g_strdup_printf("%d events", MOST_EVENTS);
    if (run && reader->past_details + run->phases->len + run->spaces->len + run->counts->len >
                   MOST_DETAILS)
        return g_strdup_printf("%d phases and spaces", MOST_DETAILS);
    return NULL;
}

static GPtrArray *log_end(struct log *log, const char *name, GError **error) {
    g_autoptr(GPtrArray) runs = log->reader.runs;
    g_autofree char *limit = passed_limit(log);
    g_string_free(log->unwrapped, TRUE);
    reader_end_run(&log->reader);
    if (limit) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_TOO_LARGE,
                    "%s is past a log's limit of %s; split it", name, limit);
        return NULL;
    }
    if (log->is_openj9) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_READ,
                    "%s is the XML log of OpenJ9 or IBM's J9, which is not supported; gclab reads "
                    "HotSpot's logs and its own",
                    name);
        return NULL;
    }
    for (guint i = 0; i < runs->len; i++)
        timeline_finish(runs->pdata[i]);
    return g_steal_pointer(&runs);
}

static bool check_order(const struct log *log, const GPtrArray *runs, const char *name,
                        GError **error) {
    const struct timeline *false_run = order_find_false_restart(runs);
    if (!log->reader.is_out_of_order && !false_run)
        return true;
    const struct timeline *run = false_run ?: runs->pdata[0];
    g_autofree char *place =
        !run->has_uptime
            ? g_strdup("")
            : g_strdup_printf(" (see uptime %.3f s)",
                              false_run ? false_run->begin : log->reader.disorder_time);
    g_set_error(error, LOG_ERROR, LOG_ERROR_ORDER,
                "%s has lines that are out of order or repeated, or mixes the lines of several "
                "VMs%s. Give each VM's log as a file of its own, oldest line first, and a "
                "rotation's files unjoined",
                name, place);
    return false;
}

void log_set_empty_error(const char *name, GError **error) {
    g_set_error(error, LOG_ERROR, LOG_ERROR_EMPTY,
                "%s has no GC lines; write a log with -Xlog:gc*:file=gc.log, or on JDK 8 with "
                "-XX:+PrintGCDetails -Xloggc:gc.log",
                name);
}

GPtrArray *log_read_text(const char *text, size_t length, GError **error) {
    struct log log = {0};
    log_begin(&log);
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)length);
    read_line(&log, read_lines(&log, (struct text){copy->str,
                                                   copy->str + tidy_bytes(copy->str, 0, length)}));
    g_autoptr(GPtrArray) runs = log_end(&log, "the text", error);
    if (runs && runs->len == 0) {
        log_set_empty_error("the text", error);
        return NULL;
    }
    return runs && check_order(&log, runs, "the text", error) ? g_steal_pointer(&runs) : NULL;
}

// ---- Files

static void read_blocks(struct log *log, struct unpacked *file) {
    enum { BLOCK = 1 << 17 };
    g_autofree char *buffer = g_malloc(LONGEST_LINE + BLOCK);
    size_t held = 0;
    for (;;) {
        g_autofree char *limit = passed_limit(log);
        size_t count = limit ? 0 : unpack_read(file, buffer + held, BLOCK);
        if (count == 0)
            break;
        log->bytes += (gint64)count;
        held = tidy_bytes(buffer, held, held + count);
        struct text rest = read_lines(log, (struct text){buffer, buffer + held});
        log->in_long_line |= text_length(rest) > LONGEST_LINE;
        held = log->in_long_line ? 0 : text_length(rest);
        memmove(buffer, rest.at, held);
    }
    read_line(log, (struct text){buffer, buffer + held});
}

// The limits are for all the members of an archive together, so one `log` serves them in turn.
struct reading {
    struct log log;
    bool is_trace;
    GArray *members;
    GError *error;
};

static bool read_member(const char *name, struct unpacked *file, void *context) {
    struct reading *reading = context;
    log_begin(&reading->log);
    read_blocks(&reading->log, file);
    g_autoptr(GPtrArray) runs = log_end(&reading->log, name, &reading->error);
    if (!runs || !(reading->is_trace || check_order(&reading->log, runs, name, &reading->error)))
        return false;
    if (runs->len > 0) {
        struct log_member member = {g_strdup(name), g_steal_pointer(&runs)};
        g_array_append_val(reading->members, member);
    }
    return true;
}

static void clear_member(void *data) {
    struct log_member *member = data;
    g_free(member->name);
    g_clear_pointer(&member->runs, g_ptr_array_unref);
}

static GArray *read_file(const char *path, bool is_trace, GError **error) {
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct log_member));
    g_array_set_clear_func(members, clear_member);
    struct reading reading = {.is_trace = is_trace, .members = members};
    struct stat about;
    if (stat(path, &about) == 0 && about.st_size > (gint64)MOST_GIGABYTES << 30) {
        reading.log.bytes = about.st_size;
        log_begin(&reading.log);
        log_end(&reading.log, path, error);
        return NULL;
    }
    bool is_cut = false;
    // Damage explains whatever else is wrong with the text.
    if (!unpack(path, read_member, &reading, is_trace ? NULL : &is_cut, error)) {
        g_clear_error(&reading.error);
        return NULL;
    }
    if (reading.error) {
        g_propagate_error(error, reading.error);
        return NULL;
    }
    if (members->len == 0) {
        log_set_empty_error(path, error);
        return NULL;
    }
    GPtrArray *last = g_array_index(members, struct log_member, members->len - 1).runs;
    ((struct timeline *)last->pdata[last->len - 1])->losses.is_cut = is_cut;
    return g_steal_pointer(&members);
}

GArray *log_read_file(const char *path, GError **error) {
    return read_file(path, false, error);
}

struct timeline *log_read_trace(const char *path, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) members = read_file(path, true, &failure);
    if (!members && failure->code == LOG_ERROR_EMPTY)
        return timeline_new();
    if (!members) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    // A line that was held up on its way to the log looks like a restart.
    GPtrArray *runs = g_array_index(members, struct log_member, 0).runs;
    struct timeline *trace = g_ptr_array_steal_index(runs, 0);
    for (guint i = 0; i < runs->len; i++)
        timeline_append(trace, runs->pdata[i], 0);
    timeline_finish(trace);
    return trace;
}
