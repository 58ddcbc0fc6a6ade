// The registers at the start of a block. Where ways meet they are as on the busiest, so that the
// moves fall on the others. A loop starts with what it uses most.
#include <stdlib.h>

#include "compiler/backend/allocator.h"

// A predecessor or a block of a loop counts if it has this share of the busiest one's runs.
#define BUSY 0.25f
// Registers that a loop is left for what it computes within a round.
enum { SPARE_REGISTERS = 3 };

void jit_record_registers(const struct jit_allocator *allocator, struct jit_register_file *file) {
    for (jit_registers left = allocator->occupied; left; left &= left - 1) {
        const jit_place place = jit_lowest(left);
        file->holders[place] = allocator->holders[place];
        if (!jit_info_of(allocator->backend, allocator->holders[place])->is_in_slot)
            file->unsaved |= jit_bit(place);
    }
}

static jit_place place_in(const struct jit_register_file *file, const struct jit_node *value) {
    for (jit_registers left = jit_registers_for(value->kind); left; left &= left - 1)
        if (file->holders[jit_lowest(left)] == value)
            return jit_lowest(left);
    return jit_is_remade(value) ? JIT_IS_REMADE : JIT_IN_SLOT;
}

static const struct jit_register_file *exit_of(const struct jit_allocator *allocator,
                                               const struct jit_block *block) {
    return &jit_block_info_of(allocator->backend, block)->exit;
}

// Only what is live here has a last use from here on.
static bool is_live(const struct jit_allocator *allocator, const struct jit_node *value) {
    return value && jit_info_of(allocator->backend, value)->last_use > allocator->position;
}

static void put(struct jit_allocator *allocator, const struct jit_node *value, jit_place place,
                bool is_unsaved) {
    jit_occupy(allocator, value, place);
    jit_info_of(allocator->backend, value)->is_in_slot = !is_unsaved;
}

static void inherit(struct jit_allocator *allocator, const struct jit_register_file *file) {
    for (int place = 0; place < JIT_REGISTER_COUNT; place++)
        if (is_live(allocator, file->holders[place]))
            put(allocator, file->holders[place], (jit_place)place,
                file->unsaved & jit_bit((jit_place)place));
}

static bool is_used_in_block(const struct jit_allocator *allocator, const struct jit_node *value) {
    return jit_distance_to_use(allocator, value) <
           jit_block_info_of(allocator->backend, allocator->block)->end - allocator->position;
}

// ---- Where ways meet

static void merge_register(struct jit_allocator *allocator, const struct jit_block *busiest,
                           jit_place place) {
    const struct jit_node *value = exit_of(allocator, busiest)->holders[place];
    if (!is_live(allocator, value) || jit_is_remade(value))
        return;
    bool is_unsaved = false;
    JIT_EACH(from, allocator->block->predecessors) {
        if ((*from)->frequency < BUSY * busiest->frequency)
            continue;
        const jit_place there = place_in(exit_of(allocator, *from), value);
        if (there < 0 && !is_used_in_block(allocator, value))
            return;
        is_unsaved |= exit_of(allocator, *from)->unsaved & jit_bit(there);
    }
    put(allocator, value, place, is_unsaved);
}

static void merge(struct jit_allocator *allocator) {
    const struct jit_block *block = allocator->block;
    uint32_t busiest = 0;
    for (uint32_t i = 1; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->frequency > block->predecessors.items[busiest]->frequency)
            busiest = i;
    const struct jit_block *from = block->predecessors.items[busiest];
    for (int place = 0; place < JIT_REGISTER_COUNT; place++)
        merge_register(allocator, from, (jit_place)place);
    // First the phis that can have the register of their input, and then the rest.
    JIT_EACH_PHI(phi, block) {
        const jit_place place = place_in(exit_of(allocator, from), phi->inputs[busiest]);
        if (jit_bit(place) & ~allocator->occupied)
            put(allocator, phi, place, true);
    }
    JIT_EACH_PHI(phi, block) {
        const jit_registers free = jit_registers_for(phi->kind) & ~allocator->occupied;
        const bool was_out =
            place_in(exit_of(allocator, from), phi->inputs[busiest]) == JIT_IN_SLOT;
        if (jit_info_of(allocator->backend, phi)->place < 0 && free &&
            (!was_out || is_used_in_block(allocator, phi)))
            put(allocator, phi,
                jit_take_register(allocator, free, jit_preferred_for(allocator, phi)), true);
    }
}

// ---- Loops

struct candidate {
    const struct jit_node *value;
    // How often the loop uses it while registers are still worth having.
    float weight;
    // Where it is before the loop.
    jit_place place;
};

static int heaviest_first(const void *left, const void *right) {
    const struct candidate *first = left, *second = right;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return first->value->id < second->value->id ? -1 : 1;
}

// The position of the first call that most rounds make, which empties the registers; or the end.
static uint32_t find_horizon(const struct jit_allocator *allocator, const struct jit_loop *loop) {
    const struct jit_backend *backend = allocator->backend;
    float calls = 0;
    for (uint32_t index = loop->header->index; index < loop->end; index++) {
        const struct jit_block *block = backend->graph->blocks.items[index];
        JIT_EACH_NODE(node, block) {
            calls += node->op == JIT_CALL || node->op == JIT_CALL_RUNTIME ? block->frequency : 0;
            if (calls > loop->header->frequency / 2)
                return jit_info_of(backend, node)->position;
        }
    }
    return backend->blocks[loop->end - 1].end;
}

// The most values of a value's sort that a busy block of the loop starts with.
static uint32_t pressure_in(const struct jit_backend *backend, const struct jit_loop *loop,
                            bool is_floating) {
    uint32_t most = 0;
    for (uint32_t index = loop->header->index; index < loop->end; index++) {
        if (backend->graph->blocks.items[index]->frequency < BUSY * loop->header->frequency)
            continue;
        uint32_t count = 0;
        JIT_EACH(value, backend->blocks[index].live_in)
            count += jit_is_floating((*value)->kind) == is_floating;
        most = count > most ? count : most;
    }
    return most;
}

static struct candidate weigh(const struct jit_allocator *allocator, const struct jit_node *value,
                              uint32_t horizon) {
    const struct jit_block *header = allocator->block;
    const struct jit_node *before = value->block == header ? value->inputs[0] : value;
    struct candidate candidate = {
        value, 0, place_in(exit_of(allocator, header->predecessors.items[0]), before)};
    const struct jit_info *info = jit_info_of(allocator->backend, value);
    for (uint32_t i = info->next_use;
         i < info->uses.count && info->uses.items[i].position <= horizon; i++)
        if (info->uses.items[i].position > allocator->position)
            candidate.weight += info->uses.items[i].frequency / header->frequency;
    // A phi that is kept in memory is stored in each round as well as loaded.
    if (value->block == header)
        candidate.weight *= 2;
    return candidate;
}

// Leaves only those that get a register, and returns their number.
static uint32_t choose(const struct jit_allocator *allocator, struct candidate *candidates,
                       uint32_t count, bool makes_calls) {
    qsort(candidates, count, sizeof *candidates, heaviest_first);
    int room[2];
    bool is_roomy[2];
    for (unsigned sort = 0; sort < 2; sort++) {
        room[sort] = __builtin_popcount(jit_registers_for(sort ? 'D' : 'J')) - SPARE_REGISTERS;
        is_roomy[sort] =
            !makes_calls &&
            (int)pressure_in(allocator->backend, allocator->block->loop, sort) <= room[sort];
    }
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < count; i++) {
        const unsigned sort = jit_is_floating(candidates[i].value->kind);
        const bool is_worth_it =
            candidates[i].weight >= BUSY || (is_roomy[sort] && candidates[i].place != JIT_IN_SLOT);
        if (is_worth_it && room[sort]-- > 0)
            candidates[chosen++] = candidates[i];
    }
    return chosen;
}

static void enter_loop(struct jit_allocator *allocator) {
    const struct jit_block *header = allocator->block;
    const struct jit_backend *backend = allocator->backend;
    const struct jit_register_file *before = exit_of(allocator, header->predecessors.items[0]);
    const uint32_t horizon = find_horizon(allocator, header->loop);
    JIT_LIST(struct candidate) candidates = {0};
    JIT_EACH(value, jit_block_info_of(backend, header)->live_in)
        JIT_PUSH(&backend->graph->arena, candidates, weigh(allocator, *value, horizon));
    JIT_EACH_PHI(phi, header)
        JIT_PUSH(&backend->graph->arena, candidates, weigh(allocator, phi, horizon));
    if (candidates.count > 0)
        candidates.count = choose(allocator, candidates.items, candidates.count,
                                  horizon < backend->blocks[header->loop->end - 1].end);
    for (unsigned round = 0; round < 2; round++) {
        JIT_EACH(candidate, candidates) {
            const struct jit_node *value = candidate->value;
            const jit_registers free = jit_registers_for(value->kind) & ~allocator->occupied;
            const jit_registers wanted = round == 0 ? free & jit_bit(candidate->place) : free;
            if (wanted && jit_info_of(backend, value)->place < 0)
                put(allocator, value, jit_lowest(wanted),
                    value->block == header || before->unsaved & jit_bit(candidate->place));
        }
    }
}

void jit_enter_block(struct jit_allocator *allocator) {
    const struct jit_block *block = allocator->block;
    struct jit_block_info *info = jit_block_info_of(allocator->backend, block);
    JIT_EACH(value, info->live_in)
        jit_info_of(allocator->backend, *value)->is_in_slot = true;
    if (block->is_loop_header)
        enter_loop(allocator);
    else if (block->predecessors.count > 1)
        merge(allocator);
    else if (block->predecessors.count == 1)
        inherit(allocator, exit_of(allocator, block->predecessors.items[0]));
    JIT_EACH_PHI(phi, block) {
        struct jit_info *placed = jit_info_of(allocator->backend, phi);
        placed->output = placed->place;
        placed->is_in_slot = placed->place < 0;
        placed->needs_slot |= placed->place < 0;
    }
    jit_record_registers(allocator, &info->entry);
}

// ---- Edges

void jit_connect(struct jit_backend *backend, const struct jit_block *block) {
    const struct jit_block *next = block->successors.items[0];
    struct jit_block_info *from = jit_block_info_of(backend, block);
    const struct jit_block_info *to = jit_block_info_of(backend, next);
    struct jit_arena *arena = &backend->graph->arena;
    JIT_EACH(each, to->live_in) {
        const struct jit_node *value = *each;
        const jit_place source = place_in(&from->exit, value), target = place_in(&to->entry, value);
        if (from->exit.unsaved & jit_bit(source) && !(to->entry.unsaved & jit_bit(target))) {
            JIT_PUSH(arena, from->moves, {value, source, JIT_IN_SLOT, value});
            jit_note_store(jit_info_of(backend, value), block->frequency);
        }
        if (target >= 0 && target != source)
            JIT_PUSH(arena, from->moves, {value, source, target, value});
    }
    const uint32_t index = jit_predecessor_index(next, block);
    JIT_EACH_PHI(phi, next)
        JIT_PUSH(arena, from->moves,
                 {phi->inputs[index], place_in(&from->exit, phi->inputs[index]),
                  jit_info_of(backend, phi)->output, phi});
}
