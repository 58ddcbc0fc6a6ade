// Who visits the roots, and the assertions about it.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <signal.h>
#include <stdio.h>

static _Atomic unsigned visitors;

// The first to come stays until a second has joined it.
static void wait_for_company(void *mutator_data, gc_root_visitor *visit, void *context) {
    (void)mutator_data, (void)visit, (void)context;
    visitors++;
    for (unsigned tries = 0; visitors < 2;)
        gc_back_off(&tries);
}

static struct gc_mutator *start(const char *collector) {
    struct gc_error error;
    cr_assert(gc_start(&(struct gc_embedder){.visit_mutator_roots = wait_for_company}, 3,
                       (const char *[]){collector, "-Xmx16m", "-XX:ParallelGCThreads=2"}, &error));
    for (unsigned i = 0; i < 100; i++)
        gc_enter_native(gc_mutator_attach(NULL));
    return gc_mutator_attach(NULL);
}

#define SHARES(collector)                                                                          \
    Test(roots, of_mutators_are_shared_by_the_workers_of_##collector, .timeout = 120) {            \
        gc_collect_with_effort(start("-Xgc:" #collector), GC_EFFORT_ORDINARY, "Test");             \
        cr_assert_geq(visitors, 101);                                                              \
    }
SHARES(parallel)
SHARES(cms)
SHARES(g1)
SHARES(immix)
SHARES(lxr)

Test(roots, of_mutators_are_refused_outside_a_pause, .signal = SIGABRT, .disabled = !GC_ASSERTING) {
    start("-Xgc:none");
    cr_assert(freopen("/dev/null", "w", stderr));
    gc_visit_roots(GC_ROOTS_MUTATORS, gc_heap, NULL, NULL);
}
