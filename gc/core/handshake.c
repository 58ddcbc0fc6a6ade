// Handshakes: an operation for each of some mutators, with no more than that one held still.
//
// A mutator that owes an operation has its poll set. If it is running, it will run the operation
// itself. If not, the requester does, and the poll keeps the mutator from going on meanwhile.
// Whoever runs an operation is a running mutator, so no pause can begin in the middle of one.
#include "safepoint.h"

// A mutator that owes both goes through the deferred one first.
enum kind { DEFERRED, REQUESTED };

static struct handshake {
    gc_mutator_operation *operation;
    void *context;
    size_t outstanding;
    // The mutator that owes it, if it is for one only. That cannot leave until it has been served.
    struct mutator *only;
} handshakes[2];

// Requested handshakes take turns.
static bool has_requester;
// The mutator whose operation this thread is in.
static _Thread_local struct mutator *served;

bool core_may_reach_safepoint(const struct mutator *self) {
    return self->running && !served;
}

bool core_controls(const struct mutator *mutator) {
    return mutator == served || gc_world_is_stopped() ||
           (&mutator->fast == gc_current_mutator() && mutator->running);
}

static bool owes(const struct mutator *mutator, enum kind kind) {
    return mutator->owed & 1 << kind;
}

static void arm(struct mutator *mutator, enum kind kind) {
    mutator->owed |= 1 << kind;
    handshakes[kind].outstanding++;
    core_update_poll(mutator);
}

void core_arm_if_missed(struct mutator *mutator) {
    if (mutator->deferred_seen != core_world.deferred_count && mutator->has_roots)
        arm(mutator, DEFERRED);
    mutator->deferred_seen = core_world.deferred_count;
}

// The pause that defers a handshake passes the dormant mutators over.
static void arm_dormant_mutators(void) {
    static uint64_t armed_count;
    if (armed_count == core_world.deferred_count)
        return;
    armed_count = core_world.deferred_count;
    for (size_t i = core_world.awake_count; i < core_mutator_count(); i++)
        core_arm_if_missed(core_mutator_at(i));
}

// Runs the first operation that the mutator owes. A dormant one stays so.
static void serve(struct mutator *mutator) {
    bool is_dormant = core_is_dormant(mutator);
    if (is_dormant)
        core_catch_up(mutator);
    enum kind kind = owes(mutator, DEFERRED) ? DEFERRED : REQUESTED;
    struct handshake *handshake = &handshakes[kind];
    if (!mutator->is_leaving) {
        mutator->is_served = true;
        served = mutator;
        pthread_mutex_unlock(&core_world.lock);
        handshake->operation(&mutator->fast, handshake->context);
        if (is_dormant)
            gc_flush_mutator(&mutator->fast, NULL);
        pthread_mutex_lock(&core_world.lock);
        served = NULL;
        mutator->is_served = false;
    }
    mutator->owed &= ~(1 << kind);
    handshake->outstanding--;
    core_update_poll(mutator);
    // The requester looks at every mutator when it wakes, so it is not woken for each.
    if (handshake->outstanding == 0 || &mutator->fast != gc_current_mutator())
        pthread_cond_broadcast(&core_world.changed);
}

void core_serve_self(struct mutator *self) {
    while (self->owed) {
        if (self->is_served)
            pthread_cond_wait(&core_world.changed, &core_world.lock);
        else
            serve(self);
    }
}

void core_serve_deferred(void) {
    arm_dormant_mutators();
    for (size_t i = 0; handshakes[DEFERRED].outstanding > 0; i++)
        if (owes(core_mutator_at(i), DEFERRED))
            serve(core_mutator_at(i));
}

// ---- The requester's side. It lets pauses and other handshakes happen while it waits.

static void wait_or_yield(struct mutator *self) {
    if (core_world.stopper || self->owed)
        core_yield(self);
    else
        pthread_cond_wait(&core_world.changed, &core_world.lock);
}

// Runs the operation if the mutator owes it and is not running, and returns whether it has.
static bool serve_if_idle(struct mutator *self, struct mutator *other, enum kind kind) {
    if (!owes(other, kind) || other->is_served || other->running)
        return false;
    serve(other);
    core_yield(self);
    return true;
}

// Returns whether there were any. A mutator that leaves meanwhile is replaced by the last in the
// list, so going backwards misses none.
static bool serve_idle_mutators(struct mutator *self, enum kind kind) {
    if (handshakes[kind].only)
        return serve_if_idle(self, handshakes[kind].only, kind);
    bool served_any = false;
    for (size_t left = core_mutator_count(); left > 0;
         left = gc_min(left - 1, core_mutator_count()))
        served_any |= serve_if_idle(self, core_mutator_at(left - 1), kind);
    return served_any;
}

static void complete(struct mutator *self, enum kind kind) {
    while (handshakes[kind].outstanding > 0)
        if (!serve_idle_mutators(self, kind))
            wait_or_yield(self);
}

// The target may have left, so it is not touched before it has been found in the list.
static void arm_one(const struct gc_mutator *target) {
    for (size_t i = 0; i < core_mutator_count(); i++) {
        struct mutator *other = core_mutator_at(i);
        if (target != &other->fast)
            continue;
        arm(other, REQUESTED);
        handshakes[REQUESTED].only = other;
        core_publish_poll(other);
        return;
    }
}

static void arm_all(bool of_collector_too) {
    for (size_t i = 0; i < core_mutator_count(); i++)
        if (core_mutator_at(i)->has_roots || of_collector_too)
            arm(core_mutator_at(i), REQUESTED);
    core_publish_polls();
}

// A null target stands for all of the embedder's, and perhaps for the collector's threads too.
static void request(struct mutator *self, const struct gc_mutator *target, bool of_collector_too,
                    gc_mutator_operation *operation, void *context) {
    GC_ASSERT(core_may_reach_safepoint(self));
    GC_ASSERT(!gc_world_is_stopped(), "in a pause, use gc_for_each_mutator");
    pthread_mutex_lock(&core_world.lock);
    while (has_requester)
        wait_or_yield(self);
    has_requester = true;
    handshakes[REQUESTED] = (struct handshake){.operation = operation, .context = context};
    if (target)
        arm_one(target);
    else
        arm_all(of_collector_too);
    pthread_cond_broadcast(&core_world.changed);
    complete(self, REQUESTED);
    has_requester = false;
    pthread_cond_broadcast(&core_world.changed);
    pthread_mutex_unlock(&core_world.lock);
}

struct single {
    gc_mutator_operation *operation;
    void *context;
    bool has_run;
};

static void run_single(struct gc_mutator *mutator, void *context) {
    struct single *single = context;
    single->operation(mutator, single->context);
    single->has_run = true;
}

bool gc_handshake(struct gc_mutator *self, struct gc_mutator *target,
                  gc_mutator_operation *operation, void *context) {
    struct single single = {operation, context, false};
    if (target)
        request(mutator_of(self), target, false, run_single, &single);
    return single.has_run;
}

void gc_handshake_all(struct gc_mutator *self, gc_mutator_operation *operation, void *context) {
    request(mutator_of(self), NULL, false, operation, context);
}

void core_handshake_every_thread(struct mutator *self, gc_mutator_operation *operation) {
    request(self, NULL, true, operation, NULL);
}

void gc_handshake_defer(gc_mutator_operation *operation, void *context) {
    GC_ASSERT(gc_world_is_stopped());
    pthread_mutex_lock(&core_world.lock);
    core_serve_deferred();
    handshakes[DEFERRED] = (struct handshake){.operation = operation, .context = context};
    core_world.deferred_count++;
    for (size_t i = 0; i < core_world.awake_count; i++)
        core_arm_if_missed(core_mutator_at(i));
    pthread_mutex_unlock(&core_world.lock);
}

void gc_handshake_finish(struct gc_mutator *self) {
    GC_ASSERT(core_may_reach_safepoint(mutator_of(self)));
    pthread_mutex_lock(&core_world.lock);
    if (gc_world_is_stopped())
        core_serve_deferred();
    arm_dormant_mutators();
    complete(mutator_of(self), DEFERRED);
    pthread_mutex_unlock(&core_world.lock);
}
