// The memory interface of the C workloads, so that one source builds on three memory managers.
//
// A record is a struct that starts with HEAP_HEADER and has its `heap_ref` fields next. A
// reference is valid across an allocation only if it is held: heap_hold returns a root, heap_held
// reads it, and heap_release reads it for the last time. Roots are released in reverse order.
// Records and reference arrays start zeroed; byte arrays may not. An allocation that fails ends
// the process.
#ifndef WORKLOADS_HEAP_H
#define WORKLOADS_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Takes the options that came before SIZE, and exits if one is bad.
void heap_start(size_t option_count, const char *const options[]);
void heap_finish(void);
_Noreturn void heap_exhausted(void);

#if defined(HEAP_BDWGC) || defined(HEAP_MALLOC)
#include "heap_pointers.h"
#else
#include "heap_gclab.h"
#endif

#define HEAP_DEFINE(tag, ref_count) heap_define(#tag, sizeof(struct tag), ref_count)
#define HEAP_NEW(tag, type) heap_new(type, sizeof(struct tag))
// For the fields that are not references.
#define HEAP_AT(tag, object) ((struct tag *)heap_address(object))
#define HEAP_GET(tag, object, field) heap_load(object, offsetof(struct tag, field))
#define HEAP_SET(tag, object, field, value) heap_store(object, offsetof(struct tag, field), value)

static inline heap_ref heap_element(heap_ref array, uint32_t index) {
    return heap_load(array, heap_element_offset(index));
}

static inline void heap_set_element(heap_ref array, uint32_t index, heap_ref value) {
    heap_store(array, heap_element_offset(index), value);
}

#endif
