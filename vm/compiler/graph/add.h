// Adding nodes to a graph. Each is simplified as it comes, by all that is known at that place, so
// the builder and every pass get folding, value numbering and check elimination from one source.
#ifndef VM_COMPILER_GRAPH_ADD_H
#define VM_COMPILER_GRAPH_ADD_H

#include "compiler/graph/graph.h"

// A test and its operands, apart from any node.
struct jit_condition {
    enum jit_test test;
    uint8_t outcomes;
    struct jit_node *a, *b;
    const struct vm_class *class;
    bool passes_null;
};

enum jit_answer { JIT_NO, JIT_YES, JIT_MAYBE };

// ---- add.c

// Places a block, makes it the current one, and notes what is known at its start.
void jit_begin(struct jit_graph *graph, struct jit_block *block);
// Returns what stands for the node's value: itself, now at the end of the current block, or one
// that was there already. Null for a guard or a store that is not needed.
struct jit_node *jit_add(struct jit_graph *graph, struct jit_node *node);
// Forgets the numbers of all nodes that lie in blocks.
void jit_forget_numbers(struct jit_graph *graph);

// `bits` are those of a union vm_value.
struct jit_node *jit_constant(struct jit_graph *graph, char kind, int64_t bits);

static inline struct jit_node *jit_int(struct jit_graph *graph, int32_t value) {
    return jit_constant(graph, 'I', value);
}

static inline struct jit_node *jit_pointer(struct jit_graph *graph, const void *address) {
    return jit_constant(graph, 'J', (intptr_t)address);
}

// The address of the running struct vm_thread.
static inline struct jit_node *jit_thread(struct jit_graph *graph) {
    return jit_add(graph, jit_node_new(graph, JIT_THREAD, 'J', 0, NULL));
}

// The result has the kind of `a`.
struct jit_node *jit_binary(struct jit_graph *graph, enum jit_op op, struct jit_node *a,
                            struct jit_node *b);
struct jit_node *jit_binary_with(struct jit_graph *graph, enum jit_op op, struct jit_node *a,
                                 int64_t constant);
struct jit_node *jit_unary(struct jit_graph *graph, enum jit_op op, char kind, struct jit_node *a);
struct jit_node *jit_select(struct jit_graph *graph, struct jit_condition condition,
                            struct jit_node *if_true, struct jit_node *if_false);
// What is left of an int that has been stored as one of "ZBCS". Other values stay as they are.
struct jit_node *jit_narrow(struct jit_graph *graph, struct jit_node *value, char kind);
// A load of something that the VM never changes.
struct jit_node *jit_load_fixed(struct jit_graph *graph, char kind, struct jit_node *base,
                                size_t offset);
struct jit_node *jit_length(struct jit_graph *graph, struct jit_node *array);

// Ends the current block with a choice between two new ones, which are begun.
void jit_branch(struct jit_graph *graph, struct jit_condition condition, float probability,
                struct jit_block **if_true, struct jit_block **if_false);
// A guard that is in no block yet.
struct jit_node *jit_guard_new(struct jit_graph *graph, struct jit_condition condition,
                               struct jit_state *state, struct jit_position *position);

// ---- fold.c

// A simpler node with the same value, or null. It may rearrange the node's inputs.
struct jit_node *jit_fold(struct jit_graph *graph, struct jit_node *node);

// ---- divide.c

// Division or remainder by a constant, without a division; or null.
struct jit_node *jit_fold_division(struct jit_graph *graph, struct jit_node *node);

// ---- ranges.c

// From those of its inputs.
struct jit_range jit_infer_range(const struct jit_node *node);

// ---- facts.c

static inline struct jit_condition jit_compare(struct jit_node *a, uint8_t outcomes,
                                               struct jit_node *b) {
    return (struct jit_condition){.test = JIT_COMPARE, .outcomes = outcomes, .a = a, .b = b};
}

static inline struct jit_condition jit_below(struct jit_node *index, struct jit_node *length) {
    return (struct jit_condition){
        .test = JIT_COMPARE_UNSIGNED, .outcomes = IR_LESS, .a = index, .b = length};
}

static inline struct jit_condition jit_is_not_zero(struct jit_graph *graph, struct jit_node *a) {
    return jit_compare(a, JIT_NOT_EQUAL, jit_constant(graph, a->kind, 0));
}

// The object is not null, unless the condition gets `passes_null` and goes into a guard.
static inline struct jit_condition jit_type_test(enum jit_test test, struct jit_node *object,
                                                 const struct vm_class *class) {
    return (struct jit_condition){.test = test, .outcomes = JIT_TRUE, .a = object, .class = class};
}

static inline struct jit_condition jit_never(void) {
    return (struct jit_condition){.test = JIT_ALWAYS, .outcomes = JIT_FALSE};
}

struct jit_condition jit_condition_of(const struct jit_node *node);
void jit_set_condition(struct jit_node *node, struct jit_condition condition);
struct jit_condition jit_negate(struct jit_condition condition);
struct jit_condition jit_swap_operands(struct jit_condition condition);
// Whether it holds in the current block. It also puts the condition in its simplest form.
enum jit_answer jit_decide(struct jit_graph *graph, struct jit_condition *condition);
// It holds from here on, and in all that the current block dominates.
void jit_learn(struct jit_graph *graph, struct jit_condition condition);

struct jit_fact {
    struct jit_fact *next;
    const struct jit_block *block;
    // Its `a` is the node that has the fact.
    struct jit_condition condition;
};

struct jit_range jit_range_in(const struct jit_node *node, const struct jit_block *block);

// ---- types.c

struct jit_type jit_type_in(const struct jit_node *node, const struct jit_block *block);
// What holds for a value that is of either type.
struct jit_type jit_either_type(struct jit_type first, struct jit_type second);
// The type of what is declared as an instance of a class, which may be null.
struct jit_type jit_declared_type(const struct vm_class *class);
// The class that the object has if it is not null; or null. It may rely on the class hierarchy.
const struct vm_class *jit_exact_class(struct jit_graph *graph, const struct jit_node *object);
enum jit_answer jit_decide_type(struct jit_graph *graph, const struct jit_condition *condition);
// The same test as a comparison of numbers.
struct jit_condition jit_lower_type_test(struct jit_graph *graph, struct jit_condition condition);
// The address of an object's struct vm_class. Null counts as one of `for_null`, if it can be met.
struct jit_node *jit_class_of(struct jit_graph *graph, struct jit_node *object,
                              const struct vm_class *for_null);
// The java.lang.Class of a struct vm_class whose address has been loaded.
struct jit_node *jit_mirror_of(struct jit_graph *graph, struct jit_node *class);
// The reverse of Object.getClass; null unless the value has come from that.
struct jit_node *jit_object_with_mirror(const struct jit_node *mirror);
struct jit_node *jit_find_interface(struct jit_graph *graph, struct jit_node *class,
                                    const struct vm_class *interface);
// Makes the code depend on an assumption, unless that is broken already.
bool jit_assume(struct jit_graph *graph, const struct vm_assumption *assumption);

// ---- memory.c

// Calls leave the final fields of objects alone, unless they are constructors.
#define JIT_ALL_PARTS (~(jit_parts)0)
#define JIT_FINAL_PARTS ((jit_parts)0xff << 56)
#define JIT_MUTABLE_PARTS (~JIT_FINAL_PARTS)
// The elements of all arrays; and memory outside the heap, which is among those.
#define JIT_ELEMENT_PARTS ((jit_parts)0x3f)
#define JIT_NATIVE_PART ((jit_parts)0x10)

jit_parts jit_field_part(const struct vm_field *field, bool is_final);
jit_parts jit_element_part(char kind);
// The state of memory at the start of a block that has just been placed.
struct jit_node *jit_memory_at_start(struct jit_graph *graph, const struct jit_block *block);
// The value that a load is sure to see. Otherwise null, and the load's `memory` is set.
struct jit_node *jit_forward(struct jit_graph *graph, struct jit_node *load);
// Whether a store writes the zero that a new object holds anyway.
bool jit_stores_default(struct jit_graph *graph, const struct jit_node *store);

// ---- objects.c

// What the class library promises about a field.
enum jit_trust {
    JIT_CHANGES = 1,
    JIT_IS_FINAL,
    // It never changes once it is not zero; nor do the elements, if it is an array.
    JIT_IS_STABLE,
    // The target of a call site, which seldom changes, and only through the VM.
    JIT_IS_TARGET,
    // Another thread's write must be seen, although the field is not declared volatile.
    JIT_IS_WATCHED,
};

enum jit_trust jit_trust_of(const struct vm_field *field);

// The object in a root of `owner`'s. It is fragile if that may be unloaded while the code lives.
struct jit_node *jit_object_in(struct jit_graph *graph, struct gc_slot *root,
                               const struct vm_class *owner, bool is_fragile);
// The value of a load from a known object, if that can never change; or null.
struct jit_node *jit_fold_load(struct jit_graph *graph, const struct jit_node *load);
// Calls `look` with a known object, during which the compiler's thread is a running mutator.
void jit_look_at(struct jit_graph *graph, const struct jit_object *object,
                 void (*look)(struct vm_thread *thread, gc_ref object, void *context),
                 void *context);
// An object to which a known one leads now, but may not later. It lives as long as the code, unless
// that could keep a loader alive; then it is fragile.
const struct jit_object *jit_hold_object(struct jit_graph *graph, const struct jit_object *from,
                                         gc_ref (*follow)(struct vm_thread *thread, gc_ref from));
// Frees the roots that the compilation has made, but for those in use if `keeps_used`.
void jit_release_objects(struct jit_graph *graph, bool keeps_used);

#endif
