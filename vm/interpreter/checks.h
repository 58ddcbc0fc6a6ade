// The rare sides of ops, which the interpreter and compiled code share. Each is a safepoint.
#ifndef VM_INTERPRETER_CHECKS_H
#define VM_INTERPRETER_CHECKS_H

#include "interpreter/code.h"

// Throws if it returns false.
bool check_not_null(struct vm_thread *thread, gc_ref object);
void throw_division_by_zero(struct vm_thread *thread);
void throw_bad_index(struct vm_thread *thread, int32_t index, uint32_t length);
void throw_bad_store(struct vm_thread *thread, gc_ref value);
void throw_bad_cast(struct vm_thread *thread, gc_ref object, const struct vm_class *wanted);

// IR_FINALIZE, in a method of `holder`.
void note_construction(struct vm_thread *thread, vm_handle object, struct vm_class *holder,
                       uint16_t index);
void enter_monitor(struct vm_thread *thread, gc_ref object);

#endif
