// JNI's functions on arrays.
#include <stdlib.h>
#include <string.h>

#include "jni/interface.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"

static jsize get_length(JNIEnv *env, jarray array) {
    JNI_ENTER(env);
    return gc_array_length(jni_ref(thread, array));
}

static jobjectArray new_object_array(JNIEnv *env, jsize length, jclass component, jobject initial) {
    JNI_ENTER_TO_RUN_JAVA(env);
    struct vm_class *class = vm_array_class(thread, jni_class(thread, component));
    gc_ref array = class && vm_initialize_class(thread, class->component)
                       ? vm_new_array(thread, class, length)
                       : GC_NULL;
    gc_ref element = jni_ref(thread, initial);
    for (jsize index = 0; array && element && index < length; index++)
        vm_set_element(thread, array, index, element);
    return jni_local(thread, array);
}

static bool check_index(struct vm_thread *thread, gc_ref array, jsize index) {
    uint32_t length = gc_array_length(array);
    if ((uint32_t)index >= length)
        vm_throw(thread, "java/lang/ArrayIndexOutOfBoundsException",
                 "Index %d out of bounds for length %u", index, length);
    return (uint32_t)index < length;
}

static jobject get_element(JNIEnv *env, jobjectArray reference, jsize index) {
    JNI_ENTER(env);
    gc_ref array = jni_ref(thread, reference);
    return check_index(thread, array, index)
               ? jni_local(thread, vm_get_element(thread, array, index))
               : NULL;
}

static void set_element(JNIEnv *env, jobjectArray reference, jsize index, jobject value) {
    JNI_ENTER(env);
    gc_ref array = jni_ref(thread, reference), element = jni_ref(thread, value);
    if (!check_index(thread, array, index))
        return;
    const struct vm_class *component = vm_class_of(array)->component;
    if (!element || vm_is_subtype(vm_class_of(element), component)) {
        vm_set_element(thread, array, index, element);
        return;
    }
    VM_TEXT from = vm_class_name(vm_class_of(element));
    VM_TEXT to = vm_type_name(vm_class_of(array)->name);
    int bracket = (int)strcspn(to, "[") + 1;
    vm_throw(thread, "java/lang/ArrayStoreException", "type mismatch: can not store %s to %.*s%d%s",
             from, bracket, to, index, to + bracket);
}

static jarray new_primitive_array(JNIEnv *env, char kind, jsize length) {
    JNI_ENTER(env);
    return jni_local(thread, vm_new_array(thread, vm_primitive_array_class(kind), length));
}

static char *elements_of(gc_ref array) {
    return vm_element_at(array, vm_class_of(array)->size, 0);
}

static size_t bytes_in(gc_ref array) {
    return (size_t)gc_array_length(array) * vm_class_of(array)->size;
}

static void *copy_elements(JNIEnv *env, jarray reference, jboolean *is_copy) {
    JNI_ENTER(env);
    gc_ref array = jni_ref(thread, reference);
    if (is_copy)
        *is_copy = JNI_TRUE;
    void *copy = malloc(bytes_in(array) + 1);
    if (copy)
        return memcpy(copy, elements_of(array), bytes_in(array));
    vm_throw_out_of_memory(thread, "no native memory for the elements of an array");
    return NULL;
}

static void release_elements(JNIEnv *env, jarray reference, void *copy, jint mode) {
    JNI_ENTER(env);
    gc_ref array = jni_ref(thread, reference);
    if (mode != JNI_ABORT)
        memcpy(elements_of(array), copy, bytes_in(array));
    if (mode != JNI_COMMIT)
        free(copy);
}

// Null if it is out of bounds, or empty.
static char *find_region(struct vm_thread *thread, jarray reference, jsize start, jsize count) {
    gc_ref array = jni_ref(thread, reference);
    int64_t length = gc_array_length(array), end = (int64_t)start + count;
    if (count < 0)
        vm_throw(thread, "java/lang/ArrayIndexOutOfBoundsException", "Length %d is negative",
                 count);
    else if (start < 0 || end > length)
        vm_throw(thread, "java/lang/ArrayIndexOutOfBoundsException",
                 "Array region %d..%ld out of bounds for length %ld", start, end, length);
    else if (count)
        return vm_element_at(array, vm_class_of(array)->size, start);
    return NULL;
}

#define ARRAY_FUNCTIONS(Name, type, member, value, kind)                                           \
    typedef type Name##_element;                                                                   \
    static jarray new_##Name(JNIEnv *env, jsize length) {                                          \
        return new_primitive_array(env, kind, length);                                             \
    }                                                                                              \
    static Name##_element *copy_##Name(JNIEnv *env, jarray array, jboolean *is_copy) {             \
        return copy_elements(env, array, is_copy);                                                 \
    }                                                                                              \
    static void release_##Name(JNIEnv *env, jarray array, Name##_element *copy, jint mode) {       \
        release_elements(env, array, copy, mode);                                                  \
    }                                                                                              \
    static void get_##Name(JNIEnv *env, jarray array, jsize start, jsize count,                    \
                           Name##_element *to) {                                                   \
        JNI_ENTER(env);                                                                            \
        const char *from = find_region(thread, array, start, count);                               \
        if (from)                                                                                  \
            memcpy(to, from, count * sizeof *to);                                                  \
    }                                                                                              \
    static void set_##Name(JNIEnv *env, jarray array, jsize start, jsize count,                    \
                           const Name##_element *from) {                                           \
        JNI_ENTER(env);                                                                            \
        char *to = find_region(thread, array, start, count);                                       \
        if (to)                                                                                    \
            memcpy(to, from, count * sizeof *from);                                                \
    }

JNI_PRIMITIVE_TYPES(ARRAY_FUNCTIONS)

static void *enter_critical(JNIEnv *env, jarray array, jboolean *is_copy) {
    JNI_ENTER(env);
    if (is_copy)
        *is_copy = JNI_FALSE;
    gc_enter_critical(thread->mutator);
    return elements_of(jni_ref(thread, array));
}

static void leave_critical(JNIEnv *env, jarray array, void *elements, jint mode) {
    (void)array, (void)elements, (void)mode;
    JNI_ENTER(env);
    gc_leave_critical(thread->mutator);
}

#define ADD_ARRAY_FUNCTIONS(Name, ...)                                                             \
    jni_functions.New##Name##Array = new_##Name;                                                   \
    jni_functions.Get##Name##ArrayElements = copy_##Name;                                          \
    jni_functions.Release##Name##ArrayElements = release_##Name;                                   \
    jni_functions.Get##Name##ArrayRegion = get_##Name;                                             \
    jni_functions.Set##Name##ArrayRegion = set_##Name;

JNI_FILL_TABLE {
    jni_functions.GetArrayLength = get_length;
    jni_functions.NewObjectArray = new_object_array;
    jni_functions.GetObjectArrayElement = get_element;
    jni_functions.SetObjectArrayElement = set_element;
    jni_functions.GetPrimitiveArrayCritical = enter_critical;
    jni_functions.ReleasePrimitiveArrayCritical = leave_critical;
    JNI_PRIMITIVE_TYPES(ADD_ARRAY_FUNCTIONS)
}
