#include "cells.h"

// Cells and payloads have one layout. CHECK_VALUE holds a tag: a kind and the cell's index.
enum { CELL_PAYLOAD = 12, CELL_REFERENCE = 16, CELL_COUNTER = 20, CELL_SIZE = 24 };
enum { PAYLOAD_CHILD = CELL_PAYLOAD, PAYLOAD_VERSION = CELL_COUNTER };
enum { CELL_TAG = 0x5ce10000, PAYLOAD_TAG = 0x5ce20000, INDEX_MASK = 0xffff };
// A thread's roots.
enum { LOANS = 16, TABLE = LOANS, NEW_PAYLOAD, NEW_CHILD };

static struct truth {
    atomic_bool busy;
    enum { HELD, LENT, WEAK, GONE } state;
    uint32_t counter, version;
    _Atomic uint32_t hash;
    // The weak way of an odd cell; an even one has a reference object.
    struct gc_slot *weak_root;
    gc_ref last_place;
} truths[CELL_COUNT];

static gc_type cell_type;
static struct gc_slot *tables[2];
// The table that the latest look has brought up to date.
static _Atomic unsigned looked_through;
static _Atomic uint64_t changes, changes_after_moves;
// The cell of each payload that is in this thread's first roots.
static _Thread_local uint32_t loans[LOANS];

static const char no_store_is_lost[] = "no store is lost while objects move";
static const char one_copy[] = "all threads and all slots agree on where an object is";
static const char stays_alive[] = "an object that a mutator can reach stays alive";

static uint32_t *word_at(gc_ref object, size_t offset) {
    return (uint32_t *)(gc_address(object) + offset);
}

// ---- Finding and checking

static gc_ref expect_tag(gc_ref object, uint32_t tag, uint32_t index) {
    CHECK(object && gc_type_of(object) == cell_type && *check_value(object) == (tag | index),
          stays_alive, "object %p is not %s %u\n  hint: a barrier may have missed it",
          gc_address(object), tag == CELL_TAG ? "cell" : "the payload of cell", index);
    return object;
}

static gc_ref cell_through(struct check_thread *self, unsigned table, uint32_t index) {
    gc_ref array = gc_root_load(self->mutator, tables[table]);
    return expect_tag(check_element(self, array, index), CELL_TAG, index);
}

// By one way only, so that the other may still be out of date.
static gc_ref find_cell(struct check_thread *self, uint32_t index) {
    return cell_through(self, check_random(self, 2), index);
}

static void expect_same(gc_ref one, gc_ref other, const char *what, uint32_t index) {
    CHECK(one == other, one_copy,
          "object %p, %s %u, is also at %p\n  hint: two threads may each have forwarded it, or a "
          "load went through no barrier",
          gc_address(one), what, index, gc_address(other));
}

static void expect_hash(struct check_thread *self, gc_ref cell, uint32_t index) {
    uint32_t hash = gc_identity_hash(self->mutator, cell);
    uint32_t earlier = atomic_exchange(&truths[index].hash, hash);
    CHECK(!earlier || earlier == hash, "an object keeps its hash",
          "object %p, cell %u, had %#x and has %#x", gc_address(cell), index, earlier, hash);
}

static void expect_whole(struct check_thread *self, gc_ref payload, uint32_t index) {
    expect_tag(payload, PAYLOAD_TAG, index);
    check_node_is(gc_load(self->mutator, payload, PAYLOAD_CHILD),
                  *word_at(payload, PAYLOAD_VERSION), "a cell -> its payload -> the child");
}

static gc_ref get_weakly(struct check_thread *self, gc_ref cell, uint32_t index) {
    if (truths[index].weak_root)
        return gc_weak_root_get(self->mutator, truths[index].weak_root);
    return gc_referent_get(self->mutator, gc_load(self->mutator, cell, CELL_REFERENCE));
}

// It does not read the weak way, which would keep the payload alive and so hide a fault.
static void expect_not_cleared(struct check_thread *self, gc_ref cell, uint32_t index) {
    struct gc_slot *root = truths[index].weak_root;
    bool is_cleared =
        root ? gc_weak_root_is_cleared(root)
             : gc_referent_is(self->mutator, gc_load(self->mutator, cell, CELL_REFERENCE), GC_NULL);
    CHECK(!is_cleared, stays_alive,
          "object %p, cell %u, has had the weak way to its payload cleared\n  hint: the marker was "
          "not told when the payload was overwritten, or read weakly",
          gc_address(cell), index);
}

// With the cell's lock. Returns what the slot holds.
static gc_ref verify(struct check_thread *self, gc_ref cell, uint32_t index) {
    const struct truth *truth = &truths[index];
    CHECK(*word_at(cell, CELL_COUNTER) == truth->counter, no_store_is_lost,
          "object %p, cell %u, has counted to %u, not %u\n  hint: a thread wrote to a copy that "
          "was then given up",
          gc_address(cell), index, *word_at(cell, CELL_COUNTER), truth->counter);
    if (truth->state == HELD || truth->state == LENT)
        expect_not_cleared(self, cell, index);
    gc_ref payload = gc_load(self->mutator, cell, CELL_PAYLOAD);
    if (payload)
        expect_whole(self, payload, index);
    CHECK(truth->state == HELD ? payload && *word_at(payload, PAYLOAD_VERSION) == truth->version
                               : !payload,
          no_store_is_lost,
          "object %p is not what was last stored\n  slot: +%d of cell %u at %p\n  hint: the slot "
          "may have been healed without a compare-and-swap",
          gc_address(payload), CELL_PAYLOAD, index, gc_address(cell));
    return payload;
}

static bool try_lock(uint32_t index) {
    return !atomic_exchange(&truths[index].busy, true);
}

static void unlock(uint32_t index) {
    truths[index].busy = false;
}

bool cells_is_in_use(uint32_t index) {
    return truths[index].busy;
}

void cells_look(struct check_thread *self, uint32_t index) {
    looked_through = check_random(self, 2);
    gc_ref cell = cell_through(self, looked_through, index);
    gc_ref payload = gc_load(self->mutator, cell, CELL_PAYLOAD);
    if (payload)
        expect_whole(self, payload, index);
    if (check_random(self, 4) == 0)
        expect_hash(self, cell, index);
    expect_same(cell, find_cell(self, index), "cell", index);
}

void cells_verify(struct check_thread *self, uint32_t index) {
    if (!try_lock(index))
        return;
    expect_same(self->roots[TABLE], gc_root_load(self->mutator, tables[0]), "table", 0);
    gc_ref cell = cell_through(self, 0, index);
    expect_same(cell, cell_through(self, 1, index), "cell", index);
    gc_ref payload = verify(self, cell, index);
    if (payload && check_random(self, 8) == 0)
        expect_same(payload, get_weakly(self, cell, index), "the payload of cell", index);
    unlock(index);
}

// ---- Changing. All of these have the cell's lock.

static void put(struct check_thread *self, gc_ref cell, gc_ref old, gc_ref payload) {
    uint32_t means = check_random(self, 3);
    gc_ref found = old;
    if (means == 0)
        gc_store(self->mutator, cell, CELL_PAYLOAD, payload);
    else if (means == 1)
        found = gc_exchange(self->mutator, cell, CELL_PAYLOAD, payload);
    else
        found = gc_compare_exchange(self->mutator, cell, CELL_PAYLOAD, old, payload);
    CHECK(found == old, "an exchange returns what the slot held",
          "object %p, not %p\n  slot: +%d of %p", gc_address(found), gc_address(old), CELL_PAYLOAD,
          gc_address(cell));
}

// Safepoint.
static void give_new_payload(struct check_thread *self, uint32_t index) {
    struct truth *truth = &truths[index];
    gc_ref *roots = self->roots;
    roots[NEW_CHILD] = check_new_node(self, ++truth->version);
    roots[NEW_PAYLOAD] = check_new_record(self, cell_type, CELL_SIZE, PAYLOAD_TAG | index);
    *word_at(roots[NEW_PAYLOAD], PAYLOAD_VERSION) = truth->version;
    gc_store(self->mutator, roots[NEW_PAYLOAD], PAYLOAD_CHILD, roots[NEW_CHILD]);
    if (index % 2) {
        if (truth->weak_root)
            gc_root_free(truth->weak_root);
        truth->weak_root = gc_weak_root_new(roots[NEW_PAYLOAD]);
    } else {
        gc_ref reference = check_new_reference(self, GC_WEAK, &roots[NEW_PAYLOAD]);
        gc_store(self->mutator, find_cell(self, index), CELL_REFERENCE, reference);
    }
    gc_store(self->mutator, find_cell(self, index), CELL_PAYLOAD, roots[NEW_PAYLOAD]);
    roots[NEW_PAYLOAD] = roots[NEW_CHILD] = GC_NULL;
    truth->state = HELD;
}

// This one takes the lock of the loan's cell. Returns whether the root is free now.
static bool give_back(struct check_thread *self, unsigned loan) {
    uint32_t index = loans[loan];
    if (!self->roots[loan] || !try_lock(index))
        return !self->roots[loan];
    gc_ref cell = find_cell(self, index);
    expect_whole(self, self->roots[loan], index);
    put(self, cell, verify(self, cell, index), self->roots[loan]);
    self->roots[loan] = GC_NULL;
    truths[index].state = HELD;
    unlock(index);
    return true;
}

// Hides a payload in roots that a marker has probably seen already; or else lets go of it.
static void borrow(struct check_thread *self, uint32_t index, gc_ref payload) {
    unsigned loan = check_random(self, LOANS);
    truths[index].state = WEAK;
    if (!give_back(self, loan))
        return;
    self->roots[loan] = payload;
    loans[loan] = index;
    truths[index].state = LENT;
}

static void revive(struct check_thread *self, gc_ref cell, uint32_t index) {
    gc_ref payload = get_weakly(self, cell, index);
    truths[index].state = GONE;
    if (payload) {
        expect_whole(self, payload, index);
        borrow(self, index, payload);
    }
}

void cells_change(struct check_thread *self, uint32_t index) {
    if (!try_lock(index))
        return;
    struct truth *truth = &truths[index];
    gc_ref cell = find_cell(self, index), payload = verify(self, cell, index);
    changes++;
    changes_after_moves += truth->last_place != cell;
    truth->last_place = cell;
    *word_at(cell, CELL_COUNTER) = ++truth->counter;
    expect_hash(self, cell, index);
    if (truth->state == HELD) {
        put(self, cell, payload, GC_NULL);
        truth->state = WEAK;
        if (check_random(self, 3))
            borrow(self, index, payload);
    } else if (truth->state == WEAK) {
        revive(self, cell, index);
    } else if (truth->state == GONE) {
        give_new_payload(self, index);
    }
    unlock(index);
}

void cells_overwrite(struct check_thread *self, uint32_t index) {
    if (!try_lock(index))
        return;
    if (truths[index].state == HELD) {
        gc_store(self->mutator, cell_through(self, looked_through, index), CELL_PAYLOAD, GC_NULL);
        truths[index].state = WEAK;
    }
    unlock(index);
}

static void make_cell(struct check_thread *self, uint32_t index) {
    gc_ref cell = check_new_record(self, cell_type, CELL_SIZE, CELL_TAG | index);
    for (unsigned table = 0; table < 2; table++)
        gc_store(self->mutator, gc_root_load(self->mutator, tables[table]),
                 gc_element_offset(index), cell);
    truths[index].counter = 0;
    truths[index].hash = 0;
    truths[index].last_place = cell;
    give_new_payload(self, index);
}

// A quarter of the payloads are there to be read weakly.
static void let_go_of_some(struct check_thread *self, uint32_t index) {
    if (check_random(self, 4) == 0) {
        gc_store(self->mutator, find_cell(self, index), CELL_PAYLOAD, GC_NULL);
        truths[index].state = WEAK;
    }
}

void cells_renew(struct check_thread *self, uint32_t index) {
    if (!try_lock(index))
        return;
    if (truths[index].state != LENT) {
        verify(self, find_cell(self, index), index);
        make_cell(self, index);
        let_go_of_some(self, index);
    }
    unlock(index);
}

// ---- Beginning and ending

void cells_make(struct check_thread *self) {
    cell_type = gc_type_register(
        &(struct gc_layout){.name = "Cell",
                            .size = CELL_SIZE,
                            .ref_offsets = (uint32_t[]){CELL_PAYLOAD, CELL_REFERENCE},
                            .ref_count = 2});
    for (unsigned table = 0; table < 2; table++)
        tables[table] = gc_root_new(check_new_refs(self, CELL_COUNT));
    for (uint32_t index = 0; index < CELL_COUNT; index++)
        make_cell(self, index);
}

void cells_join(struct check_thread *self) {
    self->roots[TABLE] = gc_root_load(self->mutator, tables[0]);
}

void cells_leave(struct check_thread *self) {
    for (unsigned loan = 0; loan < LOANS; loan++)
        while (!give_back(self, loan))
            gc_poll(self->mutator);
}

// ---- From outside

// It reads whatever is there, dead or being written.
__attribute__((no_sanitize("address", "thread"))) struct cells_guess
cells_guess(const char *address, const char *readable_start, const char *readable_end) {
    for (size_t offset = (uintptr_t)address % GC_ALIGNMENT; offset < CELL_SIZE;
         offset += GC_ALIGNMENT) {
        const char *tag_at = address - offset + CHECK_VALUE;
        uint32_t tag = tag_at >= readable_start && tag_at < readable_end ? *(uint32_t *)tag_at : 0;
        uint32_t kind = tag & ~INDEX_MASK, index = tag & INDEX_MASK;
        if ((kind != CELL_TAG && kind != PAYLOAD_TAG) || index >= CELL_COUNT)
            continue;
        if (kind == CELL_TAG && offset < GC_HEADER_SIZE)
            return (struct cells_guess){index, CELLS_HEADER};
        bool is_slot = kind == CELL_TAG && offset == CELL_PAYLOAD;
        return (struct cells_guess){index, is_slot ? CELLS_PAYLOAD_SLOT : CELLS_ELSEWHERE};
    }
    return (struct cells_guess){NO_CELL, CELLS_ELSEWHERE};
}

struct cells_tally cells_tally(void) {
    return (struct cells_tally){changes, changes_after_moves};
}
