// Classes and methods as HotSpot's messages spell them. Each result is the caller's to free.
#ifndef VM_RUNTIME_NAMES_H
#define VM_RUNTIME_NAMES_H

#include <stdarg.h>

#include "runtime/class.h"

void vm_text_free(char **text);
// Declares a string that is freed at the end of its block.
#define VM_TEXT __attribute__((cleanup(vm_text_free))) char *

char *vm_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *vm_format_list(const char *format, va_list arguments);
// Several times quicker than vm_format. The list of parts ends with NULL.
char *vm_concatenate(const char *const parts[]);
#define VM_CONCATENATE(...) vm_concatenate((const char *const[]){__VA_ARGS__, NULL})
// What follows the prefix, or null if the text does not start with it. It is not a copy.
const char *vm_after_prefix(const char *text, const char *prefix);
// With `from` replaced by `to` throughout.
char *vm_replace(const char *text, char from, char to);

// As Class.getName: "java.lang.String", "[I".
char *vm_class_name(const struct vm_class *class);
// As in source, from a field descriptor: "java.lang.String[]", "int".
char *vm_type_name(const char *type);
// "void java.lang.Thread.sleep(long, int)"
char *vm_method_name(const struct vm_method *method);
// The same for a method that need not exist.
char *vm_signature_name(const struct vm_class *class, const char *name, const char *descriptor);
// "class", "abstract class" or "interface"; not to be freed.
const char *vm_class_sort(const struct vm_class *class);
// "A is in unnamed module of loader 'app'"
char *vm_class_origin(const struct vm_class *class);
// "A and B are in unnamed module of loader 'app'", as ClassCastException says in brackets.
char *vm_class_origins(const struct vm_class *first, const struct vm_class *second);

#endif
