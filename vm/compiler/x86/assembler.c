#include "compiler/x86/assembler.h"

#include "runtime/thread.h"

enum { SHORT_JUMP = 2, LONG_JUMP = 5, LONG_BRANCH = 6, DISTANCE = 4 };

static struct x86_stream *stream_of(struct x86_assembler *assembler) {
    return &assembler->streams[assembler->section];
}

static uint8_t *reserve(struct x86_assembler *assembler, size_t count) {
    struct x86_stream *stream = stream_of(assembler);
    while (stream->bytes.count + count > stream->bytes.room)
        stream->bytes.items =
            jit_grow(assembler->arena, stream->bytes.items, &stream->bytes.room, 1);
    return stream->bytes.items + stream->bytes.count;
}

void x86_bytes(struct x86_assembler *assembler, const void *bytes, size_t count) {
    memcpy(reserve(assembler, count), bytes, count);
    stream_of(assembler)->bytes.count += count;
}

static void add_piece(struct x86_assembler *assembler, struct x86_piece piece) {
    piece.at = stream_of(assembler)->bytes.count;
    JIT_PUSH(assembler->arena, stream_of(assembler)->pieces, piece);
}

// ---- Instructions

static ZydisRegister zydis_register(int number, unsigned bytes) {
    if (number == X86_NONE)
        return ZYDIS_REGISTER_NONE;
    if (number >= X86_XMM0)
        return ZYDIS_REGISTER_XMM0 + (number - X86_XMM0);
    // AH, CH, DH and BH come between the first four bytes and the rest.
    if (bytes == 1)
        return ZYDIS_REGISTER_AL + (number < X86_RSP ? number : number + 4);
    return (bytes == 2   ? ZYDIS_REGISTER_AX
            : bytes == 4 ? ZYDIS_REGISTER_EAX
                         : ZYDIS_REGISTER_RAX) +
           number;
}

static void translate(const struct x86_operand *operand, ZydisEncoderOperand *zydis) {
    switch (operand->sort) {
    case X86_IS_REGISTER:
        zydis->type = ZYDIS_OPERAND_TYPE_REGISTER;
        zydis->reg.value = zydis_register(operand->base, operand->bytes);
        break;
    case X86_IS_IMMEDIATE:
        zydis->type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
        zydis->imm.s = operand->number;
        break;
    default:
        zydis->type = ZYDIS_OPERAND_TYPE_MEMORY;
        zydis->mem.size = operand->bytes;
        zydis->mem.base = operand->sort == X86_IS_AT_LABEL ? ZYDIS_REGISTER_RIP
                                                           : zydis_register(operand->base, 8);
        zydis->mem.index = zydis_register(operand->index, 8);
        zydis->mem.scale = operand->index == X86_NONE ? 0 : operand->scale;
        zydis->mem.displacement = operand->sort == X86_IS_AT_LABEL ? 0 : operand->number;
    }
}

void x86_emit(struct x86_assembler *assembler, ZydisMnemonic mnemonic, unsigned count,
              const struct x86_operand operands[]) {
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = mnemonic, .operand_count = count};
    const struct x86_operand *at_label = NULL;
    for (unsigned i = 0; i < count; i++) {
        translate(&operands[i], &request.operands[i]);
        if (operands[i].sort == X86_IS_AT_LABEL)
            at_label = &operands[i];
    }
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, reserve(assembler, length), &length)))
        vm_fatal("the compiler cannot encode %s", ZydisMnemonicGetString(mnemonic));
    // The displacement is the instruction's end.
    stream_of(assembler)->bytes.count += at_label ? length - DISTANCE : length;
    if (at_label)
        x86_distance(assembler, at_label->number);
}

void x86_set(struct x86_assembler *assembler, int number, uint64_t bits) {
    if (bits <= UINT32_MAX)
        X86(assembler, MOV, x86_r32(number), x86_immediate((int32_t)bits));
    else
        X86(assembler, MOV, x86_r64(number), x86_immediate((int64_t)bits));
}

struct x86_operand x86_constant(struct x86_assembler *assembler, unsigned bytes, uint64_t bits) {
    enum { MAX_SEARCHED = 64 };
    for (uint32_t back = 1; back <= assembler->constants.count && back <= MAX_SEARCHED; back++)
        if (assembler->constants.items[assembler->constants.count - back].bits == bits)
            return x86_at_label(
                bytes, assembler->constants.items[assembler->constants.count - back].label);
    const x86_label label = x86_label_new(assembler);
    JIT_PUSH(assembler->arena, assembler->constants, {bits, label});
    return x86_at_label(bytes, label);
}

// ---- Labels

x86_label x86_label_new(struct x86_assembler *assembler) {
    JIT_PUSH(assembler->arena, assembler->offsets, 0);
    return assembler->offsets.count - 1;
}

void x86_bind(struct x86_assembler *assembler, x86_label label) {
    add_piece(assembler, (struct x86_piece){.sort = X86_LABEL, .target = label});
}

x86_label x86_here(struct x86_assembler *assembler) {
    const x86_label label = x86_label_new(assembler);
    x86_bind(assembler, label);
    return label;
}

void x86_jump(struct x86_assembler *assembler, enum x86_condition condition, x86_label label) {
    if (condition != X86_NEVER)
        add_piece(assembler, (struct x86_piece){.sort = X86_JUMP,
                                                .condition = condition,
                                                .size = SHORT_JUMP,
                                                .target = label});
}

void x86_call(struct x86_assembler *assembler, x86_label label) {
    X86_BYTES(assembler, 0xe8);
    x86_distance(assembler, label);
}

void x86_distance(struct x86_assembler *assembler, x86_label label) {
    add_piece(assembler,
              (struct x86_piece){.sort = X86_DISTANCE, .size = DISTANCE, .target = label});
}

void x86_align(struct x86_assembler *assembler, unsigned alignment) {
    add_piece(assembler,
              (struct x86_piece){.sort = X86_PADDING, .size = alignment - 1, .target = alignment});
}

// ---- Finishing

// Gives the labels their offsets, and returns the size. Until `is_final`, all padding counts as the
// most that it can be, so that no distance can grow afterwards.
static uint32_t place_labels(struct x86_assembler *assembler, bool is_final) {
    uint32_t start = 0;
    for (unsigned section = 0; section < X86_SECTION_COUNT; section++) {
        struct x86_stream *stream = &assembler->streams[section];
        assembler->section_starts[section] = start;
        JIT_EACH(piece, stream->pieces) {
            if (piece->sort == X86_LABEL)
                assembler->offsets.items[piece->target] = start + piece->at;
            else if (piece->sort == X86_PADDING && is_final)
                piece->size = -(start + piece->at) & (piece->target - 1);
            start += piece->size;
        }
        start += stream->bytes.count;
    }
    return start;
}

// Every jump starts out short. Returns whether any has had to become long.
static bool lengthen_jumps(struct x86_assembler *assembler) {
    bool has_changed = false;
    for (unsigned section = 0; section < X86_SECTION_COUNT; section++) {
        uint32_t start = assembler->section_starts[section];
        JIT_EACH(piece, assembler->streams[section].pieces) {
            start += piece->size;
            if (piece->sort != X86_JUMP || piece->size != SHORT_JUMP)
                continue;
            const int64_t distance =
                (int64_t)assembler->offsets.items[piece->target] - (start + piece->at);
            if (distance != (int8_t)distance) {
                piece->size = piece->condition == X86_ALWAYS ? LONG_JUMP : LONG_BRANCH;
                has_changed = true;
            }
        }
    }
    return has_changed;
}

static void write_piece(const struct x86_assembler *assembler, const struct x86_piece *piece,
                        uint8_t *code, uint32_t offset) {
    uint8_t *at = code + offset;
    if (piece->sort == X86_PADDING)
        ZydisEncoderNopFill(at, piece->size);
    if (piece->sort == X86_PADDING || piece->sort == X86_LABEL)
        return;
    const int32_t distance =
        (int32_t)(assembler->offsets.items[piece->target] - (offset + piece->size));
    if (piece->size == SHORT_JUMP) {
        at[0] = piece->condition == X86_ALWAYS ? 0xeb : 0x70 + piece->condition;
        at[1] = (uint8_t)distance;
        return;
    }
    if (piece->size == LONG_JUMP) {
        at[0] = 0xe9;
    } else if (piece->size == LONG_BRANCH) {
        at[0] = 0x0f;
        at[1] = 0x80 + piece->condition;
    }
    memcpy(at + piece->size - DISTANCE, &distance, DISTANCE);
}

static void copy_bytes(const struct x86_stream *stream, uint32_t from, uint32_t to, uint8_t *code,
                       uint32_t *offset) {
    if (to > from)
        memcpy(code + *offset, stream->bytes.items + from, to - from);
    *offset += to - from;
}

uint8_t *x86_finish(struct x86_assembler *assembler, uint32_t *size) {
    x86_switch(assembler, X86_DATA);
    x86_align(assembler, sizeof(uint64_t));
    JIT_EACH(constant, assembler->constants) {
        x86_bind(assembler, constant->label);
        x86_bytes(assembler, &constant->bits, sizeof constant->bits);
    }
    do
        place_labels(assembler, false);
    while (lengthen_jumps(assembler));
    *size = place_labels(assembler, true);

    uint8_t *code = jit_allocate(assembler->arena, *size);
    uint32_t offset = 0;
    for (unsigned section = 0; section < X86_SECTION_COUNT; section++) {
        const struct x86_stream *stream = &assembler->streams[section];
        uint32_t copied = 0;
        JIT_EACH(piece, stream->pieces) {
            copy_bytes(stream, copied, piece->at, code, &offset);
            copied = piece->at;
            write_piece(assembler, piece, code, offset);
            offset += piece->size;
        }
        copy_bytes(stream, copied, stream->bytes.count, code, &offset);
    }
    return code;
}
