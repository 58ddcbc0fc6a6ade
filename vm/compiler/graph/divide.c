// Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery, 1994).
#include "compiler/graph/add.h"

// Shifting rounds down, and Java rounds towards zero.
static struct jit_node *by_power_of_two(struct jit_graph *graph, struct jit_node *a, unsigned log,
                                        unsigned width, bool may_be_negative) {
    if (may_be_negative) {
        struct jit_node *sign = jit_binary_with(graph, JIT_SHR, a, width - 1);
        a = jit_binary(graph, JIT_ADD, a, jit_binary_with(graph, JIT_USHR, sign, width - log));
    }
    return jit_binary_with(graph, JIT_SHR, a, log);
}

// The factor is 2^(width - 1 + log) / divisor, rounded up. It has `width` bits, so an int's product
// fits a long; for a long it is negative, which adding the dividend makes up for.
static struct jit_node *by_reciprocal(struct jit_graph *graph, struct jit_node *a, uint64_t divisor,
                                      unsigned width, bool may_be_negative) {
    const unsigned log = 64 - __builtin_clzll(divisor - 1);
    const int64_t factor = (int64_t)(((unsigned __int128)1 << (width - 1 + log)) / divisor + 1);
    struct jit_node *quotient;
    if (a->kind == 'I') {
        struct jit_node *wide = jit_unary(graph, JIT_CONVERT, 'J', a);
        struct jit_node *product = jit_binary_with(graph, JIT_MUL, wide, factor);
        quotient =
            jit_unary(graph, JIT_CONVERT, 'I', jit_binary_with(graph, JIT_SHR, product, 31 + log));
    } else {
        struct jit_node *high = jit_binary_with(graph, JIT_MULTIPLY_HIGH, a, factor);
        quotient = jit_binary_with(graph, JIT_SHR, jit_binary(graph, JIT_ADD, high, a), log - 1);
    }
    if (!may_be_negative)
        return quotient;
    return jit_binary(graph, JIT_SUB, quotient, jit_binary_with(graph, JIT_SHR, a, width - 1));
}

struct jit_node *jit_fold_division(struct jit_graph *graph, struct jit_node *node) {
    struct jit_node *a = node->inputs[0], *b = node->inputs[1];
    const unsigned width = node->kind == 'J' ? 64 : 32;
    const int64_t least = node->kind == 'J' ? INT64_MIN : INT32_MIN;
    if (b->op != JIT_CONSTANT || b->bits == 0 || b->bits == least)
        return NULL;
    const int64_t divisor = b->bits < 0 ? -b->bits : b->bits;
    const bool is_power_of_two = !(divisor & (divisor - 1));
    const bool may_be_negative = jit_range_in(a, graph->block).low < 0;
    if (node->op == JIT_REM && is_power_of_two && !may_be_negative)
        return jit_binary_with(graph, JIT_AND, a, divisor - 1);

    struct jit_node *quotient =
        divisor == 1 ? a
        : is_power_of_two
            ? by_power_of_two(graph, a, __builtin_ctzll(divisor), width, may_be_negative)
            : by_reciprocal(graph, a, divisor, width, may_be_negative);
    if (node->op == JIT_REM)
        return jit_binary(graph, JIT_SUB, a, jit_binary_with(graph, JIT_MUL, quotient, divisor));
    return b->bits < 0 ? jit_unary(graph, JIT_NEG, node->kind, quotient) : quotient;
}
