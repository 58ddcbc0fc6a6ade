#include "jni/interface.h"

static jni_table table;

__attribute__((constructor)) static void fill_table(void) {
    jni_add_reference_functions(&table);
    jni_add_class_functions(&table);
    jni_add_member_functions(&table);
    jni_add_array_functions(&table);
    jni_add_binding_functions(&table);
    jni_add_library_functions(&table);
}

void jni_attach(struct vm_thread *thread) {
    thread->jni_functions = &table;
}
