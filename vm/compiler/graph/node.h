// A node is one operation and, in static single assignment form, also the value that it makes.
#ifndef VM_COMPILER_GRAPH_NODE_H
#define VM_COMPILER_GRAPH_NODE_H

#include "compiler/base/helpers.h"
#include "compiler/graph/arena.h"
#include "interpreter/code.h"

enum {
    // Two such nodes with the same inputs and details have the same value.
    JIT_NUMBERED = 1,
    // It stays even if nothing uses its value.
    JIT_KEPT = 2,
    // It has a place in the chain of memory states.
    JIT_WRITES = 4,
    // The collector may run during it.
    JIT_SAFEPOINT = 8,
    JIT_ENDS_BLOCK = 16,
    JIT_COMMUTES = 32,
};

// clang-format off
#define JIT_OPS(X) \
    /* These lie in no block. A virtual object is an allocation that has been taken apart. */ \
    X(CONSTANT, JIT_NUMBERED) X(OBJECT, JIT_NUMBERED) X(VIRTUAL, 0) X(MEMORY, 0) \
    X(PARAMETER, 0) X(PHI, 0) X(CATCH, JIT_KEPT) X(WEAK_OBJECT, 0) X(THREAD, JIT_NUMBERED) \
    /* Java's arithmetic on values of the node's kind. A divisor is never an integer zero. */ \
    X(ADD, JIT_NUMBERED | JIT_COMMUTES) X(SUB, JIT_NUMBERED) X(MUL, JIT_NUMBERED | JIT_COMMUTES) \
    X(DIV, JIT_NUMBERED) X(REM, JIT_NUMBERED) X(AND, JIT_NUMBERED | JIT_COMMUTES) \
    X(OR, JIT_NUMBERED | JIT_COMMUTES) X(XOR, JIT_NUMBERED | JIT_COMMUTES) X(SHL, JIT_NUMBERED) \
    X(SHR, JIT_NUMBERED) X(USHR, JIT_NUMBERED) X(ROTATE_RIGHT, JIT_NUMBERED) \
    X(MULTIPLY_HIGH, JIT_NUMBERED | JIT_COMMUTES) X(NEG, JIT_NUMBERED) \
    X(CONVERT, JIT_NUMBERED) X(TO_BYTE, JIT_NUMBERED) X(TO_SHORT, JIT_NUMBERED) \
    X(SAME_BITS, JIT_NUMBERED) X(ABS, JIT_NUMBERED) X(SQRT, JIT_NUMBERED) X(RINT, JIT_NUMBERED) \
    X(FLOOR, JIT_NUMBERED) X(CEIL, JIT_NUMBERED) X(LEADING_ZEROS, JIT_NUMBERED) \
    X(TRAILING_ZEROS, JIT_NUMBERED) X(COUNT_ONES, JIT_NUMBERED) X(SWAP_BYTES, JIT_NUMBERED) \
    /* The product of two inputs plus the third, rounded once. */ \
    X(MULTIPLY_ADD, JIT_NUMBERED) \
    /* The third input if the test of the first two passes, and else the fourth. */ \
    X(SELECT, JIT_NUMBERED) \
    /* Its first input, which a valueOf has made of its second. `access` says where that lies. */ \
    X(BOX, JIT_NUMBERED) \
    /* An object's type id; a class's itable entry or zero; whether a class is under another. */ \
    X(TYPE_OF, JIT_NUMBERED) X(FIND_INTERFACE, JIT_NUMBERED) X(SUBTYPE, JIT_NUMBERED) \
    /* The inputs of these are listed in enum jit_access_input. */ \
    X(LOAD, JIT_NUMBERED) X(STORE, JIT_KEPT | JIT_WRITES) X(EXCHANGE, JIT_KEPT | JIT_WRITES) \
    X(FETCH_ADD, JIT_KEPT | JIT_WRITES) X(COMPARE_EXCHANGE, JIT_KEPT | JIT_WRITES) \
    /* An array's address plus a scaled index. */ \
    X(ELEMENT, 0) \
    /* No load crosses either. The second also waits for all earlier stores. */ \
    X(ORDER, JIT_KEPT | JIT_WRITES) X(FENCE, JIT_KEPT | JIT_WRITES) \
    /* An array has its length as an input, and then its type if only its elements' size is known. */ \
    X(NEW, JIT_WRITES | JIT_SAFEPOINT) X(NEW_ARRAY, JIT_WRITES | JIT_SAFEPOINT) \
    X(KEEP_ALIVE, JIT_KEPT) X(POLL, JIT_KEPT | JIT_SAFEPOINT) \
    /* Leaves for the interpreter unless its test passes. */ \
    X(GUARD, JIT_KEPT) \
    /* Has the state before a loop, for guards that are moved out of it. */ \
    X(LOOP_ENTRY, 0) \
    /* Calls of Java, of C code that may block or throw, and of C code that does neither. */ \
    X(CALL, JIT_KEPT | JIT_WRITES | JIT_SAFEPOINT) \
    X(CALL_RUNTIME, JIT_KEPT | JIT_WRITES | JIT_SAFEPOINT) X(CALL_LEAF, JIT_KEPT | JIT_WRITES) \
    X(CALL_PURE, JIT_NUMBERED) \
    /* Of a thread and an object. Both give zero if they could not do it. */ \
    X(LOCK, JIT_KEPT | JIT_WRITES) X(UNLOCK, JIT_KEPT | JIT_WRITES) \
    /* IF goes to the first successor if its test passes. CAUGHT follows a call at once, and goes \
       to the second successor if that has thrown. */ \
    X(GOTO, JIT_ENDS_BLOCK) X(IF, JIT_ENDS_BLOCK) X(SWITCH, JIT_ENDS_BLOCK) \
    X(CAUGHT, JIT_ENDS_BLOCK) X(RETURN, JIT_ENDS_BLOCK) X(UNREACHABLE, JIT_ENDS_BLOCK)
// clang-format on

enum jit_op {
#define JIT_ENUMERATE(name, traits) JIT_##name,
    JIT_OPS(JIT_ENUMERATE) JIT_OP_COUNT
};

// ---- What is known about a value

struct jit_range {
    int64_t low, high;
};

struct jit_type {
    // If the value is not null, it is an instance of this. Null if nothing is known.
    const struct vm_class *class;
    bool is_exact, is_non_null;
};

// An object that the compiler has seen. It has no fixed address, so code reads it from a root.
struct jit_object {
    struct gc_slot *root;
    // A borrowed root belongs to a permanent class. The others are freed with the code.
    bool is_weak, is_borrowed, is_used;
    // It may die while the code lives, so it is read just where the interpreter would have had it.
    bool is_fragile;
    // How many levels of array elements never change once they are not zero.
    uint8_t stable_depth;
    // The same for all records of one object.
    uint32_t identity;
    uint32_t length;
    const struct vm_class *class;
    // If it is a java.lang.Class.
    struct vm_class *mirrored;
};

// ---- Tests

enum jit_test {
    // Of two values of one kind, with an outcome among IR_LESS, IR_EQUAL, and so on.
    JIT_COMPARE,
    JIT_COMPARE_UNSIGNED,
    // The rest have the outcome JIT_TRUE or JIT_FALSE.
    JIT_HAS_NO_BITS,
    JIT_IS_INSTANCE,
    JIT_IS_EXACTLY,
    // It has no inputs.
    JIT_ALWAYS,
};

enum {
    JIT_TRUE = IR_EQUAL,
    JIT_FALSE = IR_LESS | IR_GREATER,
    JIT_NOT_EQUAL = IR_LESS | IR_GREATER,
};

// The mark that a guard leaves on its site when it fails. Most need none, because the interpreter
// then sees for itself what has happened.
enum jit_guess {
    JIT_FROM_PROFILE,
    JIT_OWN_GUESS = SITE_MISJUDGED,
    JIT_SECOND_GUESS = SITE_MISJUDGED_TWICE,
};

// ---- Memory

// Memory is divided into up to 64 parts, so that a set of them is a word. Two accesses can only
// meet if their sets do.
typedef uint64_t jit_parts;

enum jit_access_input { JIT_BASE, JIT_INDEX, JIT_VALUE, JIT_EXPECTED };

// What a load of a reference is a load of. One outside the heap has no barrier, unless it is of a
// root.
enum jit_load_barrier { JIT_OF_FIELD, JIT_OF_ROOT, JIT_OF_REFERENT, JIT_NO_BARRIER };

// The address is base + (index << shift) + offset. The base is an object or a long; the index may
// be missing, and is never negative if it is an int.
struct jit_access {
    // Any of "ZBCSIJFDL".
    char kind;
    uint8_t shift;
    // It is done exactly where it stands, every time.
    bool is_pinned : 1;
    // A bad address is the program's fault. The node has a state, to try again from.
    bool may_fault : 1;
    // Only the program's own logic keeps it inside its object, so it cannot be moved.
    bool is_unchecked : 1;
    enum jit_load_barrier barrier : 2;
    // A store into an object that has been allocated since the last safepoint.
    bool is_into_new : 1;
    // The index is an ELEMENT, so the address is just that plus the offset.
    bool is_absolute : 1;
    int32_t offset;
    // Null unless the load may be folded for a constant object.
    const struct vm_field *field;
};

// ---- Where the interpreter would be

// An op of a method, and the calls through which that has been inlined.
struct jit_position {
    const struct jit_position *caller;
    const struct vm_code *code;
    uint32_t cell;
    // For the back end.
    uint32_t record;
};

// The live registers of the interpreter's frames.
struct jit_state {
    struct jit_state *caller;
    struct jit_position *position;
    // The id of the first node that was made after it.
    uint32_t birth;
    uint32_t count;
    struct jit_binding {
        struct jit_node *value;
        uint16_t number;
        // An exception's handler may read it.
        bool is_for_handler;
    } bindings[];
};

// What a virtual object holds at one node, so that it can be made after all.
struct jit_virtual {
    struct jit_virtual *next;
    struct jit_node *object;
    // The latest LOCK of it that has not been undone. Each has the one before as its `memory`.
    const struct jit_node *locks;
    uint32_t field_count;
    struct jit_field {
        struct jit_node *value;
        int32_t offset;
        char kind;
    } fields[];
};

struct jit_case {
    int32_t key;
    uint32_t successor;
};

// ---- Nodes

struct jit_node {
    enum jit_op op : 8;
    // 'I', 'J', 'F', 'D' or 'L'; 'V' if it makes no value. An address outside the heap is a 'J'.
    char kind;
    // For any pass to use. The passes that count uses leave them here.
    bool is_marked;
    // It has been removed for want of uses, so value numbering must not hand it out.
    bool is_dead;
    uint32_t id, input_count, use_count;
    // Some may be null. A phi's are in the order of its block's predecessors.
    struct jit_node **inputs;
    struct jit_block *block;
    struct jit_node *next;
    // Not null once another node has taken its place. Users find out when they are next visited.
    struct jit_node *replacement;

    // The details.
    union {
        uint64_t words[2];
        // A constant (an int is sign-extended), a parameter's number, or the type that TYPE_OF
        // gives to null, if it can meet that.
        int64_t bits;
        // For a phi's inputs.
        uint32_t room;
        struct jit_object *object;
        struct jit_access access;
        struct {
            enum jit_test test : 8;
            uint8_t outcomes;
            // Of a guard on a type.
            bool passes_null;
            enum jit_guess guess : 8;
            // Of an allocation: stores into it have been left without their barriers.
            bool skips_barriers;
            // Of an allocation: its class may be unloaded while the code lives.
            bool is_foreign;
            // Of a virtual object: a valueOf would have made it.
            bool is_box;
            // Of a type test, an allocation or FIND_INTERFACE.
            const struct vm_class *class;
        };
        struct {
            // A CALL without a method has its address as a last input.
            union {
                struct vm_method *method;
                vm_builtin_function *builtin;
                void (*function)(void);
            };
            // Of a leaf call: the function is a builtin, and not one with a parameter for each
            // input.
            bool takes_array;
            // Of the other calls: an exception cannot simply leave the frame.
            bool is_guarded;
        };
        // Sorted by key. The first successor is the default.
        struct {
            const struct jit_case *cases;
            uint32_t case_count;
        };
    };

    // What it reads or writes, and the latest node before it that may have written there; for a
    // node that writes, the latest that has written anywhere.
    jit_parts parts;
    struct jit_node *memory;

    // The op that it comes from, and from where the interpreter can take over. For a call that is
    // after the op. For the rest it is the start of an op, with no side effect since.
    struct jit_position *position;
    struct jit_state *state;
    struct jit_virtual *virtuals;

    // What holds wherever the value is, and what holds only after some test.
    union {
        struct jit_range range;
        struct jit_type type;
    };
    struct jit_fact *facts;
    struct jit_node *same_hash;
};

extern const uint8_t jit_op_traits[JIT_OP_COUNT];

static inline bool jit_is(const struct jit_node *node, unsigned traits) {
    return jit_op_traits[node->op] & traits;
}

static inline bool jit_is_integer(char kind) {
    return kind == 'I' || kind == 'J';
}

static inline bool jit_is_floating(char kind) {
    return kind == 'F' || kind == 'D';
}

// The kind of value that a field, an element or an argument of some kind becomes.
static inline char jit_value_kind(char kind) {
    return kind == 'Z' || kind == 'B' || kind == 'C' || kind == 'S' ? 'I' : kind;
}

// The base-two logarithm of the bytes that it takes in memory.
static inline unsigned jit_size_shift(char kind) {
    return kind == 'Z' || kind == 'B'   ? 0
           : kind == 'C' || kind == 'S' ? 1
           : kind == 'J' || kind == 'D' ? 3
                                        : 2;
}

static inline bool jit_equals(const struct jit_node *node, int64_t bits) {
    return node->op == JIT_CONSTANT && node->bits == bits;
}

// Of a shift or rotation by a constant, of which only the low bits count. Folding drops the others,
// but a phi may turn out to be a constant after its users were folded.
static inline unsigned jit_shift_count(const struct jit_node *shift) {
    return shift->inputs[1]->bits & (shift->kind == 'J' ? 63 : 31);
}

static inline bool jit_is_allocation(const struct jit_node *node) {
    return node->op == JIT_NEW || node->op == JIT_NEW_ARRAY;
}

static inline bool jit_makes_failure(const struct jit_node *node) {
    return node->op == JIT_CALL_RUNTIME && node->builtin == jit_make_failure;
}

static inline bool jit_is_access(const struct jit_node *node) {
    return node->op >= JIT_LOAD && node->op <= JIT_COMPARE_EXCHANGE;
}

static inline bool jit_is_length(const struct jit_node *node) {
    return node->op == JIT_LOAD && !node->parts && node->inputs[JIT_BASE]->kind == 'L' &&
           node->access.offset == GC_LENGTH_OFFSET;
}

static inline bool jit_unboxes(const struct jit_node *node, const struct jit_node *box) {
    return node->op == JIT_LOAD && !node->inputs[JIT_INDEX] && !node->access.is_pinned &&
           node->access.offset == box->access.offset && node->access.kind == box->access.kind;
}

static inline bool jit_has_test(const struct jit_node *node) {
    return node->op == JIT_IF || node->op == JIT_GUARD || node->op == JIT_SELECT;
}

static inline bool jit_tests_type(const struct jit_node *node) {
    return jit_has_test(node) && (node->test == JIT_IS_INSTANCE || node->test == JIT_IS_EXACTLY);
}

// Null unless the value is a known object.
static inline struct jit_object *jit_object_of(const struct jit_node *node) {
    return node->op == JIT_OBJECT || node->op == JIT_WEAK_OBJECT ? node->object : NULL;
}

static inline struct jit_node *jit_resolve(struct jit_node *node) {
    while (node && node->replacement)
        node = node->replacement;
    return node;
}

static inline struct site *jit_site_at(const struct jit_position *position) {
    return &position->code->sites[position->cell];
}

typedef void jit_use_visitor(struct jit_node **use, void *context);

// Visits what the node needs only for the interpreter's sake, always in the same order.
static inline void jit_visit_state(const struct jit_node *node, jit_use_visitor *visit,
                                   void *context) {
    for (struct jit_virtual *virtual = node->virtuals; virtual; virtual = virtual->next)
        for (uint32_t i = 0; i < virtual->field_count; i++)
            visit(&virtual->fields[i].value, context);
    for (struct jit_state *state = node->state; state; state = state->caller)
        for (uint32_t i = 0; i < state->count; i++)
            visit(&state->bindings[i].value, context);
}

static inline void jit_visit_uses(const struct jit_node *node, jit_use_visitor *visit,
                                  void *context) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i])
            visit(&node->inputs[i], context);
    jit_visit_state(node, visit, context);
}

#endif
