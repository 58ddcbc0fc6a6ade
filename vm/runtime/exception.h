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

// Throws a new instance of any Throwable class. `message` may be null.
void vm_throw_new(struct vm_thread *thread, struct vm_class *class, const char *message);

// Whether an instance of the named bootstrap class is pending. No safepoint.
bool vm_pending_is(const struct vm_thread *thread, const char *class_name);

// The checks that instructions make.
enum vm_check {
    VM_NULL_POINTER,
    VM_DIVISION_BY_ZERO,
    VM_BAD_INDEX,
    VM_NEGATIVE_SIZE,
    VM_BAD_CAST,
    VM_BAD_STORE,
    VM_CHECK_COUNT,
};

// As vm_throw, but quick enough for programs that fail checks as a habit. The message may be null.
void vm_fail_check(struct vm_thread *thread, enum vm_check check, const char *message);
// The class of the check's exception, or null if it has never failed.
const struct vm_class *vm_class_thrown_by(enum vm_check check);

#endif
