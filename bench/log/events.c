#include "log/events.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

// No count, size or time is negative or beyond 64 bits.
static double number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    double figure = json_is_number(value) ? json_number_value(value) : NAN;
    return figure >= 0 && figure < 0x1p64 ? figure : NAN;
}

static double seconds(const json_t *object, const char *key) {
    return number(object, key) / 1e9;
}

static const char *name_of(const json_t *string) {
    return names_intern(json_string_value(string), json_string_length(string));
}

static const char *name(const json_t *object, const char *key) {
    return name_of(json_object_get(object, key));
}

// Returns false past the end of the array that `key` names, or if there is no such array.
static bool get_item(const json_t *object, const char *key, size_t position, const json_t **item) {
    *item = json_array_get(json_object_get(object, key), position);
    return *item != NULL;
}

#define EACH_IN(item, object, key)                                                                 \
    for (size_t position = 0; get_item(object, key, position, &(item)); position++)

static void read_start(struct reader *reader, const json_t *event) {
    struct timeline *run = reader_begin_run(reader);
    run->has_banner = true;
    run->collector = name(event, "collector");
    run->heap_max = number(event, "heap_max");
    run->clock_origin = seconds(event, "clock_ns");
}

static bool read_span(const json_t *event, const char *name_key, struct span *span) {
    *span = timeline_span(name(event, name_key));
    span->start = seconds(event, "start_ns");
    span->duration = seconds(event, "duration_ns");
    span->cpu = seconds(event, "cpu_ns");
    return !isnan(span->start + span->duration);
}

static enum scope scope_named(const char *word) {
    static const char *const words[] = {
        [SCOPE_YOUNG] = "young", [SCOPE_FULL] = "full", [SCOPE_OTHER] = "other"};
    for (enum scope scope = SCOPE_YOUNG; scope <= SCOPE_OTHER; scope++)
        if (g_strcmp0(word, words[scope]) == 0)
            return scope;
    return SCOPE_UNSAID;
}

static void add_counts(struct reader *reader, const json_t *event, double time) {
    json_t *counters = json_object_get(event, "counters");
    for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at)) {
        const char *key = json_object_iter_key(at);
        struct count count = {time, number(counters, key), names_intern(key, strlen(key))};
        if (!isnan(count.time + count.amount))
            g_array_append_val(reader_run(reader)->counts, count);
    }
}

static void read_counters(struct reader *reader, const json_t *event) {
    add_counts(reader, event, seconds(event, "time_ns"));
}

static void read_pause(struct reader *reader, const json_t *event) {
    struct span pause;
    if (!read_span(event, "kind", &pause))
        return;
    pause.cause = name(event, "cause");
    pause.scope = scope_named(json_string_value(json_object_get(event, "scope")));
    add_counts(reader, event, pause.start);
    pause.used_before = number(event, "used_before");
    pause.used_after = number(event, "used_after");
    pause.capacity = number(event, "capacity");
    pause.mutator_gc = seconds(event, "mutator_gc_ns");
    const json_t *item;
    EACH_IN(item, event, "phases")
        reader_add_phase(reader, name(item, "name"), fmax(0, seconds(item, "duration_ns")));
    EACH_IN(item, event, "spaces")
        reader_add_space(reader, name(item, "name"), fmax(0, number(item, "before")),
                         fmax(0, number(item, "after")));
    reader_run(reader)->timed = true;
    reader_add_pause(reader, &pause);
}

// A stream may hold millions of pauses, and Jansson takes many times as long over one as this
// does. These functions read a line only if it is laid out just as gclab writes it.
static bool scan_name(struct text *text, const char *key, const char **name) {
    const char *end = scan_word(text, key) ? memchr(text->at, '"', text_length(*text)) : NULL;
    if (!end || memchr(text->at, '\\', (size_t)(end - text->at)))
        return false;
    *name = text_intern((struct text){text->at, end});
    text->at = end + 1;
    return true;
}

static inline bool scan_field(struct text *text, const char *key, double unit, double *value) {
    if (!scan_word(text, key) || !scan_number(text, value))
        return false;
    *value /= unit;
    return true;
}

static bool scan_pause_figures(struct text *text, struct span *pause) {
    double unused;
    const char *scope = NULL;
    bool whole = scan_field(text, "{\"event\":\"pause\",\"id\":", 1, &unused) &&
                 scan_name(text, ",\"kind\":\"", &pause->name) &&
                 scan_name(text, ",\"cause\":\"", &pause->cause) &&
                 (!text_starts(*text, ",\"scope\"") || scan_name(text, ",\"scope\":\"", &scope)) &&
                 scan_field(text, ",\"start_ns\":", 1e9, &pause->start) &&
                 scan_field(text, ",\"duration_ns\":", 1e9, &pause->duration) &&
                 scan_field(text, ",\"cpu_ns\":", 1e9, &pause->cpu) &&
                 scan_field(text, ",\"safepoint_ns\":", 1, &unused) &&
                 scan_field(text, ",\"used_before\":", 1, &pause->used_before) &&
                 scan_field(text, ",\"used_after\":", 1, &pause->used_after) &&
                 scan_field(text, ",\"capacity\":", 1, &pause->capacity) &&
                 scan_field(text, ",\"mutator_gc_ns\":", 1e9, &pause->mutator_gc) &&
                 scan_field(text, ",\"allocated_bytes\":", 1, &unused);
    pause->scope = scope_named(scope);
    return whole;
}

static bool scan_counters(struct text text, double time, GArray *counts) {
    guint before = counts->len;
    struct count count = {.time = time};
    for (; scan_name(&text, "\"", &count.name) && scan_field(&text, ":", 1, &count.amount);
         scan_word(&text, ","))
        g_array_append_val(counts, count);
    bool whole = scan_word(&text, "}}");
    if (!whole)
        g_array_set_size(counts, before);
    return whole;
}

static bool scan_pause(struct reader *reader, struct text text) {
    struct span pause;
    const char *item;
    double before, after, figure;
    if (!scan_pause_figures(&text, &pause) || !scan_word(&text, ",\"spaces\":["))
        return false;
    for (;
         scan_name(&text, "{\"name\":\"", &item) && scan_field(&text, ",\"before\":", 1, &before) &&
         scan_field(&text, ",\"after\":", 1, &after) &&
         scan_field(&text, ",\"capacity\":", 1, &figure) && scan_word(&text, "}");
         scan_word(&text, ","))
        reader_add_space(reader, item, before, after);
    bool whole = scan_word(&text, "],\"phases\":[");
    for (; whole && scan_name(&text, "{\"name\":\"", &item) &&
           scan_field(&text, ",\"duration_ns\":", 1e9, &figure) && scan_word(&text, "}");
         scan_word(&text, ","))
        reader_add_phase(reader, item, figure);
    whole = whole && scan_word(&text, "],\"counters\":{") &&
            scan_counters(text, pause.start, reader->run->counts);
    if (whole)
        reader_add_pause(reader, &pause);
    else
        reader_drop_details(reader);
    return whole;
}

static void read_concurrent(struct reader *reader, const json_t *event) {
    struct span span;
    if (read_span(event, "name", &span))
        g_array_append_val(reader_run(reader)->concurrent, span);
}

static void read_note(struct reader *reader, const json_t *event) {
    const char *text = json_string_value(json_object_get(event, "text"));
    if (!text || isnan(seconds(event, "time_ns")))
        return;
    struct note note = {seconds(event, "time_ns"), g_strdup(text)};
    g_array_append_val(reader_run(reader)->notes, note);
}

// A plot has room for a few hundred maps, so each time that there are too many, the older half is
// thinned: a map goes if it is close in time to the last one kept. The two maps of a pause go or
// stay together.
static void thin_heap_maps(GArray *maps) {
    enum { MOST = 1024 };
    if (maps->len < MOST)
        return;
    struct heap_map *map = (struct heap_map *)(void *)maps->data;
    double gap = (map[MOST - 1].time - map[0].time) / (MOST * 0.25);
    guint kept = 1;
    for (guint i = 1; i < MOST; i++)
        if ((map[i].time > map[kept - 1].time + fabs(gap) ||
             map[i].pause_id == map[kept - 1].pause_id) &&
            kept < MOST - 1)
            map[kept++] = map[i];
    g_array_set_size(maps, kept);
}

static void read_heap_map(struct reader *reader, const json_t *event) {
    struct heap_map map = {.time = seconds(event, "time_ns"),
                           .block_bytes = number(event, "block_bytes"),
                           .pause_id = number(event, "id")};
    const json_t *names = json_object_get(event, "spaces"), *fill = json_object_get(event, "fill");
    const json_t *index;
    EACH_IN(index, event, "space") {
        if (position == HEAP_MAP_BLOCKS)
            break;
        const json_t *space = json_array_get(names, (size_t)json_integer_value(index));
        json_int_t percent = json_integer_value(json_array_get(fill, position));
        map.space[map.blocks] = space ? name_of(space) : NULL;
        map.fill[map.blocks++] = CLAMP(percent, 0, 100);
    }
    if (map.blocks == 0 || isnan(map.time) || !(map.block_bytes > 0))
        return;
    thin_heap_maps(reader_run(reader)->heap_maps);
    g_array_append_val(reader->run->heap_maps, map);
}

static void read_points(GArray *points, const json_t *event, const char *key, const char *x,
                        const char *y) {
    const json_t *item;
    EACH_IN(item, event, key) {
        struct point point = {number(item, x), number(item, y)};
        if (!isnan(point.x + point.y))
            g_array_append_val(points, point);
    }
}

static void read_allocators(GArray *allocators, const json_t *event, const char *key) {
    const json_t *item;
    EACH_IN(item, event, key) {
        struct allocator allocator = {name(item, "name"), fmax(0, number(item, "allocated_bytes")),
                                      fmax(0, number(item, "survived_bytes"))};
        g_array_append_val(allocators, allocator);
    }
}

static void read_profile(struct reader *reader, const json_t *event) {
    if (reader_run(reader)->profile)
        return;
    struct profile *profile = timeline_profile(reader->run);
    profile->objects = number(event, "objects");
    profile->bytes = number(event, "bytes");
    profile->reference_stores = number(event, "reference_stores");
    read_points(profile->sizes, event, "sizes", "up_to", "objects");
    read_points(profile->survival, event, "survival", "age_bytes", "fraction");
    read_allocators(profile->types, event, "types");
    read_allocators(profile->sites, event, "sites");
}

static void read_end(struct reader *reader, const json_t *event) {
    struct timeline *run = reader_run(reader);
    run->end = fmax(run->end, seconds(event, "time_ns"));
    run->allocated = number(event, "allocated_bytes");
    run->mutator_gc = seconds(event, "mutator_gc_ns");
    run->concurrent_cpu = seconds(event, "concurrent_cpu_ns");
    run->metadata_peak = number(event, "metadata_peak_bytes");
    run->compiling = seconds(event, "compile_ns");
}

bool events_read_line(struct reader *reader, struct text line) {
    static const struct {
        const char *name;
        void (*read)(struct reader *, const json_t *);
    } kinds[] = {
        {"pause", read_pause}, {"concurrent", read_concurrent},    {"start", read_start},
        {"note", read_note},   {"heap_map", read_heap_map},        {"profile", read_profile},
        {"end", read_end},     {"heap_map_before", read_heap_map}, {"counters", read_counters}};
    line.at = memchr(line.at, '{', text_length(line));
    if (!line.at || !text_find(line, "\"event\""))
        return false;
    if (reader->run && reader->run->timed && scan_pause(reader, line))
        return true;
    json_auto_t *event = json_loadb(line.at, text_length(line), 0, NULL);
    const char *kind = json_string_value(json_object_get(event, "event"));
    // A program may log JSON of its own; our stream opens with its version.
    bool ours = reader->run ? !isnan(reader->run->clock_origin) : false;
    if (!event && reader->run && text_starts(line, "{\"event\"") && text_find(line, "_ns\"")) {
        reader->run->losses.events++;
        return true;
    }
    if (!kind || !(ours || json_object_get(event, "collector") ||
                   json_object_get(event, "start_ns") || json_object_get(event, "mutator_gc_ns")))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kind, kinds[i].name)) {
            kinds[i].read(reader, event);
            struct timeline *run = reader_run(reader);
            run->timed = run->has_uptime = true;
        }
    return true;
}
