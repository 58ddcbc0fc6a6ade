// gc_try_allocate in line, for the one kind of allocation that the collector has. The memory that
// either kind gives is zero already.
#include "compiler/x86/emitter.h"

// Beyond this a size is worked out at run time, in 64 bits.
enum { LONGEST_FIXED_ARRAY = 1 << 20 };

// Zero if it is not known.
static uint32_t size_of(const struct jit_node *node) {
    if (node->op == JIT_NEW)
        return node->class->size;
    const struct jit_node *length = node->inputs[0];
    return length->op == JIT_CONSTANT && (uint64_t)length->bits <= LONGEST_FIXED_ARRAY
               ? gc_array_size(node->class->size, length->bits)
               : 0;
}

static void compute_size(struct x86_emitter *emitter, int to) {
    const uint32_t element = emitter->node->class->size;
    struct x86_operand length = x86_input(emitter, 0);
    if (length.sort != X86_IS_REGISTER) {
        EMIT(MOV, x86_r32(to), length);
        length = x86_r32(to);
    }
    EMIT(LEA, x86_r64(to),
         x86_indexed(8, X86_NONE, length.base, element,
                     (int64_t)gc_elements_offset(element) + GC_ALIGNMENT - 1));
    EMIT(AND, x86_r64(to), x86_immediate(-GC_ALIGNMENT));
}

// Most times that the limit is reached, the buffer only has to be zeroed further.
static void extend_limit(struct x86_emitter *emitter, x86_label again) {
    EMIT(PUSH, x86_r64(X86_MUTATOR));
    EMIT(PUSH, x86_r64(emitter->info->output));
    x86_push_two(emitter, X86_RAX);
    x86_call_gently(emitter, (void (*)(void))gc_extend_limit);
    EMIT(TEST, x86_register(X86_RAX, 1), x86_register(X86_RAX, 1));
    x86_jump(&emitter->assembler, X86_NOT_EQUAL, again);
}

// Both leave the object's address in rax, or jump to `slow`.
static void take_from_buffer(struct x86_emitter *emitter, x86_label slow) {
    const struct x86_operand cursor = x86_mutator(8, offsetof(struct gc_mutator, cursor));
    const struct x86_operand start = x86_r64(X86_RAX), end = x86_r64(emitter->info->output);
    const uint32_t size = size_of(emitter->node);
    EMIT(MOV, start, cursor);
    if (size) {
        EMIT(LEA, end, x86_memory(8, X86_RAX, size));
    } else {
        compute_size(emitter, end.base);
        EMIT(ADD, end, start);
    }
    EMIT(CMP, end, x86_mutator(8, offsetof(struct gc_mutator, limit)));
    x86_jump(&emitter->assembler, X86_ABOVE, slow);
    EMIT(MOV, cursor, end);
}

static void take_from_cells(struct x86_emitter *emitter, x86_label slow) {
    const int spare = emitter->info->output;
    const uint32_t size = size_of(emitter->node);
    const size_t lists = offsetof(struct gc_mutator, cells);
    struct x86_operand list = x86_mutator(4, lists + size / GC_ALIGNMENT * sizeof(gc_ref));
    if (size > GC_MAX_CELL_SIZE) {
        x86_jump(&emitter->assembler, X86_ALWAYS, slow);
        return;
    }
    if (!size) {
        compute_size(emitter, spare);
        EMIT(CMP, x86_r64(spare), x86_immediate(GC_MAX_CELL_SIZE));
        x86_jump(&emitter->assembler, X86_ABOVE, slow);
        EMIT(SHR, x86_r32(spare), x86_immediate(3));
        list = x86_indexed(4, X86_MUTATOR, spare, sizeof(gc_ref), (int64_t)lists);
    }
    const struct x86_operand link =
        x86_memory(4, X86_RAX, offsetof(struct gc_header, identity_word));
    EMIT(MOV, x86_r32(X86_RAX), list);
    EMIT(SHL, x86_r64(X86_RAX), x86_immediate(3));
    x86_jump(&emitter->assembler, X86_EQUAL, slow);
    EMIT(VMOVD, x86_r32(X86_SCRATCH), link);
    EMIT(VMOVD, list, x86_r32(X86_SCRATCH));
    EMIT(MOV, link, x86_immediate(0));
}

void x86_emit_allocation(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const struct jit_node *node = emitter->node;
    const struct x86_operand output = x86_output(emitter);
    const bool has_buffers = emitter->collector->allocation == GC_ALLOCATE_BUFFERS;
    const x86_label start = x86_here(assembler), slow = x86_label_new(assembler);
    if (has_buffers)
        take_from_buffer(emitter, slow);
    else
        take_from_cells(emitter, slow);
    if (node->op == JIT_NEW_ARRAY)
        EMIT(MOV, x86_memory(4, X86_RAX, GC_LENGTH_OFFSET), x86_input(emitter, 0));
    const struct x86_operand header = x86_memory(4, X86_RAX, offsetof(struct gc_header, type_word));
    const bool has_fixed_type = node->input_count < 2;
    if (has_fixed_type) {
        EMIT(MOV, header, x86_immediate((int32_t)(node->class->type << GC_TYPE_SHIFT)));
    } else {
        EMIT(RORX, output, x86_input(emitter, 1), x86_immediate(32 - GC_TYPE_SHIFT));
        EMIT(MOV, header, output);
    }
    EMIT(RORX, x86_r64(output.base), x86_r64(X86_RAX), x86_immediate(3));
    const x86_label done = x86_here(assembler);

    const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
    x86_bind(assembler, slow);
    if (has_buffers)
        extend_limit(emitter, start);
    if (node->op == JIT_NEW_ARRAY) {
        EMIT(MOV, x86_r32(X86_RAX), x86_input(emitter, 0));
        EMIT(SHL, x86_r64(X86_RAX), x86_immediate(32));
        EMIT(OR, x86_r64(X86_RAX),
             has_fixed_type ? x86_immediate(node->class->type) : x86_r64(emitter->info->inputs[1]));
    } else {
        x86_set(assembler, X86_RAX, node->class->type);
    }
    x86_call_slow_path(emitter);
    EMIT(MOV, output, x86_r32(X86_RAX));
    x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
}
