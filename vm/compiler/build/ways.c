// Where ways meet, a register that differs between them becomes a phi. At a loop's header that is
// done in advance, for each register that the loop writes.
#include "compiler/build/builder.h"
#include "compiler/passes/passes.h"

void build_leave(struct jit_builder *builder, struct jit_way **ways, struct jit_node *value) {
    struct jit_graph *graph = builder->graph;
    if (!graph->block)
        return;
    if (graph->block->is_doomed) {
        build_end(builder);
        return;
    }
    struct jit_way *way = JIT_NEW(&graph->arena, struct jit_way, 1);
    *way = (struct jit_way){*ways, graph->block, builder->checkpoint, NULL, value};
    *ways = way;
    graph->block = NULL;
}

// Begins the block in which two or more ways meet. They are its predecessors, in their order.
static void meet(struct jit_builder *builder, const struct jit_way *ways) {
    struct jit_graph *graph = builder->graph;
    struct jit_block *block = jit_block_new(graph);
    builder->checkpoint = ways->checkpoint;
    for (const struct jit_way *way = ways; way; way = way->next) {
        graph->block = way->block;
        jit_goto(graph, block);
        if (way->checkpoint != ways->checkpoint)
            builder->checkpoint = NULL;
    }
    jit_begin(graph, block);
}

// `number` is a register, or IR_NONE for the ways' results.
static struct jit_node *value_on(const struct jit_way *way, uint16_t number) {
    return number == IR_NONE ? way->value : way->registers[number];
}

static struct jit_node *merge_value(struct jit_graph *graph, const struct jit_way *ways,
                                    uint16_t number) {
    struct jit_node *first = value_on(ways, number);
    const struct jit_way *other = ways->next;
    while (other && value_on(other, number) == first)
        other = other->next;
    if (!other)
        return first;
    struct jit_node *phi = jit_phi_new(graph, graph->block, first->kind);
    for (const struct jit_way *way = ways; way; way = way->next)
        jit_phi_add_input(graph, phi, value_on(way, number));
    jit_infer_phi(phi);
    return phi;
}

struct jit_node *build_join(struct jit_builder *builder, struct jit_way *ways) {
    if (!ways || !ways->next) {
        build_resume(builder, ways);
        return ways ? ways->value : NULL;
    }
    meet(builder, ways);
    return merge_value(builder->graph, ways, IR_NONE);
}

// ---- Jumps

void build_return(struct jit_builder *builder, struct jit_scope *scope,
                  struct jit_node *const registers[], const struct ir_op *op) {
    struct jit_graph *graph = builder->graph;
    const char kind = jit_value_kind(scope->source->code->method->result_kind);
    struct jit_node *value = kind == 'V'        ? NULL
                             : op->has_constant ? jit_constant(graph, kind, op->constant.j)
                                                : build_as(builder, registers[op->a], kind);
    if (scope->node->block->handlers.count > 0)
        builder->checkpoint = NULL;
    if (scope->caller) {
        build_leave(builder, &scope->returns, value);
    } else {
        jit_append(graph, JIT_NODE(graph, JIT_RETURN, 'V', value));
        graph->block = NULL;
    }
}

// If the outcome of the op at `index` is already known on this way, returns where it leads.
static const struct source_block *known_target(struct jit_builder *builder,
                                               const struct jit_scope *scope,
                                               const struct source_block *block, uint32_t index,
                                               struct jit_node *const registers[]) {
    const struct ir_op *op = &scope->source->ops.items[index];
    if (op->opcode != IR_BRANCH)
        return NULL;
    struct jit_condition condition = build_branch_condition(builder, registers, op);
    const enum jit_answer answer = jit_decide(builder->graph, &condition);
    return answer == JIT_YES  ? scope->source->labelled[op->label]
           : answer == JIT_NO ? block + 1
                              : NULL;
}

static void close_loop(struct jit_builder *builder, const struct jit_arrivals *loop, uint32_t count,
                       struct jit_node *const registers[]) {
    struct jit_graph *graph = builder->graph;
    for (uint32_t number = 0; number < count; number++) {
        struct jit_node *phi = loop->phis[number];
        if (phi)
            jit_phi_add_input(graph, phi, build_as(builder, registers[number], phi->kind));
    }
    jit_goto(graph, loop->header);
    graph->block = NULL;
}

// A way skips the blocks that only test what it knows already. That is what turns the true or false
// of an inlined method back into a jump.
void build_jump(struct jit_builder *builder, struct jit_scope *scope,
                struct jit_node *const registers[], const struct source_block *target) {
    struct jit_graph *graph = builder->graph;
    if (!graph->block)
        return;
    const struct source_node *node = source_successor(scope->node, target);
    while (!node->assigned && node->block->first < node->block->end) {
        const struct ir_op *op = &scope->source->ops.items[node->block->first];
        if (op->opcode == BC_RETURN) {
            build_return(builder, scope, registers, op);
            return;
        }
        target = op->opcode == BC_GOTO
                     ? scope->source->labelled[op->label]
                     : known_target(builder, scope, node->block, node->block->first, registers);
        if (!target)
            break;
        node = source_successor(node, target);
    }

    // An OutOfMemoryError may be thrown at a checkpoint, and has to find the right handlers.
    if (scope->node->block->handlers.count > 0 || node->block->handlers.count > 0)
        builder->checkpoint = NULL;
    const uint32_t count = scope->source->code->register_count;
    struct jit_arrivals *arrivals = &scope->arrivals[node->index];
    if (arrivals->header) {
        close_loop(builder, arrivals, count, registers);
        return;
    }
    struct jit_node **live = JIT_NEW(&graph->arena, struct jit_node *, count);
    for (uint32_t number = 0; number < count; number++)
        if (node->block->kinds[number])
            live[number] = build_as(builder, registers[number], node->block->kinds[number]);
    const struct jit_way *earlier = arrivals->ways;
    build_leave(builder, &arrivals->ways, NULL);
    if (arrivals->ways != earlier)
        arrivals->ways->registers = live;
}

void build_finish_op(struct jit_builder *builder, struct jit_way *ways) {
    struct jit_scope *scope = builder->scope;
    const struct source_block *block = scope->node->block;
    const struct ir_op *op = build_op(scope);
    struct jit_way *rest = ways;
    if (ways && ways->next && scope->op + 1 < block->end) {
        rest = NULL;
        for (const struct jit_way *way = ways; way; way = way->next) {
            build_resume(builder, way);
            scope->registers[op->d] = way->value;
            const struct source_block *target =
                known_target(builder, scope, block, scope->op + 1, scope->registers);
            if (target)
                build_jump(builder, scope, scope->registers, target);
            else if (op[1].opcode == BC_RETURN)
                build_return(builder, scope, scope->registers, &op[1]);
            else
                build_leave(builder, &rest, way->value);
        }
    }
    scope->registers[op->d] = build_join(builder, rest);
}

// ---- Arriving

static void add_with_state(struct jit_builder *builder, enum jit_op op) {
    builder->checkpoint = NULL;
    jit_add(builder->graph,
            build_retriable(builder, jit_node_new(builder->graph, op, 'V', 0, NULL)));
}

static void begin_loop(struct jit_builder *builder) {
    struct jit_graph *graph = builder->graph;
    struct jit_scope *scope = builder->scope;
    const struct vm_code *code = scope->source->code;
    struct jit_arrivals *loop = &scope->arrivals[scope->node->index];
    add_with_state(builder, JIT_LOOP_ENTRY);
    loop->header = jit_block_new(graph);
    loop->header->is_loop_header = true;
    // What it writes is not known until it has been built.
    loop->header->loop_parts = code->method->name[0] == '<' ? JIT_ALL_PARTS : JIT_MUTABLE_PARTS;
    jit_goto(graph, loop->header);
    jit_begin(graph, loop->header);
    loop->phis = JIT_NEW(&graph->arena, struct jit_node *, code->register_count);
    for (uint32_t number = 0; number < code->register_count; number++) {
        const char kind = scope->node->block->kinds[number];
        if (!kind || !source_set_has(scope->node->assigned, number))
            continue;
        loop->phis[number] = jit_phi_new(graph, loop->header, kind);
        jit_phi_add_input(graph, loop->phis[number], scope->registers[number]);
        scope->registers[number] = loop->phis[number];
    }
    add_with_state(builder, JIT_POLL);
}

bool build_arrive(struct jit_builder *builder) {
    struct jit_scope *scope = builder->scope;
    const struct jit_way *ways = scope->arrivals[scope->node->index].ways;
    if (!ways)
        return false;
    scope->registers = ways->registers;
    if (ways->next) {
        meet(builder, ways);
        for (uint32_t number = 0; number < scope->source->code->register_count; number++)
            if (scope->node->block->kinds[number])
                scope->registers[number] = merge_value(builder->graph, ways, number);
    } else {
        build_resume(builder, ways);
    }
    if (scope->node->assigned)
        begin_loop(builder);
    return true;
}
