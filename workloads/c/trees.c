// Binary trees: one lives throughout while others, from tiny to a quarter of the live heap, are
// built, counted and dropped. It measures allocation and tracing with no mutation.
#include "heap.h"
#include "workload.h"

struct node {
    HEAP_HEADER
    heap_ref left, right;
};

enum { NODES_PER_MEGABYTE = WORKLOAD_MEGABYTE / 16, SMALLEST_TREE = 31, SIZE_CLASSES = 8 };

const char workload_name[] = "trees";
static heap_type node_type;

void workload_prepare(void) {
    node_type = HEAP_DEFINE(node, 2);
}

// `nodes` is odd, so that every node has two children or none.
static heap_ref build(uint32_t nodes) {
    if (nodes == 1)
        return HEAP_NEW(node, node_type);
    uint32_t left_nodes = (nodes / 2) | 1;
    heap_root left = heap_hold(build(left_nodes));
    heap_root right = heap_hold(build(nodes - 1 - left_nodes));
    heap_ref tree = HEAP_NEW(node, node_type);
    HEAP_SET(node, tree, right, heap_release(right));
    HEAP_SET(node, tree, left, heap_release(left));
    return tree;
}

static uint32_t count_and_free(heap_ref tree) {
    heap_ref left = HEAP_GET(node, tree, left), right = HEAP_GET(node, tree, right);
    heap_free(tree);
    return left ? 1 + count_and_free(left) + count_and_free(right) : 1;
}

static uint32_t consume(heap_ref tree, uint32_t nodes) {
    uint32_t count = count_and_free(tree);
    workload_check(count == nodes, "a tree lost nodes");
    return count;
}

uint64_t workload_run(uint32_t megabytes) {
    uint32_t live = megabytes * NODES_PER_MEGABYTE, largest = live / 4 - 1;
    uint32_t lasting_nodes = live - largest;
    heap_root lasting = heap_hold(build(lasting_nodes));
    uint64_t checksum = 0;
    uint32_t nodes = SMALLEST_TREE;
    for (int size_class = 1; size_class <= SIZE_CLASSES; size_class++) {
        if (nodes > largest || size_class == SIZE_CLASSES)
            nodes = largest;
        for (uint64_t built = 0; built < 4 * (uint64_t)live; built += nodes)
            checksum = workload_mix(checksum, consume(build(nodes), nodes));
        nodes = 4 * nodes + 3;
    }
    return workload_mix(checksum, consume(heap_release(lasting), lasting_nodes));
}
