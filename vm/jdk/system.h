// Small services that several of the class library's natives share.
#ifndef VM_JDK_SYSTEM_H
#define VM_JDK_SYSTEM_H

#include "jdk/options.h"
#include "runtime/builtin.h"

vm_builtin_function jdk_do_nothing;

int64_t jdk_epoch_ms(void);
struct gc_statistics jdk_heap(void);
int32_t jdk_processor_count(void);
bool jdk_supports_jni_version(int32_t version);

// Initialises the constructor's class and makes an instance; it protects the arguments meanwhile.
// With an exception pending it does nothing, so that a caller may build the arguments unchecked.
gc_ref jdk_new(struct vm_thread *thread, struct vm_method *constructor, union vm_value *arguments);
#define JDK_NEW(thread, constructor, ...)                                                          \
    jdk_new(thread, constructor, (union vm_value[]){VM_VOID, __VA_ARGS__})

// For a primitive field.
void jdk_set_static(struct vm_thread *thread, const char *class_name, const char *name,
                    union vm_value value);

// An array of what the thread's handles hold, from `first` to the newest.
gc_ref jdk_array_of_handles(struct vm_thread *thread, struct vm_class *component, vm_handle first);
// A String[] of texts in the platform's encoding.
gc_ref jdk_array_of_texts(struct vm_thread *thread, struct jdk_texts texts);

#endif
