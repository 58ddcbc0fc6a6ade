#include "batches.h"

// An array's elements start at its fourth slot, so a map of 64 has room for this many.
enum { MAPPED_ELEMENTS = 60 };

four_tasks batch_indexes[1 << GROUP][2];

__attribute__((constructor)) static void tabulate(void) {
    for (unsigned set = 0; set < 1 << GROUP; set++)
        for (unsigned bits = set, count = 0; bits; bits &= bits - 1, count++)
            batch_indexes[set][count / 4][count % 4] = __builtin_ctz(bits);
}

GC_INLINE uint64_t *push_groups(uint64_t *top, uint64_t first, const struct gc_slot *values,
                                uint64_t map, struct gc_bounds bounds) {
    for (; map; map >>= GROUP, first += GROUP, values += GROUP)
        top = batch_push_group(top, first, values, map, bounds);
    return top;
}

GC_TUNED static uint64_t *push_any_fields(uint64_t *top, size_t object, size_t original,
                                          const struct gc_type_info *info,
                                          struct gc_bounds bounds) {
    uint32_t length = info->shape == GC_SHAPE_REF_ARRAY ? gc_array_length(original) : 0;
    uint64_t map = info->ref_map | (length <= MAPPED_ELEMENTS ? (8ULL << length) - 8 : 0);
    if (length > MAPPED_ELEMENTS || info->special)
        *top++ = gc_span(gc_slot_at(object, 0), THE_REST);
    return push_groups(top, object * WORD_SLOTS + HEADER_SLOTS,
                       gc_slot_at(original, GC_HEADER_SIZE), map >> HEADER_SLOTS, bounds);
}

uint64_t *batch_push_any_fields(uint64_t *top, size_t object, size_t original,
                                const struct gc_type_info *info, struct gc_bounds bounds) {
    return push_any_fields(top, object, original, info, bounds);
}

GC_TUNED static void expand_elements(struct gc_stack *tasks, uint64_t span,
                                     struct gc_bounds bounds) {
    struct gc_slot *slots = gc_span_start(span);
    size_t count = gc_split_span(tasks, span);
    gc_stack_grow(tasks, GC_SPAN_SLOTS + GROUP);
    for (size_t i = 0; i < count; i += 64)
        tasks->top = push_groups(tasks->top, gc_span(slots + i, 0), slots + i,
                                 ~0ULL >> (64 - gc_min(count - i, 64)), bounds);
}

void batch_expand(struct gc_worker *worker, uint64_t span, struct gc_bounds bounds) {
    if (span >> GC_SPAN_SHIFT != THE_REST) {
        expand_elements(&worker->tasks, span, bounds);
        return;
    }
    gc_ref object = gc_ref_at(gc_span_start(span));
    const struct gc_type_info *info = gc_info_of(object);
    if (info->shape == GC_SHAPE_REF_ARRAY && gc_array_length(object) > MAPPED_ELEMENTS)
        gc_push_elements(&worker->tasks, object);
    if (info->special)
        gc_trace_special(worker, object);
}
