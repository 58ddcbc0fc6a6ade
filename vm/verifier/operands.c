// The static constraints on code (JVMS 4.9.1).
#include "classfile/descriptor.h"
#include "runtime/names.h"
#include "verifier/state.h"

#define TAG(name) (1u << CONSTANT_##name)

static void check_tag(struct verifier *verifier, unsigned tags) {
    uint16_t index = verifier->instruction.index;
    bool is_inside = index > 0 && index < pool_of(verifier)->count;
    if (GC_LIKELY(is_inside && tags >> pool_of(verifier)->tags[index] & 1))
        return;
    VERIFY(!verifier->infers, "Illegal %s",
           is_inside ? "type in constant pool" : "constant pool index");
    VERIFY(false, "Illegal %s %u in class %s\nConstant pool index %u is invalid",
           is_inside ? "type at constant pool entry" : "constant pool index", index,
           verifier_keep(verifier, vm_class_name(verifier->class)), index);
}

static void check_constant(struct verifier *verifier) {
    const struct bytecode *instruction = &verifier->instruction;
    bool is_wide = instruction->opcode == BC_LDC2_W;
    unsigned narrow = TAG(INTEGER) | TAG(FLOAT) | TAG(STRING) | TAG(METHOD_HANDLE) |
                      TAG(METHOD_TYPE) | (verifier->class->major_version >= 49 ? TAG(CLASS) : 0);
    check_tag(verifier, TAG(DYNAMIC) | (is_wide ? TAG(LONG) | TAG(DOUBLE) : narrow));
    char kind = bytecode_stack_change(instruction, pool_of(verifier)).pushed;
    VERIFY(descriptor_kind_is_wide(kind) == is_wide, "Invalid type in ldc");
}

static void check_call(struct verifier *verifier) {
    const struct bytecode *call = &verifier->instruction;
    bool may_be_interface =
        call->opcode != BC_INVOKEVIRTUAL && verifier->class->major_version >= 52;
    check_tag(verifier, call->opcode == BC_INVOKEINTERFACE ? TAG(INTERFACE_METHOD)
                        : call->opcode == BC_INVOKEDYNAMIC ? TAG(INVOKE_DYNAMIC)
                        : may_be_interface                 ? TAG(METHOD) | TAG(INTERFACE_METHOD)
                                                           : TAG(METHOD));
    unsigned slots = bytecode_stack_change(call, pool_of(verifier)).popped;
    if (call->opcode == BC_INVOKEINTERFACE) {
        VERIFY((unsigned)call->value >> 8 == slots,
               WORDS("Inconsistent args_size for invokeinterface",
                     "Inconsistent args count operand in invokeinterface"));
        VERIFY((call->value & 0xff) == 0, "Fourth operand byte of invokeinterface must be zero");
    }
    VERIFY(call->opcode != BC_INVOKEDYNAMIC || call->value == 0,
           "Third and fourth operand bytes of invokedynamic must be zero");
    vm_symbol name = constant_name(pool_of(verifier), call->index);
    VERIFY(*name != '<' || (call->opcode == BC_INVOKESPECIAL && name == VM_SYMBOL("<init>")),
           WORDS("Must call initializers using invokespecial", "Illegal call to internal method"));
}

static void check_switch(struct verifier *verifier) {
    const struct bytecode *instruction = &verifier->instruction;
    for (uint32_t bci = instruction->bci + 1; bci % 4 != 0; bci++)
        VERIFY(verifier->class->major_version >= 51 || verifier->code->bytes[bci] == 0,
               WORDS("Non zero padding bytes in switch",
                     "Nonzero padding byte in lookupswitch or tableswitch"));
    for (uint32_t i = 1; i < instruction->case_count; i++)
        VERIFY(bytecode_case_at(instruction, i - 1).key < bytecode_case_at(instruction, i).key,
               WORDS("Unsorted lookup switch", "Bad lookupswitch instruction"));
}

void verifier_check_operands(struct verifier *verifier) {
    const struct bytecode *instruction = &verifier->instruction;
    switch (instruction->opcode) {
    case BC_JSR ... BC_RET:
        return VERIFY(verifier->infers, "Bad instruction: %x",
                      verifier->code->bytes[instruction->bci]);
    case BC_LDC:
    case BC_LDC2_W:
        return check_constant(verifier);
    case BC_TABLESWITCH ... BC_LOOKUPSWITCH:
        return check_switch(verifier);
    case BC_GETSTATIC ... BC_PUTFIELD:
        check_tag(verifier, TAG(FIELD));
        return VERIFY(*constant_class_name(pool_of(verifier), instruction->index) != '[',
                      "Expecting reference to class at constant pool index %u", instruction->index);
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        return check_call(verifier);
    case BC_NEWARRAY:
        return VERIFY(bytecode_array_type(instruction->value),
                      WORDS("Bad type passed to newarray", "Illegal newarray instruction"));
    case BC_NEW:
        check_tag(verifier, TAG(CLASS));
        return VERIFY(
            *named_class(verifier) != '[',
            WORDS("Illegal creation of multi-dimensional array", "Illegal new instruction"));
    case BC_ANEWARRAY:
        check_tag(verifier, TAG(CLASS));
        return VERIFY(strspn(named_class(verifier), "[") < DESCRIPTOR_MAX_DIMENSIONS,
                      WORDS("Array with too many dimensions",
                            "Illegal anewarray instruction, array has more than 255 dimensions"));
    case BC_MULTIANEWARRAY:
        check_tag(verifier, TAG(CLASS));
        return VERIFY(instruction->value > 0 &&
                          (size_t)instruction->value <= strspn(named_class(verifier), "["),
                      WORDS("Illegal dimension argument",
                            "Illegal dimension in multianewarray instruction: %d"),
                      instruction->value);
    case BC_CHECKCAST ... BC_INSTANCEOF:
        return check_tag(verifier, TAG(CLASS));
    default:
        return;
    }
}
