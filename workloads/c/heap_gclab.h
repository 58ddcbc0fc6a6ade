// heap.h on gclab's collectors, with a shadow stack of precise roots.
#ifndef WORKLOADS_HEAP_GCLAB_H
#define WORKLOADS_HEAP_GCLAB_H

#include <assert.h>
#include <gclab/gc.h>

#define HEAP_HEADER struct gc_header header;
#define HEAP_NULL GC_NULL
enum { HEAP_FREES_BY_HAND = false, HEAP_MAX_ROOTS = 256 };

typedef gc_ref heap_ref;
typedef gc_ref *heap_root;
typedef gc_type heap_type;

extern struct heap_state {
    struct gc_mutator *mutator;
    gc_type bytes_type, refs_type;
    gc_ref *top;
    gc_ref roots[HEAP_MAX_ROOTS];
} heap_state;

heap_type heap_define(const char *name, uint32_t size, uint32_t ref_count);

static inline heap_ref heap_checked(gc_ref object) {
    if (GC_UNLIKELY(!object))
        heap_exhausted();
    return object;
}

static inline heap_ref heap_new(heap_type type, size_t size) {
    return heap_checked(gc_allocate(heap_state.mutator, type, gc_align(size)));
}

static inline heap_ref heap_new_refs(uint32_t length) {
    return heap_checked(
        gc_allocate_array(heap_state.mutator, heap_state.refs_type, sizeof(gc_ref), length));
}

static inline heap_ref heap_new_bytes(uint32_t length) {
    return heap_checked(gc_allocate_array(heap_state.mutator, heap_state.bytes_type, 1, length));
}

static inline void heap_free(heap_ref object) {
    (void)object;
}

static inline void *heap_address(heap_ref object) {
    return gc_address(object);
}

static inline uint8_t *heap_bytes(heap_ref array) {
    return (uint8_t *)gc_address(array) + gc_elements_offset(1);
}

static inline size_t heap_element_offset(uint32_t index) {
    return gc_element_offset(index);
}

static inline heap_ref heap_load(heap_ref object, size_t offset) {
    return gc_load(heap_state.mutator, object, offset);
}

static inline void heap_store(heap_ref object, size_t offset, heap_ref value) {
    gc_store(heap_state.mutator, object, offset, value);
}

static inline heap_root heap_hold(heap_ref object) {
    assert(heap_state.top < heap_state.roots + HEAP_MAX_ROOTS);
    *heap_state.top = object;
    return heap_state.top++;
}

static inline heap_ref heap_held(heap_root root) {
    return *root;
}

static inline heap_ref heap_release(heap_root root) {
    heap_state.top = root;
    return *root;
}

// For long loops that do not allocate. Objects may move, as in an allocation.
static inline void heap_poll(void) {
    gc_poll(heap_state.mutator);
}

#endif
