// heap.h on the peers, bdwgc and malloc/free. They pay for nothing that they do not need: objects
// have no header, references are plain pointers, and a root is just a local variable.
#ifndef WORKLOADS_HEAP_POINTERS_H
#define WORKLOADS_HEAP_POINTERS_H

#include <string.h>

#define HEAP_HEADER
#define HEAP_NULL NULL

typedef void *heap_ref;
typedef void *heap_root;
typedef enum { HEAP_POINTER_FREE, HEAP_WITH_POINTERS } heap_type;

static inline heap_ref heap_checked(void *object) {
    if (__builtin_expect(!object, 0))
        heap_exhausted();
    return object;
}

#ifdef HEAP_BDWGC
#define GC_THREADS
#include <gc/gc.h>

enum { HEAP_FREES_BY_HAND = false };

static inline heap_ref heap_new_bytes(uint32_t length) {
    return heap_checked(GC_MALLOC_ATOMIC(length));
}

static inline heap_ref heap_new(heap_type type, size_t size) {
    if (type == HEAP_POINTER_FREE)
        return memset(heap_new_bytes(size), 0, size);
    return heap_checked(GC_MALLOC(size));
}

static inline void heap_free(heap_ref object) {
    (void)object;
}
#else
#include <stdlib.h>

enum { HEAP_FREES_BY_HAND = true };

static inline heap_ref heap_new_bytes(uint32_t length) {
    return heap_checked(malloc(length));
}

// Not calloc, which has no fast path in jemalloc.
static inline heap_ref heap_new(heap_type type, size_t size) {
    (void)type;
    return memset(heap_checked(malloc(size)), 0, size);
}

static inline void heap_free(heap_ref object) {
    free(object);
}
#endif

static inline heap_type heap_define(const char *name, uint32_t size, uint32_t ref_count) {
    (void)name, (void)size;
    return ref_count ? HEAP_WITH_POINTERS : HEAP_POINTER_FREE;
}

static inline heap_ref heap_new_refs(uint32_t length) {
    return heap_new(HEAP_WITH_POINTERS, length * sizeof(heap_ref));
}

static inline void *heap_address(heap_ref object) {
    return object;
}

static inline uint8_t *heap_bytes(heap_ref array) {
    return array;
}

static inline size_t heap_element_offset(uint32_t index) {
    return index * sizeof(heap_ref);
}

static inline heap_ref heap_load(heap_ref object, size_t offset) {
    return *(heap_ref *)((char *)object + offset);
}

static inline void heap_store(heap_ref object, size_t offset, heap_ref value) {
    *(heap_ref *)((char *)object + offset) = value;
}

static inline heap_root heap_hold(heap_ref object) {
    return object;
}

static inline heap_ref heap_held(heap_root root) {
    return root;
}

static inline heap_ref heap_release(heap_root root) {
    return root;
}

static inline void heap_poll(void) {}

#endif
