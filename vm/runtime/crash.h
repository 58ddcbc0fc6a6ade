// Faults: the report of a crash, and the accesses that survive one.
#ifndef VM_RUNTIME_CRASH_H
#define VM_RUNTIME_CRASH_H

#include "runtime/builtin.h"

// Call it once the heap has started. The hook, which may be null, runs after a report.
void vm_report_crashes(void (*abort_hook)(void));

// Runs an intrinsic that touches memory outside the heap. If that faults, as a mapped file does
// past its end, it declines, and `thread->fault_signal` says why.
union vm_value vm_try_access(struct vm_thread *thread, union vm_value *arguments,
                             vm_builtin_function *access);

#endif
