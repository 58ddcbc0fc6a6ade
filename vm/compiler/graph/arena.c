#include "compiler/graph/arena.h"

enum { CHUNK_BYTES = 32 << 10 };

void jit_arena_refill(struct jit_arena *arena, size_t bytes) {
    arena->next = vm_arena_allocate(&arena->chunks, bytes + CHUNK_BYTES);
    arena->end = arena->next + bytes + CHUNK_BYTES;
}

void *jit_grow(struct jit_arena *arena, const void *items, uint32_t *room, size_t size) {
    const size_t bytes = *room * size;
    *room = *room ? 2 * *room : 2;
    void *larger = jit_allocate(arena, *room * size);
    return bytes ? memcpy(larger, items, bytes) : larger;
}

void jit_arena_free(struct jit_arena *arena) {
    vm_arena_free(&arena->chunks);
    arena->next = arena->end = NULL;
}
