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
// A counter that has run down, and one that has compiled code.
op_handler slow_report, slow_run_compiled;
op_handler slow_linker_failed, slow_weak_root;

// The barriers that call out.
uint64_t slow_load(const struct cell *pc, struct vm_frame *frame, gc_ref object,
                   struct vm_thread *thread, size_t offset);
uint64_t slow_store(const struct cell *pc, struct vm_frame *frame, uint64_t accumulator,
                    struct vm_thread *thread, gc_ref object, size_t offset);
// For a call whose selected target has not run yet.
uint64_t slow_translate(const struct cell *pc, struct vm_frame *frame, uint64_t accumulator,
                        struct vm_thread *thread, struct vm_method *method);

// ---- What they call. The frame is the thread's newest, and its pc is at the op.

// Returns the handler that is to run the op now, unless an exception is pending.
op_handler *quicken(struct vm_thread *thread, struct vm_frame *frame);
// Leaves the pc at what runs next, or an exception pending.
void general_run(struct vm_thread *thread, struct vm_frame *frame);
// Throws what a call deserves whose receiver is null or lacks an interface.
void general_reject_receiver(struct vm_thread *thread, const struct vm_frame *frame);
// Hands the pending exception to the frame's handler and moves the pc there; or releases the
// frame's monitor and returns false.
bool general_catch(struct vm_thread *thread, struct vm_frame *frame);

#endif
