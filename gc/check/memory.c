// Scenarios about what must be reclaimed, and about running out.
#include "scenarios.h"

static const char reclaiming[] = "a complete collection reclaims every unreachable object";

static void expect_reclaimed(const struct gc_slot *weak_root, const char *what) {
    CHECK(gc_weak_root_is_cleared(weak_root), reclaiming, "object %p, %s, has survived",
          gc_address(gc_root_get(weak_root)), what);
}

static void expect_empty_heap(void) {
    struct gc_statistics statistics = check_statistics();
    CHECK(statistics.used <= statistics.max / 8, reclaiming,
          "%zu bytes are in use, with nothing reachable", statistics.used);
}

void check_garbage(struct check_thread *self) {
    size_t total = 4 * check_statistics().max;
    struct gc_slot *young = gc_weak_root_new(check_new_node(self, 0));
    for (uint32_t i = 0; i < 100000; i++)
        check_push(self, &self->roots[0], i);
    check_collect(self);
    expect_reclaimed(young, "a Node that nothing ever referred to");

    struct gc_slot *old = gc_weak_root_new(self->roots[0]);
    self->roots[0] = GC_NULL;
    check_churn(self, total);
    check_collect(self);
    expect_reclaimed(old, "a Node that was dropped after it had survived a collection");
    expect_empty_heap();
    struct gc_statistics statistics = check_statistics();
    CHECK(statistics.allocated_bytes >= total && statistics.full.count >= 2,
          "the statistics count what happened", "%ju bytes allocated, %ju complete collections",
          (uintmax_t)statistics.allocated_bytes, (uintmax_t)statistics.full.count);
}

// Makes a ring in `*ring` whose members each hold some ballast.
static void make_ring(struct check_thread *self, gc_ref *ring, uint32_t length) {
    gc_ref *last = ring + 1, *ballast = ring + 2;
    *ring = *last = check_new_record(self, check_types.pair, PAIR_SIZE, 0);
    for (uint32_t i = 1; i < length; i++) {
        *ballast = check_new_bytes(self, 400, i);
        gc_ref member = check_new_record(self, check_types.pair, PAIR_SIZE, i);
        gc_store(self->mutator, member, PAIR_LEFT, *ring);
        gc_store(self->mutator, member, PAIR_RIGHT, *ballast);
        *ring = member;
    }
    gc_store(self->mutator, *last, PAIR_LEFT, *ring);
    *last = *ballast = GC_NULL;
}

void check_cyclic_garbage(struct check_thread *self) {
    for (uint32_t length = 1; length <= 3; length++) {
        make_ring(self, &self->roots[0], length);
        struct gc_slot *watch = gc_weak_root_new(self->roots[0]);
        if (length == 3)
            check_collect(self);
        self->roots[0] = GC_NULL;
        check_collect(self);
        expect_reclaimed(watch, "a member of an unreachable cycle");
    }
    // Several heaps' worth of rings, each of which lives long enough to be seen alive.
    for (unsigned round = 0; round < 160; round++)
        make_ring(self, &self->roots[round % 4 * 3], 400);
}

// Memory that held objects of one size should serve every other size later.
void check_shifting_sizes(struct check_thread *self) {
    static const uint32_t lengths[] = {40, 3000, 200, 100 * KB, 700, 3 * MB, 20 * KB, 90};
    size_t live = check_statistics().max / 4;
    check_excuse_fragmentation(CHECK_EXCUSE_ALWAYS);
    for (unsigned phase = 0; phase < sizeof lengths / sizeof *lengths; phase++) {
        uint32_t length = lengths[phase], count = live / gc_array_size(1, length);
        self->roots[0] = GC_NULL;
        self->roots[0] = check_new_refs(self, count);
        for (uint32_t i = 0; i < count; i++) {
            gc_ref bytes = check_new_bytes(self, length, i);
            gc_store(self->mutator, self->roots[0], gc_element_offset(i), bytes);
        }
        for (uint32_t i = 0; i < count; i++)
            check_bytes_are(check_element(self, self->roots[0], i), length, i,
                            "thread root 0 -> [i]");
    }
}

void check_huge_array(struct check_thread *self) {
    static const uint32_t lengths[] = {64 * MB / 8, 16 * MB / 8, INT32_MAX, UINT32_MAX};
    self->roots[0] = check_new_node(self, 5);
    for (unsigned i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        uint64_t pauses = check_pause_count();
        gc_ref array = gc_allocate_array(self->mutator, check_types.longs, 8, lengths[i]);
        if (8 * (size_t)lengths[i] >= check_statistics().max)
            CHECK(!array, "-Xmx bounds the heap", "a long[%u] was allocated", lengths[i]);
        CHECK(check_pause_count() - pauses <= 6, "a hopeless allocation fails at once",
              "a long[%u] caused %ju pauses", lengths[i],
              (uintmax_t)(check_pause_count() - pauses));
    }
    check_churn(self, MB);
    check_node_is(self->roots[0], 5, "thread root 0");
}

enum { FILLER_ELEMENTS = 61 };

// Returns how many bytes fitted.
static size_t fill_heap(struct check_thread *self) {
    size_t count = 0, size = gc_array_size(sizeof(gc_ref), FILLER_ELEMENTS);
    size_t max = check_statistics().max;
    for (;;) {
        gc_ref link =
            gc_allocate_array(self->mutator, check_types.refs, sizeof(gc_ref), FILLER_ELEMENTS);
        if (!link)
            break;
        gc_store(self->mutator, link, gc_element_offset(0), self->roots[0]);
        self->roots[0] = link;
        CHECK(++count * size <= max, "-Xmx bounds the heap", "%zu bytes are reachable",
              count * size);
        gc_poll(self->mutator);
    }
    size_t found = 0;
    for (gc_ref link = self->roots[0]; link && found <= count; link = check_element(self, link, 0))
        found++;
    CHECK(found == count, "running out of memory harms no object",
          "%zu of %zu links are left\n  path: thread root 0", found, count);
    self->roots[0] = GC_NULL;
    return count * size;
}

void check_exhaustion(struct check_thread *self) {
    for (unsigned round = 0; round < 3; round++) {
        size_t fitted = fill_heap(self), max = check_statistics().max;
        CHECK(fitted >= max / 3, "at least a third of the heap can hold live objects",
              "round %u: out of memory with %zu of %zu bytes reachable", round + 1, fitted, max);
    }
    check_collect(self);
    expect_empty_heap();
}

static void exhaust_twice(struct check_thread *self) {
    fill_heap(self);
    fill_heap(self);
}

void check_exhaustion_threads(struct check_thread *self) {
    check_in_threads(self, 3, exhaust_twice, NULL);
    check_churn(self, check_statistics().max);
}

// Registers a type that a new Node owns, and returns a weak root to that owner.
static struct gc_slot *new_owned_type(struct check_thread *self, struct gc_layout layout,
                                      gc_ref *owner, gc_type *type) {
    *owner = check_new_node(self, 42);
    layout.name = "Owned";
    *type = gc_type_register(&layout);
    CHECK(*type != GC_NO_TYPE, "type ids are available", "registering failed");
    gc_type_set_owner(self->mutator, *type, *owner);
    return gc_weak_root_new(*owner);
}

void check_type_owners(struct check_thread *self) {
    gc_ref *owner = &self->roots[0], *instance = &self->roots[1];
    for (unsigned round = 0; round < 4; round++) {
        bool is_array = round & 1, old_owner = round & 2;
        struct gc_layout layout = {.shape = is_array ? GC_SHAPE_DATA_ARRAY : GC_SHAPE_RECORD,
                                   .size = is_array ? 1 : 16};
        gc_type type;
        struct gc_slot *watch = new_owned_type(self, layout, owner, &type);
        if (old_owner)
            check_collect(self);
        *instance = is_array ? gc_allocate_array(self->mutator, type, 1, 100 * KB)
                             : check_new_record(self, type, 16, 0);
        // A loader refers to its classes' instances as a rule, which makes a cycle.
        if (old_owner)
            gc_store(self->mutator, *owner, NODE_NEXT, *instance);
        *owner = GC_NULL;
        for (unsigned step = 0; step < 3; step++) {
            if (step == 1)
                check_collect(self);
            else
                check_churn_through(self, 1);
            CHECK(!gc_weak_root_is_cleared(watch), "an instance keeps its type's owner alive",
                  "the owner of object %p is gone\n  path: thread root 1", gc_address(*instance));
            check_node_is(gc_weak_root_get(self->mutator, watch), 42, "thread root 1 -> its owner");
        }
        *instance = GC_NULL;
        check_collect(self);
        expect_reclaimed(watch, "the owner of a type that has no instances");
        gc_type_release(type);
    }
}

// A dead instance whose id has passed to a type of another size would derail a sweep or a scan.
void check_type_reuse(struct check_thread *self) {
    enum { ROUNDS = 24, BATCH = 8 };
    gc_type highest = 0, lowest = GC_MAX_TYPES;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        gc_type types[BATCH];
        struct gc_slot *watches[BATCH];
        for (unsigned i = 0; i < BATCH; i++) {
            uint32_t size = 16 + 8 * check_random(self, 40);
            struct gc_layout layout = {
                .size = size, .ref_offsets = (uint32_t[]){size - 4}, .ref_count = 1};
            watches[i] = new_owned_type(self, layout, &self->roots[1], &types[i]);
            for (unsigned n = 0; n < 50; n++) {
                gc_ref instance = check_new_record(self, types[i], size, UINT32_MAX);
                gc_store(self->mutator, instance, size - 4, self->roots[2]);
                self->roots[2] = instance;
            }
            highest = types[i] > highest ? types[i] : highest;
            lowest = types[i] < lowest ? types[i] : lowest;
        }
        check_push(self, &self->roots[0], round);
        if (round % 2)
            check_collect(self);
        self->roots[1] = self->roots[2] = GC_NULL;
        check_collect(self);
        for (unsigned i = 0; i < BATCH; i++) {
            expect_reclaimed(watches[i], "the owner of a type whose instances are all dead");
            gc_root_free(watches[i]);
            gc_type_release(types[i]);
        }
    }
    check_churn_through(self, 1);
    check_list_is(self, self->roots[0], ROUNDS, "thread root 0");
    CHECK(highest - lowest < ROUNDS * BATCH / 2, "released type ids are used again",
          "%d types, at most %d at a time, took ids %u to %u", ROUNDS * BATCH, BATCH, lowest,
          highest);
}
