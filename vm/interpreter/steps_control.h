// The steps that jump, call and return. Each jump and call polls, so no loop can hold up a pause.
#ifndef VM_INTERPRETER_STEPS_CONTROL_H
#define VM_INTERPRETER_STEPS_CONTROL_H

#include "interpreter/steps_object.h"

STEP(RESOLVE) {
    return slow_resolve(HANDLER_ARGUMENTS);
}

STEP(SLOW) {
    return slow_op(HANDLER_ARGUMENTS);
}

STEP(COUNTER) {
    struct cell *counter = (struct cell *)pc;
    if (atomic_load_explicit(&counter->compiled, memory_order_relaxed))
        return slow_run_compiled(HANDLER_ARGUMENTS);
    int32_t left = atomic_load_explicit(&counter->countdown, memory_order_relaxed) - 1;
    atomic_store_explicit(&counter->countdown, left, memory_order_relaxed);
    if (GC_UNLIKELY(left <= 0))
        return slow_report(HANDLER_ARGUMENTS);
    return PROCEED();
}

// ---- Jumps

STEP_INLINE uint64_t jump(HANDLER_PARAMETERS, int32_t bytes) {
    REQUIRE(!gc_poll_requested(mutator));
    pc = (const struct cell *)((const char *)pc + bytes);
    return dispatch(HANDLER_ARGUMENTS);
}

STEP(GOTO) {
    return jump(HANDLER_ARGUMENTS, pc->jump);
}

#define ORDERED(condition, a, b)                                                                   \
    ((condition) == IR_EQUAL                 ? (a) == (b)                                          \
     : (condition) == IR_LESS                ? (a) < (b)                                           \
     : (condition) == IR_GREATER             ? (a) > (b)                                           \
     : (condition) == (IR_LESS | IR_EQUAL)   ? (a) <= (b)                                          \
     : (condition) == (IR_LESS | IR_GREATER) ? (a) != (b)                                          \
                                             : (a) >= (b))

#define BRANCH_STEP(name, condition, kind, member, unused)                                         \
    STEP(IF_##kind##_##name) {                                                                     \
        const union vm_value a = LEFT, b = RIGHT;                                                  \
        if (IR_UNORDERED & (condition) ? !ORDERED(15 - (condition), a.member, b.member)            \
                                       : ORDERED(condition, a.member, b.member))                   \
            return jump(HANDLER_ARGUMENTS, pc->jump);                                              \
        return PROCEED();                                                                          \
    }

ALL_CONDITIONS(BRANCH_STEP, )

STEP(TABLESWITCH) {
    const struct switch_table *table = pc->table;
    uint32_t index = (uint32_t)LEFT.i - (uint32_t)table->cases[0].key;
    return jump(HANDLER_ARGUMENTS,
                index < table->count ? table->cases[index].jump : table->fallback);
}

// The number of cases if none has the key.
STEP_INLINE uint32_t find_case(const struct switch_table *table, int32_t key) {
    const struct switch_case *found = table->cases;
    for (uint32_t count = table->count; count > 1; count -= count / 2)
        found += found[count / 2].key <= key ? count / 2 : 0;
    return table->count && found->key == key ? found - table->cases : table->count;
}

STEP(LOOKUPSWITCH) {
    const struct switch_table *table = pc->table;
    uint32_t index = find_case(table, LEFT.i);
    return jump(HANDLER_ARGUMENTS,
                index < table->count ? table->cases[index].jump : table->fallback);
}

// ---- Calls

#define CALL ((const struct call *)pc)
#define CALLEE ((struct vm_frame *)((char *)frame + CALL->frame_bytes))

STEP_INLINE union vm_value first_argument(HANDLER_PARAMETERS, enum op_form form) {
    if (form == FORM_0)
        return VM_VOID;
    return frame->registers[form == FORM_MANY ? CALL->register_list[0] : CALL->registers[0]];
}

STEP_INLINE void pass_arguments(HANDLER_PARAMETERS, enum op_form form, union vm_value first,
                                union vm_value *arguments) {
    const uint16_t *numbers = form == FORM_MANY ? CALL->register_list : CALL->registers;
    if (form != FORM_0)
        arguments[0] = first;
#pragma GCC unroll 4
    for (unsigned i = 1; i < form; i++)
        arguments[i] = frame->registers[numbers[i]];
    for (unsigned i = FORM_MANY; form == FORM_MANY && i < CALL->count; i++)
        arguments[i] = frame->registers[numbers[i]];
}

STEP_INLINE bool may_call(HANDLER_PARAMETERS, const struct vm_frame *callee) {
    return (const char *)callee <= thread->stack_limit && !gc_poll_requested(mutator);
}

STEP_INLINE uint64_t enter(HANDLER_PARAMETERS, struct vm_frame *callee,
                           const struct vm_code *code) {
    frame->pc = pc + 1;
    callee->caller = frame;
    callee->code = code;
    return dispatch(code->cells, callee, accumulator, thread, mutator);
}

STEP_INLINE uint64_t call(HANDLER_PARAMETERS, enum op_form form, union vm_value first,
                          const struct vm_code *code) {
    struct vm_frame *callee = CALLEE;
    REQUIRE(may_call(HANDLER_ARGUMENTS, callee));
    pass_arguments(HANDLER_ARGUMENTS, form, first, callee->registers);
    return enter(pc, frame, first.bits, thread, mutator, callee, code);
}

STEP(CALL_STATIC) {
    return call(HANDLER_ARGUMENTS, form, first_argument(HANDLER_ARGUMENTS, form), CALL->code);
}

STEP(CALL_DIRECT) {
    const union vm_value receiver = first_argument(HANDLER_ARGUMENTS, form);
    REQUIRE(receiver.ref);
    return call(HANDLER_ARGUMENTS, form, receiver, CALL->code);
}

STEP_INLINE uint64_t call_selected(HANDLER_PARAMETERS, enum op_form form, bool is_interface) {
    const union vm_value receiver = first_argument(HANDLER_ARGUMENTS, form);
    REQUIRE(receiver.ref);
    const gc_type type = gc_type_of(receiver.ref);
    if (GC_LIKELY(type == CALL->cached_type))
        return call(HANDLER_ARGUMENTS, form, receiver, CALL->code);

    const struct vm_class *class = vm_classes_by_type[type];
    struct vm_method *method = CALL->method;
    if (is_interface) {
        const struct vm_class *interface = vm_classes_by_type[CALL->interface_type];
        const struct vm_itable_entry *entry = vm_itable_find(class, interface);
        REQUIRE(entry);
        method = GC_LIKELY(method->holder == interface && method->index != VM_NO_INDEX)
                     ? entry->methods[method->index]
                     : vm_select_method(class, method);
    } else {
        method = class->vtable[method->index];
    }
    const struct vm_code *code = atomic_load_explicit(&method->code, memory_order_acquire);
    if (GC_UNLIKELY(!code))
        return slow_translate(pc, frame, accumulator, thread, method);
    return call(HANDLER_ARGUMENTS, form, receiver, code);
}

STEP(CALL_VIRTUAL) {
    return call_selected(HANDLER_ARGUMENTS, form, false);
}

STEP(CALL_INTERFACE) {
    return call_selected(HANDLER_ARGUMENTS, form, true);
}

// A call whose target only reads a field does that in place, for receivers of the cached type; a
// direct call caches none. Any other receiver gets the call that the op was made from.
#define INLINED_GETTER(name, read)                                                                 \
    STEP(CALL_GETTER_##name) {                                                                     \
        const gc_ref object = frame->registers[CALL->registers[0]].ref;                            \
        const size_t offset = CALL->registers[GETTER_OFFSET];                                      \
        if (GC_UNLIKELY(!object ||                                                                 \
                        (gc_type_of(object) != CALL->cached_type && CALL->cached_type)))           \
            return op_handlers[CALL->registers[GETTER_CALL_OP]][FORM_1](HANDLER_ARGUMENTS);        \
        pc++;                                                                                      \
        return read;                                                                               \
    }

INLINED_GETTER(BYTE, PRODUCE(VM_INT(VM_FIELD(_Atomic int8_t, object, offset))))
INLINED_GETTER(INT, PRODUCE(VM_INT(VM_FIELD(_Atomic int32_t, object, offset))))
INLINED_GETTER(LONG, PRODUCE(VM_LONG(VM_FIELD(_Atomic int64_t, object, offset))))
INLINED_GETTER(REF, load_reference(HANDLER_ARGUMENTS, next, object, offset))

STEP(CALL_INTRINSIC) {
    const union vm_value first = first_argument(HANDLER_ARGUMENTS, form);
    REQUIRE(first.ref || !CALL->has_receiver);
    union vm_value *arguments = CALLEE->registers;
    pass_arguments(HANDLER_ARGUMENTS, form, first, arguments);
    const union vm_value result = CALL->intrinsic(thread, arguments);
    if (GC_UNLIKELY(thread->has_declined)) {
        thread->has_declined = false;
        site_mark(&frame->code->sites[pc - frame->code->cells], SITE_MISJUDGED);
        return op_handlers[OP_CALL_STATIC][form](pc, frame, 0, thread, thread->mutator);
    }
    return produce(pc + 1, frame, 0, thread, thread->mutator, next, result);
}

// The rarer calls have one form for any number of arguments.
STEP_INLINE void pass_any_arguments(HANDLER_PARAMETERS, union vm_value *arguments) {
    const uint16_t *numbers = call_registers(CALL);
    for (unsigned i = 0; i < CALL->count; i++)
        arguments[i] = frame->registers[numbers[i]];
}

STEP(CALL_ADAPTER) {
    struct vm_frame *callee = CALLEE;
    REQUIRE(may_call(HANDLER_ARGUMENTS, callee));
    pass_any_arguments(HANDLER_ARGUMENTS, callee->registers);
    REQUIRE(!CALL->has_receiver || callee->registers[0].ref);
    if (CALL->appendix)
        callee->registers[CALL->count] = VM_REF(gc_weak_root_get(mutator, CALL->appendix));
    return enter(pc, frame, callee->registers[0].bits, thread, mutator, callee, CALL->code);
}

STEP(CALL_LINKER) {
    struct vm_frame *callee = CALLEE;
    REQUIRE(may_call(HANDLER_ARGUMENTS, callee));
    pass_any_arguments(HANDLER_ARGUMENTS, callee->registers);
    struct vm_method *target =
        vm_linker_target(thread, CALL->linker, callee->registers, CALL->count);
    if (GC_UNLIKELY(!target))
        return slow_linker_failed(HANDLER_ARGUMENTS);
    return enter(pc, frame, callee->registers[0].bits, thread, mutator, callee, code_of(target));
}

STEP(RETURN) {
    const union vm_value result = form == FORM_RI ? pc->immediate : LEFT;
    frame = frame->caller;
    pc = frame->pc;
    return produce(HANDLER_ARGUMENTS, dispatch, result);
}

// ---- The bodies of methods that are written in C

STEP_INLINE uint64_t run_c_code(HANDLER_PARAMETERS, op_handler *next, bool is_builtin) {
    frame->pc = pc;
    thread->frame = frame;
    gc_ref *handle_top = thread->handle_top;
    union vm_value result = is_builtin
                                ? pc->builtin(thread, frame->registers)
                                : vm_call_native(thread, frame->code->method, frame->registers);
    thread->handle_top = handle_top;
    if (GC_UNLIKELY(thread->exception))
        return slow_unwind(HANDLER_ARGUMENTS);
    return PRODUCE(result);
}

STEP(BUILTIN) {
    return run_c_code(HANDLER_ARGUMENTS, next, true);
}

STEP(NATIVE) {
    return run_c_code(HANDLER_ARGUMENTS, next, false);
}

#endif
