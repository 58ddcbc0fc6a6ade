// The loops of a graph, an order in which each lies in one piece, and how often each block runs.
#include "compiler/passes/passes.h"

// A loop that has never been seen to end still has to count for a finite number of rounds.
#define MAX_ROUNDS 1000.0f

// ---- Finding them

static struct jit_loop *outermost(struct jit_loop *loop) {
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

// A loop is all that leads to a way back without passing its header. Inner ones are found already.
static void gather(struct jit_graph *graph, struct jit_block *header) {
    struct jit_loop *loop = JIT_NEW(&graph->arena, struct jit_loop, 1);
    loop->header = header;
    header->loop = loop;
    JIT_PUSH(&graph->arena, graph->loops, loop);
    jit_block_list pending = {0};
    for (uint32_t i = 1; i < header->predecessors.count; i++)
        JIT_PUSH(&graph->arena, pending, header->predecessors.items[i]);
    for (uint32_t next = 0; next < pending.count; next++) {
        struct jit_block *block = pending.items[next];
        if (block->loop) {
            struct jit_loop *inner = outermost(block->loop);
            if (inner == loop)
                continue;
            inner->parent = loop;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        for (uint32_t i = 0; i < jit_forward_predecessors(block); i++)
            JIT_PUSH(&graph->arena, pending, block->predecessors.items[i]);
    }
}

// ---- Ordering. A loop's members are its own blocks and the headers of the loops just inside it.

struct ordering {
    // By the old index of a loop's header, plus one; the first is for what lies in no loop.
    jit_block_list *members;
    struct jit_block **ordered;
    uint32_t count;
};

static jit_block_list *members_of(const struct ordering *ordering, const struct jit_loop *loop) {
    return &ordering->members[loop ? loop->header->index + 1 : 0];
}

static void place_members(struct ordering *ordering, const struct jit_loop *loop) {
    JIT_EACH(member, *members_of(ordering, loop)) {
        ordering->ordered[ordering->count++] = *member;
        if ((*member)->is_loop_header) {
            place_members(ordering, (*member)->loop);
            (*member)->loop->end = ordering->count;
        }
    }
}

static void reorder(struct jit_graph *graph) {
    struct ordering ordering = {JIT_NEW(&graph->arena, jit_block_list, graph->blocks.count + 1),
                                graph->blocks.items, 0};
    JIT_EACH(block, graph->blocks) {
        const struct jit_loop *loop =
            (*block)->is_loop_header ? (*block)->loop->parent : (*block)->loop;
        JIT_PUSH(&graph->arena, *members_of(&ordering, loop), *block);
    }
    place_members(&ordering, NULL);
    for (uint32_t index = 0; index < graph->blocks.count; index++)
        graph->blocks.items[index]->index = index;
}

// ---- Frequencies

// Takes the first block as running once. `rounds` has those of the loops inside, by their headers.
static void spread(const struct jit_graph *graph, uint32_t first, uint32_t end,
                   const float *rounds) {
    graph->blocks.items[first]->frequency = 1;
    for (uint32_t index = first + 1; index < end; index++) {
        struct jit_block *block = graph->blocks.items[index];
        float arrivals = 0;
        for (uint32_t i = 0; i < jit_forward_predecessors(block); i++)
            arrivals += block->predecessors.items[i]->frequency;
        if (block->predecessors.items[0]->successors.count > 1)
            arrivals *= block->probability;
        block->frequency = block->is_loop_header ? arrivals * rounds[index] : arrivals;
    }
}

static float count_rounds(const struct jit_graph *graph, const struct jit_loop *loop,
                          const float *rounds) {
    spread(graph, loop->header->index, loop->end, rounds);
    float leaves = 1;
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        leaves -= loop->header->predecessors.items[i]->frequency;
    return leaves * MAX_ROUNDS > 1 ? 1 / leaves : MAX_ROUNDS;
}

static void note_writes(const struct jit_block *block) {
    jit_parts written = 0;
    JIT_EACH_NODE(node, block)
        written |= jit_is(node, JIT_WRITES) ? node->parts : 0;
    for (const struct jit_loop *loop = block->loop; loop; loop = loop->parent)
        loop->header->loop_parts |= written;
}

void jit_find_loops(struct jit_graph *graph) {
    graph->loops.count = 0;
    JIT_EACH(block, graph->blocks) {
        (*block)->loop = NULL;
        (*block)->loop_parts = 0;
    }
    for (uint32_t index = graph->blocks.count; index-- > 0;)
        if (graph->blocks.items[index]->is_loop_header)
            gather(graph, graph->blocks.items[index]);
    if (graph->loops.count > 0)
        reorder(graph);
    float *rounds = JIT_NEW(&graph->arena, float, graph->blocks.count);
    JIT_EACH(loop, graph->loops)
        rounds[(*loop)->header->index] = count_rounds(graph, *loop, rounds);
    spread(graph, 0, graph->blocks.count, rounds);
    JIT_EACH(block, graph->blocks)
        if ((*block)->loop)
            note_writes(*block);
}

bool jit_is_in_every_round(const struct jit_loop *loop, const struct jit_block *block) {
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!jit_dominates(block, loop->header->predecessors.items[i]))
            return false;
    return true;
}
