// The natives of java.lang.management's runtime, class-loading and diagnostic beans.
#include <string.h>
#include <unistd.h>

#include "compiler/compiler.h"
#include "jdk/base/members.h"
#include "jdk/base/process.h"
#include "jdk/base/strings.h"
#include "jdk/base/support.h"
#include "jdk/beans/beans.h"
#include "jdk/reflect/reflection.h"
#include "jni/transition.h"
#include "runtime/above.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/memory.h"
#include "runtime/metadata.h"
#include "runtime/names.h"
#include "runtime/object.h"

// libmanagement calls the VM through a table. Builtins replace the natives that would, so the
// table only says its version and refuses the rest.
static jint management_version(void) {
    return 0x20030000;
}

static jint refuse(JNIEnv *env) {
    JNI_ENTER(env);
    VM_TEXT name = vm_method_name(vm_stack_top(thread).method);
    vm_throw(thread, "java/lang/UnsupportedOperationException", "gclab does not support %s", name);
    return 0;
}

JVM_FUNCTION(const void *, JVM_GetManagement, jint version) {
    (void)version;
    static const void *const table[] = {refuse, refuse, management_version, [3 ... 63] = refuse};
    return table;
}

VM_BUILTIN(declare_support, MANAGEMENT, "initOptionalSupportFields", NULL) {
    static const char *const supported[] = {
        "currentThreadCpuTimeSupport",      "otherThreadCpuTimeSupport",
        "objectMonitorUsageSupport",        "synchronizerUsageSupport",
        "threadAllocatedMemorySupport",     "compTimeMonitoringSupport",
        "threadContentionMonitoringSupport"};
    for (size_t index = 0; index < VM_COUNT(supported); index++)
        jdk_set_static(thread, MANAGEMENT, supported[index], VM_INT(true));
    jdk_load_named_classes(thread);
    return VM_VOID;
}

static bool was_given(const char *prefix) {
    for (size_t index = 0; index < jdk_options.given.count; index++)
        if (vm_after_prefix(jdk_options.given.items[index], prefix))
            return true;
    return false;
}

JDK_ANSWER(MANAGEMENT, getTotalClassCount, VM_LONG(jdk_metaspace().loaded))
JDK_ANSWER(MANAGEMENT, getUnloadedClassCount, VM_LONG(jdk_metaspace().unloaded))
JDK_ANSWER(MANAGEMENT, getVerboseClass, VM_LONG(vm_class_options.logs_loading))
JDK_ANSWER(MANAGEMENT, getVerboseGC, VM_LONG(gc_is_verbose()))
JDK_ANSWER(MANAGEMENT, getTotalCompileTime, VM_LONG(jit_total_nanoseconds() / VM_MILLISECOND))
JDK_ANSWER(MANAGEMENT, getProcessId, VM_LONG(getpid()))
JDK_ANSWER(MANAGEMENT, getStartupTime, VM_LONG(jdk_boot_times.start_epoch_ms))
JDK_ANSWER(MANAGEMENT, getUptime0, VM_LONG((vm_now() - jdk_boot_times.start) / VM_MILLISECOND))

VM_BUILTIN(set_verbose_class, "sun/management/ClassLoadingImpl", "setVerboseClass", NULL) {
    vm_class_options.logs_loading = vm_class_options.logs_unloading = arguments[0].i;
    return VM_VOID;
}

VM_BUILTIN(set_verbose_gc, "sun/management/MemoryImpl", "setVerboseGC", NULL) {
    gc_set_verbose(arguments[1].i);
    return VM_VOID;
}

// ---- HotSpot's flags, as far as libraries read them to learn the layout of objects and the limits

#define ORIGIN "com/sun/management/VMOption$Origin"

enum { FLAG_COUNT = 5 };

JDK_ANSWER(INTERNAL "Flag", getInternalFlagCount, VM_INT(FLAG_COUNT))

VM_BUILTIN(get_flags, INTERNAL "Flag", "getFlags", "([Ljava/lang/String;[L" INTERNAL "Flag;I)I") {
    const struct {
        const char *name;
        char kind;
        int64_t value;
        const char *option;
    } flags[FLAG_COUNT] = {
        {"UseCompressedOops", 'Z', true, NULL},
        {"ObjectAlignmentInBytes", 'J', GC_ALIGNMENT, NULL},
        {"InitialHeapSize", 'J', jdk_heap().initial, "-Xms"},
        {"MaxHeapSize", 'J', jdk_heap().max, "-Xmx"},
        {"MaxDirectMemorySize", 'J', jdk_options.max_direct_memory, "-XX:MaxDirectMemorySize"},
    };
    struct vm_method *constructor =
        JDK_METHOD(INTERNAL "Flag", "<init>",
                   "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V");
    vm_initialize_class(thread, JDK_CLASS(ORIGIN));
    // The library asks for one flag or for all.
    gc_ref names = arguments[0].ref;
    VM_TEXT wanted = names ? jdk_string_text(thread, vm_get_element(thread, names, 0)) : NULL;
    int32_t count = 0;
    for (size_t index = 0; index < FLAG_COUNT && !thread->exception; index++) {
        if (wanted && strcmp(wanted, flags[index].name) != 0)
            continue;
        bool is_given = flags[index].option && was_given(flags[index].option);
        vm_handle name = vm_handle_new(thread, vm_string_new(thread, flags[index].name));
        gc_ref value = jdk_box(thread, VM_LONG(flags[index].value), flags[index].kind);
        gc_ref flag =
            JDK_NEW(thread, constructor, VM_REF(*name), VM_REF(value), VM_INT(false), VM_INT(true),
                    VM_REF(jdk_get_static(thread, ORIGIN, is_given ? "VM_CREATION" : "DEFAULT")));
        vm_set_element(thread, arguments[1].ref, count++, flag);
    }
    return VM_INT(count);
}
