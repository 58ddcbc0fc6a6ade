#include "jdk/base/process.h"

#include <dlfcn.h>
#include <gclab/listener.h>
#include <stdarg.h>
#include <time.h>

#include "compiler/compiler.h"
#include "jdk/base/above.h"
#include "jdk/base/release.h"
#include "jni/transition.h"
#include "runtime/memory.h"

struct jdk_process jdk_process;
struct jdk_boot_times jdk_boot_times;

void *jdk_libjava_symbol(const char *name) {
    return dlsym(jdk_process.libjava, name);
}

// Until its options are parsed the VM has no JDK, and takes the versions of any.
bool jdk_supports_jni_version(int32_t version) {
    static const int32_t versions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4,
                                       JNI_VERSION_1_6, JNI_VERSION_1_8, JNI_VERSION_9,
                                       JNI_VERSION_10,  19 << 16,        20 << 16,
                                       21 << 16,        24 << 16};
    for (size_t index = 0; index < VM_COUNT(versions); index++)
        if (version == versions[index])
            return !jdk_release.number || version <= jdk_release.jni_version;
    return false;
}

int64_t jdk_epoch_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / VM_MILLISECOND;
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

void jdk_end_events(void) {
    if (jit_is_on())
        gc_report_compile_time(jit_total_nanoseconds());
    gc_finish();
}

static void finish(void) {
    tools_finish();
    jit_finish();
    jdk_end_events();
}

void jdk_finish(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, finish);
}

void jdk_exit(int status) {
    // A second thread that wants to exit waits here for the end.
    static pthread_mutex_t exiting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&exiting);
    jdk_finish();
    if (jdk_options.exit_hook)
        jdk_options.exit_hook(status);
    exit(status);
}
