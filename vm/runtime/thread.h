// Java threads, and the handles through which C code holds objects.
#ifndef VM_RUNTIME_THREAD_H
#define VM_RUNTIME_THREAD_H

#include "runtime/value.h"

// Spare bytes past `stack_limit`: room for the largest frame, twice, and for throwing the error.
enum { VM_STACK_SLACK = 2 << 20 };

struct vm_thread {
    struct gc_mutator *mutator;
    // Java frames have a stack of their own, which grows upward from `stack_base`. A frame that
    // would start past the limit overflows it.
    char *stack_base, *stack_limit;
    // The newest frame, whenever C code runs; null if there is none.
    struct vm_frame *frame;
    // Below this address the C stack, which grows downward, is too short for a call into Java.
    char *c_stack_limit;
    // Roots: the pending exception and the java.lang.Thread.
    gc_ref exception, object;
    gc_ref *handles, *handle_top;
    // A JNIEnv points here.
    const void *jni_functions;
};

// Lasts until the enclosing VM_HANDLE_SCOPE ends or the enclosing native method returns.
static inline vm_handle vm_handle_new(struct vm_thread *thread, gc_ref object) {
    *thread->handle_top = object;
    return thread->handle_top++;
}

struct vm_handle_scope {
    struct vm_thread *thread;
    gc_ref *top;
};

static inline void vm_handle_scope_end(const struct vm_handle_scope *scope) {
    scope->thread->handle_top = scope->top;
}

// Frees, at the end of the C block, the handles made after it.
#define VM_HANDLE_SCOPE(owner)                                                                     \
    __attribute__((cleanup(vm_handle_scope_end), unused))                                          \
    const struct vm_handle_scope handle_scope = {(owner), (owner)->handle_top}

// Null on a thread that is not attached.
struct vm_thread *vm_thread_current(void);

// Reports a fault of the VM itself, with the collector, its phase and the Java stack, and aborts.
_Noreturn void vm_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
