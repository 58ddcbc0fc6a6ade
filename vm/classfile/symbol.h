// Interned names and descriptors in modified UTF-8. Equal symbols are the same pointer.
#ifndef VM_CLASSFILE_SYMBOL_H
#define VM_CLASSFILE_SYMBOL_H

#include <stddef.h>

// Points at NUL-terminated text, so a symbol can go wherever a C string can.
typedef const char *vm_symbol;

// These symbols last for ever. Any thread may call them.
vm_symbol vm_intern(const char *text);
vm_symbol vm_intern_bytes(const char *text, size_t length);

#endif
