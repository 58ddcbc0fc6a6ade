// What the files of the core share with each other, and with no collector.
#ifndef GCLAB_CORE_H
#define GCLAB_CORE_H

#include <gclab/listener.h>
#include <pthread.h>

#pragma GCC visibility push(hidden)

// The collection work and the waiting that one allocation has met so far. They are reported
// together, as a stall if they take long.
struct delay {
    bool is_open;
    // Null until there has been any.
    const char *cause;
    uint64_t start_ns, end_ns, longest_ns, waited_ns;
};

struct mutator {
    struct gc_mutator fast;
    // False while it is native or parked at a safepoint. Only then does it count as stopped.
    // It has a word to itself, because a compiler may read the neighbours with one wide load.
    _Alignas(8) atomic_bool running;
    // See mutator.c.
    _Alignas(8) atomic_bool skips_fences;
    uint16_t fences;
    // The world's lock guards these. `owed` has a bit for each handshake that it has yet to finish.
    _Alignas(8) bool parked;
    bool has_roots, keeps_polling, is_served, is_leaving;
    uint8_t owed;
    uint32_t index;
    uint64_t deferred_seen;
    void *data;

    unsigned critical_depth;
    bool allocates_in_critical, allocates_tentatively;
    // Roots of the core's own: a long array that it is filling in, and the arrays that it has
    // pinned.
    gc_ref unfinished;
    struct gc_stack pins;

    // `buffer_end` is the true end of its buffer; the fast path's limit is the end of the zeroed
    // part. While a listener or the stress mode has to see each allocation, its cells are kept in
    // `hidden_cells`, where the fast path does not find them.
    char *buffer_end;
    gc_ref hidden_cells[GC_MAX_CELL_SIZE / GC_ALIGNMENT + 1];
    size_t buffer_size;
    uint64_t allocated_bytes;
    // What core_allocated_bytes has counted for it beyond those.
    ptrdiff_t prepaid_bytes;
    struct delay delay;

    uint32_t hash_state;

    const struct barrier_plan *barrier_plan;
    bool owes_after_store;
};

_Static_assert(sizeof(struct mutator) <= GC_MUTATOR_STATE_OFFSET, "the collector's state follows");

static inline struct mutator *mutator_of(struct gc_mutator *mutator) {
    return (struct mutator *)mutator;
}

// ---- start.c

extern const struct gc_collector *core_collector;
extern struct gc_embedder core_embedder;
// Held through gc_start, which collector threads wait out.
extern pthread_mutex_t core_starting;
// Makes gc_start fail with this error. At any later time it is fatal.
_Noreturn void core_refuse(const struct gc_error *error);

// ---- option_table.c

// The Name of -XX:+Name, -XX:-Name or -XX:Name=VALUE, with what follows it; empty for any other
// option.
const char *core_option_name(const char *option);
// The two halves of gc_take_option. The table may be null, and so is the row if there is none.
const struct gc_option *core_find_option(const struct gc_option table[], const char *option);
bool core_apply_option(const struct gc_option *row, const char *option, struct gc_error *error);

// ---- registry.c, options.c and settings.c

// Null past the last.
const struct gc_listener *core_listener_at(size_t index);
// Chooses the collector too.
bool core_parse_options(size_t count, const char *const options[], struct gc_error *error);
extern const struct gc_option core_shared_options[];
// Fills in what the options have left open.
bool core_settle_settings(struct gc_error *error);

// ---- slots.c

// Points gc_slots_within at the fastest form that the settings and the processor allow.
void core_choose_slot_test(void);

// ---- heap.c and space.c

// Side tables count in proportion to the heap's capacity.
size_t core_metadata_peak(void);
size_t core_used(void);
size_t core_capacity(void);

// ---- types.c and roots.c

extern _Atomic uint64_t core_whole_heap_traces;

struct gc_slot *core_owner_root_new(gc_ref owner);
// What a referent's slot, or a weak root if `reference` is GC_NULL, holds for the mutators. It
// keeps nothing alive.
gc_ref core_peek_weakly(gc_ref reference, const struct gc_slot *slot);

// ---- mutator.c

// Returns false, with the world running, if another thread stopped it first.
bool core_try_stop_world(struct mutator *self);
void core_resume_world(void);
// When the stop was asked for, how long it took, and how long critical regions had put it off.
extern struct stop { uint64_t requested_ns, wait_ns, critical_wait_ns; } core_stop;
// As gc_for_each_mutator, but it leaves the dormant ones out.
void core_for_each_awake_mutator(gc_mutator_operation *visit, void *context);

// ---- dormancy.c

// As a pause begins.
void core_flush_mutators(void);

// ---- handshake.c

// gc_handshake_all, with the collector's threads too.
void core_handshake_every_thread(struct mutator *self, gc_mutator_operation *operation);
// For assertions. It is running, and this thread is not inside a handshake's operation.
bool core_may_reach_safepoint(const struct mutator *self);
// This thread may use the mutator's state: it is its own, or is held still for it.
bool core_controls(const struct mutator *mutator);

// ---- pinning.c

// While the gate is closed, no mutator enters a critical region. Closing it waits until none is in
// one, and returns how long that took: `limit_ns` or more if it has given up, with the gate closed
// all the same.
#define CORE_NO_LIMIT (UINT64_MAX / 2)
uint64_t core_close_gate(struct mutator *self, uint64_t limit_ns);
void core_open_gate(void);

// ---- barriers.c and barrier_kinds.c

// Before the collector starts, when it has, and when the listeners have too.
void core_reset_barriers(void);
void core_add_descriptor_barriers(void);
void core_fix_barriers(void);
// With the collector's state and the barriers' buffers.
size_t core_mutator_size(void);
// Brings a mutator's flags up to date.
void core_apply_barriers(struct gc_mutator *mutator, void *context);

// ---- allocate.c

extern _Atomic uint64_t core_allocated_bytes;

// ---- collect.c

// Collects ever harder until the allocation succeeds. Returns false if another thread's pause came
// first, and nothing was done.
bool core_collect_for(struct mutator *self, struct gc_allocation *allocation,
                      struct gc_range *memory);

// ---- sizing.c

// `forced` says that the program or the stress mode asked for the pause, and not a full heap.
void core_sizing_pause_began(bool forced);
void core_sizing_pause_ended(void);

// ---- listeners.c

extern bool core_observes_allocations, core_observes_stores;
bool core_start_listeners(const struct gc_start_event *event, struct gc_error *error);
// The listeners that want events; null past the last.
extern const struct gc_listener *core_listeners[];
// Listeners' reports come one at a time. Returns false, without the lock, after the end.
bool core_lock_reports(void);
void core_unlock_reports(void);
void core_end_reports(const struct gc_end_event *event);

#define TELL_LISTENERS(member, ...)                                                                \
    for (const struct gc_listener **listener = core_listeners; *listener; listener++)              \
        if ((*listener)->member)                                                                   \
    (*listener)->member(__VA_ARGS__)

// ---- report.c

// Returns CLOCK_MONOTONIC at time zero.
uint64_t core_start_clock(void);
// A pause is opened and closed with the world stopped, timed, and reported once it runs again.
void core_pause_open(struct gc_pause_event *pause, const char *cause, uint64_t start_ns);
void core_pause_close(void);
void core_pause_time(struct gc_pause_event *pause);
void core_pause_report(const struct gc_pause_event *pause);
extern const char *_Atomic core_phase;
// The work that mutators have done for the collector since the latest complete collection.
extern _Atomic uint64_t core_mutator_work_ns;
// Reports the delay, and closes it.
void core_end_delay(struct delay *delay);
// Reports a stop that was no pause, once the world runs again.
void core_report_stop(struct stop stop);

// ---- statistics.c

void core_count_pause(const struct gc_pause_event *pause);

// ---- workers.c

// Adds to the `shared_ns` of the pause that this thread is running, if any.
void core_count_shared(uint64_t cpu_ns);
// The processor time so far of this thread and of the workers of pauses.
uint64_t core_pause_cpu_ns(void);
// Time that the pool's own threads have worked.
extern _Atomic uint64_t core_worker_cpu_ns;
// Time that others have worked in the concurrent jobs that this thread has run.
extern _Thread_local uint64_t core_helped_cpu_ns;
// A detached thread that takes no signals meant for the program.
void core_start_thread(const char *name, void *(*body)(void *argument), void *argument);

#pragma GCC visibility pop

#endif
