// Scenarios about soft, weak, final and phantom references, and weak roots.
#include "scenarios.h"

static const char kept[] = "a reference is not cleared while its referent is strongly reachable";
static const char cleared[] = "a complete collection clears references to unreachable objects";

static bool is_cleared(struct check_thread *self, gc_ref reference) {
    return gc_referent_is(self->mutator, reference, GC_NULL);
}

static void expect_pending(struct check_thread *self, unsigned expected) {
    bool announced = gc_has_pending_references();
    unsigned found = check_drain_pending(self);
    CHECK(found == expected && announced == (found > 0),
          "each reachable reference becomes pending once, when its referent dies",
          "%u are pending, not %u", found, expected);
}

// Every second referent stays in `strong`.
static void expect_even_kept(struct check_thread *self, gc_ref references, gc_ref strong,
                             bool odd_cleared) {
    for (uint32_t i = 0; i < gc_array_length(references); i++) {
        gc_ref reference = check_element(self, references, i);
        gc_ref target = check_element(self, strong, i);
        if (i % 2 == 0 || odd_cleared)
            CHECK(gc_referent_is(self->mutator, reference, target), i % 2 ? cleared : kept,
                  "object %p should be the referent\n  slot: +%d of reference %p\n"
                  "  path: thread root 0 -> [%u]",
                  gc_address(target), REFERENCE_REFERENT, gc_address(reference), i);
        if (i % 2 == 0)
            check_element_is(self, strong, i, i, "thread root 1");
    }
}

void check_weak_references(struct check_thread *self) {
    enum { COUNT = 10000 };
    gc_ref *references = &self->roots[0], *strong = &self->roots[1], *target = &self->roots[2];
    for (unsigned round = 0; round < 4; round++) {
        enum gc_strength strength = round & 1 ? GC_PHANTOM : GC_WEAK;
        bool old = round & 2;
        *references = check_new_refs(self, COUNT);
        *strong = check_new_refs(self, COUNT);
        for (uint32_t i = 0; i < COUNT; i++) {
            *target = check_new_node(self, i);
            gc_store(self->mutator, *strong, gc_element_offset(i), *target);
            gc_ref reference = check_new_reference(self, strength, target);
            gc_store(self->mutator, *references, gc_element_offset(i), reference);
        }
        *target = GC_NULL;
        if (old)
            check_collect(self);
        // A reference that the program clears never becomes pending.
        gc_referent_clear(self->mutator, check_element(self, *references, 1));
        for (uint32_t i = 1; i < COUNT; i += 2)
            gc_store(self->mutator, *strong, gc_element_offset(i), GC_NULL);
        check_churn_through(self, 1);
        expect_even_kept(self, *references, *strong, false);
        check_collect(self);
        expect_even_kept(self, *references, *strong, true);
        // The pending list has to survive collections too.
        check_churn_through(self, 1);
        expect_pending(self, COUNT / 2 - 1);
        // Nor does one that dies together with its referent.
        *references = *strong = GC_NULL;
        check_collect(self);
        expect_pending(self, 0);
    }
}

// Makes `count` references, each the only way to an array of `length` bytes.
static void hold_arrays(struct check_thread *self, enum gc_strength strength, uint32_t count,
                        uint32_t length) {
    gc_ref *references = &self->roots[0], *array = &self->roots[1];
    *references = check_new_refs(self, count);
    for (uint32_t i = 0; i < count; i++) {
        *array = gc_allocate_array(self->mutator, check_types.bytes, 1, length);
        CHECK(*array, "references are cleared before the heap is declared full",
              "array %u of %u bytes did not fit", i, length);
        gc_ref reference = check_new_reference(self, strength, array);
        gc_store(self->mutator, *references, gc_element_offset(i), reference);
        *array = GC_NULL;
    }
}

void check_weak_arrays(struct check_thread *self) {
    hold_arrays(self, GC_WEAK, 1000, MB);
    check_collect(self);
    expect_pending(self, 1000);
}

void check_soft_references(struct check_thread *self) {
    gc_ref *soft = &self->roots[2], *weak = &self->roots[3], *list = &self->roots[4];
    for (uint32_t i = 0; i < 100; i++)
        check_push(self, list, i);
    *soft = check_new_reference(self, GC_SOFT, list);
    *weak = check_new_reference(self, GC_WEAK, list);
    *list = GC_NULL;
    check_churn_through(self, 2);
    check_collect(self);
    CHECK(!is_cleared(self, *soft) && !is_cleared(self, *weak),
          "a softly reachable object survives while memory is ample",
          "slot: +%d of references %p and %p\n  path: thread roots 2 and 3", REFERENCE_REFERENT,
          gc_address(*soft), gc_address(*weak));
    check_list_is(self, gc_referent_get(self->mutator, *soft), 100, "thread root 2 -> referent");

    gc_collect_last_resort(self->mutator, "Last Resort");
    CHECK(is_cleared(self, *soft) && is_cleared(self, *weak),
          "the last resort clears soft references", "path: thread roots 2 and 3");
    expect_pending(self, 2);
    hold_arrays(self, GC_SOFT, 200, 200 * KB);
    hold_arrays(self, GC_SOFT, 12000, 3 * KB);
}

void check_final_references(struct check_thread *self) {
    gc_ref *list = &self->roots[0], *final = &self->roots[1], *weak = &self->roots[2];
    gc_ref *phantom = &self->roots[3];
    for (unsigned old = 0; old < 2; old++) {
        for (uint32_t i = 0; i < 100; i++)
            check_push(self, list, i);
        *final = check_new_reference(self, GC_FINAL, list);
        *weak = check_new_reference(self, GC_WEAK, list);
        *phantom = check_new_reference(self, GC_PHANTOM, list);
        struct gc_slot *watch = gc_weak_root_new(*list);
        if (old)
            check_collect(self);
        expect_pending(self, 0);

        *list = GC_NULL;
        check_collect(self);
        CHECK(is_cleared(self, *weak), "weak references are cleared before finalization",
              "path: thread root 2");
        CHECK(gc_load(self->mutator, *final, REFERENCE_DONE) == *final,
              "a final reference whose referent is unreachable is marked done",
              "slot: +%d of %p\n  path: thread root 1", REFERENCE_DONE, gc_address(*final));
        expect_pending(self, 2);
        check_churn_through(self, 2);
        check_collect(self);

        // The finalizer runs late, and resurrects its object.
        *list = gc_referent_get(self->mutator, *final);
        gc_referent_clear(self->mutator, *final);
        check_collect(self);
        check_list_is(self, *list, 100, "thread root 0, resurrected");
        CHECK(gc_referent_is(self->mutator, *phantom, *list) && gc_root_get(watch) == *list,
              "phantom references and weak roots outlast finalization",
              "object %p\n  path: thread root 0", gc_address(*list));
        expect_pending(self, 0);

        *list = GC_NULL;
        check_collect(self);
        CHECK(is_cleared(self, *phantom) && gc_weak_root_is_cleared(watch), cleared,
              "a finalized object has survived\n  path: thread root 3");
        expect_pending(self, 1);
    }
}

void check_weak_roots(struct check_thread *self) {
    enum { COUNT = 5000 };
    static struct gc_slot *roots[COUNT];
    gc_ref *strong = &self->roots[0];
    *strong = check_new_refs(self, COUNT);
    for (unsigned round = 0; round < 4; round++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            gc_ref node = check_new_node(self, i);
            gc_store(self->mutator, *strong, gc_element_offset(i), i % 2 ? GC_NULL : node);
            if (round == 2)
                gc_root_free(roots[i]);
            if (round % 2)
                gc_root_set(roots[i], node);
            else
                roots[i] = gc_weak_root_new(node);
        }
        check_churn_through(self, 1);
        if (round > 0)
            check_collect(self);
        for (uint32_t i = 0, step = round == 0 ? 2 : 1; i < COUNT; i += step) {
            gc_ref found = gc_weak_root_get(self->mutator, roots[i]);
            gc_ref expected = check_element(self, *strong, i);
            CHECK(found == expected, i % 2 ? cleared : kept,
                  "a weak root holds %p, not object %p\n  path: thread root 0 -> [%u]",
                  gc_address(found), gc_address(expected), i);
        }
    }
}

// Makes weakly reachable objects strongly reachable again while collections are under way.
void check_resurrection(struct check_thread *self) {
    enum { COUNT = 2048 };
    static struct gc_slot *watches[COUNT];
    gc_ref *references = &self->roots[0], *strong = &self->roots[1], *target = &self->roots[2];
    gc_ref *ballast = &self->roots[3];
    *references = check_new_refs(self, COUNT);
    *strong = check_new_refs(self, COUNT);
    *ballast = check_new_refs(self, COUNT);
    for (uint32_t step = 0; step < 40000; step++) {
        uint32_t i = check_random(self, COUNT);
        gc_ref reference = check_element(self, *references, i);
        if (check_element(self, *strong, i)) {
            check_element_is(self, *strong, i, i, "thread root 1");
            CHECK(!is_cleared(self, reference), kept, "slot: +%d of %p\n  path: root 0 -> [%u]",
                  REFERENCE_REFERENT, gc_address(reference), i);
            *target = GC_NULL;
        } else if (!reference || is_cleared(self, reference)) {
            *target = check_new_node(self, i);
            reference = check_new_reference(self, GC_WEAK, target);
            gc_store(self->mutator, *references, gc_element_offset(i), reference);
            if (watches[i])
                gc_root_free(watches[i]);
            watches[i] = gc_weak_root_new(*target);
        } else {
            *target = step % 2 ? gc_referent_get(self->mutator, reference)
                               : gc_weak_root_get(self->mutator, watches[i]);
        }
        gc_store(self->mutator, *strong, gc_element_offset(i), *target);
        gc_ref bytes = check_new_bytes(self, 600, step);
        gc_store(self->mutator, *ballast, gc_element_offset(step % COUNT), bytes);
        if (gc_has_pending_references())
            check_drain_pending(self);
    }
}
