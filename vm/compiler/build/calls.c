// A call of a known method becomes the first of these that is possible: nodes that do its work, a
// leaf call of its intrinsic, its own ops inlined, or a real call.
#include "classfile/descriptor.h"
#include "compiler/build/builder.h"

// How likely an intrinsic is to decline, once it has.
#define DECLINE_RATE 0.05f

static char result_kind(const struct jit_call *call) {
    return jit_value_kind(descriptor_kind(call->result_type));
}

static void finish(struct jit_builder *builder, struct jit_call *call, struct jit_node *result) {
    build_leave(builder, &call->results, result->kind == 'V' ? NULL : result);
}

static struct jit_node *new_call(struct jit_builder *builder, const struct jit_call *call,
                                 enum jit_op op, struct jit_node *extra) {
    struct jit_node *node =
        jit_node_new(builder->graph, op, result_kind(call), call->count + (extra != NULL), NULL);
    for (uint32_t i = 0; i < node->input_count; i++)
        node->inputs[i] = i < call->count ? call->arguments[i] : extra;
    if (node->kind == 'L')
        node->type =
            jit_declared_type(build_named_class(build_holder(builder->scope), call->result_type));
    return node;
}

// A constructor sets final fields, and the plumbing of method handles may call one.
static jit_parts parts_written_by(const struct vm_method *method) {
    return !method || method->name[0] == '<' || method->is_lambda_form ? JIT_ALL_PARTS
                                                                       : JIT_MUTABLE_PARTS;
}

void build_indirect_call(struct jit_builder *builder, struct jit_call *call,
                         struct jit_node *method) {
    struct jit_node *node = new_call(builder, call, JIT_CALL, method);
    finish(builder, call, build_call_node(builder, node, parts_written_by(call->method)));
}

// ---- Intrinsics

static struct jit_node *declined_flag(struct jit_builder *builder, enum jit_op op) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *thread = jit_thread(graph);
    struct jit_node *access = build_access_node(builder, op, 'Z', thread, NULL, 0,
                                                offsetof(struct vm_thread, has_declined));
    access->access.is_pinned = true;
    if (op == JIT_STORE)
        access->inputs[JIT_VALUE] = jit_int(graph, false);
    return jit_add(graph, access);
}

// Leaves the current block open where the intrinsic has declined.
static void call_intrinsic(struct jit_builder *builder, struct jit_call *call,
                           const struct vm_builtin *builtin, bool may_fall_back) {
    struct jit_graph *graph = builder->graph;
    const enum vm_effect effect = builtin->effect;
    struct jit_node *node =
        new_call(builder, call, effect == VM_PURE ? JIT_CALL_PURE : JIT_CALL_LEAF, NULL);
    node->builtin = builtin->intrinsic;
    node->takes_array = true;
    if (effect == VM_PURE) {
        finish(builder, call, jit_add(graph, node));
        return;
    }
    const bool expects_success = !may_fall_back || build_may_guess(builder);
    struct jit_state *before = expects_success ? build_checkpoint(builder) : NULL;
    node->parts = effect == VM_READS             ? 0
                  : effect == VM_WRITES_ELEMENTS ? JIT_ELEMENT_PARTS
                                                 : JIT_MUTABLE_PARTS;
    jit_add(graph, node);
    if (effect != VM_READS)
        builder->checkpoint = NULL;
    struct jit_condition succeeded =
        jit_compare(declined_flag(builder, JIT_LOAD), IR_EQUAL, jit_int(graph, 0));
    if (expects_success) {
        // The interpreter clears the flag as it takes over.
        struct jit_node *guard =
            jit_guard_new(graph, succeeded, before, build_position(builder, builder->scope));
        guard->guess = JIT_OWN_GUESS;
        jit_add(graph, guard);
        finish(builder, call, node);
        return;
    }
    const struct jit_way *declined = build_if(builder, succeeded, 1 - DECLINE_RATE);
    finish(builder, call, node);
    build_resume(builder, declined);
    if (declined)
        declined_flag(builder, JIT_STORE);
}

// ---- Calls

void build_direct_call(struct jit_builder *builder, struct jit_call *call) {
    struct vm_method *method = call->method;
    if (builder->graph->block->is_doomed) {
        build_end(builder);
        return;
    }
    const struct vm_builtin *builtin = method->selection_error ? NULL : vm_find_builtin(method);
    if (!method->holder->loader && jit_library_expand(builder, call))
        return;
    if (builtin && builtin->intrinsic && builtin->effect != VM_SHORTCUT && !call->skips_intrinsic) {
        call_intrinsic(builder, call, builtin, true);
        if (!builder->graph->block)
            return;
        call->frequency *= DECLINE_RATE;
    }
    const struct jit_source *source = build_source_to_inline(builder, method, call->frequency);
    if (!source) {
        struct jit_node *node = new_call(builder, call, JIT_CALL, NULL);
        node->method = method;
        finish(builder, call, build_call_node(builder, node, parts_written_by(method)));
        return;
    }
    const bool is_foreign =
        call->is_foreign &&
        !vm_class_outlives(method->holder, builder->graph->code->method->holder);
    struct jit_way *ways =
        build_inlined(builder, source, call->arguments, call->frequency, is_foreign);
    for (struct jit_way *next; ways; ways = next) {
        next = ways->next;
        ways->next = call->results;
        call->results = ways;
    }
}

static struct jit_call read_call(struct jit_builder *builder, const char *descriptor,
                                 bool has_receiver, const uint32_t *registers) {
    struct descriptor_kinds kinds;
    descriptor_read(descriptor, has_receiver, &kinds);
    // With room for an appendix.
    struct jit_call call = {.count = kinds.count,
                            .arguments =
                                JIT_NEW(&builder->graph->arena, struct jit_node *, kinds.count + 1),
                            .frequency = build_call_frequency(builder->scope),
                            .is_foreign = builder->scope->is_foreign,
                            .result_type = descriptor_result(descriptor)};
    for (uint32_t i = 0; i < kinds.count; i++)
        call.arguments[i] = build_operand(builder, registers ? registers[i] : i,
                                          jit_value_kind(kinds.arguments[i]));
    return call;
}

void build_invoke(struct jit_builder *builder) {
    const struct jit_scope *scope = builder->scope;
    const struct ir_op *op = build_op(scope);
    const struct call_link *link = site_call_link(build_site(scope));
    const struct vm_class *holder = build_holder(scope);
    struct jit_call call = read_call(builder, constant_descriptor(&holder->pool, op->index),
                                     link->has_receiver, &scope->source->lists[op->list]);
    call.method = link->method;
    if (link->has_receiver)
        build_null_check(builder, call.arguments[0]);
    else if (op->opcode == BC_INVOKESTATIC && !link->linker)
        build_initialization_check(builder, link->method->holder);
    if (link->appendix)
        call.arguments[call.count++] =
            jit_object_in(builder->graph, link->appendix, holder, scope->is_foreign);

    if (builder->graph->block->is_doomed) {
        build_end(builder);
    } else if (link->linker) {
        jit_library_link(builder, &call, link->linker);
    } else if (link->selects_by_receiver) {
        const struct jit_seen seen = build_seen(builder);
        build_dispatch(builder, &call, link->interface, &seen);
    } else {
        build_direct_call(builder, &call);
    }
    build_finish_op(builder, call.results);
}

// Such a method is compiled for the sake of virtual calls, which cannot use its intrinsic.
void build_native(struct jit_builder *builder) {
    struct vm_method *method = builder->scope->source->code->method;
    const struct vm_builtin *builtin = vm_find_builtin(method);
    struct jit_call call =
        read_call(builder, method->descriptor, !(method->access & ACC_STATIC), NULL);
    call.method = method;
    if (!builtin || !builtin->intrinsic)
        jit_give_up(builder->graph, "it is native");
    if (build_site(builder->scope)->marks & SITE_MISJUDGED)
        jit_give_up(builder->graph, "its intrinsic declines");
    if (!jit_library_expand(builder, &call))
        call_intrinsic(builder, &call, builtin, false);
    build_finish_op(builder, call.results);
}
