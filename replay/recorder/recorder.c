// The collector that `gclab record` runs a program on. It sees every allocation, because it gives
// out no buffers, and every load and store, because its barriers always call. One lock puts the
// threads' steps in an order that they could have had.
#include "format/writer.h"
#include "recorder/clearings.h"
#include "recorder/deaths.h"
#include "recorder/mirror.h"
#include "recorder/reactions.h"
#include "recorder/script.h"

#include <gclab/listener.h>
#include <sched.h>
#include <string.h>

enum {
    // An epoch ends by scanning the roots, so it is longer when they are many.
    EPOCH_BYTES = 32 * 1024,
    EPOCH_BYTES_PER_ROOT = 4,
    // Only an allocation can end an epoch. Without one, the steps are spilled.
    EPOCH_STEPS = 1 << 18,
    MOST_STEPS = 1 << 22,
    // The room between two collections: so many bytes or such a part of the live data, whichever is
    // more. It is small while references go into queues. A replay can put off what the program does
    // about them, but cannot bring it forward.
    SMALL_ROOM = 128 * 1024,
    SMALL_ROOM_PART = 8,
    LARGE_ROOM = 2 * 1024 * 1024,
    LARGE_ROOM_PART = 2,
    // With -Xmn, the large room is the Eden of such a young generation.
    EDEN_PERCENT = 80,
};

static const char *trace_path;
// From -Xmn, or zero.
static size_t young_size;
static struct gc_space heap = {.name = "Heap", .role = GC_SPACE_OLD};

static atomic_flag lock = ATOMIC_FLAG_INIT;
// Threads may run on for a moment after the trace has been closed.
static bool is_closed;
static uint64_t allocated_bytes, epoch_start_bytes, epoch_bytes = EPOCH_BYTES;

// Every step takes it, and a mutex costs twice as much. A thread that yields also lets the holder
// take many steps in a row.
static void take_lock(void) {
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
        sched_yield();
}

static void release_lock(void) {
    atomic_flag_clear_explicit(&lock, memory_order_release);
}

// ---- Barriers

static void end_step(void) {
    if (!is_closed && script_length() >= MOST_STEPS)
        script_spill();
    release_lock();
}

// The lock is held across the store itself.
static void before_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                         gc_ref value) {
    (void)mutator;
    take_lock();
    if (!is_closed)
        mirror_before_store(object, slot, value);
}

static void after_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                        gc_ref value) {
    (void)mutator;
    if (!is_closed)
        mirror_store(object, slot, value);
    end_step();
}

// An array copy calls these three in turn, and holds the lock from the first to the last.
static const struct gc_slot *copy_source;

static void load_elements(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    (void)mutator, (void)count;
    take_lock();
    copy_source = first;
}

static void before_copy(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    (void)mutator;
    if (!is_closed)
        mirror_copy(first, copy_source, count);
}

static void after_copy(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    (void)mutator, (void)first, (void)count;
    end_step();
}

// A name is not lost before the next safepoint. The slot may change until the lock is taken.
static gc_ref load(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot, gc_ref value) {
    (void)mutator;
    if (!object || !value || !script_wants_name(value))
        return value;
    take_lock();
    value = gc_slot_get(slot);
    if (!is_closed)
        mirror_load(object, slot, value);
    release_lock();
    return value;
}

// ---- Allocation and epochs

static bool is_time_to_collect(size_t size) {
    return heap.used + size > heap.capacity || deaths_are_overdue();
}

// A large object comes first in its epoch, when it is known just what the stacks hold.
static bool is_epoch_over(size_t size) {
    uint64_t bytes = allocated_bytes - epoch_start_bytes;
    return !is_closed && (script_length() > EPOCH_STEPS || (bytes && bytes + size > epoch_bytes));
}

static bool may_allocate(const struct gc_allocation *allocation) {
    if (allocation->after != GC_EFFORT_NONE || allocation->is_last_chance || is_closed)
        return heap.used + allocation->size <= heap.max;
    return !is_time_to_collect(allocation->size) && !is_epoch_over(allocation->size);
}

static gc_ref take(const struct gc_allocation *allocation) {
    gc_ref object = cells_take(allocation->size);
    if (!object)
        return GC_NULL;
    if (gc_types[allocation->type].shape == GC_SHAPE_REF_ARRAY)
        cells_note_array(object, allocation->size);
    heap.used += allocation->size;
    heap.capacity = gc_max(heap.capacity, heap.used);
    if (!is_closed) {
        allocated_bytes += allocation->size;
        deaths_add(object);
        mirror_allocation(object, allocation->type, allocation->size);
    }
    return object;
}

// Whether this thread's latest allocation failed for lack of room.
static _Thread_local bool needs_collection;

static struct gc_range allocate(struct gc_mutator *mutator,
                                const struct gc_allocation *allocation) {
    (void)mutator;
    take_lock();
    bool is_allowed = may_allocate(allocation);
    char *start = gc_address(is_allowed ? take(allocation) : GC_NULL);
    if (!start)
        needs_collection = is_allowed || is_closed || is_time_to_collect(allocation->size);
    release_lock();
    return (struct gc_range){start, start ? start + allocation->size : NULL};
}

// Another thread may have ended it meanwhile.
static void end_epoch(void *size) {
    take_lock();
    if (is_epoch_over(*(const size_t *)size)) {
        epoch_bytes = gc_max(EPOCH_BYTES, mirror_end_epoch() * EPOCH_BYTES_PER_ROOT);
        epoch_start_bytes = allocated_bytes;
    }
    release_lock();
}

static bool await_memory(struct gc_mutator *mutator, size_t size) {
    if (!needs_collection)
        gc_with_world_stopped(mutator, end_epoch, &size);
    return !needs_collection;
}

// Until so many bytes have been allocated, routine collections are early ones.
static uint64_t early_end;

static size_t small_room(void) {
    return gc_max(heap.used / SMALL_ROOM_PART, SMALL_ROOM);
}

static size_t large_room(void) {
    return young_size ? gc_max(young_size / 100 * EDEN_PERCENT, small_room())
                      : gc_max(heap.used / LARGE_ROOM_PART, LARGE_ROOM);
}

static size_t next_room(bool queues_are_busy) {
    static size_t room;
    room = gc_clamp(queues_are_busy ? 0 : 2 * room, small_room(), large_room());
    return room;
}

// Each collection is complete, but reports only the effort that was asked for. So the VM unloads no
// classes after a routine collection, and comes to ask for a complete one when it would in a roomy
// heap.
static enum gc_effort collect(const struct gc_request *request) {
    take_lock();
    if (!is_closed) {
        bool is_early = request->effort == GC_EFFORT_ORDINARY && !request->clear_soft &&
                        allocated_bytes + request->size < early_end;
        mirror_mark(request->clear_soft, is_early);
        epoch_start_bytes = allocated_bytes;
        heap.used = cells_sweep();
        if (!is_early)
            early_end = allocated_bytes + large_room();
        size_t room = gc_min(next_room(reactions_restart()), early_end - allocated_bytes);
        heap.capacity = gc_min(heap.used + room + request->size, heap.max);
    }
    release_lock();
    return request->effort;
}

// ---- Beginning and end

// The collection has just ended an epoch, so no step is waiting.
static void after_pause(const struct gc_pause_event *event) {
    take_lock();
    mirror_forget_types();
    bool is_explicit = strcmp(event->cause, "System.gc()") == 0;
    if (!is_closed && (is_explicit || strcmp(event->cause, "Metadata GC Threshold") == 0)) {
        writer_allow_break();
        writer_put(is_explicit ? TRACE_COLLECT : TRACE_UNLOAD_CLASSES);
    }
    release_lock();
}

static void end(const struct gc_end_event *event) {
    (void)event;
    take_lock();
    is_closed = true;
    mirror_finish();
    deaths_write();
    clearings_write();
    writer_close(deaths_object_count(), allocated_bytes, deaths_epoch());
    release_lock();
}

static bool start_listening(const struct gc_start_event *event, bool *wanted,
                            struct gc_error *error) {
    (void)event, (void)error;
    *wanted = trace_path != NULL;
    return true;
}

static bool start(struct gc_error *error) {
    if (!trace_path)
        return gc_fail(error, "the recorder needs -XX:TraceFile=FILE");
    if (!cells_start(error))
        return false;
    heap.max = gc_settings.max_heap;
    heap.capacity = gc_min(SMALL_ROOM, heap.max);
    early_end = large_room();
    gc_space_register(&heap);
    gc_barrier_add(
        (struct gc_barrier){.hook = GC_BEFORE_STORE, .store = before_store, .copy = before_copy});
    gc_barrier_add(
        (struct gc_barrier){.hook = GC_AFTER_STORE, .store = after_store, .copy = after_copy});
    gc_barrier_add((struct gc_barrier){.hook = GC_ON_LOAD, .load = load, .copy = load_elements});
    gc_barrier_add((struct gc_barrier){.hook = GC_ON_WEAK_LOAD, .load = load});
    writer_open(trace_path);
    deaths_start(trace_path);
    script_start();
    mirror_start();
    return true;
}

static bool parse_young_size(const char *option, struct gc_error *error) {
    return (gc_parse_size(option + strlen("-Xmn"), &young_size) && young_size > 0) ||
           gc_fail(error, "invalid size in '%s'; write a whole number, as in 512k or 64m", option);
}

static const struct gc_option options[] = {
    {"-Xmn", .parse = parse_young_size,
     .help = "Weak caches are emptied as in a young generation of this size"},
    {"TraceFile", .text = &trace_path, .help = "Where the trace goes"},
    {0},
};

static const struct gc_collector recorder = {
    .name = "recorder",
    .summary = "Writes what the program does to its heap to a trace",
    .options = options,
    .allocation = GC_ALLOCATE_CELLS,
    .pins = true,
    .start = start,
    .allocate = allocate,
    .await_memory = await_memory,
    .collect = collect,
};

static const struct gc_listener observer = {
    .start = start_listening, .after_pause = after_pause, .end = end};

GC_REGISTER_COLLECTOR(recorder)
GC_REGISTER_LISTENER(observer)
