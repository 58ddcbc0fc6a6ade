// Cyclic graphs with labels from 8 bytes to 64 KB. Components are rewired, which strands some of
// their vertices, and replaced whole. Nobody knows when a vertex dies, so there is no malloc build.
#include "heap.h"
#include "workload.h"

#include <string.h>

struct vertex {
    HEAP_HEADER
    heap_ref edges, label;
    uint32_t degree, label_length;
};

enum {
    VERTICES = 128,
    COMPONENTS_PER_MEGABYTE = WORKLOAD_MEGABYTE / (VERTICES * 146),
    ROUNDS_PER_COMPONENT = 12,
    WALK_STEPS = 32,
    SPLICES = 4,
};

const char workload_name[] = "graph";
static heap_type vertex_type;

void workload_prepare(void) {
    vertex_type = HEAP_DEFINE(vertex, 2);
}

static uint32_t random_label_length(uint64_t *random) {
    uint32_t rarity = workload_random(random, 4096);
    return 8 + workload_random(random, rarity == 0 ? 65536 : rarity < 128 ? 2048 : 48);
}

static heap_ref new_vertex(uint64_t *random) {
    uint32_t degree = 2 + workload_random(random, 5), length = random_label_length(random);
    heap_root edges = heap_hold(heap_new_refs(degree));
    heap_root label = heap_hold(heap_new_bytes(length));
    memset(heap_bytes(heap_held(label)), (uint8_t)length, length);
    heap_ref vertex = HEAP_NEW(vertex, vertex_type);
    HEAP_AT(vertex, vertex)->degree = degree;
    HEAP_AT(vertex, vertex)->label_length = length;
    HEAP_SET(vertex, vertex, label, heap_release(label));
    HEAP_SET(vertex, vertex, edges, heap_release(edges));
    return vertex;
}

// A ring with random chords. Returns one of its vertices.
static heap_ref new_component(uint64_t *random) {
    heap_root held = heap_hold(heap_new_refs(VERTICES));
    for (uint32_t i = 0; i < VERTICES; i++) {
        heap_ref vertex = new_vertex(random);
        heap_set_element(heap_held(held), i, vertex);
    }
    heap_ref vertices = heap_release(held);
    for (uint32_t i = 0; i < VERTICES; i++) {
        heap_ref vertex = heap_element(vertices, i), edges = HEAP_GET(vertex, vertex, edges);
        heap_set_element(edges, 0, heap_element(vertices, (i + 1) % VERTICES));
        for (uint32_t edge = 1; edge < HEAP_AT(vertex, vertex)->degree; edge++)
            heap_set_element(edges, edge,
                             heap_element(vertices, workload_random(random, VERTICES)));
    }
    return heap_element(vertices, 0);
}

static uint32_t random_edge(heap_ref vertex, uint64_t *random) {
    return workload_random(random, HEAP_AT(vertex, vertex)->degree);
}

static heap_ref walk(heap_ref vertex, uint64_t *random, uint64_t *checksum) {
    for (int step = 0; step < WALK_STEPS / SPLICES; step++) {
        uint32_t length = HEAP_AT(vertex, vertex)->label_length;
        workload_check(heap_bytes(HEAP_GET(vertex, vertex, label))[length - 1] == (uint8_t)length,
                       "a label changed");
        *checksum = workload_mix(*checksum, length);
        vertex = heap_element(HEAP_GET(vertex, vertex, edges), random_edge(vertex, random));
    }
    return vertex;
}

// Turns one edge of `from` to a new vertex, whose edges lead to the old neighbours of `from`.
static heap_ref splice(heap_ref from, uint64_t *random) {
    heap_root held = heap_hold(from);
    heap_ref added = new_vertex(random);
    from = heap_release(held);
    heap_ref old_edges = HEAP_GET(vertex, from, edges), edges = HEAP_GET(vertex, added, edges);
    for (uint32_t edge = 0; edge < HEAP_AT(vertex, added)->degree; edge++)
        heap_set_element(edges, edge, heap_element(old_edges, random_edge(from, random)));
    heap_set_element(old_edges, random_edge(from, random), added);
    return added;
}

uint64_t workload_run(uint32_t megabytes) {
    uint32_t count = megabytes * COMPONENTS_PER_MEGABYTE;
    uint64_t random = 1, checksum = 0;
    heap_root components = heap_hold(heap_new_refs(count));
    for (uint32_t round = 0; round < count * ROUNDS_PER_COMPONENT; round++) {
        uint32_t replaced = round < count ? round : workload_random(&random, count);
        heap_ref component = new_component(&random);
        heap_set_element(heap_held(components), replaced, component);

        uint32_t rewired = workload_random(&random, round < count ? round + 1 : count);
        heap_ref vertex = heap_element(heap_held(components), rewired);
        for (int i = 0; i < SPLICES; i++)
            vertex = splice(walk(vertex, &random, &checksum), &random);
    }
    for (uint32_t i = 0; i < count; i++) {
        walk(heap_element(heap_held(components), i), &random, &checksum);
        heap_poll();
    }
    heap_release(components);
    return checksum;
}
