// java.lang.invoke.MemberName, through which method handles name methods and fields.
#ifndef VM_JDK_MEMBER_NAME_H
#define VM_JDK_MEMBER_NAME_H

#include "runtime/thread.h"

#define JDK_MEMBER_NAME "java/lang/invoke/MemberName"
#define JDK_HANDLE_NATIVES "java/lang/invoke/MethodHandleNatives"

// The method of a resolved MemberName. Neither is a safepoint.
struct vm_method *jdk_member_method(gc_ref member);
// Whether a call through it selects a method by the receiver's class.
bool jdk_member_dispatches(gc_ref member);
// The MemberName of the code that a method handle runs.
gc_ref jdk_handle_entry(struct vm_thread *thread, gc_ref handle);

#endif
