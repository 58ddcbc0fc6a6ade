// Compiled frames. One is known by the word under it, which holds the address that a call will
// return to. Its slots follow, and then the word of its caller.
#ifndef VM_COMPILER_ENGINE_FRAMES_H
#define VM_COMPILER_ENGINE_FRAMES_H

#include "compiler/engine/code.h"
#include "interpreter/tiering.h"

static inline void **jit_caller_of(void *const *return_address, const struct jit_code *code) {
    return (void **)((char *)(return_address + 1) + code->frame_bytes);
}

// Whether the word is no frame's, because the interpreter has called the one above it.
static inline bool jit_ends_run(void *const *return_address) {
    return *return_address == jit_enter_returns;
}

// Makes the run of frames visible to walks of the stack. `saved` may be null.
static inline const struct vm_frame *
jit_push_anchor(struct vm_thread *thread, void *const *return_address, struct jit_saved *saved) {
    struct vm_frame *anchor = frame_push_entry(thread, &anchor_code);
    anchor->registers[ANCHOR_RETURN_ADDRESS].bits = (uintptr_t)return_address;
    anchor->registers[ANCHOR_SAVED_REGISTERS].bits = (uintptr_t)saved;
    return anchor;
}

// The thread cannot run meanwhile.
void jit_for_each_running_code(const struct vm_thread *thread,
                               void (*visit)(struct jit_code *code));

// deoptimize.c: replaces the frame with the interpreter's, and returns how its caller is to go on.
// `saved` is null if an exception has come to a call. If one is pending afterwards, the caller has
// yet to look at it.
struct jit_continuation jit_deoptimize(struct vm_thread *thread, const struct jit_site *site,
                                       void **return_address, const struct jit_saved *saved);

#endif
