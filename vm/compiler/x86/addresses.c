// An element's address takes two instructions. Where a block uses neighbouring elements, such as
// a[i] and a[i + 1], it is worked out once. It points into an object that the collector may move,
// so it is never used across a safepoint.
#include "compiler/passes/counter.h"
#include "compiler/x86/emitter.h"

enum { MAX_GROUPS = 8 };

// The accesses of one array whose indices differ by constants.
struct group {
    // The first of them, and the pointer that leads to it in its block.
    struct jit_node *first, **link;
    // Its index is the sum of these.
    struct jit_node *variable;
    int32_t constant;
    // Made when the second is found.
    struct jit_node *address;
};

static bool is_element_access(const struct jit_node *node) {
    return (node->op == JIT_LOAD || node->op == JIT_STORE) && node->inputs[JIT_INDEX] &&
           node->inputs[JIT_INDEX]->kind == 'I' && node->inputs[JIT_BASE]->kind == 'L' &&
           !node->access.is_unchecked;
}

static bool belongs_to(const struct group *group, const struct group *single) {
    return group->variable == single->variable &&
           group->first->inputs[JIT_BASE] == single->first->inputs[JIT_BASE] &&
           group->first->access.shift == single->first->access.shift;
}

static void use_address(const struct group *group, struct jit_node *access, int32_t constant) {
    access->inputs[JIT_INDEX] = group->address;
    access->access.is_absolute = true;
    access->access.offset += (constant - group->constant) * (1 << access->access.shift);
}

static void join(struct jit_graph *graph, struct group *group, const struct group *single) {
    struct jit_node *first = group->first;
    if (!group->address) {
        group->address = jit_node_new(graph, JIT_ELEMENT, 'J', 2, first->inputs);
        group->address->access.shift = first->access.shift;
        group->address->block = first->block;
        group->address->next = first;
        *group->link = group->address;
        use_address(group, first, group->constant);
    }
    use_address(group, single->first, single->constant);
}

// Returns whether any are shared.
static bool share_in_block(struct jit_graph *graph, struct jit_block *block) {
    struct group groups[MAX_GROUPS];
    uint32_t count = 0;
    bool has_shared = false;
    for (struct jit_node **link = &block->first; *link; link = &(*link)->next) {
        if (jit_is(*link, JIT_SAFEPOINT))
            count = 0;
        if (!is_element_access(*link))
            continue;
        struct group single = {*link, link, (*link)->inputs[JIT_INDEX], 0, NULL};
        single.constant = jit_split_constant(&single.variable);
        const uint32_t known = count < MAX_GROUPS ? count : MAX_GROUPS;
        uint32_t index = 0;
        while (index < known && !belongs_to(&groups[index], &single))
            index++;
        if (index < known)
            join(graph, &groups[index], &single);
        else
            groups[count++ % MAX_GROUPS] = single;
        has_shared |= index < known;
    }
    return has_shared;
}

void x86_share_addresses(struct jit_graph *graph) {
    bool has_shared = false;
    JIT_EACH(block, graph->blocks)
        has_shared |= share_in_block(graph, *block);
    if (has_shared)
        jit_remove_dead(graph);
}
