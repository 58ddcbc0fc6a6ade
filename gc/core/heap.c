// The heap's memory, and the tables beside it.
#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core.h"

enum { HEAP_ALIGNMENT = 32 << 20, LOWEST_TABLE = 8 << 20 };

#ifdef __SANITIZE_ADDRESS__
// The sanitizer's shadow memory begins just above.
#define ADDRESS_LIMIT ((size_t)2016 << 20)
#else
#define ADDRESS_LIMIT ((size_t)32 << 30)
#endif

struct gc_range gc_heap;
_Atomic uint8_t *gc_cards;
_Atomic gc_ref *gc_starts;

static _Atomic size_t table_bytes, other_bytes, peak_bytes;

// One grain more than the heap is mapped, so that vector loads may run past its last object.
size_t gc_largest_heap(void) {
    return ADDRESS_LIMIT - HEAP_ALIGNMENT - GC_GRAIN;
}

static char *map(void *address, size_t size, int flags) {
    char *start = mmap(address, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    // Valgrind and old kernels take MAP_FIXED_NOREPLACE for a hint.
    if (address && start != address) {
        munmap(start, size);
        errno = EEXIST;
        return NULL;
    }
    return start;
}

static struct gc_range whole_pages(struct gc_range range) {
    size_t page = sysconf(_SC_PAGESIZE);
    size_t start = gc_round_up((uintptr_t)range.start, page);
    size_t end = gc_round_down((uintptr_t)range.end, page);
    return (struct gc_range){(char *)start, (char *)gc_max(start, end)};
}

// Only those that lie wholly inside the range can become huge.
static void ask_for_huge_pages(struct gc_range range) {
    struct gc_range pages = whole_pages(range);
    if (gc_settings.huge_pages)
        madvise(pages.start, gc_range_size(pages), MADV_HUGEPAGE);
}

// Both limits count the whole mapping, however little of it is touched.
static const char *why_not_mapped(void) {
    struct rlimit data, addresses;
    if (errno == EEXIST)
        return "the low addresses that it needs are taken";
    if (errno != ENOMEM || getrlimit(RLIMIT_DATA, &data) || getrlimit(RLIMIT_AS, &addresses))
        return strerror(errno);
    return data.rlim_cur < addresses.rlim_cur   ? "`ulimit -d` leaves no room for it"
           : addresses.rlim_cur < RLIM_INFINITY ? "`ulimit -v` leaves no room for it"
                                                : strerror(errno);
}

bool gc_heap_reserve(size_t size, struct gc_error *error) {
    errno = EEXIST;
    for (size_t start = HEAP_ALIGNMENT; errno == EEXIST && start + size + GC_GRAIN <= ADDRESS_LIMIT;
         start += HEAP_ALIGNMENT) {
        if (!map((void *)start, size + GC_GRAIN, MAP_FIXED_NOREPLACE))
            continue;
        gc_heap = (struct gc_range){(char *)start, (char *)start + size};
        ask_for_huge_pages((struct gc_range){gc_heap.start, gc_heap.end + GC_GRAIN});
        if (core_collector->barriers & GC_BARRIER_CARDS) {
            gc_cards = gc_side_table_new(GC_CARD_SHIFT, sizeof *gc_cards);
            gc_starts = gc_side_table_new(GC_CARD_SHIFT, sizeof *gc_starts);
        }
        return true;
    }
    return gc_fail(error, "cannot reserve %zu MiB for the heap (-Xmx): %s", size >> 20,
                   why_not_mapped());
}

// Adding zero takes the page fault and keeps the contents, even if another thread is writing.
__attribute__((no_sanitize("address", "thread"))) static void touch(struct gc_range pages) {
    size_t page = sysconf(_SC_PAGESIZE);
    for (char *at = pages.start; at < pages.end; at += page)
        __asm__ volatile("lock addb $0, %0" : "+m"(*at));
}

void gc_heap_commit(struct gc_range range) {
    if (!gc_settings.pretouch)
        return;
    struct gc_range pages = whole_pages(range);
    // Linux has this advice from 5.14 on.
    if (madvise(pages.start, gc_range_size(pages), MADV_POPULATE_WRITE) != 0 && errno == EINVAL)
        touch(pages);
}

void gc_heap_release(struct gc_range range) {
    struct gc_range pages = whole_pages(range);
    if (pages.start < pages.end)
        madvise(pages.start, gc_range_size(pages), MADV_DONTNEED);
}

void gc_poison(struct gc_range range) {
    ASAN_POISON_MEMORY_REGION(range.start, gc_range_size(range));
}

void gc_unpoison(struct gc_range range) {
    ASAN_UNPOISON_MEMORY_REGION(range.start, gc_range_size(range));
}

// Compiled code reaches a table under the heap with no register to hold its address.
static char *map_low(size_t size) {
    static size_t next = LOWEST_TABLE;
    char *table =
        next + size <= HEAP_ALIGNMENT ? map((void *)next, size, MAP_FIXED_NOREPLACE) : NULL;
    if (table)
        next = gc_round_up(next + size, GC_GRAIN);
    return table;
}

// A table has entries from address zero, GC_NULL's included; those below the heap cost no memory.
void *gc_sparse_table_new(unsigned shift, size_t entry_size) {
    size_t size = ((((uintptr_t)gc_heap.end + GC_GRAIN) >> shift) + 1) * entry_size;
    char *table = map_low(size) ?: map(NULL, size, 0);
    if (!table) {
        struct gc_error error;
        gc_fail(&error, "cannot reserve %zu KiB for a table beside a heap of %zu MiB (-Xmx): %s",
                size >> 10, gc_settings.max_heap >> 20, why_not_mapped());
        core_refuse(&error);
    }
    table_bytes += (gc_range_size(gc_heap) >> shift) * entry_size;
    return table;
}

// The heap's range may be longer than -Xmx, but the rest of it is seldom used.
void *gc_side_table_new(unsigned shift, size_t entry_size) {
    char *table = gc_sparse_table_new(shift, entry_size);
    char *first = table + ((uintptr_t)gc_heap.start >> shift) * entry_size;
    size_t covered = gc_min(gc_range_size(gc_heap), gc_settings.max_heap);
    struct gc_range usual = {first, first + (covered >> shift) * entry_size};
    ask_for_huge_pages(usual);
    if (gc_settings.initial_heap == gc_settings.max_heap)
        gc_heap_commit(usual);
    return table;
}

void gc_metadata_add(ptrdiff_t bytes) {
    other_bytes += bytes;
    core_metadata_peak();
}

size_t core_metadata_peak(void) {
    double share = gc_heap.start ? (double)core_capacity() / (double)gc_range_size(gc_heap) : 0;
    size_t now = other_bytes + (size_t)(share * (double)table_bytes), peak = peak_bytes;
    while (now > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, now))
        continue;
    return gc_max(now, peak);
}
