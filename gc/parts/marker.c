// The marker. An object is marked when it is scanned, not when it is found, so that it is touched
// once; and it waits in a short queue first, while its memory is fetched (Garner, Blackburn and
// Frampton, "Effective Prefetch for Mark-Sweep Garbage Collection", ISMM 2007).
#include <gclab/collector.h>
#include <string.h>

#include "bitmap.h"

enum { QUEUE_SIZE = 16 };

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

// Pushes without a branch, which no processor could predict. The stack has room.
GC_INLINE uint64_t *push_unmarked(const uint64_t *marks, uint64_t *top,
                                  const struct gc_slot *slot) {
    gc_ref object = gc_slot_get(slot);
    *top = object;
    return top + (~__atomic_load_n(&marks[object / 64], __ATOMIC_RELAXED) >> object % 64 & 1);
}

GC_INLINE uint64_t *push_slots(const uint64_t *marks, uint64_t *top, const struct gc_slot *first,
                               size_t count) {
    while (count-- > 0)
        top = push_unmarked(marks, top, first + count);
    return top;
}

// The loop keeps the top of the stack in a register, and puts it back around calls.
#define WITH_STACK(call) (tasks->top = top, (call), top = tasks->top)

GC_INLINE void drain_with(struct gc_worker *worker, bool alone) {
    struct gc_stack *tasks = &worker->tasks;
    uint64_t *marks = gc_marks, *top = tasks->top;
    gc_ref queue[QUEUE_SIZE];
    size_t head = 0, tail = 0, bytes = 0;
    uint32_t bits = header_bits;
    for (;;) {
        if (GC_UNLIKELY(tasks->limit - top < GC_SPAN_SLOTS + 64))
            WITH_STACK(gc_stack_grow(tasks, GC_SPAN_SLOTS + 64));
        if (!alone && GC_UNLIKELY(atomic_load_explicit(&gc_workers_hungry, memory_order_relaxed)))
            WITH_STACK(gc_worker_offer(worker));
        if (top > tasks->base && tail - head < QUEUE_SIZE) {
            uint64_t task = *--top;
            if (GC_UNLIKELY(gc_task_is_span(task))) {
                size_t count;
                WITH_STACK(count = gc_split_span(tasks, task));
                top = push_slots(marks, top, gc_span_start(task), count);
                continue;
            }
            __builtin_prefetch(gc_address(task));
            queue[tail++ % QUEUE_SIZE] = task;
            if (tail - head < QUEUE_SIZE && top > tasks->base)
                continue;
        } else if (head == tail) {
            break;
        }

        gc_ref object = queue[head++ % QUEUE_SIZE];
        const struct gc_type_info *info = gc_info_of(object);
        size_t size = gc_size_with(info, object);
        if (!mark(marks, object, size / GC_ALIGNMENT, alone))
            continue;
        bytes += size;
        if (bits & ~gc_type_word(object))
            gc_set_type_word(object, gc_type_word(object) | bits);
        for (uint64_t map = info->ref_map; map; map &= map - 1)
            top = push_unmarked(marks, top, gc_slot_at(object, 0) + __builtin_ctzll(map));
        if (info->shape == GC_SHAPE_REF_ARRAY) {
            if (gc_array_length(object) <= GC_SPAN_SLOTS)
                top = push_slots(marks, top, gc_elements(object), gc_array_length(object));
            else
                WITH_STACK(gc_push_elements(tasks, object));
        }
        if (GC_UNLIKELY(info->special))
            WITH_STACK(gc_trace_special(worker, object));
    }
    tasks->top = top;
    atomic_fetch_add_explicit(&marked_bytes, bytes, memory_order_relaxed);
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
        gc_trace_push(worker, object);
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
