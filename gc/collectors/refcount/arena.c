#include "arena.h"

#include <gclab/blocks.h>
#include <jemalloc/jemalloc.h>
#include <stdio.h>
#include <string.h>

// jemalloc cannot be loaded late, so a library that needed it could not be either. A program that
// wants this collector links jemalloc itself; in any other, these are null.
#pragma weak mallctl
#pragma weak mallocx
#pragma weak nallocx
#pragma weak sdallocx

enum { LARGEST_SLAB = 16 * ARENA_PAGE };

static extent_hooks_t *system_hooks;
static unsigned arena, cache;
// The size of the object that jemalloc is finding room for.
static size_t requested;

static void *take_extent(extent_hooks_t *hooks, void *address, size_t size, size_t alignment,
                         bool *zero, bool *commit, unsigned index) {
    (void)hooks, (void)index;
    // Only jemalloc's own tables are aligned to more than a page. They do not belong in the heap.
    if (alignment > ARENA_PAGE) {
        gc_metadata_add(size);
        // In arena 0's name: ours may still be in the making, which jemalloc 5.2 does not survive.
        return system_hooks->alloc(system_hooks, address, size, alignment, zero, commit, 0);
    }
    // jemalloc first asks for megabytes to keep in store, and then for what it needs.
    if (address || size > gc_max(nallocx(requested, 0) + ARENA_PAGE, LARGEST_SLAB))
        return NULL;
    struct gc_range extent =
        gc_blocks_take(size, requested < GC_LARGE_OBJECT ? gc_blocks_large_reserve() : 0);
    if (extent.start && *zero) {
        gc_unpoison(extent);
        memset(extent.start, 0, size);
    }
    *commit = true;
    return extent.start;
}

// False means success.
static bool free_extent(extent_hooks_t *hooks, void *address, size_t size, bool committed,
                        unsigned index) {
    (void)hooks, (void)committed, (void)index;
    gc_blocks_free((struct gc_range){address, (char *)address + size});
    return false;
}

static int control(unsigned index, const char *setting, void *old, void *new, size_t size) {
    char name[64];
    snprintf(name, sizeof name, "arena.%u.%s", index, setting);
    return mallctl(name, old, old ? &size : NULL, new, new ? size : 0);
}

bool arena_start(struct gc_error *error) {
    static extent_hooks_t hooks = {.alloc = take_extent, .dalloc = free_extent};
    extent_hooks_t *ours = &hooks;
    size_t size = sizeof arena;
    ssize_t at_once = 0;
    if (!mallctl)
        return gc_fail(error, "refcount needs jemalloc, which this program has not loaded: link it "
                              "with -Wl,--no-as-needed -ljemalloc, or set "
                              "LD_PRELOAD=libjemalloc.so.2");
    if (!gc_blocks_start("Arena", ARENA_PAGE, error))
        return false;
    size_t page = 0;
    mallctl("arenas.page", &page, &(size_t){sizeof page}, NULL, 0);
    if (page != ARENA_PAGE)
        return gc_fail(error, "refcount needs a jemalloc with 4 KiB pages, not %zu bytes", page);
    int failure = control(0, "extent_hooks", &system_hooks, NULL, sizeof system_hooks);
    if (!failure)
        failure = mallctl("arenas.create", &arena, &size, &ours, sizeof ours);
    if (!failure)
        failure = control(arena, "dirty_decay_ms", NULL, &at_once, sizeof at_once);
    if (!failure)
        failure = control(arena, "muzzy_decay_ms", NULL, &at_once, sizeof at_once);
    if (!failure)
        failure = mallctl("tcache.create", &cache, &size, NULL, 0);
    if (failure)
        return gc_fail(error, "cannot create a jemalloc arena: %s", strerror(failure));
    return true;
}

// A cache of the larger sizes would hold much of a small heap.
GC_INLINE int flags_for(size_t size) {
    return MALLOCX_ARENA(arena) |
           (size <= GC_MAX_CELL_SIZE ? MALLOCX_TCACHE(cache) : MALLOCX_TCACHE_NONE);
}

size_t arena_cell_size(size_t size) {
    return nallocx(gc_round_up(size, ARENA_GRAIN), 0);
}

gc_ref arena_allocate(size_t size) {
    requested = gc_round_up(size, ARENA_GRAIN);
    return gc_ref_at(mallocx(requested, flags_for(size)));
}

void arena_free(gc_ref object, size_t size) {
    sdallocx(gc_address(object), gc_round_up(size, ARENA_GRAIN), flags_for(size));
}

void arena_flush(void) {
    mallctl("tcache.flush", NULL, NULL, &cache, sizeof cache);
    control(arena, "purge", NULL, NULL, 0);
}
