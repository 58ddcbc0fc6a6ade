#include "jni/interface.h"

static jni_table table;

static jint get_version(JNIEnv *env) {
    (void)env;
    return JNI_VERSION_10;
}

static void fill_table(void) {
    table.GetVersion = get_version;
    jni_add_reference_functions(&table);
    jni_add_class_functions(&table);
    jni_add_member_functions(&table);
    jni_add_array_functions(&table);
    jni_add_binding_functions(&table);
    jni_add_library_functions(&table);
}

void jni_attach(struct vm_thread *thread) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    thread->jni_functions = &table;
}
