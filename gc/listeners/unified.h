// HotSpot's unified logging: which lines -Xlog selects, where they go and how they are decorated.
// One thread at a time may write.
#ifndef GCLAB_UNIFIED_H
#define GCLAB_UNIFIED_H

#include <gclab/gc.h>

// The tag sets that lines are written under. All lines are of level info.
enum gc_log_tags {
    GC_LOG_GC,
    GC_LOG_INIT,
    GC_LOG_START,
    GC_LOG_PHASES,
    GC_LOG_HEAP,
    GC_LOG_AGE,
    GC_LOG_ERGO,
    GC_LOG_STATS,
    GC_LOG_CPU,
    GC_LOG_EXIT,
    GC_LOG_SAFEPOINT,
    GC_LOG_TAG_SETS,
};

// Takes one -Xlog option.
bool gc_log_configure(const char *option, struct gc_error *error);
// Opens the outputs. `clock_ns` is CLOCK_MONOTONIC at uptime zero.
bool gc_log_open(uint64_t clock_ns, struct gc_error *error);

bool gc_log_wants(enum gc_log_tags tags);
bool gc_log_is_on(void);
// Decorates the line as of `uptime_ns`, which may be past.
__attribute__((format(printf, 3, 4))) void gc_log(enum gc_log_tags tags, uint64_t uptime_ns,
                                                  const char *format, ...);
void gc_log_flush(void);

#endif
