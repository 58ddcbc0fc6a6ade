#include "classfile/arena.h"

#include <err.h>
#include <stdatomic.h>
#include <stdlib.h>

struct vm_arena_block {
    struct vm_arena_block *next;
    size_t counted;
};

static atomic_size_t used;

static void *allocate(size_t bytes, size_t counted) {
    void *block = calloc(1, bytes);
    if (!block)
        errx(EXIT_FAILURE, "the system has no memory for %zu bytes of class metadata", bytes);
    atomic_fetch_add_explicit(&used, counted, memory_order_relaxed);
    return block;
}

void *vm_metaspace_allocate(size_t bytes) {
    return allocate(bytes, bytes);
}

void vm_metaspace_free(void *block, size_t bytes) {
    atomic_fetch_sub_explicit(&used, bytes, memory_order_relaxed);
    free(block);
}

size_t vm_metaspace_used(void) {
    return atomic_load_explicit(&used, memory_order_relaxed);
}

void *vm_arena_allocate(struct vm_arena *arena, size_t bytes) {
    size_t size = sizeof(struct vm_arena_block) + bytes, counted = arena->is_exempt ? 0 : size;
    struct vm_arena_block *block = allocate(size, counted);
    block->counted = counted;
    block->next = atomic_exchange(&arena->blocks, block);
    return block + 1;
}

void vm_arena_free(struct vm_arena *arena) {
    struct vm_arena_block *block = atomic_exchange(&arena->blocks, NULL);
    while (block) {
        struct vm_arena_block *next = block->next;
        vm_metaspace_free(block, block->counted);
        block = next;
    }
}
