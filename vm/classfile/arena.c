#include "classfile/arena.h"

#include <err.h>
#include <stdlib.h>

struct vm_arena_block {
    struct vm_arena_block *next;
};

void *vm_zeroed(size_t count, size_t size) {
    void *block = calloc(count, size);
    if (!block)
        errx(EXIT_FAILURE, "the system has no memory for %zu bytes of class metadata",
             count * size);
    return block;
}

void *vm_arena_allocate(struct vm_arena *arena, size_t bytes) {
    struct vm_arena_block *block = vm_zeroed(1, sizeof *block + bytes);
    atomic_fetch_add_explicit(&arena->bytes, sizeof *block + bytes, memory_order_relaxed);
    block->next = atomic_exchange(&arena->blocks, block);
    return block + 1;
}

void vm_arena_free(struct vm_arena *arena) {
    for (struct vm_arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    arena->blocks = NULL;
    arena->bytes = 0;
}
