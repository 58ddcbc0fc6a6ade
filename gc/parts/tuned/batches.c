// The rarer cases of the tuned loop, which are not worth inlining: arrays and large objects.
#include <gclab/batches.h>

_Static_assert(GC_SPANS_IN_ARRAY + 1 + GC_GROUP_SLOTS <= GC_OBJECT_TASKS, "any array has room");

gc_four_tasks gc_group_tasks[1 << GC_GROUP_SLOTS][2];

__attribute__((constructor)) static void tabulate_group_tasks(void) {
    for (unsigned set = 0; set < 1 << GC_GROUP_SLOTS; set++)
        for (unsigned bits = set, count = 0; bits; bits &= bits - 1, count++)
            gc_group_tasks[set][count / 4][count % 4] =
                gc_task_of_kind(GC_TASK_SLOT, __builtin_ctz(bits)).bits;
}

GC_TUNED static uint64_t *push_any(uint64_t *top, size_t object, size_t original,
                                   const struct gc_type_info *info,
                                   const struct gc_vector_bounds *bounds) {
    if (info->special)
        *top++ = gc_special_task(object).bits;
    bool is_array = info->shape == GC_SHAPE_REF_ARRAY;
    if (is_array && gc_array_length(original) > GC_MAPPED_ELEMENTS)
        return gc_push_spans(top, (struct gc_span){gc_elements(object), gc_array_length(original)});
    uint64_t map = is_array ? gc_elements_map(original) : info->ref_map;
    return gc_push_groups(top, object, original, map, bounds);
}

uint64_t *gc_batch_push_any(uint64_t *top, size_t object, size_t original,
                            const struct gc_type_info *info,
                            const struct gc_vector_bounds *bounds) {
    return push_any(top, object, original, info, bounds);
}

GC_TUNED static void expand_span(struct gc_stack *tasks, struct gc_task task,
                                 const struct gc_vector_bounds *bounds) {
    struct gc_span span = gc_split_span(tasks, task);
    gc_stack_grow(tasks, GC_SPAN_SLOTS + GC_GROUP_SLOTS);
    for (size_t i = 0; i < span.length; i += GC_GROUP_SLOTS) {
        struct gc_slot *group = span.first + i;
        uint64_t map = (1U << gc_min(span.length - i, GC_GROUP_SLOTS)) - 1;
        tasks->top =
            gc_push_group(tasks->top, (uintptr_t)group / sizeof *group, group, map, bounds);
    }
}

void gc_batch_expand(struct gc_worker *worker, struct gc_task task,
                     const struct gc_vector_bounds *bounds) {
    if (gc_task_kind(task) == GC_TASK_SPAN)
        expand_span(&worker->tasks, task, bounds);
    else if (gc_task_kind(task) == GC_TASK_ZONE)
        gc_batch_expand_zone(&worker->tasks, task);
    else
        gc_trace_special(worker, gc_task_object(task));
}
