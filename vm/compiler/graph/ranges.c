// The least and the greatest value of an integer node. A node can be moved, so its range goes only
// by what holds for its inputs everywhere, and not by any test.
#include <sys/param.h>

#include "compiler/graph/add.h"
#include "runtime/object.h"

static struct jit_range whole(char kind) {
    switch (kind) {
    case 'Z':
        return (struct jit_range){0, UINT8_MAX};
    case 'B':
        return (struct jit_range){INT8_MIN, INT8_MAX};
    case 'C':
        return (struct jit_range){0, UINT16_MAX};
    case 'S':
        return (struct jit_range){INT16_MIN, INT16_MAX};
    case 'I':
        return (struct jit_range){INT32_MIN, INT32_MAX};
    default:
        return (struct jit_range){INT64_MIN, INT64_MAX};
    }
}

// If either end can wrap around, nothing is known.
static struct jit_range unless_wrapped(char kind, __int128 low, __int128 high) {
    struct jit_range all = whole(kind);
    return low < all.low || high > all.high ? all : (struct jit_range){(int64_t)low, (int64_t)high};
}

static struct jit_range of_shift(const struct jit_node *node, struct jit_range a) {
    const struct jit_node *count = node->inputs[1];
    if (count->op != JIT_CONSTANT)
        return node->op != JIT_SHL && a.low >= 0 ? (struct jit_range){0, a.high}
                                                 : whole(node->kind);
    const unsigned shift = count->bits;
    if (node->op == JIT_SHL)
        return unless_wrapped(node->kind, a.low * ((__int128)1 << shift),
                              a.high * ((__int128)1 << shift));
    if (node->op == JIT_SHR || a.low >= 0)
        return (struct jit_range){a.low >> shift, a.high >> shift};
    return (struct jit_range){0, whole(node->kind).high >> (shift - 1)};
}

static struct jit_range of_binary(const struct jit_node *node) {
    const struct jit_range a = node->inputs[0]->range, b = node->inputs[1]->range;
    const bool are_positive = a.low >= 0 && b.low >= 0;
    switch (node->op) {
    case JIT_ADD:
        return unless_wrapped(node->kind, (__int128)a.low + b.low, (__int128)a.high + b.high);
    case JIT_SUB:
        return unless_wrapped(node->kind, (__int128)a.low - b.high, (__int128)a.high - b.low);
    case JIT_MUL:
        if (are_positive)
            return unless_wrapped(node->kind, (__int128)a.low * b.low, (__int128)a.high * b.high);
        break;
    case JIT_DIV:
    case JIT_REM:
        if (are_positive)
            return (struct jit_range){0, a.high};
        break;
    case JIT_AND:
        if (a.low >= 0 || b.low >= 0)
            return (struct jit_range){0, are_positive ? MIN(a.high, b.high)
                                         : a.low >= 0 ? a.high
                                                      : b.high};
        break;
    case JIT_OR:
    case JIT_XOR:
        if (are_positive)
            return (struct jit_range){
                0, (int64_t)(UINT64_MAX >> __builtin_clzll(a.high | b.high | 1))};
        break;
    case JIT_SHL ... JIT_USHR:
        return of_shift(node, a);
    default:
        break;
    }
    return whole(node->kind);
}

struct jit_range jit_infer_range(const struct jit_node *node) {
    switch (node->op) {
    case JIT_ADD ... JIT_MULTIPLY_HIGH:
        return of_binary(node);
    case JIT_CONVERT:
        if (!jit_is_integer(node->inputs[0]->kind))
            return whole(node->kind);
        return unless_wrapped(node->kind, node->inputs[0]->range.low, node->inputs[0]->range.high);
    case JIT_TO_BYTE:
        return whole('B');
    case JIT_TO_SHORT:
        return whole('S');
    case JIT_LEADING_ZEROS ... JIT_COUNT_ONES:
        return (struct jit_range){0, 64};
    case JIT_SELECT: {
        const struct jit_range a = node->inputs[2]->range, b = node->inputs[3]->range;
        return (struct jit_range){MIN(a.low, b.low), MAX(a.high, b.high)};
    }
    case JIT_TYPE_OF:
        return (struct jit_range){0, GC_MAX_TYPES - 1};
    case JIT_LOAD:
        return jit_is_length(node) ? (struct jit_range){0, VM_MAX_ARRAY_LENGTH}
                                   : whole(node->access.kind);
    default:
        return node->range;
    }
}
