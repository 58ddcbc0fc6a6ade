#include <gclab/slot_log.h>

#include <gclab/blocks.h>
#include <gclab/slot_bitmap.h>
#include <pthread.h>

enum { LOOK_AHEAD = 16 };
// The bound on the log. A stack's entries count toward it a batch at a time.
enum { PART_OF_HEAP = 64, LEAST_BYTES = 256 * 1024, BATCH_ENTRIES = 256 };
// A worker claims this many slots of the log at a time.
enum { PIECE_SLOTS = 1024 };

// The table: a slot bitmap.
static _Atomic uint64_t *logged;
static struct gc_slot_log flushed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum gc_full_log full_log;
static _Atomic size_t counted_bytes;
// The stacks lack some of the slots that the table has.
static atomic_bool has_overflowed;

void gc_slot_log_start(void) {
    logged = gc_side_table_new(GC_SLOT_GROUP_SHIFT, sizeof *logged);
}

void gc_slot_log_bound(enum gc_full_log when_full) {
    full_log = when_full;
}

// The borrower indexes by card, and the log by group, both from address zero. The offset puts the
// borrower's entry for the heap's start on the log's; those for lower addresses are spare in both.
uint64_t *gc_slot_log_lend_table(void) {
    return (uint64_t *)logged + gc_slot_group(gc_heap.start) -
           ((uintptr_t)gc_heap.start >> GC_CARD_SHIFT);
}

struct gc_test gc_if_slot_is_logged(void) {
    return gc_if_bit(GC_SLOT, logged, GC_SLOT_SHIFT);
}

static void count_batch(void) {
    counted_bytes += BATCH_ENTRIES * sizeof(uint64_t);
    if (counted_bytes < gc_max(gc_blocks_space.capacity / PART_OF_HEAP, LEAST_BYTES))
        return;
    if (full_log == GC_FULL_LOG_PAUSES)
        gc_collect_at_next_poll("Log Full");
    else if (full_log == GC_FULL_LOG_KEEPS_BITS)
        has_overflowed = true;
}

GC_INLINE void push_entry(struct gc_stack *entries, uint64_t entry) {
    if (atomic_load_explicit(&has_overflowed, memory_order_relaxed))
        return;
    gc_stack_push(entries, entry);
    if (GC_UNLIKELY(gc_stack_size(entries) % BATCH_ENTRIES == 0))
        count_batch();
}

GC_INLINE void push(struct gc_slot_log *log, struct gc_slot *slot, gc_ref old) {
    push_entry(&log->halves[gc_slot_place(slot) % 2], (uint64_t)gc_ref_at(slot) << 32 | old);
}

// Every thread comes here before it stores, and the value is read before the bit is set. So the
// thread that sets the bit has read what the last pause left.
void gc_slot_log_add(struct gc_slot_log *log, struct gc_slot *slot) {
    gc_ref old = gc_slot_acquire(slot);
    if (!gc_slot_bitmap_has(logged, slot) && gc_slot_bitmap_add(logged, slot, false))
        push(log, slot, old);
}

// `wanted` has a bit for each slot of the group that is to be logged.
static void add_group(struct gc_slot_log *log, size_t group, uint64_t wanted, bool needs_values) {
    gc_ref old[GC_SLOT_GROUP_SIZE] = {0}, any = GC_NULL;
    for (uint64_t rest = needs_values ? wanted : 0; rest; rest &= rest - 1) {
        old[__builtin_ctzll(rest)] = gc_slot_acquire(gc_slot_lowest(group, rest));
        any |= old[__builtin_ctzll(rest)];
    }
    uint64_t won = wanted & ~atomic_fetch_or(&logged[group], wanted);
    if (won == UINT64_MAX && !any) {
        push_entry(&log->groups, group);
        return;
    }
    for (; won; won &= won - 1)
        push(log, gc_slot_lowest(group, won), old[__builtin_ctzll(won)]);
}

static void add_slots(struct gc_slot_log *log, struct gc_slot *first, size_t count,
                      bool needs_values) {
    while (count > 0) {
        struct gc_slot_run run = gc_slot_run_at(first, count);
        uint64_t wanted =
            run.bits & ~atomic_load_explicit(&logged[run.group], memory_order_acquire);
        if (wanted)
            add_group(log, run.group, wanted, needs_values);
        first += run.length;
        count -= run.length;
    }
}

void gc_slot_log_add_range(struct gc_slot_log *log, struct gc_slot *first, size_t count) {
    add_slots(log, first, count, true);
}

void gc_slot_log_add_places(struct gc_slot_log *log, struct gc_slot *first, size_t count) {
    add_slots(log, first, count, false);
}

static void merge(struct gc_stack *from, struct gc_stack *to) {
    if (gc_stack_size(from) > gc_stack_size(to)) {
        struct gc_stack longer = *from;
        *from = *to;
        *to = longer;
    }
    gc_stack_move(from, to);
    gc_stack_free(from);
}

void gc_slot_log_flush(struct gc_slot_log *log) {
    pthread_mutex_lock(&lock);
    merge(&log->halves[0], &flushed.halves[0]);
    merge(&log->halves[1], &flushed.halves[1]);
    merge(&log->groups, &flushed.groups);
    pthread_mutex_unlock(&lock);
}

// ---- In a pause

GC_INLINE void forget(size_t group) {
    atomic_store_explicit(&logged[group], 0, memory_order_relaxed);
}

// The next piece of each of the log's stacks, for the workers that share a visit.
struct cursor {
    _Atomic size_t halves[2], groups;
};

// Claims the entries from index `*first` to `*end`, the newest first. Returns false if none is
// left.
static bool claim_entries(const struct gc_stack *entries, _Atomic size_t *next_piece,
                          size_t piece_size, size_t *first, size_t *end) {
    size_t piece = atomic_fetch_add_explicit(next_piece, 1, memory_order_relaxed);
    *end = gc_less(gc_stack_size(entries), piece * piece_size);
    *first = gc_less(*end, piece_size);
    return *end > 0;
}

GC_INLINE void visit_half(unsigned half, struct cursor *cursor, gc_slot_log_visitor *visit,
                          void *context, bool forgets) {
    const uint64_t *entries = flushed.halves[half].base;
    for (size_t first, end;
         claim_entries(&flushed.halves[half], &cursor->halves[half], PIECE_SLOTS, &first, &end);) {
        for (size_t i = end; i-- > first;) {
            if (visit && i >= LOOK_AHEAD)
                __builtin_prefetch(gc_address(entries[i - LOOK_AHEAD] >> 32));
            struct gc_slot *slot = gc_slot_at(entries[i] >> 32, 0) + half;
            if (forgets)
                forget(gc_slot_group(slot));
            if (visit)
                visit(slot, (gc_ref)entries[i], context);
        }
    }
}

GC_INLINE void visit_entries(struct cursor *cursor, gc_slot_log_visitor *visit, void *context,
                             bool forgets) {
    for (unsigned half = 0; half < 2; half++)
        visit_half(half, cursor, visit, context, forgets);
    for (size_t first, end; claim_entries(&flushed.groups, &cursor->groups,
                                          PIECE_SLOTS / GC_SLOT_GROUP_SIZE, &first, &end);) {
        for (size_t i = end; i-- > first;) {
            size_t group = flushed.groups.base[i];
            if (forgets)
                forget(group);
            for (unsigned place = 0; visit && place < GC_SLOT_GROUP_SIZE; place++)
                visit(gc_slot_group_start(group) + place, GC_NULL, context);
        }
    }
}

static void visit_table(gc_slot_log_visitor *visit, void *context, bool forgets) {
    struct gc_range heap = gc_blocks_extent();
    for (size_t group = gc_slot_group(heap.start); group < gc_slot_group(heap.end); group++) {
        uint64_t bits = atomic_load_explicit(&logged[group], memory_order_relaxed);
        if (bits && forgets)
            forget(group);
        for (; visit && bits; bits &= bits - 1)
            visit(gc_slot_lowest(group, bits), GC_NULL, context);
    }
}

void gc_slot_log_peek(gc_slot_log_visitor *visit, void *context) {
    if (has_overflowed)
        visit_table(visit, context, false);
    else
        visit_entries(&(struct cursor){0}, visit, context, false);
}

static struct cursor replayed;

// Workers share the entries of the log. After an overflow the table is searched instead, and the
// first worker to get here does all of that.
void gc_slot_log_replay_shared(gc_slot_log_visitor *visit, void *context) {
    if (!has_overflowed)
        visit_entries(&replayed, visit, context, true);
    else if (atomic_fetch_add(&replayed.groups, 1) == 0)
        visit_table(visit, context, true);
}

void gc_slot_log_end_replay(void) {
    replayed = (struct cursor){0};
    gc_stack_free(&flushed.halves[0]);
    gc_stack_free(&flushed.halves[1]);
    gc_stack_free(&flushed.groups);
    counted_bytes = 0;
    has_overflowed = false;
}

void gc_slot_log_replay(gc_slot_log_visitor *visit, void *context) {
    gc_slot_log_replay_shared(visit, context);
    gc_slot_log_end_replay();
}
