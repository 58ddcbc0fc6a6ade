// Walks of the Java stack.
#include <ucontext.h>

#include "interpreter/tiering.h"

static inline struct vm_cursor cursor_at(const struct vm_frame *frame) {
    const struct vm_code *code = frame->code;
    return (struct vm_cursor){.method = code->method,
                              .bci = code->has_bytecode ? frame_site(frame)->bci : -1,
                              .frame = frame};
}

// Finds the first method at or under a frame.
static void settle(struct vm_cursor *cursor, const struct vm_frame *frame) {
    for (; frame; frame = frame->caller) {
        *cursor = cursor_at(frame);
        if (cursor->method || (frame->code == &anchor_code && tiering_advance(cursor)))
            return;
    }
    *cursor = (struct vm_cursor){0};
}

struct vm_cursor vm_stack_top(const struct vm_thread *thread) {
    // This spares copying a cursor that has just been written, which stalls the processor.
    if (thread->frame && thread->frame->code->method)
        return cursor_at(thread->frame);
    struct vm_cursor cursor;
    settle(&cursor, thread->frame);
    return cursor;
}

void vm_cursor_advance(struct vm_cursor *cursor) {
    const struct vm_frame *frame = cursor->frame, *caller = frame->caller;
    if (frame->code == &anchor_code && tiering_advance(cursor))
        return;
    if (caller && caller->code->method)
        *cursor = cursor_at(caller);
    else
        settle(cursor, caller);
}

union vm_value vm_cursor_argument(const struct vm_cursor *cursor, unsigned number) {
    GC_ASSERT(cursor->method->shows_arguments && number < cursor->method->argument_count);
    return cursor->frame->registers[number];
}

// A handler stores its frame and pc in the thread only before it calls C, so after a crash those
// are stale. But its parameters are usually still in the machine registers that they came in.
const struct vm_method *vm_stack_recover(struct vm_thread *thread, const void *context) {
    const struct vm_method *compiled = tiering_recover(thread, context);
    if (compiled)
        return compiled;
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    struct vm_frame *frame = (struct vm_frame *)registers[REG_RSI];
    const struct cell *pc = (const struct cell *)registers[REG_RDI];
    if (registers[REG_RCX] != (greg_t)thread || (char *)frame < thread->stack_base ||
        (char *)frame > thread->stack_limit + VM_STACK_SLACK)
        return NULL;
    frame->pc =
        (size_t)(pc - frame->code->cells) < frame->code->cell_count ? pc : frame->code->cells;
    thread->frame = frame;
    return NULL;
}

bool vm_catch_fault(void *context) {
    return tiering_catch_fault(context);
}

static void visit_registers(const struct vm_frame *frame, gc_root_visitor *visit, void *context) {
    const uint64_t *map = &frame->code->maps[frame_site(frame)->map];
    union vm_value *registers = (union vm_value *)frame->registers;
    for (uint32_t word = 0; word < ir_map_words(frame->code->register_count); word++)
        for (uint64_t bits = map[word]; bits; bits &= bits - 1)
            visit(&registers[word * 64 + __builtin_ctzll(bits)].ref, context);
}

void vm_cursor_visit_roots(const struct vm_cursor *cursor, gc_root_visitor *visit, void *context) {
    if (cursor->frame->code == &anchor_code)
        tiering_visit_roots(cursor, visit, context);
    else
        visit_registers(cursor->frame, visit, context);
}

void vm_stack_visit_roots(const struct vm_thread *thread, gc_root_visitor *visit, void *context) {
    for (const struct vm_frame *frame = thread->frame; frame; frame = frame->caller) {
        if (frame->code->method)
            visit_registers(frame, visit, context);
        else if (frame->code == &anchor_code)
            tiering_visit_run(frame, visit, context);
    }
}
