#include "stages.h"

#include <gclab/cycle.h>
#include <gclab/snapshot.h>
#include <pthread.h>

#include "policy.h"

// If the barrier has logged more than Final Mark can trace in this time, marking goes on.
enum { FINAL_MARK_BUDGET_NS = 100000 };

_Atomic enum shen_stage shen_stage;
bool shen_is_global, shen_has_chosen;

// The program has asked for the cycle.
static bool is_requested;
// What it has found in regions with nothing alive.
static _Atomic size_t immediate_garbage;

// Explicit requests for a global cycle: how many have been made, how many of them before the latest
// global snapshot, and how many before that of a cycle that has ended.
static _Atomic uint64_t requests, requests_in_hand, requests_served;
static const char *_Atomic request_cause;

static unsigned generations(void) {
    return shen_is_global ? SHEN_YOUNG | SHEN_OLD : SHEN_YOUNG;
}

void shen_enter(enum shen_stage next) {
    shen_sweep_begin();
    shen_stage = next;
}

// ---- Beginning and ending

void shen_plan_cycle(bool must_be_global) {
    is_requested = requests > requests_served;
    bool has_lost_old_marks = shen_stage != SHEN_IDLE && shen_is_global;
    shen_is_global = must_be_global || is_requested || has_lost_old_marks ||
                     !shen_is_generational || shen_old_is_due();
    shen_note_cycle_began();
    shen_pacer_begin(shen_is_global);
    shen_enter(SHEN_RESETTING);
}

static void begin_cycle_unless_running(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!gc_cycle_is_running()) {
        shen_plan_cycle(false);
        gc_cycle_begin(shen_available_bytes());
    }
    pthread_mutex_unlock(&lock);
}

void shen_begin_cycle_if_due(void) {
    if (!gc_cycle_is_running() && (requests > requests_served || shen_cycle_is_due()))
        begin_cycle_unless_running();
}

void shen_request_cycle(struct gc_mutator *mutator, const char *cause, bool waits) {
    request_cause = cause;
    uint64_t request = ++requests;
    begin_cycle_unless_running();
    while (waits && requests_served < request) {
        begin_cycle_unless_running();
        gc_cycle_await_end(mutator);
    }
}

void shen_end_cycle(bool was_requested) {
    shen_note_cycle_ended(shen_is_global, was_requested || is_requested);
    shen_pacer_end();
    requests_served = requests_in_hand;
    shen_enter(SHEN_IDLE);
}

// ---- Marking

bool shen_clear_marks(struct shen_region *region, struct gc_worker *worker) {
    (void)worker;
    if (shen_is(region, generations()))
        gc_marks_clear((struct gc_range){region->start, region->start + shen_region_size});
    return false;
}

bool shen_reset(struct gc_worker *worker) {
    return shen_sweep_step(worker, shen_clear_marks);
}

void shen_begin_marking(void) {
    if (shen_is_global)
        requests_in_hand = requests;
    immediate_garbage = 0;
    shen_begin_snapshot(generations());
    shen_enter(SHEN_MARKING);
}

bool shen_init_mark(void) {
    const char *scope = !shen_is_generational ? "" : shen_is_global ? "Global" : "Young";
    gc_pause_cause(is_requested ? request_cause : scope);
    shen_begin_marking();
    if (shen_is_global)
        gc_snapshot_take(gc_heap, shen_should_clear_soft());
    else
        gc_snapshot_take_young(gc_heap, shen_should_clear_soft());
    return true;
}

static void shade_remembered(struct gc_slot *slot, void *worker) {
    gc_snapshot_keep(((struct gc_worker *)worker)->mutator, slot, 1);
}

static bool shade_from_cards(struct shen_region *region, struct gc_worker *worker) {
    return shen_scan_cards(region, shade_remembered, worker);
}

bool shen_scan_remembered_set(struct gc_worker *worker) {
    return shen_sweep_step(worker, shade_from_cards);
}

bool shen_final_mark(void) {
    if (!gc_snapshot_finish(FINAL_MARK_BUDGET_NS))
        return false;
    shen_enter(SHEN_SETTLING_REFERENCES);
    return true;
}

// ---- Choosing what to move

bool shen_free_if_empty(struct shen_region *region, struct gc_worker *worker) {
    (void)worker;
    if (!shen_is_in_snapshot(region))
        return false;
    struct gc_range extent = shen_extent(region);
    if (shen_is(region, SHEN_HUMONGOUS))
        region->live_bytes = gc_is_marked(gc_ref_at(extent.start)) ? gc_range_size(extent) : 0;
    else
        region->live_bytes = gc_marked_bytes(extent);
    if (region->live_bytes == 0) {
        immediate_garbage += gc_range_size(extent);
        shen_free(region);
    }
    return false;
}

bool shen_clean_up(struct gc_worker *worker) {
    return shen_sweep_step(worker, shen_free_if_empty);
}

// A young region that is too full to be evacuated grows older where it is.
static void age_regions(void) {
    size_t promoted = 0;
    SHEN_EACH_REGION(region) {
        if (!shen_is_in_snapshot(region) || shen_is(region, SHEN_OLD))
            continue;
        promoted += shen_is(region, SHEN_SURVIVOR) ? region->live_bytes : 0;
        if (shen_is(region, SHEN_CONDEMNED))
            continue;
        if (shen_is(region, SHEN_SURVIVOR))
            shen_promote(region);
        else
            *shen_flags_at(region->start) |= SHEN_SURVIVOR;
    }
    gc_count("promoted_bytes", promoted);
}

bool shen_choose(void) {
    shen_has_chosen = shen_choose_collection_set(immediate_garbage, is_requested) > 0;
    if (shen_is_generational) {
        age_regions();
        shen_has_chosen = true;
    }
    shen_enter(SHEN_CHOOSING);
    return false;
}

static void spare_pinned(gc_ref array, void *context) {
    (void)context;
    *shen_flags_at(gc_address(array)) &= ~SHEN_CONDEMNED;
}

// ---- Moving

void shen_begin_evacuation(void) {
    gc_for_each_pinned(spare_pinned, NULL);
    shen_end_marking_in_advance();
    shen_stage = SHEN_EVACUATING;
}

bool shen_init_evacuation(void) {
    shen_begin_evacuation();
    shen_enter_barrier();
    return true;
}

bool shen_final_roots(void) {
    shen_end_marking_in_advance();
    shen_stage = SHEN_RECYCLING;
    return true;
}

bool shen_evacuate_regions(struct gc_worker *worker) {
    return shen_sweep_step(worker, shen_evacuate);
}

static void flush_copies(struct gc_mutator *mutator, void *context) {
    (void)context;
    shen_flush_buffers(mutator);
}

// After the handshake no mutator is still making a copy, so all regions can be walked.
bool shen_init_update_refs(void) {
    shen_flush_worker_buffers();
    shen_set_reserve(0);
    shen_enter(SHEN_UPDATING);
    gc_handshake_all(gc_current_mutator(), flush_copies, NULL);
    return false;
}

shen_task *shen_updater(void) {
    return shen_is_global ? shen_update_all : shen_update_young;
}

bool shen_update_refs(struct gc_worker *worker) {
    return shen_sweep_step(worker, shen_updater());
}

bool shen_final_update_refs(void) {
    shen_leave_barrier();
    shen_enter(SHEN_RECYCLING);
    return true;
}

// ---- Afterwards

bool shen_recycle_regions(struct gc_worker *worker) {
    return shen_sweep_step(worker, shen_recycle);
}

bool shen_uncommit_regions(struct gc_worker *worker) {
    return shen_sweep_step(worker, shen_uncommit);
}

bool shen_size_heap(void) {
    shen_end_cycle(false);
    return false;
}
