// Builds many lists on any collector, with no JVM. The arguments are the heap's options.
#include <gclab/gc.h>
#include <stdio.h>

struct node {
    struct gc_header header;
    struct gc_slot next;
    uint32_t value;
};

// This program has one root: the list that it is building.
static void visit_roots(void *list, gc_root_visitor *visit, void *context) {
    visit(list, context);
}

int main(int argc, char **argv) {
    static const struct gc_embedder embedder = {.visit_mutator_roots = visit_roots};
    struct gc_error error;
    if (!gc_start(&embedder, argc - 1, (const char *const *)argv + 1, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    const uint32_t next = offsetof(struct node, next);
    gc_type type = gc_type_register(&(struct gc_layout){
        .name = "node", .size = sizeof(struct node), .ref_offsets = &next, .ref_count = 1});

    gc_ref list = GC_NULL;
    struct gc_mutator *mutator = gc_mutator_attach(&list);
    for (uint32_t i = 0; i < 2000000; i++) {
        // This may collect, and move the list. Only roots are valid afterwards.
        gc_ref node = gc_allocate(mutator, type, sizeof(struct node));
        if (!node) {
            fputs("out of memory\n", stderr);
            return 1;
        }
        ((struct node *)gc_address(node))->value = i % 50000;
        gc_store(mutator, node, next, i % 50000 ? list : GC_NULL);
        list = node;
    }

    unsigned long sum = 0;
    for (gc_ref node = list; node; node = gc_load(mutator, node, next))
        sum += ((struct node *)gc_address(node))->value;
    printf("the last list adds up to %lu\n", sum);
    gc_mutator_detach(mutator);
    gc_finish();
    return 0;
}
