#include "space.h"

#include <gclab/free_list.h>
#include <gclab/snapshot.h>
#include <gclab/verify.h>
#include <pthread.h>

// A smaller hole costs more to fill than it is worth. It counts as used until its neighbours die.
enum { MIN_HOLE = 48 };
// Promotion looks for holes of these sizes first, so as to come back less often.
enum { LARGE_HOLE = 4096, FAIR_HOLE = 256 };
enum { SWEEP_STEP = 32 * 1024 };

struct gc_space cms_old = {.name = "old", .role = GC_SPACE_OLD};

// It is held only briefly, so a waiter spins a while before it sleeps.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct gc_range unswept;
// How many pieces have been taken off `unswept`, and are being swept now.
static unsigned pieces_in_hand;
// What has been taken since the snapshot, and so was marked without being looked at.
static size_t black_bytes;

// Promotion comes for every hole, which would be too often for one lock. So the holes are dealt out
// to shards, one for every two workers. A shard's lock is taken alone, or inside the other.
static struct shard {
    _Alignas(64) pthread_mutex_t lock;
    struct gc_free_list holes;
    // What this pause has promoted into its holes, and `cms_old.used` does not count yet.
    ptrdiff_t promoted_bytes;
} shards[GC_MAX_WORKERS / 2];
static size_t shard_count;
// The shard that this thread tries first.
static _Thread_local struct shard *own_shard = shards;

#define EACH_SHARD(each)                                                                           \
    for (struct shard * (each) = shards; (each) < shards + shard_count; (each)++)

// With the lock. Each shard in turn.
static struct shard *next_shard(void) {
    static size_t turn;
    return &shards[turn++ % shard_count];
}

// The marks of the previous cycle. An object that it kept and this cycle frees has died either
// during that cycle, as floating garbage, or since. So their size bounds the floating garbage.
static uint64_t *previous_marks;

// What the latest sweep has found. Splinters are the holes under MIN_HOLE.
static struct sweep {
    size_t freed, floating, splinters, free, largest;
    // It is over, and no pause has counted it yet.
    bool is_news;
} sweep;

static void check_hole(struct gc_range hole, void *context) {
    (void)context;
    GC_VERIFY(hole.start >= gc_old.start && hole.end <= gc_space_used(&gc_old).end &&
                  !gc_range_has(unswept, hole.start),
              "a hole lies below the frontier, and behind the sweep", "%p does not", hole.start);
}

static void check_holes(bool after_pause) {
    (void)after_pause;
    size_t free = gc_range_size(unswept) - gc_marked_bytes(unswept);
    EACH_SHARD(shard) {
        gc_free_list_check(&shard->holes);
        gc_free_list_visit(&shard->holes, check_hole, NULL);
        free += shard->holes.bytes;
    }
    GC_VERIFY(cms_old.used + free == gc_old.used,
              "what is in use and what is free add up to the frontier",
              "%zu and %zu bytes, below %zu", (size_t)cms_old.used, free, (size_t)gc_old.used);
}

bool cms_space_start(struct gc_error *error) {
    if (!gc_generations_start_as(&cms_old, error))
        return false;
    shard_count = gc_max(gc_settings.parallel_threads / 2, 1);
    EACH_SHARD(shard)
        shard->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    previous_marks = gc_side_table_new(GC_CARD_SHIFT, sizeof *previous_marks);
    gc_check_add((struct gc_check){.structure = check_holes});
    return true;
}

// ---- Sweeping

// What a thread has found in one piece, without the lock.
struct findings {
    struct gc_free_batch holes;
    // The hole that ends the piece, if one does. It is set aside, as it may end at the frontier.
    struct gc_range last_hole;
    size_t splinters, floating;
};

static void add_hole(struct findings *found, struct gc_range hole) {
    if (gc_range_size(hole) >= MIN_HOLE) {
        gc_free_batch_add(&found->holes, hole);
    } else {
        gc_fill(hole);
        found->splinters += gc_range_size(hole);
    }
}

// With the lock. A hole at the frontier moves that back, and needs no list.
static bool return_to_frontier(struct gc_range hole) {
    bool is_returned = gc_space_give_back(&gc_old, hole);
    if (is_returned)
        gc_poison(hole);
    return is_returned;
}

// Gives a word's bits `within` the values that they have in `bits`. A word at the end of a range
// may be shared with the next, on which another thread is at work.
GC_INLINE void replace_bits(uint64_t *word, uint64_t within, uint64_t bits) {
    if (within == ~0ULL) {
        __atomic_store_n(word, bits, __ATOMIC_RELAXED);
        return;
    }
    __atomic_fetch_and(word, ~within, __ATOMIC_RELAXED);
    __atomic_fetch_or(word, bits & within, __ATOMIC_RELAXED);
}

// The bits of the bitmap's word at `index` that stand for the heap's words from `first` to `end`.
GC_INLINE uint64_t bits_within(size_t index, size_t first, size_t end) {
    return ~0ULL << (index == first / 64 ? first % 64 : 0) &
           (index == end / 64 ? ~(~0ULL << end % 64) : ~0ULL);
}

// Moves the marks of a range that has been swept to `previous_marks`. Returns the bytes that were
// marked there, and are not now.
GC_TUNED static size_t retire_marks(struct gc_range range) {
    size_t first = gc_ref_at(range.start), end = gc_ref_at(range.end), floating = 0;
    for (size_t i = first / 64; i * 64 < end; i++) {
        uint64_t within = bits_within(i, first, end);
        uint64_t marks = __atomic_load_n(&gc_marks[i], __ATOMIC_RELAXED);
        uint64_t previous = __atomic_load_n(&previous_marks[i], __ATOMIC_RELAXED);
        floating += __builtin_popcountll(previous & ~marks & within);
        replace_bits(&previous_marks[i], within, marks);
        replace_bits(&gc_marks[i], within, 0);
    }
    return floating * GC_ALIGNMENT;
}

static void sweep_piece(struct gc_range piece, struct findings *found) {
    for (struct gc_range rest = piece; rest.start < rest.end;) {
        struct gc_range hole = gc_take_unmarked_run(&rest);
        if (hole.end == piece.end)
            found->last_hole = hole;
        else
            add_hole(found, hole);
    }
    found->floating = retire_marks(piece);
}

// With the lock, which it lets go of meanwhile. A piece ends with a whole hole, so that none is cut
// in two.
static bool sweep_step(void) {
    if (unswept.start == unswept.end)
        return false;
    char *start = unswept.start, *least_end = start + gc_min(SWEEP_STEP, gc_range_size(unswept));
    unswept.start = gc_next_marked((struct gc_range){least_end, unswept.end});
    struct gc_range piece = {start, unswept.start};
    pieces_in_hand++;
    pthread_mutex_unlock(&lock);

    struct findings found = {0};
    sweep_piece(piece, &found);

    pthread_mutex_lock(&lock);
    pieces_in_hand--;
    if (gc_range_size(found.last_hole) > 0 && !return_to_frontier(found.last_hole))
        add_hole(&found, found.last_hole);
    struct shard *shard = next_shard();
    pthread_mutex_lock(&shard->lock);
    gc_free_list_add_batch(&shard->holes, &found.holes);
    pthread_mutex_unlock(&shard->lock);
    cms_old.used += found.splinters;
    sweep.splinters += found.splinters;
    sweep.floating += found.floating;
    return true;
}

// With the lock. Returns false if the sweep will find no more holes.
static bool sweep_or_wait(unsigned *tries) {
    if (sweep_step())
        return true;
    if (pieces_in_hand == 0)
        return false;
    pthread_mutex_unlock(&lock);
    gc_back_off(tries);
    pthread_mutex_lock(&lock);
    return true;
}

// ---- Allocating

// Rounds a size up to the start of a size class. Every hole in that class is then large enough, so
// the free list need not search.
static size_t sure_fit(size_t size) {
    return gc_round_up(size, gc_max((size_t)1 << (61 - __builtin_clzll(size)), GC_ALIGNMENT));
}

// With the shard's lock.
static struct gc_range take_ample_hole(struct gc_free_list *holes, size_t size, size_t wanted) {
    struct gc_range room = {0};
    if (wanted >= LARGE_HOLE)
        room = gc_free_list_take(holes, sure_fit(gc_max(size, LARGE_HOLE)), wanted);
    return room.start
               ? room
               : gc_free_list_take(holes, sure_fit(gc_clamp(FAIR_HOLE, size, wanted)), wanted);
}

// With the lock. The thread makes the shard where it finds room its own.
static struct gc_range search_shards(struct gc_range (*take)(struct gc_free_list *holes,
                                                             size_t size, size_t wanted),
                                     size_t size, size_t wanted) {
    struct gc_range room = {0};
    for (size_t i = 0; i < shard_count && !room.start; i++) {
        own_shard = next_shard();
        pthread_mutex_lock(&own_shard->lock);
        room = take(&own_shard->holes, size, wanted);
        pthread_mutex_unlock(&own_shard->lock);
    }
    return room;
}

static struct gc_range find_room(size_t size, size_t wanted) {
    struct gc_range room = search_shards(take_ample_hole, size, wanted);
    if (!room.start)
        room = gc_space_take(&gc_old, size, wanted);
    return room.start ? room : search_shards(gc_free_list_take, size, wanted);
}

struct gc_range cms_take(size_t size, size_t wanted) {
    pthread_mutex_lock(&lock);
    struct gc_range room = find_room(size, wanted);
    for (unsigned tries = 0; !room.start && sweep_or_wait(&tries);)
        room = find_room(size, wanted);
    cms_old.used += gc_range_size(room);
    black_bytes += gc_snapshot_is_marking ? gc_range_size(room) : 0;
    pthread_mutex_unlock(&lock);
    if (gc_snapshot_is_marking)
        gc_marks_set(room);
    return room;
}

// ---- Promoting

static struct gc_range take_for_promotion(size_t size, size_t wanted) {
    struct shard *shard = own_shard;
    pthread_mutex_lock(&shard->lock);
    struct gc_range room = take_ample_hole(&shard->holes, size, wanted);
    if (!room.start && gc_space_free(&gc_old) < size)
        room = gc_free_list_take(&shard->holes, size, wanted);
    shard->promoted_bytes += (ptrdiff_t)gc_range_size(room);
    pthread_mutex_unlock(&shard->lock);
    if (!room.start)
        return cms_take(size, wanted);
    if (gc_snapshot_is_marking)
        gc_marks_set(room);
    return room;
}

// Unlike gc_marks_clear, it lets other workers mark the neighbours meanwhile.
static void unmark(struct gc_range range) {
    size_t first = gc_ref_at(range.start), end = gc_ref_at(range.end);
    for (size_t i = first / 64; i * 64 < end; i++)
        replace_bits(&gc_marks[i], bits_within(i, first, end), 0);
}

static void give_back(struct gc_range unused) {
    if (gc_range_size(unused) < MIN_HOLE)
        return;
    if (gc_snapshot_is_marking)
        unmark(unused);
    bool is_returned = false;
    if (unused.end == gc_space_used(&gc_old).end) {
        pthread_mutex_lock(&lock);
        is_returned = return_to_frontier(unused);
        pthread_mutex_unlock(&lock);
    }
    struct shard *shard = own_shard;
    pthread_mutex_lock(&shard->lock);
    shard->promoted_bytes -= (ptrdiff_t)gc_range_size(unused);
    if (!is_returned)
        gc_free_list_add(&shard->holes, unused);
    pthread_mutex_unlock(&shard->lock);
}

struct gc_destination cms_promotion(void) {
    return (struct gc_destination){.take = take_for_promotion, .give_back = give_back};
}

void cms_end_promotion(void) {
    EACH_SHARD(shard) {
        cms_old.used += shard->promoted_bytes;
        black_bytes += gc_snapshot_is_marking ? shard->promoted_bytes : 0;
        shard->promoted_bytes = 0;
    }
}

// ---- A sweep from start to end

static void empty_shards(void) {
    EACH_SHARD(shard)
        shard->holes = (struct gc_free_list){0};
}

// The holes that there are have no marks, so the sweep finds them again, and joins them up.
void cms_begin_sweep(void) {
    GC_ASSERT(!gc_snapshot_is_marking && gc_range_size(unswept) == 0,
              "a sweep follows the end of marking, and of the sweep before");
    unswept = gc_space_used(&gc_old);
    size_t kept = gc_snapshot_live_bytes(unswept) + black_bytes;
    gc_count("allocated_black_bytes", black_bytes);
    sweep = (struct sweep){.freed = cms_old.used - kept};
    empty_shards();
    cms_old.used = kept;
    black_bytes = 0;
}

bool cms_sweep(struct gc_worker *worker) {
    (void)worker;
    pthread_mutex_lock(&lock);
    bool more = sweep_step();
    pthread_mutex_unlock(&lock);
    return more;
}

bool cms_report_sweep(void) {
    pthread_mutex_lock(&lock);
    // A mutator may still be sweeping the last piece.
    for (unsigned tries = 0; sweep_or_wait(&tries);)
        continue;
    sweep.free = sweep.largest = gc_space_free(&gc_old);
    EACH_SHARD(shard) {
        sweep.free += shard->holes.bytes;
        sweep.largest = gc_max(sweep.largest, gc_free_list_largest(&shard->holes));
    }
    sweep.freed = gc_less(sweep.freed, sweep.splinters);
    sweep.is_news = true;
    pthread_mutex_unlock(&lock);
    gc_note("Swept %zuK; the floating garbage of the previous cycle was at most %zuK",
            sweep.freed >> 10, sweep.floating >> 10);
    gc_note("Fragmentation: %zuK free, largest chunk %zuK, %zuK in holes too small to use",
            sweep.free >> 10, sweep.largest >> 10, sweep.splinters >> 10);
    return false;
}

void cms_count_sweep(void) {
    if (!sweep.is_news)
        return;
    sweep.is_news = false;
    gc_count("swept_bytes", sweep.freed);
    gc_count("floating_garbage_bound_bytes", sweep.floating);
    gc_count("largest_free_bytes", sweep.largest);
    gc_count("fragmented_bytes", sweep.free - sweep.largest + sweep.splinters);
}

void cms_forget_holes(void) {
    GC_ASSERT(gc_world_is_stopped());
    struct gc_range used = gc_space_used(&gc_old);
    gc_marks_clear(used);
    // With no marks left, this erases the previous ones.
    retire_marks(used);
    empty_shards();
    unswept = (struct gc_range){0};
    black_bytes = 0;
    sweep.is_news = false;
}

void cms_space_compacted(void) {
    GC_ASSERT(gc_world_is_stopped());
    cms_old.used = gc_old.used;
}

// ---- Looking inside, with the world stopped

bool cms_holds(gc_ref object) {
    char *address = gc_address(object);
    if (gc_range_has(unswept, address))
        return gc_is_marked(object);
    return gc_range_has(gc_space_used(&gc_old), address) ||
           gc_range_has(gc_space_used(&gc_young.eden), address) ||
           gc_range_has(gc_space_used(gc_young.from), address);
}

static void count_hole(struct gc_range hole, void *free_by_grain) {
    for (char *at = hole.start, *next; at < hole.end; at = next) {
        size_t grain = (size_t)(at - gc_old.start) / GC_GRAIN;
        next = gc_old.start + gc_min((grain + 1) * GC_GRAIN, hole.end - gc_old.start);
        ((uint64_t *)free_by_grain)[grain] += next - at;
    }
}

void cms_survey(gc_survey_visitor *visit, void *context) {
    struct gc_stack free_by_grain = {0};
    for (size_t offset = 0; offset < gc_old.capacity; offset += GC_GRAIN)
        gc_stack_push(&free_by_grain, 0);
    EACH_SHARD(shard)
        gc_free_list_visit(&shard->holes, count_hole, free_by_grain.base);
    for (struct gc_range rest = unswept; rest.start < rest.end;)
        count_hole(gc_take_unmarked_run(&rest), free_by_grain.base);
    count_hole((struct gc_range){gc_space_used(&gc_old).end, gc_old.start + gc_old.capacity},
               free_by_grain.base);
    for (size_t grain = 0; grain < gc_stack_size(&free_by_grain); grain++) {
        char *start = gc_old.start + grain * GC_GRAIN;
        visit(&cms_old, (struct gc_range){start, start + GC_GRAIN},
              GC_GRAIN - free_by_grain.base[grain], context);
    }
    gc_stack_free(&free_by_grain);
    gc_space_survey(&gc_young.eden, visit, context);
    gc_space_survey(gc_young.from, visit, context);
    gc_space_survey(gc_young.to, visit, context);
}
