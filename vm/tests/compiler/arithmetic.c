// Folding, division by constants and ranges, against C's arithmetic.
#include "fixture.h"

GRAPH_SUITE(arithmetic);

static int64_t expected(enum jit_op op, char kind, int64_t a, int64_t b) {
    const unsigned shift = b & (kind == 'I' ? 31 : 63);
    const uint64_t bits = kind == 'I' ? (uint32_t)a : (uint64_t)a;
    switch (op) {
    case JIT_ADD:
        return wrap(kind, a + b);
    case JIT_SUB:
        return wrap(kind, a - b);
    case JIT_MUL:
        return wrap(kind, a * b);
    case JIT_DIV:
        return wrap(kind, b == -1 ? -a : a / b);
    case JIT_REM:
        return b == -1 ? 0 : a % b;
    case JIT_AND:
        return a & b;
    case JIT_OR:
        return a | b;
    case JIT_XOR:
        return a ^ b;
    case JIT_SHL:
        return wrap(kind, (int64_t)(bits << shift));
    case JIT_SHR:
        return a >> shift;
    default:
        return wrap(kind, (int64_t)(bits >> shift));
    }
}

// An int travels with its upper half zero.
static int64_t run_as(char kind, const void *code, int64_t a, int64_t b) {
    return wrap(kind, kind == 'I' ? run(code, (uint32_t)a, (uint32_t)b) : run(code, a, b));
}

static bool is_defined(enum jit_op op, int64_t b) {
    return b != 0 || (op != JIT_DIV && op != JIT_REM);
}

static void for_each_op_and_edge(void (*check)(enum jit_op op, char kind, int64_t b)) {
    for (const char *kind = "IJ"; *kind; kind++) {
        for (enum jit_op op = JIT_ADD; op <= JIT_USHR; op++) {
            for (size_t i = 0; i < edge_count; i++) {
                start_graph();
                if (is_defined(op, wrap(*kind, edges[i])))
                    check(op, *kind, wrap(*kind, edges[i]));
            }
        }
    }
}

static void check_folding(enum jit_op op, char kind, int64_t b) {
    // Division by the least value is left to the machine.
    if ((op == JIT_DIV || op == JIT_REM) && b == wrap(kind, -b))
        return;
    for (size_t i = 0; i < edge_count; i++) {
        const int64_t a = wrap(kind, edges[i]);
        if (!jit_equals(jit_binary_with(graph, op, jit_constant(graph, kind, a), b),
                        expected(op, kind, a, b)))
            cr_assert_fail("op %d of %c on %ld and %ld", op, kind, a, b);
    }
}

Test(arithmetic, constants_are_folded) {
    for_each_op_and_edge(check_folding);
}

// Done twice, so that the second is merged with the first, and knows its range.
static void check_with_constant(enum jit_op op, char kind, int64_t b) {
    struct jit_node *once = jit_binary_with(graph, op, parameter(kind), b);
    struct jit_node *twice = jit_binary_with(graph, op, once, b);
    give(jit_binary(graph, JIT_ADD, jit_binary_with(graph, JIT_MUL, once, 31), twice));
    const void *code = emit(allocate());
    for (size_t i = 0; i < edge_count; i++) {
        const int64_t a = wrap(kind, edges[i]), first = expected(op, kind, a, b),
                      second = expected(op, kind, first, b);
        if (run_as(kind, code, a, 0) != wrap(kind, first * 31 + second) ||
            first < once->range.low || first > once->range.high || second < twice->range.low ||
            second > twice->range.high)
            cr_assert_fail("op %d of %c on %ld and %ld", op, kind, a, b);
    }
}

Test(arithmetic, with_a_constant_is_right_and_within_its_range) {
    for_each_op_and_edge(check_with_constant);
}

static void check_with_variables(enum jit_op op, char kind, int64_t b) {
    struct jit_node *left = parameter(kind), *right = parameter(op >= JIT_SHL ? 'I' : kind);
    give(jit_binary(graph, op, left, right));
    const void *code = emit(allocate());
    for (size_t i = 0; i < edge_count; i++)
        if (run_as(kind, code, edges[i], b) != expected(op, kind, wrap(kind, edges[i]), b))
            cr_assert_fail("op %d of %c on %ld and %ld", op, kind, edges[i], b);
}

Test(arithmetic, with_variables_is_right) {
    for_each_op_and_edge(check_with_variables);
}

// As when a loop's phi is found to be a constant, after its users have been folded.
static void check_with_late_constant(enum jit_op op, char kind, int64_t b) {
    const char right_kind = op >= JIT_SHL ? 'I' : kind;
    struct jit_node *left = parameter(kind);
    struct jit_node *late = jit_binary(graph, op, left, parameter(right_kind));
    late->inputs[1] = jit_constant(graph, right_kind, b);
    give(jit_binary(graph, JIT_ADD, late, jit_binary_with(graph, op, late, 5)));
    const void *code = emit(allocate());
    for (size_t i = 0; i < edge_count; i++) {
        const int64_t first = expected(op, kind, wrap(kind, edges[i]), b);
        if (run_as(kind, code, edges[i], 0) != wrap(kind, first + expected(op, kind, first, 5)))
            cr_assert_fail("op %d of %c on %ld and %ld", op, kind, edges[i], b);
    }
}

Test(arithmetic, with_a_constant_that_folding_never_saw_is_right) {
    for_each_op_and_edge(check_with_late_constant);
}

// A reciprocal that is a little off shows first beside the greatest multiples.
Test(arithmetic, division_by_a_constant_needs_no_division) {
    for (const char *kind = "IJ"; *kind; kind++) {
        for (int64_t divisor = 2; divisor < 300; divisor++) {
            start_graph();
            give(jit_binary_with(graph, JIT_DIV, parameter(*kind), divisor));
            const void *code = emit(allocate());
            cr_assert_eq(count_of(JIT_DIV), 0);
            const int64_t multiple = (*kind == 'I' ? INT32_MAX : INT64_MAX) / divisor * divisor;
            const int64_t dividends[] = {multiple, multiple - 1, -multiple, 1 - multiple};
            for (size_t i = 0; i < COUNT(dividends); i++)
                cr_assert_eq(run_as(*kind, code, dividends[i], 0), dividends[i] / divisor);
        }
    }
}

Test(arithmetic, identities_leave_no_node) {
    struct jit_node *x = parameter('I'), *y = parameter('I');
    cr_expect_eq(plus(plus(x, 5), -5), x);
    cr_expect_eq(jit_binary_with(graph, JIT_MUL, x, 1), x);
    cr_expect_eq(jit_binary_with(graph, JIT_SHL, x, 32), x);
    cr_expect_eq(jit_binary(graph, JIT_SUB, jit_binary(graph, JIT_ADD, x, y), y), x);
    cr_expect_eq(jit_unary(graph, JIT_CONVERT, 'I', jit_unary(graph, JIT_CONVERT, 'J', x)), x);
    cr_expect(jit_equals(jit_binary(graph, JIT_XOR, x, x), 0));
    struct jit_node *small = jit_binary_with(graph, JIT_AND, x, 100);
    cr_expect_eq(jit_narrow(graph, small, 'B'), small);
    cr_expect_eq(jit_binary(graph, JIT_OR, jit_binary_with(graph, JIT_SHL, x, 5),
                            jit_binary_with(graph, JIT_USHR, x, 27))
                     ->op,
                 JIT_ROTATE_RIGHT);
}

Test(arithmetic, floating_point_has_no_such_identities) {
    struct jit_node *x = parameter('D'), *zero = jit_constant(graph, 'D', 0);
    cr_expect_eq(jit_binary(graph, JIT_ADD, x, zero)->op, JIT_ADD);
    cr_expect_eq(jit_binary(graph, JIT_MUL, x, zero)->op, JIT_MUL);
    cr_expect_eq(jit_binary(graph, JIT_SUB, x, x)->op, JIT_SUB);
    cr_expect_not_null(guard(jit_compare(x, IR_EQUAL, x)));
}

Test(arithmetic, a_value_is_reused_only_where_it_dominates) {
    struct jit_node *x = parameter('I'), *y = parameter('I');
    struct jit_node *sum = jit_binary(graph, JIT_ADD, x, y);
    struct choice choice = begin_choice(jit_compare(x, IR_LESS, y), 0.5f);
    cr_expect_eq(jit_binary(graph, JIT_ADD, y, x), sum);
    struct jit_node *product = jit_binary(graph, JIT_MUL, x, y);
    otherwise(&choice);
    cr_expect_neq(jit_binary(graph, JIT_MUL, x, y), product);
}
