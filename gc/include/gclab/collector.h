// The collector author's header. Built-in collectors use exactly what a plug-in gets.
//
// A collector is one descriptor. The core parses options, stops and restarts the world, decides
// how hard to collect before giving up, zeroes memory, times pauses and writes the logs. The
// collector finds room for objects and reclaims it, using whichever of these parts it likes.
#ifndef GCLAB_COLLECTOR_H
#define GCLAB_COLLECTOR_H

#include "barriers.h"
#include "cards.h"
#include "compact.h"
#include "evacuate.h"
#include "gc.h"
#include "heap.h"
#include "marks.h"
#include "options.h"
#include "remembered.h"
#include "report.h"
#include "roots.h"
#include "trace.h"
#include "types.h"
#include "workers.h"

enum { GC_INTERFACE_VERSION = 3 };

// How hard a collection tries. The core asks for each in turn until an allocation succeeds.
enum gc_effort {
    GC_EFFORT_NONE,
    // Whatever the collector thinks best: a minor collection, say.
    GC_EFFORT_ORDINARY,
    // Finds all the garbage, and processes every reference object and weak root.
    GC_EFFORT_COMPLETE,
    // The same, leaving as much room as the algorithm can.
    GC_EFFORT_LAST_RESORT,
};

struct gc_request {
    enum gc_effort effort;
    // Whether a trace of the whole heap should treat soft references as weak ones.
    bool clear_soft;
    // The size of the object that did not fit, or zero.
    size_t size;
    // Asks a collector that has `cycle_is_running` to begin a cycle as soon as it can.
    bool wants_cycle;
};

struct gc_allocation {
    gc_type type;
    size_t size;
    // At least `size`. If it is more, whatever follows the object becomes the mutator's buffer.
    size_t wanted;
    // What was just done to make room. Unless it is GC_EFFORT_NONE, the world is still stopped.
    enum gc_effort after;
    // The mutator is in a critical region, so no collection will follow a failure. Any room will
    // do.
    bool is_last_chance;
};

// The short way to state the plainest barriers; these combine. barriers.h has the general way.
enum {
    // Each store dirties the slot's card, inline.
    GC_BARRIER_CARDS = 1 << 0,
    // Each store calls `before_store` and `after_store`.
    GC_BARRIER_STORES = 1 << 1,
    // The same, but only if the object has GC_WATCHED_BIT: a logging barrier.
    GC_BARRIER_WATCHED_STORES = 1 << 2,
    // Each load calls `load`.
    GC_BARRIER_LOADS = 1 << 3,
    // Each read of a referent or a weak root calls `weak_load`.
    GC_BARRIER_WEAK_LOADS = 1 << 4,
};

// Only `name`, `summary`, `start` and `allocate` are required. Outside pauses, several mutators
// may be in these operations at once. Only `await_memory` and `run_cycle` may reach a safepoint.
struct gc_collector {
    const char *name, *summary;
    // HotSpot's flag for it, such as "UseSerialGC".
    const char *selector;
    const struct gc_option *options;
    enum gc_allocation_kind allocation;
    unsigned barriers;
    // It never moves an array that gc_for_each_pinned names. If not, collections wait for pins.
    bool pins;
    // Bytes of zeroed memory that gc_mutator_state gives for each mutator.
    size_t mutator_state_size;

    // Reserves the heap and registers the spaces. Options have been parsed.
    bool (*start)(struct gc_error *error);
    // Returns `size` bytes or more, without collecting; or an empty range. The core zeroes it.
    struct gc_range (*allocate)(struct gc_mutator *mutator, const struct gc_allocation *allocation);
    // Collects, with the world stopped. Returns the effort that it made, which may be more.
    enum gc_effort (*collect)(const struct gc_request *request);

    // The collector's bits for the object at the start of a range that `allocate` has returned.
    uint32_t (*initial_bits)(gc_ref object);
    // Takes back the unused end of a buffer. It is not zeroed or formatted: see gc_fill.
    void (*retire_buffer)(struct gc_mutator *mutator, struct gc_range unused);
    // Runs for each mutator as a pause begins, and when it detaches. Its buffer is retired by
    // then. Cells that this does not take back with gc_supply_cells are forgotten.
    void (*flush)(struct gc_mutator *mutator);
    // Runs when `allocate` has failed. Returns true to retry instead of collecting.
    bool (*await_memory)(struct gc_mutator *mutator, size_t size);
    // For a collector that traces the whole heap beside the mutators. gc_collect_soon then asks
    // for an ordinary collection that `wants_cycle`, in place of a complete one.
    bool (*cycle_is_running)(void);

    // These surround every store, exchange, array copy and clone, slot by slot.
    void (*before_store)(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot);
    void (*after_store)(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                        gc_ref value);
    // If this is set, an array copy calls it in their place, before any element changes.
    void (*before_copy)(struct gc_mutator *mutator, struct gc_slot *first, size_t count);
    // Both return what the mutator is to see in the slot, and leave that in the slot.
    gc_ref (*load)(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot);
    gc_ref (*weak_load)(struct gc_mutator *mutator, struct gc_slot *slot);

    // Describes the heap, for the heap map. Not needed if every space has a `start`.
    void (*survey)(gc_survey_visitor *visit, void *context);
    // Whether a reference points into allocated memory, for the verifier. The same goes.
    bool (*holds)(gc_ref object);

    // For a collector that can find all the garbage without a long pause: has a new cycle over the
    // whole heap run, and perhaps waits for its end. System.gc() and gc_collect_soon then use this.
    void (*run_cycle)(struct gc_mutator *mutator, const char *cause, bool waits);
};

// A file that has this line is a collector, whether it is built in or loaded by -Xgc:FILE.so.
#define GC_REGISTER_COLLECTOR(descriptor)                                                          \
    __attribute__((constructor)) static void gc_register_##descriptor(void) {                      \
        gc_register_collector(GC_INTERFACE_VERSION, &(descriptor));                                \
    }

void gc_register_collector(unsigned interface_version, const struct gc_collector *collector);

// The registered collectors in the order of their names; null past the last.
const struct gc_collector *gc_collector_at(size_t index);
// Finds one by name, or loads it if the name ends in ".so" or has a slash.
const struct gc_collector *gc_find_collector(const char *name, struct gc_error *error);
const struct gc_collector *gc_current_collector(void);

// ---- Mutators

// It lies at a fixed distance, so that a barrier finds it without a call.
enum { GC_MUTATOR_STATE_OFFSET = 1024 };

static inline void *gc_mutator_state(struct gc_mutator *mutator) {
    return (char *)mutator + GC_MUTATOR_STATE_OFFSET;
}

// Replaces the mutator's free list for objects of exactly `size` bytes, at most GC_MAX_CELL_SIZE,
// with one of `count` cells, and returns the old one. Cells are zeroed, but for `identity_word`,
// which links them.
gc_ref gc_supply_cells(struct gc_mutator *mutator, size_t size, gc_ref first, size_t count);

// Zeroes a cell, faster than a call of memset would.
GC_INLINE void gc_zero_cell(gc_ref cell, size_t size) {
    enum { STEP = 16 };
    char *start = gc_address(cell);
    if (GC_SANITIZED)
        gc_unpoison((struct gc_range){start, start + size});
    __builtin_memset(start, 0, GC_HEADER_SIZE);
    for (size_t end = size; end >= STEP; end -= STEP)
        __builtin_memset(start + end - STEP, 0, STEP);
}

// Only while the world is stopped.
void gc_for_each_mutator(gc_mutator_operation *visit, void *context);

// Lets pauses pass over the mutators that have been native ever since an earlier one, so that
// sleeping threads do not lengthen them. `flush` then skips those too, and runs after a handshake
// has used one. gc_for_each_mutator still visits all. Only in `start`.
void gc_allow_dormancy(void);

// Takes back the mutator's buffer and cells, drains its barriers and calls `flush`, as a pause does
// when it begins. It is an operation for a handshake, and ignores its context.
void gc_flush_mutator(struct gc_mutator *mutator, void *context);

// In a pause: begins a handshake with all the embedder's mutators. None gets past its safepoint, or
// out of native code, before the operation has run for it. So the work on a thread's roots need not
// be part of the pause. If the world is stopped again first, the rest is done then. If it moves
// objects, a barrier on GC_ON_ROOT_LOAD must do the same until it is over, for gc_peek_root.
void gc_handshake_defer(gc_mutator_operation *operation, void *context);
// Serves those that are still native, and waits for the others. Safepoint.
void gc_handshake_finish(struct gc_mutator *self);

// ---- Concurrent collectors

// Starts a collector thread. It is a running mutator without roots: it calls gc_poll to let pauses
// happen, and is native while it sleeps.
void gc_start_thread(const char *name, void (*run)(struct gc_mutator *self));

// Runs `operation` as one pause, which it names with gc_pause_name. Other pauses may come first.
// Safepoint.
void gc_run_pause(struct gc_mutator *self, const char *cause, void (*operation)(void *context),
                  void *context);

// Collects as gc_collect does, with any effort. Safepoint.
void gc_collect_with_effort(struct gc_mutator *self, enum gc_effort effort, const char *cause);

// For a barrier, which may not reach a safepoint: has this thread run an ordinary collection when
// it next polls, unless another pause comes first.
void gc_collect_at_next_poll(const char *cause);

#endif
