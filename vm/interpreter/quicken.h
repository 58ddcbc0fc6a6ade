// An op that names a constant is resolved when it first runs, and then rewritten as a quick one.
#ifndef VM_INTERPRETER_QUICKEN_H
#define VM_INTERPRETER_QUICKEN_H

#include "interpreter/code.h"

// For the op at the pc of the thread's newest frame. Returns the handler that is to run it now,
// unless an exception is pending.
op_handler *quicken(struct vm_thread *thread, struct vm_frame *frame);

#endif
