# The executable itself must need jemalloc if it is to run refcount: it cannot be loaded later.
NEEDS_JEMALLOC := -Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state
