// Goes through a class's methods, checks their outline, and reports what is wrong.
#include "verifier/verifier.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "classfile/descriptor.h"
#include "runtime/exception.h"
#include "runtime/names.h"
#include "verifier/state.h"

enum { MAX_BYTES = 1 << 28, MAX_STEPS = 1 << 29, FIRST_STACK_MAP_VERSION = 50 };

void verifier_throw(struct verifier *verifier, const char *error_class, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&verifier->message, format, arguments) < 0)
        vm_fatal("out of native memory");
    va_end(arguments);
    verifier->error_class = error_class;
    longjmp(verifier->failed, 1);
}

void *verifier_allocate(struct verifier *verifier, size_t bytes) {
    VERIFY((verifier->spent_bytes += bytes) <= MAX_BYTES, "Method is too large to verify");
    return vm_arena_allocate(&verifier->arena, bytes);
}

void verifier_spend(struct verifier *verifier, size_t steps) {
    VERIFY((verifier->spent_steps += steps) <= MAX_STEPS, "Method is too complex to verify");
}

void verifier_load_frame(struct verifier *verifier, const struct verifier_frame *frame) {
    struct verifier_frame *current = &verifier->frame;
    verifier_spend(verifier, current->local_count + frame->depth);
    for (uint32_t i = 0; i < current->local_count; i++)
        current->locals[i] = i < frame->local_count ? frame->locals[i] : TYPE_TOP;
    for (uint32_t i = 0; i < frame->depth; i++)
        current->stack[i] = frame->stack[i];
    current->depth = frame->depth;
    current->is_this_uninitialized = frame->is_this_uninitialized;
    verifier->locals_version++;
}

struct verifier_frame verifier_handler_frame(const struct verifier *verifier,
                                             const struct classfile_handler *handler,
                                             verifier_type *exception) {
    *exception = handler->catch_class
                     ? (verifier_type)verifier->class->pool.entries[handler->catch_class].text
                     : TYPE_NAMED("java/lang/Throwable");
    struct verifier_frame frame = verifier->frame;
    frame.stack = exception;
    frame.depth = 1;
    return frame;
}

static void mark_instructions(struct verifier *verifier) {
    struct bytecode *instruction = &verifier->instruction;
    for (uint32_t bci = 0; bci < verifier->code->length; bci = instruction->next) {
        instruction->bci = bci;
        VERIFY(bytecode_decode(verifier->code, bci, instruction), "Bad instruction");
        verifier->marks[bci] = MARK_INSTRUCTION | (instruction->opcode == BC_NEW ? MARK_NEW : 0);
    }
    instruction->bci = 0;
}

static void check_handler(struct verifier *verifier, const struct classfile_handler *handler) {
    VERIFY_FORMAT(verifier_is_marked(verifier, handler->start, MARK_INSTRUCTION),
                  "Illegal exception table start_pc %u", handler->start);
    VERIFY_FORMAT(handler->end == verifier->code->length ||
                      verifier_is_marked(verifier, handler->end, MARK_INSTRUCTION),
                  "Illegal exception table end_pc %u", handler->end);
    VERIFY_FORMAT(verifier_is_marked(verifier, handler->target, MARK_INSTRUCTION),
                  "Illegal exception table handler_pc %u", handler->target);
    verifier->marks[handler->target] |= MARK_TARGET;
    verifier_type exception;
    verifier_handler_frame(verifier, handler, &exception);
    VERIFY(verifier_is_assignable(verifier, exception, TYPE_NAMED("java/lang/Throwable")),
           "Catch type is not a subclass of Throwable in exception handler %u", handler->target);
}

// Returns how many locals the arguments fill.
static uint32_t start_frame(struct verifier *verifier) {
    const struct vm_method *method = verifier->method;
    uint32_t count = verifier->code->max_locals, slot = 0;
    verifier_type *locals =
        verifier_allocate(verifier, (count + verifier->code->max_stack) * sizeof *locals);
    verifier->frame = (struct verifier_frame){
        locals, locals + count, count, 0,
        .is_this_uninitialized = method->name == VM_SYMBOL("<init>") && verifier->class->super};
    if (!(method->access & ACC_STATIC))
        locals[slot++] = verifier->frame.is_this_uninitialized
                             ? TYPE_UNINITIALIZED_THIS
                             : (verifier_type)verifier->class->name;
    for (const char *type = method->descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        locals[slot++] = verifier_parse_type(verifier, type);
        if (descriptor_kind_is_wide(*type))
            locals[slot++] = TYPE_HALF;
    }
    for (uint32_t i = slot; i < count; i++)
        locals[i] = TYPE_TOP;
    return slot;
}

static void verify_method(struct verifier *verifier, const struct vm_method *method) {
    verifier->method = method;
    verifier->code = &method->bytecode;
    verifier->spent_bytes = verifier->spent_steps = 0;
    verifier->marks = verifier_allocate(verifier, verifier->code->length);
    mark_instructions(verifier);
    if (verifier->infers)
        verifier_check_operands(verifier);
    for (unsigned i = 0; i < verifier->code->handler_count; i++)
        check_handler(verifier, &verifier->code->handlers[i]);
    uint32_t argument_slots = start_frame(verifier);
    if (verifier->infers)
        verifier_infer(verifier);
    else
        verifier_check_stack_maps(verifier, argument_slots);
    vm_arena_free(&verifier->arena);
}

static bool verify_methods(struct verifier *verifier) {
    if (setjmp(verifier->failed)) {
        vm_arena_free(&verifier->arena);
        return false;
    }
    for (unsigned i = 0; i < verifier->class->method_count; i++)
        if (verifier->class->methods[i].bytecode.bytes)
            verify_method(verifier, &verifier->class->methods[i]);
    return true;
}

// A message's first line is the error, and a second one may give the reason.
static void report(const struct verifier *verifier) {
    const struct vm_method *method = verifier->method;
    const char *message = verifier->message, *reason = strchrnul(message, '\n');
    uint32_t bci = verifier->instruction.bci;
    uint8_t opcode = verifier->code->bytes[bci];
    VM_TEXT name = vm_format("%s", opcode < BC_COUNT ? bytecode_name(opcode) : "<illegal>");
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower(*letter);
    vm_throw(verifier->thread, verifier->error_class,
             "%.*s\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n%s%s%s",
             (int)(reason - message), message, method->holder->name, method->name,
             method->descriptor, bci, name, *reason ? "  Reason:\n    " : "", reason + !!*reason,
             *reason ? "\n" : "");
}

bool vm_verify_class(struct vm_thread *thread, struct vm_class *class) {
    struct verifier verifier = {
        .thread = thread, .class = class, .infers = class->major_version < FIRST_STACK_MAP_VERSION};
    bool is_valid = verify_methods(&verifier);
    // In their first version, stack maps may be missing or wrong, as long as they can be read.
    if (class->major_version == FIRST_STACK_MAP_VERSION && verifier.error_class &&
        !verifier.has_unreadable_map) {
        free(verifier.message);
        verifier.error_class = verifier.message = NULL;
        verifier.infers = true;
        is_valid = verify_methods(&verifier);
    }
    if (verifier.error_class)
        report(&verifier);
    free(verifier.message);
    for (size_t i = 0; i < verifier.name_count; i++)
        vm_symbol_release(verifier.names[i]);
    free(verifier.names);
    return is_valid;
}
