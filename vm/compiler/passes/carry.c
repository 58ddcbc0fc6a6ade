// A loop often keeps its place in a field, as a buffer does its position. Each round then loads
// what the round before has stored. A phi can carry that value instead, and may turn out to be a
// counter. The stores stay, so memory is right wherever the loop is left.
#include "compiler/passes/passes.h"

// The state of memory in which a round starts is the first after that of the block before the loop.
static bool sees_start_of_round(const struct jit_loop *loop, const struct jit_node *load) {
    const struct jit_node *writer = load->memory;
    return writer && writer->op == JIT_MEMORY &&
           writer->memory == loop->header->predecessors.items[0]->memory;
}

// What the load would find if it came at the end of a block. Null if that is not known.
static struct jit_node *value_after(struct jit_graph *graph, struct jit_block *block,
                                    struct jit_node *load) {
    struct jit_block *current = graph->block;
    struct jit_node *again = jit_node_copy(graph, load);
    graph->block = block;
    struct jit_node *stored = jit_forward(graph, again);
    graph->block = current;
    return stored ?: again->memory == load->memory ? load : NULL;
}

bool jit_carry_field(struct jit_graph *graph, const struct jit_loop *loop, struct jit_node *load) {
    struct jit_block *header = loop->header;
    // A value that a store cuts short would need a node in a block that is finished.
    const bool is_narrow = load->access.kind != load->kind;
    if (is_narrow || !(load->parts & JIT_MUTABLE_PARTS) || !sees_start_of_round(loop, load))
        return false;
    struct jit_node **values =
        JIT_NEW(&graph->arena, struct jit_node *, header->predecessors.count);
    for (uint32_t way = 1; way < header->predecessors.count; way++) {
        values[way] = value_after(graph, header->predecessors.items[way], load);
        if (!values[way])
            return false;
    }
    values[0] = jit_add(graph, jit_node_copy(graph, load));
    load->replacement = jit_phi_new(graph, header, load->kind);
    for (uint32_t way = 0; way < header->predecessors.count; way++)
        jit_phi_add_input(graph, load->replacement, jit_resolve(values[way]));
    return true;
}
