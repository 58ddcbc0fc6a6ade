// The stages of a cycle, and the steps that lead from each to the next.
#ifndef GCLAB_SHENANDOAH_STAGES_H
#define GCLAB_SHENANDOAH_STAGES_H

#include "steps.h"

// A cycle goes through these in order. If nothing is to move, it neither evacuates nor updates.
extern _Atomic enum shen_stage {
    SHEN_IDLE,
    SHEN_RESETTING,
    SHEN_MARKING,
    SHEN_SETTLING_REFERENCES,
    SHEN_CHOOSING,
    SHEN_EVACUATING,
    SHEN_UPDATING,
    SHEN_RECYCLING,
} shen_stage;

// The cycle takes all generations; and it has condemned or promoted some region.
extern bool shen_is_global, shen_has_chosen;

// ---- stages.c, for mutators

void shen_begin_cycle_if_due(void);
// As the descriptor's `run_cycle`.
void shen_request_cycle(struct gc_mutator *mutator, const char *cause, bool waits);

// ---- The same file's phases, in order. cycle.h says what they return.

bool shen_reset(struct gc_worker *worker);
bool shen_init_mark(void);
bool shen_scan_remembered_set(struct gc_worker *worker);
bool shen_final_mark(void);
bool shen_clean_up(struct gc_worker *worker);
bool shen_choose(void);
bool shen_init_evacuation(void);
bool shen_final_roots(void);
bool shen_evacuate_regions(struct gc_worker *worker);
bool shen_init_update_refs(void);
bool shen_update_refs(struct gc_worker *worker);
bool shen_final_update_refs(void);
bool shen_recycle_regions(struct gc_worker *worker);
bool shen_size_heap(void);
bool shen_uncommit_regions(struct gc_worker *worker);

// ---- The pieces of those that a pause needs

// Begins a stage, and a sweep for it.
void shen_enter(enum shen_stage next);
void shen_plan_cycle(bool must_be_global);
shen_task shen_clear_marks, shen_free_if_empty;
void shen_begin_marking(void);
void shen_begin_evacuation(void);
shen_task *shen_updater(void);
void shen_end_cycle(bool was_requested);

// ---- degenerated.c

// Finishes the cycle, or runs a whole one if none is under way.
void shen_degenerate(void);
void shen_collect_fully(const struct gc_request *request);
// For a collection that no allocation is waiting for, as in the stress mode: takes the cycle to the
// next stage in which a barrier is on, and lets the mutators run there.
void shen_hasten(void);

// ---- checks.c

void shen_check_object(gc_ref object);

#endif
