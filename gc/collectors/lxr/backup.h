// The backup trace, for dead cycles and stuck counts. It marks a snapshot beside the mutators,
// while pauses and decrements go on, and what is left without a mark loses its count.
#ifndef GCLAB_LXR_BACKUP_H
#define GCLAB_LXR_BACKUP_H

#include <gclab/collector.h>

void lxr_backup_start(void);

// ---- On the collector's thread. Each does a little, and returns whether there is more.

bool lxr_mark_some(struct gc_worker *worker);
// After the trace has ended, and before the next increments. A pause may finish it.
bool lxr_sweep_some_unmarked(void);

// ---- In a pause, after its increments

// The blocks that it chooses to evacuate hold `evacuation_room` bytes at most.
void lxr_begin_trace(bool clear_soft, size_t evacuation_room);
// Whether the marker has run out of work, but for what the barrier has logged since.
bool lxr_marker_is_idle(void);
// Returns false, and the trace goes on, if there is more to mark than fits in `budget_ns`.
bool lxr_end_trace(uint64_t budget_ns);
// Gives up a trace or its sweep, if there is one.
void lxr_abandon_trace(void);

// Whether the latest trace has found a counted object dead, and it is yet to be swept.
bool lxr_awaits_sweep(gc_ref object);
// What the sweep has freed since this was last called.
size_t lxr_take_swept_bytes(void);

#endif
