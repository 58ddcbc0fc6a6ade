// Baker's incremental copying (1978), with the load barrier.
//
// A pause only flips the halves and copies what the roots refer to. After that, each allocation
// scans a few copies, and a mutator that loads a reference to the old half copies the object
// itself.
//
// Invariant: a mutator never holds a reference to the old half.
#include <gclab/collector.h>
#include <pthread.h>
#include <string.h>

// Bytes scanned for each byte allocated.
enum { PACE = 4 };

static struct gc_space halves[2] = {{.name = "Half A", .role = GC_SPACE_OLD},
                                    {.name = "Half B", .role = GC_SPACE_OLD}};
static struct gc_space *to = &halves[0], *from = &halves[1];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// The copies that are not yet scanned, and the most that may still have to be copied.
static struct gc_stack grey;
static size_t uncopied;
static size_t flip_at;

static bool in_from_space(gc_ref object) {
    return gc_range_has((struct gc_range){from->start, from->start + from->max},
                        gc_address(object));
}

static gc_ref copy(struct gc_stack *stack, gc_ref object) {
    if (!gc_forwarded(object)) {
        size_t size = gc_object_size(object);
        struct gc_range room = gc_space_take(to, size, size);
        gc_unpoison(room);
        gc_forward(object, gc_ref_at(memcpy(room.start, gc_address(object), size)));
        gc_stack_push(stack, gc_ref_at(room.start));
        uncopied -= size;
    }
    return gc_forwarded(object);
}

// A mutator may store into the slot meanwhile, and then its value stands.
static void heal(struct gc_slot *slot, void *context) {
    (void)context;
    gc_ref object = atomic_load(&slot->ref);
    if (in_from_space(object))
        atomic_compare_exchange_strong(&slot->ref, &object, copy(&grey, object));
}

static gc_ref load(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    (void)mutator, (void)object;
    gc_ref value;
    while (in_from_space(value = atomic_load(&slot->ref))) {
        pthread_mutex_lock(&lock);
        heal(slot, NULL);
        pthread_mutex_unlock(&lock);
    }
    return value;
}

// Referents are scanned like other fields: only a complete collection clears references.
static void scan(size_t budget) {
    size_t done = 0;
    for (uint64_t object; done < budget && gc_stack_pop(&grey, &object);) {
        gc_for_each_slot(object, heal, NULL);
        done += gc_object_size(object);
    }
    if (gc_stack_size(&grey) == 0) {
        gc_space_truncate(from, uncopied = 0);
        flip_at = to->capacity - gc_space_free(to) / PACE;
    }
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    struct gc_range room = {0};
    pthread_mutex_lock(&lock);
    if (from->used > 0) {
        uint64_t began = gc_now();
        // If the copies might not fit beside this allocation, they all come first.
        scan(gc_space_free(to) < uncopied + request->wanted ? SIZE_MAX : PACE * request->wanted);
        gc_mutator_worked(began, "Scan");
    }
    if (from->used > 0 || to->used < flip_at || request->after)
        room = gc_space_take(to, request->size, request->wanted);
    pthread_mutex_unlock(&lock);
    return room;
}

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    return copy(&worker->tasks, object);
}

static enum gc_effort collect(const struct gc_request *request) {
    scan(SIZE_MAX);
    struct gc_space *full = to;
    to = from;
    from = full;
    uncopied = from->used;
    if (request->effort == GC_EFFORT_ORDINARY) {
        gc_pause_name(GC_PAUSE_OTHER, "Flip");
        gc_visit_roots(GC_ROOTS_ALL, gc_space_used(from), heal, NULL);
    } else {
        gc_trace(&(struct gc_tracer){
            .reach = reach, .survivor = gc_forwarded, .clear_soft = request->clear_soft});
        scan(0);
    }
    return request->effort;
}

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    for (size_t i = 0; i < 2; i++) {
        halves[i].capacity = halves[i].max = gc_settings.max_heap / 2;
        halves[i].start = gc_heap.start + i * halves[i].max;
        gc_space_register(&halves[i]);
    }
    scan(0);
    return true;
}

static const struct gc_collector baker = {.name = "baker",
                                          .summary = "incremental copying behind a load barrier",
                                          .barriers = GC_BARRIER_LOADS,
                                          .start = start,
                                          .allocate = allocate,
                                          .collect = collect,
                                          .load = load};

GC_REGISTER_COLLECTOR(baker)
