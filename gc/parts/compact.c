// Compaction goes a grain at a time. A worker first updates the objects that start in its grain,
// where they are, and then slides them down if whatever lay there has been moved away. If not, it
// leaves them for whoever clears the way. So no worker waits for one that has lost its processor.
#include <gclab/collector.h>

#include "batches.h"
#include "bitmap.h"

// A piece is STRANDED if it has been updated and found its destination still occupied.
enum piece_state { UNTOUCHED, STRANDED, MOVING, MOVED };

struct piece {
    // The objects that start in one grain, and the dead space after them.
    gc_ref start, end;
    // Where its last object will end; set before it is STRANDED.
    gc_ref destination_end;
    _Atomic enum piece_state state;
};

// For each word of the bitmap, where its first marked word goes.
static gc_ref *destinations;
static struct piece *pieces;
static size_t piece_count;
// The next piece to update; and the first that is, or may yet become, STRANDED.
static _Atomic size_t next_piece, next_stranded;
// Objects below this stay where they are.
static gc_ref prefix_end;
static enum gc_remembering remembering;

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

// The dense prefix is the start of the heap, whose objects need not move. It goes on over gaps
// until they would add up to more than `waste` bytes. Returns where it ends.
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
        pieces[piece_count++] = (struct piece){first, end, .state = UNTOUCHED};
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

static void update_slot(struct gc_slot *slot, void *context) {
    (void)context;
    if (gc_slot_get(slot) >= prefix_end)
        gc_slot_set(slot, destination_of(gc_slot_get(slot)));
}

// Slots are collected first and then updated many at a time, so that the lookups overlap.
enum { COLLECTED_SLOTS = 512, LOOK_AHEAD = 1024 };

GC_INLINE void update_slots(const uint64_t *task, const uint64_t *end) {
    for (; task < end; task++) {
        struct gc_slot *slot = (struct gc_slot *)(*task * sizeof(gc_ref));
        gc_slot_set(slot, destination_of(gc_slot_get(slot)));
    }
}

// Updates what the map of a special type or of an array leaves out.
GC_TUNED static void update_rest(gc_ref object, const struct sieve *moving) {
    const struct gc_type_details *details = &gc_type_details[gc_type_of(object)];
    for (uint32_t i = 0; i < details->distant_count; i++)
        update_slot(gc_slot_at(object, details->distant_offsets[i]), NULL);
    if (details->layout.shape != GC_SHAPE_REF_ARRAY)
        return;
    for (size_t first = 0, length = gc_array_length(object); first < length; first += 64) {
        struct gc_slot *slots = gc_elements(object) + first;
        uint64_t found =
            gc_slots_within(slots, moving->bounds) & ~0ULL >> (64 - gc_min(length - first, 64));
        for (; found; found &= found - 1) {
            struct gc_slot *slot = slots + __builtin_ctzll(found);
            gc_slot_set(slot, destination_of(gc_slot_get(slot)));
        }
    }
}

GC_INLINE uint64_t *collect_slots(uint64_t *top, size_t object, const struct gc_type_info *info,
                                  const struct sieve *moving) {
    uint64_t map = info->ref_map;
    if (GC_UNLIKELY(info->shape == GC_SHAPE_REF_ARRAY)) {
        if (gc_array_length(object) <= MAPPED_ELEMENTS)
            map = batch_elements_map(object);
        else
            update_rest(object, moving);
    } else if (GC_UNLIKELY(info->special)) {
        if (info->strength != GC_STRONG)
            update_slot(gc_referent_slot(object), NULL);
        if (info->size > GC_MAPPED_BYTES)
            update_rest(object, moving);
    }
    return batch_push_groups(top, object, object, map, moving);
}

static void fill_gap(gc_ref start, gc_ref end) {
    if (start == end)
        return;
    gc_fill((struct gc_range){gc_address(start), gc_address(end)});
    if (remembering == GC_REMEMBER_BY_CARDS)
        gc_record_start(start, (size_t)(end - start) * GC_ALIGNMENT);
}

// Marked words with no gap between them. An array of runs is also an array of the places where the
// bitmap changes from 0 to 1 and back, and list_runs fills it in as such.
struct run {
    gc_ref start, end;
};

// Lists the runs of a piece, from where the bitmap changes. Only the last can be longer than a
// grain.
GC_INLINE size_t list_runs(const struct piece *piece, struct run runs[]) {
    gc_ref *edge = (gc_ref *)runs;
    size_t last = gc_min(piece->end - 1, piece->start | (GRAIN_WORDS - 1));
    uint64_t carry = 0, bits = gc_marks[piece->start / 64] & ~0ULL << piece->start % 64;
    for (size_t index = piece->start / 64;; bits = gc_marks[++index]) {
        if (index == last / 64)
            bits &= ~0ULL >> (63 - last % 64);
        for (uint64_t edges = bits ^ (bits << 1 | carry); edges; edges &= edges - 1)
            *edge++ = index * 64 + __builtin_ctzll(edges);
        carry = bits >> 63;
        if (index == last / 64)
            break;
    }
    *edge = marks_find(last + 1, piece->end, false);
    return (edge + carry - (gc_ref *)runs) / 2;
}

GC_INLINE void update_runs(const struct run *run, const struct run *end) {
    struct sieve moving =
        batch_sieve(gc_bounds_of((struct gc_range){gc_address(prefix_end), gc_heap.end}));
    uint64_t slots[COLLECTED_SLOTS + OBJECT_TASKS], *top = slots;
    bool records_starts = remembering == GC_REMEMBER_BY_CARDS;
    bool makes_old = remembering == GC_REMEMBER_BY_REGIONS;
    for (; run < end; run++) {
        size_t distance = run->start < prefix_end ? 0 : run->start - destination_of(run->start);
        for (size_t object = run->start, run_end = run->end, size; object < run_end;
             object += size / GC_ALIGNMENT) {
            __builtin_prefetch(gc_address(object) + LOOK_AHEAD);
            const struct gc_type_info *info = gc_info_of(object);
            size = gc_size_with(info, object);
            top = collect_slots(top, object, info, &moving);
            if (records_starts)
                gc_record_start(object - distance, size);
            else if (makes_old)
                gc_set_type_word(object, gc_type_word(object) | GC_OLD_BITS);
            if (GC_UNLIKELY(top >= slots + COLLECTED_SLOTS)) {
                update_slots(slots, top);
                top = slots;
            }
        }
    }
    update_slots(slots, top);
}

// Whether all that lay at a piece's destination has been moved away. The pieces before `*unsure`
// are known to have been.
static bool has_room(size_t index, size_t *unsure) {
    for (; *unsure < index && pieces[*unsure].start < pieces[index].destination_end; ++*unsure)
        if (pieces[*unsure].state != MOVED)
            return false;
    return true;
}

GC_INLINE void move_runs(const struct run *run, const struct run *end) {
    while (run < end && run->start < prefix_end)
        run++;
    if (run == end)
        return;
    for (gc_ref to = destination_of(run->start); run < end; to += run->end - run->start, run++)
        memmove(gc_address(to), gc_address(run->start),
                (size_t)(run->end - run->start) * GC_ALIGNMENT);
}

GC_TUNED static void compact_piece(size_t index, size_t *unsure) {
    struct run runs[GRAIN_WORDS / 2 + 1];
    struct piece *piece = &pieces[index];
    const struct run *run = runs, *end = runs + list_runs(piece, runs);
    update_runs(runs, end);

    for (gc_ref gap = piece->start; gap < gc_min(prefix_end, piece->end); gap = run++->end) {
        fill_gap(gap, run < end ? run->start : piece->end);
        if (run == end)
            break;
    }
    piece->destination_end = run < end ? destination_of(end[-1].end - 1) + 1 : GC_NULL;
    if (!has_room(index, unsure)) {
        piece->state = STRANDED;
        return;
    }
    piece->state = MOVING;
    move_runs(run, end);
    piece->state = MOVED;
}

// Moves stranded pieces, in order, up to one that has to wait for another worker. That worker comes
// here afterwards, and all accesses to `state` are sequentially consistent, so none is left behind.
GC_TUNED static void move_stranded_pieces(size_t *unsure) {
    struct run runs[GRAIN_WORDS / 2 + 1];
    for (size_t index = next_stranded; index < piece_count; index = next_stranded) {
        struct piece *piece = &pieces[index];
        enum piece_state state = piece->state;
        if (state == UNTOUCHED || (state == STRANDED && !has_room(index, unsure)))
            return;
        bool is_ours = atomic_compare_exchange_strong(&next_stranded, &(size_t){index}, index + 1);
        if (is_ours && state == STRANDED) {
            move_runs(runs, runs + list_runs(piece, runs));
            piece->state = MOVED;
        }
    }
}

static void compact_pieces(struct gc_worker *worker, void *roots) {
    (void)worker;
    while (gc_visit_next_roots(roots, update_slot, NULL))
        continue;
    for (size_t index, unsure = 0; gc_claim(&next_piece, piece_count, &index);) {
        compact_piece(index, &unsure);
        move_stranded_pieces(&unsure);
    }
}

size_t gc_compact(const struct gc_compaction *compaction) {
    GC_ASSERT(gc_world_is_stopped());
    const struct gc_range *ranges = compaction->ranges;
    remembering = gc_remembering_stated(compaction->remembering);
    gc_phase("Plan");
    gc_ref end = prefix_end = find_prefix(ranges[0], compaction->waste);
    piece_count = 0;
    next_piece = 0;
    next_stranded = 0;
    for (unsigned i = 0; i < compaction->range_count; i++) {
        if (i > 0 && compaction->destinations)
            end = gc_ref_at(compaction->destinations[i]);
        GC_ASSERT(i == 0 ||
                      (ranges[i - 1].end <= ranges[i].start && gc_address(end) <= ranges[i].start),
                  "the ranges are in order, and objects move down");
        end = plan_range(ranges[i], end);
    }

    gc_phase("Compact");
    struct gc_range used = {ranges[0].start, gc_address(end)};
    gc_unpoison(used);
    struct gc_root_cursor roots = {.kinds = GC_ROOTS_ALL,
                                   .range = {gc_address(prefix_end), gc_heap.end}};
    gc_workers_run(compaction->workers, compact_pieces, &roots);
    GC_ASSERT(next_stranded == piece_count, "every piece has been moved");
    for (unsigned i = 0; i < compaction->range_count; i++) {
        gc_marks_clear(ranges[i]);
        if (ranges[i].end > used.end)
            gc_poison((struct gc_range){ranges[i].start > used.end ? ranges[i].start : used.end,
                                        ranges[i].end});
    }
    gc_count("moved_bytes", (size_t)(end - prefix_end) * GC_ALIGNMENT);
    return gc_range_size(used);
}
