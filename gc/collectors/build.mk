GC_LIBRARIES += -ljemalloc
