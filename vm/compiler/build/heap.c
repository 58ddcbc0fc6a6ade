// Constants, fields, elements and allocation.
#include "classfile/bytecode.h"
#include "classfile/descriptor.h"
#include "compiler/base/helpers.h"
#include "compiler/build/builder.h"
#include "runtime/loader.h"

struct jit_node *build_mirror(struct jit_builder *builder, const struct vm_class *class) {
    return jit_object_in(builder->graph, class->mirror, class, builder->scope->is_foreign);
}

struct jit_node *build_constant(struct jit_builder *builder) {
    const struct jit_scope *scope = builder->scope;
    const struct ir_op *op = build_op(scope);
    const struct vm_class *holder = build_holder(scope);
    // The frame really holds its own mirror, since nothing else keeps its class loaded.
    if (op->opcode == IR_MIRROR)
        return jit_object_in(builder->graph, holder->mirror, holder,
                             scope->is_foreign || (!scope->caller && !holder->is_permanent));
    const char kind = holder->pool.tags[op->index] == CONSTANT_DYNAMIC
                          ? descriptor_kind(constant_descriptor(&holder->pool, op->index))
                          : 'L';
    if (kind == 'L')
        return jit_object_in(builder->graph, build_site(scope)->link, holder, scope->is_foreign);
    const struct cell *cell = &scope->source->code->cells[scope->source->cells[scope->op]];
    return jit_constant(builder->graph, jit_value_kind(kind), cell->immediate.j);
}

// ---- Accesses

struct jit_node *build_access_node(struct jit_builder *builder, enum jit_op op, char kind,
                                   struct jit_node *base, struct jit_node *index, unsigned shift,
                                   int64_t offset) {
    const uint32_t count = op == JIT_LOAD ? 2 : op == JIT_COMPARE_EXCHANGE ? 4 : 3;
    struct jit_node *node =
        jit_node_new(builder->graph, op, op == JIT_STORE ? 'V' : jit_value_kind(kind), count, NULL);
    node->inputs[JIT_BASE] = base;
    node->inputs[JIT_INDEX] = index;
    node->access.kind = kind;
    node->access.shift = index ? shift : 0;
    node->access.offset = (int32_t)offset;
    return node;
}

void build_store(struct jit_builder *builder, struct jit_node *store, struct jit_node *value,
                 jit_parts parts) {
    store->inputs[JIT_VALUE] = value;
    build_effect_on(builder, store->inputs[JIT_BASE], store, parts);
}

void build_order(struct jit_builder *builder, enum jit_op order_or_fence) {
    struct jit_node *node = jit_node_new(builder->graph, order_or_fence, 'V', 0, NULL);
    node->parts = JIT_MUTABLE_PARTS;
    jit_add(builder->graph, node);
}

// ---- Fields

jit_parts build_field_part(const struct vm_field *field) {
    return jit_field_part(field,
                          !(field->access & ACC_STATIC) && jit_trust_of(field) != JIT_CHANGES &&
                              jit_trust_of(field) != JIT_IS_TARGET && field->access & ACC_FINAL);
}

static const struct vm_class *class_of_field(const struct vm_field *field) {
    if (!field->declared_class)
        ((struct vm_field *)field)->declared_class =
            build_named_class(field->holder, field->descriptor);
    return field->declared_class;
}

struct jit_node *build_get_field(struct jit_builder *builder, struct jit_node *object,
                                 const struct vm_field *field) {
    const bool is_volatile = field->access & ACC_VOLATILE || jit_trust_of(field) == JIT_IS_WATCHED;
    struct jit_node *load =
        build_access_node(builder, JIT_LOAD, field->kind, object, NULL, 0, field->offset);
    load->access.field = field;
    load->access.is_pinned = is_volatile;
    load->parts = build_field_part(field);
    if (field->kind == 'L')
        load->type = jit_declared_type(class_of_field(field));
    struct jit_node *value = jit_add(builder->graph, load);
    if (is_volatile)
        build_order(builder, JIT_ORDER);
    return value;
}

void build_put_field(struct jit_builder *builder, struct jit_node *object,
                     const struct vm_field *field, struct jit_node *value, bool is_volatile) {
    struct jit_node *store =
        build_access_node(builder, JIT_STORE, field->kind, object, NULL, 0, field->offset);
    store->access.field = field;
    store->access.is_pinned = is_volatile;
    build_store(builder, store, field->kind == 'Z' ? jit_narrow(builder->graph, value, 'Z') : value,
                build_field_part(field));
    // The checkpoint outlasts only a store into an object that no other thread can know yet.
    if (is_volatile && !builder->checkpoint)
        build_order(builder, JIT_FENCE);
}

struct jit_node *build_field_op(struct jit_builder *builder) {
    const struct ir_op *op = build_op(builder->scope);
    const struct vm_field *field = build_site(builder->scope)->link;
    struct jit_node *object;
    if (field->access & ACC_STATIC) {
        build_initialization_check(builder, field->holder);
        object = build_mirror(builder, field->holder);
    } else {
        object = build_operand(builder, op->a, 'L');
        build_null_check(builder, object);
    }
    if (op->opcode == BC_GETFIELD || op->opcode == BC_GETSTATIC)
        return build_get_field(builder, object, field);
    build_put_field(builder, object, field,
                    build_operand(builder, op->b, jit_value_kind(field->kind)),
                    field->access & ACC_VOLATILE);
    return NULL;
}

// ---- Arrays

// One instruction stores into both byte[] and boolean[], and the second keeps only the lowest bit.
static struct jit_node *byte_to_store(struct jit_builder *builder, struct jit_node *array,
                                      struct jit_node *value) {
    struct jit_graph *graph = builder->graph;
    const struct vm_class *bytes = vm_primitive_array_class('B');
    struct jit_node *bit = jit_narrow(graph, value, 'Z');
    struct jit_condition is_bytes = jit_type_test(JIT_IS_EXACTLY, array, bytes);
    if (bit == value || jit_decide(graph, &is_bytes) != JIT_MAYBE || !build_may_guess(builder))
        return jit_select(graph, is_bytes, value, bit);
    build_guard(builder, is_bytes, JIT_OWN_GUESS);
    return value;
}

static struct jit_type element_type(const struct jit_graph *graph, const struct jit_node *array) {
    const struct vm_class *class = jit_type_in(array, graph->block).class;
    return jit_declared_type(class ? class->component : NULL);
}

static struct jit_node *element_access(struct jit_builder *builder, enum jit_op op, char kind,
                                       struct jit_node *array, struct jit_node *index) {
    const unsigned shift = jit_size_shift(kind);
    struct jit_node *access =
        build_access_node(builder, op, kind, array, index, shift, gc_elements_offset(1u << shift));
    access->parts = jit_element_part(kind);
    return access;
}

struct jit_node *build_array_op(struct jit_builder *builder) {
    struct jit_graph *graph = builder->graph;
    const struct ir_op *op = build_op(builder->scope);
    const bool is_store = op->opcode >= BC_IASTORE;
    const char kind = "IJFDLBCS"[op->opcode - (is_store ? BC_IASTORE : BC_IALOAD)];
    struct jit_node *array = build_operand(builder, op->a, 'L');
    struct jit_node *index = build_operand(builder, is_store ? op->c : op->b, 'I');
    build_null_check(builder, array);
    struct jit_node *length = jit_length(graph, array);
    build_require(builder, jit_below(index, length), VM_BAD_INDEX, index, length);

    struct jit_node *access =
        element_access(builder, is_store ? JIT_STORE : JIT_LOAD, kind, array, index);
    if (!is_store) {
        if (kind == 'L')
            access->type = element_type(graph, array);
        return jit_add(graph, access);
    }
    struct jit_node *value = build_operand(builder, op->b, jit_value_kind(kind));
    if (kind == 'L')
        build_store_check(builder, array, value);
    else if (kind == 'B')
        value = byte_to_store(builder, array, value);
    build_store(builder, access, value, access->parts);
    return NULL;
}

// ---- Allocation

struct jit_node *build_new(struct jit_builder *builder, const struct vm_class *class,
                           struct jit_node *length) {
    // The checkpoint is the older of the two, which build_store looks for.
    build_checkpoint(builder);
    struct jit_node *node = jit_node_new(builder->graph, length ? JIT_NEW_ARRAY : JIT_NEW, 'L',
                                         length != NULL, &length);
    node->class = class;
    node->type = (struct jit_type){class, true, true};
    // Were it taken apart, nothing would keep its class loaded.
    node->is_foreign = builder->scope->is_foreign &&
                       !vm_class_outlives(class, builder->graph->code->method->holder);
    return jit_add(builder->graph, build_retriable(builder, node));
}

struct jit_node *build_new_references(struct jit_builder *builder, struct jit_node *type,
                                      struct jit_node *length) {
    build_checkpoint(builder);
    struct jit_node *node = JIT_NODE(builder->graph, JIT_NEW_ARRAY, 'L', length, type);
    node->class = vm_known.object_array;
    node->type = (struct jit_type){vm_known.object_array, false, true};
    return jit_add(builder->graph, build_retriable(builder, node));
}

static void require_length(struct jit_builder *builder, struct jit_node *length) {
    build_require(builder, jit_compare(length, IR_GREATER | IR_EQUAL, jit_int(builder->graph, 0)),
                  VM_NEGATIVE_SIZE, length, NULL);
}

// Whether it is known to be few enough arrays for each to have a node.
static bool has_few_rows(struct jit_node *const lengths[], uint32_t dimensions) {
    enum { MOST_ROWS = 8 };
    int64_t rows = 1;
    for (uint32_t i = 0; i + 1 < dimensions; i++) {
        rows *= lengths[i]->op == JIT_CONSTANT ? lengths[i]->bits : 0;
        if (rows <= 0 || rows > MOST_ROWS)
            return false;
    }
    return true;
}

static struct jit_node *new_with_rows(struct jit_builder *builder, const struct vm_class *class,
                                      struct jit_node *const lengths[], uint32_t dimensions) {
    struct jit_node *array = build_new(builder, class, lengths[0]);
    for (int32_t index = 0; dimensions > 1 && index < lengths[0]->bits; index++) {
        struct jit_node *row =
            new_with_rows(builder, class->component, lengths + 1, dimensions - 1);
        struct jit_node *store =
            element_access(builder, JIT_STORE, 'L', array, jit_int(builder->graph, index));
        build_store(builder, store, row, store->parts);
    }
    return array;
}

static struct jit_node *new_multi_array(struct jit_builder *builder, const struct vm_class *class) {
    struct jit_graph *graph = builder->graph;
    const struct ir_op *op = build_op(builder->scope);
    struct jit_node **arguments = JIT_NEW(&graph->arena, struct jit_node *, 2 + op->list_length);
    arguments[0] = jit_pointer(graph, class);
    arguments[1] = jit_int(graph, (int32_t)op->list_length);
    for (uint32_t i = 0; i < op->list_length; i++)
        arguments[2 + i] = build_operand(builder, builder->scope->source->lists[op->list + i], 'I');
    struct jit_node *const *lengths = arguments + 2;
    if (has_few_rows(lengths, op->list_length)) {
        require_length(builder, lengths[op->list_length - 1]);
        return new_with_rows(builder, class, lengths, op->list_length);
    }
    struct jit_node *array =
        build_runtime_call(builder, jit_new_multi_array, 'L', 2 + op->list_length, arguments);
    array->type = (struct jit_type){class, true, true};
    return array;
}

struct jit_node *build_allocation(struct jit_builder *builder) {
    const struct ir_op *op = build_op(builder->scope);
    const struct vm_class *class = op->opcode == BC_NEWARRAY
                                       ? vm_primitive_array_class(bytecode_array_type(op->index)[1])
                                       : build_site(builder->scope)->link;
    if (op->opcode == BC_MULTIANEWARRAY)
        return new_multi_array(builder, class);
    if (op->opcode == BC_NEW) {
        build_initialization_check(builder, class);
        return build_new(builder, class, NULL);
    }
    struct jit_node *length = build_operand(builder, op->a, 'I');
    require_length(builder, length);
    return build_new(builder, class, length);
}
