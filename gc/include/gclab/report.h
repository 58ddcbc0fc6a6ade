// What a collector tells the logs. The core times pauses and measures spaces by itself.
// gc.h has gc_now and gc_mutator_worked, which embedders need too. All names must be string
// constants.
#ifndef GCLAB_REPORT_H
#define GCLAB_REPORT_H

#include <time.h>

#include "gc.h"

// Any of the system's clocks, in nanoseconds.
uint64_t gc_read_clock(clockid_t clock);

// ---- Inside a pause, on the thread that runs it

enum gc_pause_scope { GC_PAUSE_YOUNG, GC_PAUSE_FULL, GC_PAUSE_OTHER };

// A pause is "Full" until it is named. The last name counts.
void gc_pause_name(enum gc_pause_scope scope, const char *kind);
void gc_pause_cause(const char *cause);
// How long ago the world was asked to stop.
uint64_t gc_pause_elapsed(void);
// The processor time that it has taken so far, with that of workers that have finished a job.
uint64_t gc_pause_cpu_time(void);
// Ends the current phase and starts the next. Phases of one name add up.
void gc_phase(const char *name);

// ---- Anywhere

// Adds to a counter, such as "promoted_bytes", of the next pause to end. On any thread but the one
// that runs the pause it takes a lock, so count a batch at a time.
void gc_count(const char *name, uint64_t amount);

// Logs a decision, under the number of the latest pause.
__attribute__((format(printf, 1, 2))) void gc_note(const char *format, ...);

// A phase that a collector thread runs beside the mutators, such as "Concurrent Mark". Its
// processor time includes that of gc_workers_run_concurrently.
struct gc_timer gc_concurrent_begin(const char *name);
void gc_concurrent_end(const struct gc_timer *timer);
// The same for a phase that several workers can share.
void gc_concurrent_end_shared(const struct gc_timer *timer);

#endif
