// How the core evaluates barriers, for what the sieves of fast.h let through.
#ifndef GCLAB_BARRIER_PLAN_H
#define GCLAB_BARRIER_PLAN_H

#include "core.h"

#pragma GCC visibility push(hidden)

// A barrier with those of its tests that are still to be made.
struct step {
    const struct gc_barrier *barrier;
    unsigned test_count;
    struct gc_test tests[GC_MAX_TESTS];
};

struct steps {
    unsigned count;
    struct step steps[GC_MAX_BARRIERS];
};

// The barriers as they are under one setting of the flags. It never changes.
struct barrier_plan {
    uint32_t flags;
    struct gc_sieves sieves;
    // Those whose tests of flags pass, without these tests.
    struct steps live[GC_HOOK_COUNT];
    // The same for stores, without the tests that the sieve makes.
    struct steps sifted[GC_AFTER_STORE + 1];
    // The only one of these, if that is so and it has no fence: the usual case.
    const struct step *sole;
    // The call of the only barrier on loads, if that has no tests.
    gc_ref (*sole_load)(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                        gc_ref value);
    struct barrier_plan *next;
};

// ---- barriers.c

// `gate` has bits of which the object of a store must have one for the barrier to do anything.
void core_add_gated_barrier(struct gc_barrier barrier, uint32_t gate);

// ---- barrier_plan.c

void core_plan_barriers(struct barrier_plan *plan, const struct gc_description *description,
                        uint32_t gates[GC_HOOK_COUNT][GC_MAX_BARRIERS], uint32_t flags);

#pragma GCC visibility pop

struct access {
    struct gc_mutator *mutator;
    gc_ref object;
    struct gc_slot *slot;
    gc_ref value;
};

GC_INLINE const struct barrier_plan *plan_of(struct gc_mutator *mutator) {
    return mutator_of(mutator)->barrier_plan;
}

GC_INLINE char *operand_of(struct access access, enum gc_operand operand) {
    if (operand == GC_VALUE)
        return gc_address(access.value);
    if (operand == GC_SLOT)
        return (char *)access.slot;
    if (operand == GC_OBJECT)
        return gc_address(access.object);
    return gc_address(atomic_load_explicit(&access.slot->ref, memory_order_acquire));
}

// For any test but one of flags.
GC_INLINE bool test_passes(const struct gc_test *test, struct access access) {
    uintptr_t x = (uintptr_t)operand_of(access, test->operand), index = x >> test->shift;
    bool is_true;
    if (test->kind == GC_TEST_BYTE)
        is_true = gc_table_byte(test->table, index) & test->mask;
    else if (test->kind == GC_TEST_RANGE)
        is_true = gc_bounds_have(*test->bounds, x / GC_ALIGNMENT);
    else if (test->kind == GC_TEST_BIT)
        is_true = gc_table_byte(test->table, index / 8) >> index % 8 & 1;
    else if (test->kind == GC_TEST_HEADER)
        is_true = gc_header_has(x / GC_ALIGNMENT, test->mask);
    else if (test->kind == GC_TEST_SAME_REGION)
        is_true = index == (uintptr_t)gc_address(access.value) >> test->shift;
    else
        is_true = x == 0;
    return is_true != test->negated;
}

GC_INLINE bool tests_pass(const struct step *step, struct access access) {
    for (unsigned i = 0; i < step->test_count; i++)
        if (!test_passes(&step->tests[i], access))
            return false;
    return true;
}

GC_INLINE struct gc_barrier_buffer *buffer_for(const struct gc_barrier *barrier,
                                               struct gc_mutator *mutator) {
    return (struct gc_barrier_buffer *)((char *)mutator + barrier->buffer_offset);
}

GC_INLINE void drain_buffer(const struct gc_barrier *barrier, struct gc_mutator *mutator) {
    struct gc_barrier_buffer *buffer = buffer_for(barrier, mutator);
    barrier->drain(mutator, buffer->entries, buffer->count);
    buffer->count = 0;
}

GC_INLINE void set_byte(const struct gc_barrier *barrier, size_t index) {
    atomic_store_explicit((_Atomic uint8_t *)barrier->table + index, barrier->byte,
                          memory_order_release);
}

// Returns the value that a load is to use.
GC_INLINE gc_ref act(const struct gc_barrier *barrier, struct access access, bool is_load) {
    if (barrier->action == GC_APPEND) {
        struct gc_barrier_buffer *buffer = buffer_for(barrier, access.mutator);
        if (GC_UNLIKELY(buffer->count == GC_BUFFER_ENTRIES))
            drain_buffer(barrier, access.mutator);
        buffer->entries[buffer->count++] = operand_of(access, barrier->operand);
    } else if (is_load) {
        return barrier->load(access.mutator, access.object, access.slot, access.value);
    } else if (barrier->action == GC_CALL) {
        barrier->store(access.mutator, access.object, access.slot, access.value);
    } else {
        set_byte(barrier, (uintptr_t)operand_of(access, barrier->operand) >> barrier->shift);
    }
    return access.value;
}

GC_INLINE void full_fence(void) {
#ifndef __SANITIZE_THREAD__
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

GC_INLINE void run_store_barriers(const struct steps *steps, struct access access) {
    for (const struct step *step = steps->steps; step < steps->steps + steps->count; step++) {
        if (GC_UNLIKELY(step->barrier->fence))
            full_fence();
        if (tests_pass(step, access))
            act(step->barrier, access, false);
    }
}

GC_INLINE gc_ref run_load_barriers(const struct steps *steps, struct access access) {
    for (const struct step *step = steps->steps; step < steps->steps + steps->count; step++)
        if (tests_pass(step, access))
            access.value = act(step->barrier, access, true);
    return access.value;
}

#endif
