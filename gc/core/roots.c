// The registry of roots. Those that belong to no mutator lie side by side in aligned blocks, so
// that a collection finds the few that concern it a vector at a time.
#include <stdlib.h>
#include <string.h>

#include "core.h"

enum { BLOCK_SIZE = 8192, BLOCK_SLOTS = BLOCK_SIZE / sizeof(struct gc_slot) - 64 };

struct pool {
    struct gc_stack blocks, free_slots;
};

// A free slot holds GC_NULL.
struct block {
    struct gc_slot slots[BLOCK_SLOTS];
    struct pool *pool;
    size_t taken;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool strong_roots, weak_roots, owner_roots;
static struct gc_slot pending_references;

static struct block *block_of(struct gc_slot *root) {
    return (struct block *)gc_round_down((uintptr_t)root, BLOCK_SIZE);
}

static void add_block(struct pool *pool) {
    struct block *block = gc_checked(aligned_alloc(BLOCK_SIZE, BLOCK_SIZE));
    *block = (struct block){.pool = pool};
    gc_metadata_add(BLOCK_SIZE);
    gc_stack_push(&pool->blocks, (uintptr_t)block);
    for (size_t i = BLOCK_SLOTS; i-- > 0;)
        gc_stack_push(&pool->free_slots, (uintptr_t)&block->slots[i]);
}

static struct gc_slot *new_root(struct pool *pool, gc_ref object) {
    uint64_t address;
    pthread_mutex_lock(&lock);
    while (!gc_stack_pop(&pool->free_slots, &address))
        add_block(pool);
    struct gc_slot *root = (struct gc_slot *)address;
    block_of(root)->taken++;
    pthread_mutex_unlock(&lock);
    gc_root_set(root, object);
    return root;
}

struct gc_slot *gc_root_new(gc_ref object) {
    return new_root(&strong_roots, object);
}

struct gc_slot *gc_weak_root_new(gc_ref object) {
    return new_root(&weak_roots, object);
}

struct gc_slot *core_owner_root_new(gc_ref owner) {
    return new_root(&owner_roots, owner);
}

void gc_root_free(struct gc_slot *root) {
    if (!root)
        return;
    gc_root_set(root, GC_NULL);
    pthread_mutex_lock(&lock);
    block_of(root)->taken--;
    gc_stack_push(&block_of(root)->pool->free_slots, (uintptr_t)root);
    pthread_mutex_unlock(&lock);
}

bool gc_has_pending_references(void) {
    return gc_root_get(&pending_references) != GC_NULL;
}

gc_ref gc_take_pending_references(struct gc_mutator *mutator) {
    // The list may have been linked behind a concurrent marker's back.
    gc_weak_root_get(mutator, &pending_references);
    return atomic_exchange(&pending_references.ref, GC_NULL);
}

gc_ref gc_swap_pending_references(gc_ref head) {
    gc_ref previous = gc_slot_get(&pending_references);
    gc_root_set(&pending_references, head);
    return previous;
}

// ---- Visiting

struct visit {
    struct gc_bounds bounds;
    gc_slot_visitor *visit;
    void *context;
};

static void visit_pool(const struct pool *pool, const struct visit *visit) {
    for (size_t i = 0; i < gc_stack_size(&pool->blocks); i++) {
        struct block *block = (struct block *)pool->blocks.base[i];
        for (size_t first = 0; block->taken > 0 && first < BLOCK_SLOTS; first += 64) {
            uint64_t found = gc_slots_within(&block->slots[first], visit->bounds);
            for (; found; found &= found - 1)
                visit->visit(&block->slots[first + __builtin_ctzll(found)], visit->context);
        }
    }
}

static void visit_plain_root(gc_ref *root, void *context) {
    const struct visit *visit = context;
    if (gc_bounds_have(visit->bounds, *root))
        visit->visit((struct gc_slot *)root, visit->context);
}

static void visit_mutator(struct gc_mutator *mutator, void *visit) {
    if (mutator_of(mutator)->has_roots && core_embedder.visit_mutator_roots)
        core_embedder.visit_mutator_roots(mutator_of(mutator)->data, visit_plain_root, visit);
}

void gc_visit_roots(unsigned kinds, struct gc_range range, gc_slot_visitor *visit, void *context) {
    struct visit visiting = {gc_bounds_of(range), visit, context};
    if (kinds & GC_ROOTS_MUTATORS)
        gc_for_each_mutator(visit_mutator, &visiting);
    if (kinds & GC_ROOTS_GLOBAL) {
        visit_pool(&strong_roots, &visiting);
        if (gc_bounds_have(visiting.bounds, gc_slot_get(&pending_references)))
            visit(&pending_references, context);
    }
    if (kinds & GC_ROOTS_WEAK)
        visit_pool(&weak_roots, &visiting);
    if (kinds & GC_ROOTS_OWNERS)
        visit_pool(&owner_roots, &visiting);
}

struct walk {
    gc_root_visitor *visit;
    void *context;
};

static void show_root(struct gc_slot *root, void *context) {
    const struct walk *walk = context;
    walk->visit((gc_ref *)root, walk->context);
}

void gc_walk_global_roots(gc_root_visitor *visit, void *context) {
    struct gc_bounds not_null = {1, UINT32_MAX};
    visit_pool(&strong_roots, &(struct visit){not_null, show_root, &(struct walk){visit, context}});
}
