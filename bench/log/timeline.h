// What one run of a program did, whichever log it was read from. Times are seconds since the
// start of the VM, sizes are bytes, and NAN stands for a figure that the log does not give. Names
// are interned.
#ifndef BENCH_TIMELINE_H
#define BENCH_TIMELINE_H

#include "log/names.h"

#include <glib.h>
#include <stdbool.h>

// What a pause collects. Only our event stream says; see timeline_scope.
enum scope { SCOPE_UNSAID, SCOPE_YOUNG, SCOPE_FULL, SCOPE_OTHER };

// A pause, a concurrent phase, a stall or a whole concurrent cycle.
struct span {
    double start, duration, cpu;
    double used_before, used_after, capacity;
    double mutator_gc; // GC work that mutators have done outside pauses so far
    const char *name;
    const char *cause; // may be NULL
    enum scope scope;
};

// One step of the pause that began at `pause_start`.
struct phase {
    double pause_start, duration;
    const char *name;
};

// One space, around the pause that began at `pause_start`.
struct space_use {
    double pause_start, before, after;
    const char *name;
};

// What was added to one of the collector's or the processor's counters.
struct count {
    double time, amount;
    const char *name;
};

struct note {
    double time;
    char *text;
};

enum { HEAP_MAP_BLOCKS = 512 };

struct heap_map {
    double time, block_bytes;
    double pause_id; // a pause may have a map before it and one after
    unsigned blocks;
    const char *space[HEAP_MAP_BLOCKS]; // NULL for a free block
    guint8 fill[HEAP_MAP_BLOCKS];       // per cent
};

struct point {
    double x, y;
};

struct allocator {
    const char *name;
    double allocated, survived;
};

struct profile {
    double objects, bytes, reference_stores;
    GArray *sizes;    // struct point: the bucket's largest size, and its objects
    GArray *survival; // struct point: an age in bytes allocated, and the share that reaches it
    GArray *types;    // struct allocator
    GArray *sites;    // struct allocator
};

// What a log is known to lack.
struct losses {
    long collections; // whose numbers are skipped
    long messages;    // that the VM says it dropped
    long events;      // whose lines in an event stream are damaged
    long files;       // of a rotation, between two that are there
    double seconds;   // that those files cover
    bool lacks_start; // the first files of a rotation
    bool is_cut;      // the gzipped file ends early
};

struct timeline {
    const char *collector;  // NULL if the log does not say
    double begin, end;      // the time that the log covers
    bool timed;             // false: no time stamps, so the pauses are laid end to end
    bool has_uptime;        // false: times count from the log's first date
    bool has_banner;        // the log holds the VM's first lines
    bool has_header;        // JDK 8's, which a rotated file may have too
    double date_origin;     // Unix time at time zero
    double clock_origin;    // CLOCK_MONOTONIC at time zero
    long first_id, last_id; // the range of the collections' numbers, or -1
    long file_number;       // in a rotation, or -1
    struct losses losses;
    double heap_max, allocated, mutator_gc, metadata_peak, concurrent_cpu;
    double compiling;        // by the VM in the whole process, even if the timeline is cropped
    GArray *pauses;          // struct span, by start
    GArray *concurrent;      // struct span
    GArray *stalls;          // struct span: HotSpot's stalls and pacing, which are not pauses
    GArray *cycles;          // struct span: changes of occupancy outside pauses
    GArray *phases;          // struct phase
    GArray *spaces;          // struct space_use
    GArray *counts;          // struct count
    GArray *notes;           // struct note
    GArray *heap_maps;       // struct heap_map
    struct profile *profile; // may be NULL
};

// Visits each element of a GArray through the pointer `item`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARRAY_EACH(type, item, array)                                                              \
    for (__typeof__(type) *item = (type *)(void *)(array)->data,                                   \
                          *item##_end = (array)->len ? item + (array)->len : item;                 \
         item != item##_end; item++)
// NOLINTEND(bugprone-macro-parentheses)

struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline);

// Gives the timeline an empty profile, unless it has one.
struct profile *timeline_profile(struct timeline *timeline);

// A span of which nothing but the name is known yet.
struct span timeline_span(const char *name);

size_t timeline_event_count(const struct timeline *timeline);

// Puts the pauses in order and widens `begin` and `end` to hold every span.
void timeline_finish(struct timeline *timeline);

// Adds the events of a later piece of the same HotSpot log, `shift` seconds later than it says.
void timeline_append(struct timeline *timeline, const struct timeline *piece, double shift);

// Keeps only what happened between two times, and makes the first of them time zero. A span across
// an edge keeps its part inside.
void timeline_crop(struct timeline *timeline, double begin, double end);

// The sum of the spans' durations.
double timeline_total(const GArray *spans);

// Whether a pause held one thread only, and so may overlap other pauses.
bool timeline_is_stall(const struct span *pause);

// Where the log does not say what a pause collects, its name does.
enum scope timeline_scope(const struct span *pause);

// The total pause: the time in which any pause of a kind is under way. NULL stands for all kinds.
double timeline_paused(const struct timeline *timeline, const char *kind);

#endif
