// Objects, classes, references and threads.
#include "jdk/base/members.h"
#include "jdk/classes/classes.h"
#include "jdk/compiled/expansion.h"
#include "jdk/reflect/reflection.h"
#include "runtime/loader.h"

#define CLASS "java/lang/Class"
#define OBJECT "java/lang/Object"
#define REFERENCE "java/lang/ref/Reference"

// How likely an object is to have its hash already.
#define HAS_HASH 0.95f

JDK_EXPANDER(get_class) {
    struct jit_graph *graph = builder->graph;
    const struct vm_class *class = jit_exact_class(graph, call->arguments[0]);
    if (class && vm_class_outlives(class, graph->code->method->holder))
        return jdk_give(builder, call, jit_object_in(graph, class->mirror, class, false));
    return jdk_give(builder, call,
                    jit_mirror_of(graph, jit_class_of(graph, call->arguments[0], NULL)));
}

JDK_EXPANDER(identity_hash) {
    struct jit_graph *graph = builder->graph;
    struct jit_way *rest = build_if(builder, jit_is_not_zero(graph, call->arguments[0]), HAS_HASH);
    if (graph->block) {
        struct jit_node *load = build_access_node(builder, JIT_LOAD, 'I', call->arguments[0], NULL,
                                                  0, offsetof(struct gc_header, identity_word));
        load->access.is_pinned = load->access.is_unchecked = true;
        struct jit_node *hash =
            jit_binary_with(graph, JIT_USHR, jit_add(graph, load), GC_HASH_SHIFT);
        const struct jit_way *has_none = build_if(builder, jit_is_not_zero(graph, hash), HAS_HASH);
        jdk_give(builder, call, hash);
        build_resume(builder, has_none);
        build_leave(builder, &rest, NULL);
    }
    build_join(builder, rest);
    return false;
}

JDK_EXPANDER(current_thread) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *thread = jit_thread(graph);
    struct jit_node *object =
        jit_load_fixed(graph, 'L', thread, offsetof(struct vm_thread, object));
    object->type.class = call->method->holder;
    return jdk_give(builder, call, object);
}

JDK_EXPANDER(keep_alive) {
    jit_add(builder->graph, JIT_NODE(builder->graph, JIT_KEEP_ALIVE, 'V', call->arguments[0]));
    return jdk_give(builder, call, NULL);
}

// ---- Classes

struct jit_node *jdk_class_in(struct jit_graph *graph, struct jit_node *mirror) {
    const struct vm_class *class = jdk_known_class(mirror);
    if (class)
        return jit_pointer(graph, class);
    struct jit_node *object = jit_object_with_mirror(mirror);
    return object ? jit_class_of(graph, object, NULL)
                  : jit_load_fixed(graph, 'J', mirror, JDK_OFFSET(CLASS, "vmclass"));
}

// The code names the class, which nothing but the mirror may be keeping loaded.
static const struct vm_class *mentioned_class(struct jit_builder *builder,
                                              const struct jit_node *mirror) {
    const struct vm_class *class = jdk_known_class(mirror);
    if (class)
        build_mention(builder, class);
    return class && class->kind == 'L' ? class : NULL;
}

JDK_EXPANDER(is_instance) {
    struct jit_graph *graph = builder->graph;
    const struct vm_class *class = mentioned_class(builder, call->arguments[0]);
    if (class) {
        build_instance_test(builder, call->arguments[1], class, 0.5f, &call->results);
        return true;
    }
    const struct jit_way *is_null =
        build_if(builder, jit_is_not_zero(graph, call->arguments[1]), 0.9f);
    if (graph->block) {
        struct jit_node *wanted = jdk_class_in(graph, call->arguments[0]);
        jdk_give(builder, call,
                 jit_add(graph, JIT_NODE(graph, JIT_SUBTYPE, 'I',
                                         jit_class_of(graph, call->arguments[1], NULL), wanted)));
    }
    build_resume(builder, is_null);
    return jdk_give(builder, call, jit_int(graph, false));
}

JDK_EXPANDER(cast) {
    const struct vm_class *class = mentioned_class(builder, call->arguments[0]);
    if (!class)
        return false;
    struct jit_condition passes = jit_type_test(JIT_IS_INSTANCE, call->arguments[1], class);
    passes.passes_null = true;
    if (!build_may_guess(builder) && jit_decide(builder->graph, &passes) != JIT_YES)
        return false;
    build_guard(builder, passes, JIT_OWN_GUESS);
    return jdk_give(builder, call, call->arguments[1]);
}

JDK_EXPANDER(is_assignable_from) {
    const struct vm_class *super = jdk_known_class(call->arguments[0]),
                          *class = jdk_known_class(call->arguments[1]);
    struct jit_graph *graph = builder->graph;
    if (super && class)
        return jdk_give(builder, call, jit_int(graph, vm_is_subtype(class, super)));
    struct jit_way *others = NULL;
    // The code would name a known class, which nothing but its mirror may be keeping loaded.
    if (super || class)
        build_mention(builder, super ?: class);
    if (jdk_expect(builder, jit_is_not_zero(graph, call->arguments[1]), &others))
        jdk_give(builder, call,
                 jit_add(graph,
                         JIT_NODE(graph, JIT_SUBTYPE, 'I', jdk_class_in(graph, call->arguments[1]),
                                  jdk_class_in(graph, call->arguments[0]))));
    return jdk_fall_back(builder, others);
}

enum { IS_ARRAY, IS_PRIMITIVE, IS_INTERFACE, IS_HIDDEN };

static bool is_of_sort(const struct vm_class *class, int sort) {
    switch (sort) {
    case IS_ARRAY:
        return class->component;
    case IS_PRIMITIVE:
        return class->kind != 'L';
    case IS_INTERFACE:
        return class->access & ACC_INTERFACE;
    default:
        return class->is_hidden;
    }
}

// The same for a class that is a value: not zero if it is of the sort.
static struct jit_node *sign_of_sort(struct jit_graph *graph, struct jit_node *class, int sort) {
    switch (sort) {
    case IS_ARRAY:
        return jdk_component_of(graph, class);
    case IS_PRIMITIVE:
        return jit_binary_with(graph, JIT_XOR,
                               jit_load_fixed(graph, 'B', class, offsetof(struct vm_class, kind)),
                               'L');
    case IS_INTERFACE:
        return jit_binary_with(graph, JIT_AND,
                               jit_load_fixed(graph, 'C', class, offsetof(struct vm_class, access)),
                               ACC_INTERFACE);
    default:
        return jit_load_fixed(graph, 'Z', class, offsetof(struct vm_class, is_hidden));
    }
}

JDK_EXPANDER(sort_of_class) {
    struct jit_graph *graph = builder->graph;
    const struct vm_class *known = jdk_known_class(call->arguments[0]);
    if (known)
        return jdk_give(builder, call, jit_int(graph, is_of_sort(known, detail)));
    struct jit_node *sign = sign_of_sort(graph, jdk_class_in(graph, call->arguments[0]), detail);
    return jdk_give(builder, call,
                    jit_select(graph, jit_is_not_zero(graph, sign), jit_int(graph, true),
                               jit_int(graph, false)));
}

JDK_EXPANDER(superclass) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *mirror = call->arguments[0], *null = jit_constant(graph, 'L', 0);
    const struct vm_class *known = jdk_known_class(mirror);
    if (known) {
        const struct vm_class *super = is_of_sort(known, IS_INTERFACE) ? NULL : known->super;
        return jdk_give(
            builder, call,
            super ? jit_object_in(graph, super->mirror, super, mirror->object->is_fragile) : null);
    }
    struct jit_node *class = jdk_class_in(graph, mirror);
    struct jit_node *super = jit_load_fixed(graph, 'J', class, offsetof(struct vm_class, super));
    const struct jit_way *is_root = build_if(builder, jit_is_not_zero(graph, super), 0.7f);
    if (graph->block)
        jdk_give(builder, call,
                 jit_select(graph, jit_is_not_zero(graph, sign_of_sort(graph, class, IS_INTERFACE)),
                            null, jit_mirror_of(graph, super)));
    build_resume(builder, is_root);
    return jdk_give(builder, call, null);
}

// The intrinsic works them out when a class is first asked.
JDK_EXPANDER(modifiers) {
    struct jit_graph *graph = builder->graph;
    const struct vm_class *known = jdk_known_class(call->arguments[0]);
    if (known)
        return jdk_give(builder, call, jit_int(graph, (int32_t)jdk_class_modifiers(known)));
    struct jit_node *load =
        build_access_node(builder, JIT_LOAD, 'C', jdk_class_in(graph, call->arguments[0]), NULL, 0,
                          offsetof(struct vm_class, modifiers));
    load->access.is_pinned = true;
    struct jit_node *noted = jit_add(graph, load);
    const struct jit_way *is_first = build_if(builder, jit_is_not_zero(graph, noted), 0.999f);
    if (graph->block)
        jdk_give(builder, call, jit_binary_with(graph, JIT_SUB, noted, 1));
    build_resume(builder, is_first);
    return false;
}

// The stack is known here, as far as it has been inlined.
JDK_EXPANDER(caller_class) {
    for (const struct jit_scope *scope = builder->scope->caller; scope; scope = scope->caller) {
        const struct vm_class *class = build_holder(scope);
        if (!jdk_is_reflection_frame(scope->source->code->method))
            return jdk_give(builder, call,
                            jit_object_in(builder->graph, class->mirror, class, scope->is_foreign));
    }
    return false;
}

// ---- References

static struct jit_node *referent_of(struct jit_builder *builder, struct jit_node *reference,
                                    enum jit_load_barrier barrier) {
    struct jit_node *load = build_access_node(builder, JIT_LOAD, 'L', reference, NULL, 0,
                                              JDK_OFFSET(REFERENCE, "referent"));
    load->access.is_pinned = load->access.is_unchecked = true;
    load->access.barrier = barrier;
    return jit_add(builder->graph, load);
}

JDK_EXPANDER(get_referent) {
    return jdk_give(builder, call, referent_of(builder, call->arguments[0], JIT_OF_REFERENT));
}

// Only the collector can tell whether other bits are the same object.
JDK_EXPANDER(refers_to) {
    struct jit_node *referent = referent_of(builder, call->arguments[0], JIT_NO_BARRIER);
    const struct jit_way *differs =
        build_if(builder, jit_compare(referent, IR_EQUAL, call->arguments[1]), 0.9f);
    jdk_give(builder, call, jit_int(builder->graph, true));
    build_resume(builder, differs);
    return false;
}

const struct jdk_expansion jdk_object_expansions[] = {
    {OBJECT, "getClass", NULL, get_class, 0},
    {OBJECT, "hashCode", NULL, identity_hash, 0},
    {"java/lang/System", "identityHashCode", NULL, identity_hash, 0},
    {"java/lang/Thread", "currentThread", NULL, current_thread, 0},
    {REFERENCE, "reachabilityFence", NULL, keep_alive, 0},
    {"java/lang/Thread", "currentCarrierThread", NULL, current_thread, 0},
    {CLASS, "isInstance", NULL, is_instance, 0},
    {CLASS, "cast", NULL, cast, 0},
    {CLASS, "isAssignableFrom", NULL, is_assignable_from, 0},
    {CLASS, "isArray", NULL, sort_of_class, IS_ARRAY},
    {CLASS, "isPrimitive", NULL, sort_of_class, IS_PRIMITIVE},
    {CLASS, "isInterface", NULL, sort_of_class, IS_INTERFACE},
    {CLASS, "isHidden", NULL, sort_of_class, IS_HIDDEN},
    {CLASS, "getSuperclass", NULL, superclass, 0},
    {CLASS, "getModifiers", NULL, modifiers, 0},
    {"jdk/internal/reflect/Reflection", "getCallerClass", NULL, caller_class, 0},
    {REFERENCE, "get", NULL, get_referent, 0},
    {REFERENCE, "refersTo0", NULL, refers_to, 0},
    {0},
};
