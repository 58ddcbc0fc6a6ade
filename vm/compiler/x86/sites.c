// Sites, and the calls that lead to them.
//
// A call is followed by `test eax, distance`, where the distance is that to its site. So a stack
// walk needs no search. And since that instruction differs from `jmp distance` in one byte, a
// single store sends all calls that are under way to the interpreter when they come back.
#include "compiler/x86/emitter.h"

enum { TEST_EAX = 0xa9, JUMP = 0xe9, MARK_BYTES = 5 };

const struct jit_site *jit_site_after(const void *return_address) {
    int32_t distance;
    memcpy(&distance, (const char *)return_address + 1, sizeof distance);
    return (const struct jit_site *)((const char *)return_address + MARK_BYTES + distance);
}

void jit_divert_return(uint8_t *writable_return_address) {
    atomic_store_explicit((_Atomic uint8_t *)writable_return_address, JUMP, memory_order_relaxed);
}

x86_label x86_stub(struct x86_emitter *emitter, enum x86_stub stub) {
    if (!emitter->stubs[stub])
        emitter->stubs[stub] = x86_label_new(&emitter->assembler);
    return emitter->stubs[stub];
}

x86_label x86_site(struct x86_emitter *emitter, x86_label handler) {
    struct x86_assembler *assembler = &emitter->assembler;
    if (emitter->site)
        return emitter->site;
    const struct jit_site site = jit_describe_site(&emitter->assembly->metadata, emitter->node);
    const enum x86_section section = x86_switch(assembler, X86_DATA);
    emitter->site = x86_here(assembler);
    x86_call(assembler, x86_stub(emitter, X86_STUB_LEAVE));
    X86_BYTES(assembler, site.kind, site.flags, site.guess);
    if (handler)
        x86_distance(assembler, handler);
    else
        x86_bytes(assembler, &site.to_handler, sizeof site.to_handler);
    x86_bytes(assembler, &site.scope, sizeof site.scope);
    x86_bytes(assembler, &site.words, sizeof site.words);
    x86_switch(assembler, section);
    return emitter->site;
}

// Both lists hold labels until the code is finished.
void x86_mark_return(struct x86_emitter *emitter, x86_label handler) {
    struct x86_assembler *assembler = &emitter->assembler;
    JIT_PUSH(assembler->arena, emitter->assembly->returns, x86_here(assembler));
    X86_BYTES(assembler, TEST_EAX);
    x86_distance(assembler, x86_site(emitter, handler));
}

void x86_note_access(struct x86_emitter *emitter) {
    const struct jit_node *access =
        jit_has_test(emitter->node) ? x86_folded_load(emitter->node) : emitter->node;
    if (access->state)
        JIT_PUSH(emitter->assembler.arena, emitter->assembly->faults,
                 {x86_here(&emitter->assembler), x86_site(emitter, 0)});
}

static bool has_live_floats(const struct x86_emitter *emitter) {
    return emitter->is_moving || emitter->info->live_registers >> X86_XMM0;
}

void x86_call_slow_path(struct x86_emitter *emitter) {
    x86_call(&emitter->assembler, x86_stub(emitter, X86_STUB_SLOW_PATH + has_live_floats(emitter)));
    x86_mark_return(emitter, 0);
}

void x86_call_gently(struct x86_emitter *emitter, void (*function)(void)) {
    x86_set(&emitter->assembler, X86_RAX, (uintptr_t)function);
    x86_call(&emitter->assembler, x86_stub(emitter, X86_STUB_GENTLE + has_live_floats(emitter)));
}
