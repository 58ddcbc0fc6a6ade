#include "classfile/bytecode.h"

#include "classfile/descriptor.h"

enum format {
    NONE,
    IMPLIED_LOAD,
    IMPLIED_STORE,
    BYTE,
    SHORT,
    LOCAL,
    INCREMENT,
    SMALL_INDEX,
    INDEX,
    DIMENSIONS,
    LONG_INVOKE,
    JUMP,
    FAR_JUMP,
    TABLE,
    LOOKUP,
};

static const struct {
    char name[16];
    enum format format;
    const char *effect;
} opcodes[] = {
#define DESCRIBE(name, format, effect) {#name, format, effect},
    BYTECODE_LIST(DESCRIBE)};

static const uint8_t operand_bytes[LOOKUP + 1] = {
    [BYTE] = 1,  [SHORT] = 2,      [LOCAL] = 1,       [INCREMENT] = 2, [SMALL_INDEX] = 1,
    [INDEX] = 2, [DIMENSIONS] = 3, [LONG_INVOKE] = 4, [JUMP] = 2,      [FAR_JUMP] = 4,
};

static int32_t read_32(const uint8_t *bytes) {
    return (int32_t)classfile_u4(bytes);
}

static bool decode_wide(const struct classfile_code *code, struct bytecode *out) {
    const uint8_t *bytes = code->bytes + out->bci;
    if (out->bci + 1 >= code->length || bytes[1] >= BC_COUNT)
        return false;
    out->opcode = bytes[1];
    enum format format = opcodes[out->opcode].format;
    out->next = out->bci + 2 + 2 * operand_bytes[format];
    if ((format != LOCAL && format != INCREMENT) || out->next > code->length)
        return false;
    out->index = classfile_u2(bytes + 2);
    if (format == INCREMENT)
        out->value = (int16_t)classfile_u2(bytes + 4);
    return true;
}

static bool decode_switch(const struct classfile_code *code, struct bytecode *out) {
    bool is_table = out->opcode == BC_TABLESWITCH;
    uint32_t header = (out->bci + 4) & ~3U, cases = header + (is_table ? 12 : 8);
    if (cases > code->length)
        return false;
    const uint8_t *bytes = code->bytes + header;
    int64_t count = read_32(bytes + 4);
    if (is_table) {
        out->value = (int32_t)count;
        count = read_32(bytes + 8) - count + 1;
    }
    int64_t end = cases + count * (is_table ? 4 : 8);
    if (count < is_table || end > code->length)
        return false;
    out->target = (int64_t)out->bci + read_32(bytes);
    out->case_count = (uint32_t)count;
    out->cases = code->bytes + cases;
    out->next = (uint32_t)end;
    return true;
}

static void decode_implied(struct bytecode *out, unsigned first_short, unsigned first_plain) {
    out->index = (out->opcode - first_short) % 4;
    out->opcode = first_plain + (out->opcode - first_short) / 4;
}

bool bytecode_decode(const struct classfile_code *code, uint32_t bci, struct bytecode *out) {
    if (bci >= code->length || code->bytes[bci] >= BC_COUNT)
        return false;
    const uint8_t *operands = code->bytes + bci + 1;
    enum format format = opcodes[code->bytes[bci]].format;
    *out = (struct bytecode){
        .opcode = code->bytes[bci], .bci = bci, .next = bci + 1 + operand_bytes[format]};
    if (out->next > code->length)
        return false;
    switch (format) {
    case NONE:
        return out->opcode != BC_WIDE || decode_wide(code, out);
    case IMPLIED_LOAD:
        decode_implied(out, BC_ILOAD_0, BC_ILOAD);
        break;
    case IMPLIED_STORE:
        decode_implied(out, BC_ISTORE_0, BC_ISTORE);
        break;
    case BYTE:
        out->value = (int8_t)operands[0];
        break;
    case SHORT:
        out->value = (int16_t)classfile_u2(operands);
        break;
    case INCREMENT:
        out->index = operands[0];
        out->value = (int8_t)operands[1];
        break;
    case LOCAL:
    case SMALL_INDEX:
        out->index = operands[0];
        break;
    case INDEX:
        out->index = classfile_u2(operands);
        if (out->opcode == BC_LDC_W)
            out->opcode = BC_LDC;
        break;
    case DIMENSIONS:
    case LONG_INVOKE:
        out->index = classfile_u2(operands);
        out->value = format == DIMENSIONS ? operands[2] : classfile_u2(operands + 2);
        break;
    case JUMP:
        out->target = (int64_t)bci + (int16_t)classfile_u2(operands);
        break;
    case FAR_JUMP:
        out->target = (int64_t)bci + read_32(operands);
        out->opcode = out->opcode == BC_GOTO_W ? BC_GOTO : BC_JSR;
        break;
    case TABLE:
    case LOOKUP:
        return decode_switch(code, out);
    }
    return true;
}

struct bytecode_case bytecode_case_at(const struct bytecode *instruction, uint32_t index) {
    int64_t bci = instruction->bci;
    if (instruction->opcode == BC_TABLESWITCH)
        return (struct bytecode_case){instruction->value + (int32_t)index,
                                      bci + read_32(instruction->cases + 4 * index)};
    const uint8_t *pair = instruction->cases + 8 * index;
    return (struct bytecode_case){read_32(pair), bci + read_32(pair + 4)};
}

uint32_t bytecode_target_count(const struct bytecode *instruction) {
    return bytecode_jumps(instruction->opcode) + instruction->case_count;
}

int64_t bytecode_target_at(const struct bytecode *instruction, uint32_t index) {
    return index == 0 ? instruction->target : bytecode_case_at(instruction, index - 1).target;
}

unsigned bytecode_local_slots(enum bytecode_opcode opcode) {
    if (opcodes[opcode].format != LOCAL)
        return opcode == BC_IINC;
    const char *effect = opcodes[opcode].effect;
    return descriptor_slots(effect[*effect == ':']);
}

const char *bytecode_array_type(unsigned type) {
    static const char *const arrays[] = {[4] = "[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    return type < sizeof arrays / sizeof *arrays ? arrays[type] : NULL;
}

const char *bytecode_effect(enum bytecode_opcode opcode) {
    return opcodes[opcode].effect;
}

const char *bytecode_name(enum bytecode_opcode opcode) {
    return opcodes[opcode].name;
}

bool bytecode_jumps(enum bytecode_opcode opcode) {
    return opcodes[opcode].format >= JUMP;
}

bool bytecode_falls_through(enum bytecode_opcode opcode) {
    return (opcode < BC_GOTO || opcode > BC_RETURN) && opcode != BC_ATHROW;
}

static char constant_kind(const struct constant_pool *pool, uint16_t index) {
    uint8_t tag = pool->tags[index];
    if (tag == CONSTANT_DYNAMIC)
        return descriptor_kind(constant_descriptor(pool, index));
    return tag <= CONSTANT_DOUBLE ? "IFJD"[tag - CONSTANT_INTEGER] : 'L';
}

static struct bytecode_stack_change member_change(enum bytecode_opcode opcode, const char *type) {
    unsigned popped = opcode != BC_GETSTATIC && opcode != BC_PUTSTATIC &&
                      opcode != BC_INVOKESTATIC && opcode != BC_INVOKEDYNAMIC;
    if (opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD)
        return (struct bytecode_stack_change){popped + descriptor_slots(*type), 'V'};
    if (*type != '(')
        return (struct bytecode_stack_change){popped, descriptor_kind(type)};
    for (type++; *type != ')'; type = descriptor_skip(type))
        popped += descriptor_slots(*type);
    return (struct bytecode_stack_change){popped, descriptor_kind(type + 1)};
}

struct bytecode_stack_change bytecode_stack_change(const struct bytecode *instruction,
                                                   const struct constant_pool *pool) {
    const char *effect = opcodes[instruction->opcode].effect;
    if (effect) {
        unsigned popped = 0;
        while (*effect != ':')
            popped += descriptor_slots(*effect++);
        return (struct bytecode_stack_change){popped, effect[1] ? effect[1] : 'V'};
    }
    switch (instruction->opcode) {
    case BC_POP ... BC_POP2:
        return (struct bytecode_stack_change){1 + instruction->opcode - BC_POP, 'V'};
    case BC_LDC:
    case BC_LDC2_W:
        return (struct bytecode_stack_change){0, constant_kind(pool, instruction->index)};
    case BC_JSR:
        return (struct bytecode_stack_change){0, 'I'};
    case BC_MULTIANEWARRAY:
        return (struct bytecode_stack_change){instruction->value, 'L'};
    default:
        return member_change(instruction->opcode, constant_descriptor(pool, instruction->index));
    }
}
