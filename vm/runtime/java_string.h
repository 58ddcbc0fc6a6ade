// java.lang.String from C. Their layout is the class library's, so jdk/ implements this header.
#ifndef VM_RUNTIME_JAVA_STRING_H
#define VM_RUNTIME_JAVA_STRING_H

#include "runtime/thread.h"

// Text is modified UTF-8. These work as soon as vm_classes_start and vm_strings_start have run.
gc_ref vm_string_new(struct vm_thread *thread, const char *text);
gc_ref vm_string_literal(struct vm_thread *thread, const char *text);
gc_ref vm_string_intern(struct vm_thread *thread, gc_ref string);
// The caller frees the result. No safepoint.
char *vm_string_text(struct vm_thread *thread, gc_ref string);

void vm_strings_start(struct vm_thread *thread);

#endif
