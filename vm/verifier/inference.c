// Verification by type inference (JVMS 4.10.2): frames are merged at targets until none changes.
// A subroutine is analysed once for each of its contexts, just as the translator copies it.
#include <string.h>

#include "classfile/subroutine.h"
#include "verifier/state.h"

struct block {
    uint32_t bci;
    uint16_t context;
    bool is_pending;
    struct block *twin, *next_pending;
    struct verifier_frame frame;
    verifier_type slots[];
};

struct inference {
    struct verifier *verifier;
    // By bytecode index, each with its twins in other contexts.
    struct block **blocks;
    struct block *pending;
    struct subroutine_contexts contexts;
    // Of the block in hand.
    uint16_t context;
};

static struct block *add_block(struct inference *inference, const struct verifier_frame *from,
                               uint32_t bci, uint16_t context) {
    struct block *block =
        verifier_allocate(inference->verifier,
                          sizeof *block + (from->local_count + from->depth) * sizeof *block->slots);
    *block = (struct block){
        .bci = bci, .context = context, .twin = inference->blocks[bci], .frame = *from};
    block->frame.locals =
        memcpy(block->slots, from->locals, from->local_count * sizeof *block->slots);
    block->frame.stack =
        memcpy(block->slots + from->local_count, from->stack, from->depth * sizeof *block->slots);
    return inference->blocks[bci] = block;
}

static bool merge_slots(struct verifier *verifier, verifier_type *into, const verifier_type *from,
                        uint32_t count, bool is_stack) {
    bool changed = false;
    verifier_spend(verifier, count);
    for (uint32_t i = 0; i < count; i++) {
        if (into[i] == from[i])
            continue;
        verifier_type merged = verifier_merge(verifier, into[i], from[i]);
        VERIFY(!is_stack || merged != TYPE_TOP, "Mismatched stack types");
        changed |= merged != into[i];
        into[i] = merged;
    }
    return changed;
}

static void merge_into(struct inference *inference, const struct verifier_frame *from, uint32_t bci,
                       uint16_t context) {
    struct verifier *verifier = inference->verifier;
    VERIFY(bci < verifier->code->length, "Falling off the end of the code");
    context = subroutine_context_at(&inference->contexts, context, bci);
    struct block *block = inference->blocks[bci];
    VERIFY(!block || from->depth == block->frame.depth, "Inconsistent stack height %u != %u",
           from->depth, block->frame.depth);
    for (; block && block->context != context; block = block->twin)
        verifier_spend(verifier, 1);
    bool changed = !block;
    if (!block)
        block = add_block(inference, from, bci, context);
    struct verifier_frame *to = &block->frame;
    changed |= merge_slots(verifier, to->locals, from->locals, to->local_count, false);
    changed |= merge_slots(verifier, to->stack, from->stack, to->depth, true);
    changed |= from->is_this_uninitialized && !to->is_this_uninitialized;
    to->is_this_uninitialized |= from->is_this_uninitialized;
    if (changed && !block->is_pending) {
        block->is_pending = true;
        block->next_pending = inference->pending;
        inference->pending = block;
    }
}

static void reach(void *driver, const struct verifier_frame *frame, int64_t bci, bool is_handler) {
    struct inference *inference = driver;
    struct verifier *verifier = inference->verifier;
    VERIFY(!is_handler || verifier->code->max_stack > 0, "Stack size too large");
    merge_into(inference, frame, bci, inference->context);
}

static void call_subroutine(struct inference *inference, uint16_t caller) {
    struct verifier *verifier = inference->verifier;
    const struct bytecode *jsr = &verifier->instruction;
    struct subroutine_contexts *contexts = &inference->contexts;
    verifier_spend(verifier, contexts->count);
    uint16_t context = subroutine_enter(contexts, &verifier->arena, verifier->code, caller, jsr);
    VERIFY(context, contexts->count + 1 < SUBROUTINE_MAX_CONTEXTS
                        ? "Recursive call to jsr entry"
                        : "Method has too many nested subroutines");
    verifier_push(verifier, TYPE_OF(SORT_ADDRESS, context));
    merge_into(inference, &verifier->frame, jsr->target, context);
}

static void return_from_subroutine(struct inference *inference) {
    struct verifier *verifier = inference->verifier;
    verifier_type address = verifier->frame.locals[verifier->instruction.index];
    VERIFY(address % SORT_COUNT == SORT_ADDRESS, "Register %u contains wrong type",
           verifier->instruction.index);
    struct subroutine_context *from = &inference->contexts.list[address / SORT_COUNT];
    VERIFY(!from->after_ret || from->after_ret == verifier->instruction.next,
           "Multiple returns to single jsr");
    from->after_ret = verifier->instruction.next;
    merge_into(inference, &verifier->frame, from->return_bci, from->parent);
}

static void run_block(struct inference *inference, const struct block *block) {
    struct verifier *verifier = inference->verifier;
    struct bytecode *instruction = &verifier->instruction;
    inference->context = block->context;
    verifier_load_frame(verifier, &block->frame);
    for (uint32_t bci = block->bci;; bci = instruction->next) {
        bytecode_decode(verifier->code, bci, instruction);
        verifier_step(verifier, reach, inference);
        if (instruction->opcode == BC_JSR)
            return call_subroutine(inference, block->context);
        if (instruction->opcode == BC_RET)
            return return_from_subroutine(inference);
        if (!bytecode_falls_through(instruction->opcode))
            return;
        if (instruction->next == verifier->code->length ||
            verifier->marks[instruction->next] & MARK_TARGET)
            return merge_into(inference, &verifier->frame, instruction->next, block->context);
    }
}

// Code that is never reached must keep to the static constraints too.
static void check_all_operands(struct verifier *verifier) {
    struct bytecode *instruction = &verifier->instruction;
    for (uint32_t bci = 0; bytecode_decode(verifier->code, bci, instruction);
         bci = instruction->next) {
        verifier_check_operands(verifier);
        unsigned slots = bytecode_local_slots(instruction->opcode);
        VERIFY(!slots || instruction->index + slots <= verifier->code->max_locals,
               "Illegal local variable number");
        for (uint32_t i = 0; i < bytecode_target_count(instruction); i++) {
            int64_t target = bytecode_target_at(instruction, i);
            VERIFY(verifier_is_marked(verifier, target, MARK_INSTRUCTION),
                   "Illegal target of jump or branch");
            verifier->marks[target] |= MARK_TARGET;
        }
    }
}

void verifier_infer(struct verifier *verifier) {
    const struct classfile_code *code = verifier->code;
    struct inference inference = {
        .verifier = verifier,
        .blocks = verifier_allocate(verifier, code->length * sizeof *inference.blocks)};
    check_all_operands(verifier);
    verifier_check_handlers(verifier);
    merge_into(&inference, &verifier->frame, 0, 0);
    while (inference.pending) {
        struct block *block = inference.pending;
        inference.pending = block->next_pending;
        block->is_pending = false;
        run_block(&inference, block);
    }
}
