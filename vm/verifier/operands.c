// The static constraints on code (JVMS 4.9.1).
#include "classfile/descriptor.h"
#include "verifier/state.h"

#define TAG(name) (1u << CONSTANT_##name)

enum { MAX_DIMENSIONS = 255 };

static void check_tag(struct verifier *verifier, unsigned tags) {
    uint16_t index = verifier->instruction.index;
    VERIFY(index > 0 && index < pool_of(verifier)->count,
           "Illegal constant pool index %u in class %s", index, verifier->class->name);
    VERIFY(tags >> pool_of(verifier)->tags[index] & 1,
           "Illegal type at constant pool entry %u in class %s", index, verifier->class->name);
}

static void check_local(struct verifier *verifier, char kind) {
    VERIFY(verifier->instruction.index + descriptor_kind_is_wide(kind) < verifier->code->max_locals,
           "Illegal local variable number");
}

static void check_constant(struct verifier *verifier) {
    const struct bytecode *instruction = &verifier->instruction;
    bool has_classes = verifier->class->major_version >= 49;
    check_tag(verifier, TAG(INTEGER) | TAG(FLOAT) | TAG(LONG) | TAG(DOUBLE) | TAG(STRING) |
                            TAG(METHOD_HANDLE) | TAG(METHOD_TYPE) | TAG(DYNAMIC) |
                            (has_classes ? TAG(CLASS) : 0));
    char kind = bytecode_stack_change(instruction, pool_of(verifier)).pushed;
    VERIFY(descriptor_kind_is_wide(kind) == (instruction->opcode == BC_LDC2_W),
           "Invalid type in ldc");
}

static void check_call(struct verifier *verifier) {
    const struct bytecode *call = &verifier->instruction;
    bool may_be_interface =
        call->opcode != BC_INVOKEVIRTUAL && verifier->class->major_version >= 52;
    check_tag(verifier, call->opcode == BC_INVOKEINTERFACE ? TAG(INTERFACE_METHOD)
                        : call->opcode == BC_INVOKEDYNAMIC ? TAG(INVOKE_DYNAMIC)
                        : may_be_interface                 ? TAG(METHOD) | TAG(INTERFACE_METHOD)
                                                           : TAG(METHOD));
    vm_symbol name = constant_name(pool_of(verifier), call->index);
    VERIFY(*name != '<' || (call->opcode == BC_INVOKESPECIAL && name == VM_SYMBOL("<init>")),
           "Illegal call to internal method");
    unsigned slots = bytecode_stack_change(call, pool_of(verifier)).popped;
    VERIFY(slots <= MAX_ARGUMENTS, "Too many arguments in method signature");
    if (call->opcode == BC_INVOKEINTERFACE) {
        VERIFY((unsigned)call->value >> 8 == slots,
               "Inconsistent args count operand in invokeinterface");
        VERIFY((call->value & 0xff) == 0, "Fourth operand byte of invokeinterface must be zero");
    }
    VERIFY(call->opcode != BC_INVOKEDYNAMIC || call->value == 0,
           "Third and fourth operand bytes of invokedynamic must be zero");
}

static void check_instruction(struct verifier *verifier) {
    const struct bytecode *instruction = &verifier->instruction;
    switch (instruction->opcode) {
    case BC_ILOAD ... BC_ALOAD:
        return check_local(verifier, bytecode_effect(instruction->opcode)[1]);
    case BC_ISTORE ... BC_ASTORE:
        return check_local(verifier, bytecode_effect(instruction->opcode)[0]);
    case BC_IINC:
        return check_local(verifier, 'I');
    case BC_RET:
        check_local(verifier, 'I');
        // fall through
    case BC_JSR:
        return VERIFY(verifier->infers, "Bad instruction");
    case BC_LDC:
    case BC_LDC2_W:
        return check_constant(verifier);
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        for (uint32_t bci = instruction->bci + 1; bci % 4 != 0; bci++)
            VERIFY(verifier->class->major_version >= 51 || verifier->code->bytes[bci] == 0,
                   "Nonzero padding byte in lookupswitch or tableswitch");
        for (uint32_t i = 1; i < instruction->case_count; i++)
            VERIFY(bytecode_case_at(instruction, i - 1).key < bytecode_case_at(instruction, i).key,
                   "Bad lookupswitch instruction");
        return;
    case BC_GETSTATIC ... BC_PUTFIELD:
        check_tag(verifier, TAG(FIELD));
        return VERIFY(*constant_class_name(pool_of(verifier), instruction->index) != '[',
                      "Expecting reference to class at constant pool index %u", instruction->index);
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        return check_call(verifier);
    case BC_NEWARRAY:
        return VERIFY((unsigned)instruction->value - FIRST_ARRAY_TYPE < 8,
                      "Illegal newarray instruction");
    case BC_NEW:
        check_tag(verifier, TAG(CLASS));
        return VERIFY(*named_class(verifier) != '[', "Illegal new instruction");
    case BC_ANEWARRAY:
        check_tag(verifier, TAG(CLASS));
        return VERIFY(strspn(named_class(verifier), "[") < MAX_DIMENSIONS,
                      "Illegal anewarray instruction, array has more than 255 dimensions");
    case BC_MULTIANEWARRAY:
        check_tag(verifier, TAG(CLASS));
        return VERIFY(instruction->value > 0 &&
                          (size_t)instruction->value <= strspn(named_class(verifier), "["),
                      "Illegal dimension in multianewarray instruction: %d", instruction->value);
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
        return check_tag(verifier, TAG(CLASS));
    default:
        return;
    }
}

static void mark_target(struct verifier *verifier, int64_t target) {
    VERIFY(verifier_is_marked(verifier, target, MARK_INSTRUCTION),
           "Illegal target of jump or branch");
    verifier->marks[target] |= MARK_TARGET;
}

void verifier_check_operands(struct verifier *verifier) {
    struct bytecode *instruction = &verifier->instruction;
    for (uint32_t bci = 0; bytecode_decode(verifier->code, bci, instruction);
         bci = instruction->next) {
        check_instruction(verifier);
        if (bytecode_jumps(instruction->opcode))
            mark_target(verifier, instruction->target);
        for (uint32_t i = 0; i < instruction->case_count; i++)
            mark_target(verifier, bytecode_case_at(instruction, i).target);
    }
}
