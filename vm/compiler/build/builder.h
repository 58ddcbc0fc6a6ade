// The builder runs a method's ops abstractly: each register holds the node that computes its value.
// A call that is inlined is run in the same way, in a scope of its own.
//
// What has never happened in the interpreter is not built. A guard stands in its place, and takes
// the rare run that gets there back to the interpreter. So the compiler resolves nothing itself.
#ifndef VM_COMPILER_BUILD_BUILDER_H
#define VM_COMPILER_BUILD_BUILDER_H

#include "compiler/build/source.h"
#include "interpreter/profile.h"
#include "runtime/exception.h"

// An open block, on its way to a place where several may meet.
struct jit_way {
    struct jit_way *next;
    struct jit_block *block;
    struct jit_state *checkpoint;
    // The registers, on the way to a block; or the one result, on the way out of an op or a method.
    struct jit_node **registers, *value;
};

// One activation of a method.
struct jit_scope {
    struct jit_scope *caller;
    const struct jit_source *source;
    const struct source_flow *flow;
    // How often it runs for each run of the whole.
    float frequency;
    unsigned depth;
    // Its class may be unloaded while the compiled code lives.
    bool is_foreign;
    // A caller has a handler or a monitor.
    bool is_guarded;

    // Where it has got to. A dead register may be null.
    const struct source_node *node;
    uint32_t op;
    struct jit_node **registers;

    // For each node of the flow.
    struct jit_arrivals {
        struct jit_way *ways;
        // Once a loop's header has been begun: its block, and its phi for each register that has
        // one.
        struct jit_block *header;
        struct jit_node **phis;
    } * arrivals;
    struct jit_way *returns;

    // Made on demand.
    struct jit_position *position;
    struct jit_state *caller_state;
};

struct jit_builder {
    // Its block is null where nothing can be reached.
    struct jit_graph *graph;
    struct jit_scope *scope;
    // A state with no side effect since, or null. Guards share it: the interpreter simply does
    // again what lies between.
    struct jit_state *checkpoint;
};

static inline const struct ir_op *build_op(const struct jit_scope *scope) {
    return &scope->source->ops.items[scope->op];
}

static inline struct site *build_site(const struct jit_scope *scope) {
    return &scope->source->code->sites[scope->source->cells[scope->op]];
}

static inline struct vm_class *build_holder(const struct jit_scope *scope) {
    return scope->source->code->method->holder;
}

// Null if the op has none.
static inline const void *build_profile(const struct jit_scope *scope) {
    return profile_at(scope->source->code, scope->source->cells[scope->op]);
}

// Whether a guess about the current op that the profile cannot correct is still worth making.
static inline bool build_may_guess(const struct jit_builder *builder) {
    return builder->graph->speculates && !(build_site(builder->scope)->marks & SITE_MISJUDGED);
}

// ---- build.c

// Fills an empty graph from its `code` and `entry_cell`.
void jit_build(struct jit_graph *graph);
// Builds a method in place of the current op. Returns the ways out of it.
struct jit_way *build_inlined(struct jit_builder *builder, const struct jit_source *source,
                              struct jit_node *const arguments[], float frequency, bool is_foreign);
// The value as one of `kind`. Constants have no kind of their own until they are read.
struct jit_node *build_as(struct jit_builder *builder, struct jit_node *value, char kind);
// An operand of the current op: a register, or the op's constant if `number` is IR_NONE.
struct jit_node *build_operand(struct jit_builder *builder, uint16_t number, char kind);

// ---- ways.c

// Leaves the current block, if there is one, with a result that may be null.
void build_leave(struct jit_builder *builder, struct jit_way **ways, struct jit_node *value);
// Goes on where the ways meet, and returns their result.
struct jit_node *build_join(struct jit_builder *builder, struct jit_way *ways);
// Ends the current op, whose result comes by several ways.
void build_finish_op(struct jit_builder *builder, struct jit_way *ways);
// Leaves the current block for a successor of the scope's node.
void build_jump(struct jit_builder *builder, struct jit_scope *scope,
                struct jit_node *const registers[], const struct source_block *target);
void build_return(struct jit_builder *builder, struct jit_scope *scope,
                  struct jit_node *const registers[], const struct ir_op *op);
// Starts on the scope's node. False if no way leads there.
bool build_arrive(struct jit_builder *builder);

// ---- branches.c

// Goes on where the condition holds, or nowhere if it never does. Returns the way on which it does
// not, or null.
struct jit_way *build_if(struct jit_builder *builder, struct jit_condition condition,
                         float probability);
// Goes on along a way, which may be null.
void build_resume(struct jit_builder *builder, const struct jit_way *way);
struct jit_condition build_branch_condition(struct jit_builder *builder,
                                            struct jit_node *const registers[],
                                            const struct ir_op *op);
void build_branch(struct jit_builder *builder);
void build_switch(struct jit_builder *builder);

// ---- guards.c

struct jit_position *build_position(struct jit_builder *builder, struct jit_scope *scope);
// With the scope's op yet to run, or under way.
struct jit_state *build_state_before(struct jit_builder *builder, struct jit_scope *scope);
struct jit_state *build_state_across(struct jit_builder *builder, struct jit_scope *scope);
struct jit_state *build_checkpoint(struct jit_builder *builder);
// For a node that the interpreter must not do again.
struct jit_node *build_effect(struct jit_builder *builder, struct jit_node *node, jit_parts parts);
// The same for one that changes only one object.
void build_effect_on(struct jit_builder *builder, const struct jit_node *object,
                     struct jit_node *node, jit_parts parts);
// Gives a node what it needs to leave for the interpreter and be tried again there.
struct jit_node *build_retriable(struct jit_builder *builder, struct jit_node *node);

void build_guard(struct jit_builder *builder, struct jit_condition condition, enum jit_guess guess);
// Leaves all from here on to the interpreter.
void build_trap(struct jit_builder *builder);
void build_end(struct jit_builder *builder);

// A check that Java demands. If it has failed before, failing throws, with a message made of up
// to two values; otherwise it is a guard.
void build_require(struct jit_builder *builder, struct jit_condition condition, enum vm_check check,
                   struct jit_node *first, struct jit_node *second);
void build_null_check(struct jit_builder *builder, struct jit_node *object);
// The class has been initialised, or the running thread is doing that.
void build_initialization_check(struct jit_builder *builder, const struct vm_class *class);

// ---- exceptions.c

// Adds a CALL or a CALL_RUNTIME, with the edge for its exceptions if it has thrown before.
struct jit_node *build_call_node(struct jit_builder *builder, struct jit_node *call,
                                 jit_parts parts);
struct jit_node *build_runtime_call(struct jit_builder *builder, vm_builtin_function *function,
                                    char kind, uint32_t count, struct jit_node *const arguments[]);
void build_throw(struct jit_builder *builder, struct jit_node *exception);
// Throws the exception of a failed check. The two values are for its message, and may be null.
void build_failure(struct jit_builder *builder, enum vm_check check, struct jit_node *first,
                   struct jit_node *second);
// Whether an exception at the scope's op has more to do than to leave the compiled frame.
bool build_is_guarded(const struct jit_scope *scope);
void build_lock(struct jit_builder *builder, struct jit_node *object);
void build_unlock(struct jit_builder *builder, struct jit_node *object);

// ---- arithmetic.c, heap.c and casts.c. Each returns the op's result, or null.

struct jit_node *build_arithmetic(struct jit_builder *builder);

struct jit_node *build_constant(struct jit_builder *builder);
struct jit_node *build_mirror(struct jit_builder *builder, const struct vm_class *class);
struct jit_node *build_field_op(struct jit_builder *builder);
struct jit_node *build_array_op(struct jit_builder *builder);
struct jit_node *build_allocation(struct jit_builder *builder);
// Accesses that have been checked. `index` may be null.
struct jit_node *build_access_node(struct jit_builder *builder, enum jit_op op, char kind,
                                   struct jit_node *base, struct jit_node *index, unsigned shift,
                                   int64_t offset);
jit_parts build_field_part(const struct vm_field *field);
struct jit_node *build_get_field(struct jit_builder *builder, struct jit_node *object,
                                 const struct vm_field *field);
void build_store(struct jit_builder *builder, struct jit_node *store, struct jit_node *value,
                 jit_parts parts);
void build_put_field(struct jit_builder *builder, struct jit_node *object,
                     const struct vm_field *field, struct jit_node *value, bool is_volatile);
// A volatile access is one with these around it.
void build_order(struct jit_builder *builder, enum jit_op order_or_fence);
// `length` is null unless the class is an array's, and is not negative.
struct jit_node *build_new(struct jit_builder *builder, const struct vm_class *class,
                           struct jit_node *length);

// An array of references whose type id is a value.
struct jit_node *build_new_references(struct jit_builder *builder, struct jit_node *type,
                                      struct jit_node *length);

// The classes that the current op's profile has seen, the commonest first.
struct jit_seen {
    unsigned class_count;
    const struct vm_class *classes[PROFILE_TYPES];
    float shares[PROFILE_TYPES];
    bool has_no_null, has_no_others;
};

struct jit_seen build_seen(struct jit_builder *builder);
// Guards on what that has seen of an object, where it adds to what is known and agrees with it.
void build_follow_profile(struct jit_builder *builder, struct jit_node *object);
// The code is about to name a class that it has from a profile.
void build_mention(struct jit_builder *builder, const struct vm_class *class);
// The class that a descriptor means to `user`, if that is loaded; or null.
const struct vm_class *build_named_class(const struct vm_class *user, const char *descriptor);
struct jit_node *build_cast(struct jit_builder *builder);
// Adds the result of instanceof to `results`, as ways with 0 or 1.
void build_instance_test(struct jit_builder *builder, struct jit_node *object,
                         const struct vm_class *class, float probability, struct jit_way **results);
void build_instanceof(struct jit_builder *builder);
void build_store_check(struct jit_builder *builder, struct jit_node *array, struct jit_node *value);

// ---- calls.c, dispatch.c and inlining.c

struct jit_call {
    // What is called, as far as that is known.
    struct vm_method *method;
    uint32_t count;
    struct jit_node **arguments;
    // How often it is made for each run of the whole.
    float frequency;
    // Nothing but the call's own receiver or handle keeps the method's class loaded.
    bool is_foreign;
    // What is left for the call to do is what its intrinsic would decline.
    bool skips_intrinsic;
    // As the call's descriptor has it.
    const char *result_type;
    // The ways out, as they are built.
    struct jit_way *results;
};

void build_invoke(struct jit_builder *builder);
// The body of a method that is written in C.
void build_native(struct jit_builder *builder);
// These end the current block, and add to the call's results. Any receiver has been checked for
// null.
void build_direct_call(struct jit_builder *builder, struct jit_call *call);
void build_indirect_call(struct jit_builder *builder, struct jit_call *call,
                         struct jit_node *method);
void build_dispatch(struct jit_builder *builder, struct jit_call *call,
                    const struct vm_class *interface, const struct jit_seen *seen);

// The method's source if it is worth inlining, or null.
const struct jit_source *build_source_to_inline(const struct jit_builder *builder,
                                                const struct vm_method *method, float frequency);
float build_call_frequency(const struct jit_scope *scope);

// ---- jdk/ implements these.

// Builds the library's most used methods as nodes. False if there is still a way on which the
// call has to be made.
bool jit_library_expand(struct jit_builder *builder, struct jit_call *call);
// A call of one of the method handles' linkers.
void jit_library_link(struct jit_builder *builder, struct jit_call *call, enum vm_linker linker);

#endif
