// What the interpreter counts for the compiler, once a method is warm.
//
// Threads count without a lock and may lose each other's updates, so every figure is a hint.
#ifndef VM_INTERPRETER_PROFILE_H
#define VM_INTERPRETER_PROFILE_H

#include "interpreter/code.h"

typedef _Atomic uint32_t profile_count;

enum { PROFILE_TYPES = 4 };

// Every profiled op starts with its count. For a counter or a call without a receiver that is all.
struct branch_profile {
    profile_count count, not_taken;
};

struct switch_profile {
    profile_count count;
    // In the order of the table, and then the default.
    profile_count cases[];
};

// Of a call's receiver, of the operand of a type test, or of the array that a reference goes into.
// The first types to be seen get a row. Their classes may have been unloaded since.
struct type_profile {
    profile_count count, nulls, others;
    struct {
        _Atomic gc_type type;
        profile_count count;
    } rows[PROFILE_TYPES];
};

struct code_profile {
    profile_count *counts;
    // For each cell, where its counts start. Zero if it has none.
    uint32_t starts[];
};

// Swaps counting handlers into the method, unless it has them. No safepoint.
void profile_start(const struct vm_code *code);

// The counts of a cell, or null.
static inline void *profile_at(const struct vm_code *code, uint32_t position) {
    const struct code_profile *profile = atomic_load_explicit(&code->profile, memory_order_acquire);
    return profile && profile->starts[position] ? &profile->counts[profile->starts[position]]
                                                : NULL;
}

// The handler that counts and then does the work of a cell; null if it has nothing to count.
op_handler *profile_handler_at(const struct vm_code *code, uint32_t position);

#endif
