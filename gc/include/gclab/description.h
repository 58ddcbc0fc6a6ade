// Barriers as data. Include gc.h, not this file.
//
// A collector states each barrier once: a few tests joined by "and", and one action. fast.h
// evaluates that for C and for an interpreter; a compiler expands it into machine code. The shape
// is fixed once gc_start has returned. What changes later (flags, tables, bounds) is in memory,
// which compiled code reads each time and never keeps across a safepoint.
//
// A store is:  the barriers of GC_BEFORE_STORE, the store, those of GC_AFTER_STORE.
// A load is:   the load, and then the barriers of its hook, each of which may replace the value.
// No safepoint may come in between. Loads, tests included, acquire and stores release, so x86-64
// needs no fence but the one that a barrier's `fence` asks for. Exchanges, array copies and clones
// are calls to gc.h.
#ifndef GCLAB_DESCRIPTION_H
#define GCLAB_DESCRIPTION_H

#include <stdbool.h>

#include "object.h"

struct gc_mutator;

enum gc_hook {
    GC_BEFORE_STORE,
    GC_AFTER_STORE,
    // A field or an element.
    GC_ON_LOAD,
    // A referent or a weak root, in place of the other two kinds of load.
    GC_ON_WEAK_LOAD,
    // A strong root from gc_root_new.
    GC_ON_ROOT_LOAD,
    GC_HOOK_COUNT,
};

// Each operand stands for an address: a reference times eight, and zero for GC_NULL. Barriers of
// weak loads and of roots use only GC_VALUE.
enum gc_operand {
    // What is being stored, or has been loaded.
    GC_VALUE,
    GC_OBJECT,
    GC_SLOT,
    // What the slot holds before the store. Only for GC_BEFORE_STORE.
    GC_OLD_VALUE,
};

// A range as references, which are quicker to test. GC_NULL is in none.
struct gc_bounds {
    gc_ref first;
    uint32_t words;
};

static inline bool gc_bounds_have(struct gc_bounds bounds, gc_ref object) {
    return object - bounds.first < bounds.words;
}

// In these, x is the operand. Tables are indexed from address zero, so GC_NULL has an entry.
enum gc_test_kind {
    // Ends a barrier's tests.
    GC_NO_TEST,
    // The mutator's 32-bit `barrier_flags` & mask. It has no operand.
    GC_TEST_FLAG,
    // x == 0
    GC_TEST_NULL,
    // x's 32-bit `type_word` & mask. On a value, it follows a test that rules out GC_NULL.
    GC_TEST_HEADER,
    // table[x >> shift] & mask, in bytes
    GC_TEST_BYTE,
    // table[i / 8] >> i % 8 & 1, where i = x >> shift
    GC_TEST_BIT,
    // gc_bounds_have(*bounds, x / 8)
    GC_TEST_RANGE,
    // (x ^ GC_VALUE) >> shift == 0
    GC_TEST_SAME_REGION,
};

struct gc_test {
    enum gc_test_kind kind;
    enum gc_operand operand;
    // The test passes if the above is false.
    bool negated;
    uint8_t shift;
    uint32_t mask;
    const void *table;
    const struct gc_bounds *bounds;
};

enum gc_action {
    // Calls `store` or `load`.
    GC_CALL,
    // table[operand >> shift] = byte. Only for GC_AFTER_STORE.
    GC_SET_BYTE,
    // Appends the operand to the mutator's struct gc_barrier_buffer.
    GC_APPEND,
};

enum { GC_MAX_TESTS = 5, GC_MAX_BARRIERS = 8, GC_BUFFER_ENTRIES = 128 };

// Compiled code may append inline while `count` is below GC_BUFFER_ENTRIES.
struct gc_barrier_buffer {
    size_t count;
    char *entries[GC_BUFFER_ENTRIES];
};

struct gc_barrier {
    enum gc_hook hook;
    // In order, up to the first that fails. With none, the action is taken every time. Other
    // threads go on meanwhile, so an action cannot count on what a test has seen.
    struct gc_test tests[GC_MAX_TESTS];
    enum gc_action action;

    // For GC_SET_BYTE and GC_APPEND.
    enum gc_operand operand;
    // For GC_SET_BYTE.
    void *table;
    uint8_t shift, byte;
    // For GC_APPEND: where the buffer lies from the start of the mutator. The core fills it in.
    uint32_t buffer_offset;

    // GC_AFTER_STORE only: a full fence stands between the store and the tests. Without one, the
    // tests may also be made before the store, so they do not read what another action writes.
    bool fence;
    // It may be dropped for a store of GC_NULL.
    bool skips_null;
    // It may be dropped for a store into an object that this mutator has allocated since its last
    // safepoint, and that is either from gc_try_allocate or has been given to gc_prepare_new.
    bool skips_new;

    // The rest is the collector's own business. None of these may reach a safepoint.

    void (*store)(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot, gc_ref value);
    // Returns what the mutator is to see. If that is another copy of the object, it heals the slot
    // too. `object` is GC_NULL for a root.
    gc_ref (*load)(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot, gc_ref value);
    // Empties a buffer: when it is full, as a pause begins, and when the mutator detaches.
    void (*drain)(struct gc_mutator *mutator, char *const entries[], size_t count);
    // Optional. Stands in for the barrier in an array copy, if the tests of flags and of the object
    // pass. Without it, such a copy goes slot by slot. It runs before any element changes or, for
    // GC_AFTER_STORE, after all have. For a sole barrier of GC_ON_LOAD it comes first, whatever the
    // object, and heals the slots that are to be read.
    void (*copy)(struct gc_mutator *mutator, struct gc_slot *first, size_t count);
};

// Each barrier of a hook runs, in this order, whatever the others do.
struct gc_barrier_list {
    unsigned count;
    struct gc_barrier barriers[GC_MAX_BARRIERS];
};

enum gc_allocation_kind {
    // Mutators bump a pointer through the ranges that the collector returns.
    GC_ALLOCATE_BUFFERS,
    // The collector returns one object's memory, and may stock a mutator's free lists.
    GC_ALLOCATE_CELLS,
};

struct gc_description {
    enum gc_allocation_kind allocation;
    struct gc_barrier_list hooks[GC_HOOK_COUNT];
};

// Complete once gc_start has returned. It stays the same, at the same address.
const struct gc_description *gc_describe(void);

// Takes the action of a barrier whose tests have passed. For a load it returns the value to use.
// `object` is GC_NULL for a root. Never a safepoint.
gc_ref gc_barrier_act(const struct gc_barrier *barrier, struct gc_mutator *mutator, gc_ref object,
                      struct gc_slot *slot, gc_ref value);

// For an object that a slow path has just allocated, which may be old from the start. It does now
// what the barriers that `skips_new` lets a compiler drop would have done for stores into it. Never
// a safepoint.
void gc_prepare_new(struct gc_mutator *mutator, gc_ref object);

#endif
