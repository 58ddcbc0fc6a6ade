// What a replay runs on: one of gclab's collectors or, with REPLAY_ON_MALLOC, malloc and free. Both
// lay objects out alike, with references of 32 bits.
#ifndef REPLAY_MEMORY_H
#define REPLAY_MEMORY_H

#include "format/reader.h"

#include <gclab/gc.h>

// The only references that a replay holds, but for the program's own global roots.
extern struct memory_registers {
    gc_ref *values;
    size_t count;
} memory_registers;

void memory_begin(const struct trace_header *header);
// Gives back the objects that are left. It also follows a replay that has been refused.
void memory_end(void);
gc_type memory_define(const struct gc_layout *layout);
void memory_undefine(gc_type type);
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

gc_ref memory_new_record(gc_type type, size_t size);

static inline gc_ref memory_new_array(gc_type type, size_t element_size, uint32_t length) {
    gc_ref array = memory_new_record(type, gc_array_size(element_size, length));
    memory_words(array)[GC_LENGTH_OFFSET / sizeof(uint32_t)] = length;
    return array;
}

static inline gc_ref memory_load(gc_ref object, size_t index) {
    return memory_words(object)[index];
}

static inline void memory_store(gc_ref object, size_t index, gc_ref value) {
    memory_words(object)[index] = value;
}

#else

extern struct gc_mutator *memory_mutator;

static inline gc_type memory_type_of(gc_ref object) {
    return gc_type_of(object);
}

static inline uint32_t memory_length(gc_ref array) {
    return gc_array_length(array);
}

GC_INLINE gc_ref memory_new_record(gc_type type, size_t size) {
    return gc_allocate(memory_mutator, type, size);
}

GC_INLINE gc_ref memory_new_array(gc_type type, size_t element_size, uint32_t length) {
    return gc_allocate_array(memory_mutator, type, element_size, length);
}

GC_INLINE gc_ref memory_load(gc_ref object, size_t index) {
    return gc_load(memory_mutator, object, index * sizeof(gc_ref));
}

GC_INLINE void memory_store(gc_ref object, size_t index, gc_ref value) {
    gc_store(memory_mutator, object, index * sizeof(gc_ref), value);
}

#endif

// Lets a concurrent collector have its pauses and handshakes, between two steps.
static inline void memory_poll(void) {
#ifndef REPLAY_ON_MALLOC
    gc_poll(memory_mutator);
#endif
}

#endif
