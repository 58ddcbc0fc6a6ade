// The objects of java.lang.reflect. A member's `slot` is its position in its class.
#include "jdk/reflect/reflection.h"

#include "classfile/attribute.h"
#include "classfile/descriptor.h"
#include "jdk/base/members.h"
#include "jdk/base/support.h"
#include "runtime/above.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"
#include "runtime/resolve.h"

#define CLASS "java/lang/Class"
#define FIELD "java/lang/reflect/Field"
#define METHOD "java/lang/reflect/Method"
#define CONSTRUCTOR "java/lang/reflect/Constructor"
#define PARAMETER "java/lang/reflect/Parameter"
#define COMPONENT "java/lang/reflect/RecordComponent"

// These fill in the handle `object`, and do nothing once an exception is pending.
#define PUT(class_name, name, expression)                                                          \
    do {                                                                                           \
        gc_ref value = thread->exception ? GC_NULL : (expression);                                 \
        if (value)                                                                                 \
            JDK_SET(*object, class_name, name, value);                                             \
    } while (0)
#define PUT_NUMBER(type, class_name, name, value)                                                  \
    do {                                                                                           \
        if (*object)                                                                               \
            VM_FIELD(type, *object, JDK_OFFSET(class_name, name)) = (value);                       \
    } while (0)
#define PUT_ATTRIBUTE(class_name, name, kind)                                                      \
    PUT(class_name, name,                                                                          \
        jdk_attribute_bytes(thread, attribute_find(&class->file, attributes, kind)))

static gc_ref finished(const struct vm_thread *thread, vm_handle object) {
    return thread->exception ? GC_NULL : *object;
}

gc_ref jdk_mirror_at(struct vm_thread *thread, struct vm_class *class, const uint8_t *bytes) {
    return vm_mirror_of(thread, vm_resolve_class(thread, class, classfile_u2(bytes)));
}

const union constant *jdk_constant(struct vm_thread *thread, const struct vm_class *class,
                                   int32_t index, enum constant_tag tag) {
    bool is_inside = index > 0 && index < class->pool.count;
    if (is_inside && class->pool.tags[index] == tag)
        return &class->pool.entries[index];
    vm_throw(thread, "java/lang/IllegalArgumentException",
             is_inside ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
    return NULL;
}

bool jdk_is_reflection_frame(const struct vm_method *method) {
    const struct vm_class *class = method->holder;
    return method->is_lambda_form ||
           vm_is_subtype(class, JDK_CLASS("jdk/internal/reflect/MethodAccessorImpl")) ||
           (class->name == VM_SYMBOL("java/lang/reflect/Method") &&
            method->name == VM_SYMBOL("invoke"));
}

gc_ref jdk_attribute_bytes(struct vm_thread *thread, const uint8_t *contents) {
    if (!contents)
        return GC_NULL;
    gc_ref bytes = vm_new_array(thread, vm_primitive_array_class('B'), attribute_length(contents));
    if (bytes)
        memcpy(VM_ELEMENTS(uint8_t, bytes), contents, attribute_length(contents));
    return bytes;
}

gc_ref jdk_signature(struct vm_thread *thread, const struct vm_class *class,
                     const uint8_t *attributes) {
    vm_symbol signature = attribute_text(&class->file, attributes, ATTRIBUTE_SIGNATURE);
    return signature ? vm_string_new(thread, signature) : GC_NULL;
}

static gc_ref type_mirror(struct vm_thread *thread, struct vm_loader *loader, const char *type) {
    return vm_mirror_of(thread, vm_load_descriptor(thread, loader, type));
}

gc_ref jdk_parameter_types(struct vm_thread *thread, struct vm_loader *loader,
                           const char *descriptor) {
    VM_HANDLE_SCOPE(thread);
    vm_handle first = thread->handle_top;
    for (const char *type = descriptor + 1; *type != ')' && !thread->exception;
         type = descriptor_skip(type))
        vm_handle_new(thread, type_mirror(thread, loader, type));
    return jdk_array_of_handles(thread, vm_known.class, first);
}

static gc_ref exception_types(struct vm_thread *thread, struct vm_class *class,
                              const uint8_t *attributes) {
    VM_HANDLE_SCOPE(thread);
    const uint8_t *table = attribute_find(&class->file, attributes, ATTRIBUTE_EXCEPTIONS);
    vm_handle first = thread->handle_top;
    for (unsigned i = 0; i < attribute_entry_count(table) && !thread->exception; i++)
        vm_handle_new(thread, jdk_mirror_at(thread, class, attribute_entry(table, 2, i)));
    return jdk_array_of_handles(thread, vm_known.class, first);
}

static const uint8_t *method_attributes(const struct vm_method *method) {
    return method->holder->file.methods.list[method - method->holder->methods].attributes;
}

static const uint8_t *field_attributes(const struct vm_field *field) {
    return field->holder->file.fields.list[field - field->holder->fields].attributes;
}

#define PUT_EXECUTABLE(class_name)                                                                 \
    PUT(class_name, "clazz", vm_mirror_of(thread, class));                                         \
    PUT_NUMBER(int32_t, class_name, "slot", method - class->methods);                              \
    PUT_NUMBER(int32_t, class_name, "modifiers", method->access);                                  \
    PUT(class_name, "parameterTypes",                                                              \
        jdk_parameter_types(thread, class->loader, method->descriptor));                           \
    PUT(class_name, "exceptionTypes", exception_types(thread, class, attributes));                 \
    PUT(class_name, "signature", jdk_signature(thread, class, attributes));                        \
    PUT_ATTRIBUTE(class_name, "annotations", ATTRIBUTE_ANNOTATIONS);                               \
    PUT_ATTRIBUTE(class_name, "parameterAnnotations", ATTRIBUTE_PARAMETER_ANNOTATIONS)

gc_ref jdk_reflect_method(struct vm_thread *thread, struct vm_method *method) {
    VM_HANDLE_SCOPE(thread);
    struct vm_class *class = method->holder;
    const uint8_t *attributes = method_attributes(method);
    bool constructs = method->name[0] == '<';
    vm_handle object = vm_handle_new(
        thread, vm_instantiate(thread, constructs ? JDK_CLASS(CONSTRUCTOR) : JDK_CLASS(METHOD)));
    if (constructs) {
        PUT_EXECUTABLE(CONSTRUCTOR);
        return finished(thread, object);
    }
    PUT_EXECUTABLE(METHOD);
    PUT(METHOD, "name", vm_string_literal(thread, method->name));
    PUT(METHOD, "returnType",
        type_mirror(thread, class->loader, descriptor_result(method->descriptor)));
    PUT_ATTRIBUTE(METHOD, "annotationDefault", ATTRIBUTE_ANNOTATION_DEFAULT);
    return finished(thread, object);
}

bool jdk_is_trusted_final(const struct vm_field *field) {
    const struct vm_class *class = field->holder;
    return field->access & ACC_FINAL &&
           (field->access & ACC_STATIC || class->is_hidden ||
            (class->super->name == VM_SYMBOL("java/lang/Record") &&
             attribute_find(&class->file, class->file.attributes, ATTRIBUTE_RECORD)));
}

gc_ref jdk_reflect_field(struct vm_thread *thread, struct vm_field *field) {
    VM_HANDLE_SCOPE(thread);
    struct vm_class *class = field->holder;
    const uint8_t *attributes = field_attributes(field);
    vm_handle object = vm_handle_new(thread, vm_instantiate(thread, JDK_CLASS(FIELD)));
    PUT(FIELD, "clazz", vm_mirror_of(thread, class));
    PUT_NUMBER(int32_t, FIELD, "slot", field - class->fields);
    PUT_NUMBER(int32_t, FIELD, "modifiers", field->access);
    PUT_NUMBER(uint8_t, FIELD, "trustedFinal", jdk_is_trusted_final(field));
    PUT(FIELD, "name", vm_string_literal(thread, field->name));
    PUT(FIELD, "type", type_mirror(thread, class->loader, field->descriptor));
    PUT(FIELD, "signature", jdk_signature(thread, class, attributes));
    PUT_ATTRIBUTE(FIELD, "annotations", ATTRIBUTE_ANNOTATIONS);
    return finished(thread, object);
}

#define MEMBER_OF(members, object, class_name)                                                     \
    (&vm_class_of_mirror(JDK_GET(object, class_name, "clazz"))                                     \
          ->members[VM_FIELD(int32_t, object, JDK_OFFSET(class_name, "slot"))])

struct vm_method *jdk_reflected_method(struct vm_thread *thread, gc_ref executable) {
    return vm_class_of(executable) == JDK_CLASS(METHOD)
               ? MEMBER_OF(methods, executable, METHOD)
               : MEMBER_OF(methods, executable, CONSTRUCTOR);
}

struct vm_field *jdk_reflected_field(struct vm_thread *thread, gc_ref field) {
    return MEMBER_OF(fields, field, FIELD);
}

// ---- Listing the members of a class. The second argument asks for the public ones only.

static bool is_wanted(const union vm_value *arguments, uint16_t access) {
    return !arguments[1].i || access & ACC_PUBLIC;
}

VM_BUILTIN(declared_fields, CLASS, "getDeclaredFields0", NULL) {
    struct vm_class *class = vm_class_of_mirror(arguments[0].ref);
    vm_link_class(thread, class);
    vm_handle first = thread->handle_top;
    for (unsigned i = 0; i < class->field_count && !thread->exception; i++)
        if (is_wanted(arguments, class->fields[i].access))
            vm_handle_new(thread, jdk_reflect_field(thread, &class->fields[i]));
    return VM_REF(jdk_array_of_handles(thread, JDK_CLASS(FIELD), first));
}

static union vm_value list_methods(struct vm_thread *thread, const union vm_value *arguments,
                                   struct vm_class *reflected, bool constructors) {
    struct vm_class *class = vm_class_of_mirror(arguments[0].ref);
    vm_link_class(thread, class);
    vm_handle first = thread->handle_top;
    for (unsigned i = 0; i < class->method_count && !thread->exception; i++) {
        struct vm_method *method = &class->methods[i];
        if (is_wanted(arguments, method->access) &&
            (constructors ? method->name == VM_SYMBOL("<init>") : method->name[0] != '<'))
            vm_handle_new(thread, jdk_reflect_method(thread, method));
    }
    return VM_REF(jdk_array_of_handles(thread, reflected, first));
}

VM_BUILTIN(declared_methods, CLASS, "getDeclaredMethods0", NULL) {
    return list_methods(thread, arguments, JDK_CLASS(METHOD), false);
}

VM_BUILTIN(declared_constructors, CLASS, "getDeclaredConstructors0", NULL) {
    return list_methods(thread, arguments, JDK_CLASS(CONSTRUCTOR), true);
}

static gc_ref reflect_component(struct vm_thread *thread, struct vm_class *class,
                                const uint8_t *entry) {
    VM_HANDLE_SCOPE(thread);
    vm_symbol name = classfile_text_at(&class->file, entry);
    vm_symbol type = classfile_text_at(&class->file, entry + 2);
    const uint8_t *attributes = entry + 4;
    VM_TEXT descriptor = vm_format("()%s", type);
    struct vm_method *accessor = vm_find_method(class, name, descriptor);
    vm_handle object = vm_handle_new(thread, vm_instantiate(thread, JDK_CLASS(COMPONENT)));
    PUT(COMPONENT, "clazz", vm_mirror_of(thread, class));
    PUT(COMPONENT, "name", vm_string_literal(thread, name));
    PUT(COMPONENT, "type", type_mirror(thread, class->loader, type));
    PUT(COMPONENT, "accessor", accessor ? jdk_reflect_method(thread, accessor) : GC_NULL);
    PUT(COMPONENT, "signature", jdk_signature(thread, class, attributes));
    PUT_ATTRIBUTE(COMPONENT, "annotations", ATTRIBUTE_ANNOTATIONS);
    PUT_ATTRIBUTE(COMPONENT, "typeAnnotations", ATTRIBUTE_TYPE_ANNOTATIONS);
    return finished(thread, object);
}

VM_BUILTIN(record_components, CLASS, "getRecordComponents0", NULL) {
    struct vm_class *component = JDK_CLASS(COMPONENT),
                    *class = vm_class_of_mirror(arguments[0].ref);
    const uint8_t *record = attribute_find(&class->file, class->file.attributes, ATTRIBUTE_RECORD);
    if (!record)
        return VM_VOID;
    vm_handle first = thread->handle_top;
    const uint8_t *entry = record + 2;
    for (unsigned left = classfile_u2(record); left > 0 && !thread->exception; left--) {
        vm_handle_new(thread, reflect_component(thread, class, entry));
        entry = attribute_skip_all(entry + 4);
    }
    return VM_REF(jdk_array_of_handles(thread, component, first));
}

// ---- What is read only on demand

VM_BUILTIN(get_parameters, "java/lang/reflect/Executable", "getParameters0", NULL) {
    const struct vm_method *method = jdk_reflected_method(thread, arguments[0].ref);
    const struct vm_class *class = method->holder;
    const uint8_t *table =
        attribute_find(&class->file, method_attributes(method), ATTRIBUTE_PARAMETERS);
    if (!table)
        return VM_VOID;
    struct vm_class *parameter = JDK_CLASS(PARAMETER);
    vm_handle first = thread->handle_top;
    for (unsigned i = 0; i < *table && !thread->exception; i++) {
        const uint8_t *entry = table + 1 + 4 * i;
        vm_handle object = vm_handle_new(thread, vm_instantiate(thread, parameter));
        const union constant *name =
            classfile_u2(entry) ? jdk_constant(thread, class, classfile_u2(entry), CONSTANT_UTF8)
                                : NULL;
        PUT(PARAMETER, "name", name ? vm_string_new(thread, name->text) : GC_NULL);
        PUT(PARAMETER, "executable", arguments[0].ref);
        PUT_NUMBER(int32_t, PARAMETER, "modifiers", classfile_u2(entry + 2));
        PUT_NUMBER(int32_t, PARAMETER, "index", i);
    }
    return VM_REF(jdk_array_of_handles(thread, parameter, first));
}

static union vm_value type_annotations(struct vm_thread *thread, const struct vm_class *class,
                                       const uint8_t *attributes) {
    return VM_REF(jdk_attribute_bytes(
        thread, attribute_find(&class->file, attributes, ATTRIBUTE_TYPE_ANNOTATIONS)));
}

VM_BUILTIN(method_type_annotations, "java/lang/reflect/Executable", "getTypeAnnotationBytes0",
           NULL) {
    const struct vm_method *method = jdk_reflected_method(thread, arguments[0].ref);
    return type_annotations(thread, method->holder, method_attributes(method));
}

VM_BUILTIN(field_type_annotations, FIELD, "getTypeAnnotationBytes0", NULL) {
    const struct vm_field *field = jdk_reflected_field(thread, arguments[0].ref);
    return type_annotations(thread, field->holder, field_attributes(field));
}
