// The natives of java.lang.management's runtime, class-loading, memory and collector beans.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "jdk/boot.h"
#include "jdk/members.h"
#include "jdk/reflection.h"
#include "jdk/system.h"
#include "jni/transition.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/memory.h"
#include "runtime/metadata.h"
#include "runtime/names.h"
#include "runtime/object.h"

#define MANAGEMENT "sun/management/VMManagementImpl"
#define MEMORY "sun/management/MemoryImpl"
#define POOL "sun/management/MemoryPoolImpl"
#define MANAGER "sun/management/MemoryManagerImpl"
#define COLLECTOR "sun/management/GarbageCollectorImpl"
#define INTERNAL "com/sun/management/internal/"

// libmanagement calls the VM through a table. Builtins replace the natives that would, so the
// table only says its version and refuses the rest.
static jint management_version(void) {
    return 0x20030000;
}

static jint refuse(JNIEnv *env) {
    JNI_ENTER(env);
    VM_TEXT name = vm_method_name(vm_frame_method(vm_frame_newest(thread)));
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
        "currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport", "objectMonitorUsageSupport",
        "synchronizerUsageSupport", "threadAllocatedMemorySupport"};
    for (size_t index = 0; index < VM_COUNT(supported); index++)
        jdk_set_static(thread, MANAGEMENT, supported[index], VM_INT(true));
    return VM_VOID;
}

static struct vm_class_statistics classes(void) {
    struct vm_class_statistics statistics;
    vm_read_class_statistics(&statistics);
    return statistics;
}

static bool was_given(const char *prefix) {
    for (size_t index = 0; index < jdk_options.given.count; index++)
        if (strncmp(jdk_options.given.items[index], prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

#define FIGURE(name, value)                                                                        \
    VM_BUILTIN(name, MANAGEMENT, #name, NULL) {                                                    \
        return VM_LONG(value);                                                                     \
    }

FIGURE(getTotalClassCount, classes().loaded)
FIGURE(getUnloadedClassCount, classes().unloaded)
FIGURE(getVerboseClass, vm_class_options.logs_loading)
FIGURE(getVerboseGC, was_given("-verbose:gc") || was_given("-Xlog:gc"))
FIGURE(getProcessId, getpid())
FIGURE(getStartupTime, jdk_boot_times.start_epoch_ms)
FIGURE(getUptime0, (vm_now() - jdk_boot_times.start) / VM_MILLISECOND)
FIGURE(isThreadContentionMonitoringEnabled, false)

VM_BUILTIN(set_verbose_class, "sun/management/ClassLoadingImpl", "setVerboseClass", NULL) {
    vm_class_options.logs_loading = vm_class_options.logs_unloading = arguments[0].i;
    return VM_VOID;
}

VM_BUILTIN(set_verbose_gc, MEMORY, "setVerboseGC", NULL) {
    if (arguments[1].i != getVerboseGC(thread, arguments).i)
        vm_throw(thread, "java/lang/UnsupportedOperationException",
                 "only -Xlog:gc sets the GC log");
    return VM_VOID;
}

// ---- Pools: the collector's spaces, then the metaspace. Managers: one for each kind of pause,
// then that of the metaspace. The library keeps the beans; we know each by its name.

static const char *const pause_kinds[] = {"young", "full", "other"};
static const char metaspace[] = "Metaspace", metaspace_manager[] = "Metaspace Manager";

static gc_ref new_usage(struct vm_thread *thread, int64_t initial, size_t used, size_t committed,
                        int64_t max) {
    // The figures are read while they change, and MemoryUsage insists on their order.
    if (committed < used)
        committed = used;
    if (max >= 0 && (size_t)max < committed)
        max = (int64_t)committed;
    return JDK_NEW(thread, JDK_METHOD("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"),
                   VM_LONG(initial), VM_LONG(used), VM_LONG(committed), VM_LONG(max));
}

static gc_ref metaspace_usage(struct vm_thread *thread, bool is_peak) {
    struct vm_class_statistics now = classes();
    return new_usage(
        thread, 0, is_peak ? now.metaspace_peak : now.metaspace_used, now.metaspace_committed,
        now.metaspace_max && now.metaspace_max <= INT64_MAX ? (int64_t)now.metaspace_max : -1);
}

VM_BUILTIN(memory_usage, MEMORY, "getMemoryUsage0", NULL) {
    struct gc_statistics heap = jdk_heap();
    return VM_REF(arguments[1].i
                      ? new_usage(thread, heap.initial, heap.used, heap.capacity, heap.max)
                      : metaspace_usage(thread, false));
}

static char *name_of(struct vm_thread *thread, gc_ref bean) {
    const struct vm_field *name = vm_find_field(vm_class_of(bean), "name", "Ljava/lang/String;");
    return vm_string_text(thread, vm_get_ref(thread, bean, name->offset));
}

// False for the metaspace.
static bool find_space(struct vm_thread *thread, gc_ref pool, struct gc_space_usage *space) {
    VM_TEXT name = name_of(thread, pool);
    struct gc_statistics heap = jdk_heap();
    for (unsigned index = 0; index < heap.space_count; index++)
        if (strcmp((*space = heap.spaces[index]).name, name) == 0)
            return true;
    return false;
}

#define POOL_USAGE(native, figure, of_metaspace)                                                   \
    VM_BUILTIN(native, POOL, #native, NULL) {                                                      \
        struct gc_space_usage space;                                                               \
        return VM_REF(find_space(thread, arguments[0].ref, &space)                                 \
                          ? new_usage(thread, -1, space.figure, space.capacity, space.max)         \
                          : (of_metaspace));                                                       \
    }

POOL_USAGE(getUsage0, used, metaspace_usage(thread, false))
POOL_USAGE(getPeakUsage0, peak, metaspace_usage(thread, true))
POOL_USAGE(getCollectionUsage0, used_after_collection, GC_NULL)

VM_BUILTIN(reset_peak, POOL, "resetPeakUsage0", NULL) {
    VM_TEXT name = name_of(thread, arguments[0].ref);
    struct gc_statistics heap = jdk_heap();
    for (unsigned index = 0; index < heap.space_count; index++)
        if (strcmp(heap.spaces[index].name, name) == 0)
            gc_reset_peak(index);
    return VM_VOID;
}

static void hold_pool(struct vm_thread *thread, const char *name) {
    struct vm_method *constructor = JDK_METHOD(POOL, "<init>", "(Ljava/lang/String;ZJJ)V");
    gc_ref text = vm_string_new(thread, name);
    vm_handle_new(thread, JDK_NEW(thread, constructor, VM_REF(text), VM_INT(name != metaspace),
                                  VM_LONG(-1), VM_LONG(-1)));
}

static gc_ref new_pools(struct vm_thread *thread, bool of_heap, bool of_metaspace) {
    vm_handle first = thread->handle_top;
    struct gc_statistics heap = jdk_heap();
    for (unsigned index = 0; of_heap && index < heap.space_count; index++)
        hold_pool(thread, heap.spaces[index].name);
    if (of_metaspace)
        hold_pool(thread, metaspace);
    return jdk_array_of_handles(thread, JDK_CLASS("java/lang/management/MemoryPoolMXBean"), first);
}

static void hold_manager(struct vm_thread *thread, const char *class_name, const char *name) {
    struct vm_method *constructor = jdk_method(class_name, "<init>", "(Ljava/lang/String;)V");
    gc_ref text = vm_string_new(thread, name);
    vm_handle_new(thread, JDK_NEW(thread, constructor, VM_REF(text)));
}

static gc_ref new_managers(struct vm_thread *thread, bool of_heap, bool of_metaspace) {
    // The richer bean is in jdk.management, which a program may have left out.
    const char *class_name = INTERNAL "GarbageCollectorExtImpl";
    if (!vm_load_class(thread, NULL, class_name))
        class_name = COLLECTOR;
    thread->exception = GC_NULL;
    vm_handle first = thread->handle_top;
    for (size_t index = 0; of_heap && index < VM_COUNT(pause_kinds); index++) {
        char name[128];
        snprintf(name, sizeof name, "%s %s", jdk_heap().collector, pause_kinds[index]);
        hold_manager(thread, class_name, name);
    }
    if (of_metaspace)
        hold_manager(thread, MANAGER, metaspace_manager);
    return jdk_array_of_handles(thread, JDK_CLASS("java/lang/management/MemoryManagerMXBean"),
                                first);
}

VM_BUILTIN(all_pools, MEMORY, "getMemoryPools0", NULL) {
    return VM_REF(new_pools(thread, true, true));
}

VM_BUILTIN(all_managers, MEMORY, "getMemoryManagers0", NULL) {
    return VM_REF(new_managers(thread, true, true));
}

VM_BUILTIN(pools_of_manager, MANAGER, "getMemoryPools0", NULL) {
    VM_TEXT name = name_of(thread, arguments[0].ref);
    bool of_metaspace = strcmp(name, metaspace_manager) == 0;
    return VM_REF(new_pools(thread, !of_metaspace, of_metaspace));
}

VM_BUILTIN(managers_of_pool, POOL, "getMemoryManagers0", NULL) {
    struct gc_space_usage space;
    bool of_heap = find_space(thread, arguments[0].ref, &space);
    return VM_REF(new_managers(thread, of_heap, !of_heap));
}

static struct gc_pause_totals pauses_of(struct vm_thread *thread, gc_ref collector) {
    VM_TEXT name = name_of(thread, collector);
    const char *kind = strrchr(name, ' ') + 1;
    struct gc_statistics heap = jdk_heap();
    return strcmp(kind, pause_kinds[0]) == 0   ? heap.young
           : strcmp(kind, pause_kinds[1]) == 0 ? heap.full
                                               : heap.other;
}

VM_BUILTIN(collection_count, COLLECTOR, "getCollectionCount", NULL) {
    return VM_LONG(pauses_of(thread, arguments[0].ref).count);
}

VM_BUILTIN(collection_time, COLLECTOR, "getCollectionTime", NULL) {
    return VM_LONG(pauses_of(thread, arguments[0].ref).nanoseconds / VM_MILLISECOND);
}

// Single collections are described in the logs; these beans say that they have no such details.
VM_REGISTER_BUILTIN(INTERNAL "GarbageCollectorExtImpl", "getLastGcInfo", NULL, jdk_do_nothing);
VM_REGISTER_BUILTIN(INTERNAL "GarbageCollectorExtImpl", "setNotificationEnabled", NULL,
                    jdk_do_nothing);

// ---- HotSpot's flags, as far as libraries read them to learn the layout of objects and the limits

#define ORIGIN "com/sun/management/VMOption$Origin"

enum { FLAG_COUNT = 5 };

VM_BUILTIN(flag_count, INTERNAL "Flag", "getInternalFlagCount", NULL) {
    return VM_INT(FLAG_COUNT);
}

static gc_ref origin_of(struct vm_thread *thread, const char *option) {
    const struct vm_field *field =
        jdk_field(ORIGIN, option && was_given(option) ? "VM_CREATION" : "DEFAULT");
    return vm_get_ref(thread, vm_mirror_of(thread, field->holder), field->offset);
}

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
    VM_TEXT wanted = names ? vm_string_text(thread, vm_get_element(thread, names, 0)) : NULL;
    int32_t count = 0;
    for (size_t index = 0; index < FLAG_COUNT && !thread->exception; index++) {
        if (wanted && strcmp(wanted, flags[index].name) != 0)
            continue;
        vm_handle name = vm_handle_new(thread, vm_string_new(thread, flags[index].name));
        gc_ref value = jdk_box(thread, VM_LONG(flags[index].value), flags[index].kind);
        gc_ref flag = JDK_NEW(thread, constructor, VM_REF(*name), VM_REF(value), VM_INT(false),
                              VM_INT(true), VM_REF(origin_of(thread, flags[index].option)));
        vm_set_element(thread, arguments[1].ref, count++, flag);
    }
    return VM_INT(count);
}

// ---- jdk.internal.perf, with which the library counts its own events

#define PERF "jdk/internal/perf/Perf"

VM_REGISTER_BUILTIN(PERF, "registerNatives", NULL, jdk_do_nothing);

VM_BUILTIN(create_counter, PERF, "createLong", NULL) {
    int64_t *counter = vm_checked(malloc(sizeof *counter));
    *counter = arguments[4].j;
    return VM_REF(JDK_NEW(thread, JDK_METHOD("java/nio/DirectByteBuffer", "<init>", "(JI)V"),
                          VM_LONG((intptr_t)counter), VM_INT(sizeof *counter)));
}

VM_BUILTIN(ticks, PERF, "highResCounter", NULL) {
    return VM_LONG(vm_now() - jdk_boot_times.start);
}

VM_BUILTIN(ticks_per_second, PERF, "highResFrequency", NULL) {
    return VM_LONG(VM_SECOND);
}
