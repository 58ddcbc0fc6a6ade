// Signals, which a thread of the VM passes on to jdk.internal.misc.Signal.
#ifndef VM_JDK_SIGNALS_H
#define VM_JDK_SIGNALS_H

#include "runtime/thread.h"

void jdk_signals_start(struct vm_thread *thread);

#endif
