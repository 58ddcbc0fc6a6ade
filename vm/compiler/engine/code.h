// Compiled code, from its installation until its memory is freed.
//
// Code is current while its counter leads to it. When better code takes its place it is retired,
// and frames that run it go on. When something that it depends on changes it is invalid, and those
// frames go to the interpreter at their next safepoint. It is freed once no frame runs it.
#ifndef VM_COMPILER_ENGINE_CODE_H
#define VM_COMPILER_ENGINE_CODE_H

#include "compiler/engine/machine.h"

struct jit_code {
    // Its entry. Offsets count from here.
    const uint8_t *start;
    uint32_t frame_bytes;
    const struct jit_scope_record *scopes;
    const union jit_word *words;
    const uint64_t *constants;

    const struct vm_code *source;
    uint32_t entry_cell, size, hot_bytes, id;
    // A bit for each argument whose upper half has to be cleared.
    uint64_t narrow_arguments[4];
    _Atomic enum jit_code_state { JIT_CURRENT, JIT_RETIRED, JIT_INVALID } state;
    // How often its guards have failed.
    _Atomic uint32_t trap_count;
    // Threads that need it although none of their frames runs it.
    _Atomic uint32_t user_count;
    // While code is swept.
    atomic_bool may_be_freed;

    const uint32_t *returns;
    const struct jit_fault *faults;
    const struct jit_dependency *dependencies;
    struct gc_slot **roots;
    uint32_t return_count, fault_count, dependency_count, root_count;
    // Holds all those arrays.
    struct vm_arena memory;
    struct jit_code *previous, *next;
};

// Guards the list of all code, and each change of state. Nobody reaches a safepoint while holding
// it.
extern pthread_mutex_t jit_code_lock;

// Makes the code current. Gives up if the cache is full or if what it depends on has changed.
struct jit_code *jit_install(struct jit_graph *graph, const struct jit_assembly *assembly);
#define JIT_CACHE_FULL "the code cache is full"

// Later calls go to the interpreter. Those under way go on.
void jit_retire(struct jit_code *code);

// Invalidates the code that `picks` is true of. If there is any, it returns true, and no thread
// runs that code afterwards. Safepoint.
bool jit_invalidate(struct vm_thread *thread,
                    bool (*picks)(const struct jit_code *code, const void *subject),
                    const void *subject);

// The bytes of the code that is there, including what waits for a sweep.
size_t jit_bytes_in_use(void);
// Frees the code of the classes that are dying, and invalidates all that names them.
void jit_drop_dying_code(void);

// Visits all code, under the lock.
void jit_for_each_code(void (*visit)(const struct jit_code *code, void *context), void *context);

#endif
