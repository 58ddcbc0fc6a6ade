// Opportunistic evacuation: a trace that moves the objects it is asked to while there is room, and
// marks all others where they are.
#ifndef GCLAB_IMMIX_EVACUATION_H
#define GCLAB_IMMIX_EVACUATION_H

#include <gclab/collector.h>

// Does what gc_mark does, but moves the objects in candidate blocks and, if asked, the young ones.
// It leaves `free_bytes` in free blocks.
void evacuation_trace(const struct gc_marking *marking, bool young, size_t free_bytes);

#endif
