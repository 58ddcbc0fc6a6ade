// A copy of the object graph in ordinary memory, which says what the heap must hold.
//
// Each object carries the id of its twin. Only the thread that made a twin changes it. Functions
// that look at the whole graph need the other threads to be waiting.
#ifndef GCLAB_CHECK_MODEL_H
#define GCLAB_CHECK_MODEL_H

#include "embedder.h"

enum model_kind { MODEL_PAIR, MODEL_ARRAY, MODEL_BYTES, MODEL_WEAK };

// Zero stands for null.
typedef uint32_t model_id;

struct model_twin {
    enum model_kind kind;
    unsigned thread;
    // Of references, or of bytes. The one slot of a weak reference is its referent.
    uint32_t length;
    model_id *slots;
    // Zero until the object is hashed.
    _Atomic uint32_t hash;
    // A weak root to the object, or null.
    struct gc_slot *watch;
    // How the last search arrived here.
    struct model_arrival {
        unsigned search;
        model_id parent;
        // In the parent or, if that is null, among all the threads' roots.
        uint32_t slot;
        gc_ref object;
    } arrival;
};

struct model {
    struct model_twin *twins;
    _Atomic model_id count;
    unsigned thread_count, search;
    struct check_thread *threads[CHECK_MAX_THREADS];
    model_id roots[CHECK_MAX_THREADS][CHECK_ROOTS];
};

void model_init(struct model *model, unsigned thread_count, size_t capacity);
void model_free(struct model *model);

// Makes a twin, and its object in `*root`. A weak reference gets `*referent`. Safepoint.
model_id model_allocate(struct model *model, struct check_thread *self, enum model_kind kind,
                        uint32_t length, gc_ref *root, const gc_ref *referent);
// The same, by cloning `*root`, which is the thread's own pair or array. Safepoint.
model_id model_clone(struct model *model, struct check_thread *self, model_id original,
                     gc_ref *root);

uint32_t model_slot_count(const struct model_twin *twin);
size_t model_slot_offset(const struct model_twin *twin, uint32_t slot);
// Returns the twin of an object that came from a slot which other threads write.
model_id model_identify(struct model *model, struct check_thread *self, gc_ref object);
// Loads a slot of the thread's own object, and fails unless it holds what the twin's does.
gc_ref model_load(struct model *model, struct check_thread *self, model_id id, gc_ref object,
                  uint32_t slot);

// Compares everything that the roots reach. After a complete collection, `collected` also demands
// that everything else is gone.
void model_compare(struct model *model, struct check_thread *self, bool collected);

#endif
