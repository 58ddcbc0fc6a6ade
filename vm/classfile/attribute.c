#include "classfile/attribute.h"

static struct {
    vm_symbol name;
    uint16_t first_version;
} kinds[] = {
    [ATTRIBUTE_CODE] = {"Code", 0},
    [ATTRIBUTE_LINE_NUMBERS] = {"LineNumberTable", 0},
    [ATTRIBUTE_LOCAL_VARIABLES] = {"LocalVariableTable", 0},
    [ATTRIBUTE_LOCAL_VARIABLE_TYPES] = {"LocalVariableTypeTable", 49},
    [ATTRIBUTE_STACK_MAP] = {"StackMapTable", 50},
    [ATTRIBUTE_CONSTANT_VALUE] = {"ConstantValue", 0},
    [ATTRIBUTE_EXCEPTIONS] = {"Exceptions", 0},
    [ATTRIBUTE_SIGNATURE] = {"Signature", 49},
    [ATTRIBUTE_SOURCE_FILE] = {"SourceFile", 0},
    [ATTRIBUTE_SOURCE_DEBUG] = {"SourceDebugExtension", 0},
    [ATTRIBUTE_INNER_CLASSES] = {"InnerClasses", 0},
    [ATTRIBUTE_ENCLOSING_METHOD] = {"EnclosingMethod", 49},
    [ATTRIBUTE_BOOTSTRAP_METHODS] = {"BootstrapMethods", 51},
    [ATTRIBUTE_NEST_HOST] = {"NestHost", 55},
    [ATTRIBUTE_NEST_MEMBERS] = {"NestMembers", 55},
    [ATTRIBUTE_PERMITTED_SUBCLASSES] = {"PermittedSubclasses", 61},
    [ATTRIBUTE_RECORD] = {"Record", 60},
    [ATTRIBUTE_PARAMETERS] = {"MethodParameters", 0},
    [ATTRIBUTE_ANNOTATIONS] = {"RuntimeVisibleAnnotations", 49},
    [ATTRIBUTE_PARAMETER_ANNOTATIONS] = {"RuntimeVisibleParameterAnnotations", 49},
    [ATTRIBUTE_TYPE_ANNOTATIONS] = {"RuntimeVisibleTypeAnnotations", 49},
    [ATTRIBUTE_INVISIBLE_ANNOTATIONS] = {"RuntimeInvisibleAnnotations", 49},
    [ATTRIBUTE_INVISIBLE_PARAMETER_ANNOTATIONS] = {"RuntimeInvisibleParameterAnnotations", 49},
    [ATTRIBUTE_INVISIBLE_TYPE_ANNOTATIONS] = {"RuntimeInvisibleTypeAnnotations", 49},
    [ATTRIBUTE_ANNOTATION_DEFAULT] = {"AnnotationDefault", 49},
    [ATTRIBUTE_SYNTHETIC] = {"Synthetic", 0},
    [ATTRIBUTE_DEPRECATED] = {"Deprecated", 0},
};

__attribute__((constructor)) static void intern_names(void) {
    for (int kind = 0; kind < ATTRIBUTE_UNKNOWN; kind++)
        kinds[kind].name = vm_intern(kinds[kind].name);
}

const char *attribute_name(enum attribute_kind kind) {
    return kinds[kind].name;
}

static bool has_kind(const struct classfile *file, vm_symbol name, enum attribute_kind kind) {
    return name == kinds[kind].name && file->major_version >= kinds[kind].first_version;
}

enum attribute_kind attribute_kind_of(const struct classfile *file, vm_symbol name) {
    enum attribute_kind kind = 0;
    while (kind < ATTRIBUTE_UNKNOWN && !has_kind(file, name, kind))
        kind++;
    return kind;
}

const uint8_t *attribute_next(const struct classfile *file, struct attribute_walk *walk,
                              enum attribute_kind kind) {
    while (walk->left > 0) {
        const uint8_t *header = walk->at, *contents = header + 6;
        *walk = (struct attribute_walk){contents + attribute_length(contents), walk->left - 1};
        if (has_kind(file, classfile_text_at(file, header), kind))
            return contents;
    }
    return NULL;
}

const uint8_t *attribute_find(const struct classfile *file, const uint8_t *attributes,
                              enum attribute_kind kind) {
    struct attribute_walk walk = attribute_walk(attributes);
    return attribute_next(file, &walk, kind);
}

const uint8_t *attribute_skip_all(const uint8_t *attributes) {
    const uint8_t *at = attributes + 2;
    for (unsigned left = classfile_u2(attributes); left > 0; left--)
        at += 6 + attribute_length(at + 6);
    return at;
}

vm_symbol attribute_text(const struct classfile *file, const uint8_t *attributes,
                         enum attribute_kind kind) {
    const uint8_t *contents = attribute_find(file, attributes, kind);
    return contents ? classfile_text_at(file, contents) : NULL;
}

bool attribute_lists_class(const struct classfile *file, const uint8_t *contents, vm_symbol name) {
    for (unsigned i = 0; i < attribute_entry_count(contents); i++)
        if (classfile_text_at(file, attribute_entry(contents, 2, i)) == name)
            return true;
    return false;
}
