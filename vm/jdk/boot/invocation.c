// JNI's invocation interface.
#include <stdio.h>
#include <stdlib.h>

#include "jdk/base/members.h"
#include "jdk/base/process.h"
#include "jdk/base/support.h"
#include "jdk/boot/boot.h"
#include "jdk/threads/threads.h"
#include "jni/interface.h"
#include "runtime/call.h"

enum { JVMTI_VERSION_BITS = 0x30000000 };

static atomic_bool was_created, is_destroyed;

static jint get_env(JavaVM *vm, void **env, jint version) {
    (void)vm;
    struct vm_thread *thread = vm_thread_current();
    *env = NULL;
    if (!thread || is_destroyed)
        return JNI_EDETACHED;
    if ((version & JVMTI_VERSION_BITS) == JVMTI_VERSION_BITS)
        jio_fprintf(stderr, "gclab: JVMTI is not supported\n");
    if (!jdk_supports_jni_version(version))
        return JNI_EVERSION;
    *env = jni_env_of(thread);
    return JNI_OK;
}

static jint attach(void **env, const JavaVMAttachArgs *arguments, bool is_daemon) {
    if (is_destroyed)
        return JNI_ERR;
    if (arguments && !jdk_supports_jni_version(arguments->version))
        arguments = NULL;
    struct vm_thread *thread = vm_thread_current();
    if (!thread) {
        thread = jdk_attach_thread(arguments ? arguments->name : NULL,
                                   arguments ? arguments->group : NULL, is_daemon);
        if (!thread)
            return JNI_ENOMEM;
        gc_enter_native(thread->mutator);
    }
    *env = jni_env_of(thread);
    return JNI_OK;
}

static jint attach_user_thread(JavaVM *vm, void **env, void *arguments) {
    (void)vm;
    return attach(env, arguments, false);
}

static jint attach_daemon(JavaVM *vm, void **env, void *arguments) {
    (void)vm;
    return attach(env, arguments, true);
}

static jint detach(JavaVM *vm) {
    (void)vm;
    struct vm_thread *thread = vm_thread_current();
    if (!thread || is_destroyed)
        return JNI_OK;
    if (vm_stack_top(thread).method)
        return JNI_ERR;
    gc_leave_native(thread->mutator);
    jdk_end_thread(thread);
    return JNI_OK;
}

static void suspend_unless_self(struct gc_mutator *mutator, void *self) {
    if (gc_mutator_data(mutator) != self)
        vm_thread_suspend(gc_mutator_data(mutator));
}

static void count_unsuspended(struct vm_thread *thread, void *count) {
    *(unsigned *)count += !thread->is_suspended && thread != vm_thread_current();
}

// A handshake misses a thread that has been started and has yet to attach.
static void suspend_daemons(struct vm_thread *self) {
    unsigned left;
    do {
        gc_handshake_all(self->mutator, suspend_unless_self, self);
        left = 0;
        vm_for_each_thread(count_unsuspended, &left);
    } while (left > 0);
}

static jint destroy(JavaVM *vm) {
    (void)vm;
    if (is_destroyed)
        return JNI_ERR;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_2, "DestroyJavaVM", NULL};
    void *env;
    // With the heap full there may be no room for a Thread, and then none for the hooks either.
    bool is_attached = attach(&env, &arguments, false) == JNI_OK;
    vm_await_last_user_thread(vm_thread_current());
    if (is_attached) {
        JNI_ENTER(env);
        thread->exception = GC_NULL;
        struct vm_method *shutdown = JDK_METHOD("java/lang/Shutdown", "shutdown", "()V");
        if (vm_initialize_class(thread, shutdown->holder))
            vm_call(thread, shutdown, NULL);
        thread->exception = GC_NULL;
        // The program is over, so this last stop is no part of its figures.
        jdk_end_events();
        suspend_daemons(thread);
    }
    is_destroyed = true;
    jdk_finish();
    return JNI_OK;
}

static const struct JNIInvokeInterface_ functions = {
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach_user_thread,
    .AttachCurrentThreadAsDaemon = attach_daemon,
    .DetachCurrentThread = detach,
    .GetEnv = get_env,
};
static JavaVM the_vm = &functions;

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments) {
    if (JNI_GetDefaultJavaVMInitArgs(arguments) != JNI_OK)
        return JNI_EVERSION;
    if (atomic_exchange(&was_created, true))
        return is_destroyed ? JNI_ERR : JNI_EEXIST;
    struct gc_error error;
    struct vm_thread *thread = jdk_parse_options(arguments, &error) ? jdk_boot(&error) : NULL;
    if (!thread) {
        jio_fprintf(stderr, "gclab: %s\n", error.message);
        is_destroyed = true;
        return JNI_EINVAL;
    }
    gc_enter_native(thread->mutator);
    *vm = &the_vm;
    *env = jni_env_of(thread);
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
    bool exists = was_created && !is_destroyed;
    if (exists && capacity > 0)
        *vms = &the_vm;
    if (count)
        *count = exists;
    return JNI_OK;
}

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments) {
    jint version = ((JavaVMInitArgs *)arguments)->version;
    return version != JNI_VERSION_1_1 && jdk_supports_jni_version(version) ? JNI_OK : JNI_ERR;
}
