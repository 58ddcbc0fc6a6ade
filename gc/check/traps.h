// Stops a thread just before it reads or writes the heap, whatever code it is running.
//
// A race needs another thread to come in between a read and the write that rests on it, a window of
// nanoseconds. So the heap's pages are protected, and the fault holds that window open. It needs no
// help from the collector, and a correct one cannot tell it from being descheduled.
#ifndef GCLAB_CHECK_TRAPS_H
#define GCLAB_CHECK_TRAPS_H

#include <gclab/heap.h>

enum trap_outcome {
    // The page stays open for this kind of access.
    TRAP_PASS,
    // The same, but the page that this thread wrote to before may be closed again.
    TRAP_KEEP_WATCHING,
    // The heap is closed again, but for this page.
    TRAP_CLOSE_ALL,
};

// Runs in a signal handler, outside pauses. The page can be read, as far as other threads let it.
// A write to a page that was closed to reads comes as a read first.
typedef enum trap_outcome trap_handler(char *address, struct gc_range page, bool is_write);

// Returns false if the collector or a sanitizer handles page faults; then the rest do nothing.
bool traps_start(trap_handler *handler);
void traps_close_heap(void);
void traps_open_heap(void);

#endif
