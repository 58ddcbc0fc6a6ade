// Math, and the operations on bits.
#include "classfile/descriptor.h"
#include "jdk/compiled/expansion.h"

#define MATH "java/lang/Math"
#define INTEGER "java/lang/Integer"
#define LONG "java/lang/Long"

JDK_EXPANDER(one_node) {
    const char kind = jit_value_kind(descriptor_kind(descriptor_result(call->method->descriptor)));
    return jdk_give(builder, call,
                    jit_add(builder->graph, jit_node_new(builder->graph, detail, kind, call->count,
                                                         call->arguments)));
}

// `detail` is the outcome for which the first argument is the result.
JDK_EXPANDER(extreme) {
    struct jit_node *a = call->arguments[0], *b = call->arguments[1];
    return jit_is_integer(a->kind) &&
           jdk_give(builder, call, jit_select(builder->graph, jit_compare(a, detail, b), a, b));
}

JDK_EXPANDER(magnitude) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *a = call->arguments[0];
    if (jit_is_floating(a->kind))
        return one_node(builder, call, JIT_ABS);
    return jdk_give(builder, call,
                    jit_select(graph, jit_compare(a, IR_LESS, jit_constant(graph, a->kind, 0)),
                               jit_unary(graph, JIT_NEG, a->kind, a), a));
}

// `detail` is the kind of the result.
JDK_EXPANDER(swap_two_bytes) {
    struct jit_node *swapped = jit_unary(builder->graph, JIT_SWAP_BYTES, 'I', call->arguments[0]);
    return jdk_give(
        builder, call,
        jit_binary_with(builder->graph, detail == 'S' ? JIT_SHR : JIT_USHR, swapped, 16));
}

// glibc's pow is not always correctly rounded, so the interpreter's intrinsic squares too.
JDK_EXPANDER(square) {
    struct jit_node *base = call->arguments[0];
    return jit_equals(call->arguments[1], (union vm_value){.d = 2}.j) &&
           jdk_give(builder, call, jit_binary(builder->graph, JIT_MUL, base, base));
}

// In this form the check is one comparison, and can be moved out of a loop.
JDK_EXPANDER(check_index) {
    struct jit_node *index = call->arguments[0], *length = call->arguments[1];
    if (!build_may_guess(builder) || build_site(builder->scope)->marks & SITE_THREW)
        return false;
    build_guard(
        builder,
        jit_compare(length, IR_GREATER | IR_EQUAL, jit_constant(builder->graph, length->kind, 0)),
        JIT_OWN_GUESS);
    build_guard(builder, jit_below(index, length), JIT_OWN_GUESS);
    return jdk_give(builder, call, call->method->result_kind == 'V' ? NULL : index);
}

const struct jdk_expansion jdk_math_expansions[] = {
    {MATH, "sqrt", NULL, one_node, JIT_SQRT},
    {"java/lang/StrictMath", "sqrt", NULL, one_node, JIT_SQRT},
    {MATH, "floor", NULL, one_node, JIT_FLOOR},
    {MATH, "ceil", NULL, one_node, JIT_CEIL},
    {MATH, "rint", NULL, one_node, JIT_RINT},
    {MATH, "multiplyHigh", NULL, one_node, JIT_MULTIPLY_HIGH},
    {MATH, "fma", NULL, one_node, JIT_MULTIPLY_ADD},
    {MATH, "pow", NULL, square, 0},
    {MATH, "min", NULL, extreme, IR_LESS},
    {MATH, "max", NULL, extreme, IR_GREATER},
    {MATH, "abs", NULL, magnitude, 0},
    {"java/lang/Float", "floatToRawIntBits", NULL, one_node, JIT_SAME_BITS},
    {"java/lang/Float", "intBitsToFloat", NULL, one_node, JIT_SAME_BITS},
    {"java/lang/Double", "doubleToRawLongBits", NULL, one_node, JIT_SAME_BITS},
    {"java/lang/Double", "longBitsToDouble", NULL, one_node, JIT_SAME_BITS},
    {INTEGER, "numberOfLeadingZeros", NULL, one_node, JIT_LEADING_ZEROS},
    {INTEGER, "numberOfTrailingZeros", NULL, one_node, JIT_TRAILING_ZEROS},
    {INTEGER, "bitCount", NULL, one_node, JIT_COUNT_ONES},
    {INTEGER, "reverseBytes", NULL, one_node, JIT_SWAP_BYTES},
    {LONG, "numberOfLeadingZeros", NULL, one_node, JIT_LEADING_ZEROS},
    {LONG, "numberOfTrailingZeros", NULL, one_node, JIT_TRAILING_ZEROS},
    {LONG, "bitCount", NULL, one_node, JIT_COUNT_ONES},
    {LONG, "reverseBytes", NULL, one_node, JIT_SWAP_BYTES},
    {"java/lang/Short", "reverseBytes", NULL, swap_two_bytes, 'S'},
    {"java/lang/Character", "reverseBytes", NULL, swap_two_bytes, 'C'},
    {"java/util/Objects", "checkIndex", NULL, check_index, 0},
    {"jdk/internal/util/Preconditions", "checkIndex", NULL, check_index, 0},
    {"java/lang/String", "checkIndex", NULL, check_index, 0},
    {0},
};
