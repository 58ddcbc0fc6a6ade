#include "pages.h"

// A page's number is its address over the page size, so none has the number zero.
static struct page {
    // The next page of its class that waited when the sweep began, or zero.
    uint32_t next;
    uint8_t size_class;
    atomic_bool is_unswept;
} * pages;

// Between pauses the lists only get shorter. A page that was claimed in another way stays on its
// list, and is passed over.
static _Atomic uint32_t first_unswept[PAGE_CLASSES];
// Every page before the cursor has been claimed.
static _Atomic size_t cursor;
static size_t sweep_end;

static size_t number_of(const void *address) {
    return (uintptr_t)address / PAGE_SIZE;
}

static char *start_of(size_t number) {
    return (char *)(number * PAGE_SIZE);
}

bool pages_start(struct gc_error *error) {
    if (!gc_blocks_start("Heap", PAGE_SIZE, error))
        return false;
    pages = gc_side_table_new(__builtin_ctz(PAGE_SIZE), sizeof *pages);
    return true;
}

void pages_begin_sweep(void) {
    gc_blocks_free_unmarked();
    cursor = number_of(gc_heap.start);
    sweep_end = number_of(gc_blocks_extent().end);
    uint32_t firsts[PAGE_CLASSES] = {0};
    for (size_t number = sweep_end, first = cursor; number-- > first;) {
        struct page *page = &pages[number];
        bool is_taken = gc_block_is_taken(start_of(number));
        atomic_store_explicit(&page->is_unswept, is_taken, memory_order_relaxed);
        if (is_taken) {
            page->next = firsts[page->size_class];
            firsts[page->size_class] = number;
        }
    }
    for (unsigned size_class = 0; size_class < PAGE_CLASSES; size_class++)
        first_unswept[size_class] = firsts[size_class];
}

struct gc_range pages_take(unsigned size_class, size_t size, size_t reserve) {
    GC_ASSERT(size_class < PAGE_CLASSES);
    struct gc_range taken = gc_blocks_take(size, reserve);
    for (size_t number = number_of(taken.start); number < number_of(taken.end); number++)
        pages[number].size_class = size_class;
    return taken;
}

bool pages_is_unswept(const void *address) {
    return pages[number_of(address)].is_unswept;
}

static bool claim(size_t number) {
    return pages[number].is_unswept && atomic_exchange(&pages[number].is_unswept, false);
}

// Returns zero if the list is empty.
static size_t pop(unsigned size_class) {
    uint32_t first = first_unswept[size_class];
    while (first &&
           !atomic_compare_exchange_weak(&first_unswept[size_class], &first, pages[first].next))
        continue;
    return first;
}

// A page is seldom in the cache when its turn comes, so it is asked for one turn ahead.
GC_INLINE void fetch(size_t number) {
    enum { CACHE_LINE = 64, SECOND_LEVEL = 2 };
    for (size_t offset = 0; number && offset < PAGE_SIZE; offset += CACHE_LINE)
        __builtin_prefetch(start_of(number) + offset, 1, SECOND_LEVEL);
}

struct gc_range pages_claim_of_class(unsigned size_class, size_t most) {
    size_t first = pop(size_class);
    while (first && !claim(first))
        first = pop(size_class);
    if (!first)
        return (struct gc_range){0};
    size_t end = first + 1;
    while (end - first < most && pages[end - 1].next == end && claim(end))
        end++;
    fetch(pages[end - 1].next);
    return (struct gc_range){start_of(first), start_of(end)};
}

struct gc_range pages_claim_any(size_t most) {
    while (cursor < sweep_end) {
        size_t first = cursor++, end = first;
        while (end < gc_min(first + most, sweep_end) && claim(end))
            end++;
        if (end > first)
            return (struct gc_range){start_of(first), start_of(end)};
    }
    return (struct gc_range){0};
}
