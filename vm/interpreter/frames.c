// Calls from C into Java, and walks of the Java stack.
#include <ucontext.h>

#include "interpreter/code.h"
#include "runtime/call.h"
#include "runtime/exception.h"

static uint64_t return_to_c(HANDLER_PARAMETERS) {
    return accumulator;
}

// What stands for the C caller on the Java stack: a frame of no method, in the middle of a call.
static const struct vm_code entry_code = {.register_count = 1};
static const struct cell entry_cells[] = {{.d = 0}, {.handler = return_to_c}};

static struct vm_frame *frame_after(const struct vm_frame *frame) {
    return (struct vm_frame *)((char *)frame + code_frame_bytes(frame->code));
}

union vm_value vm_call(struct vm_thread *thread, struct vm_method *method,
                       const union vm_value *arguments) {
    struct vm_frame *caller = thread->frame;
    struct vm_frame *entry = caller ? frame_after(caller) : (struct vm_frame *)thread->stack_base;
    if (GC_UNLIKELY((char *)entry > thread->stack_limit ||
                    (char *)__builtin_frame_address(0) < thread->c_stack_limit)) {
        vm_throw_stack_overflow(thread);
        return VM_VOID;
    }
    *entry = (struct vm_frame){.caller = caller, .pc = entry_cells, .code = &entry_code};
    struct vm_frame *frame = frame_after(entry);
    *frame = (struct vm_frame){.caller = entry, .code = code_of(method)};
    for (unsigned i = 0; i < method->argument_count; i++)
        frame->registers[i] = arguments[i];

    const struct cell *pc = frame->code->cells;
    op_handler *handler = atomic_load_explicit(&pc->handler, memory_order_acquire);
    uint64_t result = handler(pc, frame, frame->registers[0].bits, thread, thread->mutator);
    thread->frame = caller;
    return (union vm_value){.bits = result};
}

static struct vm_cursor cursor_at(const struct vm_frame *frame) {
    while (frame && !frame->code->method)
        frame = frame->caller;
    if (!frame)
        return (struct vm_cursor){0};
    return (struct vm_cursor){.method = frame->code->method,
                              .bci = frame->code->has_bytecode ? frame_site(frame)->bci : -1,
                              .frame = frame};
}

struct vm_cursor vm_stack_top(const struct vm_thread *thread) {
    return cursor_at(thread->frame);
}

void vm_cursor_advance(struct vm_cursor *cursor) {
    *cursor = cursor_at(cursor->frame->caller);
}

union vm_value vm_cursor_argument(const struct vm_cursor *cursor, unsigned number) {
    GC_ASSERT(cursor->method->shows_arguments && number < cursor->method->argument_count);
    return cursor->frame->registers[number];
}

// A handler publishes its frame only before it runs C code, but it seldom moves its parameters.
void vm_stack_recover(struct vm_thread *thread, __attribute__((unused)) const void *context) {
#ifdef __x86_64__
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    struct vm_frame *frame = (struct vm_frame *)registers[REG_RSI];
    const struct cell *pc = (const struct cell *)registers[REG_RDI];
    if (registers[REG_RCX] != (greg_t)thread || (char *)frame < thread->stack_base ||
        (char *)frame > thread->stack_limit + VM_STACK_SLACK)
        return;
    frame->pc =
        (size_t)(pc - frame->code->cells) < frame->code->cell_count ? pc : frame->code->cells;
    thread->frame = frame;
#endif
}

void vm_cursor_visit_roots(const struct vm_cursor *cursor, gc_root_visitor *visit, void *context) {
    const struct vm_frame *frame = cursor->frame;
    const uint64_t *map = &frame->code->maps[frame_site(frame)->map];
    union vm_value *registers = (union vm_value *)frame->registers;
    for (uint32_t word = 0; word < ir_map_words(frame->code->register_count); word++)
        for (uint64_t bits = map[word]; bits; bits &= bits - 1)
            visit(&registers[word * 64 + __builtin_ctzll(bits)].ref, context);
}

void vm_stack_visit_roots(const struct vm_thread *thread, gc_root_visitor *visit, void *context) {
    VM_EACH_FRAME(frame, thread)
        vm_cursor_visit_roots(&frame, visit, context);
}
