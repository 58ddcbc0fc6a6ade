#include "heap.h"

#include <stdio.h>
#include <stdlib.h>

struct heap_state heap_state;

static void visit_roots(void *mutator_data, gc_root_visitor *visit, void *context) {
    struct heap_state *state = mutator_data;
    for (gc_ref *root = state->roots; root < state->top; root++)
        visit(root, context);
}

void heap_start(size_t option_count, const char *const options[]) {
    static const struct gc_embedder embedder = {.visit_mutator_roots = visit_roots};
    struct gc_error error;
    if (!gc_start(&embedder, option_count, options, &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    heap_state.bytes_type = gc_type_register(
        &(struct gc_layout){.name = "bytes", .shape = GC_SHAPE_DATA_ARRAY, .size = 1});
    heap_state.refs_type = gc_type_register(
        &(struct gc_layout){.name = "refs", .shape = GC_SHAPE_REF_ARRAY, .size = sizeof(gc_ref)});
    heap_state.top = heap_state.roots;
    heap_state.mutator = gc_mutator_attach(&heap_state);
}

void heap_finish(void) {
    gc_finish();
}

heap_type heap_define(const char *name, uint32_t size, uint32_t ref_count) {
    uint32_t offsets[ref_count + 1];
    for (uint32_t i = 0; i < ref_count; i++)
        offsets[i] = GC_HEADER_SIZE + i * sizeof(gc_ref);
    return gc_type_register(&(struct gc_layout){.name = name,
                                                .shape = GC_SHAPE_RECORD,
                                                .size = gc_align(size),
                                                .ref_offsets = offsets,
                                                .ref_count = ref_count});
}
