// Casts, instanceof and the check of a store into an array. Where the profile has seen only one
// class, a guard on that class does instead, and tells all that follows what the object is.
#include "classfile/descriptor.h"
#include "compiler/build/builder.h"
#include "runtime/loader.h"

enum { ENOUGH_RUNS = 16 };

const struct vm_class *build_named_class(const struct vm_class *user, const char *descriptor) {
    if (*descriptor == '[') {
        const struct vm_class *element = build_named_class(user, descriptor + 1);
        return element ? element->array_class : NULL;
    }
    if (*descriptor != 'L')
        return vm_primitive_class(*descriptor);
    char *name = strndupa(descriptor + 1, strcspn(descriptor + 1, ";"));
    const struct vm_class *class = vm_find_loaded_class(user->loader, name);
    // Only the JDK's own loaders may define these, so there is no need to have asked for one.
    if (!class && strncmp(name, "java/", strlen("java/")) == 0)
        class = vm_find_loaded_class(NULL, name);
    return class;
}

static void insert(struct jit_seen *seen, const struct vm_class *class, float share) {
    unsigned at = 0;
    while (at < seen->class_count && seen->classes[at] != class)
        at++;
    if (at < seen->class_count)
        share += seen->shares[at];
    else
        seen->class_count++;
    for (; at > 0 && seen->shares[at - 1] < share; at--) {
        seen->classes[at] = seen->classes[at - 1];
        seen->shares[at] = seen->shares[at - 1];
    }
    seen->classes[at] = class;
    seen->shares[at] = share;
}

struct jit_seen build_seen(struct jit_builder *builder) {
    const struct type_profile *profile = build_profile(builder->scope);
    struct jit_seen seen = {0};
    if (!profile)
        return seen;
    const bool is_trusted = builder->graph->speculates && profile->count >= ENOUGH_RUNS;
    seen.has_no_null = is_trusted && profile->nulls == 0;
    seen.has_no_others = is_trusted && profile->others == 0;
    float total = (float)profile->others;
    for (unsigned row = 0; row < PROFILE_TYPES; row++)
        total += (float)profile->rows[row].count;
    for (unsigned row = 0; row < PROFILE_TYPES && profile->rows[row].count; row++) {
        const struct vm_class *class = vm_linked_class_of_type(profile->rows[row].type);
        if (class && (class->component || !(class->access & ACC_ABSTRACT)))
            insert(&seen, class, (float)profile->rows[row].count / total);
    }
    return seen;
}

void build_mention(struct jit_builder *builder, const struct vm_class *class) {
    if (!vm_class_outlives(class, builder->graph->code->method->holder))
        jit_depend_on(builder->graph,
                      (struct jit_dependency){.kind = JIT_ON_CLASS, .subject = class});
}

void build_follow_profile(struct jit_builder *builder, struct jit_node *object) {
    struct jit_graph *graph = builder->graph;
    const struct jit_seen seen = build_seen(builder);
    if (object->op == JIT_CONSTANT)
        return;
    struct jit_condition is_not_null = jit_is_not_zero(graph, object);
    if (seen.has_no_null && jit_decide(graph, &is_not_null) == JIT_MAYBE)
        build_guard(builder, is_not_null, JIT_FROM_PROFILE);
    if (!seen.has_no_others || seen.class_count != 1)
        return;
    struct jit_condition is_that = jit_type_test(JIT_IS_EXACTLY, object, seen.classes[0]);
    if (jit_decide_type(graph, &is_that) != JIT_MAYBE)
        return;
    is_that.passes_null = true;
    build_mention(builder, seen.classes[0]);
    build_guard(builder, is_that, JIT_FROM_PROFILE);
}

static struct jit_condition null_or_instance(struct jit_node *object,
                                             const struct vm_class *class) {
    struct jit_condition condition = jit_type_test(JIT_IS_INSTANCE, object, class);
    condition.passes_null = true;
    return condition;
}

// An op that has only met null has never resolved its class.
static const struct vm_class *class_to_test(struct jit_builder *builder, struct jit_node *object) {
    const struct vm_class *class = build_site(builder->scope)->link;
    if (!class) {
        build_guard(builder, jit_negate(jit_is_not_zero(builder->graph, object)), JIT_FROM_PROFILE);
        return NULL;
    }
    const struct jit_condition is_instance = jit_type_test(JIT_IS_INSTANCE, object, class);
    if (jit_decide_type(builder->graph, &is_instance) == JIT_MAYBE)
        build_follow_profile(builder, object);
    return class;
}

struct jit_node *build_cast(struct jit_builder *builder) {
    struct jit_node *object = build_operand(builder, build_op(builder->scope)->a, 'L');
    const struct vm_class *class = class_to_test(builder, object);
    if (class)
        build_require(builder, null_or_instance(object, class), VM_BAD_CAST, object,
                      jit_pointer(builder->graph, class));
    return object;
}

static float share_of_instances(const struct jit_seen *seen, const struct vm_class *class) {
    // What the profile has had no room for may go either way.
    float share = 0.5f;
    for (unsigned i = 0; i < seen->class_count; i++)
        share += seen->shares[i] * (vm_is_subtype(seen->classes[i], class) ? 0.49f : -0.49f);
    return share;
}

void build_instance_test(struct jit_builder *builder, struct jit_node *object,
                         const struct vm_class *class, float probability,
                         struct jit_way **results) {
    struct jit_graph *graph = builder->graph;
    const struct jit_way *is_null = build_if(builder, jit_is_not_zero(graph, object), 0.9f);
    const struct jit_way *is_other =
        build_if(builder, jit_type_test(JIT_IS_INSTANCE, object, class), probability);
    build_leave(builder, results, jit_int(graph, 1));
    build_resume(builder, is_other);
    build_leave(builder, results, jit_int(graph, 0));
    build_resume(builder, is_null);
    build_leave(builder, results, jit_int(graph, 0));
}

void build_instanceof(struct jit_builder *builder) {
    const struct ir_op *op = build_op(builder->scope);
    struct jit_node *object = build_operand(builder, op->a, 'L');
    const struct vm_class *class = class_to_test(builder, object);
    if (!class) {
        builder->scope->registers[op->d] = jit_int(builder->graph, 0);
        return;
    }
    const struct jit_seen seen = build_seen(builder);
    struct jit_way *results = NULL;
    build_instance_test(builder, object, class, share_of_instances(&seen, class), &results);
    build_finish_op(builder, results);
}

void build_store_check(struct jit_builder *builder, struct jit_node *array,
                       struct jit_node *value) {
    struct jit_graph *graph = builder->graph;
    if (value->op == JIT_CONSTANT)
        return;
    // What has come out of an array may go back in.
    if (value->op == JIT_LOAD && value->inputs[JIT_BASE] == array && !value->access.field)
        return;
    build_follow_profile(builder, array);
    const struct vm_class *class = jit_exact_class(graph, array);
    if (class && class->component) {
        build_require(builder, null_or_instance(value, class->component), VM_BAD_STORE, value,
                      NULL);
        return;
    }
    struct jit_node *wanted = jit_load_fixed(graph, 'J', jit_class_of(graph, array, NULL),
                                             offsetof(struct vm_class, component));
    struct jit_node *given = jit_select(graph, jit_is_not_zero(graph, value),
                                        jit_class_of(graph, value, vm_known.object), wanted);
    struct jit_node *fits = jit_add(graph, JIT_NODE(graph, JIT_SUBTYPE, 'I', given, wanted));
    build_require(builder, jit_is_not_zero(graph, fits), VM_BAD_STORE, value, NULL);
}
