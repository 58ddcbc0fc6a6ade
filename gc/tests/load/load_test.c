// Heaps far larger than the other tests use, on every collector: `make check-gc-load`.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <glib.h>

#include "tests/pauses.h"

#define LOAD(name, options)                                                                        \
    ParameterizedTestParameters(load, name) {                                                      \
        return pauses_collectors();                                                                \
    }                                                                                              \
    ParameterizedTest(const size_t *index, load, name, .timeout = 300) {                           \
        run(gc_collector_at(*index), options, name);                                               \
    }

static void run(const struct gc_collector *collector, const char *options,
                void (*body)(struct check_thread *self)) {
    if (!collector->collect)
        cr_skip_test("%s never collects", collector->name);
    const char *chosen = g_getenv("COLLECTORS");
    if (chosen && !strstr(chosen, collector->name))
        cr_skip_test("%s is not in COLLECTORS", collector->name);
    g_autofree char *all = g_strdup_printf("-Xgc:%s -XX:-VerifyHeap %s", collector->name, options);
    cr_log_info("%s", all);
    pauses_run(all, body);
}

static void hundred_million_references(struct check_thread *self) {
    enum { LENGTH = 100000000, DISTINCT = 1000000, STRIDE = LENGTH / DISTINCT };
    gc_ref *array = &self->roots[0];
    *array = check_new_refs(self, LENGTH);
    for (uint32_t i = 0; i < LENGTH; i += STRIDE) {
        gc_ref node = check_new_node(self, i);
        for (uint32_t j = 0; j < STRIDE; j++)
            gc_store(self->mutator, *array, gc_element_offset(i + j), node);
    }
    check_churn_through(self, 1);
    check_collect(self);
    for (uint32_t i = 0; i < LENGTH; i++)
        check_element_is(self, *array, i, i - i % STRIDE, "root 0");
}
LOAD(hundred_million_references, "-Xmx1g")

static void million_weak_references(struct check_thread *self) {
    enum { COUNT = 1000000 };
    static struct gc_slot *watches[COUNT];
    gc_ref *references = &self->roots[0], *strong = &self->roots[1], *target = &self->roots[2];
    *references = check_new_refs(self, COUNT);
    *strong = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        *target = check_new_node(self, i);
        gc_store(self->mutator, *strong, gc_element_offset(i), i % 2 ? *target : GC_NULL);
        watches[i] = gc_weak_root_new(*target);
        gc_ref reference = check_new_reference(self, GC_WEAK, target);
        gc_store(self->mutator, *references, gc_element_offset(i), reference);
    }
    check_collect(self);
    cr_assert_eq(check_drain_pending(self), COUNT / 2);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref expected = check_element(self, *strong, i);
        CHECK(gc_referent_is(self->mutator, check_element(self, *references, i), expected) &&
                  gc_weak_root_get(self->mutator, watches[i]) == expected,
              "weak references follow their referents", "number %u", i);
    }
}
LOAD(million_weak_references, "-Xmx160m")

// Lists of small nodes, each holding an array, made among as much garbage again.
static void four_gigabytes_live(struct check_thread *self) {
    enum { LISTS = 16, LENGTH = 500, COUNT = (4ULL << 30) / (LENGTH + 36) };
    gc_ref *bytes = &self->roots[LISTS];
    for (uint32_t i = 0; i < COUNT; i++) {
        *bytes = check_new_bytes(self, LENGTH, i);
        gc_ref pair = check_new_record(self, check_types.pair, PAIR_SIZE, i);
        gc_store(self->mutator, pair, PAIR_LEFT, self->roots[i % LISTS]);
        gc_store(self->mutator, pair, PAIR_RIGHT, *bytes);
        self->roots[i % LISTS] = pair;
        gc_allocate_array(self->mutator, check_types.bytes, 1, LENGTH / 4);
    }
    check_collect(self);
    for (uint32_t i = COUNT; i-- > 0;) {
        gc_ref pair = self->roots[i % LISTS];
        check_bytes_are(gc_load(self->mutator, pair, PAIR_RIGHT), LENGTH, i, "a list");
        self->roots[i % LISTS] = gc_load(self->mutator, pair, PAIR_LEFT);
    }
}
LOAD(four_gigabytes_live, "-Xmx9g")

// A slow leak among much garbage is what keeps a collector at it without end.
static void slow_leak_ends(struct check_thread *self) {
    for (uint32_t i = 0;; i++) {
        gc_ref node = gc_allocate(self->mutator, check_types.node, NODE_SIZE);
        if (!node)
            break;
        if (i % 32 == 0) {
            gc_store(self->mutator, node, NODE_NEXT, self->roots[0]);
            self->roots[0] = node;
        }
    }
    struct gc_statistics statistics = check_statistics();
    cr_assert_geq(statistics.used, statistics.max / 3, "%s", statistics.collector);
    cr_assert_leq(statistics.full.count, 200, "%s", statistics.collector);
}
LOAD(slow_leak_ends, "-Xmx64m")

static void allocate_briefly(struct check_thread *self) {
    for (uint32_t i = 0; i < 1000; i++)
        check_push(self, &self->roots[0], i);
    check_churn(self, 100 * KB);
    check_list_is(self, self->roots[0], 1000, "root 0");
}

static void two_thousand_threads(struct check_thread *self) {
    for (unsigned i = 0; i < 2000 / CHECK_MAX_THREADS; i++)
        check_in_threads(self, CHECK_MAX_THREADS, allocate_briefly, NULL);
}
LOAD(two_thousand_threads, "-Xmx8m")
