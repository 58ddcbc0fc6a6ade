// When immix traces the whole heap, when it moves objects, and how many blocks it keeps for that.
#ifndef GCLAB_IMMIX_POLICY_H
#define GCLAB_IMMIX_POLICY_H

#include <gclab/lines.h>

// The plan for the next collection. It changes only in a pause.
extern struct policy_plan {
    bool full, moves_young;
    // The free blocks that mutators leave, beyond the headroom, for what it is expected to move.
    size_t copy_reserve;
} policy_plan;

// After the first sweep.
void policy_start(bool has_young_collections);

// These two make the next plan. `before` is what the previous sweep found.
void policy_after_young(const struct gc_lines_census *before, size_t allocated);
void policy_after_full(void);

#endif
