// Room for the evacuator's copies. Each worker takes it from a destination a buffer at a time.
#include "evacuator.h"

// In a small space the buffers are smaller, so that what the workers leave unused does not fill it.
enum { BUFFER_SIZE = 32 * 1024, BUFFERS_IN_SPACE = 32 };
// Among several workers, buffers start at this size and grow to a part of what the worker has taken
// so far. So however many workers there are, little is left over at the end.
enum { FIRST_BUFFER_SIZE = 2 * 1024, PART_OF_TAKEN = 8 };
// An object that would take more than this part of a buffer gets room of its own.
enum { BUFFER_PART = 8 };

static const struct gc_destination *source_of(enum destination destination) {
    return destination == OLD ? &evacuator_job.old : &evacuator_job.survivors;
}

static struct gc_range take(enum destination destination, size_t size, size_t wanted) {
    const struct gc_destination *source = source_of(destination);
    if (source->space)
        return gc_space_take(source->space, size, wanted);
    struct gc_range range = source->take ? source->take(size, wanted) : (struct gc_range){0};
    gc_unpoison(range);
    return range;
}

// A contiguous space can take back only its end. Any other piece becomes a filler object.
static void give_back(enum destination destination, struct gc_range unused) {
    const struct gc_destination *source = source_of(destination);
    if (gc_range_size(unused) == 0)
        return;
    if (!source->space) {
        source->give_back(unused);
    } else if (!gc_space_give_back(source->space, unused)) {
        gc_fill(unused);
        if (destination == OLD && evacuator_job.remembering == GC_REMEMBER_BY_CARDS)
            gc_record_start(gc_ref_at(unused.start), gc_range_size(unused));
    }
}

static size_t buffer_size(const struct copier *self, enum destination destination) {
    const struct gc_space *space = source_of(destination)->space;
    unsigned workers = evacuator_job.workers;
    if (workers == 1)
        return BUFFER_SIZE;
    size_t size =
        gc_clamp(self->taken[destination] / PART_OF_TAKEN, FIRST_BUFFER_SIZE, BUFFER_SIZE);
    return gc_align(space ? gc_min(space->capacity / BUFFERS_IN_SPACE / workers, size) : size);
}

static void note_survivors(struct copier *self, const char *start, const char *end) {
    if (start < end)
        gc_stack_push(&self->survivors,
                      (uint64_t)gc_ref_at(start) << 32 | (end - start) / GC_ALIGNMENT);
}

struct gc_range evacuator_survivors_in(uint64_t item) {
    char *start = gc_address(item >> 32);
    return (struct gc_range){start, start + (size_t)(uint32_t)item * GC_ALIGNMENT};
}

static void replace_buffer(struct copier *self, enum destination destination, size_t size,
                           size_t wanted) {
    struct gc_range *buffer = &self->buffers[destination];
    if (destination == SURVIVORS)
        note_survivors(self, self->first_survivor, buffer->start);
    give_back(destination, *buffer);
    *buffer = size > 0 ? take(destination, size, wanted) : (struct gc_range){0};
    self->taken[destination] += gc_range_size(*buffer);
    if (destination == SURVIVORS)
        self->first_survivor = buffer->start;
}

static char *take_own_room(struct copier *self, enum destination destination, size_t size) {
    struct gc_range room = take(destination, size, size);
    self->taken[destination] += gc_range_size(room);
    if (destination == SURVIVORS)
        note_survivors(self, room.start, room.end);
    return room.start;
}

char *evacuator_find_room(struct copier *self, enum destination destination, size_t size) {
    struct gc_range *buffer = &self->buffers[destination];
    if (size > gc_range_size(*buffer)) {
        size_t wanted = buffer_size(self, destination);
        // The buffer of a lone worker is the end of its space, so giving it back wastes nothing.
        bool may_waste = evacuator_job.workers > 1 || !source_of(destination)->space;
        if (size > wanted / BUFFER_PART && may_waste)
            return take_own_room(self, destination, size);
        replace_buffer(self, destination, size, gc_max(size, wanted));
        if (gc_range_size(*buffer) == 0)
            return NULL;
    }
    buffer->start += size;
    return buffer->start - size;
}

void evacuator_return_room(struct copier *self, enum destination destination, char *room,
                           size_t size) {
    struct gc_stack *survivors = &self->survivors;
    bool was_noted =
        gc_stack_size(survivors) > 0 && evacuator_survivors_in(survivors->top[-1]).start == room;
    if (was_noted)
        survivors->top--;
    if (!was_noted && self->buffers[destination].start == room + size)
        self->buffers[destination].start = room;
    else
        give_back(destination, (struct gc_range){room, room + size});
}

void evacuator_retire_buffers(struct copier *self) {
    replace_buffer(self, SURVIVORS, 0, 0);
    replace_buffer(self, OLD, 0, 0);
}
