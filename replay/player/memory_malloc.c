// Explicit memory management by oracle: each object is freed at the end of the epoch in which it
// became unreachable. Until then its header links it to the others that die in that epoch.
#include "heap.h"
#include "player/memory.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_WORD, LINK_WORD };

uintptr_t memory_base;
static struct reader_stream deaths;
static struct reader_block unread;
static uint32_t epoch, epoch_count, latest_death;
// For each epoch, the objects that die in it.
static struct dying {
    gc_ref first;
    size_t bytes;
} * dying;
static size_t live_bytes, most_live_bytes;
static gc_type type_count;

void memory_begin(const struct trace_header *header) {
    deaths.offset = header->deaths_offset;
    deaths.end_offset = header->file_size;
    unread = (struct reader_block){0};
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

gc_ref memory_new_record(gc_type type, size_t size) {
    if (unread.next == unread.end)
        unread = reader_next_block(&deaths);
    latest_death = trace_decode_death(latest_death, reader_take(&unread));
    reader_require(latest_death >= epoch && latest_death < epoch_count,
                   "is damaged: an object dies before its birth or after the end");
    uint32_t *words = malloc(size);
    if (!words)
        heap_exhausted();
    gc_ref object = ((uintptr_t)words - memory_base) / GC_ALIGNMENT;
    if (memory_words(object) != words)
        errx(EXIT_FAILURE, "malloc has spread the objects over more than 16 GiB");
    memset(words, 0, size);
    words[TYPE_WORD] = type;
    words[LINK_WORD] = dying[latest_death].first;
    dying[latest_death].first = object;
    dying[latest_death].bytes += size;
    live_bytes += size;
    return object;
}

void memory_end_epoch(void) {
    if (live_bytes > most_live_bytes)
        most_live_bytes = live_bytes;
    live_bytes -= dying[epoch].bytes;
    for (gc_ref object = dying[epoch++].first; object;) {
        uint32_t *words = memory_words(object);
        object = words[LINK_WORD];
        free(words);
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
