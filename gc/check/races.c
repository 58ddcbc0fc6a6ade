// Drives a concurrent collector through whole cycles while threads work on the objects that it is
// marking and moving. One thread allocates and reads; the other is the rival of ambush.h.
#include <gclab/cycle.h>
#include <gclab/report.h>
#include <unistd.h>

#include "ambush.h"
#include "progress.h"
#include "scenarios.h"

enum { CYCLES = 16 };
// It ends sooner if cycles are slow, and gives up if none ends. A collector that is not concurrent
// gets a few collections.
enum { ENOUGH_SECONDS = 15, MOST_SECONDS = 30, MOST_HEAPS = 40, FEW_HEAPS = 3 };
enum { SECOND = 1000000000 };

// Each slice of allocation renews some cells among garbage, so that they lie where a collector will
// want to move them from. The first cells are left to grow old.
enum { SLICE = 64 * KB, RENEWALS = 32, LASTING_CELLS = CELL_COUNT / 4, LOOKS = 16 };
// A pause may have left many slots out of date, which the next allocations would heal.
enum { LOOKS_AFTER_PAUSE = 128 };
// Objects that live for a while, so that an old space fills up too.
enum { BALLAST = CELLS_FREE_ROOT, BALLAST_COUNT = 64, BALLAST_BYTES = 12 * KB };
// After each step of the collector's, allocation waits this long at most for it to get on. If the
// heap filled up first, the cycle would end in a complete collection.
enum { NAP_US = 200, PATIENCE = 1000, SLICES_BETWEEN_AMBUSHES = 16 };

static _Atomic int rival_thread, patience;
static atomic_bool is_concurrent;

static void on_step(void) {
    patience = PATIENCE;
    if (is_concurrent)
        ambush_renew();
}

static void use_cells(struct check_thread *self, unsigned looks) {
    for (unsigned i = 0; i < looks; i++) {
        uint32_t index = check_random(self, CELL_COUNT);
        ambush_aim_at(index);
        cells_look(self, index);
        gc_poll(self->mutator);
    }
    ambush_aim_at(NO_CELL);
    cells_change(self, check_random(self, CELL_COUNT));
    cells_verify(self, check_random(self, CELL_COUNT));
    ambush_aim_at(NO_CELL);
}

static bool collector_is_busy(void) {
    return ambush_is_under_way() || progress_others_are_busy(gettid(), rival_thread);
}

static void keep_collector_company(struct check_thread *self) {
    while (is_concurrent && collector_is_busy() && patience-- > 0) {
        use_cells(self, LOOKS / 4);
        gc_enter_native(self->mutator);
        usleep(NAP_US);
        gc_leave_native(self->mutator);
    }
}

// Stops short, and returns true, if there is a pause.
static bool allocate_slice(struct check_thread *self, unsigned slice) {
    uint64_t pauses = check_pause_count();
    gc_ref bytes = check_new_bytes(self, BALLAST_BYTES, slice);
    gc_store(self->mutator, self->roots[BALLAST], gc_element_offset(slice % BALLAST_COUNT), bytes);
    for (unsigned i = 0; i < RENEWALS && check_pause_count() == pauses; i++) {
        cells_renew(self, LASTING_CELLS + check_random(self, CELL_COUNT - LASTING_CELLS));
        check_churn(self, (SLICE - BALLAST_BYTES) / RENEWALS);
    }
    check_drain_pending(self);
    return check_pause_count() != pauses;
}

static bool is_over(struct progress progress, unsigned slices, uint64_t seconds) {
    size_t heaps = (size_t)slices * SLICE / check_statistics().max;
    if (!progress.is_concurrent)
        return heaps >= FEW_HEAPS;
    if (progress.cycles == 0)
        return heaps >= MOST_HEAPS || seconds >= MOST_SECONDS;
    return progress.cycles >= CYCLES || heaps >= MOST_HEAPS || seconds >= ENOUGH_SECONDS;
}

static void drive(struct check_thread *self) {
    ambush_aim_at(NO_CELL);
    self->roots[BALLAST] = check_new_refs(self, BALLAST_COUNT);
    uint64_t start_ns = gc_now();
    for (unsigned slice = 0;; slice++) {
        struct progress progress = progress_so_far();
        if (is_over(progress, slice, (gc_now() - start_ns) / SECOND))
            break;
        is_concurrent = progress.is_concurrent;
        bool awaits_first_cycle = is_concurrent && progress.cycles == 0;
        check_excuse_fragmentation(awaits_first_cycle ? CHECK_EXCUSE_NEVER
                                                      : CHECK_EXCUSE_IF_LIKELY);
        gc_cycle_request();
        bool has_paused = allocate_slice(self, slice);
        // The allocation at the end of a pause may have opened the heap.
        if (is_concurrent && (has_paused || slice % SLICES_BETWEEN_AMBUSHES == 0))
            ambush_renew();
        use_cells(self, has_paused ? LOOKS_AFTER_PAUSE : LOOKS);
        keep_collector_company(self);
    }
    ambush_end();
}

static void drive_or_lie_in_wait(struct check_thread *self) {
    cells_join(self);
    if (self->index == 0) {
        drive(self);
    } else {
        rival_thread = gettid();
        ambush_serve(self);
    }
    cells_leave(self);
}

static void report(struct progress progress, bool had_traps) {
    struct cells_tally cells = cells_tally();
    struct ambush_tally ambushes = ambush_tally();
    if (!progress.is_concurrent) {
        check_covered("no sign of a concurrent cycle, so no thread was held back");
        return;
    }
    check_covered("%u concurrent cycles ended, beside %u complete collections", progress.cycles,
                  progress.complete_collections);
    check_covered("%ju rounds of stores, exchanges and hashes, %ju of them on an object that had "
                  "moved",
                  (uintmax_t)cells.changes, (uintmax_t)cells.changes_after_moves);
    if (had_traps)
        check_covered("another thread cut in on a mutator %u times and on the collector %u times, "
                      "%u of them just before a write",
                      ambushes.of_mutator, ambushes.of_collector, ambushes.at_writes);
    else
        check_covered(
            "no thread was held back, because the collector or a sanitizer handles page faults");
}

void check_races(struct check_thread *self) {
    cells_make(self);
    progress_start(self, on_step);
    bool has_traps = ambush_start();
    check_in_threads(self, 2, drive_or_lie_in_wait, NULL);
    struct progress progress = progress_so_far();
    cells_join(self);
    for (uint32_t index = 0; index < CELL_COUNT; index++)
        cells_verify(self, index);
    CHECK(!progress.is_concurrent || progress.cycles > 0,
          "a concurrent collector completes a cycle",
          "none freed memory, though the program let it take its time; %u complete collections did",
          progress.complete_collections);
    report(progress, has_traps);
}
