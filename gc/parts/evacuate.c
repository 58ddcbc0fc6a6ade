// Copying, in its plain form: the textbook's, with a stack of grey objects.
//
// Reaching an object copies it, leaves a forwarding pointer in the original, and pushes the copy.
// The loop in trace.c pops each copy and reaches what its fields lead to, updating them as it goes.
// When the stack is empty, nothing leads to an original any more. Workers that race for an object
// agree on one copy as forwarding.h says.
//
// tuned/evacuate.c copies the same objects faster, and is tested against this.
#include <string.h>

#include "evacuator.h"

struct gc_evacuation evacuator_job;
struct copier evacuator_copiers[GC_MAX_WORKERS];

static struct gc_bounds condemned;

// ---- Copying one object

// The survivor space that receives the copies may lie within the condemned range.
bool evacuator_ignores(gc_ref object) {
    bool is_condemned = evacuator_job.remembering == GC_REMEMBER_BY_REGIONS
                            ? gc_region_flags(gc_address(object)) & GC_REGION_CONDEMNED
                            : gc_bounds_have(condemned, object);
    const struct gc_space *space = evacuator_job.survivors.space;
    return !is_condemned ||
           (space && (uintptr_t)(gc_address(object) - space->start) < space->capacity);
}

struct room {
    // Null if there is none.
    char *start;
    enum destination destination;
};

// An object goes to the survivor space if it is young enough and fits there, and else to old space.
static struct room find_room(struct copier *self, unsigned age, size_t size) {
    if (age < self->tenuring_threshold) {
        char *start = evacuator_find_room(self, SURVIVORS, size);
        if (start)
            return (struct room){start, SURVIVORS};
        // If not even a small object fits, asking again is a waste of time.
        if (size <= GC_MAX_CELL_SIZE)
            self->tenuring_threshold = 0;
    }
    return (struct room){evacuator_find_room(self, OLD, size), OLD};
}

// Returns false if another worker has settled the object first.
static bool keep(struct gc_worker *worker, gc_ref object, gc_whole_header header) {
    if (!gc_settle(object, &header, gc_header_kept(header), worker->alone))
        return false;
    gc_stack_push(&evacuator_copiers[worker->index].kept, object);
    return true;
}

// The same goes. An object that finds no room is kept where it is.
static bool copy(struct gc_worker *worker, gc_ref object, gc_whole_header header) {
    struct copier *self = &evacuator_copiers[worker->index];
    size_t size = gc_size_with(gc_info_in(header), object);
    struct room room = find_room(self, evacuator_age_in(header), size);
    if (!room.start)
        return keep(worker, object, header);

    gc_ref place = gc_ref_at(room.start);
    if (!gc_settle(object, &header, gc_header_forwarded(header, place), worker->alone)) {
        evacuator_return_room(self, room.destination, room.start, size);
        return false;
    }
    memcpy(room.start + GC_HEADER_SIZE, gc_address(object) + GC_HEADER_SIZE, size - GC_HEADER_SIZE);
    evacuator_finish_copy(self, place, header, size, room.destination, evacuator_job.remembering);
    return true;
}

bool evacuator_move(struct gc_worker *worker, gc_ref object, gc_ref *place) {
    gc_whole_header header = gc_read_header(object);
    bool is_first = !gc_is_settled(header) && copy(worker, object, header);
    *place = gc_settled_at(object, gc_read_header(object));
    return is_first;
}

// ---- The tracer

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    gc_ref place = object;
    if (!evacuator_ignores(object) && evacuator_move(worker, object, &place))
        gc_trace_push(worker, place);
    return place;
}

static gc_ref survivor(gc_ref object) {
    if (evacuator_ignores(object))
        return object;
    gc_whole_header header = gc_read_header(object);
    return gc_is_settled(header) ? gc_settled_at(object, header) : GC_NULL;
}

static void remember(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    (void)worker;
    evacuator_remember(slot, value, condemned, evacuator_job.remembering);
}

// ---- Before and after the trace

static struct gc_stack emptied(struct gc_stack stack) {
    stack.top = stack.base;
    return stack;
}

static void begin(const struct gc_evacuation *evacuation) {
    struct gc_evacuation *job = &evacuator_job;
    *job = *evacuation;
    job->workers = gc_clamp(job->workers, 1, GC_MAX_WORKERS);
    job->remembering = gc_remembering_stated(job->remembering);
    condemned = gc_bounds_of(job->condemned);
    bool has_ages = job->remembering != GC_REMEMBER_NOTHING;
    for (unsigned i = 0; i < job->workers; i++)
        evacuator_copiers[i] = (struct copier){
            .worker = gc_worker_at(i),
            .survivors = emptied(evacuator_copiers[i].survivors),
            .tenuring_threshold = has_ages ? gc_min(job->tenuring_threshold, GC_MAX_AGE) : 0};
}

// A pinned array holds only data, so it has no fields to trace.
static void keep_pinned(gc_ref array, void *pinned_bytes) {
    gc_whole_header header = gc_read_header(array);
    if (evacuator_ignores(array) || gc_is_settled(header))
        return;
    keep(gc_worker_at(0), array, header);
    *(size_t *)pinned_bytes += gc_object_size(array);
}

static void end(struct copier *self, struct gc_evacuated *result) {
    evacuator_retire_buffers(self);
    result->promoted += self->bytes[0];
    for (unsigned age = 1; age <= GC_MAX_AGE; age++) {
        result->by_age[age] += self->bytes[age];
        result->survived += self->bytes[age];
    }
    for (uint64_t object; gc_stack_pop(&self->kept, &object);) {
        gc_set_type_word(object, gc_type_word(object) & ~GC_KEPT_BIT);
        result->kept += gc_object_size(object);
        if (evacuator_job.kept)
            evacuator_job.kept(object);
    }
    gc_stack_free(&self->kept);
}

struct gc_evacuated gc_evacuate(const struct gc_evacuation *evacuation) {
    begin(evacuation);
    struct gc_evacuated result = {0};
    gc_for_each_pinned(keep_pinned, &result.pinned);

    struct gc_tracer tracer = {.reach = reach,
                               .survivor = survivor,
                               .remember = remember,
                               .more_roots = evacuation->more_roots,
                               .condemned = evacuation->condemned,
                               .partial = evacuation->partial,
                               .clear_soft = evacuation->clear_soft,
                               .workers = evacuator_job.workers,
                               .phase = "Evacuate"};
    if (gc_settings.vector_loops)
        evacuator_tune(&tracer);
    gc_trace(&tracer);

    for (unsigned i = 0; i < evacuator_job.workers; i++)
        end(&evacuator_copiers[i], &result);
    return result;
}

bool gc_claim_survivors(_Atomic size_t *next, struct gc_range *piece) {
    size_t index = atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
    for (unsigned i = 0; i < evacuator_job.workers; i++) {
        const struct gc_stack *pieces = &evacuator_copiers[i].survivors;
        if (index < gc_stack_size(pieces)) {
            *piece = evacuator_survivors_in(pieces->base[index]);
            return true;
        }
        index -= gc_stack_size(pieces);
    }
    return false;
}
