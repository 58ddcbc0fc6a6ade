// Instruction selection: the places where one instruction does the work of two nodes.
#include "compiler/passes/passes.h"
#include "compiler/x86/emitter.h"

// No system maps the first page, so an access of a field of null faults.
enum { UNMAPPED_BYTES = 4096, MAX_NODES_SKIPPED = 4 };

// AddressSanitizer keeps that signal for itself.
#ifdef __SANITIZE_ADDRESS__
#define FAULTS_ARE_CAUGHT false
#else
#define FAULTS_ARE_CAUGHT true
#endif

// A test that a load has been folded into has the load's object as its first input.
static bool is_null_check(const struct jit_node *node) {
    return node->op == JIT_GUARD && !x86_folded_load(node) && node->test == JIT_COMPARE &&
           node->outcomes == JIT_NOT_EQUAL && node->inputs[0]->kind == 'L' &&
           node->inputs[1]->op == JIT_CONSTANT && node->guess == JIT_FROM_PROFILE;
}

static bool faults_first_on_null(const struct jit_node *node, const struct jit_node *object) {
    if (node->state || node->input_count == 0 || node->inputs[0] != object)
        return false;
    if (node->op == JIT_TYPE_OF)
        return node->bits == GC_NO_TYPE;
    return (node->op == JIT_LOAD ||
            (node->op == JIT_STORE && !x86_has_barriers(GC_BEFORE_STORE, node))) &&
           !node->inputs[JIT_INDEX] && (uint32_t)node->access.offset < UNMAPPED_BYTES;
}

static bool uses(const struct jit_node *node, const struct jit_node *value) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] == value)
            return true;
    return false;
}

// The access that follows a null check can do the check, by faulting.
static void make_check_implicit(struct jit_node *guard) {
    const struct jit_node *object = guard->inputs[0];
    struct jit_node *node = guard->next;
    for (unsigned skipped = 0; !faults_first_on_null(node, object); node = node->next, skipped++)
        if (!jit_is(node, JIT_NUMBERED) || node->state || uses(node, object) ||
            skipped == MAX_NODES_SKIPPED)
            return;
    node->state = guard->state;
    node->virtuals = guard->virtuals;
    node->position = guard->position;
    guard->is_marked = true;
}

static bool can_compare_in_memory(const struct jit_node *load, const struct jit_node *test) {
    if (load->use_count != 1 || load->inputs[JIT_INDEX] || load->access.may_fault ||
        load->inputs[JIT_BASE]->op == JIT_CONSTANT || jit_is_floating(load->kind) ||
        x86_has_barriers(x86_hook_of(load), load))
        return false;
    // The two would leave for the interpreter through one site.
    if (load->state && test->state &&
        (load->state != test->state || test->guess != JIT_FROM_PROFILE))
        return false;
    const struct jit_node *other = test->inputs[test->inputs[0] == load];
    const bool is_equality = test->outcomes == IR_EQUAL || test->outcomes == JIT_NOT_EQUAL;
    return jit_size_shift(load->access.kind) >= 2 ||
           (is_equality && other->op == JIT_CONSTANT && (uint64_t)other->bits <= INT8_MAX);
}

static void fold_load_into_test(struct jit_node *load, struct jit_node *test) {
    if (!jit_has_test(test) || test->op == JIT_SELECT ||
        (test->inputs[0] != load && test->inputs[1] != load) || !can_compare_in_memory(load, test))
        return;
    if (test->inputs[1] == load)
        jit_set_condition(test, jit_swap_operands(jit_condition_of(test)));
    test->inputs[0] = load->inputs[JIT_BASE];
    test->memory = load;
    if (!test->state) {
        test->state = load->state;
        test->virtuals = load->virtuals;
        test->position = load->position;
    }
    load->is_marked = true;
}

static void unmark(struct jit_block *block) {
    JIT_EACH_PHI(phi, block)
        phi->is_marked = false;
    JIT_EACH_NODE(node, block)
        node->is_marked = false;
}

void jit_select_instructions(struct jit_graph *graph) {
    x86_share_addresses(graph);
    JIT_EACH(block, graph->blocks) {
        unmark(*block);
        JIT_EACH_NODE(node, *block) {
            if (FAULTS_ARE_CAUGHT && is_null_check(node))
                make_check_implicit(node);
            else if (node->op == JIT_LOAD && !(FAULTS_ARE_CAUGHT && is_null_check(node->next)))
                fold_load_into_test(node, node->next);
        }
        jit_remove_nodes(*block, jit_is_marked);
    }
}
