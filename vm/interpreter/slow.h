// Where handlers jump when their op is not the usual case. Each of these goes on interpreting.
#ifndef VM_INTERPRETER_SLOW_H
#define VM_INTERPRETER_SLOW_H

#include "interpreter/code.h"

// Does the whole op, or throws what it calls for. A jump or a call polls and tries again.
op_handler slow_op;
// Resolves what the op names, and turns it into a quick one.
op_handler slow_resolve;
// Finds the handler for the pending exception. The frame's pc is set.
op_handler slow_unwind;
op_handler slow_linker_failed, slow_weak_root;

// The barriers that call out.
uint64_t slow_load(const struct cell *pc, struct vm_frame *frame, gc_ref object,
                   struct vm_thread *thread, size_t offset);
uint64_t slow_store(const struct cell *pc, struct vm_frame *frame, uint64_t accumulator,
                    struct vm_thread *thread, gc_ref object, size_t offset);
// For a call whose selected target has not run yet.
uint64_t slow_translate(const struct cell *pc, struct vm_frame *frame, uint64_t accumulator,
                        struct vm_thread *thread, struct vm_method *method);

#endif
