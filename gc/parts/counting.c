#include <gclab/counting.h>

#include <gclab/blocks.h>
#include <gclab/verify.h>
#include <stdlib.h>

// A store of GC_NULL takes a reference away, so it is logged like any other.
void gc_counting_add_barrier(void (*store)(struct gc_mutator *mutator, gc_ref object,
                                           struct gc_slot *slot, gc_ref value),
                             void (*copy)(struct gc_mutator *mutator, struct gc_slot *first,
                                          size_t count)) {
    gc_barrier_add((struct gc_barrier){
        .hook = GC_BEFORE_STORE,
        .tests = {gc_if_header(GC_OBJECT, GC_WATCHED_BIT), gc_not(gc_if_slot_is_logged())},
        .skips_new = true,
        .store = store,
        .copy = copy});
}

void gc_counting_update(struct gc_stack *objects, gc_ref (*update)(gc_ref object)) {
    uint64_t *kept = objects->base;
    for (const uint64_t *object = objects->base; object < objects->top; object++) {
        *kept = update(*object);
        kept += *kept != GC_NULL;
    }
    objects->top = kept;
}

gc_ref gc_counting_if_marked(gc_ref object) {
    return gc_is_marked(object) ? object : GC_NULL;
}

void gc_counting_release_if_long(struct gc_stack *empty) {
    GC_ASSERT(gc_stack_size(empty) == 0);
    if ((size_t)(empty->limit - empty->base) * sizeof *empty->base > gc_settings.max_heap / 4)
        gc_stack_free(empty);
}

// ---- The audit

static const struct gc_audit *current;
// For each word of the heap.
static uint32_t *tallies;

uint32_t gc_counting_tally_of(gc_ref object) {
    return tallies[object - gc_ref_at(gc_heap.start)];
}

static void add_to_tally(gc_ref object) {
    GC_VERIFY(current->is_counted(object), "a counted reference leads to a counted object",
              "%p has no count", gc_address(object));
    tallies[object - gc_ref_at(gc_heap.start)]++;
}

void gc_counting_audit(const struct gc_audit *audit) {
    size_t words = gc_range_size(gc_blocks_extent()) / GC_ALIGNMENT;
    current = audit;
    tallies = gc_checked(calloc(words + 1, sizeof *tallies));
    audit->recount(add_to_tally);
    audit->compare();
    free(tallies);
}
