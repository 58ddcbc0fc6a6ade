// Interned names and descriptors in modified UTF-8. Equal symbols are the same pointer.
#ifndef VM_CLASSFILE_SYMBOL_H
#define VM_CLASSFILE_SYMBOL_H

#include <stdatomic.h>
#include <stddef.h>

// Points at NUL-terminated text, so a symbol can go wherever a C string can.
typedef const char *vm_symbol;

// A symbol lasts until it has been released as often as it was interned, which for most callers
// means for ever. Any thread may make these calls.
vm_symbol vm_intern(const char *text);
vm_symbol vm_intern_bytes(const char *text, size_t length);
void vm_symbol_release(vm_symbol symbol);

// The symbol of a string literal. Each use interns once, and then costs a load.
#define VM_SYMBOL(literal)                                                                         \
    ({                                                                                             \
        static _Atomic vm_symbol symbol_cache;                                                     \
        vm_symbol symbol_found = atomic_load_explicit(&symbol_cache, memory_order_acquire);        \
        if (!symbol_found)                                                                         \
            symbol_cache = symbol_found = vm_intern(literal);                                      \
        symbol_found;                                                                              \
    })

void vm_symbol_end(const vm_symbol *symbol);
// Declares a symbol that is released at the end of its block.
#define VM_SCOPED_SYMBOL __attribute__((cleanup(vm_symbol_end))) const vm_symbol

#endif
