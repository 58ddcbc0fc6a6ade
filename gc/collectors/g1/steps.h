// The steps that g1.c puts together.
#ifndef GCLAB_G1_STEPS_H
#define GCLAB_G1_STEPS_H

#include "policy.h"

// ---- evacuation.c

// Empties the young regions and the plan's old ones, and frees the humongous arrays that prove
// unreachable. A region whose objects do not all find room becomes old.
struct g1_outcome g1_evacuate(const struct g1_plan *plan);

// ---- marking.c

// In a pause, when Eden is empty.
void g1_take_snapshot(bool clear_soft);
// In the pause that ends marking: gives each old region its `live_bytes`, frees those that have
// none, and returns the sum.
size_t g1_count_live_bytes(void);

// Each pair is a phase: the first call is made in a pause, and the second until it returns false.
void g1_begin_rebuilding(bool needed);
bool g1_rebuild_remembered_sets(struct gc_worker *worker);
void g1_begin_clearing(void);
bool g1_clear_marks(void);

// ---- compaction.c

// Marks the whole heap and slides it together. Afterwards every region is old or free.
void g1_compact(bool clear_soft);

#endif
