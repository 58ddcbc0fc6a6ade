#include "runtime/builtin.h"

#include <string.h>

extern const struct vm_builtin *const __start_vm_builtins[], *const __stop_vm_builtins[];

enum { TABLE_SIZE = 2048 };

// Open hashing on the interned name of the method.
static struct entry {
    vm_symbol class_name, name;
    const struct vm_builtin *builtin;
} table[TABLE_SIZE];

static size_t home_of(vm_symbol name) {
    return (uintptr_t)name * 0x9e3779b97f4a7c15 >> 53;
}

static void fill_table(void) {
    if (__stop_vm_builtins - __start_vm_builtins > TABLE_SIZE / 2)
        vm_fatal("the table of builtins is too small");
    for (const struct vm_builtin *const *row = __start_vm_builtins; row < __stop_vm_builtins;
         row++) {
        struct entry entry = {vm_intern((*row)->class_name), vm_intern((*row)->name), *row};
        size_t slot = home_of(entry.name);
        while (table[slot].name)
            slot = (slot + 1) % TABLE_SIZE;
        table[slot] = entry;
    }
}

const struct vm_builtin *vm_find_builtin(const struct vm_method *method) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (method->holder->loader)
        return NULL;
    pthread_once(&once, fill_table);
    for (size_t slot = home_of(method->name); table[slot].name; slot = (slot + 1) % TABLE_SIZE) {
        const struct entry *entry = &table[slot];
        if (entry->name == method->name && entry->class_name == method->holder->name &&
            (!entry->builtin->descriptor ||
             strcmp(entry->builtin->descriptor, method->descriptor) == 0))
            return entry->builtin;
    }
    return NULL;
}
