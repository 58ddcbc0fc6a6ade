// Verification by type checking (JVMS 4.10.1): one pass, with the frames at all targets declared.
#include <string.h>

#include "classfile/attribute.h"
#include "runtime/names.h"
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
        VERIFY_FORMAT(frame->local_count > 0, BAD_TABLE "bad type array size");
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
               "StackMapTable error: bad offset\nInvalid stackmap specification.");
        verifier->frame.local_count = MAX(verifier->frame.local_count, frame.local_count);
        frames[i] = frame;
        checker->frames[bci] = &frames[i];
    }
    require(checker, checker->at == checker->end, "wrong attribute size");
}

// Why one frame does not fit another, to be freed; or NULL.
static char *find_mismatch(struct verifier *verifier, const struct verifier_frame *from,
                           const struct verifier_frame *to) {
    if (from->depth != to->depth)
        return vm_format("Current frame's stack size doesn't match stackmap.");
    for (int is_stack = 0; is_stack <= 1; is_stack++) {
        const verifier_type *have = is_stack ? from->stack : from->locals;
        const verifier_type *want = is_stack ? to->stack : to->locals;
        const char *part = is_stack ? "stack" : "locals";
        for (uint32_t i = 0; i < (is_stack ? to->depth : to->local_count); i++)
            if (have[i] != want[i] && !verifier_is_assignable(verifier, have[i], want[i]))
                return vm_format(
                    "Type %s (current frame, %s[%u]) is not assignable to %s (stack map, %s[%u])",
                    verifier_type_name(verifier, have[i]), part, i,
                    verifier_type_name(verifier, want[i]), part, i);
    }
    if (from->is_this_uninitialized && !to->is_this_uninitialized)
        return vm_format("Current frame's flags are not assignable to stack map frame's.");
    return NULL;
}

// `error` is a format, which is given the target.
static void match(const struct checker *checker, const struct verifier_frame *from, int64_t bci,
                  const char *error) {
    struct verifier *verifier = checker->verifier;
    VERIFY(
        verifier_is_marked(verifier, bci, MARK_INSTRUCTION) && checker->frames[bci],
        "Expecting a stackmap frame at branch target %d\nExpected stackmap frame at this location.",
        (int)bci);
    const struct verifier_frame *to = checker->frames[bci];
    verifier_spend(verifier, to->local_count + to->depth);
    char *reason = find_mismatch(verifier, from, to);
    if (!reason)
        return;
    verifier->reason = verifier_keep(verifier, reason);
    verifier->instruction.bci = bci;
    VERIFY(false, error, (int)bci);
}

static void reach(void *checker, const struct verifier_frame *frame, int64_t bci, bool is_handler) {
    match(checker, frame, bci,
          is_handler ? "Stack map does not match the one at exception handler %d"
                     : "Inconsistent stackmap frames at branch target %d");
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
        .frames = verifier_allocate(verifier, code->length * sizeof *checker.frames)};
    verifier_check_handlers(verifier);
    check_local_variable_ranges(verifier);
    read_frames(&checker, argument_slots);
    struct bytecode *instruction = &verifier->instruction;
    bool is_reached = true;
    for (uint32_t bci = 0; bytecode_decode(code, bci, instruction); bci = instruction->next) {
        if (checker.frames[bci] && is_reached)
            match(&checker, &verifier->frame, bci, "Instruction type does not match stack map");
        if (checker.frames[bci])
            verifier_load_frame(verifier, checker.frames[bci]);
        VERIFY(is_reached || checker.frames[bci], "Expecting a stack map frame");
        verifier_check_operands(verifier);
        verifier_step(verifier, reach, &checker);
        is_reached = bytecode_falls_through(instruction->opcode);
    }
    instruction->bci = code->length;
    VERIFY(!is_reached, "Control flow falls through code end");
}
