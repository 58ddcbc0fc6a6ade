#include "translate/flow.h"

#include <sys/param.h>

#include "classfile/descriptor.h"

enum { MAX_STATE_BYTES = 1 << 28 };

struct analysis {
    const struct vm_method *method;
    struct flow *flow;
    bool *starts_block;
    struct flow_block *pending;
    bool is_too_large;
    // The state at the instruction in hand.
    flow_type *locals, *stack;
    unsigned depth;
};

static flow_type flow_type_of(char kind) {
    return kind == 'L' ? FLOW_REFERENCE : FLOW_PRIMITIVE;
}

// The arguments keep their numbers, and the halves of a long or a double stay neighbours.
static void number_locals(struct flow *flow) {
    const struct classfile_code *code = flow->code;
    flow->local_count = MIN(code->max_locals, DESCRIPTOR_MAX_SLOTS);
    if (flow->local_count == code->max_locals)
        return;
    uint16_t *numbers = flow->local_numbers =
        vm_arena_allocate(&flow->arena, code->max_locals * sizeof *numbers);
    struct bytecode instruction;
    for (uint32_t bci = 0; bytecode_decode(code, bci, &instruction); bci = instruction.next)
        for (unsigned i = 0; i < bytecode_local_slots(instruction.opcode); i++)
            numbers[instruction.index + i] = true;
    for (unsigned local = 0; local < code->max_locals; local++)
        numbers[local] =
            local >= DESCRIPTOR_MAX_SLOTS && numbers[local] ? flow->local_count++ : local;
}

void flow_decode(const struct flow *flow, uint32_t bci, struct bytecode *instruction) {
    bytecode_decode(flow->code, bci, instruction);
    if (flow->local_numbers && bytecode_local_slots(instruction->opcode))
        instruction->index = flow->local_numbers[instruction->index];
}

static void find_block_starts(struct analysis *analysis) {
    const struct classfile_code *code = analysis->flow->code;
    bool *starts = analysis->starts_block;
    struct bytecode instruction;
    for (uint32_t bci = 0; bytecode_decode(code, bci, &instruction); bci = instruction.next) {
        for (uint32_t i = 0; i < bytecode_target_count(&instruction); i++)
            starts[bytecode_target_at(&instruction, i)] = true;
        if (bytecode_jumps(instruction.opcode) || !bytecode_falls_through(instruction.opcode))
            starts[instruction.next] = true;
    }
    for (unsigned i = 0; i < code->handler_count; i++) {
        const struct classfile_handler *handler = &code->handlers[i];
        starts[handler->start] = starts[handler->end] = starts[handler->target] = true;
    }
    starts[code->length] = true;
}

struct flow_block *flow_block_at(const struct flow *flow, uint32_t bci, uint16_t context) {
    context = subroutine_context_at(&flow->contexts, context, bci);
    struct flow_block *block = flow->blocks[bci];
    while (block && block->context != context)
        block = block->twin;
    return block;
}

static struct flow_block *add_block(struct analysis *analysis, uint32_t bci, uint16_t context,
                                    unsigned depth) {
    size_t bytes = (analysis->flow->local_count + depth) * sizeof(flow_type);
    struct flow_block *block = vm_arena_allocate(&analysis->flow->arena, sizeof *block + bytes);
    *block = (struct flow_block){.start = bci,
                                 .context =
                                     subroutine_context_at(&analysis->flow->contexts, context, bci),
                                 .depth = depth,
                                 .twin = analysis->flow->blocks[bci]};
    memcpy(block->types, analysis->locals, bytes);
    analysis->flow->blocks[bci] = block;
    analysis->is_too_large |= analysis->flow->arena.bytes > MAX_STATE_BYTES;
    return block;
}

static struct flow_block *merge_into(struct analysis *analysis, uint32_t bci, uint16_t context,
                                     unsigned depth) {
    struct flow_block *block = flow_block_at(analysis->flow, bci, context);
    bool changed = !block;
    if (!block)
        block = add_block(analysis, bci, context, depth);
    for (unsigned slot = 0; slot < analysis->flow->local_count + depth; slot++) {
        if (block->types[slot] != analysis->locals[slot] && block->types[slot] != FLOW_UNUSED) {
            block->types[slot] = FLOW_UNUSED;
            changed = true;
        }
    }
    if (changed && !block->is_pending) {
        block->is_pending = true;
        block->next_pending = analysis->pending;
        analysis->pending = block;
    }
    return block;
}

static void merge_into_handlers(struct analysis *analysis, const struct flow_block *block) {
    flow_type bottom = analysis->stack[0];
    analysis->stack[0] = FLOW_REFERENCE;
    for (unsigned i = 0; i < analysis->flow->code->handler_count; i++) {
        const struct classfile_handler *handler = &analysis->flow->code->handlers[i];
        if (handler->start <= block->start && block->start < handler->end)
            merge_into(analysis, handler->target, block->context, 1);
    }
    analysis->stack[0] = bottom;
}

static void apply(struct analysis *analysis, const struct flow_block *block,
                  const struct bytecode *instruction) {
    if (instruction->opcode >= BC_DUP && instruction->opcode <= BC_SWAP) {
        struct bytecode_duplication shape = bytecode_duplication(instruction->opcode);
        bytecode_duplicate(shape, analysis->stack + analysis->depth, sizeof(flow_type));
        analysis->depth += shape.growth;
        return;
    }
    struct bytecode_stack_change change =
        bytecode_stack_change(instruction, &analysis->method->holder->pool);
    analysis->depth -= change.popped;
    if (instruction->opcode >= BC_ISTORE && instruction->opcode <= BC_ASTORE) {
        memcpy(analysis->locals + instruction->index, analysis->stack + analysis->depth,
               change.popped * sizeof(flow_type));
        // After a block's last store, it is the next block's handlers that apply.
        if (!analysis->starts_block[instruction->next])
            merge_into_handlers(analysis, block);
    }
    if (change.pushed != 'V')
        analysis->stack[analysis->depth++] = flow_type_of(change.pushed);
    if (descriptor_kind_is_wide(change.pushed))
        analysis->stack[analysis->depth++] = FLOW_UNUSED;
}

static void merge_into_successors(struct analysis *analysis, struct flow_block *block,
                                  const struct bytecode *last) {
    struct flow *flow = analysis->flow;
    unsigned depth = analysis->depth;
    if (last->opcode == BC_JSR) {
        uint16_t context =
            subroutine_enter(&flow->contexts, &flow->arena, flow->code, block->context, last);
        analysis->is_too_large |= !context;
        analysis->stack[depth - 1] = FLOW_ADDRESS + context;
        block->subroutine_successor = merge_into(analysis, last->target, context, depth);
    } else if (last->opcode == BC_RET) {
        // Without an address, the block belongs to a path that the verifier found impossible.
        flow_type address = analysis->locals[last->index];
        const struct subroutine_context *from =
            address > FLOW_ADDRESS ? &analysis->flow->contexts.list[address - FLOW_ADDRESS] : NULL;
        block->subroutine_successor =
            from && from->return_bci < analysis->flow->code->length
                ? merge_into(analysis, from->return_bci, from->parent, depth)
                : NULL;
    } else {
        for (uint32_t i = 0; i < bytecode_target_count(last); i++)
            merge_into(analysis, bytecode_target_at(last, i), block->context, depth);
    }
    if (bytecode_falls_through(last->opcode))
        merge_into(analysis, last->next, block->context, depth);
}

static void analyse_block(struct analysis *analysis, struct flow_block *block) {
    analysis->depth = block->depth;
    memcpy(analysis->locals, block->types,
           (analysis->flow->local_count + block->depth) * sizeof(flow_type));
    merge_into_handlers(analysis, block);
    struct bytecode instruction = {.next = block->start};
    do {
        flow_decode(analysis->flow, instruction.next, &instruction);
        apply(analysis, block, &instruction);
        analysis->flow->max_depth =
            MAX(analysis->flow->max_depth, MAX(analysis->depth, block->depth));
    } while (!analysis->starts_block[instruction.next]);
    block->end = instruction.next;
    merge_into_successors(analysis, block, &instruction);
}

static void put_in_order(struct flow *flow) {
    struct flow_block **heads =
        vm_arena_allocate(&flow->arena, (flow->contexts.count + 1) * sizeof *heads);
    for (uint32_t bci = flow->code->length; bci-- > 0;)
        for (struct flow_block *block = flow->blocks[bci]; block; block = block->twin) {
            block->next = heads[block->context];
            heads[block->context] = block;
        }
    struct flow_block **tail = &flow->first;
    for (unsigned context = 0; context <= flow->contexts.count; context++)
        for (*tail = heads[context]; *tail;)
            tail = &(*tail)->next;
}

bool flow_analyse(const struct vm_method *method, struct flow *flow) {
    const struct classfile_code *code = &method->bytecode;
    *flow = (struct flow){.code = code};
    flow->blocks = vm_arena_allocate(&flow->arena, code->length * sizeof *flow->blocks);
    number_locals(flow);
    struct analysis analysis = {
        .method = method,
        .flow = flow,
        .starts_block = vm_arena_allocate(&flow->arena, code->length + 1),
        // One more slot, since swap is done as dup_x1 and pop.
        .locals = vm_arena_allocate(&flow->arena,
                                    (flow->local_count + code->max_stack + 1) * sizeof(flow_type)),
    };
    analysis.stack = analysis.locals + flow->local_count;
    find_block_starts(&analysis);

    struct descriptor_kinds kinds;
    descriptor_read(method->descriptor, !(method->access & ACC_STATIC), &kinds);
    for (unsigned i = 0, slot = 0; i < method->argument_count; i++) {
        analysis.locals[slot] = flow_type_of(kinds.arguments[i]);
        slot += descriptor_slots(kinds.arguments[i]);
    }
    merge_into(&analysis, 0, 0, 0);
    while (analysis.pending && !analysis.is_too_large) {
        struct flow_block *block = analysis.pending;
        analysis.pending = block->next_pending;
        block->is_pending = false;
        analyse_block(&analysis, block);
    }
    put_in_order(flow);
    return !analysis.is_too_large;
}
