// Sliding compaction in one pass over the objects, by any number of workers.
//
// An object's new address is the number of marked words before it, which a table with an entry for
// each word of the mark bitmap gives at once. So no forwarding address is stored, and each object
// is updated and moved in one visit (Kermany and Petrank, "The Compressor", PLDI 2006).
#ifndef GCLAB_COMPACT_H
#define GCLAB_COMPACT_H

#include "marks.h"
#include "remembering.h"

struct gc_compaction {
    // Where there are objects, in order of address; each range starts on a grain. The objects
    // slide to the start of the first range, across any gaps.
    const struct gc_range *ranges;
    unsigned range_count;
    // Objects at the start stay in place, among fillers, until this much is wasted.
    size_t waste;
    unsigned workers;
    // Optional: where the objects of each range after the first go, in order and no higher than
    // they are. A range may then also start with the first object that starts in some card.
    char *const *destinations;
    enum gc_remembering remembering;
};

// Makes the tables, the mark bitmap too, after gc_heap_reserve.
void gc_compaction_start(void);

// Follows a gc_mark that began with no marks. Updates all roots and fields, makes all the objects
// old in the way that `remembering` asks, and clears the marks. Returns the bytes now in use.
size_t gc_compact(const struct gc_compaction *compaction);

#endif
