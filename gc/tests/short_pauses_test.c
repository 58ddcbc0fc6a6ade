// Marking whose roots and references are left until after its pauses. The test's own thread takes
// the collector's steps, so it can come between any two of them.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <gclab/references.h>
#include <gclab/snapshot.h>

#include "pauses.h"

// ---- A collector that marks, and frees nothing. The snapshot is of all that it has allocated.

static struct gc_space heap = {.name = "heap", .role = GC_SPACE_OLD};

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    heap.start = gc_heap.start;
    heap.capacity = heap.max = gc_settings.max_heap;
    gc_space_register(&heap);
    gc_snapshot_start_with((struct gc_snapshot_mode){.has_short_pauses = true});
    return true;
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    return gc_space_take(&heap, request->size, request->wanted);
}

static void run(void (*body)(struct check_thread *self)) {
    static const struct gc_collector marker = {
        .name = "marker", .summary = "marks", .start = start, .allocate = allocate};
    gc_register_collector(GC_INTERFACE_VERSION, &marker);
    pauses_run("-Xgc:marker -Xmx32m -XX:-VerifyHeap", body);
}

static void take(void *clear_soft) {
    gc_marks_clear(gc_heap);
    gc_snapshot_take(gc_space_used(&heap), *(bool *)clear_soft);
}

static void finish(void *context) {
    (void)context;
    cr_assert(gc_snapshot_finish(UINT64_MAX / 2));
}

static void abandon(void *context) {
    (void)context;
    gc_snapshot_abandon();
}

static void repeat(bool (*step)(void)) {
    while (step())
        continue;
}

static void begin_marking(struct check_thread *self, bool clear_soft) {
    gc_run_pause(self->mutator, "Test", take, &clear_soft);
}

static void end_marking(struct check_thread *self) {
    repeat(gc_snapshot_scan_roots);
    repeat(gc_snapshot_preclean);
    gc_run_pause(self->mutator, "Test", finish, NULL);
}

// ---- Roots

static void move_a_root_before_it_is_scanned(struct check_thread *self) {
    struct gc_slot *moved = gc_root_new(check_new_node(self, 1));
    struct gc_slot *still = gc_root_new(check_new_node(self, 2));
    self->roots[0] = check_new_node(self, 3);
    gc_ref garbage = check_new_node(self, 4), own = self->roots[0];
    begin_marking(self, false);
    self->roots[0] = gc_root_get(moved);
    gc_root_free(moved);
    end_marking(self);
    cr_assert(gc_is_marked(self->roots[0]));
    cr_assert(gc_is_marked(gc_root_get(still)));
    cr_assert(gc_is_marked(own));
    cr_assert_not(gc_is_marked(garbage));
}

Test(short_pauses, lose_no_root_that_moves_before_it_is_scanned) {
    run(move_a_root_before_it_is_scanned);
}

// ---- References

// More than one step's worth of each.
enum { COPIES = 700 };
enum fate { LIVE, FINALIZABLE, DEAD, FATES };

static struct subject {
    gc_ref object, references[GC_PHANTOM + 1];
    struct gc_slot *weak_root;
} subjects[FATES][COPIES];

static gc_ref hold_reference(struct check_thread *self, enum gc_strength strength, gc_ref object) {
    self->roots[0] = object;
    gc_ref reference = check_new_reference(self, strength, &self->roots[0]);
    self->roots[0] = GC_NULL;
    gc_root_new(reference);
    return reference;
}

// The final reference is to a node that leads to the subject.
static void make_subject(struct check_thread *self, struct subject *subject, enum fate fate) {
    subject->object = check_new_node(self, fate);
    subject->weak_root = gc_weak_root_new(subject->object);
    for (enum gc_strength strength = GC_SOFT; strength <= GC_PHANTOM; strength++)
        if (strength != GC_FINAL)
            subject->references[strength] = hold_reference(self, strength, subject->object);
    gc_ref holder = check_new_node(self, 0);
    gc_store(self->mutator, holder, NODE_NEXT, subject->object);
    if (fate != DEAD)
        subject->references[GC_FINAL] = hold_reference(self, GC_FINAL, holder);
    if (fate == LIVE)
        gc_root_new(holder);
}

static void mark_subjects(struct check_thread *self, bool clear_soft) {
    for (unsigned i = 0; i < FATES * COPIES; i++)
        make_subject(self, &subjects[i % FATES][i / FATES], i % FATES);
    begin_marking(self, clear_soft);
    end_marking(self);
}

static void expect_referent(struct check_thread *self, gc_ref reference, gc_ref expected) {
    cr_assert(gc_referent_is(self->mutator, reference, expected));
    cr_assert_eq(gc_referent_get(self->mutator, reference), expected);
}

static void expect_verdicts(struct check_thread *self) {
    for (unsigned i = 0; i < FATES * COPIES; i++) {
        const struct subject *subject = &subjects[i % FATES][i / FATES];
        gc_ref strongly = i % FATES == LIVE ? subject->object : GC_NULL;
        gc_ref at_all = i % FATES == DEAD ? GC_NULL : subject->object;
        expect_referent(self, subject->references[GC_SOFT], strongly);
        expect_referent(self, subject->references[GC_WEAK], strongly);
        expect_referent(self, subject->references[GC_PHANTOM], at_all);
        cr_assert_eq(gc_weak_root_is_cleared(subject->weak_root), !at_all);
        cr_assert_eq(gc_weak_root_get(self->mutator, subject->weak_root), at_all);
    }
}

static void expect_the_end(struct check_thread *self) {
    expect_verdicts(self);
    for (unsigned i = 0; i < FATES * COPIES; i++) {
        const struct subject *subject = &subjects[i % FATES][i / FATES];
        cr_assert_eq(gc_is_marked(subject->object), i % FATES != DEAD);
        cr_assert_eq(gc_type_word(subject->object) & GC_KEPT_BIT, 0);
        cr_assert_eq(gc_slot_get(subject->weak_root) == GC_NULL, i % FATES == DEAD);
    }
    // Soft, weak and final for one fate; soft, weak and phantom for the other.
    cr_assert_eq(check_drain_pending(self), 6 * COPIES);
}

static void look_between_all_steps(struct check_thread *self) {
    mark_subjects(self, true);
    cr_assert(gc_slot_get(gc_referent_slot(subjects[DEAD][0].references[GC_WEAK])),
              "the pause itself clears nothing");
    do
        expect_verdicts(self);
    while (gc_references_step());
    expect_the_end(self);
}

Test(short_pauses, show_the_same_references_cleared_between_all_steps) {
    run(look_between_all_steps);
}

static atomic_bool is_settled;

static void settle_or_look(struct check_thread *self) {
    if (self->index == 0) {
        repeat(gc_references_step);
        is_settled = true;
    }
    for (; !is_settled; gc_poll(self->mutator))
        expect_verdicts(self);
}

static void look_from_other_threads(struct check_thread *self) {
    mark_subjects(self, true);
    check_in_threads(self, 3, settle_or_look, NULL);
    expect_the_end(self);
}

Test(short_pauses, show_the_same_references_cleared_to_other_threads) {
    run(look_from_other_threads);
}

static void abandon_halfway(struct check_thread *self) {
    mark_subjects(self, true);
    for (unsigned step = 0; step < 15; step++)
        cr_assert(gc_references_step());
    gc_run_pause(self->mutator, "Test", abandon, NULL);
    expect_the_end(self);
}

Test(short_pauses, finish_clearing_when_the_cycle_is_abandoned) {
    run(abandon_halfway);
}

static void keep_soft_references(struct check_thread *self) {
    mark_subjects(self, false);
    repeat(gc_references_step);
    expect_referent(self, subjects[DEAD][0].references[GC_WEAK], subjects[DEAD][0].object);
    cr_assert_eq(check_drain_pending(self), COPIES, "only the finalizers are due");
}

Test(short_pauses, keep_what_soft_references_hold_while_memory_is_ample) {
    run(keep_soft_references);
}

static void clear_one_first(struct check_thread *self) {
    mark_subjects(self, true);
    gc_referent_clear(self->mutator, subjects[DEAD][0].references[GC_WEAK]);
    repeat(gc_references_step);
    cr_assert_eq(check_drain_pending(self), 6 * COPIES - 1);
}

Test(short_pauses, leave_out_a_reference_that_the_program_clears_first) {
    run(clear_one_first);
}
