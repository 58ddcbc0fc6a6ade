// What the files of the core share with each other, and with no collector.
#ifndef GCLAB_CORE_H
#define GCLAB_CORE_H

#include <gclab/listener.h>
#include <pthread.h>
#include <sys/queue.h>

#pragma GCC visibility push(hidden)

struct mutator {
    struct gc_mutator fast;
    // RUNNING, plus CRITICAL for each critical region. Only at zero may the world count as stopped.
    _Atomic unsigned holds;
    bool parked, has_roots, keeps_polling;
    void *data;
    TAILQ_ENTRY(mutator) link;

    // While each allocation is observed, the fast path is shown neither of these.
    char *buffer_end;
    gc_ref hidden_cells[GC_MAX_CELL_SIZE / GC_ALIGNMENT + 1];
    size_t buffer_size;
    uint64_t allocated_bytes;

    uint32_t hash_state;

    const struct barrier_plan *barrier_plan;
    bool owes_after_store;
};

_Static_assert(sizeof(struct mutator) <= GC_MUTATOR_STATE_OFFSET, "the collector's state follows");

enum { RUNNING = 1, CRITICAL = 2 };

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

// ---- registry.c, options.c and settings.c

// Null past the last.
const struct gc_listener *core_listener_at(size_t index);
// Chooses the collector too.
bool core_parse_options(size_t count, const char *const options[], struct gc_error *error);
bool core_set_size(size_t *size, const char *option, const char *value, struct gc_error *error);
extern const struct gc_option core_shared_options[];
// Fills in what the options have left open.
bool core_settle_settings(struct gc_error *error);

// ---- heap.c and space.c

// Side tables count in proportion to the heap's capacity.
size_t core_metadata_peak(void);
size_t core_used(void);
size_t core_capacity(void);

// ---- types.c and roots.c

struct gc_slot *core_owner_root_new(gc_ref owner);

// ---- mutator.c

// Returns false, with the world running, if another thread stopped it first.
bool core_try_stop_world(struct mutator *self);
void core_stop_world(struct mutator *self);
void core_resume_world(void);
// When the stop was asked for, how long it took, and whether a critical region held it up.
extern struct stop {
    uint64_t requested_ns, wait_ns;
    bool waited_for_critical;
} core_stop;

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
// Gives the collector back the mutator's buffer, cells and logs.
void core_flush_mutator(struct gc_mutator *mutator, void *context);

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

// ---- statistics.c

void core_count_pause(const struct gc_pause_event *pause);

// ---- workers.c

// Time that the pool's own threads have worked.
extern _Atomic uint64_t core_worker_cpu_ns;
// A detached thread that takes no signals meant for the program.
void core_start_thread(const char *name, void *(*body)(void *argument), void *argument);

#pragma GCC visibility pop

#endif
