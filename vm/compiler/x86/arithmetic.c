// Arithmetic and conversions, with Java's results where the machine's differ.
#include "compiler/x86/emitter.h"

#define BY_KIND(kind, name) ((kind) == 'D' ? ZYDIS_MNEMONIC_##name##D : ZYDIS_MNEMONIC_##name##S)

static bool is_register(struct x86_operand operand, struct x86_operand wanted) {
    return operand.sort == X86_IS_REGISTER && operand.base == wanted.base;
}

// ---- Integers

// These instructions overwrite their first operand.
static void emit_in_place(struct x86_emitter *emitter, ZydisMnemonic mnemonic) {
    const struct x86_operand output = x86_output(emitter), a = x86_input(emitter, 0);
    struct x86_operand b = x86_input(emitter, 1);
    if (is_register(b, output) && !is_register(a, output)) {
        if (jit_is(emitter->node, JIT_COMMUTES)) {
            EMIT_AS(mnemonic, output, a);
            return;
        }
        b = x86_register(X86_RAX, output.bytes);
        EMIT(MOV, b, output);
    }
    x86_copy(emitter, output, a);
    EMIT_AS(mnemonic, output, b);
}

static void emit_addition(struct x86_emitter *emitter) {
    const struct x86_operand output = x86_output(emitter), a = x86_input(emitter, 0),
                             b = x86_input(emitter, 1);
    if (is_register(a, output) || is_register(b, output) || b.sort >= X86_IS_MEMORY)
        emit_in_place(emitter, ZYDIS_MNEMONIC_ADD);
    else
        EMIT(LEA, output, x86_indexed(8, a.base, b.base, 1, b.number));
}

static void emit_and(struct x86_emitter *emitter) {
    const struct jit_node *mask = emitter->node->inputs[1];
    const int output = emitter->info->output, a = emitter->info->inputs[0];
    if (jit_equals(mask, UINT8_MAX) || jit_equals(mask, UINT16_MAX))
        EMIT(MOVZX, x86_r32(output), x86_register(a, mask->bits == UINT8_MAX ? 1 : 2));
    else if (jit_equals(mask, UINT32_MAX))
        EMIT(MOV, x86_r32(output), x86_r32(a));
    else
        emit_in_place(emitter, ZYDIS_MNEMONIC_AND);
}

static void emit_shift(struct x86_emitter *emitter) {
    // By op, for a constant count and for one in any register.
    static const ZydisMnemonic mnemonics[][2] = {{ZYDIS_MNEMONIC_SHL, ZYDIS_MNEMONIC_SHLX},
                                                 {ZYDIS_MNEMONIC_SAR, ZYDIS_MNEMONIC_SARX},
                                                 {ZYDIS_MNEMONIC_SHR, ZYDIS_MNEMONIC_SHRX}};
    const struct x86_operand output = x86_output(emitter), count = x86_input(emitter, 1);
    const unsigned row = emitter->node->op - JIT_SHL;
    if (count.sort == X86_IS_IMMEDIATE) {
        x86_copy(emitter, output, x86_input(emitter, 0));
        EMIT_AS(mnemonics[row][0], output, x86_immediate(jit_shift_count(emitter->node)));
    } else {
        EMIT_AS(mnemonics[row][1], output, x86_input(emitter, 0),
                x86_register(count.base, output.bytes));
    }
}

// Dividing the least integer by -1 would trap.
static void emit_division(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const struct x86_operand output = x86_output(emitter), divisor = x86_input(emitter, 1);
    const struct x86_operand quotient = x86_register(X86_RAX, output.bytes);
    const struct x86_operand remainder = x86_register(X86_RDX, output.bytes);
    const x86_label done = x86_label_new(assembler);
    EMIT(MOV, quotient, x86_input(emitter, 0));
    if (emitter->node->inputs[1]->range.low < 0) {
        const x86_label by_minus_one = x86_label_new(assembler);
        EMIT(CMP, divisor, x86_immediate(-1));
        x86_jump(assembler, X86_EQUAL, by_minus_one);
        const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
        x86_bind(assembler, by_minus_one);
        EMIT(NEG, quotient);
        x86_set(assembler, X86_RDX, 0);
        x86_jump(assembler, X86_ALWAYS, done);
        x86_switch(assembler, section);
    }
    x86_emit(assembler, output.bytes == 8 ? ZYDIS_MNEMONIC_CQO : ZYDIS_MNEMONIC_CDQ, 0, NULL);
    EMIT(IDIV, divisor);
    x86_bind(assembler, done);
    x86_copy(emitter, output, emitter->node->op == JIT_DIV ? quotient : remainder);
}

static void emit_integer_binary(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    const struct x86_operand output = x86_output(emitter);
    switch (node->op) {
    case JIT_ADD:
        emit_addition(emitter);
        break;
    case JIT_MUL:
        if (x86_input(emitter, 1).sort == X86_IS_IMMEDIATE)
            EMIT(IMUL, output, x86_input(emitter, 0), x86_input(emitter, 1));
        else
            emit_in_place(emitter, ZYDIS_MNEMONIC_IMUL);
        break;
    case JIT_DIV:
    case JIT_REM:
        emit_division(emitter);
        break;
    case JIT_AND:
        emit_and(emitter);
        break;
    case JIT_SHL ... JIT_USHR:
        emit_shift(emitter);
        break;
    case JIT_ROTATE_RIGHT:
        EMIT(RORX, output, x86_input(emitter, 0), x86_input(emitter, 1));
        break;
    case JIT_MULTIPLY_HIGH:
        x86_fetch(emitter, x86_r64(X86_RAX), node->inputs[1], emitter->info->inputs[1]);
        EMIT(IMUL, x86_input(emitter, 0));
        x86_copy(emitter, output, x86_r64(X86_RDX));
        break;
    default:
        emit_in_place(emitter, node->op == JIT_SUB  ? ZYDIS_MNEMONIC_SUB
                               : node->op == JIT_OR ? ZYDIS_MNEMONIC_OR
                                                    : ZYDIS_MNEMONIC_XOR);
    }
}

static void emit_integer_unary(struct x86_emitter *emitter) {
    const enum jit_op op = emitter->node->op;
    const struct x86_operand output = x86_output(emitter), a = x86_input(emitter, 0);
    if (op == JIT_NEG || op == JIT_SWAP_BYTES) {
        x86_copy(emitter, output, a);
        EMIT_AS(op == JIT_NEG ? ZYDIS_MNEMONIC_NEG : ZYDIS_MNEMONIC_BSWAP, output);
    } else if (op == JIT_TO_BYTE || op == JIT_TO_SHORT) {
        EMIT(MOVSX, output, x86_register(a.base, op == JIT_TO_BYTE ? 1 : 2));
    } else {
        EMIT_AS(op == JIT_LEADING_ZEROS    ? ZYDIS_MNEMONIC_LZCNT
                : op == JIT_TRAILING_ZEROS ? ZYDIS_MNEMONIC_TZCNT
                                           : ZYDIS_MNEMONIC_POPCNT,
                x86_register(output.base, a.bytes), a);
    }
}

// ---- Floating point

static void emit_floating(struct x86_emitter *emitter) {
    // The rounding modes, without the exception for an inexact result.
    enum { NEAREST = 8, DOWN, UP };
    const enum jit_op op = emitter->node->op;
    const char kind = emitter->node->kind;
    const struct x86_operand output = x86_output(emitter), a = x86_input(emitter, 0);
    const struct x86_operand scratch = x86_register(X86_SCRATCH, output.bytes);
    const uint64_t sign = (uint64_t)1 << (8 * output.bytes - 1);
    if (op == JIT_NEG || op == JIT_ABS) {
        x86_copy(emitter, scratch,
                 x86_constant(&emitter->assembler, output.bytes, op == JIT_NEG ? sign : sign - 1));
        EMIT_AS(op == JIT_NEG ? ZYDIS_MNEMONIC_VXORPS : ZYDIS_MNEMONIC_VANDPS, output, a, scratch);
    } else if (op == JIT_SQRT) {
        EMIT_AS(BY_KIND(kind, VSQRTS), output, a, a);
    } else if (op == JIT_MULTIPLY_ADD) {
        const struct x86_operand b = x86_input(emitter, 1);
        const struct x86_operand sum =
            is_register(a, output) || is_register(b, output) ? scratch : output;
        x86_copy(emitter, sum, x86_input(emitter, 2));
        EMIT_AS(BY_KIND(kind, VFMADD231S), sum, a, b);
        x86_copy(emitter, output, sum);
    } else if (op >= JIT_RINT) {
        EMIT_AS(BY_KIND(kind, VROUNDS), output, a, a,
                x86_immediate(op == JIT_RINT    ? NEAREST
                              : op == JIT_FLOOR ? DOWN
                                                : UP));
    } else {
        EMIT_AS(op == JIT_ADD   ? BY_KIND(kind, VADDS)
                : op == JIT_SUB ? BY_KIND(kind, VSUBS)
                : op == JIT_MUL ? BY_KIND(kind, VMULS)
                                : BY_KIND(kind, VDIVS),
                output, a, x86_input(emitter, 1));
    }
}

// The machine gives the least integer for all that does not fit. Java wants that only for what is
// too small: the greatest for what is too large, and zero for NaN.
static void emit_truncation(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const char from = emitter->node->inputs[0]->kind;
    const struct x86_operand output = x86_output(emitter), a = x86_input(emitter, 0),
                             zero = x86_r64(X86_SCRATCH);
    const x86_label is_least = x86_label_new(assembler);
    EMIT_AS(from == 'D' ? ZYDIS_MNEMONIC_VCVTTSD2SI : ZYDIS_MNEMONIC_VCVTTSS2SI, output, a);
    EMIT(CMP, output, x86_immediate(1));
    x86_jump(assembler, X86_OVERFLOW, is_least);
    const x86_label done = x86_here(assembler);
    const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
    x86_bind(assembler, is_least);
    EMIT(VXORPS, zero, zero, zero);
    EMIT_AS(BY_KIND(from, VUCOMIS), zero, a);
    x86_jump(assembler, X86_ABOVE, done);
    EMIT(NOT, output);
    x86_jump(assembler, X86_NO_PARITY, done);
    x86_set(assembler, output.base, 0);
    x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
}

static void emit_conversion(struct x86_emitter *emitter) {
    const struct jit_node *from = emitter->node->inputs[0];
    const char kind = emitter->node->kind;
    const struct x86_operand output = x86_output(emitter), a = x86_input(emitter, 0);
    if (jit_is_floating(from->kind) && jit_is_integer(kind)) {
        emit_truncation(emitter);
    } else if (jit_is_floating(from->kind)) {
        EMIT_AS(kind == 'D' ? ZYDIS_MNEMONIC_VCVTSS2SD : ZYDIS_MNEMONIC_VCVTSD2SS, output, a, a);
    } else if (jit_is_floating(kind)) {
        // It keeps the rest of the register, and would wait for whatever wrote that last.
        EMIT(VXORPS, output, output, output);
        EMIT_AS(BY_KIND(kind, VCVTSI2S), output, output, a);
    } else if (from->range.low >= 0 && from->range.high <= INT32_MAX) {
        x86_copy(emitter, x86_r32(output.base), x86_r32(a.base));
    } else if (kind == 'J') {
        EMIT(MOVSXD, output, a);
    } else {
        EMIT(MOV, output, x86_r32(a.base));
    }
}

void x86_emit_arithmetic(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    if (node->op == JIT_CONVERT)
        emit_conversion(emitter);
    else if (node->op == JIT_SAME_BITS)
        x86_copy(emitter, x86_output(emitter), x86_input(emitter, 0));
    else if (jit_is_floating(node->kind))
        emit_floating(emitter);
    else if (node->input_count == 2)
        emit_integer_binary(emitter);
    else
        emit_integer_unary(emitter);
}
