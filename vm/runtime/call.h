// Calls between C and Java, and the Java stack. The execution engine implements this header.
#ifndef VM_RUNTIME_CALL_H
#define VM_RUNTIME_CALL_H

#include "runtime/class.h"
#include "runtime/thread.h"

// Runs exactly `method`, whose holder is linked; it initialises no class. The arguments, one value
// each with the receiver first, are copied before any safepoint. If it throws, the result is zero.
union vm_value vm_call(struct vm_thread *thread, struct vm_method *method,
                       const union vm_value *arguments);

#define VM_CALL(thread, method, ...) vm_call(thread, method, (const union vm_value[]){__VA_ARGS__})

// From the newest frame to the oldest, then NULL. Native methods have frames too. The thread is
// the caller's own, or the world is stopped.
const struct vm_frame *vm_frame_newest(const struct vm_thread *thread);
const struct vm_frame *vm_frame_older(const struct vm_frame *frame);
struct vm_method *vm_frame_method(const struct vm_frame *frame);
// -1 in a method that is not running bytecode.
int32_t vm_frame_bci(const struct vm_frame *frame);

// For a crash report: finds the newest frame in the ucontext_t of a signal, if it is there.
void vm_frame_recover(struct vm_thread *thread, const void *context);

void vm_frame_visit_roots(const struct vm_frame *frame, gc_root_visitor *visit, void *context);

// The text of a helpful NullPointerException raised at an instruction, to be freed; or NULL.
char *vm_describe_null_pointer(const struct vm_method *method, uint32_t bci);

#endif
