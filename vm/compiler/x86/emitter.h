// What the files that turn nodes into instructions share.
//
// r15 is the mutator. rax and xmm15 hold no value from one node to the next, and serve all of them
// as scratch. An int, a float's bits and a reference have zero in the upper half of an integer
// register. Calls keep no register but r15.
#ifndef VM_COMPILER_X86_EMITTER_H
#define VM_COMPILER_X86_EMITTER_H

#include "compiler/engine/machine.h"
#include "compiler/x86/assembler.h"
#include "compiler/x86/stubs.h"

enum { X86_MUTATOR = X86_R15, X86_SCRATCH = X86_XMM15 };

struct x86_emitter {
    struct x86_assembler assembler;
    const struct jit_backend *backend;
    struct jit_assembly *assembly;
    const struct gc_description *collector;
    // By block.
    x86_label *labels;
    // The block that is emitted after the current one, or null.
    const struct jit_block *following;
    // The jumps to the stubs, which are too far away to call. Zero until one is needed.
    x86_label stubs[X86_STUB_COUNT];

    const struct jit_node *node;
    const struct jit_info *info;
    // Values are being moved, so the node's `live_registers` says nothing.
    bool is_moving;
    // The current node's site, or zero.
    x86_label site;
};

#define EMIT(name, ...) X86(&emitter->assembler, name, __VA_ARGS__)
#define EMIT_AS(mnemonic, ...) X86_AS(&emitter->assembler, mnemonic, __VA_ARGS__)

static inline unsigned x86_bytes_of(char kind) {
    return kind == 'J' || kind == 'D' ? 8 : 4;
}

static inline bool x86_is_small(int64_t number) {
    return number == (int32_t)number;
}

static inline struct x86_operand x86_mutator(unsigned bytes, size_t offset) {
    return x86_memory(bytes, X86_MUTATOR, (int64_t)offset);
}

static inline struct x86_operand x86_embedder_word(unsigned index) {
    return x86_mutator(8, offsetof(struct gc_mutator, embedder_words) + index * sizeof(void *));
}

static inline struct x86_operand x86_output(const struct x86_emitter *emitter) {
    return x86_register(emitter->info->output, x86_bytes_of(emitter->node->kind));
}

// Twice, so that the stack stays aligned.
static inline void x86_push_two(struct x86_emitter *emitter, int number) {
    EMIT(PUSH, x86_r64(number));
    EMIT(PUSH, x86_r64(number));
}

static inline void x86_pop_two(struct x86_emitter *emitter, int number) {
    EMIT(POP, x86_r64(number));
    EMIT(POP, x86_r64(number));
}

// A test may have swallowed the load of its first operand. Its first input is then the load's base.
static inline const struct jit_node *x86_folded_load(const struct jit_node *test) {
    return test->memory;
}

// ---- moves.c

// A register, a slot, an immediate, or a constant among the data.
struct x86_operand x86_operand_of(struct x86_emitter *emitter, const struct jit_node *value,
                                  jit_place place);
struct x86_operand x86_input(struct x86_emitter *emitter, uint32_t input);
struct x86_operand x86_slot_of(const struct x86_emitter *emitter, const struct jit_node *value);
// Between any two operands of one size. It keeps the flags, and may use rax.
void x86_copy(struct x86_emitter *emitter, struct x86_operand to, struct x86_operand from);
// The same from wherever a value is. For a constant object it does not keep the flags.
void x86_fetch(struct x86_emitter *emitter, struct x86_operand to, const struct jit_node *value,
               jit_place from);
bool x86_is_idle_move(const struct x86_emitter *emitter, const struct jit_move *move);
void x86_emit_move(struct x86_emitter *emitter, const struct jit_move *move);
void x86_emit_moves_at_once(struct x86_emitter *emitter, const jit_move_list *moves);

// ---- sites.c

x86_label x86_stub(struct x86_emitter *emitter, enum x86_stub stub);
// The site of the current node, which has a state. `handler` is zero, or where exceptions go.
x86_label x86_site(struct x86_emitter *emitter, x86_label handler);
// Follows a call at once, and leads from its return address to its site.
void x86_mark_return(struct x86_emitter *emitter, x86_label handler);
// The next instruction is the current node's first access to memory.
void x86_note_access(struct x86_emitter *emitter);
void x86_call_slow_path(struct x86_emitter *emitter);
// Calls function(a, b, c, d, mutator), with the four pushed in that order, and pops them. All
// registers but rax, which gets the result, stay as they are.
void x86_call_gently(struct x86_emitter *emitter, void (*function)(void));

// ---- control.c, arithmetic.c, memory.c, allocation.c, monitors.c and calls.c

x86_label x86_label_of(const struct x86_emitter *emitter, const struct jit_block *block);
bool x86_is_skipped(const struct x86_emitter *emitter, const struct jit_block *block);
void x86_emit_guard(struct x86_emitter *emitter);
void x86_emit_select(struct x86_emitter *emitter);
void x86_emit_block_end(struct x86_emitter *emitter);

void x86_emit_arithmetic(struct x86_emitter *emitter);

// The operand for an access whose base and index are the current node's first inputs. May use rax.
struct x86_operand x86_address(struct x86_emitter *emitter, const struct jit_node *access);
void x86_emit_access(struct x86_emitter *emitter);
void x86_emit_fence(struct x86_emitter *emitter);
void x86_emit_type_query(struct x86_emitter *emitter);
void x86_load_object(struct x86_emitter *emitter, int to, struct jit_object *object);

void x86_emit_allocation(struct x86_emitter *emitter);
void x86_emit_monitor(struct x86_emitter *emitter);
void x86_emit_call(struct x86_emitter *emitter);

// ---- addresses.c

void x86_share_addresses(struct jit_graph *graph);

// ---- barriers.c

// The reference that is being loaded or stored.
struct x86_barrier_site {
    // The LOAD or STORE, which is the current node; or null for a root.
    const struct jit_node *access;
    const struct gc_slot *root;
    // Its register; X86_NONE for a store of null.
    int value;
    // A register that may be overwritten, or X86_NONE.
    int temporary;
};

static inline enum gc_hook x86_hook_of(const struct jit_node *load) {
    return load->access.barrier == JIT_OF_FIELD ? GC_ON_LOAD : GC_ON_WEAK_LOAD;
}

// Whether a load or a store has any barrier of a hook, and whether one wants a temporary register.
bool x86_has_barriers(enum gc_hook hook, const struct jit_node *access);
bool x86_barriers_want_register(enum gc_hook hook, const struct jit_node *access);
void x86_emit_barriers(struct x86_emitter *emitter, enum gc_hook hook,
                       struct x86_barrier_site site);

#endif
