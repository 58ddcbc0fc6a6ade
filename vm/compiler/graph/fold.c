// Constant folding and algebra. Floating-point arithmetic has few identities, so it is only folded.
#include <math.h>

#include "compiler/graph/add.h"

static unsigned width_of(char kind) {
    return kind == 'J' ? 64 : 32;
}

static uint64_t unsigned_bits(const struct jit_node *constant) {
    return constant->kind == 'I' ? (uint32_t)constant->bits : (uint64_t)constant->bits;
}

static double real_value(const struct jit_node *constant) {
    union vm_value value = {.j = constant->bits};
    return constant->kind == 'F' ? value.f : value.d;
}

// A float's sum, difference, product or quotient can be taken as a double and then rounded.
static struct jit_node *real_constant(struct jit_graph *graph, char kind, double value) {
    return kind == 'F' ? jit_constant(graph, kind, (union vm_value){.f = (float)value}.i)
                       : jit_constant(graph, kind, (union vm_value){.d = value}.j);
}

static bool is_within(struct jit_range range, int64_t low, int64_t high) {
    return range.low >= low && range.high <= high;
}

// ---- Two constants

static struct jit_node *compute_integer(struct jit_graph *graph, const struct jit_node *node) {
    const struct jit_node *left = node->inputs[0];
    int64_t a = left->bits, b = node->inputs[1]->bits, result;
    const unsigned shift = jit_shift_count(node);
    switch (node->op) {
    case JIT_ADD:
        result = a + b;
        break;
    case JIT_SUB:
        result = a - b;
        break;
    case JIT_MUL:
        result = a * b;
        break;
    case JIT_AND:
        result = a & b;
        break;
    case JIT_OR:
        result = a | b;
        break;
    case JIT_XOR:
        result = a ^ b;
        break;
    case JIT_SHL:
        result = (int64_t)((uint64_t)a << shift);
        break;
    case JIT_SHR:
        result = a >> shift;
        break;
    case JIT_USHR:
        result = (int64_t)(unsigned_bits(left) >> shift);
        break;
    case JIT_MULTIPLY_HIGH:
        result = (int64_t)((__int128)a * b >> 64);
        break;
    default:
        return NULL;
    }
    return jit_constant(graph, node->kind, result);
}

static struct jit_node *fold_real(struct jit_graph *graph, const struct jit_node *node) {
    if (node->inputs[0]->op != JIT_CONSTANT || node->inputs[1]->op != JIT_CONSTANT)
        return NULL;
    double a = real_value(node->inputs[0]), b = real_value(node->inputs[1]);
    double result = node->op == JIT_ADD   ? a + b
                    : node->op == JIT_SUB ? a - b
                    : node->op == JIT_MUL ? a * b
                                          : a / b;
    return isnan(result) ? NULL : real_constant(graph, node->kind, result);
}

// ---- Integers

static bool is_op_with_constant(const struct jit_node *node, enum jit_op op) {
    return node->op == op && node->inputs[1]->op == JIT_CONSTANT;
}

static struct jit_node *fold_shift(struct jit_graph *graph, struct jit_node *node) {
    struct jit_node *a = node->inputs[0];
    const unsigned count = jit_shift_count(node);
    node->inputs[1] = jit_int(graph, (int32_t)count);
    if (count == 0)
        return a;
    if (node->op != JIT_ROTATE_RIGHT && is_op_with_constant(a, node->op) &&
        jit_shift_count(a) + count < width_of(node->kind))
        return jit_binary_with(graph, node->op, a->inputs[0], jit_shift_count(a) + count);
    return NULL;
}

static struct jit_node *fold_with_constant(struct jit_graph *graph, struct jit_node *node) {
    struct jit_node *a = node->inputs[0], *b = node->inputs[1];
    const int64_t constant = b->bits;
    const bool is_associative = jit_is(node, JIT_COMMUTES) && node->op != JIT_MULTIPLY_HIGH;
    if (is_associative && is_op_with_constant(a, node->op))
        return jit_binary(graph, node->op, a->inputs[0],
                          jit_binary(graph, node->op, a->inputs[1], b));
    switch (node->op) {
    case JIT_ADD:
    case JIT_XOR:
        return constant == 0 ? a : NULL;
    case JIT_OR:
        return constant == 0 ? a : constant == -1 ? b : NULL;
    case JIT_SUB:
        return jit_binary_with(graph, JIT_ADD, a, -constant);
    case JIT_MUL:
        if (constant > 0 && !(constant & (constant - 1)))
            return jit_binary_with(graph, JIT_SHL, a, __builtin_ctzll(constant));
        return constant == 0 ? b : NULL;
    case JIT_AND: {
        bool keeps_low_bits = constant > 0 && !(constant & (constant + 1));
        if (constant == -1 ||
            (keeps_low_bits && is_within(jit_range_in(a, graph->block), 0, constant)))
            return a;
        if (a->op == JIT_TO_BYTE && constant > 0 && constant <= UINT8_MAX)
            return jit_binary(graph, JIT_AND, a->inputs[0], b);
        return constant == 0 ? b : NULL;
    }
    case JIT_SHL ... JIT_ROTATE_RIGHT:
        return fold_shift(graph, node);
    default:
        return NULL;
    }
}

// x << n | x >>> -n
static struct jit_node *fold_rotation(struct jit_graph *graph, const struct jit_node *left,
                                      const struct jit_node *right) {
    if (left->op != JIT_SHL || right->op != JIT_USHR || left->inputs[0] != right->inputs[0] ||
        left->inputs[1]->op != JIT_CONSTANT ||
        !jit_equals(right->inputs[1], width_of(left->kind) - left->inputs[1]->bits))
        return NULL;
    return jit_binary(graph, JIT_ROTATE_RIGHT, left->inputs[0], right->inputs[1]);
}

static struct jit_node *fold_integer(struct jit_graph *graph, struct jit_node *node) {
    struct jit_node *a = node->inputs[0], *b = node->inputs[1];
    if (node->op == JIT_DIV || node->op == JIT_REM)
        return jit_fold_division(graph, node);
    if (b->op == JIT_CONSTANT)
        return a->op == JIT_CONSTANT ? compute_integer(graph, node)
                                     : fold_with_constant(graph, node);
    if (a == b && (node->op == JIT_AND || node->op == JIT_OR))
        return a;
    if (a == b && (node->op == JIT_SUB || node->op == JIT_XOR))
        return jit_constant(graph, node->kind, 0);
    if (node->op == JIT_SUB && a->op == JIT_ADD && (a->inputs[0] == b || a->inputs[1] == b))
        return a->inputs[a->inputs[0] == b];
    if (node->op == JIT_OR)
        return fold_rotation(graph, a, b) ?: fold_rotation(graph, b, a);
    // The shift takes only the low bits of its count anyway.
    const int64_t count_mask = width_of(node->kind) - 1;
    if (node->op >= JIT_SHL && node->op <= JIT_ROTATE_RIGHT && is_op_with_constant(b, JIT_AND) &&
        (b->inputs[1]->bits & count_mask) == count_mask) {
        node->inputs[1] = b->inputs[0];
        return fold_integer(graph, node);
    }
    return NULL;
}

static struct jit_node *fold_binary(struct jit_graph *graph, struct jit_node *node) {
    struct jit_node *a = node->inputs[0], *b = node->inputs[1];
    // One order, with a constant last, so that a + b and b + a get the same number.
    if (jit_is(node, JIT_COMMUTES) && b->op != JIT_CONSTANT &&
        (a->op == JIT_CONSTANT || a->id > b->id)) {
        node->inputs[0] = b;
        node->inputs[1] = a;
    }
    return jit_is_floating(node->kind) ? fold_real(graph, node) : fold_integer(graph, node);
}

// ---- One input

static struct jit_node *fold_conversion(struct jit_graph *graph, const struct jit_node *node) {
    struct jit_node *a = node->inputs[0];
    if (a->kind == node->kind)
        return a;
    if (node->kind == 'I' && a->kind == 'J' && a->op == JIT_CONVERT && a->inputs[0]->kind == 'I')
        return a->inputs[0];
    if (a->op != JIT_CONSTANT)
        return NULL;
    if (jit_is_integer(a->kind) && jit_is_integer(node->kind))
        return jit_constant(graph, node->kind, a->bits);
    return a->kind == 'I' ? real_constant(graph, node->kind, (double)a->bits) : NULL;
}

static struct jit_node *fold_narrowing(struct jit_graph *graph, const struct jit_node *node) {
    struct jit_node *a = node->inputs[0];
    const bool is_byte = node->op == JIT_TO_BYTE;
    if (a->op == JIT_CONSTANT)
        return jit_int(graph, is_byte ? (int8_t)a->bits : (int16_t)a->bits);
    const int64_t most = is_byte ? INT8_MAX : INT16_MAX;
    return is_within(jit_range_in(a, graph->block), -most - 1, most) ? a : NULL;
}

static struct jit_node *fold_select(struct jit_graph *graph, struct jit_node *node) {
    struct jit_condition condition = jit_condition_of(node);
    enum jit_answer answer = jit_decide(graph, &condition);
    if (answer != JIT_MAYBE || node->inputs[2] == node->inputs[3])
        return node->inputs[answer == JIT_YES ? 2 : 3];
    jit_set_condition(node, condition);
    return NULL;
}

static struct jit_node *fold_type_of(struct jit_graph *graph, struct jit_node *node) {
    const struct jit_type type = jit_type_in(node->inputs[0], graph->block);
    if (type.is_non_null)
        node->bits = GC_NO_TYPE;
    // Mirrors have many types, but any of them leads to the one class.
    if (type.is_non_null && type.is_exact)
        return jit_int(graph, (int32_t)type.class->type);
    return jit_equals(node->inputs[0], 0) && node->bits ? jit_int(graph, (int32_t)node->bits)
                                                        : NULL;
}

struct jit_node *jit_fold(struct jit_graph *graph, struct jit_node *node) {
    struct jit_node *a = node->input_count ? node->inputs[0] : NULL;
    switch (node->op) {
    case JIT_ADD ... JIT_MULTIPLY_HIGH:
        return fold_binary(graph, node);
    case JIT_NEG:
        if (a->op == JIT_CONSTANT && jit_is_integer(node->kind))
            return jit_constant(graph, node->kind, -a->bits);
        return a->op == JIT_NEG ? a->inputs[0] : NULL;
    case JIT_CONVERT:
        return fold_conversion(graph, node);
    case JIT_TO_BYTE:
    case JIT_TO_SHORT:
        return fold_narrowing(graph, node);
    case JIT_SAME_BITS:
        if (a->op == JIT_CONSTANT)
            return jit_constant(graph, node->kind, a->bits);
        return a->op == JIT_SAME_BITS ? a->inputs[0] : NULL;
    case JIT_SELECT:
        return fold_select(graph, node);
    case JIT_TYPE_OF:
        return fold_type_of(graph, node);
    case JIT_BOX:
        return graph->is_lowering ? a : NULL;
    case JIT_LOAD:
        if (a->op == JIT_BOX && jit_unboxes(node, a))
            return jit_resolve(a->inputs[1]);
        if (jit_is_length(node) && a->op == JIT_NEW_ARRAY)
            return a->inputs[0];
        if (jit_is_length(node) && jit_object_of(a))
            return jit_int(graph, (int32_t)a->object->length);
        return jit_fold_load(graph, node) ?: jit_forward(graph, node);
    default:
        return NULL;
    }
}
