// The passes over a graph that has been built. Each is a file of its own.
#ifndef VM_COMPILER_PASSES_PASSES_H
#define VM_COMPILER_PASSES_PASSES_H

#include "compiler/graph/add.h"

// optimize.c: runs the rest. `after` sees the graph after each step, and may be null.
void jit_optimize(struct jit_graph *graph, bool replaces_scalars,
                  void (*after)(struct jit_graph *graph, const char *step));

// simplify.c: adds every node again, now that the whole graph is known.
void jit_simplify(struct jit_graph *graph);

// phis.c: sets the type or the range of a phi from its inputs.
void jit_infer_phi(struct jit_node *phi);
// Replaces a phi whose inputs are all one value, or itself. False if it is needed.
bool jit_drop_phi(struct jit_node *phi);
// The same for all, until none is left.
void jit_drop_phis(struct jit_graph *graph);

// dead.c: removes what has no effect and is not used, and counts the uses of the rest.
void jit_remove_dead(struct jit_graph *graph);

// loops.c: finds the loops, puts the blocks of each together, and works out the frequencies.
void jit_find_loops(struct jit_graph *graph);

// escape.c and scalars.c: take apart the objects that never leave the graph. False if there is
// none.
bool jit_replace_scalars(struct jit_graph *graph);

// boxes.c: does without the boxes that are only unboxed. False if there is none; otherwise the
// graph has to be simplified.
bool jit_remove_boxes(struct jit_graph *graph);
// hoist.c: moves what is the same in each round of a loop to the block before it.
void jit_hoist(struct jit_graph *graph);

// carry.c: replaces a load of a field with a phi of the loop, if the loop's own stores say what it
// will find. The block before the loop is the current one, and the load would be safe there.
bool jit_carry_field(struct jit_graph *graph, const struct jit_loop *loop, struct jit_node *load);

// bounds.c: replaces the range checks on a loop's counter with guards before the loop. That block
// is the current one, and `entry` is its LOOP_ENTRY.
void jit_hoist_range_checks(struct jit_graph *graph, const struct jit_loop *loop,
                            const struct jit_node *entry);

// unroll.c: makes small loops do several rounds at a time. The graph has to be simplified after.
void jit_unroll(struct jit_graph *graph);

// selects.c: turns small branches that are hard to predict into conditional moves.
void jit_make_selects(struct jit_graph *graph);

// fresh.c: finds the stores into new objects, which may need no barrier.
void jit_find_fresh_stores(struct jit_graph *graph);

// ---- For the passes over loops

static inline bool jit_is_marked(const struct jit_node *node) {
    return node->is_marked;
}

// Whether the block is passed in every round of the loop that comes round again.
bool jit_is_in_every_round(const struct jit_loop *loop, const struct jit_block *block);
// Adds a guard to the block before a loop. False, with nothing added, if it would be sure to fail.
bool jit_guard_before_loop(struct jit_graph *graph, const struct jit_node *entry,
                           struct jit_condition condition);

#endif
