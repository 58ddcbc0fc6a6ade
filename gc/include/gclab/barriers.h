// Stating barriers. description.h says what they consist of.
#ifndef GCLAB_BARRIERS_H
#define GCLAB_BARRIERS_H

#include "gc.h"

// Adds a barrier after those that its hook has already. Only in `start`, which a bad one ends.
void gc_barrier_add(struct gc_barrier barrier);

// Empties the mutator's buffers now. For the mutator itself, or for whoever has it stopped.
void gc_drain_barriers(struct gc_mutator *mutator);

// ---- Flags. A barrier that is switched off by one costs C and the interpreter nothing.

// A bit of `barrier_flags` that no other part has. It starts off. Only in `start`.
uint32_t gc_barrier_flag_new(void);
// For all mutators. Only while the world is stopped, or in `start`.
void gc_switch_barriers(uint32_t on, uint32_t off);
// Outside a pause: each mutator switches at a safepoint of its own, before this returns. Safepoint.
void gc_switch_barriers_by_handshake(struct gc_mutator *self, uint32_t on, uint32_t off);

// ---- Tests

static inline struct gc_test gc_not(struct gc_test test) {
    test.negated = !test.negated;
    return test;
}

static inline struct gc_test gc_if_flag(uint32_t flags) {
    return (struct gc_test){.kind = GC_TEST_FLAG, .mask = flags};
}

static inline struct gc_test gc_if_null(enum gc_operand operand) {
    return (struct gc_test){.kind = GC_TEST_NULL, .operand = operand};
}

static inline struct gc_test gc_if_header(enum gc_operand operand, uint32_t bits) {
    return (struct gc_test){.kind = GC_TEST_HEADER, .operand = operand, .mask = bits};
}

// For a table from gc_side_table_new(shift, 1).
static inline struct gc_test gc_if_byte(enum gc_operand operand, const void *table, unsigned shift,
                                        unsigned bits) {
    return (struct gc_test){
        .kind = GC_TEST_BYTE, .operand = operand, .table = table, .shift = shift, .mask = bits};
}

// For a table from gc_side_table_new(shift + 3, 1): a bit for each 2^`shift` bytes.
static inline struct gc_test gc_if_bit(enum gc_operand operand, const void *table, unsigned shift) {
    return (struct gc_test){
        .kind = GC_TEST_BIT, .operand = operand, .table = table, .shift = shift};
}

// The bounds cut no object in two, and change only while no mutator can be testing them.
static inline struct gc_test gc_if_within(enum gc_operand operand, const struct gc_bounds *bounds) {
    return (struct gc_test){.kind = GC_TEST_RANGE, .operand = operand, .bounds = bounds};
}

// Whether the operand and the value lie in one region of 2^`shift` bytes.
static inline struct gc_test gc_if_same_region(enum gc_operand operand, unsigned shift) {
    return (struct gc_test){.kind = GC_TEST_SAME_REGION, .operand = operand, .shift = shift};
}

#endif
