// The ops that compute with values alone.
#include "classfile/bytecode.h"
#include "compiler/base/helpers.h"
#include "compiler/build/builder.h"

static struct jit_node *divide(struct jit_builder *builder, enum jit_op op, struct jit_node *a,
                               struct jit_node *b) {
    struct jit_graph *graph = builder->graph;
    if (jit_is_integer(a->kind)) {
        build_require(builder, jit_is_not_zero(graph, b), VM_DIVISION_BY_ZERO, NULL, NULL);
    } else if (op == JIT_REM) {
        struct jit_node *call = JIT_NODE(graph, JIT_CALL_PURE, a->kind, a, b);
        call->builtin = a->kind == 'F' ? jit_float_remainder : jit_double_remainder;
        call->takes_array = true;
        return jit_add(graph, call);
    }
    return jit_binary(graph, op, a, b);
}

// -1, 0 or 1. Unordered values count as `unordered`, which is one of the first and the last.
static struct jit_node *compare(struct jit_graph *graph, struct jit_node *a, struct jit_node *b,
                                int32_t unordered) {
    struct jit_node *rest = jit_select(graph, jit_compare(a, IR_EQUAL, b), jit_int(graph, 0),
                                       jit_int(graph, unordered));
    return jit_select(graph, jit_compare(a, unordered < 0 ? IR_GREATER : IR_LESS, b),
                      jit_int(graph, -unordered), rest);
}

struct jit_node *build_arithmetic(struct jit_builder *builder) {
    struct jit_graph *graph = builder->graph;
    const struct ir_op *op = build_op(builder->scope);
    const struct source_operands kinds = source_operands_of(builder->scope->source, op);
    struct jit_node *a = build_operand(builder, op->a, kinds.a);
    struct jit_node *b = kinds.b ? build_operand(builder, op->b, kinds.b) : NULL;
    switch (op->opcode) {
    case BC_IADD ... BC_DMUL:
        return jit_binary(graph, JIT_ADD + (op->opcode - BC_IADD) / 4, a, b);
    case BC_IDIV ... BC_DREM:
        return divide(builder, op->opcode < BC_IREM ? JIT_DIV : JIT_REM, a, b);
    case BC_INEG ... BC_DNEG:
        return jit_unary(graph, JIT_NEG, a->kind, a);
    case BC_ISHL ... BC_LUSHR:
        return jit_binary(graph, JIT_SHL + (op->opcode - BC_ISHL) / 2, a, b);
    case BC_IAND ... BC_LXOR:
        return jit_binary(graph, JIT_AND + (op->opcode - BC_IAND) / 2, a, b);
    case BC_I2L ... BC_D2F:
        return jit_unary(graph, JIT_CONVERT, bytecode_effect(op->opcode)[2], a);
    case BC_I2B ... BC_I2S:
        return jit_narrow(graph, a, "BCS"[op->opcode - BC_I2B]);
    default:
        GC_ASSERT(op->opcode >= BC_LCMP && op->opcode <= BC_DCMPG);
        return compare(graph, a, b, op->opcode == BC_FCMPG || op->opcode == BC_DCMPG ? 1 : -1);
    }
}
