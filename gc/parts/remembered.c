// `dirty` is a slot bitmap, and `summary` has a bit for each of its groups that has a dirty slot. A
// region's set is a list of slots, in which one may be twice or be out of date.
#include <gclab/collector.h>
#include <gclab/slot_bitmap.h>
#include <gclab/verify.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>

enum {
    SUMMARY_SHIFT = GC_SLOT_GROUP_SHIFT + 6,
    // Workers claim this many words of the summary at once, and this many slots from sets.
    STRIPE = 32,
    BATCH = 256,
};

// A region's `life` changes each time that it is freed, and a set's entry records the life of the
// region that its slot lies in. So entries from a freed region are known to be out of date when
// they are read, and nobody has to search the sets for them.
static struct region {
    struct gc_stack set;
    // While it is being evacuated: what the set held, and how many batches of that the workers have
    // claimed and finished. The set itself fills anew if objects have to stay in the region.
    struct gc_stack roots;
    size_t root_count;
    _Atomic size_t next_batch, finished_batches;
    size_t limit;
    uint32_t life;
    atomic_flag busy;
    bool is_complete;
} * regions;

_Atomic uint8_t *gc_regions;
unsigned gc_region_shift;

static _Atomic uint64_t *dirty, *summary;
// The dirty groups are counted in several cache lines, or all threads would queue for one. Only the
// sum means anything.
enum { TALLIES = 16 };
static struct { _Alignas(64) _Atomic size_t groups; } tallies[TALLIES];

// The roots of the evacuation that is under way: the dirty slots in `scanned`, and the sets of the
// condemned regions that `incoming` lists.
static struct gc_range scanned;
static struct gc_stack incoming;
static _Atomic size_t next_stripe;

static void check_sets(bool after_pause);
static void check_object(gc_ref object);

void gc_regions_start(size_t region_size) {
    gc_region_shift = __builtin_ctzll(region_size);
    gc_regions = gc_side_table_new(gc_region_shift, sizeof *gc_regions);
    regions = gc_side_table_new(gc_region_shift, sizeof *regions);
#ifdef __SANITIZE_ADDRESS__
    __lsan_register_root_region(regions,
                                ((uintptr_t)gc_heap.end >> gc_region_shift) * sizeof *regions);
#endif
    dirty = gc_side_table_new(GC_SLOT_GROUP_SHIFT, sizeof *dirty);
    summary = gc_side_table_new(SUMMARY_SHIFT, sizeof *summary);
    gc_check_add((struct gc_check){check_sets, check_object});
}

static size_t region_of(const void *address) {
    return (uintptr_t)address >> gc_region_shift;
}

// An entry of a set is a slot and a number that tags it, packed into one word.
enum { TAG_SHIFT = 33, TAG_BITS = 64 - TAG_SHIFT };

static uint64_t make_entry(const struct gc_slot *slot, uint64_t tag) {
    return tag << TAG_SHIFT | (uintptr_t)slot / sizeof *slot;
}

static struct gc_slot *slot_in(uint64_t entry) {
    return (struct gc_slot *)(entry % (1ULL << TAG_SHIFT) * sizeof(struct gc_slot));
}

static uint64_t tag_in(uint64_t entry) {
    return entry >> TAG_SHIFT;
}

void gc_regions_set(struct gc_range range, unsigned flags) {
    for (size_t i = region_of(range.start); i << gc_region_shift < (uintptr_t)range.end; i++)
        atomic_store_explicit(&gc_regions[i], flags, memory_order_relaxed);
}

// ---- Remembering

static void count_groups(size_t summary_index, ptrdiff_t change) {
    atomic_fetch_add_explicit(&tallies[summary_index % TALLIES].groups, change,
                              memory_order_relaxed);
}

static inline void set_dirty(size_t group, uint64_t bits) {
    if ((atomic_load_explicit(&dirty[group], memory_order_relaxed) & bits) == bits)
        return;
    if (atomic_fetch_or(&dirty[group], bits))
        return;
    atomic_fetch_or(&summary[group / 64], 1ULL << group % 64);
    count_groups(group / 64, 1);
}

static inline void dirty_slot(const struct gc_slot *slot) {
    set_dirty(gc_slot_group(slot), gc_slot_bit(slot));
}

// In a batch, so that the cache misses overlap.
static void dirty_slots(struct gc_mutator *mutator, char *const slots[], size_t count) {
    (void)mutator;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&dirty[gc_slot_group(slots[i])], 1);
    for (size_t i = 0; i < count; i++)
        dirty_slot((struct gc_slot *)slots[i]);
}

static void dirty_elements(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    (void)mutator;
    gc_remembered_dirty(first, count);
}

void gc_remembered_add_barrier(void) {
    gc_barrier_add((struct gc_barrier){
        .hook = GC_AFTER_STORE,
        .tests = {gc_if_header(GC_OBJECT, GC_WATCHED_BIT),
                  gc_if_byte(GC_VALUE, gc_regions, gc_region_shift, GC_REGION_REMEMBERED)},
        .action = GC_APPEND,
        .operand = GC_SLOT,
        .skips_null = true,
        .skips_new = true,
        .drain = dirty_slots,
        .copy = dirty_elements});
}

void gc_remember_traced(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    (void)worker;
    gc_remember(slot, value);
}

void gc_remembered_dirty(struct gc_slot *first, size_t count) {
    while (count > 0) {
        struct gc_slot_run run = gc_slot_run_at(first, count);
        set_dirty(run.group, run.bits);
        first += run.length;
        count -= run.length;
    }
}

static void add_to_set(size_t target, struct gc_slot *slot) {
    struct region *region = &regions[target];
    for (unsigned tries = 0;
         atomic_flag_test_and_set_explicit(&region->busy, memory_order_acquire);)
        gc_back_off(&tries);
    if (gc_stack_size(&region->set) < region->limit) {
        gc_stack_push(&region->set, make_entry(slot, regions[region_of(slot)].life));
    } else {
        atomic_fetch_and(&gc_regions[target], ~GC_REGION_TRACKED);
        gc_stack_free(&region->set);
        region->limit = 0;
    }
    atomic_flag_clear_explicit(&region->busy, memory_order_release);
}

void gc_remembered_add(struct gc_slot *slot, gc_ref value) {
    if (gc_region_flags(gc_address(value)) & GC_REGION_YOUNG)
        dirty_slot(slot);
    else if (region_of(gc_address(value)) != region_of(slot))
        add_to_set(region_of(gc_address(value)), slot);
}

void gc_remembered_track(const void *region, size_t limit) {
    regions[region_of(region)].limit = limit;
    regions[region_of(region)].is_complete = false;
    gc_regions[region_of(region)] = GC_REGION_TRACKED;
}

void gc_remembered_declare_complete(const void *region) {
    regions[region_of(region)].is_complete = true;
}

size_t gc_remembered_dirty_groups(void) {
    size_t sum = 0;
    for (size_t i = 0; i < TALLIES; i++)
        sum += atomic_load_explicit(&tallies[i].groups, memory_order_relaxed);
    return sum;
}

size_t gc_remembered_set_size(const void *region) {
    return gc_stack_size(&regions[region_of(region)].set);
}

// ---- Forgetting

static size_t first_summary(struct gc_range range) {
    return (uintptr_t)range.start >> SUMMARY_SHIFT;
}

static size_t end_summary(struct gc_range range) {
    return ((uintptr_t)range.end + (1 << SUMMARY_SHIFT) - 1) >> SUMMARY_SHIFT;
}

// Of a group's dirty slots, those in marked objects. Two slots make a word, so a group has 32
// marks.
static uint64_t marked_slots(size_t group, uint64_t slots) {
    uint32_t marks = gc_marks[group / 2] >> group % 2 * 32;
    if (marks == 0 || marks == UINT32_MAX)
        return marks ? slots : 0;
    for (uint64_t rest = slots; rest; rest &= rest - 1)
        if (!(marks >> __builtin_ctzll(rest) / 2 & 1))
            slots ^= rest & -rest;
    return slots;
}

static void clean(struct gc_range range, bool keep_marked) {
    size_t cleaned = 0;
    for (size_t i = first_summary(range); i < end_summary(range); i++) {
        for (uint64_t groups = summary[i], left = groups; groups; groups &= groups - 1) {
            size_t group = i * 64 + __builtin_ctzll(groups);
            uint64_t kept = keep_marked ? marked_slots(group, dirty[group]) : 0;
            atomic_store_explicit(&dirty[group], kept, memory_order_relaxed);
            if (kept)
                continue;
            left &= ~(1ULL << group % 64);
            atomic_store_explicit(&summary[i], left, memory_order_relaxed);
            cleaned++;
        }
    }
    count_groups(first_summary(range), -(ptrdiff_t)cleaned);
}

void gc_remembered_forget_unmarked(struct gc_range range) {
    GC_ASSERT(gc_world_is_stopped());
    clean(range, true);
}

void gc_remembered_forget_slots(struct gc_range range) {
    clean(range, false);
    for (size_t i = region_of(range.start); i << gc_region_shift < (uintptr_t)range.end; i++)
        regions[i].life = (regions[i].life + 1) % (1U << TAG_BITS);
}

void gc_remembered_forget(struct gc_range range) {
    gc_remembered_forget_slots(range);
    gc_regions_set(range, 0);
    for (size_t i = region_of(range.start); i << gc_region_shift < (uintptr_t)range.end; i++)
        if (regions[i].set.base)
            gc_stack_free(&regions[i].set);
}

// ---- Scanning

void gc_remembered_prepare(struct gc_range old) {
    GC_ASSERT(gc_world_is_stopped());
    gc_count("dirty_groups", gc_remembered_dirty_groups());
    scanned = old;
    incoming.top = incoming.base;
    next_stripe = 0;
}

void gc_remembered_prepare_region(const void *region) {
    struct region *condemned = &regions[region_of(region)];
    gc_count("remembered_slots", gc_stack_size(&condemned->set));
    if (gc_stack_size(&condemned->set) == 0)
        return;
    condemned->roots = condemned->set;
    condemned->set = (struct gc_stack){0};
    condemned->next_batch = 0;
    condemned->finished_batches = 0;
    condemned->root_count = gc_stack_size(&condemned->roots);
    gc_stack_push(&incoming, region_of(region));
}

static void push_root(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    __builtin_prefetch(gc_address(value), 1);
    gc_task_push(&worker->tasks, gc_slot_task(slot));
}

// The slots have been prefetched.
static void scan_dirty_slots(struct gc_worker *worker, struct gc_slot *const *slots, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gc_ref value = gc_slot_get(slots[i]);
        if (gc_region_flags(gc_address(value)) & GC_REGION_CONDEMNED)
            push_root(worker, slots[i], value);
        else
            gc_remember(slots[i], value);
    }
    gc_trace_drain(worker);
}

// A word is emptied by an exchange, as other workers may be dirtying slots that they promote.
static void scan_stripe(struct gc_worker *worker, size_t first, size_t end) {
    struct gc_slot *slots[BATCH + GC_SLOT_GROUP_SIZE];
    size_t count = 0, cleaned = 0;
    for (size_t i = first; i < end; i++) {
        if (!atomic_load_explicit(&summary[i], memory_order_relaxed))
            continue;
        for (uint64_t groups = atomic_exchange(&summary[i], 0); groups; groups &= groups - 1) {
            size_t group = i * 64 + __builtin_ctzll(groups);
            for (uint64_t bits = atomic_exchange(&dirty[group], 0); bits; bits &= bits - 1) {
                slots[count] = gc_slot_lowest(group, bits);
                __builtin_prefetch(slots[count++], 1);
            }
            cleaned++;
            if (count >= BATCH) {
                scan_dirty_slots(worker, slots, count);
                count = 0;
            }
        }
    }
    if (cleaned == 0)
        return;
    scan_dirty_slots(worker, slots, count);
    count_groups(first / STRIPE, -(ptrdiff_t)cleaned);
}

// A slot that no longer points into its set's region is skipped. It may be in a dead object, whose
// references lead nowhere.
static void scan_batch(struct gc_worker *worker, size_t region, const uint64_t *first,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(slot_in(first[i]), 1);
    for (size_t i = 0; i < count; i++) {
        struct gc_slot *slot = slot_in(first[i]);
        if (tag_in(first[i]) != regions[region_of(slot)].life)
            continue;
        gc_ref value = gc_slot_get(slot);
        if (region_of(gc_address(value)) == region)
            push_root(worker, slot, value);
    }
    gc_trace_drain(worker);
}

static void scan_set(struct gc_worker *worker, size_t index) {
    struct region *region = &regions[index];
    size_t count = region->root_count, batches = (count + BATCH - 1) / BATCH;
    for (size_t batch; gc_claim(&region->next_batch, batches, &batch);) {
        scan_batch(worker, index, region->roots.base + batch * BATCH,
                   gc_min(BATCH, count - batch * BATCH));
        if (atomic_fetch_add(&region->finished_batches, 1) + 1 == batches)
            gc_stack_free(&region->roots);
    }
}

void gc_remembered_scan(struct gc_worker *worker) {
    size_t first = first_summary(scanned), end = end_summary(scanned), piece;
    while (gc_claim(&next_stripe, (end - first + STRIPE - 1) / STRIPE, &piece))
        scan_stripe(worker, first + piece * STRIPE, gc_min(first + (piece + 1) * STRIPE, end));
    // Each worker begins at another set, so that they seldom claim from the same counter.
    for (size_t i = 0, count = gc_stack_size(&incoming); i < count; i++)
        scan_set(worker, incoming.base[(worker->index + i) % count]);
}

// ---- Checking

static int compare_entries(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// It sorts the sets, whose order means nothing, for check_slot.
static void check_sets(bool after_pause) {
    (void)after_pause;
    size_t groups = 0;
    for (size_t i = first_summary(gc_heap); i < end_summary(gc_heap); i++) {
        for (uint64_t rest = summary[i]; rest; rest &= rest - 1, groups++)
            GC_VERIFY(dirty[i * 64 + __builtin_ctzll(rest)], "the summary names only dirty groups",
                      "not from %p on", (void *)(i << SUMMARY_SHIFT));
    }
    GC_VERIFY(groups == gc_remembered_dirty_groups(), "the dirty groups are counted", "%zu, of %zu",
              gc_remembered_dirty_groups(), groups);
    for (size_t i = region_of(gc_heap.start); i <= region_of(gc_heap.end - 1); i++) {
        struct gc_stack *set = &regions[i].set;
        if (gc_stack_size(set) == 0)
            continue;
        GC_VERIFY(gc_regions[i] & GC_REGION_TRACKED, "only a tracked region has a remembered set",
                  "the one at %p has %zu slots", (void *)(i << gc_region_shift),
                  gc_stack_size(set));
        qsort(set->base, gc_stack_size(set), sizeof *set->base, compare_entries);
    }
}

static bool is_dirty(const struct gc_slot *slot) {
    size_t group = gc_slot_group(slot);
    return (summary[group / 64] >> group % 64 & 1) && gc_slot_bitmap_has(dirty, slot);
}

static bool is_in_set(const struct gc_slot *slot, const struct gc_stack *set) {
    uint64_t entry = make_entry(slot, regions[region_of(slot)].life);
    return set->base &&
           bsearch(&entry, set->base, gc_stack_size(set), sizeof entry, compare_entries);
}

static void check_slot(struct gc_slot *slot, void *object) {
    char *value = gc_address(gc_slot_get(slot));
    const struct region *target = &regions[region_of(value)];
    if (gc_region_flags(value) & GC_REGION_YOUNG)
        GC_VERIFY(is_dirty(slot), "an old slot that leads to a young object is remembered",
                  "slot %p of object %p leads to %p; a write barrier may have missed it",
                  (void *)slot, object, value);
    else if (gc_region_flags(value) & GC_REGION_TRACKED && target->is_complete)
        GC_VERIFY(region_of(slot) == region_of(value) || is_dirty(slot) ||
                      is_in_set(slot, &target->set),
                  "an old slot that leads into a tracked region is remembered",
                  "slot %p of object %p leads to %p", (void *)slot, object, value);
}

static void check_object(gc_ref object) {
    if (!(gc_region_flags(gc_address(object)) & GC_REGION_YOUNG))
        gc_for_each_slot(object, check_slot, gc_address(object));
}
