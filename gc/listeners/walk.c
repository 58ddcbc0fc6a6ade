#include "walk.h"

#include <stdlib.h>

static size_t bit_of(gc_ref object) {
    return object - gc_ref_at(gc_heap.start);
}

bool gc_walk_reached(const struct gc_walk *walk, gc_ref object) {
    size_t bit = bit_of(gc_walk_resolve(object));
    return walk->reached[bit / 64] >> bit % 64 & 1;
}

static void reach(struct gc_slot *slot, void *context) {
    struct gc_walk *walk = context;
    gc_ref object = slot ? gc_slot_get(slot) : GC_NULL;
    if (object && walk->heals)
        gc_slot_set(slot, gc_walk_resolve(object));
    if (!object || gc_walk_reached(walk, object))
        return;
    object = gc_walk_resolve(object);
    walk->reached[bit_of(object) / 64] |= 1ULL << bit_of(object) % 64;
    gc_stack_push(&walk->pending, object);
}

void gc_walk_run(struct gc_walk *walk) {
    size_t words = gc_range_size(gc_heap) / GC_CARD_SIZE + 1;
    walk->reached = gc_checked(calloc(words, sizeof *walk->reached));
    gc_visit_roots(GC_ROOTS_STRONG, gc_heap, reach, walk);
    for (uint64_t object; gc_stack_pop(&walk->pending, &object);) {
        size_t size = gc_object_size(object);
        walk->bytes += size;
        gc_for_each_slot(object, reach, walk);
        reach(gc_owner_slot(object), walk);
        if (walk->visit)
            walk->visit(object, size, walk->context);
    }
}

void gc_walk_free(struct gc_walk *walk) {
    free(walk->reached);
    gc_stack_free(&walk->pending);
}

static void ignore_root(gc_ref *root, void *context) { // NOLINT(readability-non-const-parameter)
    (void)root, (void)context;
}

// The embedder is to see each object at one place. Reading a root may move its object, so that
// comes first.
void gc_walk_heap(void (*visit)(gc_ref object, size_t size, void *context), void *context) {
    gc_walk_global_roots(ignore_root, NULL);
    struct gc_walk walk = {.visit = visit, .context = context, .heals = true};
    gc_walk_run(&walk);
    gc_walk_free(&walk);
}
