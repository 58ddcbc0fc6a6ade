// Translates the instructions that go on to the next one.
#ifndef VM_TRANSLATE_INSTRUCTION_H
#define VM_TRANSLATE_INSTRUCTION_H

#include "translate/operands.h"

void instruction_translate(struct operands *operands, const struct constant_pool *pool,
                           const struct bytecode *instruction);

// Adds an op that pops and pushes as `effect` says, in the notation of bytecode_effect.
struct ir_op *instruction_add(struct operands *operands, unsigned opcode, const char *effect);

#endif
