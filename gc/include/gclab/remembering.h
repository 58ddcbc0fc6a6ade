// How a heap keeps track of old slots that lead to young objects. The parts that move objects are
// told, because they have to keep that record up to date.
#ifndef GCLAB_REMEMBERING_H
#define GCLAB_REMEMBERING_H

#include "cards.h"
#include "options.h"
#include "remembered.h"

enum gc_remembering {
    // By whichever of the last two the collector has set up. One that has both has to say.
    GC_REMEMBERING_UNSTATED,
    // There are no generations, and objects have no ages.
    GC_REMEMBER_NOTHING,
    // See cards.h. The starts of old objects are recorded.
    GC_REMEMBER_BY_CARDS,
    // See remembered.h. Old objects get GC_OLD_BITS.
    GC_REMEMBER_BY_REGIONS,
};

static inline enum gc_remembering gc_remembering_stated(enum gc_remembering remembering) {
    if (remembering != GC_REMEMBERING_UNSTATED)
        return remembering;
    if (gc_regions && gc_cards)
        gc_fatal("the collector has both cards and regions, and has to say which it remembers by");
    return gc_regions ? GC_REMEMBER_BY_REGIONS
           : gc_cards ? GC_REMEMBER_BY_CARDS
                      : GC_REMEMBER_NOTHING;
}

#endif
