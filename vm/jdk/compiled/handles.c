// Method handles. A handle that is a constant leads, through fields that never change, to the
// methods that it stands for. Inlining those makes plain code of lambdas, var handles and string
// concatenation.
#include "compiler/compiler.h"
#include "jdk/base/members.h"
#include "jdk/compiled/expansion.h"
#include "jdk/reflect/member_name.h"
#include "runtime/object.h"

#define CALL_SITE "java/lang/invoke/CallSite"
#define HANDLE_IMPL "java/lang/invoke/MethodHandleImpl"

// ---- Call sites. The injected field counts the changes that have cost compiled code, in steps of
// two, and its lowest bit says that some code has the present target.

enum { IS_WATCHED = 1, ONE_CHANGE = 2, MAX_CHANGES = 16 };

static _Atomic int32_t *watch_of(gc_ref site) {
    return &VM_FIELD(_Atomic int32_t, site, JDK_OFFSET(CALL_SITE, "vmwatch"));
}

bool jit_library_watch_call_site(gc_ref site) {
    int32_t watch = atomic_fetch_or(watch_of(site), IS_WATCHED) | IS_WATCHED;
    return watch / ONE_CHANGE < MAX_CHANGES;
}

gc_ref jit_library_call_site_target(struct vm_thread *thread, gc_ref site) {
    return JDK_GET(site, CALL_SITE, "target");
}

// The bit is never cleared, because a compilation that has set it may still be under way.
VM_BUILTIN(set_target, JDK_HANDLE_NATIVES, "setCallSiteTargetNormal", NULL) {
    const gc_ref site = arguments[0].ref, target = arguments[1].ref;
    if (gc_exchange(thread->mutator, site, JDK_OFFSET(CALL_SITE, "target"), target) != target &&
        *watch_of(site) & IS_WATCHED && jit_call_site_changed(thread, site))
        *watch_of(arguments[0].ref) += ONE_CHANGE;
    return VM_VOID;
}
VM_REGISTER_BUILTIN(JDK_HANDLE_NATIVES, "setCallSiteTargetVolatile", NULL, set_target);

// ---- Linkers

struct member {
    struct vm_method *method;
    bool dispatches;
};

static void read_member(__attribute__((unused)) struct vm_thread *thread, gc_ref object,
                        void *member) {
    *(struct member *)member =
        (struct member){jdk_member_method(object), jdk_member_dispatches(object)};
}

static struct member member_in(struct jit_graph *graph, const struct jit_object *object) {
    struct member member;
    jit_look_at(graph, object, read_member, &member);
    return member;
}

// A handle may get a better form at any time, so the code holds on to the one that it has inlined.
static void call_known_handle(struct jit_builder *builder, struct jit_call *call) {
    const struct jit_object *entry =
        jit_hold_object(builder->graph, call->arguments[0]->object, jdk_handle_entry);
    call->method = member_in(builder->graph, entry).method;
    call->is_foreign = entry->is_fragile;
    build_direct_call(builder, call);
}

static void call_any_handle(struct jit_builder *builder, struct jit_call *call) {
    struct jit_node *form = build_get_field(builder, call->arguments[0],
                                            jdk_field("java/lang/invoke/MethodHandle", "form"));
    struct jit_node *entry =
        build_get_field(builder, form, jdk_field("java/lang/invoke/LambdaForm", "vmentry"));
    call->method = NULL;
    build_indirect_call(builder, call,
                        build_get_field(builder, entry, jdk_field(JDK_MEMBER_NAME, "vmindex")));
}

static void call_known_member(struct jit_builder *builder, struct jit_call *call) {
    const struct jit_object *object = call->arguments[--call->count]->object;
    const struct member member = member_in(builder->graph, object);
    call->method = member.method;
    call->is_foreign = object->is_fragile;
    if (!(member.method->access & ACC_STATIC))
        build_null_check(builder, call->arguments[0]);
    const enum vm_linker linker = vm_linker_of(member.method);
    if (builder->graph->block->is_doomed)
        build_end(builder);
    else if (member.dispatches)
        build_dispatch(builder, call,
                       member.method->holder->access & ACC_INTERFACE ? member.method->holder : NULL,
                       &(struct jit_seen){0});
    else if (linker)
        jit_library_link(builder, call, linker);
    else
        build_direct_call(builder, call);
}

// (count, arguments...)
static union vm_value find_target(struct vm_thread *thread, union vm_value *arguments) {
    return VM_LONG(
        (intptr_t)vm_linker_target(thread, VM_LINK_MEMBER, arguments + 1, arguments[0].i));
}

// The callee takes no notice of the member that follows its arguments.
static void call_any_member(struct jit_builder *builder, struct jit_call *call) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *search = jit_node_new(graph, JIT_CALL_LEAF, 'J', call->count + 1, NULL);
    search->inputs[0] = jit_int(graph, (int32_t)call->count);
    memcpy(search->inputs + 1, call->arguments, call->count * sizeof *call->arguments);
    search->builtin = find_target;
    search->takes_array = true;
    struct jit_node *method = jit_add(graph, search);
    build_guard(builder, jit_is_not_zero(graph, method), JIT_FROM_PROFILE);
    call->method = NULL;
    build_indirect_call(builder, call, method);
}

void jit_library_link(struct jit_builder *builder, struct jit_call *call, enum vm_linker linker) {
    const bool is_known =
        jit_object_of(call->arguments[linker == VM_LINK_BASIC ? 0 : call->count - 1]);
    if (linker == VM_LINK_BASIC)
        (is_known ? call_known_handle : call_any_handle)(builder, call);
    else
        (is_known ? call_known_member : call_any_member)(builder, call);
}

// ---- The library's hints

JDK_EXPANDER(is_constant) {
    return jdk_give(builder, call,
                    jit_int(builder->graph, jit_object_of(call->arguments[0]) != NULL));
}

static void read_counts(__attribute__((unused)) struct vm_thread *thread, gc_ref array,
                        void *counts) {
    memcpy(counts, VM_ELEMENTS(int32_t, array), 2 * sizeof(int32_t));
}

// All guardWithTest handles share their bytecode, so each keeps a profile of its own.
JDK_EXPANDER(profile_boolean) {
    struct jit_graph *graph = builder->graph;
    const struct jit_object *array = jit_object_of(call->arguments[1]);
    if (!array || array->length != 2)
        return false;
    int32_t counts[2];
    jit_look_at(graph, array, read_counts, counts);
    if (!graph->speculates || !counts[false] == !counts[true])
        return jdk_give(builder, call, call->arguments[0]);
    const struct jit_condition is_true = jit_is_not_zero(graph, call->arguments[0]);
    build_guard(builder, counts[true] ? is_true : jit_negate(is_true), JIT_FROM_PROFILE);
    return jdk_give(builder, call, jit_int(graph, counts[true] != 0));
}

const struct jdk_expansion jdk_handle_expansions[] = {
    {HANDLE_IMPL, "isCompileConstant", NULL, is_constant, 0},
    {HANDLE_IMPL, "profileBoolean", NULL, profile_boolean, 0},
    {0},
};
