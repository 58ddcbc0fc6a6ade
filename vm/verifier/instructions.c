// What each instruction demands of the frame, and what it leaves there.
#include "classfile/descriptor.h"
#include "verifier/state.h"

#define NOT_ASSIGNABLE "\nType '%s' is not assignable to '%s'"

static const char *const primitive_arrays[] = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};

static verifier_type this_type(const struct verifier *verifier) {
    return (verifier_type)verifier->class->name;
}

// ---- The stack and the locals

void verifier_push(struct verifier *verifier, verifier_type type) {
    struct verifier_frame *frame = &verifier->frame;
    VERIFY(frame->depth + type_is_wide(type) < verifier->code->max_stack, "Operand stack overflow");
    frame->stack[frame->depth++] = type;
    if (type_is_wide(type))
        frame->stack[frame->depth++] = TYPE_HALF;
}

static verifier_type pop_any(struct verifier *verifier) {
    struct verifier_frame *frame = &verifier->frame;
    VERIFY(frame->depth > 0, "Operand stack underflow");
    verifier_type type = frame->stack[--frame->depth];
    return type == TYPE_HALF && frame->depth > 0 ? frame->stack[--frame->depth] : type;
}

static verifier_type pop(struct verifier *verifier, verifier_type wanted) {
    verifier_type type = pop_any(verifier);
    VERIFY(verifier_is_assignable(verifier, type, wanted),
           "Bad type on operand stack" NOT_ASSIGNABLE, verifier_type_name(type),
           verifier_type_name(wanted));
    return type;
}

static bool is_any_object(verifier_type type) {
    return type_is_reference(type) || type == TYPE_UNINITIALIZED_THIS ||
           type % SORT_COUNT == SORT_UNINITIALIZED;
}

// An 'L' takes an uninitialised object too.
static verifier_type pop_kind(struct verifier *verifier, const char *kind) {
    if (*kind != 'L')
        return pop(verifier, verifier_parse_type(verifier, kind));
    verifier_type type = pop_any(verifier);
    VERIFY(is_any_object(type) ||
               (type % SORT_COUNT == SORT_ADDRESS && verifier->instruction.opcode == BC_ASTORE),
           "Bad type on operand stack" NOT_ASSIGNABLE, verifier_type_name(type), "reference");
    return type;
}

static verifier_type read_local(struct verifier *verifier, const char *kind) {
    const verifier_type *local = &verifier->frame.locals[verifier->instruction.index];
    VERIFY(*kind == 'L' ? is_any_object(*local)
                        : *local == verifier_parse_type(verifier, kind) &&
                              (!type_is_wide(*local) || local[1] == TYPE_HALF),
           "Bad local variable type\nLocal %u has type '%s'", verifier->instruction.index,
           verifier_type_name(*local));
    return *local;
}

static void write_local(struct verifier *verifier, verifier_type type) {
    verifier_type *local = &verifier->frame.locals[verifier->instruction.index];
    if (verifier->instruction.index > 0 && type_is_wide(local[-1]))
        local[-1] = TYPE_TOP;
    local[0] = type;
    if (type_is_wide(type))
        local[1] = TYPE_HALF;
    verifier->locals_version++;
}

// Returns the lowest of the top `count` slots, which must not part a long or a double.
static verifier_type *top_slots(struct verifier *verifier, unsigned count) {
    VERIFY(verifier->frame.depth >= count, "Operand stack underflow");
    verifier_type *bottom = verifier->frame.stack + verifier->frame.depth - count;
    VERIFY(*bottom != TYPE_HALF && *bottom != TYPE_TOP, "Bad type on operand stack");
    return bottom;
}

static void duplicate(struct verifier *verifier, struct bytecode_duplication shape) {
    top_slots(verifier, shape.count);
    unsigned moved = shape.count + shape.under;
    verifier_type *bottom = top_slots(verifier, moved);
    VERIFY((verifier->frame.depth += shape.count) <= verifier->code->max_stack,
           "Operand stack overflow");
    bytecode_duplicate(shape, bottom + moved, sizeof *bottom);
}

// In the locals and on the stack.
static void replace_type(struct verifier *verifier, verifier_type old, verifier_type new) {
    struct verifier_frame *frame = &verifier->frame;
    verifier_spend(verifier, frame->local_count + frame->depth);
    for (verifier_type *slot = frame->locals; slot < frame->stack + frame->depth; slot++)
        if (*slot == old) {
            *slot = new;
            verifier->locals_version += slot < frame->stack;
        }
}

// ---- Arrays

// `position` is that of the instruction among the eight loads or stores, or -1 for any array.
static verifier_type pop_array(struct verifier *verifier, int position) {
    verifier_type array = pop_any(verifier);
    char kind = type_is_array(array) ? descriptor_kind((vm_symbol)array + 1) : 0;
    VERIFY(array == TYPE_NULL ||
               (kind && (position < 0 || (kind == 'Z' ? 'B' : kind) == "IJFDLBCS"[position])),
           "Bad type on operand stack\nInvalid type: '%s'", verifier_type_name(array));
    return array;
}

static void load_element(struct verifier *verifier, enum bytecode_opcode opcode) {
    pop(verifier, TYPE_INT);
    verifier_type array = pop_array(verifier, opcode - BC_IALOAD);
    const char *element =
        array == TYPE_NULL ? strchr(bytecode_effect(opcode), ':') + 1 : (vm_symbol)array + 1;
    verifier_push(verifier, array == TYPE_NULL && opcode == BC_AALOAD
                                ? TYPE_NULL
                                : verifier_parse_type(verifier, element));
}

static void store_element(struct verifier *verifier, enum bytecode_opcode opcode) {
    pop(verifier, opcode == BC_AASTORE
                      ? TYPE_OBJECT
                      : verifier_parse_type(verifier, bytecode_effect(opcode) + 2));
    pop(verifier, TYPE_INT);
    pop_array(verifier, opcode - BC_IASTORE);
}

// ---- Members

struct member {
    verifier_type class;
    vm_symbol name, descriptor;
};

static struct member named_member(const struct verifier *verifier) {
    const struct constant_pool *pool = pool_of(verifier);
    uint16_t index = verifier->instruction.index;
    bool has_class = verifier->instruction.opcode != BC_INVOKEDYNAMIC;
    return (struct member){has_class ? (verifier_type)constant_class_name(pool, index) : TYPE_TOP,
                           constant_name(pool, index), constant_descriptor(pool, index)};
}

// Whether it is a protected member of a superclass in another package (JVMS 4.10.1.8).
static bool is_protected(const struct verifier *verifier, struct member member) {
    const struct vm_class *class = verifier->class->super;
    while (class && class->name != (vm_symbol)member.class)
        class = class->super;
    for (; class; class = class->super) {
        const struct classfile_members *members =
            *member.descriptor == '(' ? &class->file.methods : &class->file.fields;
        int position = classfile_find_member(members, member.name, member.descriptor);
        if (position >= 0)
            return members->list[position].access & ACC_PROTECTED &&
                   class->package != verifier->class->package;
    }
    return false;
}

static void pop_receiver(struct verifier *verifier, struct member member) {
    verifier_type receiver = pop(verifier, member.class);
    if (receiver == this_type(verifier) || !is_protected(verifier, member) ||
        (type_is_array(receiver) && member.name == VM_SYMBOL("clone")))
        return;
    VERIFY(receiver != TYPE_OBJECT &&
               verifier_is_assignable(verifier, receiver, this_type(verifier)),
           "Bad access to protected data" NOT_ASSIGNABLE, verifier_type_name(receiver),
           verifier->class->name);
}

static void access_field(struct verifier *verifier, enum bytecode_opcode opcode) {
    struct member field = named_member(verifier);
    struct verifier_frame *frame = &verifier->frame;
    verifier_type type = verifier_parse_type(verifier, field.descriptor);
    bool writes = opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD;
    if (writes)
        pop(verifier, type);
    // A constructor may set its own class's fields before it calls another.
    if (opcode == BC_PUTFIELD && frame->depth > 0 &&
        frame->stack[frame->depth - 1] == TYPE_UNINITIALIZED_THIS &&
        field.class == this_type(verifier) &&
        classfile_find_member(&verifier->class->file.fields, field.name, field.descriptor) >= 0)
        frame->depth--;
    else if (opcode >= BC_GETFIELD)
        pop_receiver(verifier, field);
    if (!writes)
        verifier_push(verifier, type);
}

static void construct(struct verifier *verifier, struct member constructor) {
    verifier_type object = pop_any(verifier), made = this_type(verifier);
    if (object == TYPE_UNINITIALIZED_THIS) {
        VERIFY(constructor.class == made ||
                   (vm_symbol)constructor.class == verifier->class->file.super_name,
               "Bad <init> method call");
        verifier->frame.is_this_uninitialized = false;
    } else {
        VERIFY(object % SORT_COUNT == SORT_UNINITIALIZED, "Bad operand type when invoking <init>");
        const uint8_t *creation = verifier->code->bytes + object / SORT_COUNT;
        made = (verifier_type)classfile_text_at(&verifier->class->file, creation + 1);
        VERIFY(constructor.class == made, "Call to wrong <init> method");
        VERIFY(!is_protected(verifier, constructor), "Bad access to protected <init> method");
    }
    replace_type(verifier, object, made);
}

static void check_special_class(struct verifier *verifier, verifier_type named) {
    const struct classfile *file = &verifier->class->file;
    if (named == this_type(verifier) || (vm_symbol)named == file->super_name)
        return;
    for (unsigned i = 0; i < file->interface_count; i++)
        if ((vm_symbol)named == file->interface_names[i])
            return;
    VERIFY(verifier_is_assignable(verifier, this_type(verifier), named),
           "Bad invokespecial instruction: current class isn't assignable to reference class.");
    VERIFY(pool_of(verifier)->tags[verifier->instruction.index] == CONSTANT_METHOD,
           "Bad invokespecial instruction: interface method reference is in an indirect "
           "superinterface.");
}

static void call(struct verifier *verifier, enum bytecode_opcode opcode) {
    struct member method = named_member(verifier);
    const char *parameters[MAX_ARGUMENTS], *type = method.descriptor + 1;
    unsigned count = 0;
    for (; *type != ')'; type = descriptor_skip(type))
        parameters[count++] = type;
    while (count > 0)
        pop(verifier, verifier_parse_type(verifier, parameters[--count]));
    if (*method.name == '<') {
        construct(verifier, method);
    } else if (opcode == BC_INVOKESPECIAL) {
        check_special_class(verifier, method.class);
        pop(verifier, this_type(verifier));
    } else if (opcode == BC_INVOKEVIRTUAL) {
        pop_receiver(verifier, method);
    } else if (opcode == BC_INVOKEINTERFACE) {
        pop(verifier, method.class);
    }
    if (type[1] != 'V')
        verifier_push(verifier, verifier_parse_type(verifier, type + 1));
}

// ---- The rest

static verifier_type constant_type(struct verifier *verifier, uint16_t index) {
    uint8_t tag = pool_of(verifier)->tags[index];
    switch (tag) {
    case CONSTANT_STRING:
        return TYPE_NAMED("java/lang/String");
    case CONSTANT_CLASS:
        return TYPE_NAMED("java/lang/Class");
    case CONSTANT_METHOD_HANDLE:
        return TYPE_NAMED("java/lang/invoke/MethodHandle");
    case CONSTANT_METHOD_TYPE:
        return TYPE_NAMED("java/lang/invoke/MethodType");
    case CONSTANT_DYNAMIC:
        return verifier_parse_type(verifier, constant_descriptor(pool_of(verifier), index));
    default:
        return verifier_parse_type(verifier, &"IFJD"[tag - CONSTANT_INTEGER]);
    }
}

static void leave(struct verifier *verifier, enum bytecode_opcode opcode) {
    const char *result = descriptor_result(verifier->method->descriptor);
    if (opcode == BC_RETURN) {
        VERIFY(*result == 'V', "Method expects a return value");
        VERIFY(!verifier->frame.is_this_uninitialized,
               "Constructor must call super() or this() before return");
        return;
    }
    verifier_type value = pop_kind(verifier, bytecode_effect(opcode));
    VERIFY(*result != 'V', "Method does not expect a return value");
    verifier_type wanted = verifier_parse_type(verifier, result);
    VERIFY(verifier_is_assignable(verifier, value, wanted), "Bad return type" NOT_ASSIGNABLE,
           verifier_type_name(value), verifier_type_name(wanted));
}

static void apply_effect(struct verifier *verifier, const char *effect) {
    const char *colon = effect;
    while (*colon != ':')
        colon++;
    for (const char *kind = colon; kind > effect;)
        pop_kind(verifier, --kind);
    if (colon[1])
        verifier_push(verifier, verifier_parse_type(verifier, colon + 1));
}

void verifier_execute(struct verifier *verifier) {
    const struct bytecode *instruction = &verifier->instruction;
    enum bytecode_opcode opcode = instruction->opcode;
    switch (opcode) {
    case BC_ACONST_NULL:
        return verifier_push(verifier, TYPE_NULL);
    case BC_LDC:
    case BC_LDC2_W:
        return verifier_push(verifier, constant_type(verifier, instruction->index));
    case BC_ILOAD ... BC_ALOAD:
        return verifier_push(verifier, read_local(verifier, bytecode_effect(opcode) + 1));
    case BC_ISTORE ... BC_ASTORE:
        return write_local(verifier, pop_kind(verifier, bytecode_effect(opcode)));
    case BC_IINC:
        read_local(verifier, "I");
        return;
    case BC_IALOAD ... BC_SALOAD:
        return load_element(verifier, opcode);
    case BC_IASTORE ... BC_SASTORE:
        return store_element(verifier, opcode);
    case BC_POP:
    case BC_POP2:
        verifier->frame.depth = top_slots(verifier, 1 + opcode - BC_POP) - verifier->frame.stack;
        return;
    case BC_DUP ... BC_DUP2_X2:
        return duplicate(verifier, bytecode_duplication(opcode));
    case BC_SWAP: {
        verifier_type top = *top_slots(verifier, 1), *pair = top_slots(verifier, 2);
        pair[1] = pair[0];
        pair[0] = top;
        return;
    }
    case BC_JSR:
    case BC_RET:
        return;
    case BC_IRETURN ... BC_RETURN:
        return leave(verifier, opcode);
    case BC_GETSTATIC ... BC_PUTFIELD:
        return access_field(verifier, opcode);
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        return call(verifier, opcode);
    case BC_NEW:
        // One made here on an earlier turn of a loop must not be initialised along with this one.
        replace_type(verifier, TYPE_OF(SORT_UNINITIALIZED, instruction->bci), TYPE_TOP);
        return verifier_push(verifier, TYPE_OF(SORT_UNINITIALIZED, instruction->bci));
    case BC_NEWARRAY:
        pop(verifier, TYPE_INT);
        return verifier_push(
            verifier,
            verifier_parse_type(verifier, primitive_arrays[instruction->value - FIRST_ARRAY_TYPE]));
    case BC_ANEWARRAY:
        pop(verifier, TYPE_INT);
        return verifier_push(verifier,
                             verifier_array_of(verifier, (verifier_type)named_class(verifier)));
    case BC_MULTIANEWARRAY:
        for (int32_t i = 0; i < instruction->value; i++)
            pop(verifier, TYPE_INT);
        return verifier_push(verifier, (verifier_type)named_class(verifier));
    case BC_ARRAYLENGTH:
        pop_array(verifier, -1);
        return verifier_push(verifier, TYPE_INT);
    case BC_ATHROW:
        pop(verifier, TYPE_NAMED("java/lang/Throwable"));
        return;
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
        pop(verifier, TYPE_OBJECT);
        return verifier_push(verifier, opcode == BC_CHECKCAST ? (verifier_type)named_class(verifier)
                                                              : TYPE_INT);
    default:
        return apply_effect(verifier, bytecode_effect(opcode));
    }
}
