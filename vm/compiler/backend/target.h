// What the back end asks about the machine; x86/ implements this header.
#ifndef VM_COMPILER_BACKEND_TARGET_H
#define VM_COMPILER_BACKEND_TARGET_H

#include "compiler/graph/graph.h"

enum { JIT_REGISTER_COUNT = 32, JIT_MAX_TEMPORARIES = 2 };

// A bit for each register.
typedef uint32_t jit_registers;

// Those that can hold values of a kind.
jit_registers jit_registers_for(char kind);
// Where an argument of a call of Java arrives; negative if that is not a register.
int jit_argument_register(unsigned number);

// What the code for a node needs besides its inputs.
struct jit_needs {
    // Integer registers that it may overwrite at any time.
    unsigned temporaries;
    // Registers that lose their values. Its inputs may be in them only if it is a call.
    jit_registers destroyed;
    // It reads all its inputs first, from wherever they are.
    bool is_call;
    // It writes its result before it is done with its inputs.
    bool writes_early;
};

struct jit_needs jit_needs_of(const struct jit_node *node);
// Whether an input can stay out of the registers: a constant as part of the instruction, or any
// other value in its slot.
bool jit_accepts(const struct jit_node *node, uint32_t input);

// Rewrites the graph for the instructions that the machine has.
void jit_select_instructions(struct jit_graph *graph);

#endif
