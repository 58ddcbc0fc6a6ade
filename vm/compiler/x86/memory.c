// Loads, stores, atomic updates, and questions about an object's class.
#include "compiler/x86/emitter.h"

enum { LOCK_PREFIX = 0xf0 };

// An address mode has one scale. A reference needs it, so for an element that needs one too, the
// object's address is worked out first. No safepoint comes between the two, so the collector never
// meets that address.
static struct x86_operand address_with(struct x86_emitter *emitter, const struct jit_node *access,
                                       int scratch) {
    const unsigned bytes = 1u << jit_size_shift(access->access.kind),
                   scale = 1u << access->access.shift;
    const int base = emitter->info->inputs[JIT_BASE];
    const int index = access->inputs[JIT_INDEX] ? emitter->info->inputs[JIT_INDEX] : X86_NONE;
    if (access->access.is_absolute)
        return x86_memory(bytes, index, access->access.offset);
    if (access->inputs[JIT_BASE]->kind != 'L')
        return x86_indexed(bytes, base, index, scale, access->access.offset);
    if (scale == 1)
        return x86_indexed(bytes, index, base, GC_ALIGNMENT, access->access.offset);
    EMIT(LEA, x86_r64(scratch), x86_field(8, base, 0));
    return x86_indexed(bytes, scratch, index, scale, access->access.offset);
}

struct x86_operand x86_address(struct x86_emitter *emitter, const struct jit_node *access) {
    return address_with(emitter, access, X86_RAX);
}

static struct x86_barrier_site barrier_site(const struct x86_emitter *emitter, int value) {
    const bool has_temporary = jit_needs_of(emitter->node).temporaries > 0;
    return (struct x86_barrier_site){emitter->node, NULL, value,
                                     has_temporary ? emitter->info->temporaries[0] : X86_NONE};
}

static void emit_load(struct x86_emitter *emitter) {
    const char kind = emitter->node->access.kind;
    const struct x86_operand address = x86_address(emitter, emitter->node),
                             output = x86_output(emitter);
    x86_note_access(emitter);
    if (address.bytes < 4)
        EMIT_AS(kind == 'B' || kind == 'S' ? ZYDIS_MNEMONIC_MOVSX : ZYDIS_MNEMONIC_MOVZX, output,
                address);
    else
        x86_copy(emitter, output, address);
    if (x86_has_barriers(x86_hook_of(emitter->node), emitter->node))
        x86_emit_barriers(emitter, x86_hook_of(emitter->node), barrier_site(emitter, output.base));
}

static struct x86_operand stored_value(const struct x86_emitter *emitter, unsigned bytes) {
    const jit_place place = emitter->info->inputs[JIT_VALUE];
    if (place >= 0)
        return x86_register(place, bytes);
    const int64_t bits = emitter->node->inputs[JIT_VALUE]->bits;
    return x86_immediate(bytes == 1 ? (int8_t)bits : bytes == 2 ? (int16_t)bits : (int32_t)bits);
}

static void emit_store(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    const struct x86_operand value = stored_value(emitter, 1u << jit_size_shift(node->access.kind));
    if (x86_has_barriers(GC_BEFORE_STORE, node))
        x86_emit_barriers(emitter, GC_BEFORE_STORE, barrier_site(emitter, value.base));
    const struct x86_operand address = x86_address(emitter, node);
    x86_note_access(emitter);
    x86_copy(emitter, address, value);
    if (x86_has_barriers(GC_AFTER_STORE, node))
        x86_emit_barriers(emitter, GC_AFTER_STORE, barrier_site(emitter, value.base));
}

// Of an int or a long. A reference is updated by the collector's own function.
static void emit_update(struct x86_emitter *emitter) {
    const struct jit_node *node = emitter->node;
    const struct x86_operand address = address_with(emitter, node, emitter->info->temporaries[0]);
    const struct x86_operand output = x86_output(emitter), value = x86_input(emitter, JIT_VALUE);
    const struct x86_operand old = x86_register(X86_RAX, output.bytes);
    EMIT(MOV, old, node->op == JIT_COMPARE_EXCHANGE ? x86_input(emitter, JIT_EXPECTED) : value);
    x86_note_access(emitter);
    X86_BYTES(&emitter->assembler, LOCK_PREFIX);
    if (node->op == JIT_COMPARE_EXCHANGE)
        EMIT(CMPXCHG, address, value);
    else
        EMIT_AS(node->op == JIT_EXCHANGE ? ZYDIS_MNEMONIC_XCHG : ZYDIS_MNEMONIC_XADD, address, old);
    EMIT(MOV, output, old);
}

// Any locked instruction is a fence, and quicker than mfence.
void x86_emit_fence(struct x86_emitter *emitter) {
    enum { AWAY_FROM_THE_FRAME = -64 };
    X86_BYTES(&emitter->assembler, LOCK_PREFIX);
    EMIT(ADD, x86_memory(4, X86_RSP, AWAY_FROM_THE_FRAME), x86_immediate(0));
}

static void emit_element(struct x86_emitter *emitter) {
    struct x86_operand address = x86_address(emitter, emitter->node);
    address.bytes = 8;
    EMIT(LEA, x86_output(emitter), address);
}

// The processor keeps loads in order by itself, so ORDER is no instruction.
void x86_emit_access(struct x86_emitter *emitter) {
    const enum jit_op op = emitter->node->op;
    if (op == JIT_LOAD)
        emit_load(emitter);
    else if (op == JIT_STORE)
        emit_store(emitter);
    else if (op == JIT_ELEMENT)
        emit_element(emitter);
    else if (op == JIT_FENCE)
        x86_emit_fence(emitter);
    else if (op != JIT_ORDER)
        emit_update(emitter);
}

// Barriers need rax, so a value that is to end there borrows another register meanwhile.
void x86_load_object(struct x86_emitter *emitter, int to, struct jit_object *object) {
    const enum gc_hook hook = object->is_weak ? GC_ON_WEAK_LOAD : GC_ON_ROOT_LOAD;
    const bool borrows = to == X86_RAX && emitter->collector->hooks[hook].count > 0;
    const int value = borrows ? X86_RDX : to;
    object->is_used = true;
    if (borrows)
        x86_push_two(emitter, X86_RDX);
    x86_set(&emitter->assembler, value, (uintptr_t)object->root);
    EMIT(MOV, x86_r32(value), x86_memory(4, value, 0));
    x86_emit_barriers(emitter, hook,
                      (struct x86_barrier_site){NULL, object->root, value, X86_NONE});
    if (borrows) {
        EMIT(MOV, x86_r32(X86_RAX), x86_r32(X86_RDX));
        x86_pop_two(emitter, X86_RDX);
    }
}

// ---- Classes

static void emit_type_of(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const struct x86_operand output = x86_output(emitter), object = x86_input(emitter, 0);
    const x86_label done = x86_label_new(assembler);
    if (emitter->node->bits != GC_NO_TYPE) {
        x86_set(assembler, output.base, emitter->node->bits);
        EMIT(TEST, object, object);
        x86_jump(assembler, X86_EQUAL, done);
    }
    x86_note_access(emitter);
    EMIT(MOV, output, x86_field(4, object.base, offsetof(struct gc_header, type_word)));
    EMIT(SHR, output, x86_immediate(GC_TYPE_SHIFT));
    x86_bind(assembler, done);
}

// vm_itable_find, with the first probe in line.
static void emit_find_interface(struct x86_emitter *emitter) {
    _Static_assert(sizeof(struct vm_itable_entry) == 1 << 4, "an entry is found by a shift");
    struct x86_assembler *assembler = &emitter->assembler;
    const int class = emitter->info->inputs[0], entry = emitter->info->output;
    const int wanted = emitter->info->temporaries[0];
    const struct x86_operand found =
        x86_memory(8, entry, offsetof(struct vm_itable_entry, interface));
    const x86_label missed = x86_label_new(assembler);
    x86_set(assembler, wanted, (uintptr_t)emitter->node->class);
    x86_set(assembler, X86_RAX, emitter->node->class->type);
    const x86_label probe = x86_here(assembler);
    EMIT(MOV, x86_r32(entry), x86_memory(4, class, offsetof(struct vm_class, itable_mask)));
    EMIT(AND, x86_r32(entry), x86_r32(X86_RAX));
    EMIT(SHL, x86_r32(entry), x86_immediate(4));
    EMIT(ADD, x86_r64(entry), x86_memory(8, class, offsetof(struct vm_class, itable)));
    EMIT(CMP, found, x86_r64(wanted));
    x86_jump(assembler, X86_NOT_EQUAL, missed);
    const x86_label done = x86_here(assembler);
    const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
    x86_bind(assembler, missed);
    EMIT(INC, x86_r32(X86_RAX));
    EMIT(CMP, found, x86_immediate(0));
    x86_jump(assembler, X86_NOT_EQUAL, probe);
    x86_set(assembler, entry, 0);
    x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
}

static uint32_t is_subtype(const struct vm_class *class, const struct vm_class *super) {
    return vm_is_subtype(class, super);
}

// vm_is_subtype, with all that the display can decide in line.
static void emit_subtype(struct x86_emitter *emitter) {
    struct x86_assembler *assembler = &emitter->assembler;
    const struct x86_operand class = x86_input(emitter, 0), super = x86_input(emitter, 1);
    const x86_label yes = x86_label_new(assembler), slow = x86_label_new(assembler);
    EMIT(CMP, class, super);
    x86_jump(assembler, X86_EQUAL, yes);
    EMIT(MOV, x86_r32(X86_RAX), x86_memory(4, super.base, offsetof(struct vm_class, depth)));
    EMIT(CMP, x86_indexed(8, class.base, X86_RAX, 8, offsetof(struct vm_class, display)), super);
    x86_jump(assembler, X86_NOT_EQUAL, slow);
    x86_bind(assembler, yes);
    x86_set(assembler, emitter->info->output, true);
    const x86_label done = x86_here(assembler);
    const enum x86_section section = x86_switch(assembler, X86_SLOW_PATHS);
    const x86_label search = x86_label_new(assembler), call = x86_label_new(assembler);
    x86_bind(assembler, slow);
    EMIT(CMP, x86_r32(X86_RAX), x86_immediate(VM_DISPLAY_SIZE));
    x86_jump(assembler, X86_EQUAL, search);
    const x86_label no = x86_here(assembler);
    x86_set(assembler, emitter->info->output, false);
    x86_jump(assembler, X86_ALWAYS, done);
    x86_bind(assembler, search);
    EMIT(TEST, x86_memory(2, super.base, offsetof(struct vm_class, access)),
         x86_immediate(ACC_INTERFACE));
    x86_jump(assembler, X86_EQUAL, call);
    // The first probe for an interface nearly always finds either it or an empty entry.
    EMIT(MOV, x86_r32(X86_RAX), x86_memory(4, super.base, offsetof(struct vm_class, type)));
    EMIT(AND, x86_r32(X86_RAX), x86_memory(4, class.base, offsetof(struct vm_class, itable_mask)));
    EMIT(SHL, x86_r32(X86_RAX), x86_immediate(4));
    EMIT(ADD, x86_r64(X86_RAX), x86_memory(8, class.base, offsetof(struct vm_class, itable)));
    const struct x86_operand found =
        x86_memory(8, X86_RAX, offsetof(struct vm_itable_entry, interface));
    EMIT(CMP, found, super);
    x86_jump(assembler, X86_EQUAL, yes);
    EMIT(CMP, found, x86_immediate(0));
    x86_jump(assembler, X86_EQUAL, no);
    x86_bind(assembler, call);
    EMIT(PUSH, class);
    EMIT(PUSH, super);
    x86_push_two(emitter, X86_RAX);
    x86_call_gently(emitter, (void (*)(void))is_subtype);
    EMIT(MOV, x86_output(emitter), x86_r32(X86_RAX));
    x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
}

void x86_emit_type_query(struct x86_emitter *emitter) {
    if (emitter->node->op == JIT_TYPE_OF)
        emit_type_of(emitter);
    else if (emitter->node->op == JIT_FIND_INTERFACE)
        emit_find_interface(emitter);
    else
        emit_subtype(emitter);
}
