// malloc/free has no heap to bound and no events, so it ignores the options.
#include "heap.h"

void heap_start(size_t option_count, const char *const options[]) {
    (void)option_count, (void)options;
}

void heap_finish(void) {}
