#include "recorder/cells.h"

#include <string.h>

// Each doubling of the size has this many classes, and each class a free list.
enum { CLASSES_IN_DOUBLING = 4, CLASS_COUNT = 40 * CLASSES_IN_DOUBLING };
// Notes, rounding and free cells of other classes do not count against -Xmx.
enum { RESERVE_FACTOR = 16, RELEASED_SIZE = 256 * 1024 };

struct gc_stack cells_objects;
static struct gc_stack free_cells[CLASS_COUNT];
static char *unused;

// For each grain of the heap, the array whose elements lie there. Notes and a header part those of
// any two arrays, so it is never more than one.
enum { GRAIN_SHIFT = 5 };
_Static_assert(sizeof(struct notes) + GC_HEADER_SIZE >= 1 << GRAIN_SHIFT, "one array in a grain");
static gc_ref *arrays;

bool cells_start(struct gc_error *error) {
    size_t size = gc_min(gc_settings.max_heap * RESERVE_FACTOR, gc_largest_heap());
    if (!gc_heap_reserve(size, error))
        return false;
    unused = gc_heap.start;
    arrays = gc_side_table_new(GRAIN_SHIFT, sizeof *arrays);
    return true;
}

static size_t size_of_class(unsigned size_class) {
    size_t words = CLASSES_IN_DOUBLING + size_class % CLASSES_IN_DOUBLING;
    return words * GC_ALIGNMENT << size_class / CLASSES_IN_DOUBLING;
}

gc_ref cells_take(size_t size) {
    size_t words = (sizeof(struct notes) + size) / GC_ALIGNMENT;
    unsigned size_class = (63 - __builtin_clzll(words / CLASSES_IN_DOUBLING)) * CLASSES_IN_DOUBLING;
    while (size_of_class(size_class) < words * GC_ALIGNMENT)
        size_class++;
    uint64_t object;
    if (!gc_stack_pop(&free_cells[size_class], &object)) {
        if (size_of_class(size_class) > (size_t)(gc_heap.end - unused))
            return GC_NULL;
        object = gc_ref_at(unused + sizeof(struct notes));
        unused += size_of_class(size_class);
    }
    char *cell = (char *)notes_of(object);
    gc_unpoison((struct gc_range){cell, cell + size_of_class(size_class)});
    memset(cell, 0, sizeof(struct notes) + GC_HEADER_SIZE);
    notes_of(object)->size_class = size_class;
    gc_stack_push(&cells_objects, object);
    return object;
}

void cells_note_array(gc_ref array, size_t size) {
    uintptr_t last = (uintptr_t)gc_address(array) + size - 1;
    for (size_t i = (uintptr_t)gc_elements(array) >> GRAIN_SHIFT; i <= last >> GRAIN_SHIFT; i++)
        arrays[i] = array;
}

gc_ref cells_array_with(const struct gc_slot *element) {
    return arrays[(uintptr_t)element >> GRAIN_SHIFT];
}

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    if (!notes_of(object)->is_marked)
        gc_trace_push(worker, object);
    notes_of(object)->is_marked = true;
    return object;
}

static gc_ref survivor(gc_ref object) {
    return notes_of(object)->is_marked ? object : GC_NULL;
}

void cells_mark(struct gc_tracer tracer) {
    tracer.reach = reach;
    tracer.survivor = survivor;
    gc_trace(&tracer);
}

static void free_cell(gc_ref object) {
    unsigned size_class = notes_of(object)->size_class;
    char *cell = (char *)notes_of(object);
    gc_stack_push(&free_cells[size_class], object);
    if (size_of_class(size_class) >= RELEASED_SIZE)
        gc_heap_release((struct gc_range){cell, cell + size_of_class(size_class)});
}

size_t cells_sweep(void) {
    size_t live_bytes = 0;
    uint64_t *kept = cells_objects.base;
    for (const uint64_t *object = cells_objects.base; object < cells_objects.top; object++) {
        if (notes_of(*object)->is_marked) {
            notes_of(*object)->is_marked = false;
            live_bytes += gc_object_size(*object);
            *kept++ = *object;
        } else {
            free_cell(*object);
        }
    }
    cells_objects.top = kept;
    return live_bytes;
}
