// The compiler as the rest of the VM sees it. What the layers under it need is in
// interpreter/tiering.h and runtime/above.h. docs/compiler.md is the way in.
#ifndef VM_COMPILER_COMPILER_H
#define VM_COMPILER_COMPILER_H

#include "runtime/thread.h"

// By the options, and by what the processor can do.
bool jit_is_on(void);
// Once the VM has booted, and as it ends.
void jit_start(void);
void jit_finish(void);

// After a call site that jit_library_watch_call_site has marked gets another target. Returns
// whether any code had the old one. Safepoint.
bool jit_call_site_changed(struct vm_thread *thread, gc_ref site);
// Frees the code that is no longer used, and so lets go of its constants. Safepoint.
void jit_sweep(struct vm_thread *thread);

// Writes /tmp/perf-PID.map, from which perf names compiled methods.
void jit_write_perf_map(void);

// The time that all compilations so far have taken.
uint64_t jit_total_nanoseconds(void);

#endif
