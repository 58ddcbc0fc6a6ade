// The one policy for the size of a heap that is not fixed.
//
// After a trace of the whole heap, the free share is brought between MinHeapFreeRatio and
// MaxHeapFreeRatio. While pauses take more time than GCTimeRatio allows, the heap grows beyond
// that.
#include "core.h"

// Sums in which each earlier pause counts for less.
static double paused_ns, elapsed_ns;
static uint64_t last_end_ns;
// One bit for each of the latest pauses since the heap grew: whether it alone missed the goal.
static uint8_t misses;
// The program or the stress mode asked for this pause, so its time says nothing about the heap's
// size. It is also true between pauses, when there is no time to go by.
static bool forced = true;

#define DECAY 0.75
// One long pause may be the machine's doing, so a partial collection grows the heap only after
// several.
enum { MISSES_TO_GROW = 3 };

void core_sizing_pause_began(bool is_forced) {
    forced = is_forced;
}

// The present pause, without the time for which other processes have had the processors. A larger
// heap would not make up for that.
static double pause_work_ns(void) {
    return (double)gc_min(gc_pause_elapsed(), gc_pause_cpu_time());
}

void core_sizing_pause_ended(void) {
    uint64_t now = gc_now();
    if (!forced) {
        double work_ns = pause_work_ns();
        paused_ns = DECAY * paused_ns + work_ns;
        elapsed_ns = DECAY * elapsed_ns + (double)(now - last_end_ns);
        const bool missed = work_ns > gc_time_share_goal() * (double)(now - last_end_ns);
        misses = (uint8_t)(misses << 1 | missed);
    }
    last_end_ns = now;
    forced = true;
}

double gc_time_share(void) {
    if (forced)
        return 0;
    double paused = DECAY * paused_ns + pause_work_ns();
    return paused / (DECAY * elapsed_ns + (double)(gc_now() - last_end_ns) + 1);
}

double gc_time_share_goal(void) {
    return 1 / (1.0 + gc_settings.time_ratio);
}

static size_t with_free_share(size_t needed, unsigned percent) {
    return percent < 100 ? needed * 100 / (100 - percent) : gc_settings.max_heap;
}

static size_t decide(size_t capacity, size_t wanted, const char *reason) {
    wanted =
        gc_clamp(gc_round_up(wanted, GC_GRAIN), gc_settings.initial_heap, gc_settings.max_heap);
    if (wanted != capacity)
        gc_note("Heap %s from %zuK to %zuK: %s", wanted > capacity ? "grows" : "shrinks",
                capacity >> 10, wanted >> 10, reason);
    if (wanted > capacity)
        misses = 0;
    return wanted;
}

static const char too_slow[] = "pauses take more time than GCTimeRatio allows";

size_t gc_size_heap(size_t capacity, size_t needed) {
    needed = gc_min(needed, gc_settings.max_heap);
    size_t least = with_free_share(needed, gc_settings.min_free_percent);
    size_t most = with_free_share(needed, gc_settings.max_free_percent);
    double share = gc_time_share(), goal = gc_time_share_goal();
    if (share > goal && capacity + capacity / 2 > least)
        return decide(capacity, capacity + capacity / 2, too_slow);
    if (capacity < least)
        return decide(capacity, least, "less is free than MinHeapFreeRatio asks");
    // Halving the heap doubles the share of time in pauses. If that passed the goal, the heap would
    // only grow again.
    if (capacity > most && share < goal / 2)
        return decide(capacity, forced ? most : gc_max(most, capacity / 2),
                      "more is free than MaxHeapFreeRatio allows");
    return capacity;
}

size_t gc_grow_heap(size_t capacity) {
    if (__builtin_popcount(misses) < MISSES_TO_GROW || gc_time_share() <= gc_time_share_goal())
        return capacity;
    return decide(capacity, capacity + capacity / 2, too_slow);
}
