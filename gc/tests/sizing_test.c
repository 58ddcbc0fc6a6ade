// The sizing policy and the end of memory, which are the same on every collector.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <gclab/collector.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pauses.h"

static size_t resident_bytes(void) {
    size_t page = sysconf(_SC_PAGESIZE), pages = gc_range_size(gc_heap) / page, resident = 0;
    g_autofree unsigned char *flags = g_malloc(pages);
    cr_assert_eq(mincore(gc_heap.start, gc_range_size(gc_heap), flags), 0);
    for (size_t i = 0; i < pages; i++)
        resident += flags[i] & 1;
    return resident * page;
}

static void grow_and_shrink(struct check_thread *self) {
    enum { COUNT = 12000, LENGTH = 2000, LIVE = COUNT * LENGTH };
    const char *name = gc_current_collector()->name;
    cr_assert_leq(check_statistics().capacity, 4 * MB, "%s", name);
    self->roots[0] = check_new_refs(self, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        gc_ref bytes = check_new_bytes(self, LENGTH, i);
        gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
    }
    size_t grown = check_statistics().capacity;
    cr_assert(grown >= LIVE && grown <= 8 * LIVE, "%s has %zu bytes", name, grown);
    cr_assert(pauses_noted("Heap grows"), "%s", name);
    if (!check_reclaims())
        return;
    self->roots[0] = GC_NULL;
    check_collect(self);
    cr_assert(pauses_noted("Heap shrinks"), "%s", name);
    cr_assert_leq(check_statistics().capacity, 8 * MB, "%s", name);
    cr_assert_leq(resident_bytes(), 8 * MB, "%s keeps %zu bytes", name, resident_bytes());
}

ParameterizedTestParameters(sizing, grows_with_need_and_gives_memory_back) {
    return pauses_collectors();
}

// With GCTimeRatio=0 time plays no part, so the test does not depend on the machine.
ParameterizedTest(const size_t *index, sizing, grows_with_need_and_gives_memory_back) {
    g_autofree char *options = g_strdup_printf(
        "-Xgc:%s -Xms4m -Xmx512m -XX:GCTimeRatio=0 -XX:-UseTransparentHugePages -XX:-VerifyHeap",
        gc_collector_at(*index)->name);
    pauses_run(options, grow_and_shrink);
}

// At the end it keeps one object in sixteen, so each collection frees a little.
static void creep_up(struct check_thread *self) {
    uint32_t count = 0;
    for (gc_ref node; (node = gc_allocate(self->mutator, check_types.node, NODE_SIZE)); count++) {
        if (count % 16 == 0 || count < (8 * MB - 64 * KB) / NODE_SIZE) {
            gc_store(self->mutator, node, NODE_NEXT, self->roots[0]);
            self->roots[0] = node;
        }
    }
    cr_assert(pauses_noted("GC overhead limit exceeded"));
    self->roots[0] = GC_NULL;
    check_churn(self, 16 * MB);
}

Test(sizing, gives_up_on_a_heap_that_is_all_but_full) {
    pauses_run("-Xgc:markcompact -Xmx8m -XX:-VerifyHeap", creep_up);
}
