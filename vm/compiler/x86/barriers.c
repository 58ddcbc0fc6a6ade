// Expands the collector's description of its barriers (gclab/description.h). This comes after
// register allocation, so no pass can move anything between an access and its barriers.
#include "compiler/x86/emitter.h"

struct expansion {
    struct x86_emitter *emitter;
    const struct gc_barrier *barrier;
    struct x86_barrier_site site;
};

static bool applies(const struct gc_barrier *barrier, const struct jit_node *access) {
    if (!access || access->op != JIT_STORE)
        return true;
    return !(barrier->skips_null && access->inputs[JIT_VALUE]->op == JIT_CONSTANT) &&
           !(barrier->skips_new && access->access.is_into_new);
}

static bool wants_register(const struct gc_test *test) {
    return test->kind == GC_TEST_BIT || test->kind == GC_TEST_RANGE;
}

static bool any_barrier(enum gc_hook hook, const struct jit_node *access, bool must_want_register) {
    if (access->access.kind != 'L' || access->access.barrier == JIT_NO_BARRIER ||
        (access->inputs[JIT_BASE]->kind != 'L' && access->access.barrier != JIT_OF_ROOT))
        return false;
    const struct gc_barrier_list *list = &gc_describe()->hooks[hook];
    for (const struct gc_barrier *barrier = list->barriers; barrier < list->barriers + list->count;
         barrier++)
        for (unsigned i = 0; i < GC_MAX_TESTS && applies(barrier, access); i++)
            if (!must_want_register || wants_register(&barrier->tests[i]))
                return true;
    return false;
}

bool x86_has_barriers(enum gc_hook hook, const struct jit_node *access) {
    return any_barrier(hook, access, false);
}

bool x86_barriers_want_register(enum gc_hook hook, const struct jit_node *access) {
    return any_barrier(hook, access, true);
}

// ---- Operands

// The register with an operand that is a reference. It is rax if that had to be loaded.
static int reference_of(const struct expansion *expansion, enum gc_operand operand) {
    struct x86_emitter *emitter = expansion->emitter;
    if (operand == GC_VALUE && expansion->site.value != X86_NONE)
        return expansion->site.value;
    if (operand == GC_OBJECT && expansion->site.access &&
        expansion->site.access->inputs[JIT_BASE]->kind == 'L')
        return emitter->info->inputs[JIT_BASE];
    if (operand == GC_OLD_VALUE)
        EMIT(MOV, x86_r32(X86_RAX), x86_address(emitter, expansion->site.access));
    else
        x86_set(&emitter->assembler, X86_RAX, GC_NULL);
    return X86_RAX;
}

static bool is_element(const struct jit_node *access) {
    return access->inputs[JIT_INDEX] && !access->access.is_absolute &&
           access->access.shift == jit_size_shift('L') && access->inputs[JIT_BASE]->kind == 'L';
}

// rax = the operand's address >> shift
static void shift_into_rax(const struct expansion *expansion, enum gc_operand operand,
                           unsigned shift) {
    enum { REFERENCE_SHIFT = 3, SLOT_SHIFT = 2 };
    struct x86_emitter *emitter = expansion->emitter;
    const struct x86_operand rax = x86_r64(X86_RAX);
    if (operand == GC_SLOT && !expansion->site.access) {
        x86_set(&emitter->assembler, X86_RAX, (uintptr_t)expansion->site.root);
    } else if (operand == GC_SLOT && shift >= SLOT_SHIFT && is_element(expansion->site.access)) {
        // In units of an element, the whole address fits one instruction.
        const jit_place *inputs = emitter->info->inputs;
        EMIT(LEA, rax,
             x86_indexed(8, inputs[JIT_INDEX], inputs[JIT_BASE], GC_ALIGNMENT >> SLOT_SHIFT,
                         expansion->site.access->access.offset >> SLOT_SHIFT));
        shift -= SLOT_SHIFT;
    } else if (operand == GC_SLOT) {
        struct x86_operand slot = x86_address(emitter, expansion->site.access);
        slot.bytes = 8;
        EMIT(LEA, rax, slot);
    } else if (shift < REFERENCE_SHIFT) {
        EMIT(LEA, rax, x86_field(8, reference_of(expansion, operand), 0));
    } else {
        x86_copy(emitter, x86_r32(X86_RAX), x86_r32(reference_of(expansion, operand)));
        shift -= REFERENCE_SHIFT;
    }
    if (shift > 0)
        EMIT(SHR, rax, x86_immediate(shift));
}

// The byte of a table whose index is in rax.
static struct x86_operand table_entry(struct x86_emitter *emitter, const void *table) {
    if (x86_is_small((intptr_t)table))
        return x86_memory(1, X86_RAX, (intptr_t)table);
    EMIT(ADD, x86_r64(X86_RAX), x86_constant(&emitter->assembler, 8, (uintptr_t)table));
    return x86_memory(1, X86_RAX, 0);
}

// ---- Tests. Each returns the condition under which it holds.

static enum x86_condition test_with_register(const struct expansion *expansion,
                                             const struct gc_test *test) {
    struct x86_emitter *emitter = expansion->emitter;
    const bool borrows = expansion->site.temporary == X86_NONE;
    const int spare = !borrows                           ? expansion->site.temporary
                      : expansion->site.value == X86_RCX ? X86_RDX
                                                         : X86_RCX;
    shift_into_rax(expansion, test->operand, test->kind == GC_TEST_BIT ? test->shift : 3);
    if (borrows)
        EMIT(PUSH, x86_r64(spare));
    if (test->kind == GC_TEST_BIT) {
        EMIT(MOV, x86_r32(spare), x86_r32(X86_RAX));
        EMIT(AND, x86_r32(spare), x86_immediate(7));
        EMIT(SHR, x86_r64(X86_RAX), x86_immediate(3));
        EMIT(MOVZX, x86_r32(X86_RAX), table_entry(emitter, test->table));
        EMIT(BT, x86_r32(X86_RAX), x86_r32(spare));
    } else {
        x86_set(&emitter->assembler, spare, (uintptr_t)test->bounds);
        EMIT(SUB, x86_r32(X86_RAX), x86_memory(4, spare, offsetof(struct gc_bounds, first)));
        EMIT(CMP, x86_r32(X86_RAX), x86_memory(4, spare, offsetof(struct gc_bounds, words)));
    }
    if (borrows)
        EMIT(POP, x86_r64(spare));
    return X86_BELOW;
}

static enum x86_condition test_same_region(const struct expansion *expansion,
                                           const struct gc_test *test) {
    struct x86_emitter *emitter = expansion->emitter;
    shift_into_rax(expansion, test->operand, 3);
    if (expansion->site.value != X86_NONE)
        EMIT(XOR, x86_r32(X86_RAX), x86_r32(expansion->site.value));
    if (test->shift > 3)
        EMIT(SHR, x86_r64(X86_RAX), x86_immediate(test->shift - 3));
    else
        EMIT(TEST, x86_r32(X86_RAX), x86_r32(X86_RAX));
    return X86_EQUAL;
}

static enum x86_condition emit_test(const struct expansion *expansion, const struct gc_test *test) {
    struct x86_emitter *emitter = expansion->emitter;
    const struct x86_operand mask = x86_immediate((int32_t)test->mask);
    switch (test->kind) {
    case GC_TEST_FLAG:
        EMIT(TEST, x86_mutator(4, offsetof(struct gc_mutator, barrier_flags)), mask);
        return X86_NOT_EQUAL;
    case GC_TEST_NULL: {
        if (test->operand == GC_SLOT)
            return X86_NEVER;
        const struct x86_operand reference = x86_r32(reference_of(expansion, test->operand));
        EMIT(TEST, reference, reference);
        return X86_EQUAL;
    }
    case GC_TEST_HEADER:
        EMIT(TEST,
             x86_field(4, reference_of(expansion, test->operand),
                       offsetof(struct gc_header, type_word)),
             mask);
        return X86_NOT_EQUAL;
    case GC_TEST_BYTE:
        shift_into_rax(expansion, test->operand, test->shift);
        EMIT(TEST, table_entry(emitter, test->table), x86_immediate((int8_t)test->mask));
        return X86_NOT_EQUAL;
    case GC_TEST_SAME_REGION:
        return test_same_region(expansion, test);
    default:
        return test_with_register(expansion, test);
    }
}

// ---- Actions

static gc_ref act(const struct gc_barrier *barrier, gc_ref object, gc_ref value,
                  struct gc_slot *slot, struct gc_mutator *mutator) {
    return gc_barrier_act(barrier, mutator, object, slot, value);
}

static void call_collector(const struct expansion *expansion) {
    struct x86_emitter *emitter = expansion->emitter;
    EMIT(PUSH, x86_constant(&emitter->assembler, 8, (uintptr_t)expansion->barrier));
    EMIT(PUSH, x86_r64(reference_of(expansion, GC_OBJECT)));
    EMIT(PUSH, x86_r64(reference_of(expansion, GC_VALUE)));
    shift_into_rax(expansion, GC_SLOT, 0);
    EMIT(PUSH, x86_r64(X86_RAX));
    x86_call_gently(emitter, (void (*)(void))act);
    if (expansion->barrier->hook >= GC_ON_LOAD)
        EMIT(MOV, x86_r32(expansion->site.value), x86_r32(X86_RAX));
}

// Goes to `done` unless the buffer is full.
static void append(const struct expansion *expansion, x86_label done) {
    struct x86_emitter *emitter = expansion->emitter;
    const size_t buffer = expansion->barrier->buffer_offset;
    const struct x86_operand count =
        x86_mutator(8, buffer + offsetof(struct gc_barrier_buffer, count));
    const x86_label is_full = x86_label_new(&emitter->assembler);
    EMIT(CMP, count, x86_immediate(GC_BUFFER_ENTRIES));
    x86_jump(&emitter->assembler, X86_NOT_BELOW, is_full);
    shift_into_rax(expansion, expansion->barrier->operand, 0);
    EMIT(PUSH, x86_r64(X86_RCX));
    EMIT(MOV, x86_r64(X86_RCX), count);
    EMIT(MOV,
         x86_indexed(8, X86_MUTATOR, X86_RCX, 8,
                     buffer + offsetof(struct gc_barrier_buffer, entries)),
         x86_r64(X86_RAX));
    EMIT(INC, count);
    EMIT(POP, x86_r64(X86_RCX));
    x86_jump(&emitter->assembler, X86_ALWAYS, done);
    x86_bind(&emitter->assembler, is_full);
}

static void emit_action(const struct expansion *expansion, x86_label done) {
    struct x86_emitter *emitter = expansion->emitter;
    const struct gc_barrier *barrier = expansion->barrier;
    if (barrier->action == GC_SET_BYTE) {
        shift_into_rax(expansion, barrier->operand, barrier->shift);
        EMIT(MOV, table_entry(emitter, barrier->table), x86_immediate((int8_t)barrier->byte));
        return;
    }
    if (barrier->action == GC_APPEND)
        append(expansion, done);
    call_collector(expansion);
}

// All that follows a test which seldom passes is put out of the way: a flag that is off for now, or
// the last test before an action that is more than one store.
static bool seldom_passes(const struct expansion *expansion, unsigned index) {
    const struct gc_barrier *barrier = expansion->barrier;
    const struct gc_test *test = &barrier->tests[index];
    const uint32_t flags = expansion->emitter->backend->graph->barrier_flags;
    if (test->kind == GC_TEST_FLAG && !!(flags & test->mask) == test->negated)
        return true;
    const bool is_last = index + 1 == GC_MAX_TESTS || barrier->tests[index + 1].kind == GC_NO_TEST;
    return is_last && barrier->action != GC_SET_BYTE;
}

static void expand(const struct expansion *expansion) {
    struct x86_assembler *assembler = &expansion->emitter->assembler;
    const struct gc_test *tests = expansion->barrier->tests;
    const enum x86_section section = assembler->section;
    const x86_label done = x86_label_new(assembler);
    if (expansion->barrier->fence)
        x86_emit_fence(expansion->emitter);
    for (unsigned i = 0; i < GC_MAX_TESTS && tests[i].kind != GC_NO_TEST; i++) {
        const enum x86_condition passes = emit_test(expansion, &tests[i]) ^ tests[i].negated;
        if (assembler->section == section && seldom_passes(expansion, i)) {
            const x86_label rest = x86_label_new(assembler);
            x86_jump(assembler, passes, rest);
            x86_switch(assembler, X86_SLOW_PATHS);
            x86_bind(assembler, rest);
        } else {
            x86_jump(assembler, passes ^ 1, done);
        }
    }
    emit_action(expansion, done);
    if (assembler->section != section)
        x86_jump(assembler, X86_ALWAYS, done);
    x86_switch(assembler, section);
    x86_bind(assembler, done);
}

void x86_emit_barriers(struct x86_emitter *emitter, enum gc_hook hook,
                       struct x86_barrier_site site) {
    const struct gc_barrier_list *list = &emitter->collector->hooks[hook];
    for (const struct gc_barrier *barrier = list->barriers; barrier < list->barriers + list->count;
         barrier++)
        if (applies(barrier, site.access))
            expand(&(struct expansion){emitter, barrier, site});
}
