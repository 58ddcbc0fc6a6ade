#include "runtime/builtin.h"

#include <stdlib.h>
#include <string.h>

extern const struct vm_builtin *__start_vm_builtins[], *__stop_vm_builtins[];

// A null descriptor equals any other.
static int compare(const void *left, const void *right) {
    const struct vm_builtin *first = *(const struct vm_builtin *const *)left;
    const struct vm_builtin *second = *(const struct vm_builtin *const *)right;
    return strcmp(first->name, second->name) ?: strcmp(first->class_name, second->class_name) ?:
        first->descriptor && second->descriptor ? strcmp(first->descriptor, second->descriptor) : 0;
}

__attribute__((constructor)) static void sort_builtins(void) {
    qsort(__start_vm_builtins, __stop_vm_builtins - __start_vm_builtins, sizeof(void *), compare);
}

const struct vm_builtin *vm_find_builtin(const struct vm_method *method) {
    if (method->holder->loader)
        return NULL;
    const struct vm_builtin *key = &(struct vm_builtin){
        .class_name = method->holder->name, .name = method->name, .descriptor = method->descriptor};
    const struct vm_builtin **row = bsearch(
        &key, __start_vm_builtins, __stop_vm_builtins - __start_vm_builtins, sizeof key, compare);
    return row && (method->access & ACC_NATIVE || !(*row)->only_if_native) ? *row : NULL;
}
