// The lowest free region is always taken first, so that the top of the heap stays untouched, or at
// least free for humongous objects.
#include "regions.h"

#include <gclab/verify.h>
#include <pthread.h>
#include <string.h>

// As in HotSpot, unless the heap is so small that there would be few regions. The upper limit
// bounds the object that a barrier may have to copy.
enum { USUAL_REGIONS = 2048, FEW_REGIONS = 256, SMALL_REGION = 256 << 10, LARGE_REGION = 2 << 20 };

// A region's state. One that is uncommitted is free, and has no pages.
enum { TAKEN, FREE, UNCOMMITTED };

struct shen_region *shen_regions;
size_t shen_region_count, shen_region_size;
unsigned shen_region_shift;
_Atomic uint8_t *shen_flags;
bool shen_is_generational;

static struct gc_space young_space = {.name = "young", .role = GC_SPACE_EDEN};
static struct gc_space old_space = {.name = "old", .role = GC_SPACE_OLD};

// Guards the free set, the allocators' regions and their tops. It is never held for long.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static uint8_t *states;
static struct shen_region *current[SHEN_ALLOCATORS];
// No region below this one is free.
static size_t lowest_free;
static _Atomic size_t taken_young, taken_old, free_bytes, reserve, capacity;

// These change only in pauses.
static uint64_t snapshot_count;
static unsigned snapshot_generations;
static bool marks_in_advance;

// ---- Looking

static size_t regions_for(size_t size) {
    return gc_max((size + shen_region_size - 1) >> shen_region_shift, 1);
}

static struct gc_range used_part(const struct shen_region *region) {
    return (struct gc_range){region->start, region->top};
}

struct gc_range shen_extent(const struct shen_region *region) {
    size_t count = regions_for(gc_range_size(used_part(region)));
    return (struct gc_range){region->start, region->start + count * shen_region_size};
}

static struct gc_space *space_of(const struct shen_region *region) {
    return shen_is(region, SHEN_OLD) ? &old_space : &young_space;
}

size_t shen_taken_bytes(unsigned generations) {
    return (generations & SHEN_YOUNG ? taken_young : 0) + (generations & SHEN_OLD ? taken_old : 0);
}

size_t shen_free_bytes(void) {
    return free_bytes;
}

size_t shen_available_bytes(void) {
    size_t bytes = free_bytes;
    return gc_less(bytes, reserve);
}

size_t shen_capacity(void) {
    return capacity;
}

bool shen_is_in_snapshot(const struct shen_region *region) {
    unsigned flags = *shen_flags_at(region->start);
    return flags & snapshot_generations && !(flags & SHEN_TAIL) && region->birth < snapshot_count;
}

bool shen_holds(gc_ref object) {
    return gc_address(object) < shen_region_at(gc_address(object))->top;
}

void shen_survey(gc_survey_visitor *visit, void *context) {
    SHEN_EACH_REGION(region) {
        struct gc_range used = used_part(region);
        if (used.start == used.end)
            continue;
        visit(space_of(region), used, gc_range_size(used), context);
        visit(space_of(region), (struct gc_range){used.end, shen_extent(region).end}, 0, context);
    }
}

// ---- Bookkeeping, with the lock or in a pause

static void publish_capacities(void) {
    capacity = gc_max(capacity, taken_young + taken_old);
    old_space.capacity = taken_old;
    young_space.capacity = capacity - taken_old;
}

// Adds the region to its generation's figures, or takes it away if the sign is negative.
static void account(const struct shen_region *region, int sign) {
    _Atomic size_t *taken = shen_is(region, SHEN_OLD) ? &taken_old : &taken_young;
    *taken += sign * gc_range_size(shen_extent(region));
    space_of(region)->used += sign * gc_range_size(used_part(region));
    publish_capacities();
}

static void set_flags(const struct shen_region *region, unsigned flags) {
    struct gc_range extent = shen_extent(region);
    for (char *at = extent.start; at < extent.end; at += shen_region_size)
        *shen_flags_at(at) = flags && at > extent.start ? flags | SHEN_TAIL : flags;
}

static void claim(struct shen_region *region, size_t size, unsigned flags) {
    GC_ASSERT(states[region - shen_regions] != TAKEN && !gc_is_marked(gc_ref_at(region->start)));
    size_t count = regions_for(size);
    memset(&states[region - shen_regions], TAKEN, count);
    free_bytes -= count * shen_region_size;
    region->top = region->start + size;
    region->birth = snapshot_count;
    set_flags(region, flags);
    account(region, +1);
    // Stores have dirtied the cards in the region's earlier life.
    if (flags & SHEN_OLD)
        gc_cards_clean(shen_extent(region));
}

static void add_to_free_set(const struct shen_region *first, size_t count, int state) {
    memset(&states[first - shen_regions], state, count);
    lowest_free = gc_min(lowest_free, first - shen_regions);
    free_bytes += count * shen_region_size;
}

static void release(struct shen_region *region) {
    add_to_free_set(region, regions_for(gc_range_size(used_part(region))), FREE);
    account(region, -1);
    set_flags(region, 0);
    region->top = region->start;
}

// ---- Allocating

// Returns null if there is no such run, or if it would eat into a reserve that is not for this use.
static struct shen_region *claim_free(enum shen_allocator allocator, size_t size, unsigned flags) {
    size_t count = regions_for(size);
    if (count * shen_region_size >
        (allocator == SHEN_NEW_OBJECTS ? shen_available_bytes() : shen_free_bytes()))
        return NULL;
    while (states[lowest_free] == TAKEN)
        lowest_free++;
    size_t first = lowest_free + gc_find_free_regions(states + lowest_free,
                                                      shen_region_count - lowest_free, FREE, count);
    if (first == shen_region_count)
        return NULL;
    claim(&shen_regions[first], size, flags);
    if (allocator != SHEN_NEW_OBJECTS)
        reserve = gc_less(reserve, shen_region_size);
    return &shen_regions[first];
}

static size_t room_in(const struct shen_region *region) {
    return region ? shen_region_size - gc_range_size(used_part(region)) : 0;
}

static struct gc_range take_regular(enum shen_allocator allocator, size_t size, size_t wanted) {
    static const uint8_t flags[] = {[SHEN_NEW_OBJECTS] = SHEN_YOUNG,
                                    [SHEN_YOUNG_COPIES] = SHEN_YOUNG | SHEN_SURVIVOR,
                                    [SHEN_OLD_COPIES] = SHEN_OLD};
    struct shen_region *region = current[allocator];
    if (room_in(region) < size)
        region = claim_free(allocator, 0, flags[allocator]);
    if (!region)
        return (struct gc_range){0};
    current[allocator] = region;
    if (allocator == SHEN_OLD_COPIES)
        *shen_flags_at(region->start) |= SHEN_PROMOTED;
    // A larger buffer could be given a humongous object.
    size_t most = gc_min(room_in(region), shen_region_size / 2);
    struct gc_range room = {region->top, region->top + gc_min(wanted, most)};
    atomic_store_explicit(&region->top, room.end, memory_order_relaxed);
    space_of(region)->used += gc_range_size(room);
    return room;
}

static struct gc_range take_humongous(size_t size) {
    struct shen_region *region = claim_free(SHEN_NEW_OBJECTS, size, SHEN_YOUNG | SHEN_HUMONGOUS);
    return region ? used_part(region) : (struct gc_range){0};
}

struct gc_range shen_take(enum shen_allocator allocator, size_t size, size_t wanted) {
    bool is_humongous = gc_is_humongous(size, shen_region_size);
    GC_ASSERT(!is_humongous || allocator == SHEN_NEW_OBJECTS, "humongous objects are not copied");
    pthread_mutex_lock(&lock);
    struct gc_range room =
        is_humongous ? take_humongous(size) : take_regular(allocator, size, wanted);
    pthread_mutex_unlock(&lock);
    if (marks_in_advance || allocator != SHEN_NEW_OBJECTS)
        gc_marks_set(room);
    return room;
}

bool shen_has_room_for(size_t size) {
    GC_ASSERT(gc_world_is_stopped());
    size_t count = regions_for(size);
    return count * shen_region_size <= shen_available_bytes() &&
           gc_find_free_regions(states, shen_region_count, FREE, count) < shen_region_count;
}

// Each pause retires all buffers, so this one is marked if, and only if, a new one would be.
void shen_give_back(struct gc_range unused) {
    struct shen_region *region = shen_region_at(unused.start);
    pthread_mutex_lock(&lock);
    if (region->top == unused.end && !marks_in_advance) {
        region->top = unused.start;
        young_space.used -= gc_range_size(unused);
    } else {
        gc_fill(unused);
    }
    pthread_mutex_unlock(&lock);
}

void shen_set_reserve(size_t bytes) {
    pthread_mutex_lock(&lock);
    reserve = gc_round_up(bytes, shen_region_size);
    pthread_mutex_unlock(&lock);
}

// ---- The cycle's changes

void shen_begin_snapshot(unsigned generations) {
    GC_ASSERT(gc_world_is_stopped());
    current[SHEN_NEW_OBJECTS] = current[SHEN_YOUNG_COPIES] = NULL;
    if (generations & SHEN_OLD)
        current[SHEN_OLD_COPIES] = NULL;
    snapshot_count++;
    snapshot_generations = generations;
    marks_in_advance = true;
}

void shen_end_marking_in_advance(void) {
    GC_ASSERT(gc_world_is_stopped());
    marks_in_advance = false;
}

void shen_free(struct shen_region *region) {
    GC_ASSERT(shen_is_in_snapshot(region), "nobody is allocating in a region that is freed");
    if (region->live_bytes > 0)
        gc_marks_clear(shen_extent(region));
    gc_poison(shen_extent(region));
    pthread_mutex_lock(&lock);
    release(region);
    pthread_mutex_unlock(&lock);
}

void shen_promote(struct shen_region *region) {
    GC_ASSERT(shen_is_generational && shen_is(region, SHEN_YOUNG) && shen_is_in_snapshot(region));
    pthread_mutex_lock(&lock);
    account(region, -1);
    set_flags(region, SHEN_OLD | SHEN_PROMOTED | (*shen_flags_at(region->start) & SHEN_HUMONGOUS));
    account(region, +1);
    pthread_mutex_unlock(&lock);
}

void shen_set_capacity(size_t bytes) {
    pthread_mutex_lock(&lock);
    capacity = gc_round_up(bytes, shen_region_size);
    publish_capacities();
    pthread_mutex_unlock(&lock);
}

// The system takes too long for the lock to be held, so the region leaves the free set meanwhile.
bool shen_uncommit(struct shen_region *region, struct gc_worker *worker) {
    (void)worker;
    if (region->start < gc_heap.start + capacity)
        return false;
    pthread_mutex_lock(&lock);
    bool is_committed = states[region - shen_regions] == FREE;
    if (is_committed) {
        states[region - shen_regions] = TAKEN;
        free_bytes -= shen_region_size;
    }
    pthread_mutex_unlock(&lock);
    if (!is_committed)
        return false;
    gc_heap_release(shen_extent(region));
    pthread_mutex_lock(&lock);
    add_to_free_set(region, 1, UNCOMMITTED);
    pthread_mutex_unlock(&lock);
    return false;
}

// ---- The full collection

static struct gc_range used_at(size_t index) {
    return used_part(&shen_regions[index]);
}

static void vacate(size_t index) {
    if (shen_is_in_snapshot(&shen_regions[index]))
        release(&shen_regions[index]);
}

static void occupy(struct gc_range used, bool is_humongous) {
    unsigned generation = shen_is_generational ? SHEN_OLD : SHEN_YOUNG;
    struct shen_region *region = shen_region_at(used.start);
    claim(region, gc_range_size(used), generation | (is_humongous ? SHEN_HUMONGOUS : 0));
    if (shen_is_generational)
        gc_marks_set(used);
}

void shen_compact(bool clear_soft) {
    GC_ASSERT(snapshot_generations == (SHEN_YOUNG | SHEN_OLD) && !marks_in_advance);
    gc_compact_regions(&(struct gc_region_compaction){shen_region_size, shen_region_count, used_at,
                                                      vacate, occupy,
                                                      shen_is_generational ? GC_REMEMBER_BY_CARDS
                                                                           : GC_REMEMBER_NOTHING},
                       clear_soft);
}

// ---- Checking

// `covered` is where the extent of the latest region that is not a tail ends.
static void check_region(const struct shen_region *region, const char *covered) {
    size_t index = region - shen_regions, used = gc_range_size(used_part(region));
    unsigned flags = *shen_flags_at(region->start), generation = flags & (SHEN_YOUNG | SHEN_OLD);
    GC_VERIFY(states[index] == TAKEN ? generation == SHEN_YOUNG || generation == SHEN_OLD
                                     : flags == 0 && used == 0 && index >= lowest_free,
              "a region is in one generation, or in the free set", "region %zu has flags %#x",
              index, flags);
    GC_VERIFY(!(flags & SHEN_TAIL) == (region->start >= covered),
              "the tails are the regions that a humongous object reaches into",
              "region %zu has flags %#x", index, flags);
    GC_VERIFY(flags & SHEN_HUMONGOUS ? !(flags & SHEN_CONDEMNED) : used <= shen_region_size,
              "only a humongous object crosses the end of a region, and it is never condemned",
              "region %zu has flags %#x and %zu bytes", index, flags, used);
    GC_VERIFY(states[index] != FREE || gc_marked_bytes(shen_extent(region)) == 0,
              "a free region has no marks", "region %zu has some", index);
}

static void check_regions(bool after_pause) {
    (void)after_pause;
    size_t taken = 0, used = 0;
    const char *covered = gc_heap.start;
    SHEN_EACH_REGION(region) {
        check_region(region, covered);
        if (!shen_is(region, SHEN_TAIL))
            covered = shen_extent(region).end;
        taken += shen_is(region, SHEN_YOUNG | SHEN_OLD) ? shen_region_size : 0;
        used += gc_range_size(used_part(region));
    }
    GC_VERIFY(taken == taken_young + taken_old && taken + free_bytes == gc_settings.max_heap &&
                  used == young_space.used + old_space.used,
              "the heap's sizes add up to those of its regions",
              "the regions hold %zu bytes and use %zu", taken, used);
}

// ---- Starting

bool shen_regions_start(struct gc_error *error) {
    size_t heap = gc_settings.max_heap;
    if (shen_region_size == 0)
        shen_region_size =
            gc_clamp(heap / USUAL_REGIONS, gc_min(heap / FEW_REGIONS, SMALL_REGION), LARGE_REGION);
    if (!gc_reserve_regions(&shen_region_size, "ShenandoahRegionSize", error))
        return false;
    shen_region_shift = __builtin_ctzll(shen_region_size);
    shen_region_count = gc_settings.max_heap >> shen_region_shift;
    size_t first = (uintptr_t)gc_heap.start >> shen_region_shift;
    shen_flags = gc_side_table_new(shen_region_shift, sizeof *shen_flags);
    shen_regions = gc_side_table_new(shen_region_shift, sizeof *shen_regions);
    shen_regions += first;
    states = gc_side_table_new(shen_region_shift, sizeof *states);
    states += first;
    SHEN_EACH_REGION(region)
        region->top = region->start = gc_heap.start + (region - shen_regions) * shen_region_size;
    add_to_free_set(shen_regions, shen_region_count, UNCOMMITTED);

    young_space.max = old_space.max = gc_settings.max_heap;
    if (!shen_is_generational) {
        young_space.name = "heap";
        young_space.role = GC_SPACE_OLD;
    }
    gc_space_register(&young_space);
    if (shen_is_generational)
        gc_space_register(&old_space);
    shen_set_capacity(gc_settings.initial_heap);
    gc_heap_commit((struct gc_range){gc_heap.start, gc_heap.start + capacity});
    gc_check_add((struct gc_check){.structure = check_regions});
    return true;
}
