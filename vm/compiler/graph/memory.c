// Load elimination. The nodes that write form a chain, newest first. A load walks down it, past all
// that cannot have touched its place. It may so find the store that gives it its value. If not, the
// node at which it stops is part of its value number, and it may be the same as an earlier load.
#include "compiler/graph/add.h"

enum { MAX_STEPS = 64 };
// The parts after those of the elements are shared among the fields.
enum { REFERENCE_ELEMENTS = 5, FIRST_FIELD_PART, FIRST_FINAL_PART = 56 };

jit_parts jit_field_part(const struct vm_field *field, bool is_final) {
    const uint32_t hash = field->holder->type * 11 + field->offset / 4;
    return (jit_parts)1 << (is_final
                                ? FIRST_FINAL_PART + hash % (64 - FIRST_FINAL_PART)
                                : FIRST_FIELD_PART + hash % (FIRST_FINAL_PART - FIRST_FIELD_PART));
}

jit_parts jit_element_part(char kind) {
    return (jit_parts)1 << (kind == 'L' ? REFERENCE_ELEMENTS : jit_size_shift(kind));
}

// Where ways meet, one node stands for all that is written on them since they parted.
struct jit_node *jit_memory_at_start(struct jit_graph *graph, const struct jit_block *block) {
    if (!block->dominator)
        return NULL;
    struct jit_node *before = block->dominator->memory;
    jit_parts written = block->is_loop_header ? block->loop_parts : 0;
    for (uint32_t i = 0; i < jit_forward_predecessors(block); i++)
        for (const struct jit_node *node = block->predecessors.items[i]->memory; node != before;
             node = node->memory)
            written |= node->parts;
    if (!written)
        return before;
    struct jit_node *merge = jit_node_new(graph, JIT_MEMORY, 'V', 0, NULL);
    merge->parts = written;
    merge->memory = before;
    return merge;
}

static bool have_same_address(const struct jit_node *first, const struct jit_node *second) {
    return first->inputs[JIT_BASE] == second->inputs[JIT_BASE] &&
           first->inputs[JIT_INDEX] == second->inputs[JIT_INDEX] &&
           first->access.shift == second->access.shift &&
           first->access.offset == second->access.offset;
}

static bool are_distinct_objects(const struct jit_node *first, const struct jit_node *second) {
    return first != second && jit_is_allocation(first) &&
           (jit_is_allocation(second) || second->op == JIT_PARAMETER || jit_object_of(second));
}

static bool cannot_overlap(const struct jit_node *first, const struct jit_node *second) {
    const struct jit_node *base = first->inputs[JIT_BASE], *other = second->inputs[JIT_BASE];
    if (first->access.may_fault || second->access.may_fault || base->kind != 'L' ||
        other->kind != 'L')
        return false;
    if (are_distinct_objects(base, other) || are_distinct_objects(other, base))
        return true;
    const struct jit_access *a = &first->access, *b = &second->access;
    return first->inputs[JIT_INDEX] == second->inputs[JIT_INDEX] && a->shift == b->shift &&
           (a->offset + (1 << jit_size_shift(a->kind)) <= b->offset ||
            b->offset + (1 << jit_size_shift(b->kind)) <= a->offset);
}

// The latest node that may have written what an access touches, or that has allocated its object.
static struct jit_node *latest_writer(const struct jit_graph *graph,
                                      const struct jit_node *access) {
    struct jit_node *node = graph->block->memory;
    for (unsigned steps = 0; node && steps < MAX_STEPS; node = node->memory, steps++) {
        if (node == access->inputs[JIT_BASE] && jit_is_allocation(node))
            break;
        if (node->parts & access->parts && (node->op != JIT_STORE || !cannot_overlap(node, access)))
            break;
    }
    return node;
}

// The walk for a final field passes calls, any of which may have run the constructor.
static bool is_untouched(const struct jit_node *writer, const struct jit_node *access) {
    return writer == access->inputs[JIT_BASE] && jit_is_allocation(writer) &&
           access->parts & JIT_MUTABLE_PARTS;
}

struct jit_node *jit_forward(struct jit_graph *graph, struct jit_node *load) {
    struct jit_node *writer = load->parts ? latest_writer(graph, load) : NULL;
    if (is_untouched(writer, load))
        return jit_constant(graph, load->kind, 0);
    if (writer && writer->op == JIT_STORE && have_same_address(writer, load) &&
        writer->access.kind == load->access.kind && !writer->access.is_pinned)
        return jit_narrow(graph, writer->inputs[JIT_VALUE], load->access.kind);
    load->memory = writer;
    return NULL;
}

bool jit_stores_default(struct jit_graph *graph, const struct jit_node *store) {
    return jit_is_allocation(store->inputs[JIT_BASE]) && jit_equals(store->inputs[JIT_VALUE], 0) &&
           !store->access.is_pinned && is_untouched(latest_writer(graph, store), store);
}
