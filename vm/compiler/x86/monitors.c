// The commonest case of runtime/monitor.h in line: the object is reserved for this thread. For any
// other, the lock stack is put back as it was, and the node's function starts afresh.
#include "compiler/x86/emitter.h"
#include "runtime/monitor.h"

void x86_emit_monitor(struct x86_emitter *emitter) {
    _Static_assert(sizeof(struct vm_lock_entry) == 8 && VM_LOCK_RESERVED == 0,
                   "an entry is one word");
    struct x86_assembler *assembler = &emitter->assembler;
    const int thread = emitter->info->inputs[0], object = emitter->info->inputs[1];
    const int top = emitter->info->output, step = emitter->node->op == JIT_LOCK ? 8 : -8;
    const struct x86_operand published =
        x86_memory(8, thread, offsetof(struct vm_thread, lock_top));
    const x86_label undo = x86_label_new(assembler), slow = x86_label_new(assembler);
    EMIT(MOV, x86_r64(top), published);
    if (emitter->node->op == JIT_LOCK) {
        EMIT(CMP, x86_r64(top), x86_memory(8, thread, offsetof(struct vm_thread, lock_limit)));
        x86_jump(assembler, X86_NOT_BELOW, slow);
        EMIT(MOV, x86_memory(8, top, 0), x86_r64(object));
    } else {
        EMIT(CMP, x86_memory(4, top, step), x86_r32(object));
        x86_jump(assembler, X86_NOT_EQUAL, slow);
    }
    EMIT(LEA, x86_r64(X86_RAX), x86_memory(8, top, step));
    EMIT(MOV, published, x86_r64(X86_RAX));
    EMIT(MOV, x86_r32(X86_RAX), x86_field(4, object, offsetof(struct gc_header, identity_word)));
    EMIT(AND, x86_r32(X86_RAX), x86_immediate(GC_EMBEDDER_BITS));
    EMIT(CMP, x86_r32(X86_RAX), x86_memory(4, thread, offsetof(struct vm_thread, lock_tag)));
    x86_jump(assembler, X86_NOT_EQUAL, undo);
    x86_set(assembler, top, true);
    const x86_label done = x86_here(assembler);

    const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
    x86_bind(assembler, undo);
    EMIT(MOV, published, x86_r64(top));
    x86_bind(assembler, slow);
    EMIT(PUSH, x86_r64(thread));
    EMIT(PUSH, x86_r64(object));
    x86_push_two(emitter, X86_RAX);
    x86_call_gently(emitter, emitter->node->function);
    EMIT(MOV, x86_r32(top), x86_r32(X86_RAX));
    x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
}
