// Scenarios about several mutators.
#include <sched.h>
#include <semaphore.h>
#include <string.h>

#include "scenarios.h"

enum { PUSHERS = 4, PUSHES = 5000 };

struct stacks {
    // An array: the head of a lock-free stack, and a slot that the threads swap nodes through.
    struct gc_slot *array;
    _Atomic uint64_t swapped_sum;
};

static void push_and_swap(struct check_thread *self) {
    struct stacks *stacks = self->shared;
    struct gc_mutator *mutator = self->mutator;
    for (uint32_t i = 0; i < PUSHES; i++) {
        gc_ref node = check_new_node(self, self->index * PUSHES + i), head;
        gc_ref array = gc_root_get(stacks->array);
        do {
            head = check_element(self, array, 0);
            gc_store(mutator, node, NODE_NEXT, head);
        } while (gc_compare_exchange(mutator, array, gc_element_offset(0), head, node) != head);

        node = check_new_node(self, i);
        self->roots[0] =
            gc_exchange(mutator, gc_root_get(stacks->array), gc_element_offset(1), node);
        check_churn(self, 600);
        stacks->swapped_sum += *check_value(self->roots[0]);
    }
}

void check_exchange(struct check_thread *self) {
    static const char atomic[] = "exchanges lose and repeat nothing";
    self->roots[0] = check_new_refs(self, 2);
    check_put(self, &self->roots[0], 1, 0);
    struct stacks stacks = {.array = gc_root_new(self->roots[0])};
    check_in_threads(self, PUSHERS, push_and_swap, &stacks);

    static bool seen[PUSHERS * PUSHES];
    unsigned count = 0;
    for (gc_ref node = check_element(self, self->roots[0], 0); node;
         node = gc_load(self->mutator, node, NODE_NEXT), count++) {
        uint32_t value = *check_value(node);
        CHECK(value < PUSHERS * PUSHES && !seen[value], atomic,
              "object %p holds %u\n  path: thread root 0 -> [0], then %u links", gc_address(node),
              value, count);
        seen[value] = true;
    }
    CHECK(count == PUSHERS * PUSHES, atomic, "%u of %d nodes are on the stack", count,
          PUSHERS * PUSHES);
    uint64_t sum = stacks.swapped_sum + *check_value(check_element(self, self->roots[0], 1));
    CHECK(sum == (uint64_t)PUSHERS * PUSHES * (PUSHES - 1) / 2, atomic,
          "the swapped nodes add up to %ju", (uintmax_t)sum);
}

struct bystanders {
    sem_t ready, released;
    atomic_bool done;
};

static void wait_natively(struct check_thread *self, sem_t *semaphore) {
    gc_enter_native(self->mutator);
    while (sem_wait(semaphore) != 0)
        continue;
    gc_leave_native(self->mutator);
}

// Thread 0 collects, while thread 1 blocks in native code and thread 2 spins without allocating.
static void collect_or_stand_by(struct check_thread *self) {
    struct bystanders *bystanders = self->shared;
    for (uint32_t i = 0; i < 100; i++)
        check_push(self, &self->roots[0], i);
    if (self->index == 0) {
        wait_natively(self, &bystanders->ready);
        wait_natively(self, &bystanders->ready);
        check_churn_through(self, 3);
        check_collect(self);
        bystanders->done = true;
        sem_post(&bystanders->released);
    } else {
        sem_post(&bystanders->ready);
        if (self->index == 1)
            wait_natively(self, &bystanders->released);
        for (; !bystanders->done; sched_yield())
            gc_poll(self->mutator);
    }
    check_list_is(self, self->roots[0], 100, "root 0 of a thread that stood by");
}

void check_native_thread(struct check_thread *self) {
    struct bystanders bystanders = {0};
    sem_init(&bystanders.ready, 0, 0);
    sem_init(&bystanders.released, 0, 0);
    check_in_threads(self, 3, collect_or_stand_by, &bystanders);
}

static void write_in_critical_region(struct check_thread *self, unsigned char value) {
    enum { LENGTH = 500 };
    gc_ref *array = &self->roots[0];
    *array = check_new_bytes(self, LENGTH, 0);
    gc_enter_critical(self->mutator);
    gc_enter_critical(self->mutator);
    unsigned char *bytes = check_bytes(*array);
    gc_leave_critical(self->mutator);
    gc_enter_native(self->mutator);
    for (unsigned i = 0; i < LENGTH; i++) {
        bytes[i] = value;
        if (i % 250 == 0)
            sched_yield();
    }
    gc_leave_native(self->mutator);
    CHECK(check_bytes(*array) == bytes && bytes[0] == value &&
              !memcmp(bytes, bytes + 1, LENGTH - 1),
          "no object moves or changes in a critical region",
          "object %p had its bytes at %p\n  path: thread root 0", gc_address(*array), bytes);
    gc_leave_critical(self->mutator);
}

static void churn_or_pin(struct check_thread *self) {
    atomic_bool *done = self->shared;
    if (self->index == 0) {
        check_churn_through(self, 4);
        check_collect(self);
        *done = true;
    }
    for (unsigned round = 0; !*done; round++)
        write_in_critical_region(self, round);
}

void check_critical_regions(struct check_thread *self) {
    atomic_bool done = false;
    check_in_threads(self, 3, churn_or_pin, &done);
}

enum { WAVES = 50, WAVE = 4 };

struct wave {
    struct gc_slot *results;
    uint32_t first;
};

// What a thread stored has to be remembered after the thread is gone.
static void leave_a_result(struct check_thread *self) {
    struct wave *wave = self->shared;
    check_churn(self, 60 * KB);
    self->roots[0] = gc_root_get(wave->results);
    check_put(self, &self->roots[0], wave->first + self->index, wave->first + self->index);
}

void check_brief_threads(struct check_thread *self) {
    self->roots[0] = check_new_refs(self, WAVES * WAVE);
    check_collect(self);
    struct wave wave = {.results = gc_root_new(self->roots[0])};
    for (; wave.first < WAVES * WAVE; wave.first += WAVE)
        check_in_threads(self, WAVE, leave_a_result, &wave);
    check_churn_through(self, 1);
    for (uint32_t i = 0; i < WAVES * WAVE; i++)
        check_element_is(self, self->roots[0], i, i, "thread root 0");
}
