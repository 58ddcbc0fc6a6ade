// Growable stacks of 64-bit items.
#include <stdlib.h>

#include "core.h"

enum { FIRST_CAPACITY = 64 };

static ptrdiff_t bytes_of(const struct gc_stack *stack) {
    return (char *)stack->limit - (char *)stack->base;
}

void gc_stack_grow(struct gc_stack *stack, size_t count) {
    if ((size_t)(stack->limit - stack->top) >= count)
        return;
    size_t size = gc_stack_size(stack), capacity = gc_max(2 * (size + count), FIRST_CAPACITY);
    ptrdiff_t before = bytes_of(stack);
    uint64_t *base = gc_checked(reallocarray(stack->base, capacity, sizeof *base));
    *stack = (struct gc_stack){base, base + size, base + capacity};
    gc_metadata_add(bytes_of(stack) - before);
}

void gc_stack_free(struct gc_stack *stack) {
    gc_metadata_add(-bytes_of(stack));
    free(stack->base);
    *stack = (struct gc_stack){0};
}
