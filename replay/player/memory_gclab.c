#include "heap.h"
#include "player/memory.h"

#include <err.h>
#include <stdlib.h>

struct gc_mutator *memory_mutator;

static void visit_registers(void *mutator_data, gc_root_visitor *visit, void *context) {
    (void)mutator_data;
    for (size_t i = 0; i < memory_registers.count; i++)
        visit(&memory_registers.values[i], context);
}

void heap_start(size_t option_count, const char *const options[]) {
    static const struct gc_embedder embedder = {.visit_mutator_roots = visit_registers};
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

void memory_end(void) {}

gc_type memory_define(const struct gc_layout *layout) {
    return gc_type_register(layout);
}

void memory_undefine(gc_type type) {
    gc_type_release(type);
}

void memory_end_epoch(void) {}

void memory_collect(void) {
    gc_collect(memory_mutator, "System.gc()");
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
