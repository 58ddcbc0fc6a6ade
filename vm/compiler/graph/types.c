// What is known about the classes of objects, and how a test of one is done.
#include "compiler/graph/add.h"
#include "runtime/loader.h"

enum { MAX_FACTS_SEARCHED = 32 };

static bool is_interface(const struct vm_class *class) {
    return class->access & ACC_INTERFACE && !class->component;
}

static const struct vm_class *innermost_element(const struct vm_class *class) {
    while (class->component)
        class = class->component;
    return class;
}

static bool has_no_subtypes(const struct vm_class *class) {
    const struct vm_class *element = innermost_element(class);
    return element->kind != 'L' || element->access & ACC_FINAL;
}

bool jit_assume(struct jit_graph *graph, const struct vm_assumption *assumption) {
    if (assumption->is_broken)
        return false;
    jit_depend_on(graph, (struct jit_dependency){.kind = JIT_ON_ASSUMPTION, .subject = assumption});
    return true;
}

// Only a linked class can have instances, but any can have arrays.
static bool is_leaf(struct jit_graph *graph, const struct vm_class *class) {
    return has_no_subtypes(class) || (!class->component && !(class->access & ACC_ABSTRACT) &&
                                      class->super && jit_assume(graph, &class->is_leaf));
}

// The verifier lets any object pass for one of an interface, so such a declaration means nothing.
struct jit_type jit_declared_type(const struct vm_class *class) {
    if (class && is_interface(innermost_element(class)))
        class = class->component ? vm_known.object_array : NULL;
    return (struct jit_type){class, class && has_no_subtypes(class), false};
}

// ---- Knowledge

static struct jit_type refine(struct jit_type type, const struct jit_condition *fact) {
    if (fact->test == JIT_COMPARE) {
        type.is_non_null |= fact->b->op == JIT_CONSTANT
                                ? fact->outcomes == JIT_NOT_EQUAL
                                : fact->outcomes == IR_EQUAL && fact->b->type.is_non_null;
        return type;
    }
    type.is_non_null |= !fact->passes_null;
    if (fact->outcomes != JIT_TRUE || type.is_exact)
        return type;
    if (fact->test == JIT_IS_EXACTLY || !type.class || vm_is_subtype(fact->class, type.class) ||
        (is_interface(type.class) && !is_interface(fact->class))) {
        type.class = fact->class;
        type.is_exact = fact->test == JIT_IS_EXACTLY || has_no_subtypes(fact->class);
    }
    return type;
}

struct jit_type jit_type_in(const struct jit_node *node, const struct jit_block *block) {
    struct jit_type type = node->type;
    const struct jit_fact *fact = node->facts;
    for (unsigned left = MAX_FACTS_SEARCHED; fact && left > 0; fact = fact->next, left--)
        if (jit_dominates(fact->block, block))
            type = refine(type, &fact->condition);
    return type;
}

struct jit_type jit_either_type(struct jit_type first, struct jit_type second) {
    const struct vm_class *class = second.class ? first.class : NULL;
    while (class && !vm_is_subtype(second.class, class))
        class = class->super;
    return (struct jit_type){class,
                             first.is_exact && second.is_exact && first.class == second.class,
                             first.is_non_null && second.is_non_null};
}

const struct vm_class *jit_exact_class(struct jit_graph *graph, const struct jit_node *object) {
    struct jit_type type = jit_type_in(object, graph->block);
    if (!type.class || type.class->state == VM_CLASS_LOADED)
        return NULL;
    return type.is_exact || is_leaf(graph, type.class) ? type.class : NULL;
}

// Whether an object that is not null passes the test.
static enum jit_answer decide_by_type(struct jit_type type, const struct jit_condition *condition) {
    const struct vm_class *wanted = condition->class;
    const bool is_exact_test = condition->test == JIT_IS_EXACTLY;
    if (!type.class)
        return wanted == vm_known.object && !is_exact_test ? JIT_YES : JIT_MAYBE;
    const bool is_under = vm_is_subtype(type.class, wanted);
    if (type.is_exact)
        return (is_exact_test ? type.class == wanted : is_under) ? JIT_YES : JIT_NO;
    if (is_under && !is_exact_test)
        return JIT_YES;
    // Two classes have an instance in common only if one extends the other.
    const bool are_classes =
        !is_interface(innermost_element(wanted)) && !is_interface(innermost_element(type.class));
    return are_classes && !vm_is_subtype(wanted, type.class) ? JIT_NO : JIT_MAYBE;
}

static enum jit_answer decide_by_facts(const struct jit_graph *graph,
                                       const struct jit_condition *condition) {
    const struct jit_fact *fact = condition->a->facts;
    for (unsigned left = MAX_FACTS_SEARCHED; fact && left > 0; fact = fact->next, left--) {
        const struct jit_condition *known = &fact->condition;
        if (known->test == condition->test && known->class == condition->class &&
            jit_dominates(fact->block, graph->block))
            return known->outcomes == JIT_TRUE ? JIT_YES : JIT_NO;
    }
    return JIT_MAYBE;
}

enum jit_answer jit_decide_type(struct jit_graph *graph, const struct jit_condition *condition) {
    if (condition->a->op == JIT_CONSTANT)
        return condition->passes_null ? JIT_YES : JIT_NO;
    enum jit_answer answer = decide_by_type(jit_type_in(condition->a, graph->block), condition);
    if (answer == JIT_MAYBE)
        answer = decide_by_facts(graph, condition);
    if (answer == JIT_MAYBE || (answer == JIT_NO && condition->passes_null))
        return JIT_MAYBE;
    return (answer == JIT_YES) == (condition->outcomes == JIT_TRUE) ? JIT_YES : JIT_NO;
}

// ---- Testing

static struct jit_node *type_of(struct jit_graph *graph, struct jit_node *object,
                                const struct vm_class *for_null) {
    struct jit_node *type = JIT_NODE(graph, JIT_TYPE_OF, 'I', object);
    type->bits = for_null ? for_null->type : GC_NO_TYPE;
    return jit_add(graph, type);
}

struct jit_node *jit_class_of(struct jit_graph *graph, struct jit_node *object,
                              const struct vm_class *for_null) {
    struct jit_node *load = JIT_NODE(graph, JIT_LOAD, 'J', jit_pointer(graph, vm_classes_by_type),
                                     type_of(graph, object, for_null));
    load->access.kind = 'J';
    load->access.shift = 3;
    return jit_add(graph, load);
}

struct jit_node *jit_mirror_of(struct jit_graph *graph, struct jit_node *class) {
    struct jit_node *root = jit_load_fixed(graph, 'J', class, offsetof(struct vm_class, mirror));
    struct jit_node *load = JIT_NODE(graph, JIT_LOAD, 'L', root, NULL);
    load->access.kind = 'L';
    load->access.barrier = JIT_OF_ROOT;
    load->type = (struct jit_type){vm_known.class, true, true};
    return jit_add(graph, load);
}

struct jit_node *jit_object_with_mirror(const struct jit_node *mirror) {
    if (mirror->op != JIT_LOAD || mirror->access.barrier != JIT_OF_ROOT)
        return NULL;
    const struct jit_node *class =
        jit_resolve(jit_resolve(mirror->inputs[JIT_BASE])->inputs[JIT_BASE]);
    const struct jit_node *type = jit_resolve(class->inputs[JIT_INDEX]);
    return type && type->op == JIT_TYPE_OF ? jit_resolve(type->inputs[0]) : NULL;
}

struct jit_node *jit_find_interface(struct jit_graph *graph, struct jit_node *class,
                                    const struct vm_class *interface) {
    struct jit_node *entry = JIT_NODE(graph, JIT_FIND_INTERFACE, 'J', class);
    entry->class = interface;
    return jit_add(graph, entry);
}

static struct jit_condition spell_out(struct jit_graph *graph, struct jit_condition condition) {
    const struct vm_class *wanted = condition.class;
    const struct vm_class *for_null = condition.passes_null ? wanted : NULL;
    // Mirrors have many types.
    if (wanted != vm_known.class && (condition.test == JIT_IS_EXACTLY || is_leaf(graph, wanted)))
        return jit_compare(type_of(graph, condition.a, for_null), IR_EQUAL,
                           jit_int(graph, (int32_t)wanted->type));
    struct jit_node *class = jit_class_of(graph, condition.a, for_null);
    if (wanted->depth < VM_DISPLAY_SIZE) {
        size_t offset = offsetof(struct vm_class, display) + wanted->depth * sizeof wanted;
        return jit_compare(jit_load_fixed(graph, 'J', class, offset), IR_EQUAL,
                           jit_pointer(graph, wanted));
    }
    if (wanted == vm_known.object_array)
        return jit_is_not_zero(
            graph,
            jit_load_fixed(graph, 'Z', class, offsetof(struct vm_class, has_reference_elements)));
    if (is_interface(wanted))
        return jit_is_not_zero(graph, jit_find_interface(graph, class, wanted));
    return jit_is_not_zero(graph, jit_add(graph, JIT_NODE(graph, JIT_SUBTYPE, 'I', class,
                                                          jit_pointer(graph, wanted))));
}

struct jit_condition jit_lower_type_test(struct jit_graph *graph, struct jit_condition condition) {
    struct jit_condition lowered = spell_out(graph, condition);
    return condition.outcomes == JIT_TRUE ? lowered : jit_negate(lowered);
}
