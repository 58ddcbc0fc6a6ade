// Shenandoah (Flood, Kennke, Dinn, Haley and Westrelin, PPPJ 2016), with the load-reference barrier
// that HotSpot has had since JDK 13.
//
// A cycle marks a snapshot of the heap, evacuates the regions with the most garbage, and updates
// the references to what has moved, all beside the mutators. Its pauses do little more than switch
// barriers; even the roots are left until after them. Mutators that outrun a cycle are paced. If
// the heap fills up all the same, a pause finishes the cycle, which is then degenerated; and if
// that frees too little, a full collection slides the heap together.
//
// In the generational mode most cycles take only the young regions, and the cards as roots.
//
// Invariant: once objects move, a mutator holds neither an old copy nor a condemned object whose
// place is not settled. So nobody writes to an object while it is being copied.
#include <gclab/cycle.h>
#include <gclab/references.h>
#include <gclab/snapshot.h>
#include <gclab/verify.h>

#include "policy.h"
#include "stages.h"

// ---- The cycle

// A phase is left out if its stage is over: a pause has done the work, or marking has to go on.
static bool is_resetting(void) {
    return shen_stage == SHEN_RESETTING;
}

static bool is_marking(void) {
    return shen_stage == SHEN_MARKING;
}

static bool is_marking_young(void) {
    return shen_stage == SHEN_MARKING && !shen_is_global;
}

static bool is_settling(void) {
    return shen_stage == SHEN_SETTLING_REFERENCES;
}

static bool will_move(void) {
    return shen_stage == SHEN_CHOOSING && shen_has_chosen;
}

static bool will_not_move(void) {
    return shen_stage == SHEN_CHOOSING;
}

static bool is_moving(void) {
    return shen_stage == SHEN_EVACUATING || shen_stage == SHEN_UPDATING;
}

static const struct gc_cycle_phase cycle[] = {
    {"Concurrent reset", .shared_step = shen_reset, .is_needed = is_resetting},
    {"Init Mark", .pause = shen_init_mark, .is_needed = is_resetting},
    {"Concurrent marking roots", .step = gc_snapshot_scan_roots, .is_needed = is_marking},
    {"Concurrent remembered set scanning", .shared_step = shen_scan_remembered_set,
     .is_needed = is_marking_young},
    {"Concurrent marking", .shared_step = gc_snapshot_mark_shared, .is_needed = is_marking},
    {"Concurrent precleaning", .shared_step = gc_snapshot_preclean_shared, .is_needed = is_marking},
    {"Final Mark", .pause = shen_final_mark, .is_needed = is_marking},
    {"Concurrent weak references", .step = gc_references_step, .is_needed = is_settling},
    {"Concurrent cleanup", .shared_step = shen_clean_up, .is_needed = is_settling},
    {"Concurrent collection set choice", .step = shen_choose, .is_needed = is_settling},
    {"Init Evacuation", .pause = shen_init_evacuation, .is_needed = will_move},
    {"Final Roots", .pause = shen_final_roots, .is_needed = will_not_move},
    {"Concurrent thread roots", .step = shen_heal_thread_roots, .is_needed = is_moving},
    {"Concurrent roots", .step = shen_heal_other_roots, .is_needed = is_moving},
    {"Concurrent evacuation", .shared_step = shen_evacuate_regions, .is_needed = is_moving},
    {"Concurrent Init Update Refs", .step = shen_init_update_refs, .is_needed = is_moving},
    {"Concurrent update references", .shared_step = shen_update_refs, .is_needed = is_moving},
    {"Final Update Refs", .pause = shen_final_update_refs, .is_needed = is_moving},
    {"Concurrent recycling", .shared_step = shen_recycle_regions},
    {"Concurrent sizing", .step = shen_size_heap},
    {"Concurrent uncommit", .shared_step = shen_uncommit_regions},
    {0},
};

// ---- The descriptor's operations

static enum gc_effort collect(const struct gc_request *request) {
    bool is_hopeless = request->size > 0 && shen_stage == SHEN_IDLE && shen_is_critical();
    if (request->effort >= GC_EFFORT_COMPLETE || is_hopeless) {
        shen_collect_fully(request);
        return gc_max(request->effort, GC_EFFORT_COMPLETE);
    }
    if (request->size == 0)
        shen_hasten();
    else if (shen_has_room_for(request->size))
        gc_pause_name(GC_PAUSE_OTHER, "Retry Allocation");
    else
        shen_degenerate();
    return GC_EFFORT_ORDINARY;
}

static void run_cycle(struct gc_mutator *mutator, const char *cause, bool waits) {
    if (waits && !shen_explicit_is_concurrent)
        gc_collect_with_effort(mutator, GC_EFFORT_COMPLETE, cause);
    else
        shen_request_cycle(mutator, cause, waits);
}

static struct gc_range allocate(struct gc_mutator *mutator,
                                const struct gc_allocation *allocation) {
    (void)mutator;
    size_t wanted = shen_ration(allocation);
    if (!allocation->after && !allocation->is_last_chance) {
        shen_begin_cycle_if_due();
        if (shen_must_wait(wanted))
            return (struct gc_range){0};
    }
    struct gc_range room = shen_take(SHEN_NEW_OBJECTS, allocation->size, wanted);
    if (!room.start && (allocation->after >= GC_EFFORT_COMPLETE || allocation->is_last_chance)) {
        shen_set_reserve(0);
        room = shen_take(SHEN_NEW_OBJECTS, allocation->size, wanted);
    }
    shen_count_allocation(gc_range_size(room));
    return room;
}

static void retire_buffer(struct gc_mutator *mutator, struct gc_range unused) {
    (void)mutator;
    shen_give_back(unused);
}

// ---- Starting

static void remember_link(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    (void)worker;
    shen_remember(slot, value);
}

static bool start(struct gc_error *error) {
    if (!shen_regions_start(error))
        return false;
    gc_allow_dormancy();
    gc_compaction_start();
    gc_snapshot_start_with((struct gc_snapshot_mode){.stores = GC_SNAPSHOT_ALL_STORES,
                                                     .remember = remember_link,
                                                     .has_short_pauses = true,
                                                     .allocates_apart = true});
    shen_evacuation_start();
    if (shen_is_generational)
        shen_cards_start();
    shen_policy_start();
    gc_check_add((struct gc_check){.object = shen_check_object});
    gc_cycle_start("Shenandoah", cycle);
    return true;
}

static const struct gc_collector shenandoah = {
    .name = "shenandoah",
    .summary = "Concurrent marking, evacuation and updating behind a load barrier",
    .selector = "UseShenandoahGC",
    .options = shen_options,
    .pins = true,
    .mutator_state_size = sizeof(struct shen_buffers),
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .retire_buffer = retire_buffer,
    .flush = shen_flush_buffers,
    .await_memory = shen_wait,
    .survey = shen_survey,
    .holds = shen_holds,
    .run_cycle = run_cycle,
};

GC_REGISTER_COLLECTOR(shenandoah)
