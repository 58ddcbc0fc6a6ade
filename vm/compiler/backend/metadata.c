#include "compiler/backend/metadata.h"

struct writer {
    struct jit_metadata *metadata;
    struct jit_graph *graph;
    const struct jit_node *node;
    // The places of the state's values that are still to be written.
    const jit_place *places;
};

static void put(const struct writer *writer, union jit_word word) {
    JIT_PUSH(&writer->graph->arena, writer->metadata->words, word);
}

static void put_number(const struct writer *writer, uint32_t number) {
    put(writer, (union jit_word){.number = number});
}

static unsigned depth_of(const struct jit_position *position) {
    return position->caller ? 1 + depth_of(position->caller) : 0;
}

static uint32_t count_elided_locks(const struct jit_node *node,
                                   const struct jit_position *position) {
    uint32_t count = 0;
    for (const struct jit_virtual *virtual = node->virtuals; virtual; virtual = virtual->next)
        for (const struct jit_node *lock = virtual->locks; lock; lock = lock->memory)
            count += depth_of(lock->position) == depth_of(position);
    return count;
}

static uint32_t scope_of(const struct writer *writer, struct jit_position *position) {
    if (!position->record) {
        struct jit_metadata *metadata = writer->metadata;
        const uint32_t caller =
            position->caller ? scope_of(writer, (struct jit_position *)position->caller) : 0;
        JIT_PUSH(&writer->graph->arena, metadata->scopes,
                 {position->code, position->cell, count_elided_locks(writer->node, position),
                  position->caller ? metadata->scopes.count - caller : 0});
        position->record = metadata->scopes.count;
    }
    return position->record - 1;
}

// Each node has at most one constant.
static uint32_t constant_for(const struct writer *writer, const struct jit_node *node,
                             uint64_t bits) {
    struct jit_info *info = jit_info_of(writer->metadata->backend, node);
    if (!info->constant) {
        JIT_PUSH(&writer->graph->arena, writer->metadata->constants, bits);
        info->constant = writer->metadata->constants.count;
    }
    if (info->constant > UINT16_MAX)
        jit_give_up(writer->graph, "it has too many constants");
    return info->constant - 1;
}

static union jit_word locate(const struct writer *writer, const struct jit_node *value,
                             jit_place place) {
    union jit_word word = {.value = {.is_reference = value->kind == 'L'}};
    if (place >= 0) {
        word.value.where = JIT_AT_REGISTER;
        word.value.index = place;
    } else if (place == JIT_IN_SLOT) {
        word.value.where = JIT_AT_SLOT;
        word.value.index =
            writer->metadata->first_slot + jit_info_of(writer->metadata->backend, value)->slot;
    } else if (value->op == JIT_CONSTANT) {
        word.value.where = JIT_AT_CONSTANT;
        word.value.index = constant_for(writer, value, value->bits);
    } else if (value->op == JIT_OBJECT) {
        value->object->is_used = true;
        word.value.where = JIT_AT_ROOT;
        word.value.index = constant_for(writer, value, (uintptr_t)value->object->root);
    } else {
        word.value.where = JIT_AT_VIRTUAL;
        for (const struct jit_virtual *virtual = writer->node->virtuals; virtual->object != value;
             virtual = virtual->next)
            word.value.index++;
    }
    return word;
}

// A value that is in a register and in its slot is two roots.
static void put_roots(const struct writer *writer) {
    const struct jit_backend *backend = writer->metadata->backend;
    const uint32_t start = writer->metadata->words.count;
    put_number(writer, 0);
    JIT_EACH(root, jit_info_of(backend, writer->node)->roots) {
        if (root->place >= 0)
            put(writer, locate(writer, root->value, root->place));
        if (root->is_in_slot || jit_info_of(backend, root->value)->is_stored_at_once)
            put(writer, locate(writer, root->value, JIT_IN_SLOT));
    }
    writer->metadata->words.items[start].number = writer->metadata->words.count - start - 1;
}

static void put_virtuals(struct writer *writer) {
    uint32_t count = 0;
    for (const struct jit_virtual *virtual = writer->node->virtuals; virtual;
         virtual = virtual->next)
        count++;
    put_number(writer, count);
    for (const struct jit_virtual *virtual = writer->node->virtuals; virtual;
         virtual = virtual->next) {
        const struct jit_node *object = virtual->object;
        put_number(writer, constant_for(writer, object, (uintptr_t)object->class));
        put_number(writer, object->is_box        ? JIT_LENGTH_OF_BOX
                           : object->input_count ? object->inputs[0]->bits
                                                 : 0);
        uint32_t lock_count = 0;
        for (const struct jit_node *lock = virtual->locks; lock; lock = lock->memory)
            lock_count++;
        put_number(writer, lock_count);
        put_number(writer, virtual->field_count);
        for (const struct jit_field *field = virtual->fields;
             field < virtual->fields + virtual->field_count; field++) {
            put(writer, (union jit_word){.field = {field->offset, field->kind}});
            put(writer, locate(writer, field->value, *writer->places++));
        }
    }
}

static void put_frames(struct writer *writer) {
    uint32_t count = 0;
    for (const struct jit_state *state = writer->node->state; state; state = state->caller)
        count++;
    put_number(writer, count);
    for (const struct jit_state *state = writer->node->state; state; state = state->caller) {
        put_number(writer, scope_of(writer, state->position));
        put_number(writer, state->count);
        for (const struct jit_binding *binding = state->bindings;
             binding < state->bindings + state->count; binding++) {
            union jit_word word = locate(writer, binding->value, *writer->places++);
            word.value.number = binding->number;
            word.value.is_for_handler = binding->is_for_handler;
            put(writer, word);
        }
    }
}

// Guards in a row often have the very same words.
static uint32_t share_or_keep(struct jit_metadata *metadata, uint32_t start) {
    const union jit_word *words = metadata->words.items;
    const uint32_t count = metadata->words.count - start;
    if (count == start - metadata->latest &&
        memcmp(words + metadata->latest, words + start, count * sizeof *words) == 0)
        metadata->words.count = start;
    else
        metadata->latest = start;
    return metadata->latest;
}

struct jit_site jit_describe_site(struct jit_metadata *metadata, const struct jit_node *node) {
    struct writer writer = {metadata, metadata->backend->graph, node,
                            jit_info_of(metadata->backend, node)->state};
    struct jit_site site = {.kind = JIT_SITE_TRAP, .scope = scope_of(&writer, node->position)};
    if (node->op == JIT_POLL) {
        site.kind = JIT_SITE_POLL;
    } else if (jit_is_allocation(node)) {
        site.kind = JIT_SITE_ALLOCATION;
        site.flags = node->skips_barriers ? JIT_SITE_SKIPS_BARRIERS : 0;
    } else if (jit_is(node, JIT_SAFEPOINT)) {
        site.kind = JIT_SITE_CALL;
        site.flags = (node->is_guarded ? JIT_SITE_IS_GUARDED : 0) |
                     (jit_makes_failure(node) ? JIT_SITE_GIVES_FAILURE : 0);
    } else if (node->op == JIT_GUARD) {
        site.guess = node->guess;
    } else if (jit_is_access(node) && node->access.may_fault) {
        site.guess = JIT_OWN_GUESS;
    }
    const uint32_t start = metadata->words.count;
    put_roots(&writer);
    put_virtuals(&writer);
    put_frames(&writer);
    site.words = share_or_keep(metadata, start);
    return site;
}
