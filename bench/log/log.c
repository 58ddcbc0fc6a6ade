#include "log/log.h"

#include "log/events.h"
#include "log/legacy.h"
#include "log/unified.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LONGEST_LINE = 1 << 20, // A longer one is no GC line, and is skipped.
    LONGEST_COLOUR = 24,
    MOST_GIGABYTES = 32,
    MOST_EVENTS = 20 * 1000 * 1000,
    MOST_DETAILS = 200 * 1000 * 1000, // The phases and spaces of pauses.
    MOST_RUNS = 10000,
};

struct log {
    struct reader reader;
    struct unified unified;
    struct legacy legacy;
    bool in_long_line;
    gint64 bytes; // The file's size or, if that is more, what it has unpacked to so far.
};

static void read_line(struct log *log, struct text line) {
    while (line.end > line.at && (unsigned char)line.end[-1] <= ' ')
        line.end--;
    scan_word(&line, "\xEF\xBB\xBF");
    if (line.at == line.end)
        return;
    if (text_ends(line, " secs]") || (!events_read_line(&log->reader, line) &&
                                      !unified_read_line(&log->unified, &log->reader, line)))
        legacy_read_line(&log->legacy, &log->reader, line);
}

// Returns the limit that the log is past, or NULL.
static char *passed_limit(const struct log *log) {
    const struct reader *reader = &log->reader;
    const struct timeline *run = reader->run;
    if (log->bytes > (gint64)MOST_GIGABYTES << 30)
        return g_strdup_printf("%d GB", MOST_GIGABYTES);
    if (reader->runs->len > MOST_RUNS)
        return g_strdup_printf("%d runs", MOST_RUNS);
    if (run && reader->past_events + timeline_event_count(run) > MOST_EVENTS)
        return g_strdup_printf("%d events", MOST_EVENTS);
    if (run && reader->past_details + run->phases->len + run->spaces->len + run->counts->len >
                   MOST_DETAILS)
        return g_strdup_printf("%d phases and spaces", MOST_DETAILS);
    return NULL;
}

// Reads the whole lines of a block, and returns the rest.
static struct text read_lines(struct log *log, struct text block) {
    for (const char *end; (end = memchr(block.at, '\n', text_length(block))); block.at = end + 1) {
        if (!log->in_long_line)
            read_line(log, (struct text){block.at, end});
        log->in_long_line = false;
    }
    return block;
}

// The length of a terminal's colour code, such as "\033[1;36m", that ends the text; or 0.
static size_t colour_code_length(struct text text) {
    if (!text_ends(text, "m"))
        return 0;
    const char *at = text.end - 1;
    while (at > text.at && text.end - at < LONGEST_COLOUR &&
           (text_is_digit(at[-1]) || at[-1] == ';'))
        at--;
    return text_ends((struct text){text.at, at}, "\033[") ? (size_t)(text.end - at) + 2 : 0;
}

// Undoes what happens to logs on their way. One that was truncated under its writer begins with a
// hole of zeros, one that PowerShell saved has a zero after each letter, one from a web page has
// no-break spaces, one from a terminal has colours, and a progress bar ends its lines with a
// carriage return.
static size_t tidy(char *bytes, size_t from, size_t end) {
    const char *fresh = bytes + from;
    // A code may have begun in the block before.
    size_t back = MIN(from, LONGEST_COLOUR + 2);
    if (!memchr(fresh - back, '\033', end - from + back) && !memchr(fresh, 0, end - from) &&
        !memchr(fresh, '\r', end - from) && !memchr(fresh, 0xA0, end - from))
        return end;
    size_t to = from;
    for (; from < end; from++) {
        char byte = bytes[from];
        if (byte == '\xA0' && to > 0 && bytes[to - 1] == '\xC2')
            bytes[to - 1] = ' ';
        else if (byte)
            bytes[to++] = byte == '\r' ? '\n' : byte;
        to -= colour_code_length((struct text){bytes, bytes + to});
    }
    return to;
}

static struct log log_begin(void) {
    return (struct log){.reader.runs =
                            g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free)};
}

static GPtrArray *log_end(struct log *log, const char *name, GError **error) {
    g_autoptr(GPtrArray) runs = log->reader.runs;
    g_autofree char *limit = passed_limit(log);
    if (limit) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_TOO_LARGE,
                    "%s is past a log's limit of %s; split it", name, limit);
        return NULL;
    }
    if (runs->len == 0) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_EMPTY,
                    "%s has no GC lines; write a log with -Xlog:gc*:file=gc.log, or on JDK 8 with "
                    "-XX:+PrintGCDetails -Xloggc:gc.log",
                    name);
        return NULL;
    }
    reader_drop_details(&log->reader);
    for (guint i = 0; i < runs->len; i++)
        timeline_finish(runs->pdata[i]);
    return g_steal_pointer(&runs);
}

GPtrArray *log_read_text(const char *text, size_t length, GError **error) {
    struct log log = log_begin();
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)length);
    read_line(&log,
              read_lines(&log, (struct text){copy->str, copy->str + tidy(copy->str, 0, length)}));
    return log_end(&log, "the text", error);
}

static void read_blocks(struct log *log, gzFile file) {
    enum { BLOCK = 1 << 17 };
    g_autofree char *buffer = g_malloc(LONGEST_LINE + BLOCK);
    size_t held = 0;
    g_autofree char *limit = NULL;
    for (int count;
         !(limit = passed_limit(log)) && (count = gzread(file, buffer + held, BLOCK)) > 0;) {
        log->bytes = MAX(log->bytes, gztell(file));
        held = tidy(buffer, held, held + (size_t)count);
        struct text rest = read_lines(log, (struct text){buffer, buffer + held});
        log->in_long_line |= text_length(rest) > LONGEST_LINE;
        held = log->in_long_line ? 0 : text_length(rest);
        memmove(buffer, rest.at, held);
    }
    read_line(log, (struct text){buffer, buffer + held});
}

static GPtrArray *read_file(const char *path, bool may_be_cut, GError **error) {
    gzFile file = g_str_equal(path, "-") ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!file) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_READ, "cannot read %s: %s", path,
                    g_strerror(errno));
        return NULL;
    }
    struct log log = log_begin();
    struct stat about;
    log.bytes = stat(path, &about) == 0 ? about.st_size : 0;
    read_blocks(&log, file);
    int status;
    const char *message = gzerror(file, &status);
    bool readable = status == Z_OK || (may_be_cut && status == Z_BUF_ERROR);
    if (!readable) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_READ, "cannot read %s", message);
        g_ptr_array_unref(log.reader.runs);
    }
    gzclose(file);
    return readable ? log_end(&log, path, error) : NULL;
}

GPtrArray *log_read_file(const char *path, GError **error) {
    return read_file(path, true, error);
}

struct timeline *log_read_trace(const char *path, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) runs = read_file(path, false, &failure);
    if (!runs && failure->code == LOG_ERROR_EMPTY)
        return timeline_new();
    if (!runs) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    // A line that was held up on its way to the log looks like a restart.
    struct timeline *trace = g_ptr_array_steal_index(runs, 0);
    for (guint i = 0; i < runs->len; i++)
        timeline_append(trace, runs->pdata[i], 0);
    timeline_finish(trace);
    return trace;
}
