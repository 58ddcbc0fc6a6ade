// The one decoder of bytecode, for the verifier and the translator.
#ifndef VM_CLASSFILE_BYTECODE_H
#define VM_CLASSFILE_BYTECODE_H

#include <string.h>

#include "classfile/classfile.h"
#include "classfile/opcodes.h"

// Short and wide spellings come out as the plain instruction: iload_1 and wide iload as iload,
// ldc_w as ldc, goto_w as goto, jsr_w as jsr.
struct bytecode {
    enum bytecode_opcode opcode;
    uint32_t bci, next;
    // A local variable or a constant.
    uint16_t index;
    // Of bipush, sipush and iinc; newarray's type; multianewarray's dimensions; the last two bytes
    // of invokeinterface and invokedynamic (count << 8 | zero).
    int32_t value;
    // Where a jump, or a switch by default, goes. It may lie outside the code.
    int64_t target;
    uint32_t case_count;
    const uint8_t *cases;
};

struct bytecode_case {
    int32_t key;
    int64_t target;
};

// False if the opcode is unknown, or the instruction is malformed or runs past the end.
bool bytecode_decode(const struct classfile_code *code, uint32_t bci, struct bytecode *instruction);
struct bytecode_case bytecode_case_at(const struct bytecode *instruction, uint32_t index);
// All the places that it may jump to, which leaves out the next instruction.
uint32_t bytecode_target_count(const struct bytecode *instruction);
int64_t bytecode_target_at(const struct bytecode *instruction, uint32_t index);

// The kinds (IJFDL) that it pops, a colon, and the kind that it pushes: "LI:J" for laload. NULL
// where that depends on a constant or on the stack.
const char *bytecode_effect(enum bytecode_opcode opcode);
// In capitals.
const char *bytecode_name(enum bytecode_opcode opcode);

// How many local variables it uses, from `index` on.
unsigned bytecode_local_slots(enum bytecode_opcode opcode);
// The descriptor of what newarray makes, or NULL if `type` is not valid.
const char *bytecode_array_type(unsigned type);

// Whether `target` is set.
bool bytecode_jumps(enum bytecode_opcode opcode);
// Whether the next instruction can follow directly; not so after jsr.
bool bytecode_falls_through(enum bytecode_opcode opcode);

// The slots that dup and its kin copy from the top, how many more they put the copy under, and by
// how many the stack grows. Swap is a dup_x1 that leaves the original behind, past the top.
struct bytecode_duplication {
    unsigned count, under, growth;
};

static inline struct bytecode_duplication bytecode_duplication(enum bytecode_opcode opcode) {
    unsigned count = (opcode - BC_DUP) / 3 + 1;
    return opcode == BC_SWAP ? (struct bytecode_duplication){1, 1, 0}
                             : (struct bytecode_duplication){count, (opcode - BC_DUP) % 3, count};
}

// Does that to an array of slots of any size. `top` points just past the topmost.
static inline void bytecode_duplicate(struct bytecode_duplication shape, void *top, size_t size) {
    size_t copied = shape.count * size, moved = copied + shape.under * size;
    char *bottom = (char *)top - moved;
    memmove(bottom + copied, bottom, moved);
    memcpy(bottom, top, copied);
}

// What any instruction but swap, dup and its kin does to the stack, in slots.
struct bytecode_stack_change {
    unsigned popped;
    // A kind, or 'V'. The return address of jsr counts as 'I'.
    char pushed;
};

// The instruction and the constant that it names must be valid.
struct bytecode_stack_change bytecode_stack_change(const struct bytecode *instruction,
                                                   const struct constant_pool *pool);

#endif
