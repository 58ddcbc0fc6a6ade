// The decisions of g1: how large Eden may grow, which old regions a pause takes, and when to mark.
#ifndef GCLAB_G1_POLICY_H
#define GCLAB_G1_POLICY_H

#include "regions.h"

extern const struct gc_option g1_policy_options[];

void g1_policy_start(void);
// The time that the work of one pause is planned to take.
uint64_t g1_pause_budget_ns(void);

// ---- While mutators run

// Whether the next pause would still keep to its budget, and find room, if Eden grew further.
bool g1_eden_may_grow(void);
// Whether a humongous object can be taken without a pause first.
bool g1_humongous_may_skip_pause(size_t size);
// `waiting` bytes of old space are about to be taken.
bool g1_cycle_is_due(size_t waiting);
// What Eden, its survivors and the growth of old space have to share; and how much of that the next
// pause is expected to make old.
size_t g1_room(void);
size_t g1_expected_promotion(void);

// ---- Candidates: the old regions that mixed collections will take

// After marking: chooses them and starts their remembered sets. Returns whether there are any.
bool g1_choose_candidates(void);
// Once their sets are complete: puts them in order of profit, and lets mixed collections begin.
void g1_rank_candidates(void);
void g1_drop_candidates(void);

// ---- An evacuation pause

struct g1_plan {
    size_t survivor_limit;
    // The old regions to take.
    struct g1_region *const *old;
    size_t old_count, old_live_bytes;
    // For the cost model.
    size_t young_bytes, root_work;
    uint64_t start_ns, start_cpu_ns;
};

struct g1_plan g1_plan_evacuation(void);

struct g1_outcome {
    size_t copied_bytes;
    // The pause's processor time when the roots had been scanned.
    uint64_t roots_cpu_ns;
};

// Teaches the cost model what the pause took.
void g1_learn(const struct g1_plan *plan, const struct g1_outcome *outcome);
// Ends every pause.
void g1_size_eden(void);

#endif
