// Gives a slot of the frame to each value that needs one. Values that are never live together share
// a slot, and a phi tries to share with its inputs, which saves a copy in memory.
#include "compiler/backend/backend.h"

struct interval {
    uint32_t start, end;
};
typedef JIT_LIST(struct interval) interval_list;

struct assigning {
    struct jit_backend *backend;
    // By id: where the value is live, and whether it has its slot yet.
    interval_list *lives;
    bool *is_assigned;
    // For each slot, a bit for each position at which it is taken.
    JIT_LIST(uint64_t *) slots;
    uint32_t words;
};

static void note_life(struct assigning *assigning, const struct jit_node *value, uint32_t start) {
    const struct jit_info *info = jit_info_of(assigning->backend, value);
    if (!info->needs_slot)
        return;
    interval_list *life = &assigning->lives[value->id];
    if (life->count > 0 && life->items[life->count - 1].end + 1 >= start)
        life->items[life->count - 1].end = info->last_use;
    else
        JIT_PUSH(&assigning->backend->graph->arena, *life, {start, info->last_use});
}

static void find_lives(struct assigning *assigning, const struct jit_block *block) {
    const struct jit_backend *backend = assigning->backend;
    const struct jit_block_info *info = jit_block_info_of(backend, block);
    jit_find_last_uses(backend, block);
    JIT_EACH(value, info->live_in)
        note_life(assigning, *value, info->start);
    JIT_EACH_PHI(phi, block)
        note_life(assigning, phi, info->start);
    // A result is stored after its node has read all that it needs.
    JIT_EACH_NODE(node, block)
        note_life(assigning, node, jit_info_of(backend, node)->position + 1);
}

// Those bits of a word that lie in the interval.
static uint64_t part_of(struct interval interval, uint32_t word) {
    const uint64_t from =
        word == interval.start / 64 ? UINT64_MAX << interval.start % 64 : UINT64_MAX;
    return word == interval.end / 64 ? from & UINT64_MAX >> (63 - interval.end % 64) : from;
}

static bool try_slot(struct assigning *assigning, const struct jit_node *value, uint32_t slot) {
    uint64_t *taken = assigning->slots.items[slot];
    JIT_EACH(interval, assigning->lives[value->id])
        for (uint32_t word = interval->start / 64; word <= interval->end / 64; word++)
            if (taken[word] & part_of(*interval, word))
                return false;
    JIT_EACH(interval, assigning->lives[value->id])
        for (uint32_t word = interval->start / 64; word <= interval->end / 64; word++)
            taken[word] |= part_of(*interval, word);
    jit_info_of(assigning->backend, value)->slot = slot;
    assigning->is_assigned[value->id] = true;
    return true;
}

static bool try_slot_of(struct assigning *assigning, const struct jit_node *value,
                        const struct jit_node *other) {
    return other && assigning->is_assigned[other->id] &&
           try_slot(assigning, value, jit_info_of(assigning->backend, other)->slot);
}

static void assign(struct assigning *assigning, const struct jit_node *value) {
    const struct jit_info *info = jit_info_of(assigning->backend, value);
    if (!info->needs_slot || assigning->is_assigned[value->id] ||
        try_slot_of(assigning, value, info->phi))
        return;
    for (uint32_t i = 0; value->op == JIT_PHI && i < value->input_count; i++)
        if (try_slot_of(assigning, value, value->inputs[i]))
            return;
    for (uint32_t slot = 0; slot < assigning->slots.count; slot++)
        if (try_slot(assigning, value, slot))
            return;
    struct jit_arena *arena = &assigning->backend->graph->arena;
    if (assigning->slots.count >= VM_COMPILED_FRAME_BYTES / 2 / sizeof(uint64_t))
        jit_give_up(assigning->backend->graph, "its frame is too large");
    JIT_PUSH(arena, assigning->slots, JIT_NEW(arena, uint64_t, assigning->words));
    try_slot(assigning, value, assigning->slots.count - 1);
}

void jit_assign_slots(struct jit_backend *backend) {
    struct jit_graph *graph = backend->graph;
    struct assigning assigning = {.backend = backend,
                                  .lives = JIT_NEW(&graph->arena, interval_list, graph->node_count),
                                  .is_assigned = JIT_NEW(&graph->arena, bool, graph->node_count),
                                  .words =
                                      (backend->blocks[graph->blocks.count - 1].end + 1) / 64 + 1};
    JIT_EACH(block, graph->blocks)
        find_lives(&assigning, *block);
    // The phis go first, while the slots that would suit them are still free.
    JIT_EACH(block, graph->blocks)
        JIT_EACH_PHI(phi, *block)
            assign(&assigning, phi);
    JIT_EACH(block, graph->blocks)
        JIT_EACH_NODE(node, *block)
            assign(&assigning, node);
    backend->slot_count = assigning.slots.count;
}
