// The slow path of allocation: buffers, free lists of cells, and the stress mode.
#include <string.h>

#include "safepoint.h"

// A thread's buffers start small, so that many threads do not use up a small heap.
enum { MIN_BUFFER = 2 * 1024, MAX_BUFFER = 64 * 1024, BUFFERS_IN_HEAP = 256 };
// A collection finds each thread's buffer half empty, and that must be a small part of Eden.
enum { BUFFERS_IN_EDEN = 64, BUFFERS_FOR_EACH_MUTATOR = 16 };
// A buffer is zeroed a step at a time, and the next step is fetched while the mutator fills this
// one.
enum { ZEROING_STEP = 1024, CACHE_LINE = 64 };
// Each pause divides the size of a thread's buffers by this, so that an idle one's is soon tiny.
enum { BUFFER_DECAY = 4 };
// A buffer is given up once less than this part of it is left.
enum { BUFFER_WASTE = 32 };
// Of the stress mode's collections, one in this many is complete.
enum { STRESS_COMPLETE = 8 };

// Buffers and cells count when they are handed out, less what comes back unused.
_Atomic uint64_t core_allocated_bytes;

static void prepay(struct mutator *self, ptrdiff_t bytes) {
    self->prepaid_bytes += bytes;
    atomic_fetch_add_explicit(&core_allocated_bytes, bytes, memory_order_relaxed);
}

// A collector may hand out holes that are far smaller than the buffer that was asked for. An atomic
// addition for each would be most of their cost, so a whole buffer is counted ahead.
static void count_allocated(struct mutator *self, ptrdiff_t bytes) {
    self->allocated_bytes += bytes;
    if (bytes > self->prepaid_bytes)
        prepay(self, (ptrdiff_t)gc_max(bytes - self->prepaid_bytes, self->buffer_size));
    self->prepaid_bytes -= bytes;
}

static bool is_observed(void) {
    return core_observes_allocations || gc_settings.stress_interval;
}

// ---- Buffers

// What Eden allows; it changes only while the world is stopped.
static size_t eden_share = MAX_BUFFER;

void gc_fit_buffers_to_eden(size_t capacity) {
    size_t busy = 0;
    for (size_t i = 0; i < core_mutator_count(); i++)
        busy += core_mutator_at(i)->buffer_size >= MIN_BUFFER / BUFFER_DECAY;
    size_t count = gc_max(BUFFERS_IN_EDEN, BUFFERS_FOR_EACH_MUTATOR * busy);
    eden_share = gc_clamp(gc_align(capacity / count), MIN_BUFFER, MAX_BUFFER);
}

static void set_buffer(struct mutator *self, struct gc_range buffer) {
    self->fast.cursor = self->fast.limit = buffer.start;
    self->buffer_end = buffer.end;
}

static struct gc_range buffer_of(const struct mutator *self) {
    return (struct gc_range){self->fast.cursor, self->buffer_end};
}

// The fast path's `limit` is where the buffer's zeroed part ends.
static void zero_ahead(struct mutator *self, size_t bytes) {
    char *zeroed = self->fast.limit;
    char *limit = self->fast.cursor + gc_min(bytes, gc_range_size(buffer_of(self)));
    if (limit > zeroed) {
        memset(zeroed, 0, limit - zeroed);
        self->fast.limit = limit;
#pragma GCC unroll 16
        for (size_t offset = 0; offset < ZEROING_STEP; offset += CACHE_LINE)
            __builtin_prefetch(limit + offset, 1);
    }
}

bool gc_extend_limit(struct gc_mutator *mutator, const char *end) {
    struct mutator *self = mutator_of(mutator);
    size_t size = end - mutator->cursor;
    if (size > gc_min(gc_range_size(buffer_of(self)), MAX_BUFFER) || is_observed())
        return false;
    zero_ahead(self, size + ZEROING_STEP);
    return true;
}

// The buffer has room.
static gc_ref take_from_buffer(struct mutator *self, size_t size) {
    zero_ahead(self, size + (is_observed() ? 0 : ZEROING_STEP));
    char *object = self->fast.cursor;
    self->fast.cursor += size;
    return gc_ref_at(object);
}

static void retire_buffer(struct mutator *self) {
    struct gc_range unused = buffer_of(self);
    set_buffer(self, (struct gc_range){0});
    if (gc_range_size(unused) == 0)
        return;
    count_allocated(self, -gc_range_size(unused));
    if (core_collector->retire_buffer)
        core_collector->retire_buffer(&self->fast, unused);
}

// How much to ask for beyond an object that does not fit the present buffer.
static size_t next_buffer_size(struct mutator *self, size_t size) {
    if (core_collector->allocation != GC_ALLOCATE_BUFFERS || size > MAX_BUFFER ||
        gc_range_size(buffer_of(self)) > self->buffer_size / BUFFER_WASTE)
        return 0;
    retire_buffer(self);
    size_t most = gc_min(gc_align(gc_settings.initial_heap / BUFFERS_IN_HEAP), eden_share);
    self->buffer_size = gc_clamp(2 * self->buffer_size, MIN_BUFFER, most);
    return self->buffer_size;
}

// ---- Cells

static gc_ref *cells_of(struct mutator *self, size_t size) {
    return &(is_observed() ? self->hidden_cells : self->fast.cells)[size / GC_ALIGNMENT];
}

static gc_ref next_cell(gc_ref cell) {
    return atomic_load_explicit(&gc_header_of(cell)->identity_word, memory_order_relaxed);
}

static ptrdiff_t count_cells(gc_ref cell) {
    ptrdiff_t count = 0;
    for (; cell; cell = next_cell(cell))
        count++;
    return count;
}

gc_ref gc_supply_cells(struct gc_mutator *mutator, size_t size, gc_ref first, size_t count) {
    gc_ref *cells = cells_of(mutator_of(mutator), size), previous = *cells;
    if (first || previous)
        count_allocated(mutator_of(mutator),
                        ((ptrdiff_t)count - count_cells(previous)) * (ptrdiff_t)size);
    *cells = first;
    return previous;
}

void gc_flush_mutator(struct gc_mutator *mutator, void *context) {
    (void)context;
    struct mutator *self = mutator_of(mutator);
    GC_ASSERT(core_controls(self));
    retire_buffer(self);
    self->buffer_size = gc_align(self->buffer_size / BUFFER_DECAY);
    gc_drain_barriers(mutator);
    if (core_collector->flush)
        core_collector->flush(mutator);
    if (core_collector->allocation == GC_ALLOCATE_CELLS)
        for (size_t size = GC_ALIGNMENT; size <= GC_MAX_CELL_SIZE; size += GC_ALIGNMENT)
            gc_supply_cells(mutator, size, GC_NULL, 0);
    prepay(self, -self->prepaid_bytes);
}

uint64_t gc_bytes_allocated_by(struct gc_mutator *mutator) {
    struct mutator *self = mutator_of(mutator);
    GC_ASSERT(core_controls(self));
    uint64_t unused = gc_range_size(buffer_of(self));
    for (size_t size = GC_ALIGNMENT; size <= GC_MAX_CELL_SIZE; size += GC_ALIGNMENT)
        unused += count_cells(*cells_of(self, size)) * size;
    return self->allocated_bytes - unused;
}

// ---- Finding room

// Takes from the thread's buffer or cells, as the fast path does. That may have failed only because
// the buffer was not zeroed far enough, or because allocations are observed.
static gc_ref take_local(struct mutator *self, size_t size) {
    if (size <= gc_range_size(buffer_of(self)))
        return take_from_buffer(self, size);
    gc_ref cell = size <= GC_MAX_CELL_SIZE ? *cells_of(self, size) : GC_NULL;
    if (cell) {
        *cells_of(self, size) = next_cell(cell);
        atomic_store_explicit(&gc_header_of(cell)->identity_word, 0, memory_order_relaxed);
    }
    return cell;
}

static bool may_collect(const struct gc_allocation *allocation) {
    return core_collector->collect && !allocation->is_last_chance;
}

// Whatever work and waiting this takes, in however many steps, is reported as one delay.
static struct gc_range try_without_pause(struct mutator *self, struct gc_allocation *allocation) {
    self->delay.is_open = true;
    struct gc_range memory = core_collector->allocate(&self->fast, allocation);
    while (gc_range_size(memory) == 0 && may_collect(allocation) && core_collector->await_memory &&
           core_collector->await_memory(&self->fast, allocation->size))
        memory = core_collector->allocate(&self->fast, allocation);
    core_end_delay(&self->delay);
    return memory;
}

static struct gc_range ask_collector(struct mutator *self, struct gc_allocation *allocation) {
    allocation->is_last_chance = self->critical_depth > 0;
    for (;;) {
        struct gc_range memory = {0};
        if (allocation->size <= gc_settings.max_heap)
            memory = try_without_pause(self, allocation);
        if (gc_range_size(memory) > 0 || !may_collect(allocation) ||
            core_collect_for(self, allocation, &memory))
            return memory;
    }
}

// Zeroes the first `zeroed` bytes of the object.
static gc_ref take_new(struct mutator *self, gc_type type, size_t size, size_t zeroed) {
    struct gc_allocation allocation = {type, size, .wanted = size + next_buffer_size(self, size)};
    struct gc_range memory = ask_collector(self, &allocation);
    if (gc_range_size(memory) == 0)
        return GC_NULL;
    GC_ASSERT(gc_range_has(gc_heap, memory.start) && (uintptr_t)memory.start % GC_ALIGNMENT == 0);
    GC_ASSERT(gc_range_size(memory) >= size, "`allocate` returns enough room or none");
    if (core_collector->allocation != GC_ALLOCATE_BUFFERS)
        memory.end = memory.start + size;
    gc_unpoison(memory);
    memset(memory.start, 0, zeroed);
    count_allocated(self, (ptrdiff_t)gc_range_size(memory));
    if (gc_range_size(memory) > size) {
        retire_buffer(self);
        set_buffer(self, (struct gc_range){memory.start + size, memory.end});
    }
    return gc_ref_at(memory.start);
}

// ---- Long arrays

// Zeroing a long array at once would keep a pause waiting, so this polls between the pieces.
// Meanwhile the array is a root, and its type has no references, so that no trace reads the part
// that is not zeroed yet. In the end it gets its true type.
static gc_ref zero_in_pieces(struct mutator *self, gc_ref array, gc_type type, size_t size) {
    self->unfinished = array;
    for (size_t done = GC_BYTES_BETWEEN_POLLS; done < size; done += GC_BYTES_BETWEEN_POLLS) {
        gc_poll(&self->fast);
        memset(gc_address(self->unfinished) + done, 0, gc_min(GC_BYTES_BETWEEN_POLLS, size - done));
    }
    array = self->unfinished;
    self->unfinished = GC_NULL;
    // This changes only the type's bits, as a collector's thread may be changing the others.
    atomic_fetch_xor(&gc_header_of(array)->type_word, (gc_type_of(array) ^ type) << GC_TYPE_SHIFT);
    return array;
}

// ---- One allocation

static void stress(struct mutator *self) {
    static _Atomic uint64_t allocations;
    uint64_t count = ++allocations, interval = gc_settings.stress_interval;
    if (count % interval == 0)
        gc_collect_with_effort(
            &self->fast,
            count / interval % STRESS_COMPLETE ? GC_EFFORT_ORDINARY : GC_EFFORT_COMPLETE, "Stress");
}

static gc_ref allocate(struct gc_mutator *mutator, gc_type type, size_t size, uint32_t length) {
    struct mutator *self = mutator_of(mutator);
    GC_ASSERT(core_may_reach_safepoint(self));
    GC_ASSERT(!gc_world_is_stopped(), "an operation on the stopped world allocates nothing");
    GC_ASSERT(gc_type_details[type].layout.name, "the type is registered");
    gc_poll(mutator);
    if (gc_settings.stress_interval)
        stress(self);
    if (core_observes_allocations)
        TELL_LISTENERS(before_allocation, mutator);
    self->allocates_in_critical |= self->critical_depth > 0;
    enum gc_shape shape = gc_types[type].shape;
    bool is_long = shape != GC_SHAPE_RECORD && size > GC_BYTES_BETWEEN_POLLS;
    gc_ref object = is_long ? GC_NULL : take_local(self, size);
    uint32_t word = (is_long && shape == GC_SHAPE_REF_ARRAY ? GC_UNFINISHED_ARRAY : type)
                    << GC_TYPE_SHIFT;
    if (!object) {
        object = take_new(self, type, size, is_long ? GC_BYTES_BETWEEN_POLLS : size);
        if (!object)
            return GC_NULL;
        word |= core_collector->initial_bits ? core_collector->initial_bits(object) : 0;
    }
    if (shape != GC_SHAPE_RECORD)
        *(uint32_t *)(gc_address(object) + GC_LENGTH_OFFSET) = length;
    atomic_store_explicit(&gc_header_of(object)->type_word, word, memory_order_release);
    if (is_long)
        object = zero_in_pieces(self, object, type, size);
    if (core_observes_allocations)
        TELL_LISTENERS(allocated, mutator, object, size);
    return object;
}

gc_ref gc_allocate_slow(struct gc_mutator *mutator, gc_type type) {
    GC_ASSERT(gc_types[type].shape == GC_SHAPE_RECORD);
    return allocate(mutator, type, gc_types[type].size, 0);
}

gc_ref gc_allocate_array_slow(struct gc_mutator *mutator, gc_type type, uint32_t length) {
    GC_ASSERT(gc_types[type].shape != GC_SHAPE_RECORD);
    return allocate(mutator, type, gc_array_size(gc_types[type].element_size, length), length);
}

gc_ref gc_allocate_tentatively(struct gc_mutator *mutator, gc_type type, uint32_t length) {
    mutator_of(mutator)->allocates_tentatively = true;
    gc_ref object = gc_types[type].shape == GC_SHAPE_RECORD
                        ? gc_allocate_slow(mutator, type)
                        : gc_allocate_array_slow(mutator, type, length);
    mutator_of(mutator)->allocates_tentatively = false;
    return object;
}
