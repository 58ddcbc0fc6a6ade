// Mutators, and how the world is stopped.
//
// A mutator writes its `holds` and then reads its `poll`; the thread that stops the world writes
// each `poll` and then reads each `holds`. All four are sequentially consistent, so at least one of
// the two sees the other, and going native takes no lock.
#include <stdlib.h>
#include <string.h>

#include "core.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER, resumed = PTHREAD_COND_INITIALIZER;
// The list does not change while there is a `stopper`.
static TAILQ_HEAD(, mutator) mutators = TAILQ_HEAD_INITIALIZER(mutators);
static struct mutator *stopper;
static uint32_t attached_count;

struct stop core_stop;

static unsigned own_holds(const struct mutator *self) {
    return atomic_load_explicit(&self->holds, memory_order_relaxed);
}

// With the lock. The stopper makes a parked mutator running again, so that it gets a turn even if
// the next stop is asked for before it has woken.
static void park(struct mutator *self) {
    self->parked = true;
    self->holds = 0;
    pthread_cond_signal(&arrived);
    while (self->parked)
        pthread_cond_wait(&resumed, &lock);
}

void gc_safepoint(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    if (own_holds(self) >= CRITICAL)
        return;
    pthread_mutex_lock(&lock);
    if (stopper && stopper != self)
        park(self);
    pthread_mutex_unlock(&lock);
}

void gc_keep_polling(struct gc_mutator *mutator, bool keep) {
    pthread_mutex_lock(&lock);
    mutator_of(mutator)->keeps_polling = keep;
    mutator->poll = keep || (stopper && stopper != mutator_of(mutator));
    pthread_mutex_unlock(&lock);
}

void gc_enter_native(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    self->holds = own_holds(self) & ~RUNNING;
    if (GC_UNLIKELY(mutator->poll)) {
        pthread_mutex_lock(&lock);
        pthread_cond_signal(&arrived);
        pthread_mutex_unlock(&lock);
    }
}

void gc_leave_native(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    self->holds = own_holds(self) | RUNNING;
    if (GC_UNLIKELY(mutator->poll))
        gc_safepoint(mutator);
}

void gc_enter_critical(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    gc_poll(mutator);
    atomic_store_explicit(&self->holds, own_holds(self) + CRITICAL, memory_order_relaxed);
}

void gc_leave_critical(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    atomic_store_explicit(&self->holds, own_holds(self) - CRITICAL, memory_order_relaxed);
}

// ---- Stopping the world

// A mutator that has a processor arrives in less time than it takes to sleep and be woken.
static void spin_for(const struct mutator *other) {
    enum { SPIN_NS = 10000 };
    pthread_mutex_unlock(&lock);
    while (other->holds && gc_now() < core_stop.requested_ns + SPIN_NS)
        continue;
    pthread_mutex_lock(&lock);
}

// With the lock.
static void stop_others(struct mutator *self) {
    stopper = self;
    core_stop = (struct stop){.requested_ns = gc_now()};
    struct mutator *other;
    TAILQ_FOREACH(other, &mutators, link)
        other->fast.poll = other != self;
    TAILQ_FOREACH(other, &mutators, link) {
        if (other != self && other->holds)
            spin_for(other);
        for (unsigned holds; other != self && (holds = other->holds);) {
            core_stop.waited_for_critical |= holds >= CRITICAL;
            pthread_cond_wait(&arrived, &lock);
        }
    }
    core_stop.wait_ns = gc_now() - core_stop.requested_ns;
}

bool core_try_stop_world(struct mutator *self) {
    if (own_holds(self) >= CRITICAL)
        gc_fatal("a mutator in a critical region cannot stop the world");
    pthread_mutex_lock(&lock);
    bool first = !stopper;
    if (first)
        stop_others(self);
    else
        park(self);
    pthread_mutex_unlock(&lock);
    return first;
}

void core_stop_world(struct mutator *self) {
    while (!core_try_stop_world(self))
        continue;
}

void core_resume_world(void) {
    pthread_mutex_lock(&lock);
    struct mutator *other;
    TAILQ_FOREACH(other, &mutators, link) {
        if (other->parked)
            other->holds = RUNNING;
        other->parked = false;
        other->fast.poll = other->keeps_polling;
    }
    stopper = NULL;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&resumed);
}

void gc_with_world_stopped(struct gc_mutator *mutator, void (*operation)(void *context),
                           void *context) {
    core_stop_world(mutator_of(mutator));
    operation(context);
    core_resume_world();
}

void gc_for_each_mutator(void (*visit)(struct gc_mutator *mutator, void *context), void *context) {
    struct mutator *mutator;
    TAILQ_FOREACH(mutator, &mutators, link)
        visit(&mutator->fast, context);
}

// ---- Coming and going

static struct gc_mutator *attach(void *data, bool has_roots) {
    size_t size = gc_round_up(core_mutator_size(), 64);
    struct mutator *self = gc_checked(aligned_alloc(64, size));
    memset(self, 0, size);
    self->data = data;
    self->has_roots = has_roots;
    self->holds = RUNNING;
    pthread_mutex_lock(&lock);
    while (stopper)
        pthread_cond_wait(&resumed, &lock);
    // Collector threads start when they will, and must not change the hashes that a program sees.
    self->hash_state = (attached_count += has_roots) * 0x9e3779b9 | 1;
    core_apply_barriers(&self->fast, NULL);
    TAILQ_INSERT_TAIL(&mutators, self, link);
    pthread_mutex_unlock(&lock);
    return &self->fast;
}

struct gc_mutator *gc_mutator_attach(void *mutator_data) {
    return attach(mutator_data, true);
}

void gc_mutator_detach(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    core_flush_mutator(mutator, NULL);
    // Its roots may be gone already, and it must not leave a list that a stopper is walking.
    self->has_roots = false;
    pthread_mutex_lock(&lock);
    while (stopper)
        park(self);
    TAILQ_REMOVE(&mutators, self, link);
    pthread_mutex_unlock(&lock);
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
