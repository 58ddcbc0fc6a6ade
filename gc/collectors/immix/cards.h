// Finds the references from marked objects to unmarked ones, by the cards that stores dirtied.
#ifndef GCLAB_IMMIX_CARDS_H
#define GCLAB_IMMIX_CARDS_H

#include <gclab/collector.h>

// Cleans all the cards. It must end before marking starts, since it finds objects by their marks.
void cards_scan(unsigned workers);
// Passes what cards_scan found to the trace.
void cards_trace(struct gc_worker *worker);
// For when the marks are cleared.
void cards_reset(void);

#endif
