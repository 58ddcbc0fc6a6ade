// The printer, and the checker on graphs with planted faults.
#include <stdlib.h>

#include "fixture.h"

static struct jit_node *x, *in_arm, *phi, *check;
static struct choice choice;

static void build_sound_graph(void) {
    start_graph();
    x = parameter('I');
    check = with_state(guard(jit_below(x, number(100))), x);
    choice = begin_choice(jit_compare(x, IR_LESS, number(10)), 0.25f);
    in_arm = plus(x, 1);
    otherwise(&choice);
    phi = end_choice(&choice, in_arm, x);
    give(phi);
}

TestSuite(graph, .init = build_sound_graph, .fini = end_graph);

Test(graph, is_printed_a_node_a_line) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    jit_find_loops(graph);
    jit_print_graph(out, graph);
    fclose(out);
    cr_expect_str_eq(text, "  b0  to b1 b2  runs 1\n"
                           "    v0:I = PARAMETER  0\n"
                           "    GUARD v0 100  unsigned <  at test@0  keeps v0\n"
                           "    IF v0 10  <\n"
                           "  b1  from b0  to b3  runs 0.25\n"
                           "    v6:I = ADD v0 1\n"
                           "    GOTO\n"
                           "  b2  from b0  to b3  runs 0.75\n"
                           "    GOTO\n"
                           "  b3  from b1 b2  runs 1\n"
                           "    v9:I = PHI v6 v0\n"
                           "    RETURN v9\n");
    free(text);
}

// The graph is sound until the statement has run.
#define PLANT(statement, rule)                                                                     \
    do {                                                                                           \
        build_sound_graph();                                                                       \
        EXPECT_SOUND();                                                                            \
        statement;                                                                                 \
        const char *found = jit_check_graph(graph);                                                \
        cr_expect(found &&strstr(found, rule), "%s: %s", #statement, found ? found : "passes");    \
    } while (0)

Test(graph, checker_finds_wrong_values) {
    PLANT(graph->block->last->inputs[0] = in_arm, "dominates its uses");
    PLANT(phi->inputs[1] = in_arm, "dominates its uses");
    PLANT(in_arm->inputs[0] = in_arm, "dominates its uses");
    PLANT(with_state(check, phi), "dominates its uses");
    PLANT(with_state(check, jit_node_new(graph, JIT_VIRTUAL, 'L', 0, NULL)), "is described");
    PLANT(graph->block->last->inputs[0] = check, "only a value");
    PLANT(in_arm->inputs[1] = jit_constant(graph, 'J', 1), "result's kind");
    PLANT(check->inputs[1] = jit_constant(graph, 'J', 1), "of one kind");
    PLANT(phi->inputs[0] = jit_constant(graph, 'J', 1), "of its kind");
    PLANT(check->state = NULL, "has a state");
}

Test(graph, checker_finds_wrong_blocks) {
    PLANT(phi->input_count--, "an input for each predecessor");
    PLANT(in_arm->block = choice.second, "knows its block");
    PLANT(in_arm->next = NULL, "ends with a jump");
    PLANT(choice.second->first = choice.second->last = NULL, "empty");
    PLANT(choice.first->last->op = JIT_UNREACHABLE, "the successors that its end needs");
    PLANT(choice.first->successors.items[0] = choice.second, "two ends");
    PLANT(choice.first->index = 9, "follows its predecessors");
    PLANT(graph->block->is_loop_header = true, "one way in");
}
