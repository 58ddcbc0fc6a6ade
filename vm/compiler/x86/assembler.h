// An assembler on top of Zydis, which encodes single instructions. This adds labels, sections, and
// the choice of the shortest jumps. What it makes can be copied to any address.
#ifndef VM_COMPILER_X86_ASSEMBLER_H
#define VM_COMPILER_X86_ASSEMBLER_H

#include <Zydis/Zydis.h>

#include "compiler/graph/arena.h"

// clang-format off
enum x86_register {
    X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI,
    X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15,
    X86_XMM0, X86_XMM15 = X86_XMM0 + 15, X86_NONE = -1,
};

// In the order of their encodings, in which the lowest bit negates.
enum x86_condition {
    X86_OVERFLOW, X86_NO_OVERFLOW, X86_BELOW, X86_NOT_BELOW, X86_EQUAL, X86_NOT_EQUAL,
    X86_NOT_ABOVE, X86_ABOVE, X86_SIGN, X86_NO_SIGN, X86_PARITY, X86_NO_PARITY,
    X86_LESS, X86_NOT_LESS, X86_NOT_GREATER, X86_GREATER, X86_ALWAYS, X86_NEVER,
};
// clang-format on

// They follow each other in this order.
enum x86_section { X86_HOT, X86_COLD, X86_SLOW_PATHS, X86_DATA, X86_SECTION_COUNT };

typedef uint32_t x86_label;

struct x86_operand {
    enum { X86_IS_REGISTER, X86_IS_IMMEDIATE, X86_IS_MEMORY, X86_IS_AT_LABEL } sort : 8;
    uint8_t bytes, scale;
    // The register itself is `base`.
    int8_t base, index;
    // The immediate, the displacement, or the label.
    int64_t number;
};

// What has no fixed size or contents until the labels have their places.
struct x86_piece {
    enum { X86_LABEL, X86_JUMP, X86_DISTANCE, X86_PADDING } sort : 8;
    uint8_t condition, size;
    // The label; or for padding, the alignment.
    uint32_t target;
    // Among the section's plain bytes.
    uint32_t at;
};

struct x86_assembler {
    struct jit_arena *arena;
    enum x86_section section;
    struct x86_stream {
        JIT_LIST(uint8_t) bytes;
        JIT_LIST(struct x86_piece) pieces;
    } streams[X86_SECTION_COUNT];
    // By label, once it is finished.
    JIT_LIST(uint32_t) offsets;
    JIT_LIST(struct x86_constant {
        uint64_t bits;
        x86_label label;
    })
    constants;
    uint32_t section_starts[X86_SECTION_COUNT];
};

static inline struct x86_operand x86_register(int number, unsigned bytes) {
    return (struct x86_operand){X86_IS_REGISTER, bytes, 0, (int8_t)number, X86_NONE, 0};
}

static inline struct x86_operand x86_r32(int number) {
    return x86_register(number, 4);
}

static inline struct x86_operand x86_r64(int number) {
    return x86_register(number, 8);
}

static inline struct x86_operand x86_immediate(int64_t value) {
    return (struct x86_operand){X86_IS_IMMEDIATE, 0, 0, X86_NONE, X86_NONE, value};
}

// [base + index * scale + displacement]. Either register may be X86_NONE.
static inline struct x86_operand x86_indexed(unsigned bytes, int base, int index, unsigned scale,
                                             int64_t displacement) {
    return (struct x86_operand){X86_IS_MEMORY, bytes,         scale,
                                (int8_t)base,  (int8_t)index, displacement};
}

static inline struct x86_operand x86_memory(unsigned bytes, int base, int64_t displacement) {
    return x86_indexed(bytes, base, X86_NONE, 0, displacement);
}

// A place in the object that a register refers to.
static inline struct x86_operand x86_field(unsigned bytes, int reference, int64_t offset) {
    return x86_indexed(bytes, X86_NONE, reference, 8, offset);
}

// An instruction that has this has no immediate.
static inline struct x86_operand x86_at_label(unsigned bytes, x86_label label) {
    return (struct x86_operand){X86_IS_AT_LABEL, bytes, 0, X86_NONE, X86_NONE, label};
}

// A word among the code's data.
struct x86_operand x86_constant(struct x86_assembler *assembler, unsigned bytes, uint64_t bits);

void x86_emit(struct x86_assembler *assembler, ZydisMnemonic mnemonic, unsigned count,
              const struct x86_operand operands[]);
#define X86_AS(assembler, mnemonic, ...)                                                           \
    x86_emit(assembler, mnemonic,                                                                  \
             sizeof((struct x86_operand[]){__VA_ARGS__}) / sizeof(struct x86_operand),             \
             (struct x86_operand[]){__VA_ARGS__})
#define X86(assembler, name, ...) X86_AS(assembler, ZYDIS_MNEMONIC_##name, __VA_ARGS__)

void x86_bytes(struct x86_assembler *assembler, const void *bytes, size_t count);
#define X86_BYTES(assembler, ...)                                                                  \
    x86_bytes(assembler, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

// Leaves the flags as they are.
void x86_set(struct x86_assembler *assembler, int number, uint64_t bits);

x86_label x86_label_new(struct x86_assembler *assembler);
void x86_bind(struct x86_assembler *assembler, x86_label label);
x86_label x86_here(struct x86_assembler *assembler);
void x86_jump(struct x86_assembler *assembler, enum x86_condition condition, x86_label label);
void x86_call(struct x86_assembler *assembler, x86_label label);
// Four bytes that say how far it is from their end to the label.
void x86_distance(struct x86_assembler *assembler, x86_label label);
void x86_align(struct x86_assembler *assembler, unsigned alignment);

// Returns the section that was the current one.
static inline enum x86_section x86_switch(struct x86_assembler *assembler,
                                          enum x86_section section) {
    const enum x86_section earlier = assembler->section;
    assembler->section = section;
    return earlier;
}

// Puts the sections together. Alignments count from the start of the result.
uint8_t *x86_finish(struct x86_assembler *assembler, uint32_t *size);

#endif
