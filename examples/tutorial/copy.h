// Steps 2 and 3: what it means to reach an object in a copying collector.
#include <gclab/collector.h>
#include <string.h>

static struct gc_space halves[2] = {{.name = "Half A", .role = GC_SPACE_OLD},
                                    {.name = "Half B", .role = GC_SPACE_OLD}};
static struct gc_space *current = &halves[0], *reserve = &halves[1];

static void place(struct gc_space *space, size_t offset, size_t size) {
    space->start = gc_heap.start + offset;
    space->capacity = space->max = size;
    gc_space_register(space);
}

static gc_ref copy(struct gc_worker *worker, gc_ref object) {
    if (gc_forwarded(object))
        return gc_forwarded(object);
    size_t size = gc_object_size(object);
    struct gc_range room = gc_space_take(current, size, size);
    gc_unpoison(room);
    gc_ref moved = gc_ref_at(memcpy(room.start, gc_address(object), size));
    gc_set_type_word(moved, gc_type_word(moved) | GC_WATCHED_BIT); // For step 3.
    gc_forward(object, moved);
    gc_trace_push(worker, moved);
    return moved;
}

static void collect_all(const struct gc_request *request) {
    struct gc_space *from = current;
    current = reserve;
    reserve = from;
    gc_trace(&(struct gc_tracer){
        .reach = copy, .survivor = gc_forwarded, .clear_soft = request->clear_soft});
    gc_space_truncate(from, 0);
}
