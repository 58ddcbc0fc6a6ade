#include "policy.h"

#include <gclab/snapshot.h>

// The slack is the room that there would be if only what the last trace found alive were left. A
// trace is due once this part of it is wasted, and with less than that part left the room is short.
enum { WASTED_PART = 2, SHORT_PART = 8 };
enum { MARKING_BUDGET_NS = 2000000, REPORTED_BYTES = 16 * 1024 };

static size_t survival_limit = 16 << 20;
static unsigned increment_limit = 1 << 20, wastage_percent = 25;

const struct gc_option lxr_options[] = {
    {"LXRSurvivalLimit", .size = &survival_limit,
     .help = "pause when this many young bytes are predicted to survive (16m)"},
    {"LXRIncrementLimit", .number = &increment_limit, .min = 1,
     .help = "pause when a thread has logged this many slots (1048576)"},
    {"LXRWastagePercent", .number = &wastage_percent, .max = 100,
     .help = "trace when this share of the heap is predicted to be dead but counted (25)"},
    {.group = gc_lines_options},
    {0}};

// Allocated since the last pause; and of that, in fresh blocks, from which survivors move.
static _Atomic size_t young_bytes, movable_bytes;
// The share of young bytes that survives, and the share of those that counts do not free in turn.
static double survival = 1, retention = 1;
// What the last trace found alive, what has been allocated since, and what the last pause learned.
static size_t live_bytes, allocated_since_trace, mature_bytes, promoted_bytes;

static size_t share_of(size_t bytes, double share) {
    return (size_t)((double)bytes * share);
}

// ---- Pauses

bool lxr_pause_is_due(size_t logged) {
    return share_of(young_bytes, survival) > survival_limit || logged >= increment_limit;
}

bool lxr_has_room_for_survivors(void) {
    return gc_lines_untaken_bytes() >= gc_lines_headroom() + share_of(movable_bytes, survival);
}

void lxr_report_allocation(struct lxr_allocated *allocated) {
    gc_blocks_space.used += allocated->bytes;
    young_bytes += allocated->bytes;
    movable_bytes += allocated->movable_bytes;
    *allocated = (struct lxr_allocated){0};
}

void lxr_note_allocation(struct lxr_allocated *allocated, const char *start, ptrdiff_t size) {
    allocated->bytes += size;
    allocated->movable_bytes += size <= GC_BLOCK_SIZE && gc_block_of(start)->is_fresh ? size : 0;
    if (allocated->bytes >= REPORTED_BYTES)
        lxr_report_allocation(allocated);
}

size_t lxr_young_bytes(void) {
    return young_bytes;
}

// A prediction that is too low costs more than one that is too high, so it rises fast and falls
// slowly.
static void predict(double *share, size_t part, size_t whole) {
    if (whole == 0)
        return;
    double sample = (double)gc_min(part, whole) / (double)whole;
    *share += (sample - *share) * (sample > *share ? 0.75 : 0.25);
}

void lxr_learn_from_increments(size_t mature, size_t promoted) {
    gc_count("predicted_survivor_bytes", share_of(young_bytes, survival));
    predict(&survival, promoted, young_bytes);
    predict(&retention, gc_less(mature, mature_bytes), promoted_bytes);
    mature_bytes = mature;
    promoted_bytes = promoted;
    allocated_since_trace += young_bytes;
    young_bytes = movable_bytes = 0;
}

// ---- Traces

// The next growth of the mature bytes is not the counts' doing, so nothing is learned from it.
void lxr_learn_from_trace(size_t live) {
    live_bytes = mature_bytes = live;
    allocated_since_trace = promoted_bytes = 0;
}

void lxr_learn_from_recount(size_t live) {
    lxr_learn_from_trace(live);
    young_bytes = movable_bytes = 0;
}

static size_t slack(void) {
    return gc_lines_room() + gc_less(gc_lines_census.used, live_bytes);
}

bool lxr_is_short_of_room(const struct gc_request *request) {
    size_t blocks =
        request->size > GC_MEDIUM_OBJECT ? gc_round_up(request->size, GC_BLOCK_SIZE) : 0;
    size_t not_alive = gc_less(gc_blocks_space.capacity, live_bytes + gc_lines_headroom());
    return gc_lines_room() < gc_max(slack(), not_alive / 2) / SHORT_PART ||
           gc_less(gc_blocks_free_bytes(), gc_lines_headroom()) < blocks;
}

bool lxr_trace_is_due(void) {
    size_t capacity = gc_blocks_space.capacity;
    size_t wastage = gc_less(mature_bytes + share_of(promoted_bytes, retention), live_bytes);
    bool lacks_free_blocks = gc_lines_are_fragmented() && allocated_since_trace > capacity;
    return wastage >= gc_min(capacity / 100 * wastage_percent, slack() / WASTED_PART) ||
           lacks_free_blocks || gc_settings.stress_interval;
}

bool lxr_trace_clears_soft(void) {
    return live_bytes > gc_settings.max_heap / 4 * 3;
}

uint64_t lxr_marking_budget_ns(void) {
    return MARKING_BUDGET_NS;
}

size_t lxr_evacuation_budget(void) {
    return gc_min(survival_limit / 4, gc_lines_room() / 2);
}
