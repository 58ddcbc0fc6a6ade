// The list of mutators, which stopping the world (mutator.c), handshakes (handshake.c) and dormancy
// (dormancy.c) share.
#ifndef GCLAB_SAFEPOINT_H
#define GCLAB_SAFEPOINT_H

#include "core.h"

#pragma GCC visibility push(hidden)

extern struct world {
    pthread_mutex_t lock;
    // A mutator has stopped running or has been served, or there is a new request.
    pthread_cond_t changed;
    // While there is a `stopper`, no other thread changes the list.
    struct gc_stack mutators;
    // So many come first, and the rest are dormant.
    size_t awake_count;
    struct mutator *stopper;
    // How many handshakes pauses have deferred.
    uint64_t deferred_count;
} core_world;

// With the lock, or with the world stopped.
static inline size_t core_mutator_count(void) {
    return gc_stack_size(&core_world.mutators);
}

static inline struct mutator *core_mutator_at(size_t index) {
    return (struct mutator *)core_world.mutators.base[index];
}

static inline bool core_is_dormant(const struct mutator *mutator) {
    return mutator->index >= core_world.awake_count;
}

// At a poll: runs the collection that gc_collect_at_next_poll has asked for, if there is one.
void core_collect_if_wanted(struct mutator *self);

// The rest is called with the lock.

void core_swap_mutators(size_t index, size_t other_index);
void core_update_poll(struct mutator *mutator);
// One of these comes between setting the polls of others and reading their `running`.
void core_publish_poll(struct mutator *other);
void core_publish_polls(void);
// Gives a dormant mutator the barriers, and the deferred handshake, that pauses have left it
// without.
void core_catch_up(struct mutator *mutator);
void core_arm_if_missed(struct mutator *mutator);
// For the stopper: these end the dormancy of those that have woken during its pause, and of all.
void core_rouse_early_risers(void);
void core_rouse_all(void);

// These may let go of the lock for a while.

void core_park(struct mutator *self);
void core_rouse_self(struct mutator *self);
// A safepoint: sits out another thread's pause, and then goes through the handshakes that it owes.
void core_yield(struct mutator *self);
void core_serve_self(struct mutator *self);
// With the world stopped: completes what the previous pause has deferred.
void core_serve_deferred(void);

#pragma GCC visibility pop

#endif
