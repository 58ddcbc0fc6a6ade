// Scalar replacement and lock elision. Each field of a local object becomes a variable, and so does
// the list of the locks on it. A store sets the variable, and a load is its value. Where
// the interpreter may take over, the node gets a description from which the object can be made.
#include "compiler/passes/escape.h"

struct replacing {
    struct jit_graph *graph;
    struct jit_escapes escapes;
    uint32_t variable_count;
    // By block: the values at its end, and at the start of a loop's header. Blocks share an array
    // until one of them writes to it.
    struct jit_node ***at_end, ***at_header;
    struct jit_node **values;
    bool is_shared;
    // The node whose state is being described.
    struct jit_node *node;
};

static uint32_t lock_variable(const struct jit_local_object *object) {
    return object->first_variable + object->fields.count;
}

static void set(struct replacing *replacing, uint32_t variable, struct jit_node *value) {
    if (replacing->values[variable] == value)
        return;
    if (replacing->is_shared)
        replacing->values = jit_copy(&replacing->graph->arena, replacing->values,
                                     replacing->variable_count * sizeof value);
    replacing->is_shared = false;
    replacing->values[variable] = value;
}

// ---- Where ways meet

static struct jit_node *arriving(const struct replacing *replacing, const struct jit_block *block,
                                 uint32_t predecessor, uint32_t variable) {
    return replacing->at_end[block->predecessors.items[predecessor]->index][variable];
}

static void merge_field(struct replacing *replacing, struct jit_block *block,
                        const struct jit_local_object *object, uint32_t variable) {
    struct jit_node *first = replacing->values[variable];
    bool differs = block->is_loop_header && object->last_write >= block->index;
    for (uint32_t i = 1; i < jit_forward_predecessors(block); i++)
        differs |= arriving(replacing, block, i, variable) != first;
    if (!differs)
        return;
    struct jit_node *phi = jit_phi_new(replacing->graph, block, first->kind);
    for (uint32_t i = 0; i < jit_forward_predecessors(block); i++)
        jit_phi_add_input(replacing->graph, phi, arriving(replacing, block, i, variable));
    set(replacing, variable, phi);
}

static void start_block(struct replacing *replacing, struct jit_block *block) {
    if (block->predecessors.count > 0)
        replacing->values = replacing->at_end[block->predecessors.items[0]->index];
    replacing->is_shared = true;
    if (block->predecessors.count < 2)
        return;
    JIT_EACH(each, replacing->escapes.objects) {
        const struct jit_local_object *object = *each;
        const struct jit_block *home = object->allocation->block;
        if (home == block || !jit_dominates(home, block))
            continue;
        for (uint32_t field = 0; field < object->fields.count; field++)
            merge_field(replacing, block, object, object->first_variable + field);
    }
    replacing->at_header[block->index] = replacing->values;
    replacing->is_shared = true;
}

static void close_loop(const struct replacing *replacing, const struct jit_block *header) {
    for (uint32_t variable = 0; variable < replacing->variable_count; variable++) {
        struct jit_node *phi = replacing->at_header[header->index][variable];
        if (phi == arriving(replacing, header, 0, variable))
            continue;
        for (uint32_t i = 1; i < header->predecessors.count; i++)
            jit_phi_add_input(replacing->graph, phi, arriving(replacing, header, i, variable));
    }
}

// ---- Nodes

static void describe(struct jit_node **use, void *context) {
    struct replacing *replacing = context;
    const struct jit_local_object *object = jit_local_object_of(&replacing->escapes, *use);
    if (!object || jit_is_described(replacing->node, *use))
        return;
    struct jit_virtual *virtual = jit_describe(replacing->graph, replacing->node, *use,
                                               object->fields.count);
    virtual->locks = replacing->values[lock_variable(object)];
    for (uint32_t index = 0; index < object->fields.count; index++) {
        struct jit_field field = object->fields.items[index];
        field.value = replacing->values[object->first_variable + index];
        if (!jit_equals(field.value, 0))
            virtual->fields[virtual->field_count++] = field;
    }
}

static void allocate(struct replacing *replacing, const struct jit_local_object *object) {
    struct jit_graph *graph = replacing->graph;
    for (uint32_t index = 0; index < object->fields.count; index++)
        set(replacing, object->first_variable + index,
            jit_constant(graph, jit_value_kind(object->fields.items[index].kind), 0));
    set(replacing, lock_variable(object), NULL);
}

// A small field keeps only part of an int. jit_simplify removes what is not needed of this.
static struct jit_node *stored_value(struct jit_graph *graph, const struct jit_node *store) {
    struct jit_node *value = store->inputs[JIT_VALUE];
    switch (store->access.kind) {
    case 'B':
        return jit_append(graph, JIT_NODE(graph, JIT_TO_BYTE, 'I', value));
    case 'S':
        return jit_append(graph, JIT_NODE(graph, JIT_TO_SHORT, 'I', value));
    case 'C':
        return jit_append(graph, JIT_NODE(graph, JIT_AND, 'I', value, jit_int(graph, UINT16_MAX)));
    default:
        return value;
    }
}

static void replace_access(struct replacing *replacing, const struct jit_local_object *object,
                           struct jit_node *access) {
    const uint32_t variable = object->first_variable + jit_field_index(object, access);
    if (access->op == JIT_LOAD)
        access->replacement = replacing->values[variable];
    else
        set(replacing, variable, stored_value(replacing->graph, access));
}

static void replace_locking(struct replacing *replacing, const struct jit_local_object *object,
                            struct jit_node *node) {
    node->memory = replacing->values[lock_variable(object)];
    set(replacing, lock_variable(object), node->op == JIT_LOCK ? node : node->memory->memory);
    node->replacement = jit_int(replacing->graph, true);
}

// The object would have kept alive all that it refers to.
static void keep_fields_alive(struct replacing *replacing, const struct jit_local_object *object) {
    for (uint32_t index = 0; index < object->fields.count; index++) {
        struct jit_node *value = replacing->values[object->first_variable + index];
        if (value->kind == 'L' && value->op != JIT_CONSTANT)
            jit_append(replacing->graph, JIT_NODE(replacing->graph, JIT_KEEP_ALIVE, 'V', value));
    }
}

// Returns whether the node is no longer needed.
static bool replace(struct replacing *replacing, struct jit_node *node) {
    const bool is_access = node->op == JIT_LOAD || node->op == JIT_STORE;
    const bool is_locking = node->op == JIT_LOCK || node->op == JIT_UNLOCK;
    const bool is_keeping = node->op == JIT_KEEP_ALIVE;
    const struct jit_local_object *object =
        jit_local_object_of(&replacing->escapes, is_access    ? node->inputs[JIT_BASE]
                                                 : is_locking ? node->inputs[1]
                                                 : is_keeping ? node->inputs[0]
                                                              : node);
    if (!object)
        return false;
    if (is_access)
        replace_access(replacing, object, node);
    else if (is_locking)
        replace_locking(replacing, object, node);
    else if (is_keeping)
        keep_fields_alive(replacing, object);
    else
        allocate(replacing, object);
    return true;
}

static void replace_in_block(struct replacing *replacing, struct jit_block *block) {
    start_block(replacing, block);
    struct jit_node *next = block->first;
    block->first = block->last = NULL;
    replacing->graph->block = block;
    for (struct jit_node *node = next; node; node = next) {
        next = node->next;
        if (replace(replacing, node))
            continue;
        replacing->node = jit_append(replacing->graph, node);
        jit_visit_state(node, describe, replacing);
    }
    replacing->at_end[block->index] = replacing->values;
}

bool jit_replace_scalars(struct jit_graph *graph) {
    struct replacing replacing = {.graph = graph, .escapes = jit_find_local_objects(graph)};
    if (replacing.escapes.objects.count == 0)
        return false;
    JIT_EACH(object, replacing.escapes.objects) {
        (*object)->first_variable = replacing.variable_count;
        replacing.variable_count = lock_variable(*object) + 1;
    }
    replacing.values = JIT_NEW(&graph->arena, struct jit_node *, replacing.variable_count);
    replacing.at_end = JIT_NEW(&graph->arena, struct jit_node **, graph->blocks.count);
    replacing.at_header = JIT_NEW(&graph->arena, struct jit_node **, graph->blocks.count);
    JIT_EACH(block, graph->blocks)
        replace_in_block(&replacing, *block);
    JIT_EACH(loop, graph->loops)
        close_loop(&replacing, (*loop)->header);
    JIT_EACH(object, replacing.escapes.objects) {
        (*object)->allocation->op = JIT_VIRTUAL;
        (*object)->allocation->block = NULL;
    }
    return true;
}
