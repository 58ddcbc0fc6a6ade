#include "increments.h"

#include <gclab/batches.h>
#include <gclab/forwarding.h>
#include <gclab/slot_log.h>
#include <gclab/snapshot.h>
#include <string.h>

#include "copies.h"
#include "counts.h"
#include "decrements.h"
#include "evacuation.h"

// A counted object has GC_WATCHED_BIT and the present parity. A recount changes the parity, which
// makes every object young at a stroke.
enum { PARITY_BIT = 1 << 1, COUNTED_MASK = GC_WATCHED_BIT | PARITY_BIT };
enum { LARGEST_MOVED = GC_BLOCK_SIZE / 2 };
// A worker that replays the log drains its stack whenever that has more tasks than this.
enum { LOGGED_TASKS = 1024 };

static struct counter {
    _Alignas(64) struct lxr_copies copies;
    // Of the survivors that stay where they are.
    size_t kept_bytes;
    // The objects that it has counted for a root.
    struct gc_stack counted_for_roots;
    // What the logged slots held. Worker 0 needs none, as it hands them straight on.
    struct gc_stack overwritten;
} counters[GC_MAX_WORKERS];

static uint32_t counted_bits = GC_WATCHED_BIT;
static struct gc_vector_bounds not_null;

// ---- One increment

// Moving pays where it leaves a whole block free. Among old objects, a survivor fills a hole.
GC_INLINE bool is_to_move(struct counter *self, gc_ref object, size_t size) {
    const struct gc_block *block = gc_block_of(gc_address(object));
    return (block->is_fresh | block->is_candidate) && GC_LIKELY(size <= LARGEST_MOVED) &&
           lxr_copies_make_room(&self->copies, size);
}

// Returns where the object is now. Workers race for a young one with its header, and the winner
// pushes its fields at `*top`.
GC_INLINE gc_ref increment(struct counter *self, gc_ref object, uint64_t **top, bool in_list,
                           bool alone) {
    gc_whole_header seen = gc_read_header(object);
    while (!(seen & GC_FORWARDED_BIT) && (seen & COUNTED_MASK) != counted_bits) {
        const struct gc_type_info *info = gc_info_in(seen);
        size_t size = gc_batch_object_size(object, info);
        bool moves = is_to_move(self, object, size);
        gc_ref place = moves ? gc_ref_at(self->copies.buffer.start) : object;
        gc_whole_header counted = (seen & ~(gc_whole_header)COUNTED_MASK) | counted_bits;
        if (!gc_settle(object, &seen, moves ? gc_header_forwarded(seen, place) : counted, alone))
            continue;

        if (moves) {
            self->copies.buffer.start += size;
            gc_write_header(place, counted);
            memcpy(gc_header_of(place) + 1, gc_header_of(object) + 1, size - GC_HEADER_SIZE);
        } else {
            gc_lines_occupy(object, size, alone);
            self->kept_bytes += size;
        }
        *top = gc_batch_push_fields(*top, place, object, info, &not_null, in_list);
        return place;
    }
    object = gc_settled_at(object, seen);
    lxr_count_up(object, alone);
    return object;
}

// ---- The loop, which is that of batches.h

struct loop {
    struct counter *self;
    bool alone;
};

// Every slot counts. Its object's entries in the side tables are fetched along with the object.
GC_INLINE bool admit(struct gc_batch_item item, void *context) {
    (void)context;
    __builtin_prefetch(lxr_count_entry(item.object), 1);
    __builtin_prefetch(&gc_lines_map[item.object / 64], 1);
    return true;
}

GC_INLINE uint64_t *count_slot(struct gc_batch_item item, uint64_t *top, bool in_list,
                               void *context) {
    const struct loop *loop = context;
    gc_ref place = increment(loop->self, item.object, &top, in_list, loop->alone);
    if (place != item.object)
        gc_slot_set(item.slot, place);
    lxr_remember(item.slot, place);
    return top;
}

GC_TUNED static void drain(struct gc_worker *worker) {
    struct counter *self = &counters[worker->index];
    if (worker->alone)
        gc_batch_drain(worker, &not_null, admit, count_slot, &(struct loop){self, true});
    else
        gc_batch_drain(worker, &not_null, admit, count_slot, &(struct loop){self, false});
}

// ---- Logged slots

// A slot that is as it was needs no counting. But the marker may have seen another value in it, so
// during a trace it goes through the loop all the same, for the remembered set.
static void count_change(struct gc_slot *slot, gc_ref old, void *context) {
    struct gc_worker *worker = context;
    gc_ref value = gc_slot_get(slot);
    if (value == old && !gc_snapshot_is_marking)
        return;
    if (old && worker->index == 0)
        lxr_decrement_soon(old);
    else if (old)
        gc_stack_push(&counters[worker->index].overwritten, old);
    if (value)
        gc_task_push(&worker->tasks, gc_slot_task(slot));
    if (gc_stack_size(&worker->tasks) > LOGGED_TASKS)
        drain(worker);
}

static void count_logged_slots(struct gc_worker *worker) {
    gc_slot_log_replay_shared(count_change, worker);
}

// ---- Roots and references

// What the tracer reaches by itself, a root above all, is counted until the next pause. If it came
// from a field, lxr_count_field follows.
static gc_ref count_as_root(struct gc_worker *worker, gc_ref object) {
    struct counter *self = &counters[worker->index];
    gc_stack_grow(&worker->tasks, GC_OBJECT_TASKS);
    if (gc_lines_map_has(object))
        lxr_count_up(object, worker->alone);
    else
        object = increment(self, object, &worker->tasks.top, false, worker->alone);
    if (!lxr_is_stuck(object))
        gc_stack_push(&self->counted_for_roots, object);
    return object;
}

void lxr_count_field(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    lxr_count_up(value, worker->alone);
    lxr_remember(slot, value);
}

// A mutator may read a weak reference at any time, so decrements beside it must not free what one
// leads to. Such a survivor's count is made to stick.
static gc_ref weak_survivor(gc_ref object) {
    if (lxr_is_stuck(object))
        return object;
    bool is_counted =
        gc_lines_map_has(object) || (gc_type_word(object) & COUNTED_MASK) == counted_bits;
    gc_ref place = is_counted ? object : gc_forwarded(object);
    if (place)
        __atomic_fetch_or(lxr_count_entry(place), (uint64_t)LXR_STUCK << lxr_count_shift(place),
                          __ATOMIC_RELAXED);
    return place;
}

void lxr_count_pending_list(void) {
    gc_ref first = gc_swap_pending_references(GC_NULL);
    gc_swap_pending_references(first);
    if (!first)
        return;
    lxr_count_up(first, true);
    lxr_decrement_after_next_pause(first);
}

size_t lxr_increment(const struct lxr_increments *increments) {
    for (unsigned i = 0; i < increments->workers; i++)
        counters[i].copies = (struct lxr_copies){.reserve = increments->reserve,
                                                 .avoids_holes = increments->recounts};
    not_null = gc_vector_bounds_of((struct gc_bounds){1, UINT32_MAX});
    counted_bits ^= increments->recounts ? PARITY_BIT : 0;
    lxr_spare_pinned_blocks();
    gc_trace(&(struct gc_tracer){.reach = count_as_root,
                                 .survivor = weak_survivor,
                                 .remember = lxr_count_field,
                                 .more_roots = increments->recounts ? NULL : count_logged_slots,
                                 .drain = drain,
                                 .partial = !increments->recounts,
                                 .clear_soft = increments->clear_soft,
                                 .workers = increments->workers,
                                 .phase = increments->recounts ? "Recount" : "Increments"});
    gc_slot_log_end_replay();
    lxr_count_pending_list();

    size_t bytes = 0;
    for (struct counter *counter = counters; counter < counters + increments->workers; counter++) {
        lxr_copies_retire(&counter->copies);
        for (uint64_t object; gc_stack_pop(&counter->counted_for_roots, &object);)
            lxr_decrement_after_next_pause(object);
        lxr_decrement_all_soon(&counter->overwritten);
        gc_count("evacuated_bytes", counter->copies.bytes);
        bytes += counter->copies.bytes + counter->kept_bytes;
        counter->kept_bytes = 0;
    }
    return bytes;
}
