// Mark-sweep with one free list, in a heap of fixed stripes. It is correct, but has no room for an
// array that is longer than a stripe.
#include <gclab/collector.h>
#include <gclab/free_list.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_space space = {.name = "heap"};
static struct gc_free_list list;

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    pthread_mutex_lock(&lock);
    struct gc_range room = gc_free_list_take(&list, request->size, request->wanted);
    space.used += gc_range_size(room);
    pthread_mutex_unlock(&lock);
    return room;
}

static void sweep(void) {
    enum { STRIPE = 3 << 20 };
    list = (struct gc_free_list){0};
    for (char *start = gc_heap.start; start < gc_heap.end; start += STRIPE)
        gc_free_list_sweep(&list,
                           (struct gc_range){start, start + gc_min(STRIPE, gc_heap.end - start)});
}

static enum gc_effort collect(const struct gc_request *request) {
    gc_marks_clear(gc_heap);
    space.used = gc_mark(&(struct gc_marking){.clear_soft = request->clear_soft});
    sweep();
    return gc_max(request->effort, GC_EFFORT_COMPLETE);
}

static bool holds(gc_ref object) {
    return gc_type_of(object) > GC_FILLER_ARRAY;
}

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    gc_marks_start();
    space.capacity = space.max = gc_settings.max_heap;
    gc_space_register(&space);
    sweep();
    return true;
}

static const struct gc_collector cramped = {.name = "cramped",
                                            .summary = "Mark-sweep that fragments",
                                            .start = start,
                                            .allocate = allocate,
                                            .collect = collect,
                                            .holds = holds};

GC_REGISTER_COLLECTOR(cramped)
