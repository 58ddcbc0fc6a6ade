// The natives of System, Runtime and Object, and what the JDK's C code asks of the platform.
#include "jdk/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "classfile/descriptor.h"
#include "compiler/compiler.h"
#include "jdk/boot.h"
#include "jdk/members.h"
#include "jni/transition.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"

union vm_value jdk_do_nothing(struct vm_thread *thread, union vm_value *arguments) {
    (void)thread, (void)arguments;
    return VM_VOID;
}

gc_ref jdk_new(struct vm_thread *thread, struct vm_method *constructor, union vm_value *arguments) {
    VM_HANDLE_SCOPE(thread);
    vm_handle held = thread->handle_top;
    const char *type = constructor->descriptor + 1;
    for (size_t index = 1; *type != ')'; type = descriptor_skip(type), index++)
        vm_handle_new(thread, descriptor_kind(type) == 'L' ? arguments[index].ref : GC_NULL);
    vm_handle object = vm_handle_new(
        thread, thread->exception ? GC_NULL : vm_instantiate(thread, constructor->holder));
    if (!*object)
        return GC_NULL;
    arguments[0] = VM_REF(*object);
    for (size_t index = 1; held < object; held++, index++)
        if (*held)
            arguments[index] = VM_REF(*held);
    vm_call(thread, constructor, arguments);
    return thread->exception ? GC_NULL : *object;
}

void jdk_set_static(struct vm_thread *thread, const char *class_name, const char *name,
                    union vm_value value) {
    const struct vm_field *field = jdk_field(class_name, name);
    vm_set_value(thread, vm_mirror_of(thread, field->holder), field->offset, field->kind, value);
}

gc_ref jdk_get_static(struct vm_thread *thread, const char *class_name, const char *name) {
    const struct vm_field *field = jdk_field(class_name, name);
    return vm_get_ref(thread, vm_mirror_of(thread, field->holder), field->offset);
}

gc_ref jdk_array_of_handles(struct vm_thread *thread, struct vm_class *component, vm_handle first) {
    int32_t count = (int32_t)(thread->handle_top - first);
    struct vm_class *class = thread->exception ? NULL : vm_array_class(thread, component);
    gc_ref array = class ? vm_new_array(thread, class, count) : GC_NULL;
    for (int32_t index = 0; array && index < count; index++)
        vm_set_element(thread, array, index, first[index]);
    return array;
}

// libjava knows the platform's encoding from the time that it has read the locale.
gc_ref jdk_array_of_texts(struct vm_thread *thread, struct jdk_texts texts) {
    VM_HANDLE_SCOPE(thread);
    jstring (*decode)(JNIEnv *, const char *) = jdk_libjava_symbol("JNU_NewStringPlatform");
    vm_handle first = thread->handle_top;
    for (size_t index = 0; index < texts.count && !thread->exception; index++) {
        gc_enter_native(thread->mutator);
        jstring text = decode(jni_env_of(thread), texts.items[index]);
        gc_leave_native(thread->mutator);
        vm_handle_new(thread, jni_ref(thread, text));
    }
    return jdk_array_of_handles(thread, vm_known.string, first);
}

JVM_FUNCTION(jobjectArray, JVM_GetProperties, JNIEnv *env) {
    JNI_ENTER(env);
    return jni_local(thread, jdk_array_of_texts(thread, jdk_options.properties));
}

JVM_FUNCTION(jobjectArray, JVM_GetVmArguments, JNIEnv *env) {
    JNI_ENTER(env);
    return jni_local(thread, jdk_array_of_texts(thread, jdk_options.given));
}

JVM_FUNCTION(jobject, JVM_InitAgentProperties, JNIEnv *env, jobject properties) {
    (void)env;
    return properties;
}

JVM_FUNCTION(jstring, JVM_GetTemporaryDirectory, JNIEnv *env) {
    return (*env)->NewStringUTF(env, "/tmp");
}

VM_BUILTIN(object_clone, "java/lang/Object", "clone", NULL) {
    const struct vm_class *class = vm_class_of(arguments[0].ref);
    if (class->component ||
        (vm_is_subtype(class, vm_known.cloneable) && class->strength == GC_STRONG))
        return VM_REF(vm_clone(thread, &arguments[0].ref));
    VM_TEXT name = vm_class_name(class);
    vm_throw(thread, "java/lang/CloneNotSupportedException", "%s", name);
    return VM_VOID;
}

JDK_ANSWER("java/util/concurrent/atomic/AtomicLong", VMSupportsCS8, VM_INT(true))

// The vector API runs its plain Java code, in lanes of the default size.
VM_REGISTER_BUILTIN("jdk/internal/vm/vector/VectorSupport", "registerNatives", NULL,
                    jdk_do_nothing);
JDK_ANSWER("jdk/internal/vm/vector/VectorSupport", getMaxLaneCount, VM_INT(-1))
JDK_ANSWER("jdk/internal/vm/vector/VectorSupport", getCPUFeatures,
           VM_REF(vm_string_new(thread, "")))

// ---- Time

int64_t jdk_epoch_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / VM_MILLISECOND;
}

VM_INTRINSIC(current_time, "java/lang/System", "currentTimeMillis", NULL) {
    return VM_LONG(jdk_epoch_ms());
}

VM_INTRINSIC(nano_time, "java/lang/System", "nanoTime", NULL) {
    return VM_LONG(vm_now());
}

// The library asks again, with a nearer offset, when it gets -1.
VM_BUILTIN(time_adjustment, "jdk/internal/misc/VM", "getNanoTimeAdjustment", NULL) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t seconds = now.tv_sec - arguments[0].j;
    return VM_LONG(seconds > UINT32_MAX || seconds < -(int64_t)UINT32_MAX
                       ? -1
                       : seconds * VM_SECOND + now.tv_nsec);
}

// ---- The process and its heap

JVM_FUNCTION(void, JVM_Halt, jint status) {
    jdk_exit(status);
}

struct gc_statistics jdk_heap(void) {
    struct gc_statistics statistics;
    gc_read_statistics(&statistics);
    return statistics;
}

struct vm_class_statistics jdk_metaspace(void) {
    struct vm_class_statistics statistics;
    vm_read_class_statistics(&statistics);
    return statistics;
}

JVM_FUNCTION(jlong, JVM_FreeMemory, void) {
    struct gc_statistics now = jdk_heap();
    return now.capacity - now.used;
}

JVM_FUNCTION(void, JVM_GC, void) {
    JNI_ENTER(jni_env_of(vm_thread_current()));
    jit_sweep(thread);
    gc_collect(thread->mutator, "System.gc()");
    vm_unload_classes_in_background();
}

// None of these looks at its arguments.
#define ANSWER(name, value)                                                                        \
    JVM_FUNCTION(jlong, JVM_##name, void) {                                                        \
        return value;                                                                              \
    }
ANSWER(NanoTime, vm_now())
ANSWER(TotalMemory, jdk_heap().capacity)
ANSWER(MaxMemory, jdk_heap().max)
ANSWER(ActiveProcessorCount, gc_processor_count())
ANSWER(IsUseContainerSupport, gc_obeys_container())
ANSWER(IsPreviewEnabled, classfile_allows_preview)
ANSWER(IsStaticallyLinked, false)
// The library then gives each virtual thread an OS thread, and calls C through libffi.
ANSWER(IsContinuationsSupported, false)
ANSWER(IsForeignLinkerSupported, false)
// Only -XshowSettings:system asks.
ANSWER(IsContainerized, false)
// There is no archive of classes, and nothing to do before a halt.
ANSWER(IsCDSDumpingEnabled, false)
ANSWER(IsDumpingClassList, false)
ANSWER(IsSharingEnabled, false)
ANSWER(GetCDSConfigStatus, 0)
ANSWER(NeedsClassInitBarrierForCDS, false)
ANSWER(InitializeFromArchive, 0)
ANSWER(GetRandomSeedForDumping, 0)
ANSWER(BeforeHalt, 0)
// RMI asks in order to decide whether to force a collection, which our references do not need.
ANSWER(MaxObjectInspectionAge, 0)

// ---- For the JDK's C code

JVM_FUNCTION(char *, JVM_NativePath, char *path) {
    return path;
}

JVM_FUNCTION(void *, JVM_RawMonitorCreate, void) {
    pthread_mutex_t *mutex = malloc(sizeof *mutex);
    if (mutex)
        pthread_mutex_init(mutex, NULL);
    return mutex;
}

JVM_FUNCTION(void, JVM_RawMonitorDestroy, void *mutex) {
    pthread_mutex_destroy(mutex);
    free(mutex);
}

JVM_FUNCTION(jint, JVM_RawMonitorEnter, void *mutex) {
    return pthread_mutex_lock(mutex);
}

JVM_FUNCTION(void, JVM_RawMonitorExit, void *mutex) {
    pthread_mutex_unlock(mutex);
}

// Unlike vsnprintf, it reports text that was cut short as -1.
JVM_FUNCTION(int, jio_vsnprintf, char *text, size_t size, const char *format, va_list arguments) {
    int length = vsnprintf(text, size, format, arguments);
    return (size_t)length < size ? length : -1;
}

JVM_FUNCTION(int, jio_snprintf, char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length;
}

JVM_FUNCTION(int, jio_vfprintf, FILE *file, const char *format, va_list arguments) {
    return (jdk_options.print_hook ?: vfprintf)(file, format, arguments);
}

int jio_fprintf(FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}
