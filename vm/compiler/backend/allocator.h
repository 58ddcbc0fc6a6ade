// What the files of the register allocator share.
#ifndef VM_COMPILER_BACKEND_ALLOCATOR_H
#define VM_COMPILER_BACKEND_ALLOCATOR_H

#include "compiler/backend/backend.h"

struct jit_allocator {
    struct jit_backend *backend;
    const struct jit_block *block;
    uint32_t position;
    // What the registers hold now. Each holder's `place` says the same.
    const struct jit_node *holders[JIT_REGISTER_COUNT];
    jit_registers occupied;
    // Where loads and stores go.
    jit_move_list *moves;
};

#define JIT_FAR_AWAY UINT32_MAX

static inline jit_registers jit_bit(jit_place place) {
    return place >= 0 ? (jit_registers)1 << place : 0;
}

static inline jit_place jit_lowest(jit_registers registers) {
    return (jit_place)__builtin_ctz(registers);
}

// ---- registers.c

void jit_occupy(struct jit_allocator *allocator, const struct jit_node *value, jit_place place);
void jit_vacate(struct jit_allocator *allocator, jit_place place);
// Makes sure that the value of a register is in its slot too.
void jit_save(struct jit_allocator *allocator, jit_place place);
void jit_note_store(struct jit_info *info, float frequency);
// How far it is to the next use of a value that is worth a register.
uint32_t jit_distance_to_use(const struct jit_allocator *allocator, const struct jit_node *value);
// A free register among `allowed`, for which another value is put out if need be.
jit_place jit_take_register(struct jit_allocator *allocator, jit_registers allowed,
                            jit_registers preferred);
// The registers that would save a move if the value were made there.
jit_registers jit_preferred_for(const struct jit_allocator *allocator,
                                const struct jit_node *value);

// ---- joins.c

// Decides what the registers hold at the start of the current block, and makes that so.
void jit_enter_block(struct jit_allocator *allocator);
void jit_record_registers(const struct jit_allocator *allocator, struct jit_register_file *file);
// Finds the moves that take the end of a block to the start of its only successor.
void jit_connect(struct jit_backend *backend, const struct jit_block *block);

#endif
