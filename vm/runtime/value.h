// Java values as C sees them, and the names of the runtime's structures.
#ifndef VM_RUNTIME_VALUE_H
#define VM_RUNTIME_VALUE_H

#include <gclab/gc.h>

struct vm_class;
struct vm_field;
struct vm_frame;
struct vm_loader;
struct vm_method;
struct vm_thread;

// One argument, result or register, whatever its width. Booleans, bytes, chars and shorts are
// extended to an int; the upper half of a 32-bit value means nothing.
union vm_value {
    uint64_t bits;
    int32_t i;
    int64_t j;
    float f;
    double d;
    gc_ref ref;
};

#define VM_INT(value) ((union vm_value){.bits = (uint32_t)(value)})
#define VM_LONG(value) ((union vm_value){.j = (value)})
#define VM_REF(value) ((union vm_value){.bits = (gc_ref)(value)})
#define VM_VOID ((union vm_value){.bits = 0})

// The address of a root, and so still right after a safepoint. A handle is never a null pointer;
// it may hold GC_NULL. A function that takes a plain gc_ref protects it itself if it needs to, but
// the caller's copy is stale once a function has allocated, blocked, thrown or run Java code.
typedef gc_ref *vm_handle;

#endif
