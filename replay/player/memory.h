// What a replay runs on: one of gclab's collectors or, with REPLAY_ON_MALLOC, malloc and free. Both
// lay objects out alike, with references of 32 bits.
#ifndef REPLAY_MEMORY_H
#define REPLAY_MEMORY_H

#include "format/reader.h"

#include <gclab/gc.h>

// Null on malloc.
extern struct gc_mutator *memory_mutator;

void memory_begin(const struct trace_header *header);
// Gives back the objects that are left. It also follows a replay that has been refused.
void memory_end(void);
gc_type memory_define(const struct gc_layout *layout);
void memory_undefine(gc_type type);
// The arguments are those of gc_copy_elements.
void memory_copy(gc_ref from, uint32_t from_index, gc_ref to, uint32_t to_index, uint32_t count);
void memory_end_epoch(void);
void memory_collect(void);

struct gc_slot *memory_new_root(gc_ref object, bool is_weak);
gc_ref memory_get_root(struct gc_slot *root, bool is_weak);
// The root may be null.
void memory_free_root(struct gc_slot *root);

#ifdef REPLAY_ON_MALLOC

// A reference is a signed number of words from here.
extern uintptr_t memory_base;

static inline uint32_t *memory_words(gc_ref object) {
    return (uint32_t *)(memory_base + (uintptr_t)(int32_t)object * GC_ALIGNMENT);
}

static inline gc_type memory_type_of(gc_ref object) {
    return memory_words(object)[0];
}

static inline uint32_t memory_length(gc_ref array) {
    return memory_words(array)[GC_LENGTH_OFFSET / sizeof(uint32_t)];
}

gc_ref memory_new_record(struct gc_mutator *mutator, gc_type type, size_t size);

static inline gc_ref memory_new_array(struct gc_mutator *mutator, gc_type type, size_t element_size,
                                      uint32_t length) {
    gc_ref array = memory_new_record(mutator, type, gc_array_size(element_size, length));
    memory_words(array)[GC_LENGTH_OFFSET / sizeof(uint32_t)] = length;
    return array;
}

static inline gc_ref memory_load(struct gc_mutator *mutator, gc_ref object, size_t index) {
    (void)mutator;
    return memory_words(object)[index];
}

static inline void memory_store(struct gc_mutator *mutator, gc_ref object, size_t index,
                                gc_ref value) {
    (void)mutator;
    memory_words(object)[index] = value;
}

#else

static inline gc_type memory_type_of(gc_ref object) {
    return gc_type_of(object);
}

static inline uint32_t memory_length(gc_ref array) {
    return gc_array_length(array);
}

// `length` means nothing for a record.
gc_ref memory_new_slowly(gc_type type, bool is_array, uint32_t length);

GC_INLINE gc_ref memory_new_record(struct gc_mutator *mutator, gc_type type, size_t size) {
    gc_ref record = gc_try_allocate(mutator, type, size);
    return GC_LIKELY(record) ? record : memory_new_slowly(type, false, 0);
}

GC_INLINE gc_ref memory_new_array(struct gc_mutator *mutator, gc_type type, size_t element_size,
                                  uint32_t length) {
    gc_ref array = gc_try_allocate_array(mutator, type, element_size, length);
    return GC_LIKELY(array) ? array : memory_new_slowly(type, true, length);
}

GC_INLINE gc_ref memory_load(struct gc_mutator *mutator, gc_ref object, size_t index) {
    return gc_load(mutator, object, index * sizeof(gc_ref));
}

GC_INLINE void memory_store(struct gc_mutator *mutator, gc_ref object, size_t index, gc_ref value) {
    gc_store(mutator, object, index * sizeof(gc_ref), value);
}

#endif

// Lets a concurrent collector have its pauses and handshakes, between two steps.
static inline void memory_poll(struct gc_mutator *mutator) {
#ifdef REPLAY_ON_MALLOC
    (void)mutator;
#else
    gc_poll(mutator);
#endif
}

#endif
