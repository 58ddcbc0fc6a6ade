// What the engine asks of the machine; x86/ implements this header.
#ifndef VM_COMPILER_ENGINE_MACHINE_H
#define VM_COMPILER_ENGINE_MACHINE_H

#include "compiler/backend/metadata.h"

// What the processor lacks for compiled code, or null.
const char *jit_missing_feature(void);

// An instruction that may touch a bad address, and the site to go to if it does.
struct jit_fault {
    uint32_t instruction, site;
};

// Machine code that has no address yet. It starts with its entry. All numbers are offsets into it.
struct jit_assembly {
    const uint8_t *bytes;
    uint32_t size, hot_end, instructions_end;
    uint32_t frame_bytes;
    struct jit_metadata metadata;
    // Where calls come back.
    JIT_LIST(uint32_t) returns;
    JIT_LIST(struct jit_fault) faults;
};

void jit_emit(struct jit_backend *backend, struct jit_assembly *assembly);
void jit_disassemble(FILE *out, const uint8_t *code, uint32_t size);

// ---- Frames. A call from compiled code leaves its return address just under the frame's slots.

const struct jit_site *jit_site_after(const void *return_address);
// Makes a call come back to its site, and so to the interpreter. Threads may be running the code.
void jit_divert_return(uint8_t *writable_return_address);

// The mutator's `embedder_words` while compiled code runs.
enum { JIT_WORD_THREAD, JIT_WORD_STACK_LIMIT };
// Of the registers that a stub saves: the one with a call's result, and with an allocation's type
// and, in its upper half, its length.
enum { JIT_RESULT_REGISTER = 0 };

// Calls compiled code with the thread's `arguments`. A run of frames ends at its return address.
uint64_t jit_enter(const void *entry, struct gc_mutator *mutator, const struct vm_method *method);
extern const char jit_enter_returns[];

// The program counter and the stack pointer in a signal's ucontext_t.
const uint8_t *jit_interrupted_at(const void *context);
void *const *jit_interrupted_stack(const void *context);
void jit_continue_at(void *context, const void *address);

// ---- What the stubs call; engine/ implements these.

// Compiled code goes on by returning through a word of its stack, with a value.
struct jit_continuation {
    uint64_t value;
    void **return_address;
};

// The arguments are the thread's.
struct jit_continuation jit_call_interpreter(struct vm_thread *thread, struct vm_method *method,
                                             void **return_address);
struct jit_continuation jit_call_runtime(struct vm_thread *thread, vm_builtin_function *function,
                                         void **return_address);
// Polls, or allocates. The stub restores the registers.
void jit_slow_path(struct vm_thread *thread, struct jit_saved *saved);
// The return address lies in a site.
struct jit_continuation jit_leave_at_site(struct vm_thread *thread, struct jit_saved *saved);

#endif
