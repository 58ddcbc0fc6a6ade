// Explicit memory management by oracle: each object is freed at the end of the epoch in which it
// became unreachable. The list of those that die together lies beside the heap: a chain through
// their headers would cost a cache miss for each, which a program that frees by hand does not pay.
#include "heap.h"
#include "player/lingering.h"
#include "player/memory.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_SIZE = 61 };

struct batch {
    struct batch *next;
    uint32_t count;
    gc_ref objects[BATCH_SIZE];
};

struct gc_mutator *memory_mutator;
uintptr_t memory_base;
static struct reader_stream deaths;
static uint32_t epoch, epoch_count, latest_death;
// For each epoch, the objects that die in it.
static struct dying {
    struct batch *batches;
    size_t bytes;
} * dying;
static size_t live_bytes, most_live_bytes;
static gc_type type_count;

void memory_begin(const struct trace_header *header) {
    reader_begin(&deaths, header, READER_DEATHS);
    epoch = latest_death = type_count = 0;
    epoch_count = header->epochs;
    dying = calloc((size_t)epoch_count + 1, sizeof *dying);
    // Null stands for this address, so no object may get it.
    memory_base = (uintptr_t)malloc(GC_HEADER_SIZE);
    if (!dying || !memory_base)
        heap_exhausted();
}

void memory_end(void) {
    while (epoch < epoch_count)
        memory_end_epoch();
    fprintf(stderr, "replay: at most %zu bytes were live\n", most_live_bytes);
    reader_end(&deaths);
    free(dying);
    free((void *)memory_base);
}

gc_type memory_define(const struct gc_layout *layout) {
    (void)layout;
    return type_count + 1 < GC_MAX_TYPES ? ++type_count : GC_NO_TYPE;
}

void memory_undefine(gc_type type) {
    (void)type;
}

static void add_dying(struct dying *list, gc_ref object, size_t size) {
    if (!list->batches || list->batches->count == BATCH_SIZE) {
        struct batch *batch = malloc(sizeof *batch);
        if (!batch)
            heap_exhausted();
        batch->next = list->batches;
        batch->count = 0;
        list->batches = batch;
    }
    list->batches->objects[list->batches->count++] = object;
    list->bytes += size;
}

gc_ref memory_new_record(struct gc_mutator *mutator, gc_type type, size_t size) {
    (void)mutator;
    reader_require(reader_has_more(&deaths), "is damaged: an object has no date of death");
    latest_death = trace_decode_death(latest_death, reader_take(&deaths.unread));
    reader_require(latest_death >= epoch && latest_death < epoch_count,
                   "is damaged: an object dies before its birth or after the end");
    uint32_t *words = malloc(size);
    if (!words)
        heap_exhausted();
    gc_ref object = ((uintptr_t)words - memory_base) / GC_ALIGNMENT;
    if (memory_words(object) != words)
        errx(EXIT_FAILURE, "malloc has spread the objects over more than 16 GiB");
    memset(words, 0, size);
    words[0] = type;
    add_dying(&dying[latest_death], object, size);
    live_bytes += size;
    return object;
}

void memory_copy(gc_ref from, uint32_t from_index, gc_ref to, uint32_t to_index, uint32_t count) {
    memmove((char *)memory_words(to) + gc_element_offset(to_index),
            (char *)memory_words(from) + gc_element_offset(from_index), count * sizeof(gc_ref));
}

void memory_end_epoch(void) {
    if (live_bytes > most_live_bytes)
        most_live_bytes = live_bytes;
    live_bytes -= dying[epoch].bytes;
    for (struct batch *batch = dying[epoch++].batches, *next; batch; batch = next) {
        for (uint32_t i = 0; i < batch->count; i++)
            free(memory_words(batch->objects[i]));
        next = batch->next;
        free(batch);
    }
}

void memory_collect(void) {}

// A root needs no memory of its own here.
struct gc_slot *memory_new_root(gc_ref object, bool is_weak) {
    (void)is_weak;
    return (struct gc_slot *)(uintptr_t)object;
}

gc_ref memory_get_root(struct gc_slot *root, bool is_weak) {
    (void)is_weak;
    return (uintptr_t)root;
}

void memory_free_root(struct gc_slot *root) {
    (void)root;
}

// ---- Nothing lingers

struct watch *lingering_watch(gc_ref referent, bool is_final) {
    (void)referent, (void)is_final;
    return NULL;
}

void lingering_free_watch(struct watch *watch) {
    (void)watch;
}

void lingering_add(gc_ref object, struct watch *watch, uint32_t number) {
    (void)object, (void)watch, (void)number;
}

void lingering_end_queue(uint32_t number) {
    (void)number;
}

void lingering_add_class(gc_ref object) {
    (void)object;
}

void lingering_unload_classes(void) {}
