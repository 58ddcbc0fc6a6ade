#include "compiler/engine/cache.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "classfile/arena.h"

enum { GRANULE = 128 };

static const uint8_t *executable;
static uint8_t *writable;
static atomic_size_t granule_count;
// By granule; null where it is free.
static struct jit_code **owners;
// The search for room starts here: after the latest code, or at the lowest that has been freed.
static size_t rover;

bool jit_cache_start(size_t bytes) {
    writable = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE,
                    -1, 0);
    if (writable == MAP_FAILED)
        return false;
    // With an old size of zero, this maps the same pages again.
    void *again = mremap(writable, 0, bytes, MREMAP_MAYMOVE);
    if (again == MAP_FAILED || mprotect(again, bytes, PROT_READ | PROT_EXEC) != 0)
        return false;
    executable = again;
    owners = vm_zeroed(bytes / GRANULE, sizeof *owners);
    granule_count = bytes / GRANULE;
    return true;
}

static void set_owner(size_t first, size_t bytes, struct jit_code *owner) {
    for (size_t granule = first; (granule - first) * GRANULE < bytes; granule++)
        owners[granule] = owner;
}

// The first of `wanted` free granules in a row, from `from` on; or the granule count.
static size_t find_room(size_t from, size_t wanted) {
    size_t run = 0;
    for (size_t granule = from; granule < granule_count; granule++) {
        run = owners[granule] ? 0 : run + 1;
        if (run == wanted)
            return granule + 1 - wanted;
    }
    return granule_count;
}

const uint8_t *jit_cache_allocate(size_t bytes, struct jit_code *owner) {
    const size_t wanted = (bytes + GRANULE - 1) / GRANULE;
    size_t first = find_room(rover, wanted);
    if (first == granule_count)
        first = find_room(0, wanted);
    if (first == granule_count)
        return NULL;
    set_owner(first, bytes, owner);
    rover = first + wanted;
    return executable + first * GRANULE;
}

void jit_cache_free(const uint8_t *start, size_t bytes) {
    const size_t first = (start - executable) / GRANULE;
    set_owner(first, bytes, NULL);
    rover = first < rover ? first : rover;
}

uint8_t *jit_cache_writable(const uint8_t *address) {
    return writable + (address - executable);
}

struct jit_code *jit_code_at(const void *address) {
    const size_t count = granule_count,
                 granule = ((uintptr_t)address - (uintptr_t)executable) / GRANULE;
    return granule < count ? owners[granule] : NULL;
}
