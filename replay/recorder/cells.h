// The recorder's heap. Objects never move, and each has the recorder's notes just before it.
#ifndef REPLAY_CELLS_H
#define REPLAY_CELLS_H

#include <gclab/collector.h>

struct notes {
    // How many objects were born before it.
    uint64_t serial;
    // Its name in the script, or zero. Load barriers read it without the lock.
    _Atomic uint32_t name;
    // One more than the number of its root in the trace, or zero.
    uint32_t root;
    // One more than the latest epoch in which deaths_witness saw it.
    uint32_t witnessed;
    uint8_t size_class;
    bool is_marked;
    bool has_died : 1;
    // A reference that a collection has handed over, until it leaves its queue; and such a queue.
    bool is_due : 1, is_queue : 1;
};

static inline struct notes *notes_of(gc_ref object) {
    return (struct notes *)gc_address(object) - 1;
}

// Every object that has not been swept.
extern struct gc_stack cells_objects;

bool cells_start(struct gc_error *error);
// Returns room with zeroed notes and a zeroed header, or GC_NULL.
gc_ref cells_take(size_t size);
// Lets cells_array_with find this array of references, which has `size` bytes.
void cells_note_array(gc_ref array, size_t size);
gc_ref cells_array_with(const struct gc_slot *element);
// Marks what is reachable, and settles reference objects and weak roots. Only in a pause. It fills
// in `reach` and `survivor`.
void cells_mark(struct gc_tracer tracer);
// Frees what has no mark, and clears the marks. Returns the bytes that are left.
size_t cells_sweep(void);

#endif
