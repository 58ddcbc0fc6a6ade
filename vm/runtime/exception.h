// Throwing from C. Each of these leaves an exception pending, and is a safepoint.
#ifndef VM_RUNTIME_EXCEPTION_H
#define VM_RUNTIME_EXCEPTION_H

#include "runtime/thread.h"

// `class_name` is a bootstrap class in internal form. A null format gives no message. An exception
// that was already pending is dropped.
void vm_throw(struct vm_thread *thread, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// The same, with the pending exception as the cause.
void vm_throw_caused(struct vm_thread *thread, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// These three run no Java code, and work however little heap or stack is left.
void vm_throw_out_of_memory(struct vm_thread *thread, const char *message);
void vm_throw_heap_exhausted(struct vm_thread *thread);
void vm_throw_stack_overflow(struct vm_thread *thread);

// Throws a new instance of any Throwable class. `message` may be null.
void vm_throw_new(struct vm_thread *thread, struct vm_class *class, const char *message);

// A Throwable's layout is the class library's, so jdk/ implements this. No safepoint.
void vm_set_cause(struct vm_thread *thread, gc_ref throwable, gc_ref cause);

// Whether an instance of the named bootstrap class is pending. No safepoint.
bool vm_pending_is(const struct vm_thread *thread, const char *class_name);

#endif
