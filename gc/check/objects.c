// Scenarios about what must survive.
#include "scenarios.h"

void check_long_list(struct check_thread *self) {
    enum { LENGTH = 1000000 };
    for (uint32_t i = 0; i < LENGTH; i++)
        check_push(self, &self->roots[0], i);
    check_collect(self);
    check_list_is(self, self->roots[0], LENGTH, "thread root 0");
    // Freeing must not recurse either.
    self->roots[0] = GC_NULL;
    check_collect(self);
}

// The way a VM holds a static final string.
void check_global_root(struct check_thread *self) {
    self->roots[0] = check_new_bytes(self, 29, 7);
    gc_ref holder = check_new_node(self, 1);
    gc_store(self->mutator, holder, NODE_NEXT, self->roots[0]);
    struct gc_slot *root = gc_root_new(holder);
    self->roots[0] = GC_NULL;
    for (unsigned i = 0; i < 100; i++) {
        if (i % 25)
            check_collect(self);
        else
            check_churn_through(self, 1);
        check_churn(self, 4 * KB);
        check_node_is(gc_root_get(root), 1, "a global root");
        check_bytes_are(gc_load(self->mutator, gc_root_get(root), NODE_NEXT), 29, 7,
                        "a global root -> Node +12");
    }
    gc_root_free(root);
}

void check_hashes(struct check_thread *self) {
    enum { COUNT = 10000, LOCK_BITS = 0x55 };
    static uint32_t hashes[COUNT];
    gc_ref *array = &self->roots[0];
    *array = check_new_refs(self, COUNT);
    uint32_t bits_seen = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        check_churn(self, 1);
        check_put(self, array, i, i);
        gc_ref node = check_element(self, *array, i);
        atomic_fetch_or(&gc_header_of(node)->identity_word, LOCK_BITS);
        bits_seen |= hashes[i] = gc_identity_hash(self->mutator, node);
    }
    CHECK(__builtin_popcount(bits_seen) >= 25, "an identity hash has 25 bits", "seen: %#x",
          bits_seen);
    for (unsigned round = 0; round < 2; round++) {
        check_churn_through(self, 1);
        check_collect(self);
        for (uint32_t i = 0; i < COUNT; i++) {
            check_element_is(self, *array, i, i, "thread root 0");
            gc_ref node = check_element(self, *array, i);
            uint32_t expected = hashes[i] << GC_HASH_SHIFT | LOCK_BITS;
            uint32_t word = gc_header_of(node)->identity_word;
            CHECK(word == expected, "an object keeps its hash and the embedder's bits",
                  "object %p has %#x, had %#x\n  path: thread root 0 -> [%u]", gc_address(node),
                  word, expected, i);
        }
    }
}

static uint32_t nth_length(uint32_t n) {
    // Every length to 600, then just around each power of two and the midpoints between them.
    if (n < 600)
        return n;
    uint32_t step = (n - 600) / 3;
    return ((2 + step % 2) << (8 + step / 2)) - gc_elements_offset(1) + (n % 3 - 1) * GC_ALIGNMENT;
}

void check_sizes(struct check_thread *self) {
    enum { COUNT = 600 + 3 * 21 };
    gc_ref *array = &self->roots[0];
    *array = check_new_refs(self, COUNT);
    self->roots[1] = check_new_refs(self, 0);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref bytes = check_new_bytes(self, nth_length(i), i);
        gc_store(self->mutator, *array, gc_element_offset(i), bytes);
    }
    check_collect(self);
    check_churn_through(self, 1);
    for (uint32_t i = 0; i < COUNT; i++)
        check_bytes_are(check_element(self, *array, i), nth_length(i), i, "thread root 0 -> [i]");
}

void check_large_objects(struct check_thread *self) {
    enum { KEPT = 6, ELEMENTS = 300000, STRIDE = 997 };
    uint32_t lengths[KEPT] = {0}, values[KEPT] = {0};
    gc_ref *array = &self->roots[KEPT];
    *array = check_new_refs(self, ELEMENTS);
    for (uint32_t round = 0; round < ELEMENTS / STRIDE; round++) {
        unsigned victim = check_random(self, KEPT);
        if (lengths[victim])
            check_bytes_are(self->roots[victim], lengths[victim], values[victim], "a thread root");
        values[victim] = round;
        lengths[victim] = 1 + check_random(self, 8 * KB << check_random(self, 8));
        self->roots[victim] = check_new_bytes(self, lengths[victim], round);
        check_put(self, array, round * STRIDE, round);
        if (round % 128 == 127)
            check_collect(self);
    }
    for (uint32_t round = 0; round < ELEMENTS / STRIDE; round++)
        check_element_is(self, *array, round * STRIDE, round, "thread root 6");
}

// Makes what the roots reach as old as any collector can consider it.
static void age(struct check_thread *self) {
    check_collect(self);
    check_churn_through(self, 1);
    check_collect(self);
}

void check_old_to_young(struct check_thread *self) {
    enum { COUNT = 600, SPREAD = 150 };
    gc_ref *array = &self->roots[0], *record = &self->roots[1];
    *array = check_new_refs(self, COUNT * SPREAD);
    *record = check_new_node(self, 0);
    age(self);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref young = check_new_node(self, i);
        size_t offset = gc_element_offset(i * SPREAD);
        if (i % 3 == 0)
            gc_store(self->mutator, *array, offset, young);
        else if (i % 3 == 1)
            gc_exchange(self->mutator, *array, offset, young);
        else
            gc_compare_exchange(self->mutator, *array, offset, GC_NULL, young);
    }
    gc_ref young = check_new_node(self, 77);
    gc_store(self->mutator, *record, NODE_NEXT, young);
    // The slots have to stay remembered for as long as their targets stay young.
    for (unsigned round = 0; round < 4; round++) {
        check_churn_through(self, 1);
        for (uint32_t i = 0; i < COUNT; i++)
            check_element_is(self, *array, i * SPREAD, i, "thread root 0");
        check_node_is(gc_load(self->mutator, *record, NODE_NEXT), 77, "thread root 1 -> Node +12");
    }
}

void check_array_copy(struct check_thread *self) {
    enum { COUNT = 3000, AT = 1111, SHIFT = 7 };
    gc_ref *old = &self->roots[0], *young = &self->roots[1];
    *old = check_new_refs(self, AT + COUNT + SHIFT);
    age(self);
    *young = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        check_put(self, young, i, i);
    gc_copy_elements(self->mutator, *young, 0, *old, AT, COUNT);
    gc_copy_elements(self->mutator, *young, COUNT, *old, 0, 0);
    *young = GC_NULL;

    static const int shifts[] = {0, SHIFT, -2 * SHIFT};
    uint32_t at = AT;
    for (unsigned round = 0; round < 3; round++) {
        gc_copy_elements(self->mutator, *old, at, *old, at + shifts[round], round ? COUNT : 0);
        at += shifts[round];
        check_churn_through(self, 2);
        for (uint32_t i = 0; i < COUNT; i++)
            check_element_is(self, *old, at + i, i, "thread root 0");
    }
}

void check_clone(struct check_thread *self) {
    gc_ref *original = &self->roots[0], *copy = &self->roots[1];
    for (uint32_t length = 2; length < 200000; length *= 17) {
        *original = check_new_refs(self, length);
        check_put(self, original, 0, 1);
        check_collect(self);
        check_put(self, original, length - 1, length);
        gc_identity_hash(self->mutator, *original);
        atomic_fetch_or(&gc_header_of(*original)->identity_word, GC_EMBEDDER_BITS);
        *copy = gc_clone(self->mutator, original);
        CHECK(*copy && *copy != *original && gc_header_of(*copy)->identity_word == 0 &&
                  gc_array_length(*copy) == length,
              "a clone has its original's length and an identity of its own",
              "object %p, cloned from %p", gc_address(*copy), gc_address(*original));
        *original = GC_NULL;
        check_churn_through(self, 2);
        check_element_is(self, *copy, 0, 1, "thread root 1");
        check_element_is(self, *copy, length - 1, length, "thread root 1");
    }
}

// Moves the only references to old objects about while collections run, which hides them from a
// concurrent marker or a counter that misses a store.
void check_shuffle(struct check_thread *self) {
    enum { ARRAYS = 16, LENGTH = 1024, HELD = ARRAYS };
    static uint32_t values[ARRAYS][LENGTH];
    for (uint32_t a = 0; a < ARRAYS; a++) {
        self->roots[a] = check_new_refs(self, LENGTH);
        for (uint32_t i = 0; i < LENGTH; i++) {
            values[a][i] = a * LENGTH + i;
            check_put(self, &self->roots[a], i, values[a][i]);
        }
    }
    self->roots[HELD] = check_new_node(self, UINT32_MAX);
    self->roots[HELD + 1] = check_new_refs(self, 4096);
    uint32_t held = UINT32_MAX;
    for (unsigned step = 0; step < 50000; step++) {
        uint32_t a = check_random(self, ARRAYS), i = check_random(self, LENGTH);
        check_element_is(self, self->roots[a], i, values[a][i], "a thread root");
        gc_ref taken = check_element(self, self->roots[a], i);
        gc_store(self->mutator, self->roots[a], gc_element_offset(i), self->roots[HELD]);
        self->roots[HELD] = taken;
        uint32_t taken_value = values[a][i];
        values[a][i] = held;
        held = taken_value;
        // Ballast that dies in middle age fills the old space, and so starts marking cycles.
        gc_ref ballast = check_new_bytes(self, 300, step);
        gc_store(self->mutator, self->roots[HELD + 1], gc_element_offset(step % 4096), ballast);
    }
}

struct census {
    size_t nodes, bytes;
};

static void count_object(gc_ref object, size_t size, void *context) {
    struct census *census = context;
    census->nodes += gc_type_of(object) == check_types.node;
    census->bytes += size;
}

static void take_census(void *census) {
    gc_walk_heap(count_object, census);
}

void check_heap_walk(struct check_thread *self) {
    enum { COUNT = 5000 };
    for (uint32_t i = 0; i < COUNT; i++) {
        check_push(self, &self->roots[0], i);
        check_new_node(self, 0);
    }
    self->roots[1] = self->roots[0];
    for (unsigned round = 0; round < 2; round++) {
        struct census census = {0};
        gc_with_world_stopped(self->mutator, take_census, &census);
        CHECK(census.nodes == COUNT && census.bytes == COUNT * NODE_SIZE,
              "a heap walk visits each reachable object once",
              "%zu nodes and %zu bytes of %d nodes", census.nodes, census.bytes, COUNT);
        check_churn_through(self, 1);
    }
}
