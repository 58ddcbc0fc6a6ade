// Most phases go through the heap region by region. How far they have come is kept in the regions,
// so that a degenerated collection can take over from the concurrent workers at any step.
#include "steps.h"

static _Atomic size_t next_region;

void shen_sweep_begin(void) {
    SHEN_EACH_REGION(region)
        region->cursor = region->start;
    next_region = 0;
}

// A region that a worker has begun stays on its stack.
bool shen_sweep_step(struct gc_worker *worker, shen_task *task) {
    uint64_t index;
    if (!gc_stack_pop(&worker->tasks, &index) && !gc_claim(&next_region, shen_region_count, &index))
        return false;
    if (task(&shen_regions[index], worker))
        gc_stack_push(&worker->tasks, index);
    return true;
}

static void sweep_to_the_end(struct gc_worker *worker, void *task) {
    while (shen_sweep_step(worker, (shen_task *)task))
        continue;
}

void shen_sweep_finish(shen_task *task) {
    next_region = 0;
    gc_workers_run(gc_settings.parallel_threads, sweep_to_the_end, (void *)task);
}

struct gc_range shen_advance(struct shen_region *region, size_t size) {
    char *start = region->cursor;
    region->cursor += gc_min(size, shen_extent(region).end - start);
    return (struct gc_range){start, region->cursor};
}
