// Two semispaces (Fenichel and Yochelson, CACM 1969).
//
// Objects are allocated in one half of the heap. When it is full, those that are reachable are
// copied to the other half, each leaving a forwarding pointer, and the halves change places. The
// work is in proportion to the live objects, and the price is half the heap.
//
// Invariant: between collections no reference leads into the empty half.
#include <gclab/collector.h>

static struct gc_space halves[2] = {{.name = "semispace0", .role = GC_SPACE_OLD},
                                    {.name = "semispace1", .role = GC_SPACE_OLD}};
static struct gc_space *from = &halves[0], *to = &halves[1];

static void resize(size_t capacity) {
    gc_space_resize(from, capacity / 2);
    gc_space_resize(to, capacity / 2);
}

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        halves[i].max = gc_settings.max_heap / 2;
        halves[i].start = gc_heap.start + i * halves[i].max;
        gc_space_register(&halves[i]);
    }
    resize(gc_settings.initial_heap);
    return true;
}

static struct gc_range allocate(struct gc_mutator *mutator,
                                const struct gc_allocation *allocation) {
    (void)mutator;
    return gc_space_take(from, allocation->size, allocation->wanted);
}

static enum gc_effort collect(const struct gc_request *request) {
    gc_evacuate(&(struct gc_evacuation){.condemned = {from->start, from->start + from->capacity},
                                        .old = {.space = to},
                                        .remembering = GC_REMEMBER_NOTHING,
                                        .clear_soft = request->clear_soft});
    gc_space_truncate(from, 0);

    struct gc_space *emptied = from;
    from = to;
    to = emptied;

    gc_count("copied_bytes", from->used);
    resize(gc_size_heap(2 * from->capacity, 2 * (from->used + request->size)));
    return GC_EFFORT_COMPLETE;
}

static const struct gc_collector copying = {
    .name = "copying",
    .summary = "Two semispaces",
    .start = start,
    .allocate = allocate,
    .collect = collect,
};

GC_REGISTER_COLLECTOR(copying)
