// The memory that collectors keep beside the heap, as the system counts it.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "pauses.h"

enum { HEAP = 64 * MB, LIVE = HEAP / 4 };

struct trial {
    char collector[16];
    unsigned program;
};

// ---- The programs

static void make_garbage(struct check_thread *self) {
    for (size_t i = 0; i < HEAP / NODE_SIZE; i++)
        check_new_node(self, 0);
}

static void drop_a_long_list(struct check_thread *self) {
    for (uint32_t i = 0; i < LIVE / NODE_SIZE; i++)
        check_push(self, &self->roots[0], i);
    check_collect(self);
    self->roots[0] = GC_NULL;
    check_collect(self);
}

// It allocates nothing meanwhile.
static void overwrite_a_wide_array(struct check_thread *self) {
    enum { LENGTH = LIVE / sizeof(gc_ref) };
    self->roots[0] = check_new_refs(self, LENGTH);
    for (uint32_t round = 0; round < 2; round++) {
        check_collect(self);
        self->roots[1] = check_new_node(self, round);
        for (uint32_t i = 0; i < LENGTH; i++) {
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), self->roots[1]);
            gc_poll(self->mutator);
        }
    }
    check_collect(self);
    check_node_is(check_element(self, self->roots[0], LENGTH - 1), 1, "thread root 0 -> [last]");
}

// Only its edges keep the graph alive in the end. The first of each vertex makes a ring.
static void trace_a_dense_graph(struct check_thread *self) {
    enum { EDGES = 13, VERTICES = LIVE / 68 };
    self->roots[0] = check_new_refs(self, VERTICES);
    for (uint32_t i = 0; i < VERTICES; i++) {
        gc_ref vertex = check_new_refs(self, EDGES);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), vertex);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t i = 0; i < VERTICES; i++) {
        for (uint32_t edge = 0; edge < EDGES; edge++) {
            uint32_t target = (edge == 0 ? i + 1 : g_rand_int(random)) % VERTICES;
            gc_store(self->mutator, check_element(self, self->roots[0], i), gc_element_offset(edge),
                     check_element(self, self->roots[0], target));
        }
    }
    self->roots[0] = check_element(self, self->roots[0], 0);
    check_collect(self);
    cr_assert_geq(check_statistics().used, VERTICES * gc_array_size(sizeof(gc_ref), EDGES));
    gc_ref vertex = self->roots[0];
    for (uint32_t i = 0; i < VERTICES; i++)
        vertex = check_element(self, vertex, 0);
    cr_assert_eq(vertex, self->roots[0]);
}

// A dense graph needs the table for long stacks on top of the usual ones. The tables of `lxr`
// take 9.4% by themselves, and each slot in its log comes to wait on further stacks.
static const struct program {
    const char *name;
    void (*run)(struct check_thread *self);
    size_t most_percent, most_percent_on_lxr;
} programs[] = {{"garbage", make_garbage, 10, 11},
                {"a long list", drop_a_long_list, 10, 11},
                {"a wide array", overwrite_a_wide_array, 10, 22},
                {"a dense graph", trace_a_dense_graph, 14, 14}};

// ---- Measuring

static size_t status_bytes(const char *field) {
    g_autofree char *status = NULL;
    cr_assert(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    return strtoull(strstr(status, field) + strlen(field), NULL, 10) * KB;
}

ParameterizedTestParameters(footprint, is_small_beside_the_heap) {
    static struct trial trials[64];
    size_t count = 0;
    for (size_t i = 0; gc_collector_at(i); i++) {
        if (!gc_collector_at(i)->collect)
            continue;
        for (unsigned program = 0; program < G_N_ELEMENTS(programs); program++) {
            g_strlcpy(trials[count].collector, gc_collector_at(i)->name, sizeof trials->collector);
            trials[count++].program = program;
        }
    }
    return cr_make_param_array(struct trial, trials, count);
}

// The whole heap is touched at the start, so the rest of the growth is beside it.
ParameterizedTest(struct trial *trial, footprint, is_small_beside_the_heap) {
    if (GC_SANITIZED)
        cr_skip_test("the sanitizer's own memory would count");
    g_autofree char *options = g_strdup_printf(
        "-Xgc:%s -Xms64m -Xmx64m -XX:+AlwaysPreTouch -XX:ParallelGCThreads=2 -XX:-VerifyHeap",
        trial->collector);
    size_t before = status_bytes("VmRSS:");
    const struct program *program = &programs[trial->program];
    pauses_run(options, program->run);
    size_t beside = gc_less(status_bytes("VmHWM:"), before + HEAP);
    size_t percent =
        g_str_equal(trial->collector, "lxr") ? program->most_percent_on_lxr : program->most_percent;
    cr_assert_leq(beside, HEAP / 100 * percent, "%s keeps %zuK beside the heap for %s",
                  trial->collector, beside / KB, program->name);
}
