// Small services that several of the class library's natives share.
#ifndef VM_JDK_SYSTEM_H
#define VM_JDK_SYSTEM_H

#include "jdk/options.h"
#include "runtime/builtin.h"

vm_builtin_function jdk_do_nothing;

// A builtin that is one expression.
#define JDK_ANSWER(class_name, name, result)                                                       \
    VM_BUILTIN(VM_JOIN(name##_, __LINE__), class_name, #name, NULL) {                              \
        return result;                                                                             \
    }

int64_t jdk_epoch_ms(void);
struct gc_statistics jdk_heap(void);
struct vm_class_statistics jdk_metaspace(void);
bool jdk_supports_jni_version(int32_t version);
// What a JNIEnv points to.
const void *jdk_jni_functions(void);
// A ByteBuffer on memory outside the heap.
gc_ref jdk_new_direct_buffer(struct vm_thread *thread, const void *memory, int64_t size);

// fprintf, unless a program that embeds the VM has asked for its messages.
JNIEXPORT int jio_fprintf(FILE *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Initialises the constructor's class and makes an instance; it protects the arguments meanwhile.
// With an exception pending it does nothing, so that a caller may build the arguments unchecked.
gc_ref jdk_new(struct vm_thread *thread, struct vm_method *constructor, union vm_value *arguments);
#define JDK_NEW(thread, constructor, ...)                                                          \
    jdk_new(thread, constructor, (union vm_value[]){VM_VOID, __VA_ARGS__})

gc_ref jdk_get_static(struct vm_thread *thread, const char *class_name, const char *name);
void jdk_set_static(struct vm_thread *thread, const char *class_name, const char *name,
                    union vm_value value);

// An array of what the thread's handles hold, from `first` to the newest; or GC_NULL if an
// exception is pending.
gc_ref jdk_array_of_handles(struct vm_thread *thread, struct vm_class *component, vm_handle first);
// A String[] of texts in the platform's encoding.
gc_ref jdk_array_of_texts(struct vm_thread *thread, struct jdk_texts texts);

#endif
