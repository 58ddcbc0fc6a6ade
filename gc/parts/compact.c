// Compaction goes a grain at a time. A worker first updates the objects that start in its grain,
// where they are, and then slides them down once whatever lay there has been moved away.
#include <gclab/collector.h>
#include <sched.h>
#include <string.h>

#include "bitmap.h"

struct piece {
    // The objects that start in one grain, and the dead space after them.
    gc_ref start, end;
    atomic_bool done;
};

// For each word of the bitmap, where its first marked word goes.
static gc_ref *destinations;
static struct piece *pieces;
static size_t piece_count;
static _Atomic size_t next_piece;
// Objects below this stay where they are.
static gc_ref prefix_end;

void gc_compaction_start(void) {
    gc_marks_start();
    destinations = gc_side_table_new(GC_CARD_SHIFT, sizeof *destinations);
    // A range may start within a grain, which then has two.
    pieces = gc_side_table_new(__builtin_ctz(GC_GRAIN), 2 * sizeof *pieces);
}

GC_INLINE gc_ref marks_before(gc_ref word) {
    return __builtin_popcountll(gc_marks[word / 64] & ~(~0ULL << word % 64));
}

GC_INLINE gc_ref destination_of(gc_ref word) {
    return destinations[word / 64] + marks_before(word);
}

// ---- Planning

// The prefix ends where a gap would take the waste past what is allowed.
static gc_ref find_prefix(struct gc_range range, size_t waste) {
    gc_ref end = gc_ref_at(range.end), gap = marks_find(gc_ref_at(range.start), end, false);
    for (size_t words = waste / GC_ALIGNMENT;;) {
        gc_ref run = marks_find(gap, end, true);
        if (run == end || run - gap > words)
            return gap;
        words -= run - gap;
        gap = marks_find(run, end, false);
    }
}

// Returns where the next range's objects go.
GC_TUNED static gc_ref plan_range(struct gc_range range, gc_ref to) {
    gc_ref start = gc_ref_at(range.start), end = gc_ref_at(range.end);
    for (gc_ref grain = gc_round_down(start, GRAIN_WORDS); grain < end; grain += GRAIN_WORDS) {
        gc_ref first = gc_max(gc_max(grain, start), marks_overhang[grain / GRAIN_WORDS]);
        if (first >= gc_min(grain + GRAIN_WORDS, end))
            continue;
        if (grain > start)
            pieces[piece_count - 1].end = first;
        pieces[piece_count++] = (struct piece){first, end, false};
    }
    start = gc_max(start, prefix_end);
    to -= marks_before(start);
    for (size_t i = start / 64; i * 64 < end; i++) {
        destinations[i] = to;
        to += __builtin_popcountll(gc_marks[i]);
    }
    return to;
}

// ---- Updating and moving

// The tables are read for any reference, null too, because that is cheaper than a branch.
GC_INLINE void update_slot(struct gc_slot *slot, void *context) {
    gc_ref object = gc_slot_get(slot), prefix = *(const gc_ref *)context;
    gc_ref moves = -(gc_ref)(object >= prefix);
    gc_slot_set(slot, (destination_of(object & moves) & moves) | (object & ~moves));
}

static void update_root(struct gc_slot *root, void *context) {
    update_slot(root, context);
}

GC_INLINE void update_run(gc_ref object, gc_ref end, gc_ref prefix) {
    gc_ref distance = object < prefix ? 0 : object - destination_of(object);
    while (object < end) {
        size_t size = gc_object_size(object);
        gc_for_each_slot(object, update_slot, &prefix);
        if (gc_starts)
            gc_record_start(object - distance, size);
        else if (gc_regions)
            gc_set_type_word(object, gc_type_word(object) | GC_OLD_BITS);
        object += size / GC_ALIGNMENT;
    }
}

static void fill_gap(gc_ref start, gc_ref end) {
    gc_fill((struct gc_range){gc_address(start), gc_address(end)});
    if (gc_starts)
        gc_record_start(start, (size_t)(end - start) * GC_ALIGNMENT);
}

GC_TUNED static void update_piece(const struct piece *piece) {
    gc_ref end = piece->end, prefix = prefix_end;
    for (gc_ref gap = piece->start, run; gap < end;) {
        run = marks_find(gap, end, true);
        if (gap < prefix && run > gap)
            fill_gap(gap, run);
        gap = marks_find(run, end, false);
        update_run(run, gap, prefix);
    }
}

// Returns the first piece that is not known to be done.
static size_t await_room(size_t unsure, size_t index, gc_ref end) {
    for (; unsure < index && pieces[unsure].start < end; unsure++)
        while (!atomic_load_explicit(&pieces[unsure].done, memory_order_acquire))
            sched_yield();
    return unsure;
}

GC_TUNED static size_t move_piece(size_t index, size_t unsure) {
    gc_ref end = pieces[index].end;
    gc_ref run = marks_find(gc_max(pieces[index].start, prefix_end), end, true);
    if (run == end)
        return unsure;
    gc_ref to = destination_of(run);
    unsure = await_room(unsure, index, destination_of(end - 1) + 1);
    for (gc_ref gap; run < end; run = marks_find(gap, end, true)) {
        gap = marks_find(run, end, false);
        memmove(gc_address(to), gc_address(run), (size_t)(gap - run) * GC_ALIGNMENT);
        to += gap - run;
    }
    return unsure;
}

static void compact_pieces(struct gc_worker *worker, void *context) {
    (void)context;
    if (worker->index == 0)
        gc_visit_roots(GC_ROOTS_ALL, (struct gc_range){gc_address(prefix_end), gc_heap.end},
                       update_root, &prefix_end);
    for (size_t index, unsure = 0; gc_claim(&next_piece, piece_count, &index);) {
        update_piece(&pieces[index]);
        unsure = move_piece(index, unsure);
        atomic_store_explicit(&pieces[index].done, true, memory_order_release);
    }
}

size_t gc_compact(const struct gc_compaction *compaction) {
    const struct gc_range *ranges = compaction->ranges;
    gc_phase("Plan");
    gc_ref end = prefix_end = find_prefix(ranges[0], compaction->waste);
    piece_count = 0;
    next_piece = 0;
    for (unsigned i = 0; i < compaction->range_count; i++) {
        if (i > 0 && compaction->destinations)
            end = gc_ref_at(compaction->destinations[i]);
        end = plan_range(ranges[i], end);
    }

    gc_phase("Compact");
    struct gc_range used = {ranges[0].start, gc_address(end)};
    gc_unpoison(used);
    gc_workers_run(compaction->workers, compact_pieces, NULL);
    for (unsigned i = 0; i < compaction->range_count; i++) {
        gc_marks_clear(ranges[i]);
        if (ranges[i].end > used.end)
            gc_poison((struct gc_range){ranges[i].start > used.end ? ranges[i].start : used.end,
                                        ranges[i].end});
    }
    gc_count("moved_bytes", (size_t)(end - prefix_end) * GC_ALIGNMENT);
    return gc_range_size(used);
}
