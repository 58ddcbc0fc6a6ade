// The interpreter's state at an op, and the checks that lead back to it.
#include "compiler/build/builder.h"

// How likely a check is to fail, once it has.
#define FAILURE_RATE 0.01f

struct jit_position *build_position(struct jit_builder *builder, struct jit_scope *scope) {
    const uint32_t cell = scope->source->cells[scope->op];
    if (!scope->position || scope->position->cell != cell) {
        scope->position = JIT_NEW(&builder->graph->arena, struct jit_position, 1);
        *scope->position = (struct jit_position){
            .caller = scope->caller ? build_position(builder, scope->caller) : NULL,
            .code = scope->source->code,
            .cell = cell};
    }
    return scope->position;
}

static bool is_for_handler(const struct jit_scope *scope, uint16_t number) {
    JIT_EACH(handler, scope->node->block->handlers)
        if (handler->block->kinds[number])
            return true;
    return number == scope->source->code->monitor_register;
}

static struct jit_state *new_state(struct jit_builder *builder, struct jit_scope *scope,
                                   const uint64_t *live) {
    const uint32_t words = ir_map_words(scope->source->code->register_count);
    uint32_t count = 0;
    for (uint32_t word = 0; word < words; word++)
        count += __builtin_popcountll(live[word]);
    if (scope->caller && !scope->caller_state)
        scope->caller_state = build_state_across(builder, scope->caller);
    struct jit_state *state =
        jit_allocate(&builder->graph->arena, sizeof *state + count * sizeof *state->bindings);
    state->caller = scope->caller_state;
    state->position = build_position(builder, scope);
    state->birth = builder->graph->node_count;
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t bits = live[word]; bits; bits &= bits - 1) {
            const uint16_t number = word * 64 + __builtin_ctzll(bits);
            if (scope->registers[number])
                state->bindings[state->count++] = (struct jit_binding){
                    scope->registers[number], number, is_for_handler(scope, number)};
        }
    }
    return state;
}

struct jit_state *build_state_before(struct jit_builder *builder, struct jit_scope *scope) {
    return new_state(builder, scope, source_live_before(scope->source, scope->op));
}

struct jit_state *build_state_across(struct jit_builder *builder, struct jit_scope *scope) {
    return new_state(builder, scope, source_live_across(scope->source, scope->op));
}

struct jit_state *build_checkpoint(struct jit_builder *builder) {
    if (!builder->checkpoint)
        builder->checkpoint = build_state_before(builder, builder->scope);
    return builder->checkpoint;
}

struct jit_node *build_effect(struct jit_builder *builder, struct jit_node *node, jit_parts parts) {
    node->parts = parts;
    builder->checkpoint = NULL;
    return jit_add(builder->graph, node);
}

// The interpreter would make an object of its own, so filling one that is newer than the checkpoint
// is no side effect.
void build_effect_on(struct jit_builder *builder, const struct jit_node *object,
                     struct jit_node *node, jit_parts parts) {
    struct jit_state *checkpoint = builder->checkpoint;
    build_effect(builder, node, parts);
    if (checkpoint && jit_is_allocation(object) && object->id >= checkpoint->birth)
        builder->checkpoint = checkpoint;
}

struct jit_node *build_retriable(struct jit_builder *builder, struct jit_node *node) {
    node->state = build_checkpoint(builder);
    node->position = build_position(builder, builder->scope);
    return node;
}

// ---- Guards

void build_guard(struct jit_builder *builder, struct jit_condition condition,
                 enum jit_guess guess) {
    if (jit_decide(builder->graph, &condition) == JIT_YES)
        return;
    struct jit_node *guard = jit_guard_new(builder->graph, condition, NULL, NULL);
    guard->guess = guess;
    jit_add(builder->graph, build_retriable(builder, guard));
}

void build_end(struct jit_builder *builder) {
    jit_append(builder->graph, jit_node_new(builder->graph, JIT_UNREACHABLE, 'V', 0, NULL));
    builder->graph->block = NULL;
}

void build_trap(struct jit_builder *builder) {
    if (!builder->graph->block)
        return;
    build_guard(builder, jit_never(), JIT_FROM_PROFILE);
    build_end(builder);
}

void build_require(struct jit_builder *builder, struct jit_condition condition, enum vm_check check,
                   struct jit_node *first, struct jit_node *second) {
    struct jit_graph *graph = builder->graph;
    // A check that is sure to fail is left to the interpreter, so that there is a block to go on
    // in.
    if (!(build_site(builder->scope)->marks & SITE_THREW) || graph->block->is_doomed ||
        jit_decide(graph, &condition) != JIT_MAYBE) {
        build_guard(builder, condition, JIT_FROM_PROFILE);
        return;
    }
    struct jit_way *passed = NULL;
    if (condition.passes_null) {
        const struct jit_way *not_null = build_if(
            builder, jit_compare(condition.a, IR_EQUAL, jit_constant(graph, 'L', 0)), 0.1f);
        build_leave(builder, &passed, NULL);
        build_resume(builder, not_null);
        condition.passes_null = false;
    }
    const struct jit_way *failed = build_if(builder, condition, 1 - FAILURE_RATE);
    build_leave(builder, &passed, NULL);
    build_resume(builder, failed);
    if (failed)
        build_failure(builder, check, first, second);
    build_join(builder, passed);
}

void build_null_check(struct jit_builder *builder, struct jit_node *object) {
    build_require(builder, jit_is_not_zero(builder->graph, object), VM_NULL_POINTER, NULL, NULL);
}

static struct jit_node *current_value(struct jit_builder *builder, char kind, const void *address) {
    struct jit_node *load = build_access_node(builder, JIT_LOAD, kind,
                                              jit_pointer(builder->graph, address), NULL, 0, 0);
    load->access.is_pinned = true;
    return jit_add(builder->graph, load);
}

void build_initialization_check(struct jit_builder *builder, const struct vm_class *class) {
    struct jit_graph *graph = builder->graph;
    // Whoever has called a static method has passed the check of its class.
    const struct vm_method *root = graph->code->method;
    if (vm_class_is_initialized(class) || (root->holder == class && root->access & ACC_STATIC))
        return;
    struct jit_node *thread = jit_thread(graph);
    struct jit_node *state = current_value(builder, 'I', (const void *)&class->state);
    struct jit_node *wanted = jit_select(
        graph, jit_compare(current_value(builder, 'J', &class->initializer), IR_EQUAL, thread),
        jit_int(graph, VM_CLASS_INITIALIZING), jit_int(graph, VM_CLASS_INITIALIZED));
    // The thread that has initialised it stays on record, and passes either way.
    struct jit_node *excess = jit_binary(graph, JIT_SUB, state, wanted);
    struct jit_node *span = jit_binary(graph, JIT_SUB, jit_int(graph, VM_CLASS_FAILED), wanted);
    build_guard(builder, jit_below(excess, span), JIT_FROM_PROFILE);
    // Another thread may just have finished, so nothing can have been read in advance.
    build_order(builder, JIT_ORDER);
}
