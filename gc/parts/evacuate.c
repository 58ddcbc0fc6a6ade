// One loop is compiled for each of several modes, so that none pays for what another needs. Workers
// that race for an object each copy it, and the one whose forwarding pointer goes in has won.
#include <gclab/collector.h>

#include "batches.h"

enum mode {
    // Several workers copy at once, so they forward by compare-and-swap.
    TOGETHER = 1 << 0,
    // Objects have ages, and slots that lead to survivors get their cards dirtied.
    GENERATIONS = 1 << 1,
    // Objects have ages, and a table of regions says what is condemned and what to remember.
    REGIONS = 1 << 2,
};

enum { SURVIVORS, OLD };
// Small objects are copied in whole vectors, so a buffer's last bytes are left to the slow path.
enum { OVERRUN = GC_HEADER_SIZE + GROUP_BYTES };
// An object that would take over an eighth of a buffer gets room of its own.
enum { BUFFER_SIZE = 32 * 1024, BUFFERS_IN_SPACE = 32, BUFFER_PART = 8 };

// Both words of a header at once, with `type_word` in the low half.
typedef uint64_t __attribute__((may_alias)) header;
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "type_word is the low half");

static struct copier {
    _Alignas(64) struct gc_range buffers[2];
    unsigned tenuring_threshold;
    // Indexed by the age that the copy has. Entry zero counts the promoted bytes.
    size_t bytes[GC_MAX_AGE + 1];
    struct gc_stack kept;
    struct gc_worker *worker;
} copiers[GC_MAX_WORKERS];

static struct gc_evacuation job;
static struct sieve condemned;
static enum mode job_mode;

GC_INLINE header *header_of(gc_ref object) {
    return (header *)gc_address(object);
}

// ---- Room for copies

static const struct gc_destination *destination_at(unsigned which) {
    return which == OLD ? &job.old : &job.survivors;
}

static struct gc_range take(unsigned which, size_t size, size_t wanted) {
    const struct gc_destination *destination = destination_at(which);
    if (destination->space)
        return gc_space_take(destination->space, size, wanted);
    struct gc_range range =
        destination->take ? destination->take(size, wanted) : (struct gc_range){0};
    gc_unpoison(range);
    return range;
}

static void give_back(unsigned which, struct gc_range unused) {
    const struct gc_destination *destination = destination_at(which);
    if (gc_range_size(unused) == 0)
        return;
    if (!destination->space) {
        destination->give_back(unused);
    } else if (!gc_space_give_back(destination->space, unused)) {
        gc_fill(unused);
        if (which == OLD && job_mode == GENERATIONS)
            gc_record_start(gc_ref_at(unused.start), gc_range_size(unused));
    }
}

static size_t buffer_size(unsigned which) {
    const struct gc_space *space = destination_at(which)->space;
    if (!space || job.workers <= 1)
        return BUFFER_SIZE;
    return gc_min(gc_align(space->capacity / BUFFERS_IN_SPACE / job.workers), BUFFER_SIZE);
}

// Returns null if there is no room. A worker on its own wastes nothing in a contiguous space.
static char *find_room(struct copier *self, unsigned which, size_t size) {
    struct gc_range *buffer = &self->buffers[which];
    if (size > gc_range_size(*buffer)) {
        size_t wanted = buffer_size(which);
        if (size > wanted / BUFFER_PART && (job.workers > 1 || !destination_at(which)->space))
            return take(which, size, size).start;
        give_back(which, *buffer);
        *buffer = take(which, size, gc_max(size, wanted));
        if (gc_range_size(*buffer) == 0)
            return NULL;
    }
    buffer->start += size;
    return buffer->start - size;
}

static void return_room(struct copier *self, unsigned which, char *start, size_t size) {
    if (self->buffers[which].start == start + size)
        self->buffers[which].start = start;
    else
        give_back(which, (struct gc_range){start, start + size});
}

// ---- Copying one object

GC_INLINE bool is_condemned(struct gc_bounds bounds, gc_ref object, enum mode mode) {
    return mode & REGIONS ? gc_region_flags(gc_address(object)) & GC_REGION_CONDEMNED
                          : gc_bounds_have(bounds, object);
}

GC_INLINE bool is_remembered_only(gc_ref object) {
    unsigned flags = gc_region_flags(gc_address(object));
    return flags && !(flags & GC_REGION_CONDEMNED);
}

GC_INLINE bool is_settled(header seen) {
    return seen & (GC_FORWARDED_BIT | GC_KEPT_BIT);
}

GC_INLINE gc_ref settled_at(gc_ref object, header seen) {
    return seen & GC_FORWARDED_BIT ? seen >> 32 : object;
}

GC_INLINE unsigned age_of(header seen) {
    return seen >> GC_AGE_SHIFT & GC_MAX_AGE;
}

// Other workers never look inside the winner's copy, which may be unfinished. They do look up the
// flags of its region, which may be new, so a forwarding pointer is released and acquired.
GC_INLINE header read_header(gc_ref object) {
    return __atomic_load_n(header_of(object), __ATOMIC_ACQUIRE);
}

// Returns false, with the winner's header in `*seen`, if another worker came first.
GC_INLINE bool settle(gc_ref object, header *seen, header settled, enum mode mode) {
    if (mode & TOGETHER)
        return __atomic_compare_exchange_n(header_of(object), seen, settled, false,
                                           __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    *header_of(object) = settled;
    return true;
}

GC_INLINE header forwarding(header seen, gc_ref copy) {
    return (header)copy << 32 | (uint32_t)seen | GC_FORWARDED_BIT;
}

GC_INLINE void finish_copy(struct copier *self, gc_ref copy, header seen, size_t size,
                           unsigned which, enum mode mode) {
    *header_of(copy) =
        which == SURVIVORS ? seen + (1 << GC_AGE_SHIFT) : seen | (mode & REGIONS ? GC_OLD_BITS : 0);
    self->bytes[which == SURVIVORS ? age_of(seen) + 1 : 0] += size;
    if (which == OLD && mode & GENERATIONS)
        gc_record_start(copy, size);
}

// Copies all but the header, and may overrun both objects.
GC_INLINE void copy_body(char *to, const char *from, size_t size) {
    if (!MAY_OVERRUN) {
        memcpy(to + GC_HEADER_SIZE, from + GC_HEADER_SIZE, size - GC_HEADER_SIZE);
        return;
    }
    memcpy(to + GC_HEADER_SIZE, from + GC_HEADER_SIZE, GROUP_BYTES);
    if (GC_LIKELY(size <= OVERRUN))
        return;
    for (size_t offset = OVERRUN; offset < size; offset += GROUP_BYTES)
        memcpy(to + offset, from + offset, GROUP_BYTES);
}

// The general case: any size, a buffer that is used up, a destination that is full.
static gc_ref evacuate_slowly(struct gc_worker *worker, gc_ref object, header seen) {
    struct copier *self = &copiers[worker->index];
    enum mode mode = job_mode | (worker->alone ? 0 : TOGETHER);
    const struct gc_type_info *info = &gc_types[(uint32_t)seen >> GC_TYPE_SHIFT];
    size_t size = gc_size_with(info, object);
    unsigned which = age_of(seen) < self->tenuring_threshold ? SURVIVORS : OLD;
    char *room = find_room(self, which, size);
    if (!room && which == SURVIVORS) {
        if (size <= GC_MAX_CELL_SIZE)
            self->tenuring_threshold = 0;
        room = find_room(self, which = OLD, size);
    }
    gc_ref copy = room ? gc_ref_at(room) : object;
    if (!settle(object, &seen, room ? forwarding(seen, copy) : seen | GC_KEPT_BIT, mode)) {
        if (room)
            return_room(self, which, room, size);
        return settled_at(object, seen);
    }
    if (room) {
        memcpy(room + GC_HEADER_SIZE, gc_address(object) + GC_HEADER_SIZE, size - GC_HEADER_SIZE);
        finish_copy(self, copy, seen, size, which, mode);
    } else {
        gc_stack_push(&self->kept, object);
    }
    gc_stack_grow(&worker->tasks, OBJECT_TASKS);
    worker->tasks.top = batch_push_fields(worker->tasks.top, copy, object, info, &condemned, false);
    return copy;
}

// ---- The loop

GC_INLINE void remember(struct gc_slot *slot, gc_ref value, struct gc_bounds bounds,
                        enum mode mode) {
    if (mode & REGIONS)
        gc_remember(slot, value);
    else if (mode & GENERATIONS && gc_bounds_have(bounds, value))
        gc_card_dirty(slot);
}

// What each step of the loop needs. `mode` is a constant in each compiled copy of it.
struct loop {
    struct copier *self;
    enum mode mode;
};

// Whether a slot's object is to be evacuated. The loop has already tested it against the condemned
// bounds, which is enough unless regions that are not condemned lie within them.
GC_INLINE bool admits(struct batch_item item, void *context) {
    if (!(((const struct loop *)context)->mode & REGIONS))
        return true;
    if (GC_UNLIKELY(is_remembered_only(item.object)))
        gc_remember(item.slot, item.object);
    return gc_region_flags(gc_address(item.object)) & GC_REGION_CONDEMNED;
}

GC_INLINE uint64_t *redirect(const struct loop *loop, struct gc_slot *slot, gc_ref copy,
                             uint64_t *top) {
    gc_slot_set(slot, copy);
    remember(slot, copy, condemned.bounds, loop->mode);
    return top;
}

GC_INLINE uint64_t *copy_to(unsigned which, const struct loop *loop, struct batch_item item,
                            header seen, uint64_t *top, bool narrow) {
    const struct gc_type_info *info = &gc_types[(uint32_t)seen >> GC_TYPE_SHIFT];
    size_t size = batch_object_size(item.object, info);
    struct gc_range *buffer = &loop->self->buffers[which];
    char *room = buffer->start;
    size_t copy = (uintptr_t)room / GC_ALIGNMENT;
    if (GC_UNLIKELY((uintptr_t)room + size + OVERRUN > (uintptr_t)buffer->end)) {
        struct gc_worker *worker = loop->self->worker;
        worker->tasks.top = top;
        copy = evacuate_slowly(worker, item.object, seen);
        return redirect(loop, item.slot, copy, worker->tasks.top);
    }
    if (GC_UNLIKELY(!settle(item.object, &seen, forwarding(seen, copy), loop->mode)))
        return redirect(loop, item.slot, settled_at(item.object, seen), top);
    buffer->start = room + size;
    top = batch_push_fields(top, copy, item.object, info, &condemned, narrow);
    copy_body(room, gc_address(item.object), size);
    finish_copy(loop->self, copy, seen, size, which, loop->mode);
    gc_slot_set(item.slot, copy);
    if (loop->mode & REGIONS)
        gc_remember(item.slot, copy);
    else if (which == SURVIVORS)
        gc_card_dirty(item.slot);
    return top;
}

// The copier's step: copies a slot's object unless that is done, updates the slot, and pushes the
// copy's fields. Returns the stack's new top.
GC_INLINE uint64_t *evacuate_item(struct batch_item item, uint64_t *top, bool narrow,
                                  void *context) {
    const struct loop *loop = context;
    if (item.object > UINT32_MAX)
        __builtin_unreachable();
    header seen = read_header(item.object);
    if (is_settled(seen))
        return redirect(loop, item.slot, settled_at(item.object, seen), top);
    if (loop->mode & (GENERATIONS | REGIONS) && age_of(seen) < loop->self->tenuring_threshold)
        return copy_to(SURVIVORS, loop, item, seen, top, narrow);
    return copy_to(OLD, loop, item, seen, top, narrow);
}

GC_INLINE void drain_with(struct gc_worker *worker, enum mode mode) {
    struct loop loop = {&copiers[worker->index], mode};
    // Otherwise the compiler works the address out anew for each object.
    __asm__("" : "+r"(loop.self));
    batch_drain(worker, &condemned, admits, evacuate_item, &loop);
}

#define DRAIN(name, mode)                                                                          \
    GC_TUNED static void name(struct gc_worker *worker) {                                          \
        drain_with(worker, mode);                                                                  \
    }

DRAIN(drain_plain, 0)
DRAIN(drain_plain_together, TOGETHER)
DRAIN(drain_generations, GENERATIONS)
DRAIN(drain_generations_together, GENERATIONS | TOGETHER)
DRAIN(drain_regions, REGIONS)
DRAIN(drain_regions_together, REGIONS | TOGETHER)

void gc_evacuate_pushed(struct gc_worker *worker) {
    if (job_mode == REGIONS)
        worker->alone ? drain_regions(worker) : drain_regions_together(worker);
    else if (job_mode == GENERATIONS)
        worker->alone ? drain_generations(worker) : drain_generations_together(worker);
    else
        worker->alone ? drain_plain(worker) : drain_plain_together(worker);
}

// ---- The tracer

// A destination may lie within the condemned range.
static bool stays(gc_ref object) {
    const struct gc_space *space = job.survivors.space;
    return !is_condemned(condemned.bounds, object, job_mode) ||
           (space && (uintptr_t)(gc_address(object) - space->start) < space->capacity);
}

static gc_ref survivor(gc_ref object) {
    if (stays(object))
        return object;
    header seen = read_header(object);
    return is_settled(seen) ? settled_at(object, seen) : GC_NULL;
}

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    if (stays(object))
        return object;
    header seen = read_header(object);
    return is_settled(seen) ? settled_at(object, seen) : evacuate_slowly(worker, object, seen);
}

static void remember_field(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    (void)worker;
    remember(slot, value, condemned.bounds, job_mode);
}

// It has no fields to trace.
static void keep_pinned(gc_ref array, void *pinned_bytes) {
    if (stays(array) || gc_type_word(array) & GC_KEPT_BIT)
        return;
    gc_set_type_word(array, gc_type_word(array) | GC_KEPT_BIT);
    gc_stack_push(&copiers[0].kept, array);
    *(size_t *)pinned_bytes += gc_object_size(array);
}

static void wind_up(struct copier *self, struct gc_evacuated *result) {
    give_back(SURVIVORS, self->buffers[SURVIVORS]);
    give_back(OLD, self->buffers[OLD]);
    result->promoted += self->bytes[0];
    for (unsigned age = 1; age <= GC_MAX_AGE; age++) {
        result->by_age[age] += self->bytes[age];
        result->survived += self->bytes[age];
    }
    for (uint64_t object; gc_stack_pop(&self->kept, &object);) {
        gc_set_type_word(object, gc_type_word(object) & ~GC_KEPT_BIT);
        result->kept += gc_object_size(object);
        if (job.kept)
            job.kept(object);
    }
    gc_stack_free(&self->kept);
}

struct gc_evacuated gc_evacuate(const struct gc_evacuation *evacuation) {
    job = *evacuation;
    job.workers = gc_clamp(job.workers, 1, GC_MAX_WORKERS);
    static const enum mode modes[] = {
        [GC_REMEMBER_BY_CARDS] = GENERATIONS, [GC_REMEMBER_BY_REGIONS] = REGIONS};
    job_mode = modes[gc_remembering_stated(job.remembering)];
    condemned = batch_sieve(gc_bounds_of(job.condemned));
    for (unsigned i = 0; i < job.workers; i++)
        copiers[i] = (struct copier){.worker = gc_worker_at(i),
                                     .tenuring_threshold =
                                         job_mode ? gc_min(job.tenuring_threshold, GC_MAX_AGE) : 0};

    struct gc_evacuated result = {0};
    gc_for_each_pinned(keep_pinned, &result.pinned);
    gc_trace(&(struct gc_tracer){.reach = reach,
                                 .survivor = survivor,
                                 .remember = remember_field,
                                 .more_roots = job.more_roots,
                                 .drain = gc_evacuate_pushed,
                                 .condemned = job.condemned,
                                 .partial = job.partial,
                                 .clear_soft = job.clear_soft,
                                 .workers = job.workers,
                                 .phase = "Evacuate"});

    for (unsigned i = 0; i < job.workers; i++)
        wind_up(&copiers[i], &result);
    return result;
}
