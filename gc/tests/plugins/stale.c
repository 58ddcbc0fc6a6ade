// A semispace collector that copies as late as it may, to catch an embedder that reads a root past
// the barrier. A flip copies nothing. A thread's roots stay out of date until that thread runs, and
// a global root or a field until it is read; the next pause copies whatever is left.
#include <gclab/collector.h>
#include <pthread.h>
#include <string.h>

static struct gc_space spaces[2] = {{.name = "first", .role = GC_SPACE_OLD},
                                    {.name = "second", .role = GC_SPACE_OLD}};
static struct gc_space *fresh = &spaces[0], *stale = &spaces[1];
static struct gc_bounds stale_bounds;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_worker copier;
// What the copies may still need of the fresh space.
static size_t reserved, used_after_pause;

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    if (gc_forwarded(object))
        return gc_forwarded(object);
    size_t size = gc_object_size(object);
    struct gc_range room = gc_space_take(fresh, size, size);
    gc_unpoison(room);
    memcpy(room.start, gc_address(object), size);
    gc_forward(object, gc_ref_at(room.start));
    gc_trace_push(worker, gc_ref_at(room.start));
    reserved -= size;
    return gc_ref_at(room.start);
}

static gc_ref refresh(struct gc_mutator *mutator, gc_ref holder, struct gc_slot *slot,
                      gc_ref value) {
    (void)mutator, (void)holder;
    if (!gc_bounds_have(stale_bounds, value))
        return value;
    pthread_mutex_lock(&lock);
    gc_ref copy = reach(&copier, value);
    pthread_mutex_unlock(&lock);
    atomic_compare_exchange_strong(&slot->ref, &value, copy);
    return copy;
}

static void refresh_slot(struct gc_slot *slot, void *context) {
    (void)context;
    refresh(NULL, GC_NULL, slot, gc_slot_acquire(slot));
}

static void refresh_roots(struct gc_mutator *mutator, void *context) {
    gc_visit_mutator_roots(mutator, gc_heap, refresh_slot, context);
}

static void flip(void) {
    gc_visit_roots(GC_ROOTS_ALL, gc_heap, refresh_slot, NULL);
    for (uint64_t copy; gc_stack_pop(&copier.tasks, &copy);)
        gc_for_each_slot(copy, refresh_slot, NULL);
    struct gc_space *emptied = stale;
    gc_space_truncate(emptied, 0);
    stale = fresh;
    fresh = emptied;
    stale_bounds = gc_bounds_of(gc_space_used(stale));
    reserved = stale->used;
    used_after_pause = 0;
}

// Only a collection that is complete clears references, and lets go of the reserve.
static enum gc_effort collect(const struct gc_request *request) {
    flip();
    if (request->effort == GC_EFFORT_ORDINARY && reserved < fresh->capacity / 2) {
        gc_pause_name(GC_PAUSE_OTHER, "Flip");
        gc_handshake_defer(refresh_roots, NULL);
        return GC_EFFORT_ORDINARY;
    }
    gc_trace(&(struct gc_tracer){
        .reach = reach, .survivor = gc_forwarded, .clear_soft = request->clear_soft});
    gc_space_truncate(stale, 0);
    reserved = 0;
    used_after_pause = fresh->used;
    return gc_max(request->effort, GC_EFFORT_COMPLETE);
}

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    (void)mutator;
    pthread_mutex_lock(&lock);
    // A flip is asked for early, while there is still room for its reserve.
    bool is_due = !request->after && !request->is_last_chance &&
                  fresh->used > used_after_pause + fresh->capacity / 4;
    size_t wanted = is_due ? 0 : gc_min(request->wanted, gc_space_free(fresh) - reserved);
    struct gc_range room =
        wanted < request->size ? (struct gc_range){0} : gc_space_take(fresh, request->size, wanted);
    pthread_mutex_unlock(&lock);
    return room;
}

static bool start(struct gc_error *error) {
    if (!gc_heap_reserve(gc_settings.max_heap, error))
        return false;
    for (struct gc_space *space = spaces; space < spaces + 2; space++) {
        space->capacity = space->max = gc_settings.max_heap / 2;
        space->start = gc_heap.start + (space - spaces) * space->max;
        gc_space_register(space);
    }
    for (enum gc_hook hook = GC_ON_LOAD; hook <= GC_ON_ROOT_LOAD; hook++)
        gc_barrier_add((struct gc_barrier){
            .hook = hook, .tests = {gc_if_within(GC_VALUE, &stale_bounds)}, .load = refresh});
    return true;
}

static const struct gc_collector stale_collector = {.name = "stale",
                                                    .summary = "copies as late as it may",
                                                    .start = start,
                                                    .allocate = allocate,
                                                    .collect = collect};

GC_REGISTER_COLLECTOR(stale_collector)
