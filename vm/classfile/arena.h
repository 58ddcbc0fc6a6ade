// Memory outside the heap that is freed all at once.
#ifndef VM_CLASSFILE_ARENA_H
#define VM_CLASSFILE_ARENA_H

#include <stdatomic.h>
#include <stddef.h>

// Starts as all zeros.
struct vm_arena {
    struct vm_arena_block *_Atomic blocks;
    atomic_size_t bytes;
};

// Zeroed and aligned to 8. Any thread may call it; the process ends if the system has no memory.
void *vm_arena_allocate(struct vm_arena *arena, size_t bytes);
void vm_arena_free(struct vm_arena *arena);

// calloc that ends the process in the same way.
void *vm_zeroed(size_t count, size_t size);

#endif
