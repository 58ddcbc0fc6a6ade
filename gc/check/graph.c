// Threads mutate a random graph, and a model says what it must look like.
//
// A thread writes only the objects that it made, but reads everyone's and links to them. Objects
// pass between threads through a board, an array that all of them write at once. Between rounds
// the threads meet, the board is wiped, and one of them compares the whole heap with the model.
#include <pthread.h>
#include <string.h>

#include "model.h"
#include "scenarios.h"

// The last two roots are a thread's hands, and the first few are anchors that are never replaced.
enum { SOURCE = CHECK_ROOTS - 2, TARGET = CHECK_ROOTS - 1, ANCHORS = 4, BOARD_LENGTH = 16 };

struct graph {
    struct model model;
    unsigned rounds, steps, churn;
    struct gc_slot *board;
    pthread_barrier_t meeting;
};

struct mutation {
    struct graph *graph;
    struct model *model;
    struct check_thread *self;
    // The twins of the thread's roots.
    model_id *ids;
};

static struct model_twin *twin_in(const struct mutation *m, unsigned root) {
    return &m->model->twins[m->ids[root]];
}

static void hold(const struct mutation *m, unsigned root, model_id id, gc_ref object) {
    m->ids[root] = id;
    m->self->roots[root] = object;
}

static bool is_writable(const struct mutation *m, unsigned root) {
    const struct model_twin *twin = twin_in(m, root);
    return m->ids[root] && twin->thread == m->self->index &&
           (twin->kind == MODEL_PAIR || twin->kind == MODEL_ARRAY);
}

// Takes a random walk from a random root, and leaves where it ends in `hand`.
static void pick(const struct mutation *m, unsigned hand) {
    struct check_thread *self = m->self;
    unsigned root = check_random(self, check_random(self, 2) ? SOURCE : ANCHORS);
    hold(m, hand, m->ids[root], self->roots[root]);
    for (unsigned hops = check_random(self, 8); hops > 0 && m->ids[hand]; hops--) {
        const struct model_twin *twin = twin_in(m, hand);
        if (model_slot_count(twin) == 0)
            return;
        uint32_t slot = check_random(self, twin->length);
        gc_ref object = self->roots[hand];
        gc_ref next = twin->thread == self->index || twin->kind == MODEL_WEAK
                          ? model_load(m->model, self, m->ids[hand], object, slot)
                          : gc_load(self->mutator, object, model_slot_offset(twin, slot));
        if (!next)
            return;
        hold(m, hand, model_identify(m->model, self, next), next);
    }
}

static void allocate(const struct mutation *m, unsigned root, enum model_kind kind,
                     uint32_t length) {
    gc_ref *roots = m->self->roots;
    m->ids[root] = model_allocate(m->model, m->self, kind, length, &roots[root], &roots[SOURCE]);
}

static void allocate_target(const struct mutation *m) {
    struct check_thread *self = m->self;
    uint32_t choice = check_random(self, 1000);
    if (choice < 600) {
        allocate(m, TARGET, MODEL_PAIR, 2);
    } else if (choice < 800) {
        allocate(m, TARGET, MODEL_ARRAY, 1 + check_random(self, 24));
    } else if (choice < 801) {
        allocate(m, TARGET, MODEL_ARRAY, 1 + check_random(self, 10000));
    } else if (choice < 940) {
        allocate(m, TARGET, MODEL_BYTES, 4 + check_random(self, choice < 803 ? 70 * KB : 500));
    } else {
        pick(m, SOURCE);
        // The pending list may keep a weak reference alive, so the model cannot tell when it dies.
        if (twin_in(m, SOURCE)->kind == MODEL_WEAK)
            hold(m, SOURCE, 0, GC_NULL);
        allocate(m, TARGET, MODEL_WEAK, 1);
        twin_in(m, TARGET)->slots[0] = m->ids[SOURCE];
    }
}

// Stores the target in some slot or root, by any of the means that there are.
static void link_target(const struct mutation *m) {
    struct check_thread *self = m->self;
    pick(m, SOURCE);
    if (!is_writable(m, SOURCE) || check_random(self, 16) == 0) {
        hold(m, ANCHORS + check_random(self, SOURCE - ANCHORS), m->ids[TARGET],
             self->roots[TARGET]);
        return;
    }
    struct model_twin *twin = twin_in(m, SOURCE);
    gc_ref source = self->roots[SOURCE], target = self->roots[TARGET];
    uint32_t slot = check_random(self, twin->length), means = check_random(self, 8);
    size_t offset = model_slot_offset(twin, slot);
    if (means > 1) {
        gc_store(self->mutator, source, offset, target);
    } else {
        gc_ref old = model_load(m->model, self, m->ids[SOURCE], source, slot);
        gc_ref found = means ? gc_exchange(self->mutator, source, offset, target)
                             : gc_compare_exchange(self->mutator, source, offset, old, target);
        CHECK(found == old, "an exchange returns what the slot held",
              "object %p, not %p\n  slot: +%zu of %p", gc_address(found), gc_address(old), offset,
              gc_address(source));
    }
    twin->slots[slot] = m->ids[TARGET];
}

static void copy_elements(const struct mutation *m) {
    struct check_thread *self = m->self;
    pick(m, SOURCE);
    pick(m, TARGET);
    struct model_twin *from = twin_in(m, SOURCE), *to = twin_in(m, TARGET);
    if (!is_writable(m, SOURCE) || !is_writable(m, TARGET) || from->kind != MODEL_ARRAY ||
        to->kind != MODEL_ARRAY)
        return;
    uint32_t shorter = from->length < to->length ? from->length : to->length;
    uint32_t count = check_random(self, (shorter < 12 ? shorter : 12) + 1);
    uint32_t from_slot = check_random(self, from->length - count + 1);
    uint32_t to_slot = check_random(self, to->length - count + 1);
    gc_copy_elements(self->mutator, self->roots[SOURCE], from_slot + 1, self->roots[TARGET],
                     to_slot + 1, count);
    memmove(&to->slots[to_slot], &from->slots[from_slot], count * sizeof *to->slots);
}

static void clone_target(const struct mutation *m) {
    pick(m, TARGET);
    if (is_writable(m, TARGET) && twin_in(m, TARGET)->length < 100)
        m->ids[TARGET] = model_clone(m->model, m->self, m->ids[TARGET], &m->self->roots[TARGET]);
}

static void trade_target(const struct mutation *m) {
    struct check_thread *self = m->self;
    pick(m, TARGET);
    gc_ref board = gc_root_get(m->graph->board);
    size_t offset = gc_element_offset(check_random(self, BOARD_LENGTH));
    gc_ref taken = gc_load(self->mutator, board, offset);
    gc_store(self->mutator, board, offset, self->roots[TARGET]);
    hold(m, TARGET, model_identify(m->model, self, taken), taken);
}

static void hash_target(const struct mutation *m) {
    pick(m, TARGET);
    if (!m->ids[TARGET])
        return;
    gc_ref object = m->self->roots[TARGET];
    uint32_t hash = gc_identity_hash(m->self->mutator, object);
    uint32_t earlier = atomic_exchange(&twin_in(m, TARGET)->hash, hash);
    CHECK(!earlier || earlier == hash, "an object keeps its hash", "object %p had %#x and has %#x",
          gc_address(object), earlier, hash);
}

static void mutate(const struct mutation *m) {
    uint32_t choice = check_random(m->self, 100);
    if (choice < 55)
        allocate_target(m);
    else if (choice < 72)
        pick(m, TARGET);
    else if (choice < 76)
        hold(m, TARGET, 0, GC_NULL);
    else if (choice < 82)
        copy_elements(m);
    else if (choice < 87)
        clone_target(m);
    else if (choice < 95)
        trade_target(m);
    else
        hash_target(m);
    link_target(m);
}

static void meet(const struct mutation *m) {
    gc_enter_native(m->self->mutator);
    pthread_barrier_wait(&m->graph->meeting);
    gc_leave_native(m->self->mutator);
}

static void compare(const struct mutation *m, bool collect) {
    struct check_thread *self = m->self;
    for (uint32_t i = 0; i < BOARD_LENGTH; i++)
        gc_store(self->mutator, gc_root_get(m->graph->board), gc_element_offset(i), GC_NULL);
    check_drain_pending(self);
    if (collect)
        check_collect(self);
    model_compare(m->model, self, collect && check_reclaims());
}

static void run_mutator(struct check_thread *self) {
    struct graph *graph = self->shared;
    const struct mutation m = {graph, &graph->model, self, graph->model.roots[self->index]};
    graph->model.threads[self->index] = self;
    for (unsigned root = 0; root < ANCHORS; root++)
        allocate(&m, root, MODEL_ARRAY, 8 << 2 * root);
    for (unsigned round = 1; round <= graph->rounds; round++) {
        for (unsigned step = 0; step < graph->steps; step++) {
            mutate(&m);
            check_churn(self, graph->churn);
        }
        meet(&m);
        if (self->index == 0)
            compare(&m, round % 4 == 0);
        meet(&m);
    }
}

static void run_graph(struct check_thread *self, unsigned threads, unsigned steps, unsigned churn) {
    struct graph graph = {.rounds = 8, .steps = steps, .churn = churn};
    model_init(&graph.model, threads, threads * (graph.rounds * steps + ANCHORS));
    graph.board = gc_root_new(check_new_refs(self, BOARD_LENGTH));
    pthread_barrier_init(&graph.meeting, NULL, threads);
    check_in_threads(self, threads, run_mutator, &graph);
    model_free(&graph.model);
}

void check_graph(struct check_thread *self) {
    run_graph(self, 1, 6000, 600);
}

void check_graph_threads(struct check_thread *self) {
    unsigned threads = 2 + check_random(self, CHECK_MAX_THREADS - 1);
    run_graph(self, threads, 10000 / threads, 400);
}

void check_graph_stress(struct check_thread *self) {
    unsigned threads = 1 + check_random(self, CHECK_MAX_THREADS);
    run_graph(self, threads, 800 / threads, 0);
}
