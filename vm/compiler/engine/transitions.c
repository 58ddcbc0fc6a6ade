// The ways into compiled code and out of it, and the unwinding of its frames by an exception.
#include "compiler/engine/cache.h"
#include "compiler/engine/frames.h"
#include "compiler/engine/tier.h"
#include "interpreter/profile.h"
#include "runtime/object.h"

struct tiering_outcome tiering_run(struct vm_thread *thread, struct vm_frame *frame,
                                   const struct jit_code *compiled) {
    struct gc_mutator *mutator = thread->mutator;
    const struct vm_method *method = frame->code->method;
    mutator->embedder_words[JIT_WORD_THREAD] = thread;
    mutator->embedder_words[JIT_WORD_STACK_LIMIT] = thread->c_stack_limit + VM_COMPILED_FRAME_BYTES;
    if (compiled->entry_cell) {
        thread->arguments[0].bits = (uintptr_t)frame->registers;
    } else {
        for (unsigned i = 0; i < method->argument_count; i++) {
            const bool is_narrow = compiled->narrow_arguments[i / 64] >> i % 64 & 1;
            thread->arguments[i].bits =
                is_narrow ? frame->registers[i].ref : frame->registers[i].bits;
        }
    }
    thread->frame = frame->caller;
    const union vm_value result = {.bits = jit_enter(compiled->start, mutator, method)};
    struct vm_frame *resumed = thread->resumed_frame;
    thread->resumed_frame = NULL;
    return (struct tiering_outcome){result, resumed};
}

// Finds where the pending exception goes: to a handler in compiled code, or out of
// the run. A frame that may have a handler which has not been compiled is interpreted.
static __attribute__((noinline)) struct jit_continuation unwind(struct vm_thread *thread,
                                                                struct jit_continuation next) {
    while (thread->exception && !jit_ends_run(next.return_address)) {
        struct jit_code *code = jit_code_at(*next.return_address);
        const struct jit_site *site = jit_site_after(*next.return_address);
        if (site->to_handler && code->state != JIT_INVALID) {
            *next.return_address = (char *)(&site->to_handler + 1) + site->to_handler;
            next.value = thread->exception;
            thread->exception = GC_NULL;
        } else if (site->flags & JIT_SITE_IS_GUARDED) {
            jit_note_trap(code);
            next = jit_deoptimize(thread, site, next.return_address, NULL);
        } else {
            next.return_address = jit_caller_of(next.return_address, code);
        }
    }
    return next;
}

static struct jit_continuation go_on(struct vm_thread *thread, struct jit_continuation next) {
    return GC_UNLIKELY(thread->exception) ? unwind(thread, next) : next;
}

struct jit_continuation jit_call_interpreter(struct vm_thread *thread, struct vm_method *method,
                                             void **return_address) {
    struct vm_frame *caller = thread->frame;
    jit_push_anchor(thread, return_address, NULL);
    const union vm_value result = frame_call(thread, method, thread->arguments);
    thread->frame = caller;
    return go_on(thread, (struct jit_continuation){result.bits, return_address});
}

struct jit_continuation jit_call_runtime(struct vm_thread *thread, vm_builtin_function *function,
                                         void **return_address) {
    struct vm_frame *caller = thread->frame;
    jit_push_anchor(thread, return_address, NULL);
    const union vm_value result = function(thread, thread->arguments);
    thread->frame = caller;
    return go_on(thread, (struct jit_continuation){result.bits, return_address});
}

static gc_ref allocate(struct vm_thread *thread, const struct jit_site *site, uint64_t request) {
    const gc_type type = (gc_type)request;
    const uint32_t length = request >> 32;
    if (vm_classes_by_type[type]->component && length > VM_MAX_ARRAY_LENGTH)
        return GC_NULL;
    const gc_ref object = gc_allocate_tentatively(thread->mutator, type, length);
    if (object && site->flags & JIT_SITE_SKIPS_BARRIERS)
        gc_prepare_new(thread->mutator, object);
    return object;
}

// Whatever would have to be thrown here is left to the interpreter, which tries once more.
void jit_slow_path(struct vm_thread *thread, struct jit_saved *saved) {
    const struct jit_site *site = jit_site_after(saved->return_address);
    const struct vm_frame *anchor = jit_push_anchor(thread, &saved->return_address, saved);
    bool may_go_on;
    if (site->kind == JIT_SITE_POLL) {
        gc_safepoint(thread->mutator);
        may_go_on = !thread->has_requests;
    } else {
        uint64_t *result = &saved->registers[JIT_RESULT_REGISTER];
        *result = allocate(thread, site, *result);
        may_go_on = *result != GC_NULL;
    }
    thread->frame = anchor->caller;
    if (!may_go_on)
        saved->return_address = (void *)site;
}

struct jit_continuation jit_leave_at_site(struct vm_thread *thread, struct jit_saved *saved) {
    enum { MOST_GUARDS_BETWEEN_FAILURES = 1000 };
    const struct jit_site *site =
        (const struct jit_site *)((char *)saved->return_address - sizeof site->call);
    struct jit_code *code = jit_code_at(site);
    thread->has_declined = false;
    if (thread->guards_until_failure < 0) {
        thread->guards_until_failure = (int32_t)(vm_now() % MOST_GUARDS_BETWEEN_FAILURES);
    } else if (site->kind == JIT_SITE_TRAP) {
        const struct jit_scope_record *scope = &code->scopes[site->scope];
        if (site->guess)
            site_mark(&scope->code->sites[scope->cell], site->guess);
        profile_start(scope->code);
        jit_note_trap(code);
    }
    return go_on(thread, jit_deoptimize(thread, site, &saved->return_address, saved));
}
