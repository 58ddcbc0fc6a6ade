// Holds a thread at a trap while a rival changes the very cell that it was about to touch.
#ifndef GCLAB_CHECK_AMBUSH_H
#define GCLAB_CHECK_AMBUSH_H

#include "cells.h"

// Returns false if there can be no traps.
bool ambush_start(void);
// Sets the traps, and allows some more ambushes. Any thread may call it.
void ambush_renew(void);
// Ends them, and the rival's service.
void ambush_end(void);

// The rival's body. It is native between ambushes.
void ambush_serve(struct check_thread *self);
bool ambush_is_under_way(void);

// Says which cell this mutator is about to work on, for traps whose address does not tell.
void ambush_aim_at(uint32_t index);

// How many times the rival has done its work while a thread was held.
struct ambush_tally {
    unsigned of_mutator, of_collector, at_writes;
} ambush_tally(void);

#endif
