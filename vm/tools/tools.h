// Looking inside a running VM with the JDK's tools. This is all that the rest of the VM calls.
#ifndef VM_TOOLS_TOOLS_H
#define VM_TOOLS_TOOLS_H

#include "runtime/thread.h"

// Publishes the counters that jps and jstat read, and says when that is next due.
void tools_sample(struct vm_thread *thread);
int64_t tools_sample_time(void);

// Maps the counters of a VM, which may be this one or HotSpot; null if it publishes none.
// Safepoint.
const void *tools_map_counters(struct vm_thread *thread, pid_t pid, size_t *size);
void tools_unmap_counters(void *counters, size_t size);

// Opens the attach socket if a tool is asking for that, and else prints a thread dump.
void tools_on_quit_signal(struct vm_thread *thread);

// Writes a heap dump, the first time only. It allocates no objects. Safepoint.
void tools_dump_on_out_of_memory(struct vm_thread *thread, const char *message);

// Removes the counters' file and the socket.
void tools_finish(void);

#endif
