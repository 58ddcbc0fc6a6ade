// Bytecode verification (JVMS 4.9 and 4.10). Code that passes cannot forge a reference, so the
// translator and the collectors may trust it.
#ifndef VM_VERIFIER_VERIFIER_H
#define VM_VERIFIER_VERIFIER_H

#include "runtime/class.h"

// It may load other classes. It throws VerifyError, ClassFormatError, or what loading threw.
bool vm_verify_class(struct vm_thread *thread, struct vm_class *class);

#endif
