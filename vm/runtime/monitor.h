// Object monitors.
#ifndef VM_RUNTIME_MONITOR_H
#define VM_RUNTIME_MONITOR_H

#include "runtime/thread.h"

// The uncontended cases. Neither makes a call; on false, use the function below.
static inline bool vm_monitor_try_enter(struct vm_thread *thread, gc_ref object) {
    (void)thread, (void)object;
    return false;
}

static inline bool vm_monitor_try_exit(struct vm_thread *thread, gc_ref object) {
    (void)thread, (void)object;
    return false;
}

// May block, and so is a safepoint.
void vm_monitor_enter(struct vm_thread *thread, gc_ref object);
// Throws IllegalMonitorStateException unless the thread owns the monitor. A safepoint only then.
bool vm_monitor_exit(struct vm_thread *thread, gc_ref object);

#endif
