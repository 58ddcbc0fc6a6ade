// Translates the instructions that go on to the next one.
#include "classfile/descriptor.h"
#include "translate/operands.h"

struct ir_op *instruction_add(struct operands *operands, unsigned opcode, const char *effect) {
    unsigned count = strchr(effect, ':') - effect, slots[3], bottom = operands->depth;
    for (unsigned i = count; i-- > 0;)
        slots[i] = bottom -= descriptor_slots(effect[i]);
    if (count == 2 && ir_is_commutative(opcode) &&
        operands->stack[bottom].place == OPERAND_CONSTANT) {
        slots[0] = slots[1];
        slots[1] = bottom;
    }

    uint16_t a = count > 0 ? operands_register(operands, slots[0]) : IR_NONE;
    uint16_t c = count > 2 ? operands_register(operands, slots[1]) : IR_NONE;
    struct operand b = {.number = IR_NONE};
    if (count > 1) {
        // A barrier finds the reference that is stored in a register.
        if (effect[count - 1] == 'L' && opcode != IR_BRANCH)
            operands_register(operands, slots[count - 1]);
        b = operands->stack[slots[count - 1]];
    }

    uint32_t map = operands_map(operands);
    struct ir_op *op = operands_add_op(operands, opcode);
    op->a = a;
    op->b = b.number;
    op->c = c;
    op->has_constant = b.place == OPERAND_CONSTANT;
    op->constant = b.constant;
    op->map = map;
    operands->depth = bottom;
    if (effect[count + 1])
        op->d = operands_push(operands, effect[count + 1]);
    return op;
}

// For ops with any number of operands: `kinds` are theirs.
static void add_with_list(struct operands *operands, const struct bytecode *instruction,
                          const char *kinds, unsigned count, char result) {
    UT_array *lists = &operands->ir->lists;
    uint32_t list = utarray_len(lists);
    unsigned bottom = operands->depth;
    for (unsigned i = 0; i < count; i++)
        bottom -= descriptor_slots(kinds[i]);
    for (unsigned i = 0, slot = bottom; i < count; slot += descriptor_slots(kinds[i++])) {
        uint32_t number = operands_register(operands, slot);
        utarray_push_back(lists, &number);
    }
    struct ir_op *op = operands_add_op(operands, instruction->opcode);
    op->index = instruction->index;
    op->list = list;
    op->list_length = count;
    op->map = operands_map(operands);
    operands->depth = bottom;
    op->map_in_call = operands_map(operands);
    op->d = operands_push(operands, result);
}

// Object's constructor does nothing but register an object for finalizing. That is done here, in
// the few classes that need it and in the JDK's stubs, which skip constructors to deserialize.
static bool translate_construction(struct operands *operands, const struct vm_class *class,
                                   const struct bytecode *instruction) {
    const struct constant_pool *pool = &class->pool;
    vm_symbol named = constant_class_name(pool, instruction->index);
    if (class->is_privileged || (class->has_finalizer && named == class->file.super_name)) {
        unsigned slot = operands->depth - bytecode_stack_change(instruction, pool).popped;
        operands_add_use(operands, IR_FINALIZE, operands_register(operands, slot))->index =
            pool->entries[instruction->index].first;
    }
    bool is_done = named == VM_SYMBOL("java/lang/Object") &&
                   constant_descriptor(pool, instruction->index) == VM_SYMBOL("()V");
    operands->depth -= is_done;
    return is_done;
}

static void translate_call(struct operands *operands, const struct vm_class *class,
                           const struct bytecode *instruction) {
    if (*constant_name(&class->pool, instruction->index) == '<' &&
        translate_construction(operands, class, instruction))
        return;
    struct bytecode_stack_change change = bytecode_stack_change(instruction, &class->pool);
    // No method takes so many arguments, so the call can only fail to link, and needs none.
    if (change.popped > DESCRIPTOR_MAX_SLOTS) {
        operands->depth -= change.popped;
        add_with_list(operands, instruction, "", 0, change.pushed);
        return;
    }
    struct descriptor_kinds kinds;
    descriptor_read(
        constant_descriptor(&class->pool, instruction->index),
        instruction->opcode != BC_INVOKESTATIC && instruction->opcode != BC_INVOKEDYNAMIC, &kinds);
    add_with_list(operands, instruction, kinds.arguments, kinds.count, kinds.result);
}

static void translate_field(struct operands *operands, const struct constant_pool *pool,
                            const struct bytecode *instruction) {
    char kind = descriptor_kind(constant_descriptor(pool, instruction->index));
    const char effects[][4] = {{':', kind}, {kind, ':'}, {'L', ':', kind}, {'L', kind, ':'}};
    struct ir_op *op =
        instruction_add(operands, instruction->opcode, effects[instruction->opcode - BC_GETSTATIC]);
    op->index = instruction->index;
    if (instruction->opcode == BC_PUTSTATIC) {
        op->b = op->a;
        op->a = IR_NONE;
    }
}

static void translate_ldc(struct operands *operands, const struct constant_pool *pool,
                          const struct bytecode *instruction) {
    char kind = bytecode_stack_change(instruction, pool).pushed;
    uint8_t tag = pool->tags[instruction->index];
    if (tag >= CONSTANT_INTEGER && tag <= CONSTANT_DOUBLE)
        operands_push_constant(operands, kind, VM_LONG(pool->entries[instruction->index].bits));
    else
        instruction_add(operands, BC_LDC, (char[3]){':', kind})->index = instruction->index;
}

static union vm_value implied_constant(const struct bytecode *instruction) {
    int opcode = instruction->opcode;
    union vm_value constant = VM_VOID;
    if (opcode >= BC_ICONST_M1 && opcode <= BC_ICONST_5)
        constant.i = opcode - BC_ICONST_0;
    else if (opcode == BC_LCONST_1)
        constant.j = 1;
    else if (opcode >= BC_FCONST_0 && opcode <= BC_FCONST_2)
        constant.f = (float)(opcode - BC_FCONST_0);
    else if (opcode == BC_DCONST_1)
        constant.d = 1;
    else if (opcode == BC_BIPUSH || opcode == BC_SIPUSH)
        constant.i = instruction->value;
    return constant;
}

static void translate_increment(struct operands *operands, const struct bytecode *instruction) {
    operands_release_local(operands, instruction->index);
    struct ir_op *op = operands_add_op(operands, BC_IADD);
    op->a = op->d = operands->local_registers[instruction->index];
    op->has_constant = true;
    op->constant = VM_INT(instruction->value);
}

// The value stays where it is. As the op's result, it can go straight into a local.
static void translate_cast(struct operands *operands, const struct bytecode *instruction) {
    uint16_t object = operands_register(operands, operands->depth - 1);
    struct ir_op *op = operands_add_use(operands, BC_CHECKCAST, object);
    op->d = object;
    op->index = instruction->index;
}

void instruction_translate(struct operands *operands, const struct vm_class *class,
                           const struct bytecode *instruction) {
    const struct constant_pool *pool = &class->pool;
    const char *effect = bytecode_effect(instruction->opcode);
    switch (instruction->opcode) {
    case BC_NOP:
        break;
    case BC_ACONST_NULL ... BC_SIPUSH:
        operands_push_constant(operands, effect[1], implied_constant(instruction));
        break;
    case BC_LDC ... BC_LDC2_W:
        translate_ldc(operands, pool, instruction);
        break;
    case BC_ILOAD ... BC_ALOAD:
        operands_load(operands, effect[1], instruction->index);
        break;
    case BC_ISTORE ... BC_ASTORE:
        operands_store(operands, effect[0], instruction->index);
        break;
    case BC_POP ... BC_POP2:
    case BC_L2I: // An int is the lower half of its register.
        operands->depth -= 1 + (instruction->opcode == BC_POP2);
        break;
    case BC_DUP ... BC_SWAP:
        operands_duplicate(operands, bytecode_duplication(instruction->opcode));
        break;
    case BC_IINC:
        translate_increment(operands, instruction);
        break;
    case BC_GETSTATIC ... BC_PUTFIELD:
        translate_field(operands, pool, instruction);
        break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        translate_call(operands, class, instruction);
        break;
    case BC_CHECKCAST:
        translate_cast(operands, instruction);
        break;
    case BC_MULTIANEWARRAY:
        add_with_list(operands, instruction, memset((char[256]){0}, 'I', 256), instruction->value,
                      'L');
        break;
    default:
        instruction_add(operands, instruction->opcode, effect)->index =
            instruction->opcode == BC_NEWARRAY ? instruction->value : instruction->index;
    }
}
