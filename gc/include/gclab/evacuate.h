// The evacuator: copies what is reachable out of a condemned range, by any number of workers.
//
// An object that finds no room stays where it is, and the evacuation goes on, so that in the end
// every reference is valid either way. The cards or the remembered sets are kept up to date.
#ifndef GCLAB_EVACUATE_H
#define GCLAB_EVACUATE_H

#include "remembering.h"
#include "trace.h"

// A contiguous space, or else two thread-safe functions that work as gc_space_take and
// gc_space_give_back do. What is given back to them is not formatted.
struct gc_destination {
    struct gc_space *space;
    struct gc_range (*take)(size_t size, size_t wanted);
    void (*give_back)(struct gc_range unused);
};

struct gc_evacuation {
    // In a heap with regions (see remembered.h), only those that are flagged as condemned.
    struct gc_range condemned;

    // An object younger than the threshold goes to `survivors`, a year older, if it fits there.
    // Any other goes to `old`. With GC_REMEMBER_NOTHING, all do.
    struct gc_destination survivors, old;
    unsigned tenuring_threshold;

    // Optional. Told of each object that found no room or is pinned, once the evacuation is over.
    void (*kept)(gc_ref object);

    // Optional. Runs on each worker, and pushes a gc_slot_task for each field of the heap that is a
    // root. Without regions, each points into `condemned` and is pushed only once.
    void (*more_roots)(struct gc_worker *worker);
    bool partial, clear_soft;
    unsigned workers;
    enum gc_remembering remembering;
};

struct gc_evacuated {
    // Bytes copied to `survivors` by their new age, and in all; to `old`; and left in place.
    size_t by_age[GC_MAX_AGE + 1], survived, promoted, kept;
    // Of those left in place.
    size_t pinned;
};

// Processes references and weak roots too. Only in a pause.
struct gc_evacuated gc_evacuate(const struct gc_evacuation *evacuation);

// Afterwards, in the same pause: claims the next piece of what it has copied to `survivors`, from a
// counter that starts at zero. The objects of a piece lie side by side. Thread-safe.
bool gc_claim_survivors(_Atomic size_t *next, struct gc_range *piece);

#endif
