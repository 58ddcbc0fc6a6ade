// Opportunistic evacuation: a trace that moves the objects of sparse blocks while there is room,
// and marks all others where they are.
#ifndef GCLAB_IMMIX_DEFRAGMENT_H
#define GCLAB_IMMIX_DEFRAGMENT_H

#include <gclab/collector.h>

// Chooses the emptiest blocks that the free ones can take in. Returns false if none is worth it.
bool defragment_choose(void);
// Traces the whole heap, whose marks are clear.
void defragment_trace(bool clear_soft, unsigned workers);

#endif
