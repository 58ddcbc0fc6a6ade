// What a barrier costs, by the method of Yang, Blackburn, Frampton and Hosking (2012): run it on a
// collector that does not need it, so that nothing else differs, and compare the mutator's time.
//
// The collector is `markcompact`. What survived its latest collection counts as old, and the rest
// as young, so the barriers take their slow paths as in a generational heap. What they record is
// thrown away.
#include <gclab/listener.h>
#include <string.h>

static const char *barrier_name = "none";
static const struct gc_collector *base;
static struct gc_bounds young, being_moved;

static void discard(struct gc_mutator *mutator, char *const entries[], size_t count) {
    (void)mutator, (void)entries, (void)count;
}

// Logs an old object at the first store into it.
static void log_object(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                       gc_ref value) {
    (void)slot, (void)value;
    atomic_fetch_and(&gc_header_of(object)->type_word, ~GC_WATCHED_BIT);
    struct gc_barrier_buffer *log = gc_mutator_state(mutator);
    log->entries[log->count++ % GC_BUFFER_ENTRIES] = gc_address(object);
}

static gc_ref follow(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                     gc_ref value) {
    (void)mutator, (void)object, (void)slot;
    return gc_forwarded(value) ?: value;
}

static bool add_barrier(struct gc_error *error) {
    if (strcmp(barrier_name, "card") == 0)
        gc_barrier_add((struct gc_barrier){.hook = GC_AFTER_STORE,
                                           .action = GC_SET_BYTE,
                                           .operand = GC_SLOT,
                                           .table = gc_side_table_new(GC_CARD_SHIFT, 1),
                                           .shift = GC_CARD_SHIFT,
                                           .byte = GC_CARD_DIRTY});
    else if (strcmp(barrier_name, "object") == 0)
        gc_barrier_add((struct gc_barrier){.hook = GC_BEFORE_STORE,
                                           .tests = {gc_if_header(GC_OBJECT, GC_WATCHED_BIT)},
                                           .store = log_object});
    else if (strcmp(barrier_name, "boundary") == 0)
        gc_barrier_add((struct gc_barrier){
            .hook = GC_AFTER_STORE,
            .tests = {gc_not(gc_if_within(GC_OBJECT, &young)), gc_if_within(GC_VALUE, &young)},
            .action = GC_APPEND,
            .operand = GC_SLOT,
            .drain = discard});
    else if (strcmp(barrier_name, "load") == 0)
        // No object is ever being moved, as in a concurrent copier between its cycles.
        gc_barrier_add((struct gc_barrier){
            .hook = GC_ON_LOAD, .tests = {gc_if_within(GC_VALUE, &being_moved)}, .load = follow});
    else if (strcmp(barrier_name, "none") != 0)
        return gc_fail(error, "-XX:Barrier=%s: choose none, card, object, boundary or load",
                       barrier_name);
    return true;
}

static bool start(struct gc_error *error) {
    base = gc_find_collector("markcompact", error);
    if (!base || !base->start(error))
        return false;
    young = gc_bounds_of(gc_heap);
    return add_barrier(error);
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    return base->allocate(mutator, request);
}

static enum gc_effort collect(const struct gc_request *request) {
    enum gc_effort effort = base->collect(request);
    struct gc_range old = gc_space_used(gc_space_at(0));
    young = gc_bounds_of((struct gc_range){old.end, gc_heap.end});
    // Every barrier has this walk, so that each leaves the same in the processor's caches.
    for (char *at = old.start; at < old.end; at += gc_object_size(gc_ref_at(at)))
        gc_set_type_word(gc_ref_at(at), gc_type_word(gc_ref_at(at)) | GC_WATCHED_BIT);
    return effort;
}

static const struct gc_option options[] = {
    {"Barrier", .text = &barrier_name, .help = "none, card, object, boundary or load"},
    {0},
};

static const struct gc_collector barriers = {
    .name = "barriers",
    .summary = "markcompact with a barrier that it does not need",
    .options = options,
    .mutator_state_size = sizeof(struct gc_barrier_buffer),
    .start = start,
    .allocate = allocate,
    .collect = collect,
};

GC_REGISTER_COLLECTOR(barriers)
