// The sizing policy and the end of memory, which are the same on every collector.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <errno.h>
#include <gclab/collector.h>
#include <glib.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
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

static void (*after_allocation)(void);

// At the end it keeps one object in sixteen, so each collection frees a little.
static void creep_up(struct check_thread *self) {
    for (uint32_t count = 0;; count++) {
        gc_ref node = gc_allocate(self->mutator, check_types.node, NODE_SIZE);
        if (!node)
            break;
        if (after_allocation)
            after_allocation();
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

static void pretend_to_sweep(void) {
    static uint64_t swept_count;
    uint64_t count = check_statistics().full.count, start_ns = gc_now();
    if (count == swept_count)
        return;
    swept_count = count;
    usleep(20000);
    gc_mutator_worked(start_ns, "Sweep");
}

Test(sizing, does_not_take_lazy_sweeping_for_progress) {
    after_allocation = pretend_to_sweep;
    pauses_run("-Xgc:markcompact -Xmx8m -XX:-VerifyHeap", creep_up);
}

// Makes madvise fail in this thread, as Linux before 5.14 does for the advice that populates.
static void refuse_advice(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {G_N_ELEMENTS(steps), steps};
    cr_assert_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    cr_assert_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

static void expect_touched(struct check_thread *self) {
    cr_assert_geq(resident_bytes(), 16 * MB);
    self->roots[0] = check_new_refs(self, 100);
    gc_heap_commit(gc_heap);
    cr_assert_eq(gc_array_length(self->roots[0]), 100);
}

Test(sizing, touches_the_heap_beforehand) {
    pauses_run("-Xgc:markcompact -Xms16m -Xmx16m -XX:+AlwaysPreTouch", expect_touched);
}

Test(sizing, touches_the_heap_beforehand_on_an_old_kernel) {
    refuse_advice();
    pauses_run("-Xgc:markcompact -Xms16m -Xmx16m -XX:+AlwaysPreTouch", expect_touched);
}
