// The layouts that the embedder registered, and the collector's bits of the header.
#ifndef GCLAB_TYPES_H
#define GCLAB_TYPES_H

#include "heap.h"

// Tells the C compiler something that it cannot work out, so that it makes shorter code.
#define GC_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())

// Bits of `type_word`. A collector that uses neither the evacuator nor a barrier on watched objects
// may use all of GC_COLLECTOR_BITS as it likes. They are zero in a new object.
enum {
    GC_FORWARDED_BIT = 1 << 0,
    GC_COLLECTOR_BITS = (1 << GC_TYPE_SHIFT) - 2,
    GC_AGE_SHIFT = 1,
    GC_MAX_AGE = 15,
    // Evacuation found no room for the object.
    GC_KEPT_BIT = 1 << 5,
    // Stores into the object are of interest to a write barrier. Usually it means that it is old.
    GC_WATCHED_BIT = 1 << 11,
};

// Dead space that looks like an object: one word, and an array of words.
enum { GC_FILLER_WORD = 1, GC_FILLER_ARRAY = 2 };
// What a long reference array is while it is being zeroed: an array of data, of the same size.
enum { GC_UNFINISHED_ARRAY = 3 };

enum { GC_MAPPED_BYTES = 64 * sizeof(gc_ref) };

// What tracing needs to know of a type, four to a cache line.
struct gc_type_info {
    // A record's size; for an array, the offset of its elements.
    uint32_t size;
    // `element_size` is zero for a record.
    uint8_t shape, element_size, strength;
    // `ref_map` is not the whole story: the type has an owner, a referent or distant fields.
    bool special;
    // Bit i is set if a record has a reference at offset 4 * i. The referent is left out.
    uint64_t ref_map;
};

struct gc_type_details {
    // The name is null if the type is not registered.
    struct gc_layout layout;
    // The fields past the reach of `ref_map`, but for the referent.
    const uint32_t *distant_offsets;
    uint32_t distant_count;
    // A root of kind GC_ROOTS_OWNERS, or null.
    struct gc_slot *_Atomic owner;
};

extern struct gc_type_info gc_types[GC_MAX_TYPES];
extern struct gc_type_details gc_type_details[GC_MAX_TYPES];

// Says that one more trace of the whole heap has ended. The ids of types that were released before
// the previous one become free. The core calls it after a complete collection; a collector calls it
// after a concurrent cycle.
void gc_whole_heap_traced(void);

// Formats a range as dead objects, so that a walk from object to object can cross it.
void gc_fill(struct gc_range range);

GC_INLINE gc_ref gc_slot_get(const struct gc_slot *slot) {
    return atomic_load_explicit(&slot->ref, memory_order_relaxed);
}

// For a thread that runs beside the mutators, as gc_slot_acquire is.
GC_INLINE void gc_slot_release(struct gc_slot *slot, gc_ref value) {
    atomic_store_explicit(&slot->ref, value, memory_order_release);
}

GC_INLINE void gc_slot_set(struct gc_slot *slot, gc_ref value) {
    atomic_store_explicit(&slot->ref, value, memory_order_relaxed);
}

GC_INLINE uint32_t gc_type_word(gc_ref object) {
    return atomic_load_explicit(&gc_header_of(object)->type_word, memory_order_relaxed);
}

GC_INLINE void gc_set_type_word(gc_ref object, uint32_t word) {
    atomic_store_explicit(&gc_header_of(object)->type_word, word, memory_order_relaxed);
}

// Where the object has moved, or GC_NULL.
GC_INLINE gc_ref gc_forwarded(gc_ref object) {
    if (!(gc_type_word(object) & GC_FORWARDED_BIT))
        return GC_NULL;
    return atomic_load_explicit(&gc_header_of(object)->identity_word, memory_order_relaxed);
}

// For one thread at a time, after the object has been copied.
GC_INLINE void gc_forward(gc_ref object, gc_ref copy) {
    atomic_store_explicit(&gc_header_of(object)->identity_word, copy, memory_order_relaxed);
    gc_set_type_word(object, gc_type_word(object) | GC_FORWARDED_BIT);
}

GC_INLINE const struct gc_type_info *gc_info_of(gc_ref object) {
    return &gc_types[gc_type_of(object)];
}

GC_INLINE size_t gc_size_with(const struct gc_type_info *info, gc_ref object) {
    if (GC_LIKELY(info->shape == GC_SHAPE_RECORD))
        return info->size;
    return gc_align(info->size + (size_t)gc_array_length(object) * info->element_size);
}

GC_INLINE size_t gc_object_size(gc_ref object) {
    return gc_size_with(gc_info_of(object), object);
}

GC_INLINE struct gc_slot *gc_elements(gc_ref array) {
    return gc_slot_at(array, gc_element_offset(0));
}

// The referent field of a reference object; null for any other object.
GC_INLINE struct gc_slot *gc_referent_slot(gc_ref object) {
    if (gc_info_of(object)->strength == GC_STRONG)
        return NULL;
    return gc_slot_at(object, gc_type_details[gc_type_of(object)].layout.referent_offset);
}

// The root that holds what the object keeps alive through its type, or null.
GC_INLINE struct gc_slot *gc_owner_slot(gc_ref object) {
    return atomic_load_explicit(&gc_type_details[gc_type_of(object)].owner, memory_order_acquire);
}

// The visitor is inlined into these loops when it is a constant.
typedef void gc_slot_visitor(struct gc_slot *slot, void *context);

GC_INLINE void gc_for_each_mapped_slot(gc_ref object, uint64_t map, gc_slot_visitor *visit,
                                       void *context) {
    for (; map; map &= map - 1)
        visit(gc_slot_at(object, 0) + __builtin_ctzll(map), context);
}

// The fields that lie too far into an object for `ref_map`, but for the referent.
GC_INLINE void gc_for_each_distant_slot(gc_ref object, gc_slot_visitor *visit, void *context) {
    const struct gc_type_details *details = &gc_type_details[gc_type_of(object)];
    for (uint32_t i = 0; i < details->distant_count; i++)
        visit(gc_slot_at(object, details->distant_offsets[i]), context);
}

// All the fields that `ref_map` leaves out: the same with the referent.
GC_INLINE void gc_for_each_unmapped_slot(gc_ref object, gc_slot_visitor *visit, void *context) {
    struct gc_slot *referent = gc_referent_slot(object);
    if (gc_info_of(object)->size > GC_MAPPED_BYTES)
        gc_for_each_distant_slot(object, visit, context);
    if (referent)
        visit(referent, context);
}

// Visits every reference field or element, null or not, but for a reference object's referent.
GC_INLINE void gc_for_each_strong_slot(gc_ref object, gc_slot_visitor *visit, void *context) {
    const struct gc_type_info *info = gc_info_of(object);
    gc_for_each_mapped_slot(object, info->ref_map, visit, context);
    if (info->shape == GC_SHAPE_REF_ARRAY) {
        struct gc_slot *slot = gc_elements(object), *end = slot + gc_array_length(object);
        for (; slot < end; slot++)
            visit(slot, context);
    } else if (GC_UNLIKELY(info->special)) {
        gc_for_each_distant_slot(object, visit, context);
    }
}

// The same with the referent.
GC_INLINE void gc_for_each_slot(gc_ref object, gc_slot_visitor *visit, void *context) {
    struct gc_slot *referent = gc_referent_slot(object);
    gc_for_each_strong_slot(object, visit, context);
    if (GC_UNLIKELY(referent))
        visit(referent, context);
}

#endif
