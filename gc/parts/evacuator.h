// What the files of the evacuator share: evacuate.c, evacuation_room.c and tuned/evacuate.c.
#ifndef GCLAB_EVACUATOR_H
#define GCLAB_EVACUATOR_H

#include <gclab/collector.h>
#include <gclab/forwarding.h>

#pragma GCC visibility push(hidden)

enum destination { SURVIVORS, OLD };

// What one worker keeps to itself.
struct copier {
    // Room in each destination, which the worker uses without a lock.
    _Alignas(64) struct gc_range buffers[2];
    // It falls to zero once the survivor space is full.
    unsigned tenuring_threshold;
    // Indexed by the age that the copy has. Entry zero counts the promoted bytes.
    size_t bytes[GC_MAX_AGE + 1];
    // The objects that it has left in place.
    struct gc_stack kept;
    struct gc_worker *worker;
    // How much room it has taken from each destination.
    size_t taken[2];
    // The pieces that it has filled with survivors, and where the piece that it is filling starts.
    struct gc_stack survivors;
    char *first_survivor;
};

// The evacuation that is under way. Its `remembering` is stated, and it has at least one worker.
extern struct gc_evacuation evacuator_job;
extern struct copier evacuator_copiers[GC_MAX_WORKERS];

// ---- evacuate.c

// Whether an object is none of this evacuation's business.
bool evacuator_ignores(gc_ref object);
// Settles where a condemned object is to be, and says so in `*place`. Returns true for the one call
// that has copied or kept it; that caller has to have its fields traced.
bool evacuator_move(struct gc_worker *worker, gc_ref object, gc_ref *place);

GC_INLINE unsigned evacuator_age_in(gc_whole_header header) {
    return header >> GC_AGE_SHIFT & GC_MAX_AGE;
}

// Gives a copy the header that its original had, made one collection older or old, and counts it.
GC_INLINE void evacuator_finish_copy(struct copier *self, gc_ref copy, gc_whole_header header,
                                     size_t size, enum destination destination,
                                     enum gc_remembering remembering) {
    if (destination == SURVIVORS) {
        gc_write_header(copy, header + (1 << GC_AGE_SHIFT));
        self->bytes[evacuator_age_in(header) + 1] += size;
        return;
    }
    gc_write_header(copy, header | (remembering == GC_REMEMBER_BY_REGIONS ? GC_OLD_BITS : 0));
    self->bytes[0] += size;
    if (remembering == GC_REMEMBER_BY_CARDS)
        gc_record_start(copy, size);
}

// Records a slot that has been given `value`, if the next partial collection will need it as a
// root. With cards, the condemned bounds are those of the young generation.
GC_INLINE void evacuator_remember(struct gc_slot *slot, gc_ref value, struct gc_bounds condemned,
                                  enum gc_remembering remembering) {
    if (remembering == GC_REMEMBER_BY_REGIONS)
        gc_remember(slot, value);
    else if (remembering == GC_REMEMBER_BY_CARDS && gc_bounds_have(condemned, value))
        gc_card_dirty(slot);
}

// ---- evacuation_room.c

// Returns null if the destination is full.
char *evacuator_find_room(struct copier *self, enum destination destination, size_t size);
// Takes back what the first has just returned.
void evacuator_return_room(struct copier *self, enum destination destination, char *room,
                           size_t size);
// The piece that an item of `survivors` stands for.
struct gc_range evacuator_survivors_in(uint64_t item);
// Gives back what is left of the buffers.
void evacuator_retire_buffers(struct copier *self);

// ---- tuned/evacuate.c

// Gives the tracer the tuned `reach` and `drain`.
void evacuator_tune(struct gc_tracer *tracer);

#pragma GCC visibility pop

#endif
