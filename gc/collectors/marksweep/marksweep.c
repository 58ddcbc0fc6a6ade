// Mark-sweep with size-class free lists and lazy sweeping (McCarthy, 1960; Hughes, 1982).
//
// A collection marks what is reachable in a side bitmap, and frees the pages that have no marks.
// The other pages are left for the mutators to sweep. One whose free list runs out sweeps a page of
// that list's size class, or else takes a free page, or else borrows from the other classes.
// Objects never move.
//
// Invariant: no part of a page that has marks is on a free list until the page has been swept.
#include <gclab/free_list.h>
#include <gclab/verify.h>
#include <string.h>

#include "pages.h"

// Each small size is a class, whose free list is of equal cells. The medium sizes make a few
// classes, whose lists are of chunks that are cut to fit. A large object has pages to itself.
enum {
    LARGE_CLASS = 0,
    FIRST_MEDIUM_CLASS = GC_MAX_CELL_SIZE / GC_ALIGNMENT + 1,
    MEDIUM_CLASSES = 4,
    // The list of chunks that any class may use comes after those of the medium classes.
    COMMON_LIST = MEDIUM_CLASSES,
    LISTS,
};

// The most pages that are swept into chunks at once, and the least bytes of cells worth making.
enum { SWEEP_STEP = 16, ENOUGH_CELLS = PAGE_SIZE / 2 };
// A medium class takes free pages for this many objects at once, but at most this part of the heap.
enum { OBJECTS_IN_SPAN = 8, SPANS_IN_HEAP = 512 };
// A page is swept into cells unless they would miss more than this part of its free memory.
enum { WASTED_PART = 4 };
// Borrowing mixes the sizes, so a collection is preferred once this part of the room is all that is
// left.
enum { UNBORROWED_PART = 8 };

// What one mutator has, beside the cells that it pops inline.
struct chunks {
    struct gc_free_list lists[LISTS];
};

// Classes borrow while less than this is used.
static size_t borrowing_limit = SIZE_MAX;

// Each medium class ends at four times the size that the one before ends at.
static unsigned class_of(size_t size) {
    if (size <= GC_MAX_CELL_SIZE)
        return size / GC_ALIGNMENT;
    unsigned size_class = FIRST_MEDIUM_CLASS;
    for (size_t end = 4 * GC_MAX_CELL_SIZE; size > end; end *= 4)
        size_class++;
    GC_ASSERT(size_class < FIRST_MEDIUM_CLASS + MEDIUM_CLASSES);
    return size_class;
}

// ---- Chunks

// Returns false if there were no pages.
static bool sweep_into(struct gc_free_list *list, struct gc_range pages) {
    if (!pages.start)
        return false;
    uint64_t began = gc_now();
    gc_free_list_sweep(list, pages);
    gc_mutator_worked(began, "Sweep");
    return true;
}

// It takes room for several objects if it can, as the end of the last page may be of no use.
static bool add_pages(struct gc_free_list *list, size_t size, size_t reserve) {
    size_t span = gc_min(OBJECTS_IN_SPAN * size, gc_blocks_space.capacity / SPANS_IN_HEAP);
    struct gc_range pages = pages_take(class_of(size), gc_max(span, size), reserve);
    if (!pages.start)
        pages = pages_take(class_of(size), size, reserve);
    gc_free_list_add(list, pages);
    return pages.start;
}

// For a class that has run out: any hole will do, and then a page of the large objects' reserve.
static struct gc_range borrow(struct chunks *chunks, const struct gc_allocation *request,
                              size_t wanted) {
    if (gc_blocks_space.used >= borrowing_limit && !request->after && !request->is_last_chance)
        return (struct gc_range){0};
    struct gc_free_list *common = &chunks->lists[COMMON_LIST];
    struct gc_range room = gc_free_list_take(common, request->size, wanted);
    while (!room.start && sweep_into(common, pages_claim_any(SWEEP_STEP)))
        room = gc_free_list_take(common, request->size, wanted);
    for (unsigned i = 0; !room.start && i < MEDIUM_CLASSES; i++)
        room = gc_free_list_take(&chunks->lists[i], request->size, wanted);
    if (!room.start && add_pages(common, request->size, gc_blocks_large_reserve()))
        room = gc_free_list_take(common, request->size, wanted);
    return room;
}

static struct gc_range allocate_medium(struct chunks *chunks, const struct gc_allocation *request) {
    size_t size = request->size;
    struct gc_free_list *list = &chunks->lists[class_of(size) - FIRST_MEDIUM_CLASS];
    for (;;) {
        struct gc_range room = gc_free_list_take(list, size, size);
        if (room.start)
            return room;
        if (!sweep_into(list, pages_claim_of_class(class_of(size), SWEEP_STEP)) &&
            !add_pages(list, size, gc_blocks_wanted_reserve()))
            return borrow(chunks, request, size);
    }
}

// ---- Cells

// A free list in the making.
struct cells {
    size_t size, bytes;
    gc_ref first, *last_link;
};

// The cell is zeroed, so the list ends with it.
GC_INLINE void append(struct cells *cells, gc_ref cell) {
    *cells->last_link = cell;
    cells->last_link = (gc_ref *)&gc_header_of(cell)->identity_word;
    cells->bytes += cells->size;
}

// What is left over is too small for a cell.
GC_INLINE void cut_into_cells(struct cells *cells, struct gc_range room, struct chunks *chunks) {
    if (!room.start)
        return;
    gc_unpoison(room);
    memset(room.start, 0, gc_range_size(room));
    for (; room.start + cells->size <= room.end; room.start += cells->size)
        append(cells, gc_ref_at(room.start));
    gc_free_list_add(&chunks->lists[COMMON_LIST], room);
}

GC_INLINE void sweep_page(struct cells *cells, struct gc_range page, struct chunks *chunks) {
    gc_ref dead[PAGE_SIZE / GC_ALIGNMENT];
    size_t count = 0, words = cells->size / GC_ALIGNMENT;
    // No processor could predict which cells are dead, so this lists them without a branch.
    for (size_t cell = gc_ref_at(page.start); cell + words <= gc_ref_at(page.end); cell += words) {
        dead[count] = cell;
        count += !gc_has_marks(cell, words);
    }
    // Objects of other sizes leave holes that do not line up with the cells.
    size_t unmarked = PAGE_SIZE - gc_marked_bytes(page);
    if (count * cells->size < unmarked - unmarked / WASTED_PART) {
        gc_free_list_sweep(&chunks->lists[COMMON_LIST], page);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        gc_zero_cell(dead[i], cells->size);
        append(cells, dead[i]);
    }
}

// Sweeps pages of the cells' own class, until it has enough or there are no more.
GC_INLINE void sweep_into_cells(struct cells *cells, struct chunks *chunks) {
    struct gc_range page = pages_claim_of_class(class_of(cells->size), 1);
    if (!page.start)
        return;
    uint64_t began = gc_now();
    while (page.start) {
        sweep_page(cells, page, chunks);
        if (cells->bytes >= ENOUGH_CELLS)
            break;
        page = pages_claim_of_class(class_of(cells->size), 1);
    }
    gc_mutator_worked(began, "Sweep");
}

// The object gets the first of the new cells, and the mutator the others.
static struct gc_range allocate_small(struct gc_mutator *mutator,
                                      const struct gc_allocation *request) {
    struct chunks *chunks = gc_mutator_state(mutator);
    size_t size = request->size;
    struct cells cells = {.size = size, .last_link = &cells.first};
    sweep_into_cells(&cells, chunks);
    if (cells.bytes == 0)
        cut_into_cells(&cells, pages_take(class_of(size), size, gc_blocks_wanted_reserve()),
                       chunks);
    for (bool borrows = cells.bytes == 0; borrows && cells.bytes < ENOUGH_CELLS;) {
        struct gc_range hole = borrow(chunks, request, PAGE_SIZE);
        if (!hole.start)
            break;
        cut_into_cells(&cells, hole, chunks);
    }
    if (cells.bytes == 0)
        return (struct gc_range){0};
    char *object = gc_address(cells.first);
    gc_supply_cells(mutator, size, gc_header_of(cells.first)->identity_word,
                    cells.bytes / size - 1);
    gc_blocks_space.used += cells.bytes;
    return (struct gc_range){object, object + size};
}

// ---- The collector

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    struct gc_range object;
    if (request->size <= GC_MAX_CELL_SIZE) {
        object = allocate_small(mutator, request);
    } else {
        object = request->size < GC_LARGE_OBJECT
                     ? allocate_medium(gc_mutator_state(mutator), request)
                     : pages_take(LARGE_CLASS, request->size, 0);
        gc_blocks_space.used += gc_range_size(object);
    }
    if (!object.start)
        gc_blocks_explain_failure(request);
    return object;
}

// What was on a mutator's lists is unmarked, so the next sweep finds it again.
static void forget_chunks(struct gc_mutator *mutator, void *context) {
    (void)context;
    *(struct chunks *)gc_mutator_state(mutator) = (struct chunks){0};
}

static enum gc_effort collect(const struct gc_request *request) {
    gc_phase("Clear Marks");
    gc_for_each_mutator(forget_chunks, NULL);
    gc_marks_clear(gc_blocks_extent());

    size_t live = gc_mark(&(struct gc_marking){.clear_soft = request->clear_soft});

    gc_phase("Free Pages");
    gc_blocks_space.used = live;
    pages_begin_sweep();
    gc_blocks_resize(request->size);
    gc_blocks_plan_reserve();
    size_t capacity = gc_blocks_space.capacity;
    borrowing_limit = capacity - (capacity - live) / UNBORROWED_PART;
    gc_count("fragmented_bytes", capacity - gc_blocks_free_bytes() - live);
    return request->clear_soft ? GC_EFFORT_LAST_RESORT : GC_EFFORT_COMPLETE;
}

static bool holds(gc_ref object) {
    return gc_is_marked(object) ||
           (gc_block_is_taken(gc_address(object)) && !pages_is_unswept(gc_address(object)));
}

static void check_chunk_is_swept(struct gc_range chunk, void *context) {
    (void)context;
    GC_VERIFY(holds(gc_ref_at(chunk.start)),
              "a free chunk lies in a taken page that has been swept", "%p does not", chunk.start);
}

static void check_chunks(struct gc_mutator *mutator, void *context) {
    const struct chunks *chunks = gc_mutator_state(mutator);
    for (unsigned i = 0; i < LISTS; i++) {
        gc_free_list_check(&chunks->lists[i]);
        gc_free_list_visit(&chunks->lists[i], check_chunk_is_swept, context);
    }
}

static void check_free_lists(bool after_pause) {
    (void)after_pause;
    gc_for_each_mutator(check_chunks, NULL);
}

static bool start(struct gc_error *error) {
    if (!pages_start(error))
        return false;
    gc_marks_start();
    gc_check_add((struct gc_check){.structure = check_free_lists});
    return true;
}

static const struct gc_collector marksweep = {
    .name = "marksweep",
    .summary = "Size-class free lists, side mark bits, lazy sweeping",
    .allocation = GC_ALLOCATE_CELLS,
    .mutator_state_size = sizeof(struct chunks),
    .pins = true,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .survey = gc_blocks_survey,
    .holds = holds,
};

GC_REGISTER_COLLECTOR(marksweep)
