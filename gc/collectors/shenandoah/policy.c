#include "policy.h"

#include <gclab/cycle.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Copies take up to this much more than their objects, for what is left over in buffers.
enum { EVACUATION_WASTE_PERCENT = 120 };
// A region with less garbage than this is not worth copying even when memory is short.
enum { LEAST_GARBAGE_PERCENT = 4 };
enum { CRITICAL_PERCENT = 2 };
// The heap grows until it has room for what mutators allocate during this many cycles, so that the
// collector is at work for a small part of the time.
enum { HEADROOM_CYCLES = 4 };

bool shen_explicit_is_concurrent = true;

static bool is_passive;
static enum { ADAPTIVE, STATIC, AGGRESSIVE } heuristics;
static unsigned garbage_percent = 25, immediate_percent = 70, reserve_percent = 5;
static unsigned min_free_percent = 10, first_free_percent = 70;

static _Atomic size_t allocated, old_limit;
static size_t allocated_at_start, headroom;
static atomic_bool is_critical, is_short;

static size_t percent_of(size_t bytes, unsigned percent) {
    return bytes * percent / 100;
}

static void size_heap(size_t needed) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    shen_set_capacity(gc_size_heap(shen_capacity(), needed));
    pthread_mutex_unlock(&lock);
}

// ---- When to begin

void shen_count_allocation(size_t bytes) {
    atomic_fetch_add_explicit(&allocated, bytes, memory_order_relaxed);
    gc_cycle_count_growth(bytes);
    size_t taken = shen_taken_bytes(SHEN_YOUNG | SHEN_OLD);
    if (taken >= shen_capacity() && taken < gc_settings.max_heap)
        size_heap(taken);
}

bool shen_cycle_is_due(void) {
    if (is_passive || is_critical || gc_cycle_is_running())
        return false;
    size_t capacity = shen_capacity(), taken = shen_taken_bytes(SHEN_YOUNG | SHEN_OLD);
    size_t room = gc_min(gc_less(capacity, taken), shen_available_bytes());
    unsigned free_percent = heuristics == STATIC ? min_free_percent : first_free_percent;
    return heuristics == AGGRESSIVE ||
           gc_cycle_is_due(&(struct gc_occupancy){capacity - room, capacity, room,
                                                  100 - free_percent, heuristics == ADAPTIVE});
}

bool shen_old_is_due(void) {
    return shen_taken_bytes(SHEN_OLD) > old_limit || is_short;
}

bool shen_should_clear_soft(void) {
    return is_short;
}

bool shen_is_critical(void) {
    return is_critical;
}

void shen_note_cycle_began(void) {
    allocated_at_start = allocated;
}

// ---- The collection set

static int by_live_bytes(const void *first, const void *second) {
    size_t one = (*(struct shen_region *const *)first)->live_bytes;
    size_t other = (*(struct shen_region *const *)second)->live_bytes;
    return (one > other) - (one < other);
}

static size_t garbage_in(const struct shen_region *region) {
    return shen_region_size - region->live_bytes;
}

static size_t usual_reserve(void) {
    return percent_of(gc_settings.max_heap, reserve_percent);
}

// Garbage first: the emptiest regions, for as long as they are worth it and their objects fit.
static size_t condemn(struct shen_region *const candidates[], size_t count, bool is_thorough) {
    size_t room = shen_free_bytes() - shen_available_bytes() / (is_thorough ? 4 : 2);
    size_t wanted = is_thorough ? SIZE_MAX : percent_of(gc_settings.max_heap, 2 * min_free_percent);
    size_t taken = 0, live = 0, garbage = 0;
    for (; taken < count; taken++) {
        const struct shen_region *region = candidates[taken];
        unsigned least =
            shen_available_bytes() + garbage < wanted ? LEAST_GARBAGE_PERCENT : garbage_percent;
        bool is_worth_it = garbage_in(region) > percent_of(shen_region_size, least) ||
                           heuristics == AGGRESSIVE || gc_settings.stress_interval;
        if (!is_worth_it || percent_of(live + region->live_bytes, EVACUATION_WASTE_PERCENT) > room)
            break;
        *shen_flags_at(region->start) |= SHEN_CONDEMNED;
        live += region->live_bytes;
        garbage += garbage_in(region);
    }
    shen_set_reserve(gc_min(percent_of(live, EVACUATION_WASTE_PERCENT) + shen_region_size, room));
    shen_pacer_expect_room(garbage);
    gc_count("evacuated_bytes", live);
    gc_note("Collection set: %zu regions with %zuK alive and %zuK of garbage", taken, live >> 10,
            garbage >> 10);
    return taken;
}

size_t shen_choose_collection_set(size_t freed_bytes, bool is_thorough) {
    struct shen_region **candidates = gc_checked(calloc(shen_region_count, sizeof *candidates));
    size_t count = 0, garbage = 0;
    SHEN_EACH_REGION(region) {
        if (shen_is_in_snapshot(region) && !shen_is(region, SHEN_HUMONGOUS)) {
            candidates[count++] = region;
            garbage += garbage_in(region);
        }
    }
    // Updating references costs as much as marking, however few objects have moved.
    bool is_enough = freed_bytes > percent_of(freed_bytes + garbage, immediate_percent);
    bool must_move = is_thorough || shen_is_generational || heuristics == AGGRESSIVE ||
                     gc_settings.stress_interval;
    gc_note("Immediate garbage: %zuK of %zuK", freed_bytes >> 10, (freed_bytes + garbage) >> 10);
    size_t taken = 0;
    if (must_move || !is_enough) {
        qsort(candidates, count, sizeof *candidates, by_live_bytes);
        taken = condemn(candidates, count, is_thorough);
    }
    free(candidates);
    return taken;
}

// ---- Afterwards

static void plan_ahead(size_t survived, bool was_global) {
    size_t max = gc_settings.max_heap, old = shen_taken_bytes(SHEN_OLD);
    shen_set_reserve(gc_min(usual_reserve(), (max - survived) / 2));
    is_short = survived > max / 4 * 3;
    is_critical = was_global && max - survived < percent_of(max, 2 * CRITICAL_PERCENT);
    // Garbage in the old generation may take a third of the room.
    if (was_global)
        old_limit = gc_max(survived, old) + (shen_capacity() - survived) / 3;
}

// What has been allocated during the cycle is left for the next one to judge.
void shen_note_cycle_ended(bool was_global, bool was_requested) {
    size_t taken = shen_taken_bytes(SHEN_YOUNG | SHEN_OLD);
    size_t unjudged = gc_min(allocated - allocated_at_start, taken), survived = taken - unjudged;
    headroom = gc_max(HEADROOM_CYCLES * unjudged, was_requested ? 0 : headroom - headroom / 4);
    size_heap(survived + gc_max(headroom, survived / 4));
    plan_ahead(gc_min(survived, shen_capacity()), was_global);
}

void shen_policy_start(void) {
    plan_ahead(0, true);
}

// ---- Options

static bool parse_mode(const char *option, struct gc_error *error) {
    const char *mode = strchr(option, '=') + 1;
    shen_is_generational = !strcmp(mode, "generational");
    is_passive = !strcmp(mode, "passive");
    return shen_is_generational || is_passive || !strcmp(mode, "satb") ||
           gc_fail(error, "invalid value in '%s'; choose satb, generational or passive", option);
}

static bool parse_heuristics(const char *option, struct gc_error *error) {
    static const char *const names[] = {"adaptive", "static", "aggressive"};
    for (heuristics = ADAPTIVE; heuristics <= AGGRESSIVE; heuristics++)
        if (!strcmp(strchr(option, '=') + 1, names[heuristics]))
            return true;
    return gc_fail(error, "invalid value in '%s'; choose adaptive, static or aggressive", option);
}

static bool refuse_zgc(const char *option, struct gc_error *error) {
    if (strcmp(option, "-XX:+UseZGC") != 0)
        return gc_fail(error, "unrecognized option '%s'", option);
    return gc_fail(error,
                   "there is no ZGC (%s): references are 32 bits wide, with none to spare for its "
                   "colours. Use -XX:+UseShenandoahGC, which also compacts beside the program",
                   option);
}

const struct gc_option shen_options[] = {
    {"-XX:ShenandoahGCMode=", .parse = parse_mode,
     .help = "satb, generational, or passive, which begins no cycle by itself"},
    {"-XX:ShenandoahGCHeuristics=", .parse = parse_heuristics,
     .help = "adaptive, static, or aggressive, which moves all objects all the time"},
    {"ShenandoahRegionSize", .size = &shen_region_size,
     .help = "the size of a region, rounded up to a power of two from 64k to 32m"},
    {"ShenandoahGarbageThreshold", .number = &garbage_percent, .max = 100,
     .help = "a region is evacuated if more than this percentage of it is garbage"},
    {"ShenandoahImmediateThreshold", .number = &immediate_percent, .max = 100,
     .help = "nothing moves if empty regions held more than this percentage of the garbage"},
    {"ShenandoahEvacReserve", .number = &reserve_percent, .max = 100,
     .help = "this percentage of the heap is kept free for copies"},
    {"ShenandoahInitFreeThreshold", .number = &first_free_percent, .max = 100,
     .help = "the first cycle begins when less than this percentage of the heap is free"},
    {"ShenandoahMinFreeThreshold", .number = &min_free_percent, .max = 100,
     .help = "the same for all cycles, with the static heuristics"},
    {"ShenandoahPacing", .flag = &shen_paces, .help = "hold back mutators that outrun a cycle"},
    {"ExplicitGCInvokesConcurrent", .flag = &shen_explicit_is_concurrent,
     .help = "System.gc() runs a cycle, and not a full collection"},
    {"-XX:+UseZGC", .parse = refuse_zgc, .help = "is refused"},
    {0},
};
