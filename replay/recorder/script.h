// The steps of the present epoch, and the names by which they refer to objects.
//
// An object gets a name when it is allocated or loaded, and loses it when the epoch ends, unless a
// stack holds it. Steps are written only then, when it is known which loads led to something and
// where each name is used last. So a replay holds no object longer than it needs to.
#ifndef REPLAY_SCRIPT_H
#define REPLAY_SCRIPT_H

#include "recorder/cells.h"
#include "recorder/encoder.h"

void script_start(void);

extern _Atomic uint32_t script_oldest_fresh_name;

// Whether a load that finds this object should name it. An old name would do, but would tie up a
// register since its last use, and steps that pick among many registers are slow to replay.
static inline bool script_wants_name(gc_ref object) {
    return atomic_load_explicit(&notes_of(object)->name, memory_order_relaxed) <
           atomic_load_explicit(&script_oldest_fresh_name, memory_order_relaxed);
}

// Names the object, which `step` (TRACE_NEW, TRACE_LOAD or TRACE_GET_ROOT) yields. `source` is
// the type, the name of the holder, or the root; `detail` the length, or the offset over four.
uint32_t script_define(gc_ref object, enum trace_step step, uint32_t source, uint32_t detail);
void script_store(uint32_t holder, uint32_t index, uint32_t value);
// `from` and `to` are the names of its arrays.
void script_copy(uint32_t from, uint32_t from_index, uint32_t to, uint32_t to_index,
                 uint32_t count);
// TRACE_SET_ROOT, TRACE_SET_WEAK_ROOT; or TRACE_FREE_ROOT or TRACE_FREE_OWNER, with a name of zero.
void script_change_root(enum trace_step step, uint32_t root, uint32_t name);
void script_linger(uint32_t reference_root, uint32_t queue_root, uint32_t name);

// Names run from 1. Past the last, this gives GC_NULL.
gc_ref script_object(uint32_t name);
// How many steps are waiting to be written.
size_t script_length(void);

// Keeps the name for the next epoch.
void script_hold(uint32_t name);
void script_end_epoch(void);
// Writes the steps in the middle of an epoch. All names stay.
void script_spill(void);

#endif
