// The old space of cms, where objects stay put and sweeping leaves holes between them.
//
// The holes are on free lists. They all lie in the used part of gc_old, whose end is the frontier;
// the room beyond it is kept for last, because large objects need it.
#ifndef GCLAB_CMS_SPACE_H
#define GCLAB_CMS_SPACE_H

#include <gclab/generations.h>

// What the logs show. Its `used` leaves out the holes.
extern struct gc_space cms_old;

bool cms_space_start(struct gc_error *error);

// As gc_space_take. What is taken while marking is under way is marked at once.
struct gc_range cms_take(size_t size, size_t wanted);
// Where a minor collection promotes to. `cms_old.used` is right again after cms_end_promotion.
struct gc_destination cms_promotion(void);
void cms_end_promotion(void);

// In the pause that ends marking: from now on, what is not marked is free.
void cms_begin_sweep(void);
// Sweeps a little, clears those marks, and returns whether there is more. Thread-safe.
bool cms_sweep(struct gc_worker *worker);
// Logs what the sweep has found, once it is over.
bool cms_report_sweep(void);
// Adds that to the counters of the next pause.
void cms_count_sweep(void);

// Around a compaction, which leaves no holes.
void cms_forget_holes(void);
void cms_space_compacted(void);

bool cms_holds(gc_ref object);
void cms_survey(gc_survey_visitor *visit, void *context);

#endif
