// Starting and stopping the VM.
#ifndef VM_JDK_BOOT_H
#define VM_JDK_BOOT_H

#include "jdk/options.h"
#include "runtime/thread.h"

// Starts the heap and the class library, with the options already parsed. The calling thread
// becomes "main", and is running afterwards.
struct vm_thread *jdk_boot(struct gc_error *error);
// Ends the logs and removes the files through which tools find the process.
void jdk_finish(void);
_Noreturn void jdk_exit(int status);

// When the VM was created, by vm_now and in milliseconds since 1970, and when it was ready.
extern struct jdk_boot_times {
    _Atomic int64_t start, start_epoch_ms, ready_epoch_ms;
} jdk_boot_times;

// The application class loader; null while booting.
struct vm_loader *jdk_system_loader(void);
void *jdk_libjava_symbol(const char *name);

// What boot calls in other files: the first as a step, and the others in each pause.
void jdk_signals_start(struct vm_thread *thread);
void jdk_references_after_collection(const struct gc_statistics *heap);
void jdk_beans_after_collection(const struct gc_statistics *heap);

#endif
