// Loop-invariant code motion.
//
// A guard may be moved although the loop might never have reached it: at worst it fails for
// nothing, and the next compilation is more careful. A load must not be done before the checks that
// make it safe. Those are tests of its object, so it stays if one of them has stayed.
#include "compiler/passes/passes.h"

// What runs in less than this share of a loop's rounds is not worth a register throughout.
#define LEAST_SHARE 0.25f

struct hoisting {
    struct jit_graph *graph;
    const struct jit_loop *loop;
    const struct jit_node *entry;
    // By id: the latest loop in which a test of the value has stayed.
    const struct jit_loop **tested_in;
    uint32_t known_ids;
};

static uint8_t marks_of(const struct jit_node *entry) {
    return jit_site_at(entry->position)->marks;
}

bool jit_guard_before_loop(struct jit_graph *graph, const struct jit_node *entry,
                           struct jit_condition condition) {
    if (jit_decide(graph, &condition) == JIT_NO)
        return false;
    struct jit_node *guard = jit_guard_new(graph, condition, entry->state, entry->position);
    guard->virtuals = entry->virtuals;
    guard->guess = marks_of(entry) & SITE_MISJUDGED ? JIT_SECOND_GUESS : JIT_OWN_GUESS;
    jit_add(graph, guard);
    return true;
}

static bool is_tested(const struct hoisting *hoisting, const struct jit_node *value) {
    return value && value->id < hoisting->known_ids &&
           hoisting->tested_in[value->id] == hoisting->loop;
}

static void note_test(struct hoisting *hoisting, const struct jit_node *test) {
    struct jit_graph *graph = hoisting->graph;
    if (hoisting->known_ids < graph->node_count) {
        const struct jit_loop **larger =
            JIT_NEW(&graph->arena, const struct jit_loop *, 2 * graph->node_count);
        if (hoisting->tested_in)
            memcpy(larger, hoisting->tested_in, hoisting->known_ids * sizeof *larger);
        hoisting->tested_in = larger;
        hoisting->known_ids = 2 * graph->node_count;
    }
    for (unsigned i = 0; i < 2; i++) {
        const struct jit_node *value = test->inputs[i];
        if (!value || value->op == JIT_CONSTANT)
            continue;
        if (value->op == JIT_FIND_INTERFACE)
            value = value->inputs[0];
        // All that a comparison can show of an object is that it is not null.
        if (value->kind != 'L' || jit_tests_type(test) ||
            !jit_type_in(value, graph->block).is_non_null)
            hoisting->tested_in[value->id] = hoisting->loop;
    }
}

// What is read from a class's tables is there only for some classes: an array's component, or a
// method's entry. So it rests on each test of the class, and of the object that has it.
static bool rests_on_test(const struct hoisting *hoisting, const struct jit_node *value) {
    if (!value || is_tested(hoisting, value))
        return value;
    const bool is_from_table = value->op == JIT_TYPE_OF || value->op == JIT_FIND_INTERFACE ||
                               (value->op == JIT_LOAD && !value->parts && value->kind == 'J');
    for (uint32_t i = 0; is_from_table && i < value->input_count; i++)
        if (rests_on_test(hoisting, value->inputs[i]))
            return true;
    return false;
}

static bool is_invariant(const struct jit_loop *loop, const struct jit_node *node) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] && jit_loop_has(loop, node->inputs[i]->block))
            return false;
    return true;
}

static bool is_true_before_loop(struct jit_graph *graph, struct jit_condition condition) {
    return jit_decide(graph, &condition) == JIT_YES;
}

static bool can_load_early(const struct hoisting *hoisting, const struct jit_node *load) {
    struct jit_graph *graph = hoisting->graph;
    struct jit_node *base = load->inputs[JIT_BASE], *index = load->inputs[JIT_INDEX];
    if (load->access.is_pinned || load->access.is_unchecked || rests_on_test(hoisting, base) ||
        jit_equals(base, 0))
        return false;
    if (load->access.field || !load->parts)
        return true;
    const unsigned shift = jit_size_shift(load->access.kind);
    if (!index)
        index = jit_int(
            graph, (int32_t)((load->access.offset - gc_elements_offset(1u << shift)) >> shift));
    return is_true_before_loop(graph, jit_below(index, jit_length(graph, base)));
}

static bool is_safe(const struct hoisting *hoisting, const struct jit_node *node) {
    switch (node->op) {
    case JIT_LOAD:
        return !(node->parts & hoisting->loop->header->loop_parts) &&
               can_load_early(hoisting, node);
    case JIT_TYPE_OF:
        return !is_tested(hoisting, node->inputs[0]) && !jit_equals(node->inputs[0], 0);
    case JIT_SUBTYPE:
        return !rests_on_test(hoisting, node->inputs[0]) &&
               !rests_on_test(hoisting, node->inputs[1]);
    case JIT_SELECT:
        return !jit_tests_type(node) || !is_tested(hoisting, node->inputs[0]);
    case JIT_DIV:
    case JIT_REM:
        return jit_is_floating(node->kind) ||
               is_true_before_loop(hoisting->graph,
                                   jit_is_not_zero(hoisting->graph, node->inputs[1]));
    default:
        return jit_is(node, JIT_NUMBERED) && node->op != JIT_THREAD;
    }
}

static bool hoist_guard(const struct hoisting *hoisting, const struct jit_node *guard) {
    const uint8_t marks = marks_of(hoisting->entry);
    const bool may_guess =
        hoisting->graph->speculates && !(marks & SITE_MISJUDGED_TWICE) &&
        (!(marks & SITE_MISJUDGED) || jit_is_in_every_round(hoisting->loop, guard->block));
    return may_guess && guard->test != JIT_ALWAYS && !is_tested(hoisting, guard->inputs[0]) &&
           !is_tested(hoisting, guard->inputs[1]) &&
           jit_guard_before_loop(hoisting->graph, hoisting->entry, jit_condition_of(guard));
}

// Returns whether the node has left the loop.
static bool try_to_hoist(const struct hoisting *hoisting, struct jit_node *node) {
    if (!is_invariant(hoisting->loop, node))
        return false;
    if (node->op == JIT_GUARD)
        return hoist_guard(hoisting, node);
    if (!is_safe(hoisting, node))
        return false;
    node->replacement = jit_add(hoisting->graph, jit_node_copy(hoisting->graph, node));
    return true;
}

static bool is_worth_a_register(const struct jit_loop *loop, const struct jit_block *block) {
    return block->loop == loop && block->frequency >= LEAST_SHARE * loop->header->frequency;
}

static void hoist_from_block(struct hoisting *hoisting, struct jit_block *block) {
    const bool is_worth_it = is_worth_a_register(hoisting->loop, block);
    JIT_EACH_PHI(phi, block)
        phi->is_marked = false;
    JIT_EACH_NODE(node, block) {
        jit_resolve_uses(node);
        node->is_marked = is_worth_it && try_to_hoist(hoisting, node);
        if (!node->is_marked && (node->op == JIT_GUARD || node->op == JIT_IF))
            note_test(hoisting, node);
    }
    jit_remove_nodes(block, jit_is_marked);
}

// A field that the loop also writes cannot leave it, but its first value can be loaded early.
static void carry_fields(const struct hoisting *hoisting) {
    const struct jit_loop *loop = hoisting->loop;
    for (uint32_t index = loop->header->index; index < loop->end; index++) {
        struct jit_block *block = hoisting->graph->blocks.items[index];
        JIT_EACH_NODE(node, block) {
            jit_resolve_uses(node);
            node->is_marked = node->op == JIT_LOAD && node->access.field &&
                              is_worth_a_register(loop, block) && is_invariant(loop, node) &&
                              can_load_early(hoisting, node) &&
                              jit_carry_field(hoisting->graph, loop, node);
        }
        jit_remove_nodes(block, jit_is_marked);
    }
}

static void hoist_from_loop(struct hoisting *hoisting) {
    struct jit_graph *graph = hoisting->graph;
    const struct jit_loop *loop = hoisting->loop;
    struct jit_block *before = loop->header->predecessors.items[0];
    JIT_EACH_NODE(node, before)
        if (node->op == JIT_LOOP_ENTRY)
            hoisting->entry = node;
    struct jit_node *jump = jit_reopen(graph, before);
    for (uint32_t index = loop->header->index; index < loop->end; index++)
        hoist_from_block(hoisting, graph->blocks.items[index]);
    carry_fields(hoisting);
    if (graph->speculates && !(marks_of(hoisting->entry) & SITE_MISJUDGED))
        jit_hoist_range_checks(graph, loop, hoisting->entry);
    jit_append(graph, jump);
}

void jit_hoist(struct jit_graph *graph) {
    struct hoisting hoisting = {.graph = graph};
    JIT_EACH(loop, graph->loops) {
        hoisting.loop = *loop;
        hoist_from_loop(&hoisting);
    }
}
