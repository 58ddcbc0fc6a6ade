// Calls. Java's arguments go in integer registers whatever their kind, so that one stub can pass
// any of them to the interpreter; those that do not fit go in the thread. The callee is in rax, and
// a call goes through its entry word, which is how code is swapped under its callers.
#include "compiler/x86/emitter.h"

// Holds the callee while the arguments are moved.
enum { CALLEE = X86_R12 };

static void pass_in_thread(struct x86_emitter *emitter, uint32_t input) {
    const struct jit_node *value = emitter->node->inputs[input];
    x86_fetch(emitter, x86_register(X86_SCRATCH, x86_bytes_of(value->kind)), value,
              emitter->info->inputs[input]);
    EMIT(MOV, x86_r64(X86_RAX), x86_embedder_word(JIT_WORD_THREAD));
    EMIT(VMOVQ,
         x86_memory(8, X86_RAX, offsetof(struct vm_thread, arguments) + input * sizeof(uint64_t)),
         x86_r64(X86_SCRATCH));
}

static void pass_in_registers(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    jit_move_list moves = {0};
    for (uint32_t i = 0; i < node->input_count; i++) {
        const bool is_callee = node->op == JIT_CALL && !node->method && i + 1 == node->input_count;
        const int to = is_callee ? CALLEE : jit_argument_register(i);
        if (to == X86_NONE)
            pass_in_thread(emitter, i);
        else
            JIT_PUSH(emitter->assembler.arena, moves,
                     {node->inputs[i], emitter->info->inputs[i], (jit_place)to, NULL});
    }
    x86_emit_moves_at_once(emitter, &moves);
}

// As a builtin takes them. The array is the bottom of the frame.
static void pass_in_array(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const jit_place place = emitter->info->inputs[i];
        struct x86_operand word = x86_r64(place);
        // The callee may read the whole word, which is slow if only half has just been written.
        if (place < 0) {
            word = x86_r64(X86_RAX);
            x86_fetch(emitter, x86_register(X86_RAX, x86_bytes_of(node->inputs[i]->kind)),
                      node->inputs[i], place);
        }
        x86_copy(emitter, x86_memory(8, X86_RSP, i * sizeof(uint64_t)), word);
    }
    EMIT(MOV, x86_r64(X86_RDI), x86_embedder_word(JIT_WORD_THREAD));
    EMIT(MOV, x86_r64(X86_RSI), x86_r64(X86_RSP));
}

void x86_emit_call(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const struct jit_node *node = emitter->node;
    emitter->is_moving = true;
    if (node->takes_array)
        pass_in_array(emitter);
    else
        pass_in_registers(emitter);
    if (node->method)
        x86_set(assembler, X86_RAX, (uintptr_t)node->method);
    else
        EMIT(MOV, x86_r64(X86_RAX), x86_r64(CALLEE));

    if (node->op == JIT_CALL)
        EMIT(CALL, x86_memory(8, X86_RAX, offsetof(struct vm_method, entry)));
    else if (node->op == JIT_CALL_RUNTIME)
        x86_call(assembler, x86_stub(emitter, X86_STUB_RUNTIME));
    else
        EMIT(CALL, x86_r64(X86_RAX));
    if (jit_is(node, JIT_SAFEPOINT))
        x86_mark_return(emitter, node->next->op == JIT_CAUGHT
                                     ? x86_label_of(emitter, node->block->successors.items[1])
                                     : 0);
    if (node->kind != 'V')
        x86_copy(emitter, x86_output(emitter), x86_register(X86_RAX, x86_bytes_of(node->kind)));
}
