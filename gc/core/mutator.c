// Mutators, their safepoints, and how the world is stopped.
//
// A mutator writes its `running` and then reads its `poll`; a thread that wants it to hold still
// writes its `poll` and then reads its `running`. All four are sequentially consistent, so at least
// one of the two sees the other, and going native takes no lock.
//
// That takes a fence, which costs more than the rest of a short native call. So a mutator that has
// paid for many leaves them out, and the next thread to stop it pays for one on its behalf.
#include <stdlib.h>
#include <string.h>

#include "safepoint.h"

struct world core_world = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                           .changed = PTHREAD_COND_INITIALIZER};
struct stop core_stop;

static pthread_cond_t resumed = PTHREAD_COND_INITIALIZER;
static atomic_bool is_stopped;
static _Thread_local struct gc_mutator *current;

struct gc_mutator *gc_current_mutator(void) {
    return current;
}

void *gc_mutator_data(struct gc_mutator *mutator) {
    return mutator_of(mutator)->data;
}

bool gc_mutator_is_running(struct gc_mutator *mutator) {
    return mutator_of(mutator)->running;
}

bool gc_world_is_stopped(void) {
    return is_stopped;
}

// ---- Safepoints

// A thread that sleeps may take far longer to get its processor back than it had to wait. So it
// spins first, for as long as a running mutator usually takes to arrive, or as a pause that only
// switches barriers takes to end.
enum { ARRIVAL_NS = 20000, SHORT_PAUSE_NS = 100000 };

static bool must_stop(const struct mutator *mutator) {
    return core_world.stopper && core_world.stopper != mutator;
}

static bool is_collector_thread(const struct mutator *mutator) {
    return !mutator->has_roots;
}

// Lets go of the lock meanwhile, and gives up at this time after the stop was asked for. So however
// many threads spin, they delay the stop by no more than that.
static void spin_while_running_is(const struct mutator *mutator, bool state, uint64_t limit_ns) {
    uint64_t end_ns = gc_settings.processors > 1 ? core_stop.requested_ns + limit_ns : 0;
    pthread_mutex_unlock(&core_world.lock);
    while (mutator->running == state && gc_now() < end_ns)
        continue;
    pthread_mutex_lock(&core_world.lock);
}

void core_update_poll(struct mutator *mutator) {
    mutator->fast.poll =
        mutator->keeps_polling || mutator->owed || must_stop(mutator) || core_is_dormant(mutator);
}

// Returns whether the mutator had been leaving its fences out.
static bool restore_fences(struct mutator *other) {
    if (!other->skips_fences || &other->fast == current)
        return false;
    other->skips_fences = false;
    return true;
}

void core_publish_poll(struct mutator *other) {
    if (restore_fences(other))
        gc_fence_all_threads();
}

void core_publish_polls(void) {
    bool needs_fence = false;
    for (size_t i = 0; i < core_world.awake_count; i++)
        needs_fence |= restore_fences(core_mutator_at(i));
    if (needs_fence)
        gc_fence_all_threads();
}

// The flag is read after the store, so whoever clears it later makes that store visible.
static inline void set_running(struct mutator *self, bool is_running) {
    // These cost about as much as one gc_fence_all_threads.
    enum { MOST_FENCES = 2000 };
    atomic_store_explicit(&self->running, is_running, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (self->skips_fences)
        return;
    self->running = is_running;
    if (++self->fences == MOST_FENCES) {
        self->fences = 0;
        self->skips_fences = gc_can_fence_all_threads();
    }
}

// The stopper makes a parked mutator running again, so that it gets a turn even if the next stop is
// asked for before it has woken.
void core_park(struct mutator *self) {
    self->parked = true;
    self->running = false;
    pthread_cond_broadcast(&core_world.changed);
    if (is_collector_thread(core_world.stopper))
        spin_while_running_is(self, false, SHORT_PAUSE_NS);
    while (self->parked)
        pthread_cond_wait(&resumed, &core_world.lock);
}

void core_yield(struct mutator *self) {
    core_rouse_self(self);
    if (must_stop(self))
        core_park(self);
    if (core_world.stopper != self)
        core_serve_self(self);
}

void gc_safepoint(struct gc_mutator *mutator) {
    GC_ASSERT(core_may_reach_safepoint(mutator_of(mutator)));
    pthread_mutex_lock(&core_world.lock);
    core_yield(mutator_of(mutator));
    core_update_poll(mutator_of(mutator));
    pthread_mutex_unlock(&core_world.lock);
    core_collect_if_wanted(mutator_of(mutator));
}

void gc_keep_polling(struct gc_mutator *mutator, bool keep) {
    pthread_mutex_lock(&core_world.lock);
    GC_ASSERT(core_controls(mutator_of(mutator)));
    mutator_of(mutator)->keeps_polling = keep;
    core_update_poll(mutator_of(mutator));
    pthread_mutex_unlock(&core_world.lock);
}

void gc_enter_native(struct gc_mutator *mutator) {
    GC_ASSERT(core_may_reach_safepoint(mutator_of(mutator)));
    set_running(mutator_of(mutator), false);
    if (GC_UNLIKELY(mutator->poll)) {
        pthread_mutex_lock(&core_world.lock);
        pthread_cond_broadcast(&core_world.changed);
        pthread_mutex_unlock(&core_world.lock);
    }
}

void gc_leave_native(struct gc_mutator *mutator) {
    GC_ASSERT(!mutator_of(mutator)->running, "gc_enter_native and gc_leave_native alternate");
    set_running(mutator_of(mutator), true);
    if (GC_UNLIKELY(mutator->poll))
        gc_safepoint(mutator);
}

// ---- Stopping the world

static void await_arrival(const struct mutator *other) {
    spin_while_running_is(other, true, ARRIVAL_NS);
    while (other->running)
        pthread_cond_wait(&core_world.changed, &core_world.lock);
}

static void stop_others(struct mutator *self) {
    core_world.stopper = self;
    core_stop = (struct stop){.requested_ns = gc_now()};
    for (size_t i = 0; i < core_world.awake_count; i++)
        core_update_poll(core_mutator_at(i));
    core_publish_polls();
    // One that is waiting for a handshake does not poll.
    pthread_cond_broadcast(&core_world.changed);
    for (size_t i = 0; i < core_world.awake_count; i++)
        if (core_mutator_at(i) != self && core_mutator_at(i)->running)
            await_arrival(core_mutator_at(i));
    core_stop.wait_ns = gc_now() - core_stop.requested_ns;
    is_stopped = true;
    core_serve_deferred();
}

bool core_try_stop_world(struct mutator *self) {
    GC_ASSERT(core_may_reach_safepoint(self));
    pthread_mutex_lock(&core_world.lock);
    GC_ASSERT(core_world.stopper != self, "pauses do not nest");
    bool first = !core_world.stopper;
    if (first)
        stop_others(self);
    else
        core_yield(self);
    pthread_mutex_unlock(&core_world.lock);
    return first;
}

void core_resume_world(void) {
    GC_ASSERT(is_stopped);
    pthread_mutex_lock(&core_world.lock);
    struct mutator *self = core_world.stopper;
    core_world.stopper = NULL;
    is_stopped = false;
    core_rouse_early_risers();
    for (size_t i = 0; i < core_world.awake_count; i++) {
        struct mutator *other = core_mutator_at(i);
        if (other->parked)
            other->running = true;
        other->parked = false;
        core_update_poll(other);
    }
    bool owes = self->owed;
    pthread_mutex_unlock(&core_world.lock);
    pthread_cond_broadcast(&resumed);
    if (owes) {
        pthread_mutex_lock(&core_world.lock);
        core_serve_self(self);
        pthread_mutex_unlock(&core_world.lock);
    }
}

void gc_with_world_stopped(struct gc_mutator *mutator, void (*operation)(void *context),
                           void *context) {
    while (!core_try_stop_world(mutator_of(mutator)))
        continue;
    operation(context);
    struct stop stop = core_stop;
    core_resume_world();
    core_report_stop(stop);
}

void core_for_each_awake_mutator(gc_mutator_operation *visit, void *context) {
    GC_ASSERT(is_stopped || core_mutator_count() == 0, "outside a pause, use a handshake");
    for (size_t i = 0; i < core_world.awake_count; i++)
        visit(&core_mutator_at(i)->fast, context);
}

void gc_for_each_mutator(gc_mutator_operation *visit, void *context) {
    pthread_mutex_lock(&core_world.lock);
    core_rouse_all();
    pthread_mutex_unlock(&core_world.lock);
    core_for_each_awake_mutator(visit, context);
}

// ---- Coming and going

static void place(struct mutator *mutator, size_t index) {
    mutator->index = index;
    core_world.mutators.base[index] = (uintptr_t)mutator;
}

void core_swap_mutators(size_t index, size_t other_index) {
    struct mutator *first = core_mutator_at(index);
    place(core_mutator_at(other_index), index);
    place(first, other_index);
}

static struct gc_mutator *attach(void *data, bool has_roots) {
    static uint32_t attached_count;
    GC_ASSERT(core_collector, "gc_start comes first");
    size_t size = gc_round_up(core_mutator_size(), 64);
    struct mutator *self = gc_checked(aligned_alloc(64, size));
    memset(self, 0, size);
    self->data = data;
    self->has_roots = has_roots;
    self->running = true;
    pthread_mutex_lock(&core_world.lock);
    while (core_world.stopper)
        pthread_cond_wait(&resumed, &core_world.lock);
    // Collector threads start when they will, and must not change the hashes that a program sees.
    attached_count += has_roots;
    self->hash_state = attached_count * 0x9e3779b9 | 1;
    core_apply_barriers(&self->fast, NULL);
    self->deferred_seen = core_world.deferred_count;
    gc_stack_push(&core_world.mutators, (uintptr_t)self);
    core_swap_mutators(core_mutator_count() - 1, core_world.awake_count++);
    pthread_mutex_unlock(&core_world.lock);
    current = &self->fast;
    return &self->fast;
}

struct gc_mutator *gc_mutator_attach(void *mutator_data) {
    return attach(mutator_data, true);
}

void gc_mutator_detach(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    GC_ASSERT(core_may_reach_safepoint(self));
    while (self->critical_depth > 0)
        gc_leave_critical(mutator);
    gc_flush_mutator(mutator, NULL);
    pthread_mutex_lock(&core_world.lock);
    // Its roots may be gone already, so a handshake must leave it alone. And it must not leave a
    // list that a stopper is walking.
    self->has_roots = false;
    self->is_leaving = true;
    while (core_world.stopper || self->owed)
        core_yield(self);
    core_swap_mutators(self->index, --core_world.awake_count);
    core_swap_mutators(self->index, core_mutator_count() - 1);
    core_world.mutators.top--;
    pthread_mutex_unlock(&core_world.lock);
    current = NULL;
    gc_stack_free(&self->pins);
    free(self);
}

void gc_describe_site(struct gc_mutator *mutator, char *text, size_t size) {
    text[0] = '\0';
    if (mutator_of(mutator)->has_roots && core_embedder.describe_site)
        core_embedder.describe_site(mutator_of(mutator)->data, text, size);
}

// ---- Collector threads

static void *run_collector_thread(void *run) {
    pthread_mutex_lock(&core_starting);
    pthread_mutex_unlock(&core_starting);
    struct gc_mutator *self = attach(NULL, false);
    ((void (*)(struct gc_mutator *))run)(self);
    gc_mutator_detach(self);
    return NULL;
}

void gc_start_thread(const char *name, void (*run)(struct gc_mutator *self)) {
    core_start_thread(name, run_collector_thread, (void *)run);
}
