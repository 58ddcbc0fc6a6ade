// The registers as the allocator goes along. When none is free, the value that will not be needed
// for longest gives up its own, as in Belady's rule for pages.
#include "compiler/backend/allocator.h"

// A use that is this much rarer than the current block is not worth keeping a register for.
#define RARE 0.05f
enum { MAX_USES_SEARCHED = 16, AFTER_THE_LOOP = 1 << 24 };

void jit_occupy(struct jit_allocator *allocator, const struct jit_node *value, jit_place place) {
    GC_ASSERT(!allocator->holders[place] && jit_registers_for(value->kind) & jit_bit(place));
    allocator->holders[place] = value;
    allocator->occupied |= jit_bit(place);
    jit_info_of(allocator->backend, value)->place = place;
}

void jit_vacate(struct jit_allocator *allocator, jit_place place) {
    jit_info_of(allocator->backend, allocator->holders[place])->place = JIT_IN_SLOT;
    allocator->holders[place] = NULL;
    allocator->occupied &= ~jit_bit(place);
}

void jit_note_store(struct jit_info *info, float frequency) {
    info->needs_slot = true;
    info->cost_of_stores += frequency;
}

void jit_save(struct jit_allocator *allocator, jit_place place) {
    const struct jit_node *value = allocator->holders[place];
    struct jit_info *info = jit_info_of(allocator->backend, value);
    if (info->is_in_slot || jit_is_remade(value))
        return;
    JIT_PUSH(&allocator->backend->graph->arena, *allocator->moves,
             {value, place, JIT_IN_SLOT, value});
    jit_note_store(info, allocator->block->frequency);
    info->is_in_slot = true;
}

// Of a value that has no use left in the rest of a loop: how far it is to one in the next round.
static uint32_t distance_round(const struct jit_allocator *allocator, const struct jit_info *info,
                               const struct jit_loop *loop) {
    const struct jit_backend *backend = allocator->backend;
    const uint32_t start = jit_block_info_of(backend, loop->header)->start;
    const uint32_t end = backend->blocks[loop->end - 1].end;
    uint32_t distance = JIT_FAR_AWAY;
    for (uint32_t back = 1;
         info->position < start && back <= info->next_use && back <= MAX_USES_SEARCHED; back++) {
        const struct jit_use *use = &info->uses.items[info->next_use - back];
        if (use->position < start)
            break;
        if (use->frequency >= RARE * loop->header->frequency)
            distance = end - allocator->position + use->position - start;
    }
    return distance;
}

uint32_t jit_distance_to_use(const struct jit_allocator *allocator, const struct jit_node *value) {
    struct jit_info *info = jit_info_of(allocator->backend, value);
    while (info->next_use < info->uses.count &&
           info->uses.items[info->next_use].position < allocator->position)
        info->next_use++;
    const struct jit_loop *loop = allocator->block->loop;
    const uint32_t end = loop ? allocator->backend->blocks[loop->end - 1].end : JIT_FAR_AWAY;
    for (uint32_t ahead = 0; ahead < MAX_USES_SEARCHED && info->next_use + ahead < info->uses.count;
         ahead++) {
        const struct jit_use *use = &info->uses.items[info->next_use + ahead];
        const uint32_t distance = use->position - allocator->position;
        if (use->position > end) {
            const uint32_t round = distance_round(allocator, info, loop);
            return round < JIT_FAR_AWAY ? round : AFTER_THE_LOOP + distance;
        }
        if (use->frequency >= RARE * allocator->block->frequency)
            return distance;
    }
    return loop ? distance_round(allocator, info, loop) : JIT_FAR_AWAY;
}

static jit_place choose_victim(const struct jit_allocator *allocator, jit_registers allowed) {
    jit_place victim = jit_lowest(allowed);
    uint64_t farthest = 0;
    for (; allowed; allowed &= allowed - 1) {
        const struct jit_node *value = allocator->holders[jit_lowest(allowed)];
        // One that needs no store is cheaper to put out, and a constant is cheaper still.
        const unsigned weight = jit_is_remade(value)                                 ? 8
                                : jit_info_of(allocator->backend, value)->is_in_slot ? 2
                                                                                     : 1;
        const uint64_t distance = (uint64_t)weight * (jit_distance_to_use(allocator, value) + 1ull);
        if (distance > farthest) {
            farthest = distance;
            victim = jit_lowest(allowed);
        }
    }
    return victim;
}

jit_place jit_take_register(struct jit_allocator *allocator, jit_registers allowed,
                            jit_registers preferred) {
    const jit_registers free = allowed & ~allocator->occupied;
    if (free)
        return jit_lowest(free & preferred ? free & preferred : free);
    const jit_place victim = choose_victim(allocator, allowed);
    jit_save(allocator, victim);
    jit_vacate(allocator, victim);
    return victim;
}

jit_registers jit_preferred_for(const struct jit_allocator *allocator,
                                const struct jit_node *value) {
    const struct jit_info *info = jit_info_of(allocator->backend, value);
    // A phi may pass the value on to another, as at the end of a loop with a branch in it.
    for (unsigned depth = 0; depth < 2 && info->phi; depth++) {
        info = jit_info_of(allocator->backend, info->phi);
        if (info->output >= 0 || info->preferred >= 0)
            return jit_bit(info->output >= 0 ? info->output : info->preferred);
    }
    return jit_bit(info->preferred);
}
