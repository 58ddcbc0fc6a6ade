// Growable stacks of 64-bit items.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core.h"

enum { FIRST_CAPACITY = 64 };
// A stack of this size has pages of its own. It grows with no copy, and leaves no outgrown blocks
// behind in the allocator, where they would stay resident. Sanitizers can watch only the allocator.
#define MAPPED_BYTES (GC_SANITIZED ? SIZE_MAX : (size_t)128 * 1024)

static size_t bytes_of(const struct gc_stack *stack) {
    return (size_t)((char *)stack->limit - (char *)stack->base);
}

static void *resize(void *memory, size_t before, size_t after) {
    if (after < MAPPED_BYTES)
        return gc_checked(realloc(memory, after));
    void *pages = before >= MAPPED_BYTES ? mremap(memory, before, after, MREMAP_MAYMOVE)
                                         : mmap(NULL, after, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    gc_checked(pages == MAP_FAILED ? NULL : pages);
    if (gc_settings.huge_pages)
        madvise(pages, after, MADV_HUGEPAGE);
    if (memory && before < MAPPED_BYTES) {
        memcpy(pages, memory, before);
        free(memory);
    }
    return pages;
}

void gc_stack_grow(struct gc_stack *stack, size_t count) {
    if ((size_t)(stack->limit - stack->top) >= count)
        return;
    size_t size = gc_stack_size(stack), capacity = gc_max(2 * (size + count), FIRST_CAPACITY);
    size_t before = bytes_of(stack);
    uint64_t *base = resize(stack->base, before, capacity * sizeof *base);
    *stack = (struct gc_stack){base, base + size, base + capacity};
    gc_metadata_add((ptrdiff_t)(bytes_of(stack) - before));
}

void gc_stack_free(struct gc_stack *stack) {
    gc_metadata_add(-(ptrdiff_t)bytes_of(stack));
    if (bytes_of(stack) >= MAPPED_BYTES)
        munmap(stack->base, bytes_of(stack));
    else
        free(stack->base);
    *stack = (struct gc_stack){0};
}

void gc_stack_move(struct gc_stack *from, struct gc_stack *to) {
    size_t count = gc_stack_size(from);
    if (count == 0)
        return;
    gc_stack_grow(to, count);
    to->top = mempcpy(to->top, from->base, count * sizeof *from->base);
    from->top = from->base;
}
