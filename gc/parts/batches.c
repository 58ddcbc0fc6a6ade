#include "batches.h"

four_tasks batch_indexes[1 << GROUP][2];

__attribute__((constructor)) static void tabulate(void) {
    for (unsigned set = 0; set < 1 << GROUP; set++)
        for (unsigned bits = set, count = 0; bits; bits &= bits - 1, count++)
            batch_indexes[set][count / 4][count % 4] = __builtin_ctz(bits);
}

GC_TUNED static uint64_t *push_any_fields(uint64_t *top, size_t object, size_t original,
                                          const struct gc_type_info *info,
                                          const struct sieve *sieve) {
    bool is_array = info->shape == GC_SHAPE_REF_ARRAY;
    bool is_long = is_array && gc_array_length(original) > MAPPED_ELEMENTS;
    if (is_long || info->special)
        *top++ = gc_span(gc_slot_at(object, 0), THE_REST);
    uint64_t map = is_array && !is_long ? batch_elements_map(original) : info->ref_map;
    return batch_push_groups(top, object, original, map, sieve);
}

uint64_t *batch_push_any_fields(uint64_t *top, size_t object, size_t original,
                                const struct gc_type_info *info, const struct sieve *sieve) {
    return push_any_fields(top, object, original, info, sieve);
}

GC_TUNED static void expand_elements(struct gc_stack *tasks, uint64_t span,
                                     const struct sieve *sieve) {
    struct gc_slot *slots = gc_span_start(span);
    size_t count = gc_split_span(tasks, span);
    gc_stack_grow(tasks, GC_SPAN_SLOTS + GROUP);
    for (size_t i = 0; i < count; i += GROUP)
        tasks->top = batch_push_group(tasks->top, gc_span(slots + i, 0), slots + i,
                                      (1U << gc_min(count - i, GROUP)) - 1, sieve);
}

void batch_expand(struct gc_worker *worker, uint64_t span, const struct sieve *sieve) {
    if (span >> GC_SPAN_SHIFT != THE_REST) {
        expand_elements(&worker->tasks, span, sieve);
        return;
    }
    gc_ref object = gc_ref_at(gc_span_start(span));
    const struct gc_type_info *info = gc_info_of(object);
    if (info->shape == GC_SHAPE_REF_ARRAY && gc_array_length(object) > MAPPED_ELEMENTS)
        gc_push_elements(&worker->tasks, object);
    if (info->special)
        gc_trace_special(worker, object);
}
