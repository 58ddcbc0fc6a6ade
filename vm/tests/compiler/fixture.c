#include "fixture.h"

#include <sys/mman.h>

#include "compiler/engine/machine.h"

struct jit_graph *graph;

static struct jit_graph the_graph;
static unsigned parameter_count;

static struct vm_class class = {.name = "Thing", .kind = 'L', .strength = GC_STRONG};
static struct vm_method method = {.holder = &class, .name = "test"};
static struct site site;
static struct vm_code source = {.method = &method, .sites = &site};
static struct jit_position position = {.code = &source};
static const struct vm_field any_field = {.holder = &class, .name = "field"};

// clang-format off
const int64_t edges[] = {
    0, 1, -1, 2, -2, 3, -3, 5, 7, -7, 8, 10, 31, 32, 33, 63, 64, 127, 255, 256, 641, 65535, 1 << 30,
    INT32_MAX - 1, INT32_MAX, INT32_MIN, INT32_MIN + 1, UINT32_MAX, 1000000007, 0x123456789abcdef,
    -0x123456789abcdef, 1ll << 62, INT64_MAX - 1, INT64_MAX, INT64_MIN, INT64_MIN + 1};
// clang-format on
const size_t edge_count = COUNT(edges);

int64_t wrap(char kind, int64_t value) {
    return kind == 'I' ? (int32_t)value : value;
}

void end_graph(void) {
    jit_arena_free(&the_graph.arena);
}

void start_graph(void) {
    end_graph();
    the_graph = (struct jit_graph){.code = &source, .speculates = true};
    graph = &the_graph;
    parameter_count = position.record = 0;
    jit_begin(graph, jit_block_new(graph));
}

// ---- Building

struct jit_node *parameter(char kind) {
    struct jit_node *node = jit_node_new(graph, JIT_PARAMETER, kind, 0, NULL);
    node->bits = parameter_count++;
    return jit_append(graph, node);
}

struct jit_node *number(int32_t value) {
    return jit_int(graph, value);
}

struct jit_node *plus(struct jit_node *value, int64_t constant) {
    return jit_binary_with(graph, JIT_ADD, value, constant);
}

struct jit_node *with_state(struct jit_node *node, struct jit_node *value) {
    node->state = jit_allocate(&graph->arena, sizeof *node->state + sizeof *node->state->bindings);
    node->state->position = node->position = &position;
    node->state->count = value != NULL;
    node->state->bindings[0].value = value;
    return node;
}

struct jit_node *guard(struct jit_condition condition) {
    return jit_add(graph, with_state(jit_guard_new(graph, condition, NULL, NULL), NULL));
}

struct jit_node *call(struct jit_node *argument) {
    struct jit_node *node = jit_node_new(graph, JIT_CALL, 'V', argument != NULL, &argument);
    node->method = &method;
    node->parts = JIT_MUTABLE_PARTS;
    return jit_add(graph, with_state(node, NULL));
}

void give(struct jit_node *result) {
    jit_append(graph, JIT_NODE(graph, JIT_RETURN, 'V', result));
}

struct jit_node *new_object(void) {
    struct jit_node *node = jit_node_new(graph, JIT_NEW, 'L', 0, NULL);
    node->class = &class;
    node->type = (struct jit_type){&class, true, true};
    return jit_add(graph, with_state(node, NULL));
}

static struct jit_node *add_field_access(struct jit_node *node, char kind, unsigned field) {
    node->access.kind = kind;
    node->access.offset = (int32_t)(8 + 8 * field);
    node->access.field = &any_field;
    node->parts = (JIT_ELEMENT_PARTS + 1) << field;
    return jit_add(graph, node);
}

struct jit_node *load(char kind, struct jit_node *object, unsigned field) {
    return add_field_access(JIT_NODE(graph, JIT_LOAD, jit_value_kind(kind), object, NULL), kind,
                            field);
}

struct jit_node *store(char kind, struct jit_node *object, unsigned field, struct jit_node *value) {
    return add_field_access(JIT_NODE(graph, JIT_STORE, 'V', object, NULL, value), kind, field);
}

struct jit_node *element(struct jit_node *array, struct jit_node *index) {
    struct jit_node *node = JIT_NODE(graph, JIT_LOAD, 'I', array, index);
    node->access.kind = 'I';
    node->access.shift = 2;
    node->access.offset = (int32_t)gc_elements_offset(4);
    node->parts = jit_element_part('I');
    return jit_add(graph, node);
}

struct choice begin_choice(struct jit_condition condition, float probability) {
    struct choice choice;
    jit_branch(graph, condition, probability, &choice.first, &choice.second);
    graph->block = choice.first;
    return choice;
}

void otherwise(struct choice *choice) {
    choice->first = graph->block;
    graph->block = choice->second;
}

struct jit_node *end_choice(struct choice *choice, struct jit_node *first,
                            struct jit_node *second) {
    struct jit_block *merge = jit_block_new(graph);
    choice->second = graph->block;
    graph->block = choice->first;
    jit_goto(graph, merge);
    graph->block = choice->second;
    jit_goto(graph, merge);
    jit_begin(graph, merge);
    if (!first)
        return NULL;
    struct jit_node *phi = jit_phi_new(graph, merge, first->kind);
    jit_phi_add_input(graph, phi, first);
    jit_phi_add_input(graph, phi, second);
    jit_infer_phi(phi);
    return phi;
}

struct jit_node *loop_phi(const struct loop *loop, struct jit_node *start) {
    struct jit_node *phi = jit_phi_new(graph, loop->header, start->kind);
    jit_phi_add_input(graph, phi, start);
    return phi;
}

struct loop begin_loop(struct jit_node *start, uint8_t outcomes, struct jit_node *limit) {
    struct loop loop = {.before = graph->block, .header = jit_block_new(graph)};
    jit_add(graph, with_state(jit_node_new(graph, JIT_LOOP_ENTRY, 'V', 0, NULL), NULL));
    loop.header->is_loop_header = true;
    loop.header->loop_parts = JIT_MUTABLE_PARTS;
    jit_goto(graph, loop.header);
    jit_begin(graph, loop.header);
    loop.counter = loop_phi(&loop, start);
    loop.after = begin_choice(jit_compare(loop.counter, outcomes, limit), 0.9f).second;
    return loop;
}

void end_loop(const struct loop *loop, int32_t step) {
    jit_phi_add_input(graph, loop->counter, plus(loop->counter, step));
    jit_goto(graph, loop->header);
    graph->block = loop->after;
}

// ---- Looking

unsigned count_in(const struct jit_block *block, enum jit_op op) {
    unsigned count = 0;
    JIT_EACH_PHI(phi, block)
        count += op == JIT_PHI;
    JIT_EACH_NODE(node, block)
        count += node->op == op;
    return count;
}

unsigned count_of(enum jit_op op) {
    unsigned count = 0;
    JIT_EACH(block, graph->blocks)
        count += count_in(*block, op);
    return count;
}

struct jit_node *returned(void) {
    JIT_EACH(block, graph->blocks)
        if ((*block)->last->op == JIT_RETURN)
            return jit_resolve((*block)->last->inputs[0]);
    return NULL;
}

// ---- Running

struct jit_backend *allocate(void) {
    graph->is_lowering = true;
    jit_remove_dead(graph);
    jit_find_loops(graph);
    EXPECT_SOUND();
    struct jit_backend *backend = JIT_NEW(&graph->arena, struct jit_backend, 1);
    backend->graph = graph;
    jit_find_liveness(backend);
    jit_allocate_registers(backend);
    jit_assign_slots(backend);
    return backend;
}

const void *install(const uint8_t *bytes, size_t size) {
    enum { ROOM = 1 << 16 };
    static void *pages;
    if (jit_missing_feature())
        cr_skip_test("the processor lacks %s", jit_missing_feature());
    if (!pages)
        pages = mmap(NULL, ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(size <= ROOM && mprotect(pages, ROOM, PROT_READ | PROT_WRITE) == 0);
    memcpy(pages, bytes, size);
    cr_assert(mprotect(pages, ROOM, PROT_READ | PROT_EXEC) == 0);
    return pages;
}

const void *emit(struct jit_backend *backend) {
    struct jit_assembly assembly;
    jit_lay_out_blocks(backend);
    jit_emit(backend, &assembly);
    return install(assembly.bytes, assembly.size);
}

// Compiled code keeps no register. The stack pointer first steps over the red zone.
int64_t run(const void *code, int64_t first, int64_t second) {
    int64_t result;
    __asm__ volatile("sub $136, %%rsp; push %%rbp; call *%%rax; pop %%rbp; add $136, %%rsp"
                     : "=a"(result), "+D"(first), "+S"(second)
                     : "0"(code)
                     : "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "xmm0",
                       "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                       "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
    return result;
}
