// Walks of compiled frames, for stack traces and for the collector.
#include "compiler/engine/frames.h"

#include "compiler/compiler.h"
#include "compiler/engine/cache.h"

static void *const *newest_of(const struct vm_frame *anchor) {
    return (void *const *)anchor->registers[ANCHOR_RETURN_ADDRESS].bits;
}

static const struct jit_scope_record *innermost_scope(void *const *return_address) {
    return &jit_code_at(*return_address)->scopes[jit_site_after(*return_address)->scope];
}

bool tiering_advance(struct vm_cursor *cursor) {
    const struct jit_scope_record *scope = cursor->scope ? jit_caller_scope(cursor->scope) : NULL;
    if (!scope) {
        void *const *word = cursor->return_address;
        word = word ? jit_caller_of(word, jit_code_at(*word)) : newest_of(cursor->frame);
        if (jit_ends_run(word))
            return false;
        cursor->return_address = word;
        scope = innermost_scope(word);
    }
    cursor->scope = scope;
    cursor->method = scope->code->method;
    cursor->bci = scope->code->has_bytecode ? scope->code->sites[scope->cell].bci : -1;
    cursor->elided_locks = scope->elided_locks;
    return true;
}

// Returns the caller's word. Only the newest frame of a run can have roots in registers.
static void *const *visit_frame(const struct vm_frame *anchor, void *const *return_address,
                                gc_root_visitor *visit, void *context) {
    const struct jit_code *code = jit_code_at(*return_address);
    const union jit_word *words = &code->words[jit_site_after(*return_address)->words];
    struct jit_saved *saved = (struct jit_saved *)anchor->registers[ANCHOR_SAVED_REGISTERS].bits;
    uint64_t *slots = (uint64_t *)(return_address + 1);
    for (const union jit_word *root = words + 1; root <= words + words->number; root++) {
        GC_ASSERT(root->value.where == JIT_AT_SLOT ||
                  (saved && return_address == newest_of(anchor)));
        uint64_t *place = root->value.where == JIT_AT_SLOT ? slots : saved->registers;
        visit((gc_ref *)&place[root->value.index], context);
    }
    return jit_caller_of(return_address, code);
}

void tiering_visit_roots(const struct vm_cursor *cursor, gc_root_visitor *visit, void *context) {
    if (cursor->scope == innermost_scope(cursor->return_address))
        visit_frame(cursor->frame, cursor->return_address, visit, context);
}

void tiering_visit_run(const struct vm_frame *anchor, gc_root_visitor *visit, void *context) {
    for (void *const *word = newest_of(anchor); !jit_ends_run(word);)
        word = visit_frame(anchor, word, visit, context);
}

void jit_for_each_running_code(const struct vm_thread *thread,
                               void (*visit)(struct jit_code *code)) {
    for (const struct vm_frame *frame = thread->frame; frame; frame = frame->caller) {
        if (frame->code != &anchor_code)
            continue;
        for (void *const *word = newest_of(frame); !jit_ends_run(word);
             word = jit_caller_of(word, jit_code_at(*word)))
            visit(jit_code_at(*word));
    }
}

// ---- Signals

bool tiering_catch_fault(void *context) {
    const uint8_t *instruction = jit_interrupted_at(context);
    const struct jit_code *code = jit_code_at(instruction);
    for (uint32_t i = 0; code && i < code->fault_count; i++) {
        if (code->start + code->faults[i].instruction == instruction) {
            jit_continue_at(context, code->start + code->faults[i].site);
            return true;
        }
    }
    return false;
}

// The frame that has failed is at no site, but its callers are. A word that leads nowhere shows
// that the stack pointer was not where it usually is.
const struct vm_method *tiering_recover(struct vm_thread *thread, const void *context) {
    const struct jit_code *code = jit_code_at(jit_interrupted_at(context));
    if (!code)
        return NULL;
    void *const *caller = jit_caller_of(jit_interrupted_stack(context) - 1, code);
    if (jit_code_at(*caller))
        jit_push_anchor(thread, caller, NULL);
    return code->source->method;
}
