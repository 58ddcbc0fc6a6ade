// The small embedder that the conformance scenarios are written in: a few types, threads whose
// roots are an array, and a way to fail.
#ifndef GCLAB_CHECK_EMBEDDER_H
#define GCLAB_CHECK_EMBEDDER_H

#include <gclab/gc.h>

enum { CHECK_ROOTS = 32, CHECK_MAX_THREADS = 16, KB = 1024, MB = 1024 * KB };

struct check_thread {
    struct gc_mutator *mutator;
    gc_ref roots[CHECK_ROOTS];
    uint64_t random;
    unsigned index;
    void *shared;
};

// Every record of the suite starts with a number that identifies it.
enum { CHECK_VALUE = 8 };
enum { NODE_NEXT = 12, NODE_SIZE = 16 };
enum { PAIR_LEFT = 12, PAIR_RIGHT = 20, PAIR_SIZE = 24 };
enum { REFERENCE_REFERENT = 12, REFERENCE_PENDING = 16, REFERENCE_DONE = 20, REFERENCE_SIZE = 24 };

extern struct check_types {
    gc_type node, pair, bytes, longs, refs;
    gc_type reference[GC_PHANTOM + 1];
} check_types;

// Starts the heap and runs `body` as its first mutator. Exits if the options are refused.
void check_embed(size_t option_count, const char *const options[], uint64_t seed,
                 void (*body)(struct check_thread *self));

// Runs `body` on `count` new mutators and waits for them.
void check_in_threads(struct check_thread *self, unsigned count,
                      void (*body)(struct check_thread *self), void *shared);

// Reports a broken invariant and ends the process.
_Noreturn void check_fail(const char *invariant, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define CHECK(condition, invariant, ...)                                                           \
    ((condition) ? (void)0 : check_fail(invariant, __VA_ARGS__))

// Says what the scenario has covered, in a line under the runner's verdict on it.
void check_covered(const char *format, ...) __attribute__((format(printf, 1, 2)));
// The lines so far.
const char *check_coverage(void);

uint32_t check_random(struct check_thread *self, uint32_t bound);
struct gc_statistics check_statistics(void);
uint64_t check_pause_count(void);
// False for a collector that declares that it never collects.
bool check_reclaims(void);

static inline uint32_t *check_value(gc_ref record) {
    return (uint32_t *)(gc_address(record) + CHECK_VALUE);
}

static inline unsigned char *check_bytes(gc_ref array) {
    return (unsigned char *)gc_address(array) + gc_elements_offset(1);
}

// A collector that moves nothing may run out of memory through no fault. This says when an
// allocation that finds no room is put down to fragmentation, and does not fail the scenario.
enum check_excuse {
    CHECK_EXCUSE_NEVER,
    // The default: the object is a large one, and the heap is well under half full.
    CHECK_EXCUSE_IF_LIKELY,
    CHECK_EXCUSE_ALWAYS,
};

void check_excuse_fragmentation(enum check_excuse when);

// These are safepoints, and fail the check when the heap is full.
gc_ref check_new_record(struct check_thread *self, gc_type type, size_t size, uint32_t value);
gc_ref check_new_node(struct check_thread *self, uint32_t value);
gc_ref check_new_refs(struct check_thread *self, uint32_t length);
// The bytes follow a pattern that `value` decides.
gc_ref check_new_bytes(struct check_thread *self, uint32_t length, uint32_t value);
gc_ref check_new_reference(struct check_thread *self, enum gc_strength strength,
                           const gc_ref *referent);
// Puts a new node at the head of `*list`, which is a root.
void check_push(struct check_thread *self, gc_ref *list, uint32_t value);
// Stores a new node into an element of `*array`, which is a root.
void check_put(struct check_thread *self, const gc_ref *array, uint32_t index, uint32_t value);
gc_ref check_element(struct check_thread *self, gc_ref array, uint32_t index);

// Allocates garbage. Safepoint.
void check_churn(struct check_thread *self, size_t bytes);
// Allocates garbage until the collector has paused `count` more times. Safepoint.
void check_churn_through(struct check_thread *self, unsigned count);
void check_collect(struct check_thread *self);

// Each fails unless the object is as it was made. `path` says how it was reached.
void check_node_is(gc_ref node, uint32_t value, const char *path);
void check_element_is(struct check_thread *self, gc_ref array, uint32_t index, uint32_t value,
                      const char *path);
void check_bytes_are(gc_ref array, uint32_t length, uint32_t value, const char *path);
// The list holds `length` - 1 down to 0.
void check_list_is(struct check_thread *self, gc_ref list, uint32_t length, const char *path);

// Empties the pending list, and returns how many references were on it.
unsigned check_drain_pending(struct check_thread *self);

#endif
