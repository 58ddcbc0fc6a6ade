// Virtual and interface calls. The target is found by the first of these that works: the receiver's
// class is known; no loaded class overrides the method; the profile names a few likely classes; or
// the tables are read as the call is made.
#include "compiler/build/builder.h"

// A class with less than this share of a site's receivers is not worth a test, unless the site has
// only two.
#define LEAST_SHARE 0.1f

static bool is_in_interface(const struct vm_method *method) {
    return method->holder->access & ACC_INTERFACE;
}

// What the call runs for an instance of a class; null if it would throw, or if the class has no
// tables.
static struct vm_method *select_for(const struct vm_class *class, struct vm_method *method,
                                    const struct vm_class *interface) {
    const bool has_tables = class->state != VM_CLASS_LOADED &&
                            (class->component || !(class->access & ACC_ABSTRACT) ||
                             (!is_in_interface(method) && !(class->access & ACC_INTERFACE)));
    if (!has_tables || !vm_is_subtype(class, method->holder) ||
        (interface && !vm_is_subtype(class, interface)))
        return NULL;
    struct vm_method *target = vm_select_method(class, method);
    return target->access & ACC_ABSTRACT ? NULL : target;
}

static struct vm_method *only_target(struct jit_graph *graph, const struct jit_call *call,
                                     const struct vm_class *interface) {
    const struct jit_type type = jit_type_in(call->arguments[0], graph->block);
    struct vm_method *target = type.class ? select_for(type.class, call->method, interface) : NULL;
    if (target && type.is_exact)
        return target;
    if (!target && !is_in_interface(call->method))
        target = select_for(call->method->holder, call->method, interface);
    if (target && !is_in_interface(target) &&
        (target->index == VM_NO_INDEX || jit_assume(graph, &target->is_not_overridden)))
        return target;
    const struct vm_class *exact = jit_exact_class(graph, call->arguments[0]);
    return exact ? select_for(exact, call->method, interface) : NULL;
}

static struct jit_node *table_entry(struct jit_graph *graph, struct jit_node *owner, size_t offset,
                                    int32_t index) {
    return jit_load_fixed(graph, 'J', jit_load_fixed(graph, 'J', owner, offset),
                          index * sizeof(void *));
}

// vm_select_method, as nodes.
static struct jit_node *look_up(struct jit_builder *builder, const struct jit_call *call,
                                const struct vm_class *interface) {
    struct jit_graph *graph = builder->graph;
    const struct vm_method *method = call->method;
    struct jit_node *class = jit_class_of(graph, call->arguments[0], NULL);
    if (interface)
        build_guard(builder, jit_is_not_zero(graph, jit_find_interface(graph, class, interface)),
                    JIT_FROM_PROFILE);
    if (method->index == VM_NO_INDEX)
        return jit_pointer(graph, method);
    if (!is_in_interface(method))
        return table_entry(graph, class, offsetof(struct vm_class, vtable), method->index);
    return table_entry(graph, jit_find_interface(graph, class, method->holder),
                       offsetof(struct vm_itable_entry, methods), method->index);
}

static void call_target(struct jit_builder *builder, struct jit_call *call,
                        struct vm_method *target, float share) {
    if (!builder->graph->block)
        return;
    struct jit_call direct = *call;
    direct.method = target;
    direct.frequency *= share;
    direct.is_foreign = true;
    build_direct_call(builder, &direct);
    call->results = direct.results;
}

// One likely case of a call.
struct guess {
    const struct vm_class *class;
    struct vm_method *target;
    float share;
};

struct guesses {
    struct guess items[PROFILE_TYPES];
    unsigned count;
    // No receiver has been seen that they do not cover.
    bool are_complete;
};

static bool becomes_nodes(const struct jit_builder *builder, const struct jit_call *call,
                          const struct guess *guess) {
    const struct vm_builtin *builtin = vm_find_builtin(guess->target);
    return (builtin && builtin->intrinsic) ||
           build_source_to_inline(builder, guess->target, call->frequency * guess->share);
}

// A profile is shared by all the callers of a method, so some of its classes may be impossible
// here.
static struct guesses possible_guesses(struct jit_builder *builder, const struct jit_call *call,
                                       const struct vm_class *interface,
                                       const struct jit_seen *seen) {
    struct guesses guesses = {.are_complete = seen->has_no_others};
    float possible = 1;
    for (unsigned i = 0; i < seen->class_count; i++) {
        struct jit_condition is_that =
            jit_type_test(JIT_IS_EXACTLY, call->arguments[0], seen->classes[i]);
        struct vm_method *target = select_for(seen->classes[i], call->method, interface);
        if (jit_decide(builder->graph, &is_that) == JIT_NO)
            possible -= seen->shares[i];
        else if (target)
            guesses.items[guesses.count++] =
                (struct guess){seen->classes[i], target, seen->shares[i]};
        else
            guesses.are_complete = false;
    }
    for (unsigned i = 0; i < guesses.count; i++)
        guesses.items[i].share /=
            possible > guesses.items[i].share ? possible : guesses.items[i].share;
    return guesses;
}

// Calls the target where the condition holds, and goes on where it does not.
static void try_guess(struct jit_builder *builder, struct jit_call *call, const struct guess *guess,
                      struct jit_condition condition, float probability, bool is_last) {
    const struct jit_way *otherwise = NULL;
    build_mention(builder, guess->class);
    if (is_last)
        build_guard(builder, condition, JIT_FROM_PROFILE);
    else
        otherwise = build_if(builder, condition, probability < 0.999f ? probability : 0.999f);
    call_target(builder, call, guess->target, guess->share);
    build_resume(builder, otherwise);
}

// Several classes that inherit one method share one copy of it.
static bool try_common_target(struct jit_builder *builder, struct jit_call *call,
                              const struct vm_class *interface, const struct guesses *guesses) {
    struct guess common = guesses->items[0];
    for (unsigned i = 1; i < guesses->count; i++) {
        if (guesses->items[i].target != common.target)
            return false;
        common.share += guesses->items[i].share;
    }
    if (guesses->count < 2 || !becomes_nodes(builder, call, &common))
        return false;
    struct jit_node *target = jit_pointer(builder->graph, common.target);
    try_guess(builder, call, &common,
              jit_compare(look_up(builder, call, interface), IR_EQUAL, target),
              common.share > 0.5f ? common.share : 0.5f, guesses->are_complete);
    return true;
}

static void try_classes(struct jit_builder *builder, struct jit_call *call,
                        struct guesses *guesses) {
    float rest = 1;
    for (unsigned i = 0; i < guesses->count && builder->graph->block; i++) {
        const struct guess *guess = &guesses->items[i];
        const bool is_one_of_two = guesses->are_complete && guesses->count <= 2;
        const bool is_last = guesses->are_complete && i + 1 == guesses->count;
        if (!is_last && !((is_one_of_two || guess->share >= LEAST_SHARE) &&
                          becomes_nodes(builder, call, guess))) {
            guesses->are_complete = false;
            continue;
        }
        try_guess(builder, call, guess,
                  jit_type_test(JIT_IS_EXACTLY, call->arguments[0], guess->class),
                  rest > guess->share ? guess->share / rest : 1, is_last);
        rest -= guess->share;
    }
}

void build_dispatch(struct jit_builder *builder, struct jit_call *call,
                    const struct vm_class *interface, const struct jit_seen *seen) {
    struct vm_method *target = only_target(builder->graph, call, interface);
    if (target) {
        call_target(builder, call, target, 1);
        return;
    }
    struct guesses guesses = possible_guesses(builder, call, interface, seen);
    if (!try_common_target(builder, call, interface, &guesses))
        try_classes(builder, call, &guesses);
    if (builder->graph->block)
        build_indirect_call(builder, call, look_up(builder, call, interface));
}
