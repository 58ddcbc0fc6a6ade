// An object-logging barrier: the first store into an old object takes a bit from its header.
#include "barrier_nursery.h"

static void log_object(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                       gc_ref value) {
    (void)mutator, (void)slot, (void)value;
    atomic_fetch_and(&gc_header_of(object)->type_word, ~GC_WATCHED_BIT);
}

static void add_barrier(void) {
    gc_barrier_add((struct gc_barrier){.hook = GC_BEFORE_STORE,
                                       .tests = {gc_if_header(GC_OBJECT, GC_WATCHED_BIT)},
                                       .skips_null = true,
                                       .store = log_object});
}

static bool is_recorded(gc_ref object, const struct gc_slot *slot) {
    (void)slot;
    return !(gc_type_word(object) & GC_WATCHED_BIT);
}

// The nursery gives the bits back.
static void forget_all(void) {}
