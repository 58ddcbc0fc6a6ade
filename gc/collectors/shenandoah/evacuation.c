// Concurrent evacuation, and the load-reference barrier.
//
// Whoever comes to a condemned object first copies it: a worker, or a mutator that has just loaded
// a reference to it. A thread that finds no room leaves the object where it is, and its region
// stays.
#include <gclab/relocate.h>

#include "steps.h"

// Workers are still between steps while a pause lasts, so its workers may use the same buffers.
static struct worker_buffers {
    _Alignas(64) struct shen_buffers buffers;
} of_workers[GC_MAX_WORKERS];

static uint32_t barrier_flag;
static struct gc_root_cursor roots;

// ---- Copying

// Buffers are small where room is short, since each of many threads may leave one almost unused.
static size_t buffer_size(size_t size, size_t wanted) {
    enum { BUFFERS_IN_ROOM = 2048 };
    return gc_clamp(gc_align(shen_free_bytes() / BUFFERS_IN_ROOM), size, wanted);
}

static struct gc_range take_young(size_t size, size_t wanted) {
    return shen_take(SHEN_YOUNG_COPIES, size, buffer_size(size, wanted));
}

static struct gc_range take_old(size_t size, size_t wanted) {
    return shen_take(SHEN_OLD_COPIES, size, buffer_size(size, wanted));
}

static void note_kept(gc_ref object) {
    *shen_flags_at(gc_address(object)) |= SHEN_HAS_KEPT;
}

static gc_ref evacuate(struct shen_buffers *buffers, gc_ref object) {
    static const struct gc_relocator young = {take_young, note_kept}, old = {take_old, note_kept};
    GC_ASSERT(shen_lies_in(object, SHEN_CONDEMNED) && gc_is_marked(object));
    if (shen_is_generational && shen_lies_in(object, SHEN_SURVIVOR | SHEN_OLD))
        return gc_relocate(&old, &buffers->old, object);
    return gc_relocate(&young, &buffers->young, object);
}

bool shen_evacuate(struct shen_region *region, struct gc_worker *worker) {
    enum { STEP_BYTES = 16 * 1024, LOOK_AHEAD = 512 };
    if (!shen_is(region, SHEN_CONDEMNED))
        return false;
    char *at = region->cursor, *top = region->top;
    for (size_t work = 0; work < STEP_BYTES;) {
        if (at == top || !gc_is_marked(gc_ref_at(at)))
            at = gc_next_marked((struct gc_range){at, top});
        if (at == top)
            break;
        __builtin_prefetch(at + LOOK_AHEAD, 1);
        size_t size = gc_object_size(gc_ref_at(at));
        if (gc_type_of(gc_ref_at(at)) > GC_FILLER_ARRAY)
            evacuate(&of_workers[worker->index].buffers, gc_ref_at(at));
        at += size;
        work += size;
    }
    region->cursor = at;
    return at < top;
}

static void flush(struct shen_buffers *buffers) {
    gc_fill(buffers->young);
    gc_fill(buffers->old);
    *buffers = (struct shen_buffers){0};
}

void shen_flush_buffers(struct gc_mutator *mutator) {
    flush(gc_mutator_state(mutator));
}

void shen_flush_worker_buffers(void) {
    for (unsigned i = 0; i < GC_MAX_WORKERS; i++)
        flush(&of_workers[i].buffers);
}

// ---- The barrier

// The slow path. Healing the slot keeps the next load of it on the fast one.
static gc_ref load_condemned(struct gc_mutator *mutator, gc_ref holder, struct gc_slot *slot,
                             gc_ref object) {
    (void)holder;
    gc_ref place = gc_relocated(object);
    if (!place) {
        uint64_t start_ns = gc_now();
        place = evacuate(gc_mutator_state(mutator), object);
        gc_mutator_worked(start_ns, "Evacuation");
    }
    gc_heal(slot, object, place);
    return place;
}

void shen_evacuation_start(void) {
    barrier_flag = gc_barrier_flag_new();
    for (enum gc_hook hook = GC_ON_LOAD; hook <= GC_ON_ROOT_LOAD; hook++)
        gc_barrier_add((struct gc_barrier){
            .hook = hook,
            .tests = {gc_if_flag(barrier_flag),
                      gc_if_byte(GC_VALUE, shen_flags, shen_region_shift, SHEN_CONDEMNED)},
            .action = GC_CALL,
            .load = load_condemned});
}

// ---- Roots

static void heal_root(struct gc_slot *root, void *mutator) {
    gc_ref object = gc_slot_acquire(root);
    if (shen_lies_in(object, SHEN_CONDEMNED))
        gc_heal(root, object, evacuate(gc_mutator_state(mutator), object));
}

// The collector serves all the threads that are asleep, from its own buffers.
static void heal_own_roots(struct gc_mutator *mutator, void *context) {
    (void)context;
    gc_visit_mutator_roots(mutator, gc_heap, heal_root, gc_current_mutator());
}

void shen_enter_barrier(void) {
    gc_switch_barriers(barrier_flag, 0);
    gc_handshake_defer(heal_own_roots, NULL);
    roots = (struct gc_root_cursor){.kinds = GC_ROOTS_ALL & ~GC_ROOTS_MUTATORS, .range = gc_heap};
}

void shen_leave_barrier(void) {
    gc_switch_barriers(0, barrier_flag);
}

bool shen_heal_thread_roots(void) {
    gc_handshake_finish(gc_current_mutator());
    return false;
}

bool shen_heal_other_roots(void) {
    if (gc_visit_next_roots(&roots, heal_root, gc_current_mutator()))
        return true;
    shen_flush_buffers(gc_current_mutator());
    return false;
}

void shen_heal_all_roots(void) {
    gc_visit_roots(GC_ROOTS_ALL, gc_heap, heal_root, gc_current_mutator());
    shen_flush_buffers(gc_current_mutator());
}

// ---- Afterwards

// The old copies around the kept objects become garbage.
static void keep_region(struct shen_region *region) {
    struct gc_range rest = {region->start, region->top};
    for (char *at = gc_next_marked(rest); at < rest.end; at = gc_next_marked(rest)) {
        rest.start = at + gc_object_size(gc_ref_at(at));
        if (gc_forwarded(gc_ref_at(at)))
            gc_marks_clear((struct gc_range){at, rest.start});
        else
            gc_unkeep(gc_ref_at(at));
    }
    *shen_flags_at(region->start) &= ~(SHEN_CONDEMNED | SHEN_HAS_KEPT);
}

bool shen_recycle(struct shen_region *region, struct gc_worker *worker) {
    (void)worker;
    if (shen_is(region, SHEN_HAS_KEPT))
        keep_region(region);
    else if (shen_is(region, SHEN_CONDEMNED))
        shen_free(region);
    else if (shen_is(region, SHEN_PROMOTED))
        *shen_flags_at(region->start) &= ~SHEN_PROMOTED;
    return false;
}
