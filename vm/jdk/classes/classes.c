// The natives of java.lang.Class that describe the class as a whole, and its constant pool.
#include <string.h>

#include "classfile/attribute.h"
#include "jdk/base/members.h"
#include "jdk/base/strings.h"
#include "jdk/base/support.h"
#include "jdk/classes/classes.h"
#include "jdk/reflect/reflection.h"
#include "runtime/above.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"
#include "runtime/resolve.h"

#define CLASS "java/lang/Class"
#define POOL "jdk/internal/reflect/ConstantPool"

// A builtin or an intrinsic whose first argument is a mirror; the body sees its class as `class`.
#define ON_CLASS(DEFINE, owner, name)                                                              \
    static union vm_value of_class_##name(struct vm_thread *, struct vm_class *,                   \
                                          union vm_value *);                                       \
    DEFINE(native_##name, owner, #name, NULL) {                                                    \
        return of_class_##name(thread, vm_class_of_mirror(arguments[0].ref), arguments);           \
    }                                                                                              \
    static union vm_value of_class_##name(__attribute__((unused)) struct vm_thread *thread,        \
                                          struct vm_class *class,                                  \
                                          __attribute__((unused)) union vm_value *arguments)
#define CLASS_BUILTIN(name) ON_CLASS(VM_BUILTIN, CLASS, name)
#define READING_INTRINSIC(...) VM_INTRINSIC_WITH(VM_READS, __VA_ARGS__)
#define CLASS_INTRINSIC(name) ON_CLASS(READING_INTRINSIC, CLASS, name)

static const uint8_t *attribute_of(const struct vm_class *class, enum attribute_kind kind) {
    return attribute_find(&class->file, class->file.attributes, kind);
}

CLASS_INTRINSIC(isInterface) {
    return VM_INT((class->access & ACC_INTERFACE) != 0);
}

CLASS_INTRINSIC(isArray) {
    return VM_INT(class->component != NULL);
}

CLASS_INTRINSIC(isPrimitive) {
    return VM_INT(class->kind != 'L');
}

CLASS_INTRINSIC(isHidden) {
    return VM_INT(class->is_hidden);
}

CLASS_BUILTIN(isRecord0) {
    return VM_INT(class->access & ACC_FINAL && attribute_of(class, ATTRIBUTE_RECORD));
}

CLASS_INTRINSIC(isInstance) {
    return VM_INT(arguments[1].ref && vm_is_subtype(vm_class_of(arguments[1].ref), class));
}

static union vm_value is_assignable_from(struct vm_thread *thread, union vm_value *arguments) {
    if (!arguments[1].ref)
        return vm_decline(thread);
    return VM_INT(
        vm_is_subtype(vm_class_of_mirror(arguments[1].ref), vm_class_of_mirror(arguments[0].ref)));
}

static union vm_value check_assignable_from(struct vm_thread *thread, union vm_value *arguments) {
    if (arguments[1].ref)
        return is_assignable_from(thread, arguments);
    vm_throw(thread, "java/lang/NullPointerException", NULL);
    return VM_VOID;
}

VM_REGISTER_WITH(VM_READS, CLASS, "isAssignableFrom", NULL, check_assignable_from,
                 is_assignable_from);

CLASS_INTRINSIC(getSuperclass) {
    return VM_REF(vm_mirror_of(thread, class->access & ACC_INTERFACE ? NULL : class->super));
}

CLASS_BUILTIN(getInterfaces0) {
    vm_handle first = thread->handle_top;
    for (unsigned i = 0; i < class->interface_count; i++)
        vm_handle_new(thread, vm_mirror_of(thread, class->interfaces[i]));
    return VM_REF(jdk_array_of_handles(thread, vm_known.class, first));
}

CLASS_BUILTIN(initClassName) {
    VM_TEXT text = vm_class_name(class);
    gc_ref name = vm_string_literal(thread, text);
    JDK_SET(arguments[0].ref, CLASS, "name", name);
    return VM_REF(name);
}

VM_BUILTIN(get_primitive_class, CLASS, "getPrimitiveClass", NULL) {
    VM_TEXT name = jdk_string_text(thread, arguments[0].ref);
    for (const char *kind = "ZBCSIJFDV"; *kind; kind++)
        if (strcmp(vm_primitive_class(*kind)->name, name) == 0)
            return VM_REF(vm_mirror_of(thread, vm_primitive_class(*kind)));
    vm_throw(thread, "java/lang/ClassNotFoundException", "%s", name);
    return VM_VOID;
}

CLASS_BUILTIN(getProtectionDomain0) {
    return VM_REF(vm_protection_domain(thread, class));
}

VM_BUILTIN(get_signers, CLASS, "getSigners", NULL) {
    vm_handle signers = vm_handle_new(thread, JDK_GET(arguments[0].ref, CLASS, "signers"));
    return VM_REF(*signers ? vm_clone(thread, signers) : GC_NULL);
}

CLASS_BUILTIN(setSigners) {
    if (class->file_size)
        JDK_SET(arguments[0].ref, CLASS, "signers", arguments[1].ref);
    return VM_VOID;
}

CLASS_BUILTIN(getGenericSignature0) {
    return VM_REF(jdk_signature(thread, class, class->file.attributes));
}

CLASS_BUILTIN(getRawAnnotations) {
    return VM_REF(jdk_attribute_bytes(thread, attribute_of(class, ATTRIBUTE_ANNOTATIONS)));
}

CLASS_BUILTIN(getRawTypeAnnotations) {
    return VM_REF(jdk_attribute_bytes(thread, attribute_of(class, ATTRIBUTE_TYPE_ANNOTATIONS)));
}

// ---- Nested classes

enum { INNER_CLASS = 0, OUTER_CLASS = 2, SIMPLE_NAME = 4, INNER_ACCESS = 6, INNER_ENTRY_SIZE = 8 };
enum { CLASS_MODIFIERS = 0x761f };

// What `class` says about the nested class of this name, or NULL.
static const uint8_t *inner_entry(const struct vm_class *class, vm_symbol name) {
    const uint8_t *table = attribute_of(class, ATTRIBUTE_INNER_CLASSES);
    for (unsigned i = 0; i < attribute_entry_count(table); i++) {
        const uint8_t *entry = attribute_entry(table, INNER_ENTRY_SIZE, i);
        if (classfile_text_at(&class->file, entry + INNER_CLASS) == name)
            return entry;
    }
    return NULL;
}

unsigned jdk_class_modifiers(const struct vm_class *class) {
    if (class->component)
        return (jdk_class_modifiers(class->component) &
                (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)) |
               ACC_ABSTRACT | ACC_FINAL;
    const uint8_t *entry = inner_entry(class, class->name);
    unsigned access = entry ? classfile_u2(entry + INNER_ACCESS) : class->access;
    if (access & ACC_INTERFACE)
        access |= ACC_ABSTRACT;
    return access & CLASS_MODIFIERS;
}

CLASS_INTRINSIC(getModifiers) {
    if (!class->modifiers)
        class->modifiers = jdk_class_modifiers(class) + 1;
    return VM_INT(class->modifiers - 1);
}

ON_CLASS(READING_INTRINSIC, "jdk/internal/reflect/Reflection", getClassAccessFlags) {
    return VM_INT(class->access);
}

CLASS_INTRINSIC(getClassAccessFlagsRaw0) {
    return VM_INT(class->access);
}

// The minor version is in the upper half. A primitive type has the version of the JDK.
CLASS_BUILTIN(getClassFileVersion0) {
    return VM_INT(class->file_size
                      ? (uint32_t) class->file.minor_version << 16 | class->major_version
                      : jdk_release.class_file_version);
}

CLASS_BUILTIN(getDeclaringClass0) {
    const uint8_t *entry = class->is_hidden ? NULL : inner_entry(class, class->name);
    uint16_t index = entry ? classfile_u2(entry + OUTER_CLASS) : 0;
    const struct vm_class *outer = index ? vm_resolve_class(thread, class, index) : NULL;
    entry = outer ? inner_entry(outer, class->name) : NULL;
    if (!outer || (entry && classfile_text_at(&outer->file, entry + OUTER_CLASS) == outer->name))
        return VM_REF(vm_mirror_of(thread, outer));
    VM_TEXT outer_name = vm_class_name(outer);
    VM_TEXT name = vm_class_name(class);
    vm_throw(thread, "java/lang/IncompatibleClassChangeError",
             "%s and %s disagree on InnerClasses attribute", outer_name, name);
    return VM_VOID;
}

CLASS_BUILTIN(getSimpleBinaryName0) {
    const uint8_t *entry = inner_entry(class, class->name);
    vm_symbol name = entry ? classfile_text_at(&class->file, entry + SIMPLE_NAME) : NULL;
    return VM_REF(name ? vm_string_literal(thread, name) : GC_NULL);
}

CLASS_BUILTIN(getDeclaredClasses0) {
    const uint8_t *table = attribute_of(class, ATTRIBUTE_INNER_CLASSES);
    vm_handle first = thread->handle_top;
    for (unsigned i = 0; i < attribute_entry_count(table) && !thread->exception; i++) {
        const uint8_t *entry = attribute_entry(table, INNER_ENTRY_SIZE, i);
        if (classfile_text_at(&class->file, entry + OUTER_CLASS) == class->name)
            vm_handle_new(thread, jdk_mirror_at(thread, class, entry + INNER_CLASS));
    }
    return VM_REF(jdk_array_of_handles(thread, vm_known.class, first));
}

CLASS_BUILTIN(getEnclosingMethod0) {
    const uint8_t *contents = attribute_of(class, ATTRIBUTE_ENCLOSING_METHOD);
    const struct vm_class *outer =
        contents ? vm_resolve_class(thread, class, classfile_u2(contents)) : NULL;
    if (!outer)
        return VM_VOID;
    vm_handle first = vm_handle_new(thread, vm_mirror_of(thread, outer));
    union constant method = class->pool.entries[classfile_u2(contents + 2)];
    for (int part = 0; part < 2 && !thread->exception; part++) {
        vm_symbol text = class->pool.entries[part ? method.second : method.first].text;
        vm_handle_new(thread, text ? vm_string_new(thread, text) : GC_NULL);
    }
    return VM_REF(jdk_array_of_handles(thread, vm_known.object, first));
}

// ---- Nests and sealed classes

// Makes handles for the classes that an attribute lists. It leaves out those that fail to load,
// and those of another nest if `host` is given.
static void list_classes(struct vm_thread *thread, struct vm_class *class, enum attribute_kind kind,
                         const struct vm_class *host) {
    const uint8_t *table = attribute_of(class, kind);
    for (unsigned i = 0; i < attribute_entry_count(table); i++) {
        struct vm_class *listed =
            vm_resolve_class(thread, class, classfile_u2(attribute_entry(table, 2, i)));
        if (listed && (!host || vm_nest_host(thread, listed) == host))
            vm_handle_new(thread, vm_mirror_of(thread, listed));
        if (vm_pending_is(thread, "java/lang/VirtualMachineError"))
            return;
        thread->exception = GC_NULL;
    }
}

CLASS_BUILTIN(getPermittedSubclasses0) {
    if (!attribute_of(class, ATTRIBUTE_PERMITTED_SUBCLASSES))
        return VM_VOID;
    vm_handle first = thread->handle_top;
    list_classes(thread, class, ATTRIBUTE_PERMITTED_SUBCLASSES, NULL);
    return VM_REF(jdk_array_of_handles(thread, vm_known.class, first));
}

CLASS_BUILTIN(getNestHost0) {
    return VM_REF(vm_mirror_of(thread, vm_nest_host(thread, class)));
}

CLASS_BUILTIN(getNestMembers0) {
    struct vm_class *host = vm_nest_host(thread, class);
    vm_handle first = vm_handle_new(thread, vm_mirror_of(thread, host));
    if (host)
        list_classes(thread, host, ATTRIBUTE_NEST_MEMBERS, host);
    return VM_REF(jdk_array_of_handles(thread, vm_known.class, first));
}

ON_CLASS(VM_BUILTIN, "jdk/internal/reflect/Reflection", areNestMates) {
    const struct vm_class *host = vm_nest_host(thread, class);
    return VM_INT(host && host == vm_nest_host(thread, vm_class_of_mirror(arguments[1].ref)));
}

// ---- The constants that annotations refer to

CLASS_BUILTIN(getConstantPool) {
    gc_ref pool = class->file_size ? vm_instantiate(thread, JDK_CLASS(POOL)) : GC_NULL;
    if (pool)
        JDK_SET(pool, POOL, "constantPoolOop", arguments[0].ref);
    return VM_REF(pool);
}

VM_BUILTIN(pool_size, POOL, "getSize0", NULL) {
    return VM_INT(vm_class_of_mirror(arguments[1].ref)->pool.count);
}

static union vm_value read_constant(struct vm_thread *thread, const union vm_value *arguments,
                                    enum constant_tag tag) {
    struct vm_class *class = vm_class_of_mirror(arguments[1].ref);
    const union constant *constant = jdk_constant(thread, class, arguments[2].i, tag);
    if (!constant)
        return VM_VOID;
    if (tag == CONSTANT_CLASS)
        return VM_REF(vm_mirror_of(thread, vm_resolve_class(thread, class, arguments[2].i)));
    if (tag == CONSTANT_UTF8 || tag == CONSTANT_STRING)
        return VM_REF(vm_string_literal(thread, constant->text));
    return (union vm_value){.bits = constant->bits};
}

#define CONSTANT_READER(name, tag)                                                                 \
    VM_BUILTIN(read_##name, POOL, "get" #name "At0", NULL) {                                       \
        return read_constant(thread, arguments, tag);                                              \
    }

CONSTANT_READER(Int, CONSTANT_INTEGER)
CONSTANT_READER(Long, CONSTANT_LONG)
CONSTANT_READER(Float, CONSTANT_FLOAT)
CONSTANT_READER(Double, CONSTANT_DOUBLE)
CONSTANT_READER(UTF8, CONSTANT_UTF8)
CONSTANT_READER(String, CONSTANT_STRING)
CONSTANT_READER(Class, CONSTANT_CLASS)
