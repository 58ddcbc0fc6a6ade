// References and the object header, which are the same on every collector.
#ifndef GCLAB_OBJECT_H
#define GCLAB_OBJECT_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "assertion.h"

// An object's address divided by eight. The heap lies in the first 32 GiB of the address space,
// so decoding a reference is free: it is the scale of an addressing mode.
typedef uint32_t gc_ref;
typedef uint32_t gc_type;

// A place that holds a reference and that other threads can see.
struct gc_slot {
    _Atomic gc_ref ref;
};

// Outside a pause the collector writes only `type_word` and mutators only `identity_word`, except
// that forwarding an object replaces both.
//
//     type_word      type:20  collector's own (age, count, ...):11  forwarded:1
//     identity_word  hash:25  embedder's own (lock):7
//
// A forwarded object keeps its type, and holds its new reference in `identity_word`.
struct gc_header {
    _Atomic uint32_t type_word;
    _Atomic uint32_t identity_word;
};

enum {
    GC_NULL = 0,
    GC_NO_TYPE = 0,
    GC_ALIGNMENT = 8,
    GC_TYPE_SHIFT = 12,
    GC_MAX_TYPES = 1 << 20,
    GC_HASH_SHIFT = 7,
    GC_EMBEDDER_BITS = (1 << GC_HASH_SHIFT) - 1,
    GC_HEADER_SIZE = 8,
    GC_LENGTH_OFFSET = 8,
};

static inline char *gc_address(gc_ref object) {
    return (char *)((uintptr_t)object * GC_ALIGNMENT);
}

static inline gc_ref gc_ref_at(const void *address) {
    return (gc_ref)((uintptr_t)address / GC_ALIGNMENT);
}

static inline struct gc_header *gc_header_of(gc_ref object) {
    return (struct gc_header *)gc_address(object);
}

static inline gc_type gc_type_of(gc_ref object) {
    return atomic_load_explicit(&gc_header_of(object)->type_word, memory_order_relaxed) >>
           GC_TYPE_SHIFT;
}

static inline size_t gc_align(size_t bytes) {
    return (bytes + GC_ALIGNMENT - 1) & ~(size_t)(GC_ALIGNMENT - 1);
}

static inline uint32_t gc_array_length(gc_ref array) {
    return *(const uint32_t *)(gc_address(array) + GC_LENGTH_OFFSET);
}

// Elements follow the length at once, unless their alignment forbids it.
static inline size_t gc_elements_offset(size_t element_size) {
    return element_size == 8 ? 16 : 12;
}

static inline size_t gc_array_size(size_t element_size, uint32_t length) {
    return gc_align(gc_elements_offset(element_size) + element_size * length);
}

// The offset of an element of a reference array, for gc_load and gc_store.
static inline size_t gc_element_offset(uint32_t index) {
    return gc_elements_offset(sizeof(gc_ref)) + sizeof(gc_ref) * index;
}

// What the slot holds, past every barrier. Not for embedders.
static inline gc_ref gc_slot_acquire(const struct gc_slot *slot) {
    return atomic_load_explicit(&slot->ref, memory_order_acquire);
}

static inline struct gc_slot *gc_slot_at(gc_ref object, size_t offset) {
    return (struct gc_slot *)(gc_address(object) + offset);
}

#endif
