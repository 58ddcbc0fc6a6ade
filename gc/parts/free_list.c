#include <gclab/free_list.h>
#include <gclab/verify.h>

enum {
    EXACT_CLASSES = GC_MAX_CELL_SIZE / GC_ALIGNMENT,
    EXACT_SHIFT = 8,
    // The start of a chunk, which is never poisoned: its header, which has the link, and its size.
    CHUNK_HEAD = 16,
    // A class above the exact ones holds chunks that may be too small. If no larger class has any,
    // this many are tried: a search of the whole list would take quadratic time.
    PROBES = 16,
};

_Static_assert(GC_MAX_CELL_SIZE == 1 << EXACT_SHIFT, "the inexact classes follow the exact ones");

// Above the exact classes, the highest bit of the size and the two after it make the class.
static unsigned class_of(size_t size) {
    if (size <= GC_MAX_CELL_SIZE)
        return size / GC_ALIGNMENT;
    unsigned power = 63 - __builtin_clzll(size);
    return EXACT_CLASSES + 1 + 4 * (power - EXACT_SHIFT) + (size >> (power - 2) & 3);
}

static gc_ref *link_of(gc_ref chunk) {
    return (gc_ref *)&gc_header_of(chunk)->identity_word;
}

static bool is_filler(gc_ref chunk) {
    return gc_type_of(chunk) == GC_FILLER_WORD || gc_type_of(chunk) == GC_FILLER_ARRAY;
}

static inline void add(struct gc_free_list *list, struct gc_range chunk) {
    size_t size = gc_range_size(chunk);
    GC_ASSERT(gc_range_has(gc_heap, chunk.start) && size % GC_ALIGNMENT == 0);
#ifdef __SANITIZE_ADDRESS__
    gc_poison(chunk);
    gc_unpoison((struct gc_range){chunk.start, chunk.start + gc_min(size, CHUNK_HEAD)});
#endif
    gc_fill(chunk);
    unsigned size_class = class_of(size);
    *link_of(gc_ref_at(chunk.start)) = list->first[size_class];
    list->first[size_class] = gc_ref_at(chunk.start);
    list->stocked[size_class / 64] |= 1ULL << size_class % 64;
    list->bytes += size;
}

void gc_free_list_add(struct gc_free_list *list, struct gc_range chunk) {
    if (chunk.start < chunk.end)
        add(list, chunk);
}

size_t gc_free_list_sweep(struct gc_free_list *list, struct gc_range range) {
    size_t before = list->bytes;
    for (char *start = gc_next_unmarked(range); start < range.end;
         start = gc_next_unmarked(range)) {
        range.start = gc_next_marked((struct gc_range){start, range.end});
        add(list, (struct gc_range){start, range.start});
    }
    return list->bytes - before;
}

// Returns GC_SIZE_CLASSES if there is none.
static unsigned stocked_class_from(const struct gc_free_list *list, unsigned size_class) {
    for (; size_class < GC_SIZE_CLASSES; size_class = (size_class / 64 + 1) * 64) {
        uint64_t stocked = list->stocked[size_class / 64] >> size_class % 64;
        if (stocked)
            return size_class + __builtin_ctzll(stocked);
    }
    return GC_SIZE_CLASSES;
}

// Returns the link that leads to a chunk of `size` bytes or more, or null.
static gc_ref *probe(gc_ref *link, size_t size, size_t tries) {
    for (; *link && tries > 0; link = link_of(*link), tries--)
        if (gc_object_size(*link) >= size)
            return link;
    return NULL;
}

void gc_free_batch_add(struct gc_free_batch *batch, struct gc_range chunk) {
    unsigned size_class = class_of(gc_range_size(chunk));
    if (!batch->list.first[size_class])
        batch->last[size_class] = gc_ref_at(chunk.start);
    add(&batch->list, chunk);
}

void gc_free_list_add_batch(struct gc_free_list *list, const struct gc_free_batch *batch) {
    for (unsigned size_class = stocked_class_from(&batch->list, 0); size_class < GC_SIZE_CLASSES;
         size_class = stocked_class_from(&batch->list, size_class + 1)) {
        *link_of(batch->last[size_class]) = list->first[size_class];
        list->first[size_class] = batch->list.first[size_class];
        list->stocked[size_class / 64] |= 1ULL << size_class % 64;
    }
    list->bytes += batch->list.bytes;
}

struct gc_range gc_free_list_take(struct gc_free_list *list, size_t size, size_t wanted) {
    unsigned size_class = class_of(size), larger = stocked_class_from(list, size_class + 1);
    gc_ref *link = probe(&list->first[size_class], size, larger < GC_SIZE_CLASSES ? 1 : PROBES);
    if (!link && larger == GC_SIZE_CLASSES)
        return (struct gc_range){0};
    if (!link) {
        size_class = larger;
        link = &list->first[larger];
    }

    gc_ref chunk = *link;
    size_t available = gc_object_size(chunk);
    GC_ASSERT(is_filler(chunk) && available >= size, "nothing writes to a free chunk");
    *link = *link_of(chunk);
    __builtin_prefetch(gc_address(*link));
    if (!list->first[size_class])
        list->stocked[size_class / 64] &= ~(1ULL << size_class % 64);
    list->bytes -= available;

    char *start = gc_address(chunk), *end = start + gc_min(available, wanted);
    gc_free_list_add(list, (struct gc_range){end, start + available});
#ifdef __SANITIZE_ADDRESS__
    gc_unpoison((struct gc_range){start, end});
#endif
    return (struct gc_range){start, end};
}

size_t gc_free_list_largest(const struct gc_free_list *list) {
    size_t largest = 0;
    for (unsigned size_class = GC_SIZE_CLASSES; size_class-- > 0 && !largest;)
        for (gc_ref chunk = list->first[size_class]; chunk; chunk = *link_of(chunk))
            largest = gc_max(largest, gc_object_size(chunk));
    return largest;
}

void gc_free_list_visit(const struct gc_free_list *list,
                        void (*visit)(struct gc_range chunk, void *context), void *context) {
    for (unsigned size_class = 0; size_class < GC_SIZE_CLASSES; size_class++)
        for (gc_ref chunk = list->first[size_class]; chunk; chunk = *link_of(chunk))
            visit((struct gc_range){gc_address(chunk), gc_address(chunk) + gc_object_size(chunk)},
                  context);
}

// Returns its size.
static size_t check_chunk(gc_ref chunk, unsigned size_class) {
    char *start = gc_address(chunk);
    GC_VERIFY(gc_range_has(gc_heap, start) && is_filler(chunk), "a free chunk is a filler",
              "size class %u leads to %p", size_class, start);
    size_t size = gc_object_size(chunk);
    GC_VERIFY(class_of(size) == size_class && size <= (size_t)(gc_heap.end - start),
              "a free chunk is on the list for its size", "%p has %zu bytes, in size class %u",
              start, size, size_class);
    GC_VERIFY(!gc_marks || gc_next_marked((struct gc_range){start, start + size}) == start + size,
              "a free chunk has no marks", "%p, of %zu bytes, has", start, size);
    return size;
}

void gc_free_list_check(const struct gc_free_list *list) {
    size_t bytes = 0;
    for (unsigned size_class = 0; size_class < GC_SIZE_CLASSES; size_class++) {
        gc_ref chunk = list->first[size_class];
        GC_VERIFY((list->stocked[size_class / 64] >> size_class % 64 & 1) == (chunk != GC_NULL),
                  "a free list knows which size classes have chunks", "not for class %u",
                  size_class);
        // The bound ends a list that runs in a circle.
        for (; chunk && bytes <= list->bytes; chunk = *link_of(chunk))
            bytes += check_chunk(chunk, size_class);
    }
    GC_VERIFY(bytes == list->bytes, "a free list counts the bytes in its chunks",
              "it says %zu, and %zu were found", list->bytes, bytes);
}
