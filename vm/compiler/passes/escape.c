// Escape analysis. An object is local if all that is done with it is to read and write its fields,
// to lock it and to keep it alive. Being named in a state does not count, since it can be made when
// that is needed.
#include "compiler/passes/escape.h"

#include "compiler/base/helpers.h"

enum { LONGEST_ARRAY = 32, MAX_VARIABLES = 512, MAX_LOCKED_OBJECTS = 16 };

static bool can_be_taken_apart(const struct jit_node *node) {
    if (!jit_is_allocation(node) || node->is_foreign)
        return false;
    if (node->op == JIT_NEW)
        return node->class->strength == GC_STRONG;
    return node->input_count == 1 && node->inputs[0]->op == JIT_CONSTANT &&
           (uint64_t)node->inputs[0]->bits <= LONGEST_ARRAY;
}

uint32_t jit_field_index(const struct jit_local_object *object, const struct jit_node *access) {
    uint32_t index = 0;
    while (index < object->fields.count &&
           object->fields.items[index].offset != access->access.offset)
        index++;
    return index;
}

// False if the access is not simply one of a field or of a fixed element.
static bool note_access(struct jit_graph *graph, struct jit_local_object *object,
                        const struct jit_node *access) {
    if (access->inputs[JIT_INDEX] || access->access.is_unchecked || !access->parts)
        return false;
    if (access->op == JIT_STORE)
        object->last_write = access->block->index;
    const uint32_t index = jit_field_index(object, access);
    if (index == object->fields.count)
        JIT_PUSH(&graph->arena, object->fields, {NULL, access->access.offset, access->access.kind});
    return object->fields.items[index].kind == access->access.kind;
}

static bool is_harmless_use(struct jit_graph *graph, struct jit_local_object *object,
                            const struct jit_node *user, uint32_t input) {
    switch (user->op) {
    case JIT_LOAD:
    case JIT_STORE:
        return input == JIT_BASE && note_access(graph, object, user);
    case JIT_LOCK:
    case JIT_UNLOCK:
        object->is_locked = true;
        return true;
    case JIT_KEEP_ALIVE:
        return true;
    case JIT_CALL_RUNTIME:
        // Nobody else can hold its monitor, so this is never reached.
        return user->builtin == jit_lock;
    default:
        return false;
    }
}

static void note_uses(struct jit_graph *graph, const struct jit_escapes *escapes,
                      struct jit_node *first) {
    for (struct jit_node *user = first; user; user = user->next) {
        for (uint32_t i = 0; i < user->input_count; i++) {
            struct jit_local_object *object =
                user->inputs[i] ? jit_local_object_of(escapes, user->inputs[i]) : NULL;
            if (object && !object->escapes)
                object->escapes = !is_harmless_use(graph, object, user, i);
        }
    }
}

// Whether it is known at each place how many times the object is locked. javac sees to that.
// No other lock may be taken meanwhile, because deoptimisation puts elided locks on top of the
// thread's. If that one is elided too, this one's turn comes in the next round.
static bool is_locked_in_order(struct jit_graph *graph, const struct jit_node *allocation) {
    int32_t *at_start = JIT_NEW(&graph->arena, int32_t, graph->blocks.count);
    bool *is_reached = JIT_NEW(&graph->arena, bool, graph->blocks.count);
    is_reached[allocation->block->index] = true;
    JIT_EACH(block, graph->blocks) {
        if (!is_reached[(*block)->index])
            continue;
        int32_t depth = at_start[(*block)->index];
        JIT_EACH_NODE(node, *block) {
            if ((node->op == JIT_LOCK || node->op == JIT_UNLOCK) && node->inputs[1] == allocation)
                depth += node->op == JIT_LOCK ? 1 : -1;
            if (depth < 0 || (depth > 0 && node->op == JIT_LOCK && node->inputs[1] != allocation))
                return false;
        }
        JIT_EACH(next, (*block)->successors) {
            if (*next == allocation->block || !jit_dominates(allocation->block, *next))
                continue;
            if (is_reached[(*next)->index] && at_start[(*next)->index] != depth)
                return false;
            is_reached[(*next)->index] = true;
            at_start[(*next)->index] = depth;
        }
    }
    return true;
}

// Leaves only the objects that do not escape, as many as can be dealt with at once.
static void keep_local(struct jit_graph *graph, struct jit_escapes *escapes) {
    uint32_t kept = 0, variables = 0, locked = 0;
    for (uint32_t i = 0; i < escapes->objects.count; i++) {
        struct jit_local_object *object = escapes->objects.items[i];
        if (object->escapes || variables > MAX_VARIABLES ||
            (object->is_locked &&
             (++locked > MAX_LOCKED_OBJECTS || !is_locked_in_order(graph, object->allocation)))) {
            escapes->of_node[object->allocation->id] = NULL;
        } else {
            variables += object->fields.count + 1;
            escapes->objects.items[kept++] = object;
        }
    }
    escapes->objects.count = kept;
}

struct jit_escapes jit_find_local_objects(struct jit_graph *graph) {
    struct jit_escapes escapes = {0};
    JIT_EACH(block, graph->blocks) {
        JIT_EACH_NODE(node, *block) {
            if (!can_be_taken_apart(node))
                continue;
            JIT_PUSH(&graph->arena, escapes.objects,
                     JIT_NEW(&graph->arena, struct jit_local_object, 1));
            escapes.objects.items[escapes.objects.count - 1]->allocation = node;
        }
    }
    if (escapes.objects.count == 0)
        return escapes;
    escapes.node_count = graph->node_count;
    escapes.of_node = JIT_NEW(&graph->arena, struct jit_local_object *, graph->node_count);
    JIT_EACH(object, escapes.objects)
        escapes.of_node[(*object)->allocation->id] = *object;
    JIT_EACH(block, graph->blocks) {
        note_uses(graph, &escapes, (*block)->phis);
        note_uses(graph, &escapes, (*block)->first);
    }
    keep_local(graph, &escapes);
    return escapes;
}
