// Between java.lang.reflect's objects and the runtime's members, and between values and boxes.
#ifndef VM_JDK_REFLECTION_H
#define VM_JDK_REFLECTION_H

#include "runtime/class.h"

// A Method or a Constructor.
gc_ref jdk_reflect_method(struct vm_thread *thread, struct vm_method *method);
gc_ref jdk_reflect_field(struct vm_thread *thread, struct vm_field *field);
struct vm_method *jdk_reflected_method(struct vm_thread *thread, gc_ref executable);
struct vm_field *jdk_reflected_field(struct vm_thread *thread, gc_ref field);

// No safepoint.
gc_ref jdk_protection_domain(struct vm_thread *thread, const struct vm_class *class);

// A reference comes back as it is.
gc_ref jdk_box(struct vm_thread *thread, union vm_value value, char kind);
// The Class[] of a method descriptor's parameters.
gc_ref jdk_parameter_types(struct vm_thread *thread, struct vm_loader *loader,
                           const char *descriptor);

#endif
