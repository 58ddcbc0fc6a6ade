// Methods of the class library that the compiler builds as nodes, because the machine has an
// instruction for them or because their work folds away once an argument is known. Each falls back
// on the intrinsic or the bytecode that the interpreter runs, for all but the usual case.
#ifndef VM_JDK_COMPILED_EXPANSION_H
#define VM_JDK_COMPILED_EXPANSION_H

#include "compiler/build/builder.h"

// Either ends the current block and adds to the call's results, or returns false to have the call
// made after all. It may do both, each on some of the ways.
typedef bool jdk_expander(struct jit_builder *builder, struct jit_call *call, int detail);

struct jdk_expansion {
    // A null descriptor matches every method of the name, and a null name every method of the
    // class.
    const char *class_name, *name, *descriptor;
    jdk_expander *expand;
    int detail;
};

// Each ends with a row of zeros.
extern const struct jdk_expansion jdk_math_expansions[], jdk_object_expansions[],
    jdk_array_expansions[], jdk_unsafe_expansions[], jdk_handle_expansions[], jdk_box_expansions[];

#define JDK_EXPANDER(name)                                                                         \
    static bool name(__attribute__((unused)) struct jit_builder *builder,                          \
                     __attribute__((unused)) struct jit_call *call,                                \
                     __attribute__((unused)) int detail)

// The result is null for a method that has none.
static inline bool jdk_give(struct jit_builder *builder, struct jit_call *call,
                            struct jit_node *result) {
    build_leave(builder, &call->results, result);
    return true;
}

// Goes on where the condition holds, and returns false if that is nowhere. Until it has once failed
// this is a guard; after that the other way is added to `others`.
bool jdk_expect(struct jit_builder *builder, struct jit_condition condition,
                struct jit_way **others);

// Leaves those ways to the call itself.
static inline bool jdk_fall_back(struct jit_builder *builder, struct jit_way *others) {
    build_join(builder, others);
    return false;
}

// The address of the struct vm_class of a mirror, which is not null.
struct jit_node *jdk_class_in(struct jit_graph *graph, struct jit_node *mirror);

// From the address of a struct vm_class to that of its elements', or zero.
static inline struct jit_node *jdk_component_of(struct jit_graph *graph, struct jit_node *class) {
    return jit_load_fixed(graph, 'J', class, offsetof(struct vm_class, component));
}

// The class that a value stands for, if it is a known java.lang.Class.
static inline struct vm_class *jdk_known_class(const struct jit_node *value) {
    return jit_object_of(value) ? value->object->mirrored : NULL;
}

#endif
