// From a finished graph to places for its values: registers, and slots in the frame. Nothing here
// knows the machine, but through target.h.
#ifndef VM_COMPILER_BACKEND_BACKEND_H
#define VM_COMPILER_BACKEND_BACKEND_H

#include "compiler/backend/target.h"

// Where a value is at some moment: the number of a register, or one of these.
typedef int8_t jit_place;
enum { JIT_IN_SLOT = -1, JIT_IS_REMADE = -2 };

struct jit_move {
    const struct jit_node *value;
    jit_place from, to;
    // Of a move on an edge: the phi that gets the value, or the value itself.
    const struct jit_node *target;
};
typedef JIT_LIST(struct jit_move) jit_move_list;

// A reference that is live at a safepoint. It may be both in a register and in its slot.
struct jit_root {
    const struct jit_node *value;
    jit_place place;
    bool is_in_slot;
};

// What the back end knows about a node.
struct jit_info {
    // Nodes are numbered in steps of two. A node reads its inputs at its own number, and needs its
    // state until one more.
    uint32_t position;
    // Where it is an input, in order.
    JIT_LIST(struct jit_use {
        uint32_t position;
        float frequency;
    })
    uses;

    // The allocation of registers: what comes before the node, one after the other, and where it
    // then finds everything.
    jit_move_list moves;
    jit_place output, temporaries[JIT_MAX_TEMPORARIES], *inputs, *state;
    JIT_LIST(struct jit_root) roots;
    jit_registers live_registers;

    // If it ever leaves the registers. It is stored where it leaves them, or once and for all.
    bool needs_slot, is_stored_at_once;
    float cost_of_stores;
    uint32_t slot;

    // While registers are allocated.
    jit_place place, preferred;
    bool is_in_slot;
    uint32_t last_use, next_use;
    const struct jit_node *phi;
    // While liveness is found: the blocks that need it.
    jit_block_list users;
    // While code is emitted: its place among the constants, plus one.
    uint32_t constant;
};

// What the registers hold. A live value that is in none is in its slot.
struct jit_register_file {
    const struct jit_node *holders[JIT_REGISTER_COUNT];
    // Those whose values are not in their slots too.
    jit_registers unsaved;
};

struct jit_block_info {
    uint32_t start, end;
    // Without its own phis.
    jit_node_list live_in;
    struct jit_register_file entry, exit;
    // On the way to its only successor; they happen all at once.
    jit_move_list moves;
};

struct jit_backend {
    struct jit_graph *graph;
    // By id. Those of nodes that are no longer there are null.
    struct jit_info **nodes;
    struct jit_block_info *blocks;
    uint32_t slot_count;
    // The order in which the blocks are emitted. The first `hot_count` are those that run often.
    jit_block_list layout;
    uint32_t hot_count;
};

static inline struct jit_info *jit_info_of(const struct jit_backend *backend,
                                           const struct jit_node *node) {
    return backend->nodes[node->id];
}

static inline struct jit_block_info *jit_block_info_of(const struct jit_backend *backend,
                                                       const struct jit_block *block) {
    return &backend->blocks[block->index];
}

// A constant is made again wherever it is needed, and a virtual object is nowhere.
static inline bool jit_is_remade(const struct jit_node *node) {
    return !node->block;
}

// liveness.c: numbers the nodes, and finds their uses and what is live into each block.
void jit_find_liveness(struct jit_backend *backend);
// Visits what is live at the end of a block, the inputs of its successor's phis included.
void jit_visit_live_out(const struct jit_backend *backend, const struct jit_block *block,
                        jit_use_visitor *visit, void *context);
// Sets `last_use` for all that is live somewhere in a block; past its end if it is live out.
void jit_find_last_uses(const struct jit_backend *backend, const struct jit_block *block);

// allocate.c, joins.c and registers.c
void jit_allocate_registers(struct jit_backend *backend);
// slots.c
void jit_assign_slots(struct jit_backend *backend);
// layout.c
void jit_lay_out_blocks(struct jit_backend *backend);

#endif
