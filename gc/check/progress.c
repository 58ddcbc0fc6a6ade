#include "progress.h"

#include <dirent.h>
#include <gclab/collector.h>
#include <gclab/listener.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Buffers that are given back make the heap's use fall too, but by less.
enum { SENTINELS = 256, LEAST_FALL = 256 * KB };

// Old objects, which are let go of one at a time.
static struct sentinel { struct gc_slot *strong, *weak; } sentinels[SENTINELS];
static unsigned dropped, complete_at_drop;

// Set before the collection in progress_start, whereas `step` is set after it.
static atomic_bool has_started;
static void (*_Atomic step)(void);
static struct progress progress;
static size_t peak_used;
// Two ways to count the cycles that have ended: by sentinels that were cleared, and by falls in the
// heap's use. A sweep lowers that for a long time, so a fall counts only once between two pauses.
static unsigned clearings, falls;
static bool has_fallen, has_thread;
// A concurrent phase has ended since the latest pause.
static atomic_bool has_worked;

static void note_use(size_t used) {
    if (used + LEAST_FALL <= peak_used && !has_fallen) {
        falls++;
        has_fallen = true;
    }
    peak_used = gc_max(peak_used, used);
}

static void note_collector_thread(struct gc_mutator *mutator, void *context) {
    (void)context;
    const struct gc_barrier_list *hooks = gc_describe()->hooks;
    if (gc_mutator_data(mutator))
        return;
    has_thread = true;
    if (hooks[GC_BEFORE_STORE].count || hooks[GC_ON_LOAD].count || hooks[GC_ON_WEAK_LOAD].count)
        progress.is_concurrent = true;
}

static void before_pause(const struct gc_pause_event *pause) {
    if (step)
        note_use(pause->used_before);
}

static void after_pause(const struct gc_pause_event *pause) {
    // A collector that works by handshakes may have no pause but the one in progress_start.
    if (has_started)
        gc_for_each_mutator(note_collector_thread, NULL);
    if (!step)
        return;
    progress.is_concurrent |= pause->scope == GC_PAUSE_OTHER || pause->effort == GC_EFFORT_NONE;
    progress.complete_collections += pause->effort >= GC_EFFORT_COMPLETE;
    bool is_earned = atomic_exchange(&has_worked, false) || !has_thread;
    if (pause->effort == GC_EFFORT_NONE ||
        (pause->effort == GC_EFFORT_ORDINARY && pause->scope == GC_PAUSE_OTHER && is_earned))
        note_use(pause->used_after);
    peak_used = pause->used_after;
    has_fallen = false;
    step();
}

static void after_phase(const struct gc_concurrent_event *event) {
    (void)event;
    has_worked = true;
    if (step)
        step();
}

static const struct gc_listener progress_listener = {
    .before_pause = before_pause, .after_pause = after_pause, .concurrent = after_phase};

GC_REGISTER_LISTENER(progress_listener)

void progress_start(struct check_thread *self, void (*on_step)(void)) {
    for (unsigned i = 0; i < SENTINELS; i++) {
        gc_ref node = check_new_node(self, i);
        sentinels[i] = (struct sentinel){gc_root_new(node), gc_weak_root_new(node)};
    }
    const struct gc_collector *collector = gc_current_collector();
    progress.is_concurrent = collector->cycle_is_running || collector->run_cycle;
    has_started = true;
    check_collect(self);
    step = on_step;
}

struct progress progress_so_far(void) {
    note_use(check_statistics().used);
    if (dropped < SENTINELS && (!dropped || gc_weak_root_is_cleared(sentinels[dropped - 1].weak))) {
        clearings += dropped && complete_at_drop == progress.complete_collections;
        complete_at_drop = progress.complete_collections;
        gc_root_free(sentinels[dropped++].strong);
    }
    progress.cycles = gc_max(clearings, falls);
    return progress;
}

static bool is_runnable(int thread) {
    char path[64], status[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const char *name_end = fgets(status, sizeof status, file) ? strrchr(status, ')') : NULL;
    fclose(file);
    return name_end && !strncmp(name_end, ") R", 3);
}

bool progress_others_are_busy(int one_thread, int other_thread) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    bool is_busy = false;
    for (struct dirent *entry = readdir(threads); entry && !is_busy; entry = readdir(threads)) {
        int thread = (int)strtol(entry->d_name, NULL, 10);
        is_busy = thread && thread != one_thread && thread != other_thread && is_runnable(thread);
    }
    closedir(threads);
    return is_busy;
}
