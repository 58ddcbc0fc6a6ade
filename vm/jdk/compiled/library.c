// What the class library's annotations and habits tell the compiler, and the search for expansions.
#include "jdk/base/annotations.h"
#include "jdk/compiled/expansion.h"
#include "jdk/reflect/reflection.h"
#include "runtime/memory.h"

#define ANNOTATION(name) VM_SYMBOL("Ljdk/internal/vm/annotation/" name ";")

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Reflection can write any other final field, and deserialization does.
static bool has_true_finals(const struct vm_class *class) {
    static const char *const prefixes[] = {
        "java/lang/invoke/",
        "sun/invoke/",
        "java/lang/reflect/",
        "jdk/internal/reflect/",
        "jdk/internal/foreign/",
        "java/util/concurrent/atomic/AtomicIntegerFieldUpdater$",
        "java/util/concurrent/atomic/AtomicLongFieldUpdater$",
        "java/util/concurrent/atomic/AtomicReferenceFieldUpdater$"};
    static const char *const names[] = {"String", "Boolean", "Character", "Byte",
                                        "Short",  "Integer", "Long",      "Float",
                                        "Double", "Enum",    "Class"};
    for (size_t i = 0; i < VM_COUNT(prefixes); i++)
        if (starts_with(class->name, prefixes[i]))
            return true;
    for (size_t i = 0; i < VM_COUNT(names) && starts_with(class->name, "java/lang/"); i++)
        if (strcmp(class->name + strlen("java/lang/"), names[i]) == 0)
            return true;
    return false;
}

// Those that are not what they are declared to be.
static const struct {
    const char *class_name, *name;
    enum jit_trust trust;
} exceptions[] = {
    {"java/lang/System", "in", JIT_CHANGES},
    {"java/lang/System", "out", JIT_CHANGES},
    {"java/lang/System", "err", JIT_CHANGES},
    {"java/lang/invoke/MethodHandle", "form", JIT_CHANGES},
    {"java/lang/invoke/CallSite", "target", JIT_IS_TARGET},
    {"jdk/internal/foreign/SharedScope", "state", JIT_IS_WATCHED},
    {"jdk/internal/foreign/MemorySessionImpl", "state", JIT_IS_WATCHED},
};

enum jit_trust jit_library_trust(const struct vm_field *field) {
    const struct vm_class *class = field->holder;
    const size_t position = field - class->fields;
    if (position >= class->field_count || field->access & ACC_VOLATILE)
        return JIT_CHANGES;
    if (class->loader)
        return jdk_is_trusted_final(field) ? JIT_IS_FINAL : JIT_CHANGES;
    for (size_t i = 0; i < VM_COUNT(exceptions); i++)
        if (strcmp(field->name, exceptions[i].name) == 0 &&
            strcmp(class->name, exceptions[i].class_name) == 0)
            return exceptions[i].trust;
    const bool is_final =
        jdk_is_trusted_final(field) || (field->access & ACC_FINAL && has_true_finals(class));
    // A final number may well be zero for good.
    if (!(is_final && field->kind != 'L') &&
        jdk_has_annotation(&class->file, class->file.fields.list[position].attributes,
                           ANNOTATION("Stable")))
        return JIT_IS_STABLE;
    return is_final ? JIT_IS_FINAL : JIT_CHANGES;
}

enum jit_advice jit_library_advice(const struct vm_method *method) {
    const struct vm_class *class = method->holder;
    if (class->loader || method->selection_error)
        return JIT_NO_ADVICE;
    const uint8_t *attributes = class->file.methods.list[method - class->methods].attributes;
    return jdk_has_annotation(&class->file, attributes, ANNOTATION("DontInline")) ? JIT_NEVER_INLINE
           : jdk_has_annotation(&class->file, attributes, ANNOTATION("ForceInline"))
               ? JIT_ALWAYS_INLINE
               : JIT_NO_ADVICE;
}

static const struct jdk_expansion *find_expansion(const struct vm_method *method) {
    static const struct jdk_expansion *const tables[] = {
        jdk_math_expansions,   jdk_object_expansions, jdk_array_expansions,
        jdk_unsafe_expansions, jdk_handle_expansions, jdk_box_expansions};
    for (size_t i = 0; i < VM_COUNT(tables); i++)
        for (const struct jdk_expansion *row = tables[i]; row->class_name; row++)
            if ((!row->name ||
                 (*row->name == *method->name && strcmp(row->name, method->name) == 0)) &&
                strcmp(row->class_name, method->holder->name) == 0 &&
                (!row->descriptor || strcmp(row->descriptor, method->descriptor) == 0))
                return row;
    return NULL;
}

bool jdk_expect(struct jit_builder *builder, struct jit_condition condition,
                struct jit_way **others) {
    if (build_may_guess(builder)) {
        build_guard(builder, condition, JIT_OWN_GUESS);
        if (builder->graph->block->is_doomed)
            build_end(builder);
    } else {
        struct jit_way *otherwise = build_if(builder, condition, 0.99f);
        if (otherwise) {
            otherwise->next = *others;
            *others = otherwise;
        }
    }
    return builder->graph->block;
}

bool jit_library_expand(struct jit_builder *builder, struct jit_call *call) {
    const struct jdk_expansion *row = find_expansion(call->method);
    if (row)
        row->expand(builder, call, row->detail);
    return !builder->graph->block;
}
