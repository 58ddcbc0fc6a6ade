#include "compiler/engine/code.h"

#include <stdlib.h>
#include <utlist.h>

#include "classfile/descriptor.h"
#include "compiler/compiler.h"
#include "compiler/engine/cache.h"
#include "compiler/engine/frames.h"
#include "compiler/engine/listing.h"
#include "compiler/graph/library.h"
#include "runtime/above.h"

pthread_mutex_t jit_code_lock = PTHREAD_MUTEX_INITIALIZER;

static struct jit_code *all_code;
static atomic_size_t bytes_in_use, bytes_to_sweep;

size_t jit_bytes_in_use(void) {
    return bytes_in_use;
}

void jit_for_each_code(void (*visit)(const struct jit_code *code, void *context), void *context) {
    pthread_mutex_lock(&jit_code_lock);
    for (const struct jit_code *code = all_code; code; code = code->next)
        visit(code, context);
    pthread_mutex_unlock(&jit_code_lock);
}

// ---- Changes of state, under the lock

static struct cell *counter_of(const struct jit_code *code) {
    return (struct cell *)&code->source->cells[code->entry_cell];
}

static void set_current(const struct jit_code *code, const struct jit_code *current) {
    counter_of(code)->compiled = current;
    if (code->entry_cell == 0)
        code->source->method->entry = current ? (const void *)current->start : vm_interpreter_entry;
}

static void retire(struct jit_code *code, enum jit_code_state state) {
    if (code->state == JIT_CURRENT) {
        bytes_to_sweep += code->size;
        jit_list_event(code, "made not entrant");
    }
    code->state = state;
}

void jit_retire(struct jit_code *code) {
    pthread_mutex_lock(&jit_code_lock);
    if (code->state == JIT_CURRENT) {
        set_current(code, NULL);
        retire(code, JIT_RETIRED);
    }
    pthread_mutex_unlock(&jit_code_lock);
}

static void invalidate(struct jit_code *code) {
    if (code->state == JIT_CURRENT)
        set_current(code, NULL);
    retire(code, JIT_INVALID);
    for (uint32_t i = 0; i < code->return_count; i++)
        jit_divert_return(jit_cache_writable(code->start + code->returns[i]));
}

// The caller is running.
static void free_code(struct jit_code *code) {
    DL_DELETE2(all_code, code, previous, next);
    jit_cache_free(code->start, code->size);
    bytes_in_use -= code->size;
    bytes_to_sweep -= code->state == JIT_CURRENT ? 0 : code->size;
    for (uint32_t i = 0; i < code->root_count; i++)
        gc_root_free(code->roots[i]);
    vm_arena_free(&code->memory);
    free(code);
}

// ---- Installing

#define KEEP(code, list) keep(code, (list).items, (list).count * sizeof *(list).items)

static void *keep(struct jit_code *code, const void *items, size_t bytes) {
    return bytes ? memcpy(vm_arena_allocate(&code->memory, bytes), items, bytes) : NULL;
}

static void note_arguments(struct jit_code *code) {
    const struct vm_method *method = code->source->method;
    struct descriptor_kinds kinds;
    descriptor_read(method->descriptor, !(method->access & ACC_STATIC), &kinds);
    for (unsigned i = 0; i < kinds.count; i++)
        code->narrow_arguments[i / 64] |= (uint64_t)!descriptor_kind_is_wide(kinds.arguments[i])
                                          << i % 64;
}

static void fill_in(struct jit_code *code, struct jit_graph *graph,
                    const struct jit_assembly *assembly) {
    static uint32_t latest_id;
    JIT_LIST(struct gc_slot *) roots = {0};
    JIT_EACH(object, graph->objects)
        if ((*object)->is_used && !(*object)->is_borrowed)
            JIT_PUSH(&graph->arena, roots, (*object)->root);
    code->id = ++latest_id;
    code->source = graph->code;
    code->entry_cell = graph->entry_cell;
    code->size = assembly->size;
    code->hot_bytes = assembly->hot_end;
    code->frame_bytes = assembly->frame_bytes;
    code->scopes = KEEP(code, assembly->metadata.scopes);
    code->words = KEEP(code, assembly->metadata.words);
    code->constants = KEEP(code, assembly->metadata.constants);
    code->returns = KEEP(code, assembly->returns);
    code->return_count = assembly->returns.count;
    code->faults = KEEP(code, assembly->faults);
    code->fault_count = assembly->faults.count;
    code->dependencies = KEEP(code, graph->dependencies);
    code->dependency_count = graph->dependencies.count;
    code->roots = KEEP(code, roots);
    code->root_count = roots.count;
    note_arguments(code);
    memcpy(jit_cache_writable(code->start), assembly->bytes, assembly->size);
}

// Whoever changes one of these afterwards takes the lock, and then finds the code.
static bool is_still_true(struct vm_thread *thread, const struct jit_dependency *dependency) {
    if (dependency->kind == JIT_ON_ASSUMPTION) {
        struct vm_assumption *assumption = (struct vm_assumption *)dependency->subject;
        assumption->is_relied_on = true;
        return !assumption->is_broken;
    }
    if (dependency->kind == JIT_ON_CLASS)
        return true;
    const gc_ref site = gc_weak_root_get(thread->mutator, (struct gc_slot *)dependency->subject);
    return site && jit_library_call_site_target(thread, site) ==
                       gc_weak_root_get(thread->mutator, dependency->target);
}

static const char *try_to_install(struct jit_code *code, struct jit_graph *graph,
                                  const struct jit_assembly *assembly) {
    JIT_EACH(dependency, graph->dependencies)
        if (!is_still_true(graph->thread, dependency))
            return JIT_OUTDATED;
    code->start = jit_cache_allocate(assembly->size, code);
    if (!code->start)
        return JIT_CACHE_FULL;
    fill_in(code, graph, assembly);
    bytes_in_use += code->size;
    DL_APPEND2(all_code, code, previous, next);
    jit_list_installation(code, assembly);
    struct jit_code *earlier = (struct jit_code *)counter_of(code)->compiled;
    set_current(code, code);
    if (earlier)
        retire(earlier, JIT_RETIRED);
    return NULL;
}

struct jit_code *jit_install(struct jit_graph *graph, const struct jit_assembly *assembly) {
    struct jit_code *code = vm_zeroed(1, sizeof *code);
    gc_leave_native(graph->thread->mutator);
    pthread_mutex_lock(&jit_code_lock);
    const char *failure = try_to_install(code, graph, assembly);
    pthread_mutex_unlock(&jit_code_lock);
    gc_enter_native(graph->thread->mutator);
    if (failure) {
        free(code);
        jit_give_up(graph, failure);
    }
    return code;
}

// ---- Invalidating

static void do_nothing(__attribute__((unused)) struct gc_mutator *mutator,
                       __attribute__((unused)) void *context) {}

// Code that is invalid already counts too, since whoever made it so may still be waiting.
bool jit_invalidate(struct vm_thread *thread,
                    bool (*picks)(const struct jit_code *code, const void *subject),
                    const void *subject) {
    bool has_found = false;
    pthread_mutex_lock(&jit_code_lock);
    for (struct jit_code *code = all_code; code; code = code->next) {
        if (!picks(code, subject))
            continue;
        has_found = true;
        if (code->state != JIT_INVALID)
            invalidate(code);
    }
    pthread_mutex_unlock(&jit_code_lock);
    // Every safepoint of that code now leads out of it.
    if (has_found)
        gc_handshake_all(thread->mutator, do_nothing, NULL);
    return has_found;
}

static bool relies_on(const struct jit_code *code, const void *assumption) {
    for (uint32_t i = 0; i < code->dependency_count; i++)
        if (code->dependencies[i].subject == assumption)
            return true;
    return false;
}

void vm_break_assumption(struct vm_thread *thread, struct vm_assumption *assumption) {
    if (!assumption->is_broken)
        assumption->is_broken = true;
    if (assumption->is_relied_on) {
        jit_invalidate(thread, relies_on, assumption);
        assumption->is_relied_on = false;
    }
}

static bool has_target_of(const struct jit_code *code, const void *site) {
    struct gc_mutator *mutator = vm_thread_current()->mutator;
    for (uint32_t i = 0; i < code->dependency_count; i++)
        if (code->dependencies[i].kind == JIT_ON_CALL_SITE &&
            gc_weak_root_get(mutator, (struct gc_slot *)code->dependencies[i].subject) ==
                *(const gc_ref *)site)
            return true;
    return false;
}

bool jit_call_site_changed(struct vm_thread *thread, gc_ref site) {
    return jit_invalidate(thread, has_target_of, &site);
}

static bool names_dying_class(const struct jit_code *code) {
    for (uint32_t i = 0; i < code->dependency_count; i++)
        if (code->dependencies[i].kind == JIT_ON_CLASS &&
            ((const struct vm_class *)code->dependencies[i].subject)->is_dying)
            return true;
    return false;
}

// A frame keeps its own class loaded. Code that only names one may go on to its next safepoint: it
// meets no instance of the class, and the type is not reused before the next collection.
void jit_drop_dying_code(void) {
    pthread_mutex_lock(&jit_code_lock);
    for (struct jit_code *code = all_code, *next; code; code = next) {
        next = code->next;
        if (code->source->method->holder->is_dying)
            free_code(code);
        else if (code->state != JIT_INVALID && names_dying_class(code))
            invalidate(code);
    }
    pthread_mutex_unlock(&jit_code_lock);
}

// ---- Sweeping

static void spare_code(struct jit_code *code) {
    code->may_be_freed = false;
}

static void spare_running_code(struct gc_mutator *mutator, __attribute__((unused)) void *context) {
    jit_for_each_running_code(gc_mutator_data(mutator), spare_code);
}

// Code that is not current gets no new frames, so what no thread runs at its handshake stays
// unused.
void jit_sweep(struct vm_thread *thread) {
    static atomic_bool is_sweeping;
    if (bytes_to_sweep == 0 || atomic_exchange(&is_sweeping, true))
        return;
    pthread_mutex_lock(&jit_code_lock);
    for (struct jit_code *code = all_code; code; code = code->next)
        code->may_be_freed = code->state != JIT_CURRENT;
    pthread_mutex_unlock(&jit_code_lock);
    gc_handshake_all(thread->mutator, spare_running_code, NULL);
    pthread_mutex_lock(&jit_code_lock);
    for (struct jit_code *code = all_code, *next; code; code = next) {
        next = code->next;
        if (code->may_be_freed && code->user_count == 0)
            free_code(code);
    }
    pthread_mutex_unlock(&jit_code_lock);
    is_sweeping = false;
}
