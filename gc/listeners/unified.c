#include "unified.h"

#include <gclab/options.h>
#include <gclab/report.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "log_file.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MAX_OUTPUTS = 16, MAX_ARCHIVES = 1000, BILLION = 1000000000, MILLION = 1000000 };

static const char *const tag_sets[GC_LOG_TAG_SETS] = {
    "gc",      "gc,init",  "gc,start", "gc,phases",    "gc,heap",  "gc,age",
    "gc,ergo", "gc,stats", "gc,cpu",   "gc,heap,exit", "safepoint"};

// Common in command lines for HotSpot, so they are accepted, though nothing is logged under them.
static const char silent_tags[] =
    "alloc,barrier,class,compaction,cset,freelist,humongous,ihop,jni,liveness,load,marking,"
    "metaspace,mmu,os,plab,promotion,ref,refine,region,remset,stringdedup,stringtable,survivor,"
    "sweep,task,thread,tlab,unload,verify,workgang";

// From the most verbose. The first three take in the lines of level info.
static const char *const levels[] = {"trace", "debug", "info", "warning", "error", "off"};
enum { LEVEL_INFO = 2 };

// In the order in which they are printed.
enum decorator {
    TIME,
    UTC_TIME,
    UPTIME,
    TIME_MILLIS,
    UPTIME_MILLIS,
    TIME_NANOS,
    UPTIME_NANOS,
    HOST_NAME,
    PID,
    TID,
    LEVEL,
    TAGS,
    DECORATORS,
};

enum { DEFAULT_DECORATORS = 1U << UPTIME | 1U << LEVEL | 1U << TAGS };

static const char *const decorator_names[DECORATORS] = {
    "time",        "utctime",  "uptime", "timemillis", "uptimemillis", "timenanos",
    "uptimenanos", "hostname", "pid",    "tid",        "level",        "tags"};
static const char *const decorator_abbreviations[DECORATORS] = {"t",  "utc", "u", "tm", "um", "tn",
                                                                "un", "hn",  "p", "ti", "l",  "tg"};

static struct output {
    struct gc_log_file file;
    // Bit sets.
    _Atomic unsigned tag_sets;
    unsigned decorators;
    // A decoration is padded to the widest so far.
    int widths[DECORATORS];
} outputs[1 + MAX_OUTPUTS] = {{.file.name = "stdout", .decorators = DEFAULT_DECORATORS}};

// Standard output is always the first, because gc_set_verbose may need it later.
static unsigned output_count = 1;
static uint64_t monotonic_zero_ns, wall_zero_ns;

// ---- Parsing -Xlog:SELECTIONS:OUTPUT:DECORATORS:OUTPUT-OPTIONS

static int find(const char *word, const char *const words[], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(word, words[i]))
            return (int)i;
    return -1;
}

static bool list_has(const char *list, const char *tag) {
    size_t length = strlen(tag);
    for (const char *end = list; *end; list = end + 1) {
        end = strchrnul(list, ',');
        if ((size_t)(end - list) == length && !strncasecmp(list, tag, length))
            return true;
    }
    return false;
}

static unsigned count_tags(const char *list) {
    unsigned count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

// Finds the tag sets that TAG+TAG or TAG+TAG* stands for.
static bool match(char *tags, unsigned *sets, struct gc_error *error) {
    *sets = (1U << GC_LOG_TAG_SETS) - 1;
    if (!strcasecmp(tags, "all"))
        return true;
    size_t length = strlen(tags);
    bool wildcard = length > 0 && tags[length - 1] == '*';
    tags[length - wildcard] = '\0';
    unsigned count = 0;
    for (; tags; count++) {
        const char *tag = strsep(&tags, "+");
        unsigned having = 0;
        for (unsigned set = 0; set < GC_LOG_TAG_SETS; set++)
            having |= (unsigned)list_has(tag_sets[set], tag) << set;
        if (!having && !list_has(silent_tags, tag))
            return gc_fail(error, "invalid tag '%s' in -Xlog", tag);
        *sets &= having;
    }
    for (unsigned set = 0; set < GC_LOG_TAG_SETS && !wildcard; set++)
        if (count_tags(tag_sets[set]) != count)
            *sets &= ~(1U << set);
    return true;
}

static bool parse_selections(char *selections, struct output *output, struct gc_error *error) {
    while (selections) {
        char *level_name = strsep(&selections, ",");
        char *tags = strsep(&level_name, "=");
        int level = level_name ? find(level_name, levels, COUNT(levels)) : LEVEL_INFO;
        if (level < 0)
            return gc_fail(error, "invalid level '%s' in -Xlog", level_name);
        unsigned sets;
        if (!match(tags, &sets, error))
            return false;
        output->tag_sets = level <= LEVEL_INFO ? output->tag_sets | sets : output->tag_sets & ~sets;
    }
    return true;
}

static bool parse_decorators(char *names, struct output *output, struct gc_error *error) {
    output->decorators = *names ? 0 : DEFAULT_DECORATORS;
    if (!*names || !strcasecmp(names, "none"))
        return true;
    while (names) {
        const char *name = strsep(&names, ",");
        int decorator = find(name, decorator_names, DECORATORS);
        if (decorator < 0)
            decorator = find(name, decorator_abbreviations, DECORATORS);
        if (decorator < 0)
            return gc_fail(error, "invalid decorator '%s' in -Xlog", name);
        output->decorators |= 1U << decorator;
    }
    return true;
}

static bool parse_output_options(char *options, struct gc_log_file *file, struct gc_error *error) {
    while (options) {
        char *value = strsep(&options, ",");
        if (!*value)
            break;
        const char *key = strsep(&value, "=");
        bool valid = false;
        if (value && !strcmp(key, "filesize"))
            valid = gc_parse_size(value, &file->size_limit);
        else if (value && !strcmp(key, "filecount"))
            valid = gc_parse_size(value, &file->archives) && file->archives <= MAX_ARCHIVES;
        if (!valid)
            return gc_fail(error,
                           "invalid output option '%s=%s' in -Xlog; there are filesize=SIZE and "
                           "filecount=0..%d",
                           key, value ? value : "", MAX_ARCHIVES);
    }
    return true;
}

// Cuts off the text up to the next colon outside quotes, and takes the quotes out.
static char *next_field(char **cursor) {
    char *field = *cursor, *to = field, *from = field;
    for (bool quoted = false; *from && (quoted || *from != ':'); from++)
        if (*from == '"')
            quoted = !quoted;
        else
            *to++ = *from;
    *cursor = *from ? from + 1 : from;
    *to = '\0';
    return field;
}

static struct output *output_named(const char *name, struct gc_error *error) {
    name = !*name ? "stdout" : !strncmp(name, "file=", 5) ? name + 5 : name;
    for (unsigned i = 0; i < output_count; i++)
        if (!strcmp(outputs[i].file.name, name))
            return &outputs[i];
    if (output_count == COUNT(outputs)) {
        gc_fail(error, "-Xlog names more than %d outputs", MAX_OUTPUTS);
        return NULL;
    }
    outputs[output_count].file =
        (struct gc_log_file){.name = strdup(name), .archives = 5, .size_limit = 20 << 20};
    return &outputs[output_count++];
}

static bool configure(char *cursor, struct gc_error *error) {
    char *selections = next_field(&cursor), all[] = "all";
    struct output *output = output_named(next_field(&cursor), error);
    return output && parse_selections(*selections ? selections : all, output, error) &&
           parse_decorators(next_field(&cursor), output, error) &&
           parse_output_options(cursor, &output->file, error);
}

bool gc_log_configure(const char *option, struct gc_error *error) {
    const char *rest = option + strlen("-Xlog");
    if (*rest && *rest++ != ':')
        return gc_fail(error, "unrecognized option '%s'", option);
    if (!strcmp(rest, "disable")) {
        for (unsigned i = 0; i < output_count; i++)
            outputs[i].tag_sets = 0;
        return true;
    }
    // Lines are written after the pause in any case.
    if (!strcmp(rest, "async"))
        return true;
    char *copy = strdup(rest);
    bool valid = configure(copy, error);
    free(copy);
    return valid;
}

// ---- Writing

bool gc_log_open(uint64_t clock_ns, struct gc_error *error) {
    monotonic_zero_ns = clock_ns;
    wall_zero_ns = gc_read_clock(CLOCK_REALTIME) - (gc_read_clock(CLOCK_MONOTONIC) - clock_ns);
    for (unsigned i = 0; i < output_count; i++)
        if (!gc_log_file_open(&outputs[i].file, error))
            return false;
    return true;
}

static unsigned wanted_tag_sets(void) {
    unsigned sets = 0;
    for (unsigned i = 0; i < output_count; i++)
        sets |= outputs[i].tag_sets;
    return sets;
}

bool gc_log_is_on(void) {
    return wanted_tag_sets() != 0;
}

bool gc_log_wants(enum gc_log_tags tags) {
    return wanted_tag_sets() >> tags & 1;
}

void gc_set_verbose(bool is_on) {
    if (is_on)
        outputs[0].tag_sets |= 1U << GC_LOG_GC;
    else
        outputs[0].tag_sets &= ~(1U << GC_LOG_GC);
}

bool gc_is_verbose(void) {
    return gc_log_wants(GC_LOG_GC);
}

static int print_date(FILE *out, uint64_t wall_ns, bool utc) {
    struct tm date;
    char seconds[32], zone[8];
    (utc ? gmtime_r : localtime_r)(&(time_t){wall_ns / BILLION}, &date);
    strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", &date);
    strftime(zone, sizeof zone, "%z", &date);
    return fprintf(out, "%s.%03" PRIu64 "%s", seconds, wall_ns / MILLION % 1000, zone);
}

// Nothing here prints a float, because the program may have set a locale with decimal commas.
static int print_decoration(FILE *out, enum decorator decorator, enum gc_log_tags tags,
                            uint64_t uptime_ns) {
    uint64_t wall_ns = wall_zero_ns + uptime_ns, uptime_ms = (uptime_ns + MILLION / 2) / MILLION;
    switch (decorator) {
    case TIME:
    case UTC_TIME:
        return print_date(out, wall_ns, decorator == UTC_TIME);
    case UPTIME:
        return fprintf(out, "%" PRIu64 ".%03" PRIu64 "s", uptime_ms / 1000, uptime_ms % 1000);
    case TIME_MILLIS:
        return fprintf(out, "%" PRIu64 "ms", wall_ns / MILLION);
    case UPTIME_MILLIS:
        return fprintf(out, "%" PRIu64 "ms", uptime_ms);
    case TIME_NANOS:
        return fprintf(out, "%" PRIu64 "ns", monotonic_zero_ns + uptime_ns);
    case UPTIME_NANOS:
        return fprintf(out, "%" PRIu64 "ns", uptime_ns);
    case HOST_NAME: {
        char name[256] = "";
        gethostname(name, sizeof name - 1);
        return fprintf(out, "%s", name);
    }
    case PID:
        return fprintf(out, "%d", getpid());
    case TID:
        return fprintf(out, "%d", gettid());
    case LEVEL:
        return fprintf(out, "%s", levels[LEVEL_INFO]);
    default:
        return fprintf(out, "%s", tag_sets[tags]);
    }
}

static void decorate(struct output *output, enum gc_log_tags tags, uint64_t uptime_ns) {
    FILE *out = output->file.stream;
    for (enum decorator decorator = 0; decorator < DECORATORS; decorator++) {
        if (!(output->decorators >> decorator & 1))
            continue;
        fputc('[', out);
        int width = print_decoration(out, decorator, tags, uptime_ns);
        if (width > output->widths[decorator])
            output->widths[decorator] = width;
        fprintf(out, "%*s]", output->widths[decorator] - width, "");
    }
    if (output->decorators)
        fputc(' ', out);
}

void gc_log(enum gc_log_tags tags, uint64_t uptime_ns, const char *format, ...) {
    for (struct output *output = outputs; output < outputs + output_count; output++) {
        if (!(output->tag_sets >> tags & 1))
            continue;
        FILE *out = output->file.stream;
        va_list arguments;
        va_start(arguments, format);
        flockfile(out);
        decorate(output, tags, uptime_ns);
        vfprintf(out, format, arguments);
        fputc('\n', out);
        funlockfile(out);
        va_end(arguments);
    }
}

void gc_log_flush(void) {
    for (unsigned i = 0; i < output_count; i++)
        if (outputs[i].tag_sets)
            gc_log_file_flush(&outputs[i].file);
}
