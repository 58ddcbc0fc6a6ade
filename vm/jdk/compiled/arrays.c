// Making, copying and comparing arrays, and cloning. Where the sort of array is known, the checks
// become nodes, most of which fold away, and only the copying itself is a call.
#include "jdk/compiled/expansion.h"
#include "runtime/loader.h"
#include "runtime/object.h"

// A larger object is cloned by the collector.
enum { MAX_CLONED_BYTES = 128 };

static void copy_data(gc_ref from, uint64_t from_offset, gc_ref to, uint64_t to_offset,
                      uint32_t bytes) {
    memmove(gc_address(to) + to_offset, gc_address(from) + from_offset, bytes);
}

static void copy_references(gc_ref from, uint32_t from_index, gc_ref to, uint32_t to_index,
                            uint32_t count, struct vm_thread *thread) {
    gc_copy_elements(thread->mutator, from, from_index, to, to_index, count);
}

// System.arraycopy's arguments, in its order.
enum { FROM, FROM_INDEX, TO, TO_INDEX, COUNT };

static struct jit_node *byte_offset(struct jit_graph *graph, struct jit_node *index,
                                    unsigned shift) {
    struct jit_node *bytes =
        jit_binary_with(graph, JIT_SHL, jit_unary(graph, JIT_CONVERT, 'J', index), shift);
    return jit_binary_with(graph, JIT_ADD, bytes, (int64_t)gc_elements_offset(1u << shift));
}

static void add_copy(struct jit_builder *builder, char kind, struct jit_node *const arguments[]) {
    struct jit_graph *graph = builder->graph;
    const unsigned shift = jit_size_shift(kind);
    struct jit_node *copy;
    if (kind == 'L') {
        copy = JIT_NODE(graph, JIT_CALL_LEAF, 'V', arguments[FROM], arguments[FROM_INDEX],
                        arguments[TO], arguments[TO_INDEX], arguments[COUNT], jit_thread(graph));
        copy->function = (void (*)(void))copy_references;
    } else {
        copy = JIT_NODE(graph, JIT_CALL_LEAF, 'V', arguments[FROM],
                        byte_offset(graph, arguments[FROM_INDEX], shift), arguments[TO],
                        byte_offset(graph, arguments[TO_INDEX], shift),
                        jit_binary_with(graph, JIT_SHL, arguments[COUNT], shift));
        copy->function = (void (*)(void))copy_data;
    }
    build_effect_on(builder, arguments[TO], copy, jit_element_part(kind));
}

// Null unless it is known to be an array.
static const struct vm_class *element_class(const struct jit_graph *graph,
                                            const struct jit_node *array) {
    const struct vm_class *class = jit_type_in(array, graph->block).class;
    return class ? class->component : NULL;
}

// A leaf does not poll, so it gets only what it can copy in a short time.
static bool expect_short(struct jit_builder *builder, struct jit_node *count, char kind,
                         struct jit_way **others) {
    const int32_t most = GC_BYTES_BETWEEN_POLLS >> jit_size_shift(kind);
    return jdk_expect(builder, jit_below(count, jit_int(builder->graph, most + 1)), others);
}

// The count is small, so a start that is not negative does not wrap an unsigned end around.
static bool expect_span(struct jit_builder *builder, struct jit_node *array, struct jit_node *start,
                        struct jit_node *count, struct jit_way **others) {
    struct jit_graph *graph = builder->graph;
    return jdk_expect(builder, jit_compare(start, IR_GREATER | IR_EQUAL, jit_int(graph, 0)),
                      others) &&
           jdk_expect(builder,
                      jit_negate(jit_below(jit_length(graph, array),
                                           jit_binary(graph, JIT_ADD, start, count))),
                      others);
}

static bool expect_array(struct jit_builder *builder, struct jit_node *array, char kind,
                         struct jit_way **others) {
    const struct vm_class *class =
        kind == 'L' ? vm_known.object_array : vm_primitive_array_class(kind);
    return jdk_expect(builder, jit_is_not_zero(builder->graph, array), others) &&
           jdk_expect(builder, jit_type_test(JIT_IS_INSTANCE, array, class), others);
}

// Both are arrays of one kind.
static bool expect_storable(struct jit_builder *builder, struct jit_node *from, struct jit_node *to,
                            struct jit_way **others) {
    struct jit_graph *graph = builder->graph;
    const struct vm_class *exact = jit_exact_class(graph, to);
    if (from == to)
        return true;
    if (exact)
        return jdk_expect(builder, jit_type_test(JIT_IS_INSTANCE, from, exact), others);
    // The display can compare the classes of elements, but not those of arrays.
    struct jit_node *fits =
        JIT_NODE(graph, JIT_SUBTYPE, 'I', jdk_component_of(graph, jit_class_of(graph, from, NULL)),
                 jdk_component_of(graph, jit_class_of(graph, to, NULL)));
    return jdk_expect(builder, jit_is_not_zero(graph, jit_add(graph, fits)), others);
}

JDK_EXPANDER(array_copy) {
    struct jit_node **arguments = call->arguments;
    const struct vm_class *element = element_class(builder->graph, arguments[TO])
                                         ?: element_class(builder->graph, arguments[FROM]);
    if (!element)
        return false;
    struct jit_way *others = NULL;
    if (expect_array(builder, arguments[FROM], element->kind, &others) &&
        expect_array(builder, arguments[TO], element->kind, &others) &&
        expect_storable(builder, arguments[FROM], arguments[TO], &others) &&
        expect_short(builder, arguments[COUNT], element->kind, &others) &&
        expect_span(builder, arguments[FROM], arguments[FROM_INDEX], arguments[COUNT], &others) &&
        expect_span(builder, arguments[TO], arguments[TO_INDEX], arguments[COUNT], &others)) {
        add_copy(builder, element->kind, arguments);
        jdk_give(builder, call, NULL);
    }
    // It can also check references one by one.
    call->skips_intrinsic = element->kind != 'L';
    return jdk_fall_back(builder, others);
}

JDK_EXPANDER(any_length) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *array = call->arguments[0];
    struct jit_way *others = NULL;
    if (!jdk_expect(builder, jit_is_not_zero(graph, array), &others))
        return jdk_fall_back(builder, others);
    if (element_class(graph, array)) {
        jdk_give(builder, call, jit_length(graph, array));
    } else if (jdk_expect(builder,
                          jit_is_not_zero(
                              graph, jdk_component_of(graph, jit_class_of(graph, array, NULL))),
                          &others)) {
        // No pass knows that it is an array, so none may move this ahead of the test.
        struct jit_node *load =
            build_access_node(builder, JIT_LOAD, 'I', array, NULL, 0, GC_LENGTH_OFFSET);
        load->access.is_pinned = load->access.is_unchecked = true;
        jdk_give(builder, call, jit_add(graph, load));
    }
    return jdk_fall_back(builder, others);
}

// ---- New arrays

static struct jit_node *new_like(struct jit_builder *builder, struct jit_node *class,
                                 struct jit_node *length) {
    return build_new_references(
        builder, jit_load_fixed(builder->graph, 'I', class, offsetof(struct vm_class, type)),
        length);
}

// An allocation has to know the size of its elements, so each primitive type gets its own.
static void new_primitives(struct jit_builder *builder, struct jit_call *call,
                           struct jit_node *kind, struct jit_node *length) {
    struct jit_graph *graph = builder->graph;
    for (const char *each = "BICJDFSZ"; *each && graph->block; each++) {
        const struct jit_way *other_kind =
            build_if(builder, jit_compare(kind, IR_EQUAL, jit_int(graph, *each)), 0.5f);
        if (graph->block)
            jdk_give(builder, call, build_new(builder, vm_primitive_array_class(*each), length));
        build_resume(builder, other_kind);
    }
}

JDK_EXPANDER(new_array) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *mirror = call->arguments[0], *length = call->arguments[1];
    const struct vm_class *known = jdk_known_class(mirror);
    struct jit_way *others = NULL;
    if (!jdk_expect(builder, jit_compare(length, IR_GREATER | IR_EQUAL, jit_int(graph, 0)),
                    &others) ||
        !jdk_expect(builder, jit_is_not_zero(graph, mirror), &others))
        return jdk_fall_back(builder, others);
    if (known && known->array_class && !mirror->object->is_fragile) {
        jdk_give(builder, call, build_new(builder, known->array_class, length));
        return jdk_fall_back(builder, others);
    }
    struct jit_node *component = jdk_class_in(graph, mirror);
    struct jit_node *kind = jit_load_fixed(graph, 'B', component, offsetof(struct vm_class, kind));
    // The class of the arrays is made when the first is.
    struct jit_node *load = build_access_node(builder, JIT_LOAD, 'J', component, NULL, 0,
                                              offsetof(struct vm_class, array_class));
    load->access.is_pinned = true;
    struct jit_node *class = jit_add(graph, load);
    struct jit_way *primitives = NULL;
    if (jdk_expect(builder, jit_compare(kind, IR_EQUAL, jit_int(graph, 'L')), &primitives) &&
        jdk_expect(builder, jit_is_not_zero(graph, class), &others))
        jdk_give(builder, call, new_like(builder, class, length));
    build_join(builder, primitives);
    new_primitives(builder, call, kind, length);
    build_leave(builder, &others, NULL);
    return jdk_fall_back(builder, others);
}

// ---- Clones

// An array of the same class, which starts with `count` of the original's elements.
static bool copy_array(struct jit_builder *builder, struct jit_call *call, char kind,
                       struct jit_node *length, struct jit_node *count, struct jit_way *others) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *original = call->arguments[0], *zero = jit_int(graph, 0);
    const struct vm_class *exact = jit_exact_class(graph, original);
    if (expect_short(builder, length, kind, &others)) {
        struct jit_node *copy =
            exact ? build_new(builder, exact, length)
                  : new_like(builder, jit_class_of(graph, original, NULL), length);
        copy->type.class = jit_type_in(original, graph->block).class;
        add_copy(builder, kind, (struct jit_node *[]){original, zero, copy, zero, count});
        jdk_give(builder, call, copy);
    }
    return jdk_fall_back(builder, others);
}

// The library would go from the array to its class, to its elements' class, and back.
JDK_EXPANDER(copy_of_references) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *original = call->arguments[0], *length = call->arguments[1];
    struct jit_way *others = NULL;
    if (!element_class(graph, original))
        return false;
    if (!jdk_expect(builder, jit_is_not_zero(graph, original), &others))
        return jdk_fall_back(builder, others);
    struct jit_node *had = jit_length(graph, original);
    return copy_array(builder, call, 'L', length,
                      jit_select(graph, jit_compare(had, IR_LESS, length), had, length), others);
}

static bool is_cloned_by_fields(const struct vm_class *class) {
    return vm_is_subtype(class, vm_known.cloneable) && class->strength == GC_STRONG &&
           !class->has_finalizer && class->size <= MAX_CLONED_BYTES;
}

static struct jit_node *clone_by_fields(struct jit_builder *builder, struct jit_node *original,
                                        const struct vm_class *class) {
    struct jit_node *copy = build_new(builder, class, NULL);
    for (; class; class = class->super)
        for (const struct vm_field *field = class->fields;
             field < class->fields + class->field_count + class->injected_count; field++)
            if (!(field->access & ACC_STATIC))
                build_put_field(builder, copy, field, build_get_field(builder, original, field),
                                false);
    return copy;
}

// (object), which can be cloned.
static union vm_value clone_any(struct vm_thread *thread, union vm_value *arguments) {
    VM_HANDLE_SCOPE(thread);
    return VM_REF(vm_clone(thread, vm_handle_new(thread, arguments[0].ref)));
}

JDK_EXPANDER(clone_object) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *original = call->arguments[0];
    // The profile of a call through a method handle is about the handle.
    if (site_call_link(build_site(builder->scope))->method == call->method)
        build_follow_profile(builder, original);
    const struct vm_class *element = element_class(graph, original);
    if (element) {
        struct jit_node *length = jit_length(graph, original);
        return copy_array(builder, call, element->kind, length, length, NULL);
    }
    const struct vm_class *class = jit_exact_class(graph, original);
    if (class && is_cloned_by_fields(class))
        return jdk_give(builder, call, clone_by_fields(builder, original, class));
    const struct jit_type type = jit_type_in(original, graph->block);
    if (!type.class || !vm_is_subtype(type.class, vm_known.cloneable) ||
        type.class->access & ACC_INTERFACE || type.class->strength != GC_STRONG ||
        type.class->name == VM_SYMBOL("java/lang/ref/Reference"))
        return false;
    struct jit_node *copy = build_runtime_call(builder, clone_any, 'L', 1, &original);
    copy->type = type;
    return jdk_give(builder, call, copy);
}

// These are for the library's own use, which has checked the index.
JDK_EXPANDER(wide_character) {
    struct jit_node *access =
        build_access_node(builder, detail, 'C', call->arguments[0], call->arguments[1], 1,
                          (int64_t)gc_elements_offset(1));
    access->access.is_unchecked = true;
    access->parts = jit_element_part('B');
    if (detail == JIT_LOAD)
        return jdk_give(builder, call, jit_add(builder->graph, access));
    build_store(builder, access, call->arguments[2], access->parts);
    return jdk_give(builder, call, NULL);
}

// ---- Equal texts

// Where an array's length and its first four bytes share a word, the padding being zero.
enum { FIRST_WORD = GC_LENGTH_OFFSET, BYTES_IN_FIRST_WORD = 4, WORDS_IN_LINE = 2 };

static struct jit_node *word_of(struct jit_builder *builder, struct jit_node *array,
                                unsigned index) {
    struct jit_node *load = build_access_node(builder, JIT_LOAD, 'J', array, NULL, 0,
                                              FIRST_WORD + index * sizeof(uint64_t));
    load->access.is_unchecked = true;
    load->parts = jit_element_part('B');
    return jit_add(builder->graph, load);
}

// Most texts differ at once or are short, and need no call. Both are the values of strings.
JDK_EXPANDER(have_same_bytes) {
    struct jit_graph *graph = builder->graph;
    struct jit_node *a = call->arguments[0], *b = call->arguments[1];
    build_null_check(builder, a);
    build_null_check(builder, b);
    for (unsigned word = 0; word < WORDS_IN_LINE && graph->block; word++) {
        const struct jit_way *same = build_if(
            builder,
            jit_compare(word_of(builder, a, word), JIT_NOT_EQUAL, word_of(builder, b, word)), 0.3f);
        jdk_give(builder, call, jit_int(graph, false));
        build_resume(builder, same);
        if (!same)
            break;
        struct jit_node *compared =
            jit_int(graph, (int32_t)(BYTES_IN_FIRST_WORD + word * sizeof(uint64_t)));
        const struct jit_way *longer = build_if(
            builder, jit_compare(jit_length(graph, a), IR_LESS | IR_EQUAL, compared), 0.5f);
        jdk_give(builder, call, jit_int(graph, true));
        build_resume(builder, longer);
    }
    return false;
}

const struct jdk_expansion jdk_array_expansions[] = {
    {"java/lang/System", "arraycopy", NULL, array_copy, 0},
    {"java/lang/reflect/Array", "getLength", NULL, any_length, 0},
    {"java/lang/reflect/Array", "newArray", NULL, new_array, 0},
    {"java/util/Arrays", "copyOf", "([Ljava/lang/Object;I)[Ljava/lang/Object;", copy_of_references,
     0},
    {"java/lang/Object", "clone", NULL, clone_object, 0},
    {"java/lang/StringLatin1", "equals", NULL, have_same_bytes, 0},
    {"java/lang/StringUTF16", "getChar", NULL, wide_character, JIT_LOAD},
    {"java/lang/StringUTF16", "putChar", NULL, wide_character, JIT_STORE},
    {0},
};
