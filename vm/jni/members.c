// JNI's functions on methods and fields. An id is the address of the runtime's own structure.
#include "classfile/descriptor.h"
#include "jni/interface.h"
#include "runtime/above.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/names.h"
#include "runtime/object.h"

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             uint16_t staticness) {
    JNI_ENTER_TO_RUN_JAVA(env);
    struct vm_class *class = jni_class(thread, mirror);
    if (!vm_initialize_class(thread, class))
        return NULL;
    name = name ?: "<init>";
    struct vm_method *method = vm_find_method(class, name, descriptor);
    if (method && (method->access & ACC_STATIC) == staticness &&
        (method->name[0] != '<' || method->holder == class))
        return (jmethodID)method;
    vm_throw(thread, "java/lang/NoSuchMethodError", class->component ? "%s%s.%s%s" : "%sL%s;.%s%s",
             staticness ? "static " : "", class->name, name, descriptor);
    return NULL;
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           uint16_t staticness) {
    JNI_ENTER_TO_RUN_JAVA(env);
    struct vm_class *class = jni_class(thread, mirror);
    if (!vm_initialize_class(thread, class))
        return NULL;
    // A static field does not hide an instance's, nor the other way round.
    for (const struct vm_class *searched = class; searched; searched = searched->super) {
        struct vm_field *field = vm_find_field(searched, name, descriptor);
        if (field && (field->access & ACC_STATIC) == staticness)
            return !staticness || vm_set_constants_early(thread, field->holder) ? (jfieldID)field
                                                                                : NULL;
    }
    VM_TEXT owner = vm_class_name(class);
    vm_throw(thread, "java/lang/NoSuchFieldError", "%s.%s %s", owner, name, descriptor);
    return NULL;
}

#define FINDER(type, function, find, staticness)                                                   \
    static type function(JNIEnv *env, jclass class, const char *name, const char *descriptor) {    \
        return find(env, class, name, descriptor, staticness);                                     \
    }

FINDER(jmethodID, get_method, find_method, 0)
FINDER(jmethodID, get_static_method, find_method, ACC_STATIC)
FINDER(jfieldID, get_field_id, find_field, 0)
FINDER(jfieldID, get_static_field_id, find_field, ACC_STATIC)

static union vm_value from_jvalue(struct vm_thread *thread, jvalue value, char kind) {
    switch (kind) {
    case 'L':
        return VM_REF(jni_ref(thread, value.l));
    case 'Z':
        return VM_INT(value.z != 0);
    case 'B':
        return VM_INT(value.b);
    case 'C':
        return VM_INT(value.c);
    case 'S':
        return VM_INT(value.s);
    case 'I':
    case 'F':
        return VM_INT(value.i);
    default:
        return VM_LONG(value.j);
    }
}

// Both unions are little-endian, so a narrow member is the low end of a wide one.
static jvalue to_jvalue(struct vm_thread *thread, union vm_value value, char kind) {
    return kind == 'L' ? (jvalue){.l = jni_local(thread, value.ref)} : (jvalue){.j = value.j};
}

enum { MAX_ARGUMENTS = 256 };

// The caller's list stays as it is: libraries that were written on HotSpot pass one twice.
static void read_variable_arguments(jmethodID id, va_list given, jvalue *values) {
    va_list list;
    va_copy(list, given);
    const struct vm_method *method = (struct vm_method *)id;
    for (const char *type = method->descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        char kind = descriptor_kind(type);
        if (kind == 'L')
            values++->l = va_arg(list, jobject);
        else if (kind == 'J')
            values++->j = va_arg(list, jlong);
        else if (kind == 'F')
            values++->f = (jfloat)va_arg(list, double);
        else if (kind == 'D')
            values++->d = va_arg(list, double);
        else
            values++->j = va_arg(list, int);
    }
    va_end(list);
}

static jvalue call(JNIEnv *env, jobject receiver, jmethodID id, bool is_virtual,
                   const jvalue *values) {
    JNI_ENTER_TO_RUN_JAVA(env);
    struct vm_method *method = (struct vm_method *)id;
    union vm_value arguments[MAX_ARGUMENTS], *next = arguments;
    if (!(method->access & ACC_STATIC)) {
        gc_ref object = jni_ref(thread, receiver);
        if (!object) {
            vm_throw(thread, "java/lang/NullPointerException", NULL);
            return (jvalue){.j = 0};
        }
        *next++ = VM_REF(object);
        if (is_virtual)
            method = vm_select_method(vm_class_of(object), method);
    }
    for (const char *type = method->descriptor + 1; *type != ')'; type = descriptor_skip(type))
        *next++ = from_jvalue(thread, *values++, descriptor_kind(type));
    return to_jvalue(thread, vm_call(thread, method, arguments), method->result_kind);
}

static jobject allocate_object(JNIEnv *env, jclass class) {
    JNI_ENTER_TO_RUN_JAVA(env);
    return jni_local(thread, vm_instantiate(thread, jni_class(thread, class)));
}

static jobject construct(JNIEnv *env, jclass class, jmethodID constructor, const jvalue *values) {
    jobject object = allocate_object(env, class);
    if (object)
        call(env, object, constructor, false, values);
    if (!(*env)->ExceptionCheck(env))
        return object;
    (*env)->DeleteLocalRef(env, object);
    return NULL;
}

// Defines the three forms of a call, from an expression over `id` and `values`.
#define LIST(...) __VA_ARGS__
#define CALL_FORMS(name, type, targets, expression)                                                \
    static type name##A(JNIEnv *env, LIST targets, jmethodID id, const jvalue *values) {           \
        return expression;                                                                         \
    }                                                                                              \
    static type name##V(JNIEnv *env, LIST targets, jmethodID id, va_list list) {                   \
        jvalue values[MAX_ARGUMENTS];                                                              \
        read_variable_arguments(id, list, values);                                                 \
        return expression;                                                                         \
    }                                                                                              \
    static type name(JNIEnv *env, LIST targets, jmethodID id, ...) {                               \
        jvalue values[MAX_ARGUMENTS];                                                              \
        va_list list;                                                                              \
        va_start(list, id);                                                                        \
        read_variable_arguments(id, list, values);                                                 \
        va_end(list);                                                                              \
        return expression;                                                                         \
    }

// A static call ignores its target, so one set of functions serves static and virtual calls.
#define CALLS(Name, type, member, ...)                                                             \
    CALL_FORMS(call_##Name, type, (jobject target),                                                \
               (type)call(env, target, id, true, values).member)                                   \
    CALL_FORMS(call_exact_##Name, type, (jobject target, __attribute__((unused)) jclass class),    \
               (type)call(env, target, id, false, values).member)

JNI_PRIMITIVE_TYPES(CALLS)
CALLS(Object, jobject, l)
CALLS(Void, void, i)
CALL_FORMS(new_object, jobject, (jclass class), construct(env, class, id, values))

static gc_ref holder_of(struct vm_thread *thread, jobject target, const struct vm_field *field) {
    return field->access & ACC_STATIC ? vm_mirror_of(thread, field->holder)
                                      : jni_ref(thread, target);
}

static jobject get_Object(JNIEnv *env, jobject target, jfieldID id) {
    JNI_ENTER(env);
    const struct vm_field *field = (struct vm_field *)id;
    return jni_local(thread,
                     vm_get_any_ref(thread, holder_of(thread, target, field), field->offset));
}

static void set_field(JNIEnv *env, jobject target, jfieldID id, jvalue value) {
    JNI_ENTER(env);
    const struct vm_field *field = (struct vm_field *)id;
    vm_store_value(thread, holder_of(thread, target, field), field->offset, field->kind,
                   from_jvalue(thread, value, field->kind), field->access & ACC_VOLATILE);
}

#define GETTER(Name, type, ...)                                                                    \
    static type get_##Name(JNIEnv *env, jobject target, jfieldID id) {                             \
        JNI_ENTER(env);                                                                            \
        const struct vm_field *field = (struct vm_field *)id;                                      \
        return VM_FIELD(_Atomic(type), holder_of(thread, target, field), field->offset);           \
    }
#define SETTER(Name, type, member, ...)                                                            \
    static void set_##Name(JNIEnv *env, jobject target, jfieldID id, type value) {                 \
        set_field(env, target, id, (jvalue){.member = value});                                     \
    }

JNI_PRIMITIVE_TYPES(GETTER)
JNI_PRIMITIVE_TYPES(SETTER)
SETTER(Object, jobject, l)

#define ADD_FORMS(entry, name)                                                                     \
    jni_functions.entry = name;                                                                    \
    jni_functions.entry##V = name##V;                                                              \
    jni_functions.entry##A = name##A;

#define ADD_CALLS(Name, ...)                                                                       \
    ADD_FORMS(Call##Name##Method, call_##Name)                                                     \
    ADD_FORMS(CallStatic##Name##Method, call_##Name)                                               \
    ADD_FORMS(CallNonvirtual##Name##Method, call_exact_##Name)

#define ADD_FIELDS(Name, ...)                                                                      \
    jni_functions.Get##Name##Field = jni_functions.GetStatic##Name##Field = get_##Name;            \
    jni_functions.Set##Name##Field = jni_functions.SetStatic##Name##Field = set_##Name;

JNI_FILL_TABLE {
    jni_functions.GetMethodID = get_method;
    jni_functions.GetStaticMethodID = get_static_method;
    jni_functions.GetFieldID = get_field_id;
    jni_functions.GetStaticFieldID = get_static_field_id;
    jni_functions.AllocObject = allocate_object;
    ADD_FORMS(NewObject, new_object)
    JNI_PRIMITIVE_TYPES(ADD_CALLS)
    ADD_CALLS(Object)
    ADD_CALLS(Void)
    JNI_PRIMITIVE_TYPES(ADD_FIELDS)
    ADD_FIELDS(Object)
}
