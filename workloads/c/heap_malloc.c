// malloc/free has no heap to bound and no events, so it ignores the options.
#include "heap.h"

// jemalloc reads this at start-up. gclab's heaps ask for huge pages, so the peer's does too.
const char *malloc_conf = "thp:always";

void heap_start(size_t option_count, const char *const options[]) {
    (void)option_count, (void)options;
}

void heap_finish(void) {}
