// Verification by type checking (JVMS 4.10.1): one pass, with the frames at all targets declared.
#include <string.h>

#include "classfile/attribute.h"
#include "verifier/state.h"

#define BAD_TABLE "StackMapTable format error: "

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED };
enum {
    SAME_WITH_ITEM = 64,
    RESERVED = 128,
    SAME_WITH_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251,
    FULL = 255,
};

struct checker {
    struct verifier *verifier;
    const uint8_t *at, *end;
    // By bytecode index.
    const struct verifier_frame **frames;
    // For each handler, the version of the locals that it has accepted.
    uint32_t *accepted;
};

static void require(const struct checker *checker, bool is_readable, const char *fault) {
    struct verifier *verifier = checker->verifier;
    verifier->has_unreadable_map = !is_readable;
    VERIFY_FORMAT(is_readable, BAD_TABLE "%s", fault);
}

static unsigned take(struct checker *checker, unsigned bytes) {
    require(checker, checker->end - checker->at >= bytes, "access beyond the end of attribute");
    checker->at += bytes;
    return bytes == 1 ? checker->at[-1] : classfile_u2(checker->at - 2);
}

static verifier_type read_type(struct checker *checker) {
    struct verifier *verifier = checker->verifier;
    const struct constant_pool *pool = &verifier->class->pool;
    unsigned tag = take(checker, 1);
    require(checker, tag <= ITEM_UNINITIALIZED, "bad verification type");
    if (tag < ITEM_OBJECT)
        return TYPE_OF(SORT_SIMPLE, tag);
    unsigned operand = take(checker, 2);
    if (tag == ITEM_UNINITIALIZED) {
        VERIFY_FORMAT(verifier_is_marked(verifier, operand, MARK_NEW),
                      BAD_TABLE "bad offset for Uninitialized");
        return TYPE_OF(SORT_UNINITIALIZED, operand);
    }
    require(checker, operand < pool->count && pool->tags[operand] == CONSTANT_CLASS,
            "bad class index");
    return (verifier_type)pool->entries[operand].text;
}

// Replaces a list of slots with a copy that has `count` more types.
static void append_types(struct checker *checker, verifier_type **slots, uint32_t *length,
                         unsigned count, unsigned limit) {
    struct verifier *verifier = checker->verifier;
    if (count == 0)
        return;
    verifier_type *copy = verifier_allocate(verifier, (*length + 2 * count) * sizeof *copy);
    *slots = memcpy(copy, *slots, *length * sizeof *copy);
    for (; count > 0; count--) {
        verifier_type type = copy[(*length)++] = read_type(checker);
        if (type_is_wide(type))
            copy[(*length)++] = TYPE_HALF;
    }
    VERIFY_FORMAT(*length <= limit, BAD_TABLE "bad type array size");
}

// Turns the previous frame into the next, and returns the distance between them.
static unsigned read_frame(struct checker *checker, struct verifier_frame *frame) {
    struct verifier *verifier = checker->verifier;
    unsigned tag = take(checker, 1);
    require(checker, tag < RESERVED || tag >= SAME_WITH_ITEM_EXTENDED, "reserved frame type");
    unsigned distance = 1 + (tag < RESERVED ? tag % SAME_WITH_ITEM : take(checker, 2));
    unsigned items = tag >= SAME_WITH_ITEM && tag <= SAME_WITH_ITEM_EXTENDED;
    if (tag == FULL)
        frame->local_count = 0;
    if (tag > SAME_EXTENDED)
        append_types(checker, &frame->locals, &frame->local_count,
                     tag == FULL ? take(checker, 2) : tag - SAME_EXTENDED,
                     verifier->code->max_locals);
    for (unsigned chop = tag; chop > SAME_WITH_ITEM_EXTENDED && chop < SAME_EXTENDED; chop++) {
        VERIFY_FORMAT(frame->local_count > 0, BAD_TABLE "bad chop");
        frame->local_count -= 1 + (frame->locals[frame->local_count - 1] == TYPE_HALF);
    }
    frame->depth = 0;
    append_types(checker, &frame->stack, &frame->depth, tag == FULL ? take(checker, 2) : items,
                 verifier->code->max_stack);
    verifier_spend(verifier, frame->local_count);
    frame->is_this_uninitialized = false;
    for (uint32_t i = 0; i < frame->local_count; i++)
        frame->is_this_uninitialized |= frame->locals[i] == TYPE_UNINITIALIZED_THIS;
    return distance;
}

static void read_frames(struct checker *checker, uint32_t argument_slots) {
    struct verifier *verifier = checker->verifier;
    checker->at =
        attribute_find(&verifier->class->file, verifier->code->attributes, ATTRIBUTE_STACK_MAP);
    if (!checker->at || attribute_length(checker->at) == 0)
        return;
    checker->end = checker->at + attribute_length(checker->at);
    unsigned count = take(checker, 2);
    size_t argument_bytes = argument_slots * sizeof(verifier_type);
    struct verifier_frame *frames =
        verifier_allocate(verifier, count * sizeof *frames + argument_bytes);
    struct verifier_frame frame = verifier->frame;
    frame.locals = memcpy(frames + count, frame.locals, argument_bytes);
    frame.local_count = argument_slots;
    int64_t bci = -1;
    for (unsigned i = 0; i < count; i++) {
        bci += read_frame(checker, &frame);
        VERIFY(verifier_is_marked(verifier, bci, MARK_INSTRUCTION),
               "StackMapTable error: bad offset");
        frames[i] = frame;
        checker->frames[bci] = &frames[i];
    }
    require(checker, checker->at == checker->end, "wrong attribute size");
}

static void match_slots(struct verifier *verifier, const verifier_type *from,
                        const verifier_type *to, uint32_t count, const char *error, uint32_t bci) {
    verifier_spend(verifier, count);
    for (uint32_t i = 0; i < count; i++)
        VERIFY(from[i] == to[i] || verifier_is_assignable(verifier, from[i], to[i]),
               "%s %u\nType '%s' (slot %u) is not assignable to '%s' (stack map)", error, bci,
               verifier_type_name(from[i]), i, verifier_type_name(to[i]));
}

static void match(const struct checker *checker, const struct verifier_frame *from, uint32_t bci,
                  const char *error) {
    struct verifier *verifier = checker->verifier;
    const struct verifier_frame *to = checker->frames[bci];
    VERIFY(to, "Expecting a stackmap frame at branch target %u", bci);
    VERIFY(from->depth == to->depth, "%s %u\nCurrent frame's stack size doesn't match stackmap.",
           error, bci);
    match_slots(verifier, from->locals, to->locals, to->local_count, error, bci);
    match_slots(verifier, from->stack, to->stack, to->depth, error, bci);
    VERIFY(to->is_this_uninitialized || !from->is_this_uninitialized,
           "%s %u\nCurrent frame's flags are not assignable to stack map frame's.", error, bci);
}

static void match_handlers(const struct checker *checker) {
    struct verifier *verifier = checker->verifier;
    uint32_t bci = verifier->instruction.bci;
    verifier_spend(verifier, verifier->code->handler_count);
    for (unsigned i = 0; i < verifier->code->handler_count; i++) {
        const struct classfile_handler *handler = &verifier->code->handlers[i];
        if (bci < handler->start || bci >= handler->end ||
            checker->accepted[i] == verifier->locals_version)
            continue;
        verifier_type exception;
        struct verifier_frame frame = verifier_handler_frame(verifier, handler, &exception);
        match(checker, &frame, handler->target,
              "Stack map does not match the one at exception handler");
        checker->accepted[i] = verifier->locals_version;
    }
}

static void check_local_variable_ranges(struct verifier *verifier) {
    const uint8_t *table = attribute_find(&verifier->class->file, verifier->code->attributes,
                                          ATTRIBUTE_LOCAL_VARIABLES);
    for (unsigned i = 0; i < attribute_entry_count(table); i++) {
        const uint8_t *entry = attribute_entry(table, 10, i);
        unsigned start = classfile_u2(entry), end = start + classfile_u2(entry + 2);
        VERIFY_FORMAT(verifier_is_marked(verifier, start, MARK_INSTRUCTION),
                      "Illegal local variable table start_pc %u", start);
        VERIFY_FORMAT(end == verifier->code->length ||
                          verifier_is_marked(verifier, end, MARK_INSTRUCTION),
                      "Illegal local variable table length %u", end - start);
    }
}

void verifier_check_stack_maps(struct verifier *verifier, uint32_t argument_slots) {
    const struct classfile_code *code = verifier->code;
    struct checker checker = {
        .verifier = verifier,
        .frames = verifier_allocate(verifier, code->length * sizeof *checker.frames +
                                                  code->handler_count * sizeof *checker.accepted)};
    checker.accepted = (uint32_t *)(checker.frames + code->length);
    check_local_variable_ranges(verifier);
    read_frames(&checker, argument_slots);
    verifier_check_operands(verifier);
    verifier->locals_version = 1;
    const char *at_branch = "Inconsistent stackmap frames at branch target";
    struct bytecode *instruction = &verifier->instruction;
    bool is_reached = true;
    for (uint32_t bci = 0; bytecode_decode(code, bci, instruction); bci = instruction->next) {
        if (checker.frames[bci] && is_reached)
            match(&checker, &verifier->frame, bci, "Instruction type does not match stack map at");
        if (checker.frames[bci])
            verifier_load_frame(verifier, checker.frames[bci]);
        VERIFY(is_reached || checker.frames[bci], "Expecting a stack map frame");
        if (code->handler_count)
            match_handlers(&checker);
        verifier_execute(verifier);
        // A constructor may fail after it has initialised the object.
        if (instruction->opcode == BC_INVOKESPECIAL)
            match_handlers(&checker);
        if (bytecode_jumps(instruction->opcode))
            match(&checker, &verifier->frame, instruction->target, at_branch);
        for (uint32_t i = 0; i < instruction->case_count; i++)
            match(&checker, &verifier->frame, bytecode_case_at(instruction, i).target, at_branch);
        is_reached = bytecode_falls_through(instruction->opcode);
    }
    VERIFY(!is_reached, "Control flow falls through code end");
}
