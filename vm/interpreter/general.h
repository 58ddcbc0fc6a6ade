// The general case of each op, in plain C: whatever throws, blocks or needs the collector.
// The frame is the thread's newest, and its pc is at the op.
#ifndef VM_INTERPRETER_GENERAL_H
#define VM_INTERPRETER_GENERAL_H

#include "interpreter/code.h"

// Leaves the pc at what runs next, or an exception pending.
void general_run(struct vm_thread *thread, struct vm_frame *frame);

// Throws what a call deserves whose receiver is null or lacks an interface.
void general_reject_receiver(struct vm_thread *thread, const struct vm_frame *frame);

// Hands the pending exception to the frame's handler and moves the pc there; or releases the
// frame's monitor and returns false.
bool general_catch(struct vm_thread *thread, struct vm_frame *frame);

#endif
