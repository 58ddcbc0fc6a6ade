// Register allocation by one linear scan over the blocks, with second chances (Traub, Holloway and
// Smith, 1998): a value that has been put out of its register gets another at its next use. The
// ends of an edge may then disagree about where things are, which joins.c repairs with moves.
#include "compiler/backend/allocator.h"

struct scan {
    struct jit_allocator allocator;
    // The references that are live, and some that have died.
    jit_node_list references;
    // While a state is recorded.
    JIT_LIST(jit_place) places;
};

static struct jit_info *info_of(const struct jit_allocator *allocator,
                                const struct jit_node *node) {
    return jit_info_of(allocator->backend, node);
}

static jit_place place_of(const struct jit_allocator *allocator, const struct jit_node *value) {
    const jit_place place = info_of(allocator, value)->place;
    return place < 0 && jit_is_remade(value) ? JIT_IS_REMADE : place;
}

static void add_move(struct jit_allocator *allocator, const struct jit_node *value, jit_place to) {
    const jit_place from = place_of(allocator, value);
    JIT_PUSH(&allocator->backend->graph->arena, *allocator->moves, {value, from, to, value});
    if (from >= 0)
        jit_vacate(allocator, from);
    jit_occupy(allocator, value, to);
}

// Frees the registers of the values that are not needed after a position.
static void free_dead(struct jit_allocator *allocator, uint32_t position) {
    for (jit_registers left = allocator->occupied; left; left &= left - 1)
        if (info_of(allocator, allocator->holders[jit_lowest(left)])->last_use <= position)
            jit_vacate(allocator, jit_lowest(left));
}

// Gets the values that are needed after `position` out of some registers: into others if possible.
static void clear_out(struct jit_allocator *allocator, jit_registers registers, uint32_t position) {
    for (jit_registers left = registers & allocator->occupied; left; left &= left - 1) {
        const jit_place place = jit_lowest(left);
        const struct jit_node *value = allocator->holders[place];
        const jit_registers free =
            jit_registers_for(value->kind) & ~registers & ~allocator->occupied;
        if (info_of(allocator, value)->last_use <= position || jit_is_remade(value))
            continue;
        if (free && jit_distance_to_use(allocator, value) != JIT_FAR_AWAY)
            add_move(allocator, value, jit_lowest(free));
        else
            jit_save(allocator, place);
    }
}

static void vacate_all(struct jit_allocator *allocator, jit_registers registers) {
    for (jit_registers left = registers & allocator->occupied; left; left &= left - 1)
        jit_vacate(allocator, jit_lowest(left));
}

// A value that will be used again soon is worth loading even where its slot would do.
static bool can_stay_out(const struct jit_allocator *allocator, const struct jit_node *node,
                         uint32_t input) {
    const struct jit_node *value = node->inputs[input];
    if (!jit_accepts(node, input))
        return false;
    return jit_is_remade(value) || info_of(allocator, value)->last_use <= allocator->position + 1 ||
           !(jit_registers_for(value->kind) & ~allocator->occupied);
}

// Returns the registers that hold inputs, together with `reserved`, in which none may lie.
static jit_registers load_inputs(struct jit_allocator *allocator, const struct jit_node *node,
                                 jit_registers reserved) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i])
            reserved |= jit_bit(info_of(allocator, node->inputs[i])->place);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const struct jit_node *value = node->inputs[i];
        if (!value || info_of(allocator, value)->place >= 0 || can_stay_out(allocator, node, i))
            continue;
        const jit_place place =
            jit_take_register(allocator, jit_registers_for(value->kind) & ~reserved,
                              jit_preferred_for(allocator, value));
        add_move(allocator, value, place);
        reserved |= jit_bit(place);
    }
    return reserved;
}

static void record_inputs(const struct jit_allocator *allocator, const struct jit_node *node) {
    jit_place *places = JIT_NEW(&allocator->backend->graph->arena, jit_place, node->input_count);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const struct jit_node *value = node->inputs[i];
        if (value)
            places[i] = value->op == JIT_CONSTANT && jit_accepts(node, i)
                            ? JIT_IS_REMADE
                            : place_of(allocator, value);
    }
    info_of(allocator, node)->inputs = places;
}

static void record_place(struct jit_node **use, void *context) {
    struct scan *scan = context;
    JIT_PUSH(&scan->allocator.backend->graph->arena, scan->places,
             jit_is_remade(*use) ? JIT_IS_REMADE : info_of(&scan->allocator, *use)->place);
}

// A constant object is read from its root again, and not kept up to date by the collector.
static void record_roots(struct scan *scan, struct jit_info *site) {
    struct jit_allocator *allocator = &scan->allocator;
    for (jit_registers left = allocator->occupied; left; left &= left - 1)
        if (allocator->holders[jit_lowest(left)]->op == JIT_OBJECT)
            jit_vacate(allocator, jit_lowest(left));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scan->references.count; i++) {
        struct jit_node *value = scan->references.items[i];
        const struct jit_info *info = info_of(allocator, value);
        if (info->last_use <= allocator->position)
            continue;
        scan->references.items[kept++] = value;
        JIT_PUSH(&allocator->backend->graph->arena, site->roots,
                 {value, info->place, info->place < 0 || info->is_in_slot});
    }
    scan->references.count = kept;
}

static void record_site(struct scan *scan, const struct jit_node *node) {
    struct jit_info *info = info_of(&scan->allocator, node);
    if (jit_is(node, JIT_SAFEPOINT))
        record_roots(scan, info);
    scan->places.count = 0;
    jit_visit_state(node, record_place, scan);
    info->state =
        jit_copy(&scan->allocator.backend->graph->arena, scan->places.items, scan->places.count);
    info->live_registers = scan->allocator.occupied;
}

// Many instructions overwrite their first operand, so its register is the best if it is free.
static jit_place take_output(struct jit_allocator *allocator, const struct jit_node *node,
                             jit_registers reserved) {
    if (node->op == JIT_PARAMETER && jit_argument_register(node->bits) >= 0)
        return (jit_place)jit_argument_register(node->bits);
    const struct jit_info *info = info_of(allocator, node);
    const jit_registers allowed = jit_registers_for(node->kind) & ~reserved;
    jit_registers preferred = jit_preferred_for(allocator, node) & allowed & ~allocator->occupied;
    for (uint32_t i = 0; !preferred && i < node->input_count; i++) {
        const uint32_t input = node->op == JIT_SELECT ? node->input_count - 1 - i : i;
        if (node->inputs[input])
            preferred = jit_bit(info->inputs[input]) & allowed & ~allocator->occupied;
    }
    return jit_take_register(allocator, allowed, preferred);
}

static void define(struct scan *scan, struct jit_node *node) {
    struct jit_info *info = info_of(&scan->allocator, node);
    jit_occupy(&scan->allocator, node, info->output);
    info->is_in_slot = false;
    if (node->kind == 'L')
        JIT_PUSH(&scan->allocator.backend->graph->arena, scan->references, node);
    struct jit_info *phi = info->phi ? info_of(&scan->allocator, info->phi) : NULL;
    if (phi && phi->preferred < 0)
        phi->preferred = info->output;
}

static void allocate_call(struct scan *scan, struct jit_node *node, struct jit_needs needs) {
    struct jit_allocator *allocator = &scan->allocator;
    struct jit_info *info = info_of(allocator, node);
    clear_out(allocator, needs.destroyed, allocator->position);
    record_inputs(allocator, node);
    vacate_all(allocator, needs.destroyed);
    record_site(scan, node);
    if (node->kind != 'V')
        info->output = take_output(allocator, node, 0);
}

static void allocate_instruction(struct scan *scan, struct jit_node *node, struct jit_needs needs) {
    struct jit_allocator *allocator = &scan->allocator;
    struct jit_info *info = info_of(allocator, node);
    clear_out(allocator, needs.destroyed, allocator->position - 1);
    vacate_all(allocator, needs.destroyed);
    const jit_registers inputs = load_inputs(allocator, node, needs.destroyed);
    jit_registers temporaries = 0;
    for (unsigned i = 0; i < needs.temporaries; i++) {
        info->temporaries[i] =
            jit_take_register(allocator, jit_registers_for('J') & ~inputs & ~temporaries, 0);
        temporaries |= jit_bit(info->temporaries[i]);
    }
    record_inputs(allocator, node);
    // A node leaves for the interpreter before it writes its result, but may collect after that.
    const bool is_safepoint = jit_is(node, JIT_SAFEPOINT);
    if (!is_safepoint)
        record_site(scan, node);
    if (!is_safepoint && !needs.writes_early)
        free_dead(allocator, allocator->position + 1);
    if (node->kind != 'V')
        info->output =
            take_output(allocator, node, temporaries | (needs.writes_early ? inputs : 0));
    if (is_safepoint)
        record_site(scan, node);
}

static void allocate_block(struct scan *scan, const struct jit_block *block) {
    struct jit_allocator *allocator = &scan->allocator;
    struct jit_block_info *block_info = jit_block_info_of(allocator->backend, block);
    struct jit_arena *arena = &allocator->backend->graph->arena;
    allocator->block = block;
    allocator->position = block_info->start;
    jit_find_last_uses(allocator->backend, block);
    jit_enter_block(allocator);
    scan->references.count = 0;
    JIT_EACH(value, block_info->live_in)
        if ((*value)->kind == 'L')
            JIT_PUSH(arena, scan->references, *value);
    JIT_EACH_PHI(phi, block)
        if (phi->kind == 'L')
            JIT_PUSH(arena, scan->references, phi);

    JIT_EACH_NODE(node, block) {
        struct jit_info *info = info_of(allocator, node);
        const struct jit_needs needs = jit_needs_of(node);
        allocator->position = info->position;
        allocator->moves = &info->moves;
        if (needs.is_call)
            allocate_call(scan, node, needs);
        else
            allocate_instruction(scan, node, needs);
        if (node->kind != 'V')
            define(scan, node);
        free_dead(allocator, info->position + 1);
    }
    jit_record_registers(allocator, &block_info->exit);
    vacate_all(allocator, allocator->occupied);
}

// A value that is stored in many places, or in a loop, is better stored once where it is made.
static void choose_stores(const struct jit_backend *backend, const struct jit_node *first) {
    for (const struct jit_node *node = first; node; node = node->next) {
        struct jit_info *info = jit_info_of(backend, node);
        info->is_stored_at_once =
            info->needs_slot && info->cost_of_stores >= 0.9f * node->block->frequency;
    }
}

void jit_allocate_registers(struct jit_backend *backend) {
    struct scan scan = {.allocator = {.backend = backend}};
    JIT_EACH(block, backend->graph->blocks)
        allocate_block(&scan, *block);
    JIT_EACH(block, backend->graph->blocks)
        if ((*block)->last->op == JIT_GOTO)
            jit_connect(backend, *block);
    JIT_EACH(block, backend->graph->blocks) {
        choose_stores(backend, (*block)->phis);
        choose_stores(backend, (*block)->first);
    }
}
