#include "log/timeline.h"

#include <math.h>
#include <string.h>

#define ARRAY_OF(type) g_array_new(FALSE, FALSE, sizeof(type))

static void clear_note(void *note) {
    g_free(((struct note *)note)->text);
}

struct timeline *timeline_new(void) {
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .date_origin = NAN,
        .clock_origin = NAN,
        .first_id = -1,
        .last_id = -1,
        .file_number = -1,
        .heap_max = NAN,
        .allocated = NAN,
        .mutator_gc = NAN,
        .metadata_peak = NAN,
        .concurrent_cpu = NAN,
        .compiling = NAN,
        .pauses = ARRAY_OF(struct span),
        .concurrent = ARRAY_OF(struct span),
        .stalls = ARRAY_OF(struct span),
        .cycles = ARRAY_OF(struct span),
        .phases = ARRAY_OF(struct phase),
        .spaces = ARRAY_OF(struct space_use),
        .counts = ARRAY_OF(struct count),
        .notes = ARRAY_OF(struct note),
        .heap_maps = ARRAY_OF(struct heap_map),
    };
    g_array_set_clear_func(timeline->notes, clear_note);
    return timeline;
}

struct profile *timeline_profile(struct timeline *timeline) {
    if (!timeline->profile) {
        timeline->profile = g_new(struct profile, 1);
        *timeline->profile = (struct profile){.sizes = ARRAY_OF(struct point),
                                              .survival = ARRAY_OF(struct point),
                                              .types = ARRAY_OF(struct allocator),
                                              .sites = ARRAY_OF(struct allocator)};
    }
    return timeline->profile;
}

void timeline_free(struct timeline *timeline) {
    if (!timeline)
        return;
    struct profile *profile = timeline_profile(timeline);
    GArray *arrays[] = {timeline->pauses,  timeline->concurrent, timeline->stalls,
                        timeline->cycles,  timeline->phases,     timeline->spaces,
                        timeline->notes,   timeline->heap_maps,  profile->sizes,
                        profile->survival, profile->types,       profile->sites,
                        timeline->counts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(profile);
    g_free(timeline);
}

struct span timeline_span(const char *name) {
    return (struct span){.name = name,
                         .cpu = NAN,
                         .used_before = NAN,
                         .used_after = NAN,
                         .capacity = NAN,
                         .mutator_gc = NAN};
}

size_t timeline_event_count(const struct timeline *timeline) {
    return (size_t)timeline->pauses->len + timeline->concurrent->len + timeline->stalls->len +
           timeline->cycles->len + timeline->notes->len;
}

static int compare_starts(const void *left, const void *right) {
    double a = ((const struct span *)left)->start, b = ((const struct span *)right)->start;
    return (a > b) - (a < b);
}

void timeline_finish(struct timeline *timeline) {
    GArray *arrays[] = {timeline->pauses, timeline->concurrent, timeline->stalls, timeline->cycles};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        bool sorted = true;
        double previous = -INFINITY;
        ARRAY_EACH(struct span, span, arrays[i]) {
            sorted &= span->start >= previous;
            previous = span->start;
            // Pacing is a sum over threads, and may be longer than the run.
            if (arrays[i] == timeline->stalls)
                continue;
            timeline->begin = MIN(timeline->begin, span->start);
            timeline->end = MAX(timeline->end, span->start + span->duration);
        }
        if (!sorted)
            g_array_sort(arrays[i], compare_starts);
    }
}

// Every kind of event begins with its time, so one function serves them all.
static double *time_of(GArray *events, size_t index) {
    return (double *)(void *)(events->data + index * g_array_get_element_size(events));
}

static void shift_from(GArray *events, size_t first, double shift) {
    for (size_t i = first; i < events->len; i++)
        *time_of(events, i) += shift;
}

static void append_shifted(GArray *to, GArray *from, double shift) {
    size_t first = to->len;
    shift_from(g_array_append_vals(to, from->data, from->len), first, shift);
}

void timeline_append(struct timeline *timeline, const struct timeline *piece, double shift) {
    append_shifted(timeline->pauses, piece->pauses, shift);
    append_shifted(timeline->concurrent, piece->concurrent, shift);
    append_shifted(timeline->stalls, piece->stalls, shift);
    append_shifted(timeline->cycles, piece->cycles, shift);
    append_shifted(timeline->phases, piece->phases, shift);
    append_shifted(timeline->spaces, piece->spaces, shift);
    timeline->end = fmax(timeline->end, piece->end + shift);
    timeline->last_id = MAX(timeline->last_id, piece->last_id);
    timeline->file_number = piece->file_number;
    timeline->losses.collections += piece->losses.collections;
    timeline->losses.messages += piece->losses.messages;
    timeline->losses.events += piece->losses.events;
    timeline->losses.is_cut |= piece->losses.is_cut;
    if (!timeline->collector)
        timeline->collector = piece->collector;
}

static void crop_spans(GArray *spans, double begin, double end) {
    guint kept = 0;
    ARRAY_EACH(struct span, span, spans) {
        double from = fmax(span->start, begin), to = fmin(span->start + span->duration, end);
        if (to < from)
            continue;
        if (span->start < begin || span->start + span->duration > end) {
            span->cpu *= (to - from) / span->duration;
            span->duration = to - from;
            span->start = from;
        }
        g_array_index(spans, struct span, kept++) = *span;
    }
    g_array_set_size(spans, kept);
}

static void crop_moments(GArray *events, double begin, double end) {
    size_t size = g_array_get_element_size(events), kept = 0;
    for (size_t i = 0; i < events->len; i++) {
        double time = *time_of(events, i);
        if (time >= begin && time <= end)
            memmove(events->data + kept++ * size, events->data + i * size, size);
    }
    g_array_set_size(events, kept);
}

// The running total is known at pauses and at the end, and taken to grow evenly between them.
static double mutator_gc_until(const struct timeline *timeline, double time) {
    struct point before = {timeline->begin, 0}, after = {timeline->end, timeline->mutator_gc};
    ARRAY_EACH(struct span, pause, timeline->pauses) {
        if (isnan(pause->mutator_gc))
            continue;
        if (pause->start > time) {
            after = (struct point){pause->start, pause->mutator_gc};
            break;
        }
        before = (struct point){pause->start, pause->mutator_gc};
    }
    double share = after.x > before.x ? (time - before.x) / (after.x - before.x) : 1;
    return before.y + (after.y - before.y) * CLAMP(share, 0, 1);
}

static double concurrent_cpu_of_spans(const struct timeline *timeline) {
    double cpu = 0;
    ARRAY_EACH(struct span, span, timeline->concurrent)
        cpu += isnan(span->cpu) ? 0 : span->cpu;
    return cpu;
}

void timeline_crop(struct timeline *timeline, double begin, double end) {
    timeline->mutator_gc = mutator_gc_until(timeline, end) - mutator_gc_until(timeline, begin);
    double whole = concurrent_cpu_of_spans(timeline);
    crop_spans(timeline->pauses, begin, end);
    crop_spans(timeline->concurrent, begin, end);
    crop_spans(timeline->stalls, begin, end);
    crop_spans(timeline->cycles, begin, end);
    crop_moments(timeline->phases, begin, end);
    crop_moments(timeline->spaces, begin, end);
    crop_moments(timeline->counts, begin, end);
    crop_moments(timeline->heap_maps, begin, end);
    timeline->concurrent_cpu *= whole > 0 ? concurrent_cpu_of_spans(timeline) / whole
                                          : fmin(1, (end - begin) / timeline->end);
    GArray *arrays[] = {timeline->pauses, timeline->concurrent, timeline->stalls,
                        timeline->cycles, timeline->phases,     timeline->spaces,
                        timeline->notes,  timeline->heap_maps,  timeline->counts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        shift_from(arrays[i], 0, -begin);
    timeline->clock_origin += begin;
    timeline->date_origin += begin;
    timeline->begin = 0;
    timeline->end = end - begin;
}

double timeline_total(const GArray *spans) {
    long double total = 0;
    ARRAY_EACH(struct span, span, spans)
        total += span->duration;
    return (double)total;
}

bool timeline_is_stall(const struct span *pause) {
    return g_strcmp0(pause->name, "Stall") == 0;
}

enum scope timeline_scope(const struct span *pause) {
    if (pause->scope != SCOPE_UNSAID)
        return pause->scope;
    if (g_str_has_prefix(pause->name, "Young") || g_str_has_prefix(pause->name, "Mixed"))
        return SCOPE_YOUNG;
    return g_str_has_prefix(pause->name, "Full") ? SCOPE_FULL : SCOPE_OTHER;
}

// Two pauses that stop the world cannot overlap. Where they seem to, a log has rounded their time
// stamps, so both count whole.
double timeline_paused(const struct timeline *timeline, const char *kind) {
    long double total = 0;
    double stalls_end = -INFINITY, all_end = -INFINITY;
    ARRAY_EACH(const struct span, pause, timeline->pauses) {
        if (kind && pause->name != kind)
            continue;
        bool is_stall = timeline_is_stall(pause);
        double end = pause->start + pause->duration;
        double counted = (is_stall ? all_end : stalls_end) - pause->start;
        total += pause->duration - CLAMP(counted, 0, pause->duration);
        all_end = MAX(all_end, end);
        stalls_end = is_stall ? MAX(stalls_end, end) : stalls_end;
    }
    return (double)total;
}
