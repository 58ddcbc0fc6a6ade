// The thread that runs a concurrent collector's cycle, when to begin one, and how to end it in
// time. A cycle is one collection beside the mutators, from its first phase to its last.
#ifndef GCLAB_CYCLE_H
#define GCLAB_CYCLE_H

#include "workers.h"

// A table of these ends with a zeroed row. Each has one of the three functions.
struct gc_cycle_phase {
    const char *name;
    // Does a little beside the mutators, and returns whether there is more. Pauses come in between.
    bool (*step)(void);
    // Runs as a pause. If it returns false, the cycle goes back to its first phase.
    bool (*pause)(void);
    // The cycle frees nothing until this phase is over, so mutators that allocate too fast during
    // it are made to wait: see Pacing, below.
    bool paces;
    // A `step` for -XX:ConcGCThreads workers at once, which share the tasks on their stacks. It
    // returns false once the worker has none. If the cycle is abandoned, they are dropped.
    bool (*shared_step)(struct gc_worker *worker);
    // Optional. If it says no when the phase's turn comes, the phase is left out.
    bool (*is_needed)(void);
};

// Starts the thread, which sleeps until a cycle begins.
void gc_cycle_start(const char *thread_name, const struct gc_cycle_phase table[]);

// Old space can take `room` more bytes. A cycle is begun in a pause, or by one running mutator at a
// time. It is abandoned in a pause, after which none of its functions is called again.
void gc_cycle_begin(size_t room);
void gc_cycle_abandon(void);
// For a collector each of whose pauses leaves work to do: begins a cycle with these phases, in
// place of any that is running. The phases keep their own state, so a `shared_step` leaves no
// task with its worker: see lending.h.
void gc_cycle_restart(const struct gc_cycle_phase table[]);

bool gc_cycle_is_running(void);
// The processor time that all cycles have taken so far, with their workers. Any thread may ask.
uint64_t gc_cycle_cpu_time(void);

// Waits until the cycle that is running now, if any, has ended or been abandoned. Safepoint.
void gc_cycle_await_end(struct gc_mutator *mutator);

// ---- When to begin

// Counts bytes that have been promoted to, or allocated in, old space.
void gc_cycle_count_growth(size_t bytes);

struct gc_occupancy {
    // Of old space, and how much more it can take before the collector is in trouble.
    size_t used, capacity, room;
    // A cycle is due at this percentage. If `adaptive`, that is so for the first one only; later
    // ones begin in time to end before the room is used up, going by the earlier ones.
    unsigned percent;
    bool adaptive;
};

// Never while one is running; always in the stress mode, and after gc_cycle_request.
bool gc_cycle_is_due(const struct gc_occupancy *occupancy);
// Has the next minor collection begin a cycle.
void gc_cycle_request(void);
// The same, for a request that `wants_cycle`, just before that minor collection. A cycle takes the
// survivors to be alive, so this has them all promoted.
void gc_cycle_request_thorough(void);

// ---- Pacing: short stalls, while the cycle catches up, are better than a full collection

// Whether this thread is to wait before it allocates `size` bytes, because old space is filling
// faster than the cycle is getting on. `coming` bytes are not counted yet, but are expected there.
// If so, `allocate` fails, and the second function, which is an `await_memory`, does the waiting.
bool gc_cycle_must_wait(size_t size, size_t coming);
bool gc_cycle_pace(struct gc_mutator *mutator, size_t size);

// ---- Breakpoints, for tests and experiments

// From now on the thread stops short of the phase with this name; null lets it run freely.
void gc_cycle_break_at(const char *phase);
// Waits until it has stopped there, or no cycle is running. Safepoint.
void gc_cycle_await(struct gc_mutator *mutator);

#endif
