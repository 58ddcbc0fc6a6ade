// Small services that several of the class library's natives share.
#ifndef VM_JDK_SYSTEM_H
#define VM_JDK_SYSTEM_H

#include "jdk/options.h"
#include "runtime/builtin.h"

vm_builtin_function jdk_do_nothing;

int64_t jdk_epoch_ms(void);
int32_t jdk_processor_count(void);
bool jdk_supports_jni_version(int32_t version);

// An array of what the thread's handles hold, from `first` to the newest.
gc_ref jdk_array_of_handles(struct vm_thread *thread, struct vm_class *component, vm_handle first);
// A String[] of texts in the platform's encoding.
gc_ref jdk_array_of_texts(struct vm_thread *thread, struct jdk_texts texts);

#endif
