// The VM as a process: what boot has set up, its statistics, its messages and its end.
#ifndef VM_JDK_BASE_PROCESS_H
#define VM_JDK_BASE_PROCESS_H

#include <stdio.h>

#include "jdk/base/options.h"
#include "runtime/loader.h"

extern struct jdk_process {
    // From dlopen.
    void *libjava;
    // What a JNIEnv points to.
    const void *jni_functions;
    // The application class loader; null while booting.
    struct vm_loader *system_loader;
} jdk_process;

// When the VM was created, by vm_now and in milliseconds since 1970, and when it was ready.
extern struct jdk_boot_times {
    _Atomic int64_t start, start_epoch_ms, ready_epoch_ms;
} jdk_boot_times;

void *jdk_libjava_symbol(const char *name);
bool jdk_supports_jni_version(int32_t version);

int64_t jdk_epoch_ms(void);
struct gc_statistics jdk_heap(void);
struct vm_class_statistics jdk_metaspace(void);

// fprintf, unless a program that embeds the VM has asked for its messages.
JNIEXPORT int jio_fprintf(FILE *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Ends the logs and removes the files through which tools find the process.
void jdk_finish(void);
// The part of that which ends the GC log and the event stream. It may come earlier.
void jdk_end_events(void);
_Noreturn void jdk_exit(int status);

#endif
