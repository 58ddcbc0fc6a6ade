// What tests have shown. A fact hangs on the value that was tested, and holds in the blocks that
// its own dominates. This is how null checks, range checks and repeated branches disappear.
#include <sys/param.h>

#include "compiler/graph/add.h"

enum { ORDERED = IR_LESS | IR_EQUAL | IR_GREATER };
// A value that is tested in many branches gathers many facts, of which the newest matter most.
enum { MAX_FACTS_SEARCHED = 24 };

struct jit_condition jit_condition_of(const struct jit_node *node) {
    return (struct jit_condition){node->test,      node->outcomes, node->inputs[0],
                                  node->inputs[1], node->class,    node->passes_null};
}

void jit_set_condition(struct jit_node *node, struct jit_condition condition) {
    node->test = condition.test;
    node->outcomes = condition.outcomes;
    node->inputs[0] = condition.a;
    node->inputs[1] = condition.b;
    node->class = condition.class;
    node->passes_null = condition.passes_null;
}

struct jit_condition jit_negate(struct jit_condition condition) {
    GC_ASSERT(!condition.passes_null);
    condition.outcomes ^= ORDERED;
    if (condition.test == JIT_COMPARE && jit_is_floating(condition.a->kind))
        condition.outcomes ^= IR_UNORDERED;
    return condition;
}

struct jit_condition jit_swap_operands(struct jit_condition condition) {
    struct jit_condition swapped = condition;
    swapped.a = condition.b;
    swapped.b = condition.a;
    swapped.outcomes = (condition.outcomes & (IR_EQUAL | IR_UNORDERED)) |
                       (condition.outcomes & IR_LESS ? IR_GREATER : 0) |
                       (condition.outcomes & IR_GREATER ? IR_LESS : 0);
    return swapped;
}

// ---- Learning

static void attach(struct jit_graph *graph, struct jit_condition condition) {
    if (!condition.a->block)
        return;
    struct jit_fact *fact = JIT_NEW(&graph->arena, struct jit_fact, 1);
    *fact = (struct jit_fact){condition.a->facts, graph->block, condition};
    condition.a->facts = fact;
}

void jit_learn(struct jit_graph *graph, struct jit_condition condition) {
    if (condition.test == JIT_ALWAYS)
        return;
    attach(graph, condition);
    if (condition.b)
        attach(graph, jit_swap_operands(condition));
}

// ---- Ranges

static struct jit_range narrow_range(struct jit_range range, const struct jit_condition *fact) {
    const struct jit_range other = fact->b->range;
    const int64_t gap = !(fact->outcomes & IR_EQUAL);
    if (fact->test == JIT_COMPARE_UNSIGNED && other.low >= 0 && !(fact->outcomes & IR_GREATER))
        return (struct jit_range){MAX(range.low, 0), MIN(range.high, other.high - gap)};
    if (fact->test != JIT_COMPARE)
        return range;
    if (!(fact->outcomes & IR_GREATER) && other.high > INT64_MIN)
        range.high = MIN(range.high, other.high - gap);
    if (!(fact->outcomes & IR_LESS) && other.low < INT64_MAX)
        range.low = MAX(range.low, other.low + gap);
    if (fact->outcomes == JIT_NOT_EQUAL && other.low == other.high && range.low < range.high) {
        range.low += range.low == other.low;
        range.high -= range.high == other.low;
    }
    return range;
}

struct jit_range jit_range_in(const struct jit_node *node, const struct jit_block *block) {
    struct jit_range range = node->range;
    const struct jit_fact *fact = node->facts;
    for (unsigned left = MAX_FACTS_SEARCHED; fact && left > 0; fact = fact->next, left--)
        if (jit_dominates(fact->block, block))
            range = narrow_range(range, &fact->condition);
    // Facts contradict each other only where no run ever gets.
    return range.low <= range.high ? range : node->range;
}

// ---- Deciding. Each of these returns the outcomes that are still possible.

static uint8_t by_ranges(struct jit_range a, struct jit_range b) {
    return (a.low < b.high ? IR_LESS : 0) | (a.high > b.low ? IR_GREATER : 0) |
           (a.low <= b.high && b.low <= a.high ? IR_EQUAL : 0);
}

static uint8_t by_facts(const struct jit_graph *graph, const struct jit_condition *condition,
                        bool ignores_sign) {
    uint8_t possible = ORDERED | IR_UNORDERED;
    const struct jit_fact *fact = condition->a->facts;
    for (unsigned left = MAX_FACTS_SEARCHED; fact && left > 0; fact = fact->next, left--) {
        const struct jit_condition *known = &fact->condition;
        bool is_same_test =
            known->test == condition->test || (ignores_sign && known->test <= JIT_COMPARE_UNSIGNED);
        if (is_same_test && known->b == condition->b && jit_dominates(fact->block, graph->block))
            possible &= known->outcomes;
    }
    return possible;
}

// hash & (length - 1) is an index of any table that is not empty.
static bool is_masked_below(const struct jit_node *index, const struct jit_node *length) {
    for (unsigned i = 0; index->op == JIT_AND && i < 2; i++) {
        const struct jit_node *mask = index->inputs[i];
        if (mask->op == JIT_ADD && mask->inputs[0] == length && jit_equals(mask->inputs[1], -1))
            return true;
    }
    return false;
}

static uint8_t of_integers(const struct jit_graph *graph, const struct jit_condition *condition) {
    if (condition->a == condition->b)
        return IR_EQUAL;
    struct jit_range a = jit_range_in(condition->a, graph->block);
    struct jit_range b = jit_range_in(condition->b, graph->block);
    const bool are_positive = a.low >= 0 && b.low >= 0;
    uint8_t possible = ORDERED & by_facts(graph, condition, are_positive);
    // Without its sign, a negative number is greater than any other.
    if (condition->test == JIT_COMPARE || are_positive || (a.high < 0 && b.high < 0))
        possible &= by_ranges(a, b);
    else if ((a.high < 0 && b.low >= 0) || (a.low >= 0 && b.high < 0))
        possible &= by_ranges(b, a);
    if (b.low > 0 && is_masked_below(condition->a, condition->b))
        possible &= IR_LESS;
    return possible;
}

static bool is_older_than_any_allocation(const struct jit_node *node) {
    return jit_object_of(node) || node->op == JIT_PARAMETER;
}

static uint8_t of_references(const struct jit_graph *graph, const struct jit_condition *condition) {
    const struct jit_node *a = condition->a, *b = condition->b;
    if (a == b)
        return IR_EQUAL;
    if (b->op == JIT_CONSTANT && jit_type_in(a, graph->block).is_non_null)
        return JIT_NOT_EQUAL;
    if (jit_object_of(a) && jit_object_of(b))
        return a->object->identity == b->object->identity ? IR_EQUAL : JIT_NOT_EQUAL;
    if ((jit_is_allocation(a) && (jit_is_allocation(b) || is_older_than_any_allocation(b))) ||
        (jit_is_allocation(b) && is_older_than_any_allocation(a)))
        return JIT_NOT_EQUAL;
    return ORDERED & by_facts(graph, condition, false);
}

static uint8_t of_bits(const struct jit_graph *graph, const struct jit_condition *condition) {
    if (condition->a->op == JIT_CONSTANT && condition->b->op == JIT_CONSTANT)
        return condition->a->bits & condition->b->bits ? JIT_FALSE : JIT_TRUE;
    return ORDERED & by_facts(graph, condition, false);
}

static uint8_t possible_outcomes(const struct jit_graph *graph,
                                 const struct jit_condition *condition) {
    if (condition->test == JIT_ALWAYS)
        return JIT_TRUE;
    if (condition->test == JIT_HAS_NO_BITS)
        return of_bits(graph, condition);
    if (jit_is_floating(condition->a->kind))
        return by_facts(graph, condition, false);
    return condition->a->kind == 'L' ? of_references(graph, condition)
                                     : of_integers(graph, condition);
}

static bool is_constant_choice(const struct jit_node *node) {
    return node->op == JIT_SELECT && jit_is_integer(node->kind) &&
           node->inputs[2]->op == JIT_CONSTANT && node->inputs[3]->op == JIT_CONSTANT;
}

static void simplify_comparison(struct jit_condition *condition) {
    if (condition->a->op == JIT_CONSTANT)
        *condition = jit_swap_operands(*condition);
    const struct jit_node *a = condition->a, *b = condition->b;
    if (condition->test != JIT_COMPARE || b->op != JIT_CONSTANT)
        return;
    if (a->op == JIT_AND && b->bits == 0 &&
        (condition->outcomes == IR_EQUAL || condition->outcomes == JIT_NOT_EQUAL)) {
        condition->test = JIT_HAS_NO_BITS;
        condition->a = a->inputs[0];
        condition->b = a->inputs[1];
    } else if (is_constant_choice(a)) {
        bool if_true = by_ranges(a->inputs[2]->range, b->range) & condition->outcomes;
        bool if_false = by_ranges(a->inputs[3]->range, b->range) & condition->outcomes;
        if (if_true != if_false)
            *condition = if_true ? jit_condition_of(a) : jit_negate(jit_condition_of(a));
    }
}

// a.getClass() == b.getClass() and a.getClass() == B.class need no mirror.
static void compare_classes(struct jit_condition *condition) {
    if (!jit_object_with_mirror(condition->a) && jit_object_with_mirror(condition->b))
        *condition = jit_swap_operands(*condition);
    struct jit_node *a = jit_object_with_mirror(condition->a),
                    *b = jit_object_with_mirror(condition->b);
    const struct vm_class *class =
        condition->b->op == JIT_OBJECT ? condition->b->object->mirrored : NULL;
    if (a && b) {
        condition->a = jit_resolve(jit_resolve(condition->a->inputs[JIT_BASE])->inputs[JIT_BASE]);
        condition->b = jit_resolve(jit_resolve(condition->b->inputs[JIT_BASE])->inputs[JIT_BASE]);
    } else if (a && class && class->kind == 'L') {
        *condition = (struct jit_condition){
            .test = JIT_IS_EXACTLY, .outcomes = condition->outcomes, .a = a, .class = class};
    }
}

enum jit_answer jit_decide(struct jit_graph *graph, struct jit_condition *condition) {
    if (condition->b && condition->b->kind == 'L')
        compare_classes(condition);
    if (condition->b)
        simplify_comparison(condition);
    if (condition->test == JIT_IS_INSTANCE || condition->test == JIT_IS_EXACTLY) {
        condition->passes_null &= !jit_type_in(condition->a, graph->block).is_non_null;
        enum jit_answer answer = jit_decide_type(graph, condition);
        if (answer != JIT_MAYBE || !graph->is_lowering)
            return answer;
        *condition = jit_lower_type_test(graph, *condition);
    }
    const uint8_t possible = possible_outcomes(graph, condition);
    return !(possible & ~condition->outcomes)  ? JIT_YES
           : !(possible & condition->outcomes) ? JIT_NO
                                               : JIT_MAYBE;
}
