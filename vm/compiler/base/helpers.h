// C functions that compiled code calls. Those that are builtins list their arguments.
#ifndef VM_COMPILER_BASE_HELPERS_H
#define VM_COMPILER_BASE_HELPERS_H

#include "runtime/builtin.h"

// These always throw: (exception); and (an enum vm_check, what its message needs...).
vm_builtin_function jit_throw, jit_throw_failure;
// As the second, but it returns the exception, and throws only if that cannot be made.
vm_builtin_function jit_make_failure;

// (class, dimensions, lengths...)
vm_builtin_function jit_new_multi_array;
// IR_FINALIZE: (object, the method's class, index)
vm_builtin_function jit_note_construction;
// (object), where jit_try_lock has failed.
vm_builtin_function jit_lock;

// Leaves. The first two give zero if they have done nothing.
uint32_t jit_try_lock(struct vm_thread *thread, gc_ref object);
uint32_t jit_unlock(struct vm_thread *thread, gc_ref object);
vm_builtin_function jit_float_remainder, jit_double_remainder;

#endif
