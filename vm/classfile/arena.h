// Metaspace: memory outside the heap that is counted, and freed a class at a time.
#ifndef VM_CLASSFILE_ARENA_H
#define VM_CLASSFILE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

// Starts as all zeros.
struct vm_arena {
    struct vm_arena_block *_Atomic blocks;
    // Left out of vm_metaspace_used. Set it before the first allocation.
    bool is_exempt;
};

// Zeroed and aligned to 8. Any thread may call it; the process ends if the system has no memory.
void *vm_arena_allocate(struct vm_arena *arena, size_t bytes);
void vm_arena_free(struct vm_arena *arena);

// The same for blocks that are freed one by one.
void *vm_metaspace_allocate(size_t bytes);
void vm_metaspace_free(void *block, size_t bytes);

size_t vm_metaspace_used(void);

#endif
