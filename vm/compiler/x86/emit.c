// Emits a method: its frame, and its blocks node by node.
#include <sys/param.h>

#include "compiler/x86/emitter.h"

// A loop that makes this many rounds starts on a boundary of the instruction fetch.
#define MANY_ROUNDS 8.0f
enum { LOOP_ALIGNMENT = 16 };

static void emit_poll(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const x86_label slow = x86_label_new(assembler);
    EMIT(CMP, x86_mutator(1, offsetof(struct gc_mutator, poll)), x86_immediate(0));
    x86_jump(assembler, X86_NOT_EQUAL, slow);
    const x86_label done = x86_here(assembler);
    const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
    x86_bind(assembler, slow);
    x86_call_slow_path(emitter);
    x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
}

static void emit_parameter(struct x86_emitter *emitter) {
    const int64_t number = emitter->node->bits;
    if (jit_argument_register(number) >= 0)
        return;
    const struct x86_operand output = x86_output(emitter);
    EMIT(MOV, x86_r64(X86_RAX), x86_embedder_word(JIT_WORD_THREAD));
    EMIT(MOV, output,
         x86_memory(output.bytes, X86_RAX,
                    offsetof(struct vm_thread, arguments) + number * sizeof(uint64_t)));
}

static void emit_work(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    switch (node->op) {
    case JIT_PARAMETER:
        emit_parameter(emitter);
        break;
    case JIT_CATCH:
        EMIT(MOV, x86_output(emitter), x86_r32(X86_RAX));
        break;
    case JIT_WEAK_OBJECT:
        x86_load_object(emitter, emitter->info->output, node->object);
        break;
    case JIT_THREAD:
        EMIT(MOV, x86_output(emitter), x86_embedder_word(JIT_WORD_THREAD));
        break;
    case JIT_ADD ... JIT_MULTIPLY_ADD:
        x86_emit_arithmetic(emitter);
        break;
    case JIT_SELECT:
        x86_emit_select(emitter);
        break;
    case JIT_TYPE_OF ... JIT_SUBTYPE:
        x86_emit_type_query(emitter);
        break;
    case JIT_LOAD ... JIT_FENCE:
        x86_emit_access(emitter);
        break;
    case JIT_NEW:
    case JIT_NEW_ARRAY:
        x86_emit_allocation(emitter);
        break;
    case JIT_POLL:
        emit_poll(emitter);
        break;
    case JIT_GUARD:
        x86_emit_guard(emitter);
        break;
    case JIT_CALL ... JIT_CALL_PURE:
        x86_emit_call(emitter);
        break;
    case JIT_LOCK:
    case JIT_UNLOCK:
        x86_emit_monitor(emitter);
        break;
    case JIT_GOTO ... JIT_UNREACHABLE:
        x86_emit_block_end(emitter);
        break;
    default:
        GC_ASSERT(node->op == JIT_KEEP_ALIVE);
    }
}

static void store_at_once(struct x86_emitter *emitter, const struct jit_node *node) {
    const struct jit_info *info = jit_info_of(emitter->backend, node);
    if (info->is_stored_at_once && info->output >= 0)
        x86_fetch(emitter, x86_slot_of(emitter, node), node, info->output);
}

static void emit_block(struct x86_emitter *emitter, const struct jit_block *block) {
    if (block->is_loop_header && emitter->assembler.section == X86_HOT &&
        block->frequency >= MANY_ROUNDS * block->predecessors.items[0]->frequency)
        x86_align(&emitter->assembler, LOOP_ALIGNMENT);
    x86_bind(&emitter->assembler, emitter->labels[block->index]);
    JIT_EACH_PHI(phi, block)
        store_at_once(emitter, phi);
    JIT_EACH_NODE(node, block) {
        const struct jit_info *info = jit_info_of(emitter->backend, node);
        emitter->is_moving = true;
        JIT_EACH(move, info->moves)
            x86_emit_move(emitter, move);
        emitter->node = node;
        emitter->info = info;
        emitter->is_moving = false;
        emitter->site = 0;
        emit_work(emitter);
        store_at_once(emitter, node);
    }
}

// With no stack left or a poll requested, the method starts in the interpreter, which sees to both.
// One that calls no other can neither go deep nor run for long without a poll of its own.
static void emit_prologue(struct x86_emitter *emitter) {
    const struct jit_graph *graph = emitter->backend->graph;
    struct jit_assembly *assembly = emitter->assembly;
    bool makes_calls = false;
    JIT_EACH(block, graph->blocks) {
        JIT_EACH_NODE(node, *block) {
            makes_calls |= node->op == JIT_CALL;
            if ((node->op == JIT_CALL_LEAF || node->op == JIT_CALL_PURE) && node->takes_array)
                assembly->metadata.first_slot =
                    MAX(assembly->metadata.first_slot, node->input_count);
        }
    }
    // With the return address, the frame is a multiple of 16 bytes.
    assembly->frame_bytes =
        ((assembly->metadata.first_slot + emitter->backend->slot_count) | 1) * sizeof(uint64_t);
    if (makes_calls && graph->entry_cell == 0) {
        EMIT(CMP, x86_r64(X86_RSP), x86_embedder_word(JIT_WORD_STACK_LIMIT));
        x86_jump(&emitter->assembler, X86_BELOW, x86_stub(emitter, X86_STUB_INTERPRETER));
        EMIT(CMP, x86_mutator(1, offsetof(struct gc_mutator, poll)), x86_immediate(0));
        x86_jump(&emitter->assembler, X86_NOT_EQUAL, x86_stub(emitter, X86_STUB_INTERPRETER));
    }
    EMIT(SUB, x86_r64(X86_RSP), x86_immediate(assembly->frame_bytes));
}

static void emit_blocks(struct x86_emitter *emitter, uint32_t first, uint32_t end) {
    struct jit_block *const *layout = emitter->backend->layout.items;
    for (uint32_t index = first, next; index < end; index = next) {
        for (next = index + 1; next < end && x86_is_skipped(emitter, layout[next]);)
            next++;
        emitter->following = next < end ? layout[next] : NULL;
        if (!x86_is_skipped(emitter, layout[index]))
            emit_block(emitter, layout[index]);
    }
}

static void emit_stub_jumps(struct x86_emitter *emitter) {
    x86_switch(&emitter->assembler, X86_SLOW_PATHS);
    for (enum x86_stub stub = 0; stub < X86_STUB_COUNT; stub++) {
        if (!emitter->stubs[stub])
            continue;
        x86_bind(&emitter->assembler, emitter->stubs[stub]);
        EMIT(JMP, x86_constant(&emitter->assembler, 8, (uintptr_t)x86_stub_addresses[stub]));
    }
}

static void finish(struct x86_emitter *emitter) {
    struct jit_assembly *assembly = emitter->assembly;
    assembly->bytes = x86_finish(&emitter->assembler, &assembly->size);
    assembly->hot_end = emitter->assembler.section_starts[X86_COLD];
    assembly->instructions_end = emitter->assembler.section_starts[X86_DATA];
    const uint32_t *offsets = emitter->assembler.offsets.items;
    JIT_EACH(label, assembly->returns)
        *label = offsets[*label];
    JIT_EACH(fault, assembly->faults)
        *fault = (struct jit_fault){offsets[fault->instruction], offsets[fault->site]};
}

void jit_emit(struct jit_backend *backend, struct jit_assembly *assembly) {
    struct jit_graph *graph = backend->graph;
    *assembly = (struct jit_assembly){.metadata = {.backend = backend}};
    struct x86_emitter emitter = {.assembler = {.arena = &graph->arena},
                                  .backend = backend,
                                  .assembly = assembly,
                                  .collector = gc_describe(),
                                  .labels = JIT_NEW(&graph->arena, x86_label, graph->blocks.count)};
    // Label zero stands for none.
    x86_here(&emitter.assembler);
    for (uint32_t index = 0; index < graph->blocks.count; index++)
        emitter.labels[index] = x86_label_new(&emitter.assembler);
    x86_switch(&emitter.assembler, X86_DATA);
    x86_align(&emitter.assembler, _Alignof(struct jit_site));

    x86_switch(&emitter.assembler, X86_HOT);
    emit_prologue(&emitter);
    emit_blocks(&emitter, 0, backend->hot_count);
    x86_switch(&emitter.assembler, X86_COLD);
    emit_blocks(&emitter, backend->hot_count, backend->layout.count);
    emit_stub_jumps(&emitter);
    finish(&emitter);
}

void jit_disassemble(FILE *out, const uint8_t *code, uint32_t size) {
    ZydisDisassembledInstruction instruction;
    for (const uint8_t *at = code; at < code + size; at += instruction.info.length) {
        if (ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, (uintptr_t)at, at,
                                              code + size - at, &instruction)))
            return;
        fprintf(out, "  %p  %s\n", (const void *)at, instruction.text);
    }
}
