// A graph to build by hand, with shorthands, and a way to run it.
#ifndef VM_TESTS_COMPILER_FIXTURE_H
#define VM_TESTS_COMPILER_FIXTURE_H

#include <criterion/criterion.h>

#include "compiler/backend/backend.h"
#include "compiler/passes/passes.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// After start_graph its first block is open.
extern struct jit_graph *graph;
// Both throw away any earlier one.
void start_graph(void);
void end_graph(void);
#define GRAPH_SUITE(name) TestSuite(name, .init = start_graph, .fini = end_graph)

// Numbers at which arithmetic goes wrong, if it does. As ints they wrap.
extern const int64_t edges[];
extern const size_t edge_count;
int64_t wrap(char kind, int64_t value);

// ---- Building

struct jit_node *parameter(char kind);
struct jit_node *number(int32_t value);
struct jit_node *plus(struct jit_node *value, int64_t constant);
// Gives a node a state that holds one value, which may be null.
struct jit_node *with_state(struct jit_node *node, struct jit_node *value);
// Null if it is known to pass.
struct jit_node *guard(struct jit_condition condition);
struct jit_node *call(struct jit_node *argument);
void give(struct jit_node *result);

// Objects have fields of any kind at 8, 16 and so on, which lie in different parts of memory.
struct jit_node *new_object(void);
struct jit_node *load(char kind, struct jit_node *object, unsigned field);
struct jit_node *store(char kind, struct jit_node *object, unsigned field, struct jit_node *value);
// Of an int[], without a check.
struct jit_node *element(struct jit_node *array, struct jit_node *index);

// Code goes into the first arm after begin_choice, and into the second after `otherwise`.
struct choice {
    struct jit_block *first, *second;
};

struct choice begin_choice(struct jit_condition condition, float probability);
void otherwise(struct choice *choice);
// Returns a phi of the values, unless they are null.
struct jit_node *end_choice(struct choice *choice, struct jit_node *first, struct jit_node *second);

// for (counter = start; counter OUTCOMES limit; counter += step). It has no poll.
struct loop {
    struct jit_block *before, *header, *after;
    struct jit_node *counter;
};

struct loop begin_loop(struct jit_node *start, uint8_t outcomes, struct jit_node *limit);
void end_loop(const struct loop *loop, int32_t step);
// Its value for the next round is added with jit_phi_add_input.
struct jit_node *loop_phi(const struct loop *loop, struct jit_node *start);

// ---- Looking

// These count phis too.
unsigned count_in(const struct jit_block *block, enum jit_op op);
unsigned count_of(enum jit_op op);
struct jit_node *returned(void);
#define EXPECT_SOUND()                                                                             \
    do {                                                                                           \
        const char *broken = jit_check_graph(graph);                                               \
        cr_assert_null(broken, "%s", broken);                                                      \
    } while (0)

// ---- Running. The graph is finished, and has neither a safepoint nor a guard that fails.

// Takes it through the back end, up to its slots.
struct jit_backend *allocate(void);
// Both return the code, which lasts until the next call.
const void *emit(struct jit_backend *backend);
const void *install(const uint8_t *bytes, size_t size);
int64_t run(const void *code, int64_t first, int64_t second);

#endif
