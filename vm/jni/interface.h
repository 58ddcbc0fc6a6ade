// The JNI function table. Each file of this folder fills in its own part, and jdk/ the part that
// depends on the class library: strings, direct buffers and reflection.
#ifndef VM_JNI_INTERFACE_H
#define VM_JNI_INTERFACE_H

#include "jni/transition.h"

extern struct JNINativeInterface_ jni_functions;

// Starts the function that fills in a file's part, as the library loads.
#define JNI_FILL_TABLE __attribute__((constructor)) static void fill_table(void)

// The loader in which FindClass looks, given who is calling; and the address of an exported
// function in the libraries that a method's loader has loaded, or NULL. Also from jdk/.
struct vm_loader *jni_calling_loader(struct vm_thread *thread);
void *jni_find_symbol(struct vm_thread *thread, const struct vm_method *method, const char *name);

// Frees the current frame of local references.
void jni_drop_locals(struct vm_thread *thread, gc_ref *outer_frame);

// Name, C type, member of jvalue, member of vm_value, kind.
#define JNI_PRIMITIVE_TYPES(X)                                                                     \
    X(Boolean, jboolean, z, i, 'Z')                                                                \
    X(Byte, jbyte, b, i, 'B')                                                                      \
    X(Char, jchar, c, i, 'C')                                                                      \
    X(Short, jshort, s, i, 'S')                                                                    \
    X(Int, jint, i, i, 'I')                                                                        \
    X(Long, jlong, j, j, 'J')                                                                      \
    X(Float, jfloat, f, f, 'F')                                                                    \
    X(Double, jdouble, d, d, 'D')

// Libraries call into Java with an exception pending. It is set aside until the end of the C block,
// and is pending again then unless a new one is.
struct jni_set_aside {
    struct vm_thread *thread;
    vm_handle exception;
};

static inline struct jni_set_aside jni_set_aside_exception(struct vm_thread *thread) {
    vm_handle exception = vm_handle_new(thread, thread->exception);
    thread->exception = GC_NULL;
    return (struct jni_set_aside){thread, exception};
}

static inline void jni_restore_exception(const struct jni_set_aside *aside) {
    if (!aside->thread->exception)
        aside->thread->exception = *aside->exception;
}

#define JNI_ENTER_TO_RUN_JAVA(env)                                                                 \
    JNI_ENTER(env);                                                                                \
    __attribute__((cleanup(jni_restore_exception), unused)) const struct jni_set_aside aside =     \
        jni_set_aside_exception(thread)

#endif
