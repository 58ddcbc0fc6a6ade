#include "births.h"

#include <pthread.h>

#include "states.h"

// A mutator is given cells until they have this many bytes.
enum { CLASSES = GC_MAX_CELL_SIZE / ARENA_GRAIN + 1, BATCH = 3072 };

// The pooled cells of one size, as a list of the pages in which they start.
static struct pool {
    struct gc_stack pages;
    // The cells of the first so many pages are with mutators or hold new objects.
    size_t given_pages;
    size_t cells, given_cells;
    // How many were given in the last interval, and so how many are worth keeping.
    size_t demand;
} pools[CLASSES];
// For each size of object, in words.
static struct pool *pools_by_size[GC_MAX_CELL_SIZE / GC_ALIGNMENT + 1];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// The new objects that are too large for a pool, each with its size in words in the upper half.
static struct gc_stack larger;
static _Atomic size_t bytes;

static void poison(gc_ref object, size_t size) {
#ifdef __SANITIZE_ADDRESS__
    gc_poison((struct gc_range){gc_address(object), gc_address(object) + size});
#endif
    (void)object, (void)size;
}

void births_start(void) {
    for (size_t size = GC_ALIGNMENT; size <= GC_MAX_CELL_SIZE; size += GC_ALIGNMENT)
        pools_by_size[size / GC_ALIGNMENT] = &pools[arena_cell_size(size) / ARENA_GRAIN];
}

static struct pool *pool_for(size_t size) {
    return pools_by_size[size / GC_ALIGNMENT];
}

static size_t cell_size_of(const struct pool *pool) {
    return (size_t)(pool - pools) * ARENA_GRAIN;
}

GC_INLINE void keep(struct pool *pool, gc_ref cell) {
    states_set_and_list(cell, STATE_POOLED, &pool->pages);
    pool->cells++;
}

static void give_to_arena(gc_ref cell, size_t size) {
    state_set(cell, STATE_UNLISTED);
    arena_free(cell, size);
}

// Frees cells that no mutator has been given, until at most `most` are left in all.
static void trim(struct pool *pool, size_t most) {
    while (pool->cells > most && gc_stack_size(&pool->pages) > pool->given_pages) {
        gc_ref cells[ARENA_CELLS_IN_PAGE];
        size_t count = states_gather(*--pool->pages.top, STATE_POOLED, cells);
        for (size_t i = 0; i < count; i++)
            give_to_arena(cells[i], cell_size_of(pool));
        pool->cells -= count;
    }
}

void births_release(void) {
    for (struct pool *pool = pools; pool < pools + CLASSES; pool++)
        trim(pool, 0);
    arena_flush();
}

static gc_ref allocate_or_release(size_t size) {
    gc_ref object = arena_allocate(size);
    if (object)
        return object;
    uint64_t began = gc_now();
    births_release();
    gc_mutator_worked(began, "Release Cells");
    return arena_allocate(size);
}

// These two return how many cells they put in `batch`.

static size_t take_pooled_cells(size_t size, gc_ref batch[]) {
    struct pool *pool = pool_for(size);
    size_t count = 0;
    while (count * cell_size_of(pool) < BATCH && pool->given_pages < gc_stack_size(&pool->pages))
        count += states_gather(pool->pages.base[pool->given_pages++], STATE_POOLED, batch + count);
    if (pool->given_pages < gc_stack_size(&pool->pages))
        __builtin_prefetch(&states[pool->pages.base[pool->given_pages]]);
    return count;
}

// For a pool whose cells are all given.
static size_t take_arena_cells(size_t size, gc_ref batch[]) {
    struct pool *pool = pool_for(size);
    size_t count = 0;
    for (gc_ref cell = allocate_or_release(size); cell; cell = arena_allocate(size)) {
        keep(pool, cell);
        batch[count++] = cell;
        if (count * cell_size_of(pool) >= ARENA_PAGE)
            break;
    }
    pool->given_pages = gc_stack_size(&pool->pages);
    return count;
}

static gc_ref zero_and_link(const gc_ref batch[], size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(gc_address(batch[i]), 1);
    gc_ref next = GC_NULL;
    while (count-- > 0) {
        gc_zero_cell(batch[count], size);
        atomic_store_explicit(&gc_header_of(batch[count])->identity_word, next,
                              memory_order_relaxed);
        next = batch[count];
    }
    return next;
}

gc_ref births_allocate(struct gc_mutator *mutator, size_t size) {
    gc_ref batch[BATCH / ARENA_GRAIN + ARENA_CELLS_IN_PAGE];
    size_t count = 0;
    pthread_mutex_lock(&lock);
    if (size <= GC_MAX_CELL_SIZE) {
        count = take_pooled_cells(size, batch);
        if (count == 0)
            count = take_arena_cells(size, batch);
        pool_for(size)->given_cells += count;
    } else {
        batch[0] = allocate_or_release(size);
        if (batch[0]) {
            count = 1;
            gc_stack_push(&larger, size / GC_ALIGNMENT << 32 | batch[0]);
        }
    }
    pthread_mutex_unlock(&lock);
    bytes += count * size;
    if (count > 1)
        gc_supply_cells(mutator, size, zero_and_link(batch + 1, count - 1, size), count - 1);
    return count > 0 ? batch[0] : GC_NULL;
}

// The mutator's unused cells still count as given out. The pause takes them for objects that died.
void births_flush(struct gc_mutator *mutator) {
    size_t unused = 0;
    for (size_t size = GC_ALIGNMENT; size <= GC_MAX_CELL_SIZE; size += GC_ALIGNMENT)
        for (gc_ref cell = gc_supply_cells(mutator, size, GC_NULL, 0); cell; unused += size)
            cell = atomic_load_explicit(&gc_header_of(cell)->identity_word, memory_order_relaxed);
    bytes -= unused;
}

size_t births_bytes(void) {
    return bytes;
}

// A cell that no object took is still zeroed.
void births_for_each(void (*visit)(gc_ref object)) {
    for (const struct pool *pool = pools; pool < pools + CLASSES; pool++) {
        for (size_t page = 0; page < pool->given_pages; page++) {
            gc_ref cells[ARENA_CELLS_IN_PAGE];
            size_t count = states_gather(pool->pages.base[page], STATE_POOLED, cells);
            for (size_t i = 0; i < count; i++)
                if (gc_type_of(cells[i]) != GC_NO_TYPE)
                    visit(cells[i]);
        }
    }
    for (const uint64_t *object = larger.base; object < larger.top; object++)
        visit((gc_ref)*object);
}

GC_TUNED static size_t count_pooled(size_t page) {
    size_t count = 0;
    for (size_t entry = page; entry < page + STATES_IN_PAGE; entry++)
        count += __builtin_popcountll(states_in_entry(entry, STATE_POOLED));
    return count;
}

static void poison_pooled(size_t page, size_t size) {
    gc_ref cells[ARENA_CELLS_IN_PAGE];
    for (size_t i = states_gather(page, STATE_POOLED, cells); i > 0; i--)
        poison(cells[i - 1], size);
}

// The objects that got a count have left the pool, so all that is still in it is free.
static void settle_pool(struct pool *pool) {
    uint64_t *kept = pool->pages.base;
    size_t cells = 0;
    for (const uint64_t *page = pool->pages.base; page < pool->pages.top; page++) {
        size_t count = count_pooled(*page);
        if (GC_SANITIZED)
            poison_pooled(*page, cell_size_of(pool));
        if (count > 0)
            *kept++ = *page;
        cells += count;
    }
    pool->pages.top = kept;
    *pool = (struct pool){pool->pages, .cells = cells, .demand = pool->given_cells};
    trim(pool, 2 * pool->demand);
}

void births_settle(void) {
    GC_ASSERT(gc_world_is_stopped());
    for (struct pool *pool = pools; pool < pools + CLASSES; pool++)
        settle_pool(pool);
    for (uint64_t object; gc_stack_pop(&larger, &object);)
        if (!state_is_resident((gc_ref)object))
            births_free((gc_ref)object, (object >> 32) * GC_ALIGNMENT);
    bytes = 0;
}

void births_free(gc_ref object, size_t size) {
    poison(object, size);
    if (size <= GC_MAX_CELL_SIZE && pool_for(size)->cells < pool_for(size)->demand)
        keep(pool_for(size), object);
    else
        give_to_arena(object, size);
}
