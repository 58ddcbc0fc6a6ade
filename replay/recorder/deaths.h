// Finds the epoch in which each object became unreachable, without a trace of the heap in each.
//
// This is Merlin (Hertz, Blackburn, Moss, McKinley and Stefanović, 2002). An object is witnessed
// whenever it may be losing its last reference. Once it is known to be dead, it died in the latest
// epoch in which it, or a dead object that reaches it, was witnessed.
#ifndef REPLAY_DEATHS_H
#define REPLAY_DEATHS_H

#include "recorder/cells.h"

// The dates wait in a nameless file beside this one.
void deaths_start(const char *trace_path);
// Gives a new object its serial number, and witnesses it.
void deaths_add(gc_ref object);
uint64_t deaths_object_count(void);

// Notes that the object is reachable in the present epoch.
void deaths_witness(gc_ref object);
void deaths_next_epoch(void);
uint32_t deaths_epoch(void);

// Whether the witnesses take so much memory that it is time to collect.
bool deaths_are_overdue(void);
// Dates every object that has no mark. Its fields must be intact.
void deaths_settle(void);
// Writes the trace's deaths, once all are settled.
void deaths_write(void);

#endif
