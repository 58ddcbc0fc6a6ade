// The registered spaces, and allocation in contiguous ones.
#include "core.h"

// What one cache line of cards covers. Large buffers end on a multiple of it, so that two threads
// do not write to the same line.
enum { CARD_LINE = 64 * GC_CARD_SIZE };

static struct gc_space *_Atomic spaces[GC_MAX_SPACES + 1];
static size_t space_count;

void gc_space_register(struct gc_space *space) {
    if (space_count == GC_MAX_SPACES)
        gc_fatal("more than %d spaces", GC_MAX_SPACES);
    spaces[space_count++] = space;
}

const struct gc_space *gc_space_at(size_t index) {
    return index < GC_MAX_SPACES ? spaces[index] : NULL;
}

size_t core_used(void) {
    size_t used = 0;
    for (size_t i = 0; spaces[i]; i++)
        used += spaces[i]->used;
    return used;
}

size_t core_capacity(void) {
    size_t capacity = 0;
    for (size_t i = 0; spaces[i]; i++)
        capacity += spaces[i]->capacity;
    return capacity;
}

struct gc_range gc_space_take(struct gc_space *space, size_t size, size_t wanted) {
    size_t used = space->used, taken;
    do {
        size_t capacity = space->capacity;
        if (used > capacity || size > capacity - used)
            return (struct gc_range){0};
        size_t excess =
            wanted - size >= CARD_LINE ? (uintptr_t)(space->start + used + wanted) % CARD_LINE : 0;
        taken = gc_min(wanted - excess, capacity - used);
    } while (!atomic_compare_exchange_weak(&space->used, &used, used + taken));
    struct gc_range range = {space->start + used, space->start + used + taken};
    gc_unpoison(range);
    return range;
}

bool gc_space_give_back(struct gc_space *space, struct gc_range unused) {
    size_t end = unused.end - space->start;
    return unused.start >= space->start &&
           atomic_compare_exchange_strong(&space->used, &end, unused.start - space->start);
}

void gc_space_truncate(struct gc_space *space, size_t used) {
    if (used < space->used)
        gc_poison((struct gc_range){space->start + used, space->start + space->used});
    space->used = used;
}

void gc_space_resize(struct gc_space *space, size_t capacity) {
    char *end = space->start + space->capacity, *new_end = space->start + capacity;
    if (new_end > end)
        gc_heap_commit((struct gc_range){end, new_end});
    else
        gc_heap_release((struct gc_range){new_end, end});
    space->capacity = capacity;
}

void gc_space_survey(const struct gc_space *space, gc_survey_visitor *visit, void *context) {
    struct gc_range used = gc_space_used(space);
    visit(space, used, space->used, context);
    visit(space, (struct gc_range){used.end, space->start + space->capacity}, 0, context);
}

void gc_survey_heap(gc_survey_visitor *visit, void *context) {
    if (core_collector->survey) {
        core_collector->survey(visit, context);
        return;
    }
    for (size_t i = 0; spaces[i]; i++)
        if (spaces[i]->start)
            gc_space_survey(spaces[i], visit, context);
}

bool gc_heap_holds(gc_ref object) {
    if (core_collector->holds)
        return core_collector->holds(object);
    // A space that is not contiguous could be anywhere.
    for (size_t i = 0; spaces[i]; i++)
        if (gc_range_has(spaces[i]->start ? gc_space_used(spaces[i]) : gc_heap, gc_address(object)))
            return true;
    return false;
}
