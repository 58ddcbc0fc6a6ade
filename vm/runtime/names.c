#include "runtime/names.h"

#include <stdio.h>

#include "classfile/descriptor.h"
#include "runtime/memory.h"
#include "runtime/module.h"

void vm_text_free(char **text) {
    free(*text);
}

char *vm_format_list(const char *format, va_list arguments) {
    char *text;
    return vm_checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *vm_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vm_format_list(format, arguments);
    va_end(arguments);
    return text;
}

char *vm_concatenate(const char *const parts[]) {
    size_t length = 0;
    for (const char *const *part = parts; *part; part++)
        length += strlen(*part);
    char *text = vm_checked(malloc(length + 1)), *end = text;
    *end = '\0';
    for (const char *const *part = parts; *part; part++)
        end = stpcpy(end, *part);
    return text;
}

const char *vm_after_prefix(const char *text, const char *prefix) {
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

char *vm_replace(const char *text, char from, char to) {
    char *copy = vm_checked(strdup(text));
    for (char *at = strchr(copy, from); at; at = strchr(at + 1, from))
        *at = to;
    return copy;
}

char *vm_class_name(const struct vm_class *class) {
    char *name = vm_replace(class->name, '/', '.');
    while (class->component)
        class = class->component;
    if (class->is_hidden)
        *strrchr(name, '+') = '/';
    return name;
}

static void append(char **text, const char *suffix) {
    VM_TEXT old = *text;
    *text = vm_format("%s%s", old, suffix);
}

char *vm_type_name(const char *type) {
    static const char *const primitives[] = {
        ['Z'] = "boolean", ['B'] = "byte",  ['C'] = "char",   ['S'] = "short", ['I'] = "int",
        ['J'] = "long",    ['F'] = "float", ['D'] = "double", ['V'] = "void"};
    const char *element = type + strspn(type, "[");
    VM_TEXT name = *element == 'L' ? vm_format("%.*s", (int)strcspn(element + 1, ";"), element + 1)
                                   : vm_format("%s", primitives[(int)*element]);
    for (; type < element; type++)
        append(&name, "[]");
    return vm_replace(name, '/', '.');
}

char *vm_signature_name(const struct vm_class *class, const char *name, const char *descriptor) {
    VM_TEXT result = vm_type_name(descriptor_result(descriptor));
    VM_TEXT class_name = class ? vm_class_name(class) : NULL;
    char *text = class ? vm_format("%s %s.%s(", result, class_name, name)
                       : vm_format("%s %s(", result, name);
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        VM_TEXT parameter = vm_type_name(type);
        append(&text, type == descriptor + 1 ? "" : ", ");
        append(&text, parameter);
    }
    append(&text, ")");
    return text;
}

char *vm_method_name(const struct vm_method *method) {
    return vm_signature_name(method->holder, method->name, method->descriptor);
}

const char *vm_class_sort(const struct vm_class *class) {
    return class->access & ACC_INTERFACE  ? "interface"
           : class->access & ACC_ABSTRACT ? "abstract class"
                                          : "class";
}

static char *place_of(const struct vm_class *class) {
    const struct vm_module *module = class->package->module;
    const char *loader = vm_loader_or_boot(class->loader)->description;
    if (!module->name)
        return VM_CONCATENATE("unnamed module of loader ", loader);
    bool shows_version = module->version && class->loader &&
                         !(module->location && vm_after_prefix(module->location, "jrt:/"));
    return VM_CONCATENATE("module ", module->name, shows_version ? "@" : "",
                          shows_version ? module->version : "", " of loader ", loader);
}

char *vm_class_origin(const struct vm_class *class) {
    VM_TEXT name = vm_class_name(class);
    VM_TEXT place = place_of(class);
    return VM_CONCATENATE(name, " is in ", place);
}

char *vm_class_origins(const struct vm_class *first, const struct vm_class *second) {
    bool is_joint = first->package->module == second->package->module;
    VM_TEXT first_text = is_joint ? vm_class_name(first) : vm_class_origin(first);
    VM_TEXT second_text = is_joint ? vm_class_name(second) : vm_class_origin(second);
    VM_TEXT place = place_of(first);
    return is_joint ? VM_CONCATENATE(first_text, " and ", second_text, " are in ", place)
                    : VM_CONCATENATE(first_text, "; ", second_text);
}
