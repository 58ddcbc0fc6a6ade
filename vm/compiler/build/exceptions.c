// Exceptions and monitors. Within the graph a throw is a chain of type tests and jumps: through the
// handlers of its own scope, and then through those of each caller that has been inlined.
#include "compiler/base/helpers.h"
#include "compiler/build/builder.h"
#include "runtime/resolve.h"

// How likely a call is to throw once it has, and a monitor to be contended.
#define THROW_RATE 0.01f
#define CONTENTION_RATE 0.001f

static bool is_synchronized(const struct jit_scope *scope) {
    const struct vm_code *code = scope->source->code;
    return code->monitor_register != IR_NONE &&
           scope->source->cells[scope->op] >= code->locked_from;
}

bool build_is_guarded(const struct jit_scope *scope) {
    return scope->is_guarded || scope->node->block->handlers.count > 0 || is_synchronized(scope);
}

// Throws as if the scope's op had. Unless that simply leaves the frame, the interpreter takes over.
static void throw_at(struct jit_builder *builder, struct jit_scope *scope,
                     struct jit_node *exception, bool is_guarded) {
    if (!builder->graph->block)
        return;
    struct jit_node *call = JIT_NODE(builder->graph, JIT_CALL_RUNTIME, 'V', exception);
    call->builtin = jit_throw;
    call->is_guarded = is_guarded;
    call->position = build_position(builder, scope);
    call->state = is_guarded ? build_state_across(builder, scope) : NULL;
    jit_add(builder->graph, call);
    build_end(builder);
}

static void go_to_handler(struct jit_builder *builder, struct jit_scope *scope,
                          const struct source_block *handler, struct jit_node *exception) {
    const struct vm_code *code = scope->source->code;
    struct jit_node **registers =
        jit_copy(&builder->graph->arena, scope->registers, code->register_count * sizeof exception);
    registers[code->exception_register] = exception;
    builder->checkpoint = NULL;
    build_jump(builder, scope, registers, handler);
}

static void try_handlers(struct jit_builder *builder, struct jit_scope *scope,
                         struct jit_node *exception) {
    JIT_EACH(handler, scope->node->block->handlers) {
        const struct jit_way *otherwise = NULL;
        if (handler->catch_class) {
            const struct vm_class *class =
                vm_resolved_class(build_holder(scope), handler->catch_class);
            if (!class) {
                throw_at(builder, scope, exception, true);
                return;
            }
            otherwise = build_if(builder, jit_type_test(JIT_IS_INSTANCE, exception, class), 0.5f);
        }
        go_to_handler(builder, scope, handler->block, exception);
        build_resume(builder, otherwise);
    }
}

static struct jit_node *monitor_node(struct jit_builder *builder, enum jit_op op,
                                     struct jit_node *object) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *thread = jit_thread(graph);
    struct jit_node *node = JIT_NODE(graph, op, 'I', thread, object);
    node->position = build_position(builder, builder->scope);
    node->function = (void (*)(void))(op == JIT_LOCK ? jit_try_lock : jit_unlock);
    return build_effect(builder, node, op == JIT_LOCK ? JIT_MUTABLE_PARTS : 0);
}

static void release_monitor(struct jit_builder *builder, struct jit_scope *scope,
                            struct jit_node *exception) {
    struct jit_node *released =
        monitor_node(builder, JIT_UNLOCK, scope->registers[scope->source->code->monitor_register]);
    const struct jit_way *not_owner =
        build_if(builder, jit_is_not_zero(builder->graph, released), 1);
    struct jit_way *owner = NULL;
    build_leave(builder, &owner, NULL);
    build_resume(builder, not_owner);
    throw_at(builder, scope, exception, true);
    build_resume(builder, owner);
}

void build_throw(struct jit_builder *builder, struct jit_node *exception) {
    for (struct jit_scope *scope = builder->scope; scope; scope = scope->caller) {
        try_handlers(builder, scope, exception);
        if (builder->graph->block && is_synchronized(scope))
            release_monitor(builder, scope, exception);
    }
    throw_at(builder, builder->scope, exception, false);
}

// Where a handler may be near, the exception is a value of a known class. The choice of the handler
// then folds away, and if nothing else looks at the value, it is never made.
void build_failure(struct jit_builder *builder, enum vm_check check, struct jit_node *first,
                   struct jit_node *second) {
    struct jit_scope *scope = builder->scope;
    struct jit_node *const arguments[] = {jit_int(builder->graph, check), first, second};
    const uint32_t count = 1 + !!first + !!second;
    const struct vm_class *class = vm_class_thrown_by(check);
    if (!class || !build_is_guarded(scope)) {
        build_runtime_call(builder, jit_throw_failure, 'V', count, arguments);
        build_end(builder);
        return;
    }
    struct jit_node *made = jit_node_new(builder->graph, JIT_CALL_RUNTIME, 'L', count, arguments);
    made->builtin = jit_make_failure;
    made->type = (struct jit_type){class, true, true};
    made->is_guarded = true;
    made->position = build_position(builder, scope);
    made->state = build_state_across(builder, scope);
    build_throw(builder, build_effect(builder, made, 0));
}

static void add_exception_edge(struct jit_builder *builder) {
    struct jit_graph *graph = builder->graph;
    struct jit_block *from = graph->block, *returned = jit_block_new(graph),
                     *threw = jit_block_new(graph);
    jit_append(graph, jit_node_new(graph, JIT_CAUGHT, 'V', 0, NULL));
    returned->probability = 1 - THROW_RATE;
    threw->probability = THROW_RATE;
    jit_link(graph, from, returned);
    jit_link(graph, from, threw);
    jit_begin(graph, returned);
    jit_begin(graph, threw);
    struct jit_node *exception = jit_append(graph, jit_node_new(graph, JIT_CATCH, 'L', 0, NULL));
    exception->type.is_non_null = true;
    build_throw(builder, exception);
    graph->block = returned;
    builder->checkpoint = NULL;
}

struct jit_node *build_call_node(struct jit_builder *builder, struct jit_node *call,
                                 jit_parts parts) {
    struct jit_scope *scope = builder->scope;
    call->position = build_position(builder, scope);
    call->state = build_state_across(builder, scope);
    call->is_guarded = build_is_guarded(scope);
    build_effect(builder, call, parts);
    if (call->is_guarded && build_site(scope)->marks & SITE_THREW &&
        !builder->graph->block->is_doomed)
        add_exception_edge(builder);
    return call;
}

struct jit_node *build_runtime_call(struct jit_builder *builder, vm_builtin_function *function,
                                    char kind, uint32_t count, struct jit_node *const arguments[]) {
    struct jit_node *call = jit_node_new(builder->graph, JIT_CALL_RUNTIME, kind, count, arguments);
    call->builtin = function;
    return build_call_node(builder, call, JIT_MUTABLE_PARTS);
}

// ---- Monitors

void build_lock(struct jit_builder *builder, struct jit_node *object) {
    struct jit_node *taken = monitor_node(builder, JIT_LOCK, object);
    const struct jit_way *contended =
        build_if(builder, jit_is_not_zero(builder->graph, taken), 1 - CONTENTION_RATE);
    struct jit_way *held = NULL;
    build_leave(builder, &held, NULL);
    build_resume(builder, contended);
    if (contended)
        build_runtime_call(builder, jit_lock, 'V', 1, &object);
    build_leave(builder, &held, NULL);
    build_join(builder, held);
}

// It fails only for a thread that is not the owner, and has then done nothing.
void build_unlock(struct jit_builder *builder, struct jit_node *object) {
    struct jit_graph *graph = builder->graph;
    struct jit_state *before = build_checkpoint(builder);
    struct jit_node *released = monitor_node(builder, JIT_UNLOCK, object);
    jit_add(graph, jit_guard_new(graph, jit_is_not_zero(graph, released), before,
                                 build_position(builder, builder->scope)));
}
