#include "heap.h"
#include "player/lingering.h"
#include "player/memory.h"
#include "player/registers.h"

#include <err.h>
#include <stdlib.h>

struct gc_mutator *memory_mutator;

static void visit_roots(void *mutator_data, gc_root_visitor *visit, void *context) {
    (void)mutator_data;
    lingering_visit(visit, context);
    registers_visit(visit, context);
}

// It is set while the world is stopped.
static bool has_collected;

static void after_collection(void) {
    has_collected = true;
}

static void catch_up(void) {
    if (has_collected)
        lingering_review();
    has_collected = false;
}

void heap_start(size_t option_count, const char *const options[]) {
    static const struct gc_embedder embedder = {.visit_mutator_roots = visit_roots,
                                                .after_collection = after_collection};
    struct gc_error error;
    if (!gc_start(&embedder, option_count, options, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    memory_mutator = gc_mutator_attach(NULL);
}

void heap_finish(void) {
    gc_finish();
}

void memory_begin(const struct trace_header *header) {
    (void)header;
}

void memory_end(void) {
    lingering_clear();
}

// What lingers is only an estimate, so it never makes a replay run out of memory.
gc_ref memory_new_slowly(gc_type type, bool is_array, uint32_t length) {
    for (;;) {
        gc_ref object = is_array ? gc_allocate_array_slow(memory_mutator, type, length)
                                 : gc_allocate_slow(memory_mutator, type);
        if (object) {
            catch_up();
            return object;
        }
        if (!lingering_clear())
            heap_exhausted();
    }
}

gc_type memory_define(const struct gc_layout *layout) {
    return gc_type_register(layout);
}

void memory_undefine(gc_type type) {
    gc_type_release(type);
}

void memory_copy(gc_ref from, uint32_t from_index, gc_ref to, uint32_t to_index, uint32_t count) {
    gc_copy_elements(memory_mutator, from, from_index, to, to_index, count);
}

void memory_end_epoch(void) {
    catch_up();
}

void memory_collect(void) {
    gc_collect(memory_mutator, "System.gc()");
    catch_up();
}

struct gc_slot *memory_new_root(gc_ref object, bool is_weak) {
    return is_weak ? gc_weak_root_new(object) : gc_root_new(object);
}

gc_ref memory_get_root(struct gc_slot *root, bool is_weak) {
    return is_weak ? gc_weak_root_get(memory_mutator, root) : gc_root_load(memory_mutator, root);
}

void memory_free_root(struct gc_slot *root) {
    gc_root_free(root);
}
