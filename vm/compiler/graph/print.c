// The graph as text, one node a line:   v7:I = LOAD v3 v5  I*4+12
#include <inttypes.h>

#include "compiler/graph/graph.h"

static const char *const op_names[] = {
#define LIST_NAME(name, traits) #name,
    JIT_OPS(LIST_NAME)};

static void print_use(struct jit_node **use, void *out) {
    const struct jit_node *value = jit_resolve(*use);
    if (value->op == JIT_OBJECT && value->object->mirrored)
        fprintf(out, " %s.class", value->object->mirrored->name);
    else if (value->op == JIT_OBJECT)
        fprintf(out, " %s#%u", value->object->class->name, value->object->identity);
    else if (value->op != JIT_CONSTANT)
        fprintf(out, " v%u", value->id);
    else if (value->kind == 'L')
        fputs(" null", out);
    else
        fprintf(out, value->kind == 'I' ? " %" PRId64 : " %#" PRIx64, value->bits);
}

static void print_test(FILE *out, const struct jit_node *node) {
    static const char *const relations[] = {"never", "<", "==", "<=", ">", "!=", ">=", "ordered"};
    static const char *const tests[] = {[JIT_HAS_NO_BITS] = "share no bits",
                                        [JIT_IS_INSTANCE] = "instance of",
                                        [JIT_IS_EXACTLY] = "exactly",
                                        [JIT_ALWAYS] = "true"};
    if (node->test > JIT_COMPARE_UNSIGNED)
        fprintf(out, "  %s%s%s %s", node->passes_null ? "null or " : "",
                node->outcomes == JIT_TRUE ? "" : "not ", tests[node->test],
                node->class ? node->class->name : "");
    else
        fprintf(out, "  %s%s%s", node->test == JIT_COMPARE ? "" : "unsigned ",
                relations[node->outcomes & ~IR_UNORDERED],
                node->outcomes & IR_UNORDERED ? " or unordered" : "");
}

static void print_details(FILE *out, const struct jit_node *node) {
    if (jit_has_test(node))
        print_test(out, node);
    else if (jit_is_access(node))
        fprintf(out, "  %c*%d%+d %s", node->access.kind, 1 << node->access.shift,
                node->access.offset, node->access.field ? node->access.field->name : "");
    else if (jit_is_allocation(node) || node->op == JIT_FIND_INTERFACE)
        fprintf(out, "  %s", node->class->name);
    else if (node->op == JIT_CALL && node->method)
        fprintf(out, "  %s.%s", node->method->holder->name, node->method->name);
    else if (node->op == JIT_PARAMETER)
        fprintf(out, "  %" PRId64, node->bits);
}

static void print_node(FILE *out, const struct jit_node *node) {
    fputs("    ", out);
    if (node->kind != 'V')
        fprintf(out, "v%u:%c = ", node->id, node->kind);
    fputs(op_names[node->op], out);
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i])
            print_use(&node->inputs[i], out);
    print_details(out, node);
    if (node->position)
        fprintf(out, "  at %s@%u", node->position->code->method->name,
                jit_site_at(node->position)->bci);
    if (node->state) {
        fputs("  keeps", out);
        jit_visit_state(node, print_use, out);
    }
    fputc('\n', out);
}

static void print_blocks(FILE *out, const char *label, const jit_block_list *list) {
    if (list->count)
        fputs(label, out);
    JIT_EACH(block, *list)
        fprintf(out, " b%u", (*block)->index);
}

void jit_print_graph(FILE *out, const struct jit_graph *graph) {
    JIT_EACH(each, graph->blocks) {
        const struct jit_block *block = *each;
        fprintf(out, "  b%u%s", block->index, block->is_loop_header ? " loop" : "");
        print_blocks(out, "  from", &block->predecessors);
        print_blocks(out, "  to", &block->successors);
        fprintf(out, block->frequency > 0 ? "  runs %.3g\n" : "\n", block->frequency);
        JIT_EACH_PHI(phi, block)
            print_node(out, phi);
        JIT_EACH_NODE(node, block)
            print_node(out, node);
    }
}
