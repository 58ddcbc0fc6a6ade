// Liveness. In SSA form a value is live on every way from its one definition to a use, so it is
// enough to walk back from each use. That takes time by the size of the result.
#include "compiler/backend/backend.h"

struct scan {
    const struct jit_backend *backend;
    struct jit_block *block;
    uint32_t position;
};

static struct jit_info *info_for(const struct jit_backend *backend, const struct jit_node *node) {
    struct jit_info **info = &backend->nodes[node->id];
    if (!*info) {
        *info = JIT_NEW(&backend->graph->arena, struct jit_info, 1);
        (*info)->place = (*info)->output = (*info)->preferred = JIT_IN_SLOT;
    }
    return *info;
}

static void note_user(struct jit_node **use, void *context) {
    const struct scan *scan = context;
    struct jit_info *info = info_for(scan->backend, *use);
    const bool is_known =
        info->users.count && info->users.items[info->users.count - 1] == scan->block;
    if (!jit_is_remade(*use) && (*use)->block != scan->block && !is_known)
        JIT_PUSH(&scan->backend->graph->arena, info->users, scan->block);
}

static struct jit_info *note_input(struct scan *scan, struct jit_node **use) {
    note_user(use, scan);
    struct jit_info *info = jit_info_of(scan->backend, *use);
    JIT_PUSH(&scan->backend->graph->arena, info->uses, {scan->position, scan->block->frequency});
    return info;
}

static void scan_node(struct scan *scan, struct jit_node *node) {
    scan->position += 2;
    info_for(scan->backend, node)->position = scan->position;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (!node->inputs[i])
            continue;
        struct jit_info *info = note_input(scan, &node->inputs[i]);
        if (node->op == JIT_CALL && info->uses.count == 1 && jit_argument_register(i) >= 0)
            info->preferred = (jit_place)jit_argument_register(i);
    }
    jit_visit_state(node, note_user, scan);
}

static void scan_block(struct scan *scan, struct jit_block *block) {
    struct jit_block_info *info = jit_block_info_of(scan->backend, block);
    scan->block = block;
    info->start = scan->position += 2;
    JIT_EACH_PHI(phi, block)
        info_for(scan->backend, phi)->position = scan->position;
    JIT_EACH_NODE(node, block)
        scan_node(scan, node);
    info->end = scan->position += 2;
    const struct jit_block *next = block->last->op == JIT_GOTO ? block->successors.items[0] : NULL;
    if (!next || !next->phis)
        return;
    const uint32_t index = jit_predecessor_index(next, block);
    JIT_EACH_PHI(phi, next)
        note_input(scan, &phi->inputs[index])->phi = phi;
}

static void spread_upwards(const struct jit_backend *backend, struct jit_node *value) {
    struct jit_arena *arena = &backend->graph->arena;
    jit_block_list *pending = &jit_info_of(backend, value)->users;
    while (pending->count > 0) {
        struct jit_block *block = pending->items[--pending->count];
        // A way with no forks needs no list.
        while (block != value->block) {
            jit_node_list *live = &jit_block_info_of(backend, block)->live_in;
            if (live->count > 0 && live->items[live->count - 1] == value)
                break;
            JIT_PUSH(arena, *live, value);
            for (uint32_t i = 1; i < block->predecessors.count; i++)
                JIT_PUSH(arena, *pending, block->predecessors.items[i]);
            block = block->predecessors.items[0];
        }
    }
}

void jit_find_liveness(struct jit_backend *backend) {
    struct jit_graph *graph = backend->graph;
    backend->nodes = JIT_NEW(&graph->arena, struct jit_info *, graph->node_count);
    backend->blocks = JIT_NEW(&graph->arena, struct jit_block_info, graph->blocks.count);
    struct scan scan = {.backend = backend};
    JIT_EACH(block, graph->blocks)
        scan_block(&scan, *block);
    JIT_EACH(block, graph->blocks) {
        JIT_EACH_PHI(phi, *block)
            spread_upwards(backend, phi);
        JIT_EACH_NODE(node, *block)
            spread_upwards(backend, node);
    }
}

void jit_visit_live_out(const struct jit_backend *backend, const struct jit_block *block,
                        jit_use_visitor *visit, void *context) {
    JIT_EACH(next, block->successors) {
        JIT_EACH(value, jit_block_info_of(backend, *next)->live_in)
            visit(value, context);
        const uint32_t index = (*next)->phis ? jit_predecessor_index(*next, block) : 0;
        JIT_EACH_PHI(phi, *next)
            visit(&phi->inputs[index], context);
    }
}

static void note_last_use(struct jit_node **use, void *context) {
    const struct scan *scan = context;
    jit_info_of(scan->backend, *use)->last_use = scan->position;
}

void jit_find_last_uses(const struct jit_backend *backend, const struct jit_block *block) {
    struct scan scan = {.backend = backend};
    JIT_EACH_PHI(phi, block)
        jit_info_of(backend, phi)->last_use = jit_info_of(backend, phi)->position;
    JIT_EACH_NODE(node, block) {
        struct jit_info *info = jit_info_of(backend, node);
        info->last_use = scan.position = info->position;
        for (uint32_t i = 0; i < node->input_count; i++)
            if (node->inputs[i])
                note_last_use(&node->inputs[i], &scan);
        scan.position++;
        jit_visit_state(node, note_last_use, &scan);
    }
    scan.position = jit_block_info_of(backend, block)->end + 1;
    jit_visit_live_out(backend, block, note_last_use, &scan);
}
