// What the runtime tells the compiler, which implements this header.
#ifndef VM_RUNTIME_ASSUMPTION_H
#define VM_RUNTIME_ASSUMPTION_H

#include "runtime/class.h"

// Once this returns, no code that relies on it runs. A safepoint only if there was such code.
void vm_break_assumption(struct vm_thread *thread, struct vm_assumption *assumption);

// Classes are freed between these two, when no compilation is under way. The first is a safepoint.
void vm_hold_compiler(struct vm_thread *thread);
void vm_release_compiler(void);
// Before those that are marked `is_dying` are freed.
void vm_forget_dying_classes(void);

#endif
