// Where values are, as operands, and moving them about.
#include "compiler/x86/emitter.h"

struct x86_operand x86_slot_of(const struct x86_emitter *emitter, const struct jit_node *value) {
    const struct jit_info *info = jit_info_of(emitter->backend, value);
    GC_ASSERT(info->needs_slot);
    return x86_memory(x86_bytes_of(value->kind), X86_RSP,
                      (emitter->assembly->metadata.first_slot + info->slot) * sizeof(uint64_t));
}

struct x86_operand x86_operand_of(struct x86_emitter *emitter, const struct jit_node *value,
                                  jit_place place) {
    const unsigned bytes = x86_bytes_of(value->kind);
    if (place >= 0)
        return x86_register(place, bytes);
    if (place == JIT_IN_SLOT)
        return x86_slot_of(emitter, value);
    GC_ASSERT(value->op == JIT_CONSTANT);
    return !jit_is_floating(value->kind) && x86_is_small(value->bits)
               ? x86_immediate(value->bits)
               : x86_constant(&emitter->assembler, bytes, value->bits);
}

struct x86_operand x86_input(struct x86_emitter *emitter, uint32_t input) {
    return x86_operand_of(emitter, emitter->node->inputs[input], emitter->info->inputs[input]);
}

static bool is_xmm(struct x86_operand operand) {
    return operand.sort == X86_IS_REGISTER && operand.base >= X86_XMM0;
}

static bool is_in_memory(struct x86_operand operand) {
    return operand.sort == X86_IS_MEMORY || operand.sort == X86_IS_AT_LABEL;
}

// For registers and slots.
static bool are_same_place(struct x86_operand first, struct x86_operand second) {
    return first.sort == second.sort && first.base == second.base && first.number == second.number;
}

void x86_copy(struct x86_emitter *emitter, struct x86_operand to, struct x86_operand from) {
    if (are_same_place(to, from))
        return;
    if (is_in_memory(to) && is_in_memory(from)) {
        EMIT(MOV, x86_register(X86_RAX, from.bytes), from);
        EMIT(MOV, to, x86_register(X86_RAX, from.bytes));
    } else if (is_xmm(to) && is_xmm(from)) {
        EMIT(VMOVAPS, to, from);
    } else if (is_xmm(to) || is_xmm(from)) {
        EMIT_AS(to.bytes == 8 ? ZYDIS_MNEMONIC_VMOVQ : ZYDIS_MNEMONIC_VMOVD, to, from);
    } else if (from.sort == X86_IS_IMMEDIATE && to.sort == X86_IS_REGISTER && from.number >= 0) {
        x86_set(&emitter->assembler, to.base, from.number);
    } else {
        EMIT(MOV, to, from);
    }
}

void x86_fetch(struct x86_emitter *emitter, struct x86_operand to, const struct jit_node *value,
               jit_place from) {
    if (from != JIT_IS_REMADE) {
        x86_copy(emitter, to, x86_operand_of(emitter, value, from));
    } else if (value->op == JIT_OBJECT) {
        const bool is_direct = to.sort == X86_IS_REGISTER && to.base != X86_RAX && !is_xmm(to);
        x86_load_object(emitter, is_direct ? to.base : X86_RAX, value->object);
        if (!is_direct)
            x86_copy(emitter, to, x86_r32(X86_RAX));
    } else if (is_xmm(to) && value->bits == 0) {
        EMIT(VXORPS, to, to, to);
    } else if (is_xmm(to)) {
        x86_copy(emitter, to, x86_constant(&emitter->assembler, to.bytes, value->bits));
    } else if (to.sort == X86_IS_REGISTER) {
        x86_set(&emitter->assembler, to.base,
                to.bytes == 4 ? (uint32_t)value->bits : (uint64_t)value->bits);
    } else {
        x86_copy(emitter, to, x86_operand_of(emitter, value, from));
    }
}

static struct x86_operand destination_of(const struct x86_emitter *emitter,
                                         const struct jit_move *move) {
    return move->to >= 0 ? x86_register(move->to, x86_bytes_of(move->value->kind))
                         : x86_slot_of(emitter, move->target);
}

bool x86_is_idle_move(const struct x86_emitter *emitter, const struct jit_move *move) {
    const struct jit_info *value = jit_info_of(emitter->backend, move->value);
    if (move->to >= 0 || move->from == JIT_IS_REMADE)
        return move->to == move->from;
    const bool is_in_own_slot = move->from == JIT_IN_SLOT || value->is_stored_at_once;
    return is_in_own_slot && value->slot == jit_info_of(emitter->backend, move->target)->slot;
}

void x86_emit_move(struct x86_emitter *emitter, const struct jit_move *move) {
    if (!x86_is_idle_move(emitter, move))
        x86_fetch(emitter, destination_of(emitter, move), move->value, move->from);
}

// ---- Moves that happen at once. One waits while another has yet to read its destination.

struct transfer {
    struct x86_operand to, from;
};

static bool is_read_by_any(const struct transfer *transfers, uint32_t count,
                           struct x86_operand place) {
    for (uint32_t i = 0; i < count; i++)
        if (are_same_place(transfers[i].from, place))
            return true;
    return false;
}

// All that is left are cycles. Putting one value aside opens the cycle that it is in.
static void break_cycle(struct x86_emitter *emitter, struct transfer *transfers, uint32_t count) {
    const struct x86_operand source = transfers[0].from;
    x86_copy(emitter, x86_register(X86_SCRATCH, source.bytes), source);
    for (uint32_t i = 0; i < count; i++)
        if (are_same_place(transfers[i].from, source))
            transfers[i].from = x86_register(X86_SCRATCH, source.bytes);
}

void x86_emit_moves_at_once(struct x86_emitter *emitter, const jit_move_list *moves) {
    struct transfer *transfers = JIT_NEW(emitter->assembler.arena, struct transfer, moves->count);
    uint32_t count = 0;
    JIT_EACH(move, *moves)
        if (move->from != JIT_IS_REMADE && !x86_is_idle_move(emitter, move))
            transfers[count++] = (struct transfer){
                destination_of(emitter, move), x86_operand_of(emitter, move->value, move->from)};
    while (count > 0) {
        const uint32_t before = count;
        for (uint32_t i = count; i-- > 0;) {
            if (is_read_by_any(transfers, count, transfers[i].to))
                continue;
            x86_copy(emitter, transfers[i].to, transfers[i].from);
            transfers[i] = transfers[--count];
        }
        if (count == before)
            break_cycle(emitter, transfers, count);
    }
    JIT_EACH(move, *moves)
        if (move->from == JIT_IS_REMADE)
            x86_emit_move(emitter, move);
}
