// The marker. An object is marked when it is scanned, not when it is found, so that it is touched
// once; and it waits in a batch first, while its memory is fetched (Garner, Blackburn and
// Frampton, "Effective Prefetch for Mark-Sweep Garbage Collection", ISMM 2007).
#include <gclab/collector.h>

#include "batches.h"
#include "bitmap.h"

static _Atomic size_t marked_bytes;
static uint32_t header_bits;

// Returns the bits that the word had.
GC_INLINE uint64_t set_bits(uint64_t *word, uint64_t bits, bool alone) {
    uint64_t before = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (alone)
        *word = before | bits;
    else
        while (!__atomic_compare_exchange_n(word, &before, before | bits, true, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED))
            continue;
    return before;
}

// For an object that goes on past the bitmap's word in which it starts.
GC_INLINE void mark_rest(uint64_t *marks, size_t first, size_t end, bool alone) {
    size_t index = first / 64 + 1;
    for (; index < end / 64; index++)
        __atomic_store_n(&marks[index], ~0ULL, __ATOMIC_RELAXED);
    set_bits(&marks[index], ~(~0ULL << end % 64), alone);
    for (size_t grain = first / GRAIN_WORDS + 1; grain * GRAIN_WORDS < end; grain++)
        marks_overhang[grain] = end;
}

// Returns false if the object was marked already.
GC_INLINE bool mark(uint64_t *marks, gc_ref object, size_t words, bool alone) {
    bool spills = object % 64 + words > 64;
    uint64_t bits = ~0ULL >> (spills ? 0 : 64 - words) << object % 64;
    if (set_bits(&marks[object / 64], bits, alone) & bits)
        return false;
    if (GC_UNLIKELY(spills))
        mark_rest(marks, object, object + words, alone);
    return true;
}

bool gc_mark_object(gc_ref object, bool alone) {
    return !gc_is_marked(object) &&
           mark(gc_marks, object, gc_object_size(object) / GC_ALIGNMENT, alone);
}

// Copies of globals, which the C compiler can keep in registers for the whole loop.
struct loop {
    uint64_t *marks;
    const struct sieve *not_null;
    size_t bytes;
    uint32_t header_bits;
    bool alone;
};

GC_INLINE bool is_unmarked(struct batch_item item, void *context) {
    const uint64_t *word = &((const struct loop *)context)->marks[item.object / 64];
    return !(__atomic_load_n(word, __ATOMIC_RELAXED) >> item.object % 64 & 1);
}

// The marker's step: marks an object and pushes its fields. Returns the stack's new top.
GC_INLINE uint64_t *mark_item(struct batch_item item, uint64_t *top, bool narrow, void *context) {
    struct loop *loop = context;
    // This only tells the C compiler that the reference needs no widening.
    if (item.object > UINT32_MAX)
        __builtin_unreachable();
    const struct gc_type_info *info = gc_info_of(item.object);
    size_t size = batch_object_size(item.object, info);
    if (GC_UNLIKELY(!mark(loop->marks, item.object, size / GC_ALIGNMENT, loop->alone)))
        return top;
    loop->bytes += size;
    if (loop->header_bits & ~gc_type_word(item.object))
        gc_set_type_word(item.object, gc_type_word(item.object) | loop->header_bits);
    return batch_push_fields(top, item.object, item.object, info, loop->not_null, narrow);
}

GC_INLINE void drain_with(struct gc_worker *worker, bool alone) {
    struct sieve not_null = batch_sieve((struct gc_bounds){1, UINT32_MAX});
    struct loop loop = {gc_marks, &not_null, .header_bits = header_bits, .alone = alone};
    batch_drain(worker, &not_null, is_unmarked, mark_item, &loop);
    atomic_fetch_add_explicit(&marked_bytes, loop.bytes, memory_order_relaxed);
}

GC_TUNED static void drain_alone(struct gc_worker *worker) {
    drain_with(worker, true);
}

GC_TUNED static void drain_together(struct gc_worker *worker) {
    drain_with(worker, false);
}

static void drain(struct gc_worker *worker) {
    if (worker->alone)
        drain_alone(worker);
    else
        drain_together(worker);
}

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    if (!gc_is_marked(object))
        gc_stack_push(&worker->tasks, gc_span(gc_slot_at(object, 0), THE_OBJECT));
    return object;
}

static gc_ref survivor(gc_ref object) {
    return gc_is_marked(object) ? object : GC_NULL;
}

size_t gc_mark(const struct gc_marking *marking) {
    marked_bytes = 0;
    header_bits = marking->watch ? GC_WATCHED_BIT : 0;
    if (!marking->partial)
        memset(marks_overhang, 0, (uintptr_t)gc_heap.end / GC_GRAIN * sizeof *marks_overhang);
    gc_trace(&(struct gc_tracer){.reach = reach,
                                 .survivor = survivor,
                                 .more_roots = marking->more_roots,
                                 .drain = drain,
                                 .partial = marking->partial,
                                 .clear_soft = marking->clear_soft,
                                 .workers = marking->workers,
                                 .phase = "Mark"});
    return marked_bytes;
}
