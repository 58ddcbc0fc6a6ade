// When a method is profiled, compiled, and compiled again.
#ifndef VM_COMPILER_ENGINE_TIER_H
#define VM_COMPILER_ENGINE_TIER_H

#include "compiler/engine/code.h"

// The compiler's record of a method. Threads race on the counts, which are only hints.
struct jit_method {
    // Its calls, and a share of the rounds of its loops.
    _Atomic uint32_t heat;
    // The rounds since it was last seen to be called, and its first counter at that time.
    _Atomic uint32_t rounds;
    _Atomic int32_t entry_countdown;
    // How often failing guards have had it compiled again.
    _Atomic uint32_t recompilations;
    // Of its latest code.
    _Atomic uint32_t hot_bytes;
    // For its start, and for a loop.
    atomic_bool is_queued[2], is_hopeless[2];
};

// A guard has failed, or an exception has had to be interpreted.
void jit_note_trap(struct jit_code *code);

// ---- queue.c

// Asks the compiler's thread for code that starts at a counter. No safepoint.
void jit_request(const struct vm_code *code, uint32_t cell);
// Waits until what has been asked for that method is done. Safepoint.
void jit_await(struct vm_thread *thread, const struct vm_code *code);

// ---- compile.c

// Returns null, or why there is no code. The thread is the compiler's, and is native.
const char *jit_compile(struct vm_thread *thread, const struct vm_code *code, uint32_t cell);

#endif
