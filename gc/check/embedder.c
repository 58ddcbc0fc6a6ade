#include "embedder.h"

#include <gclab/collector.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner.h"

static const char survival[] = "a reachable object keeps its type and contents";

struct check_types check_types;

// ---- Starting

static void visit_roots(void *mutator_data, gc_root_visitor *visit, void *context) {
    struct check_thread *thread = mutator_data;
    for (unsigned i = 0; i < CHECK_ROOTS; i++)
        visit(&thread->roots[i], context);
}

static gc_type register_record(const char *name, uint32_t size, const uint32_t *offsets,
                               uint32_t count) {
    return gc_type_register(&(struct gc_layout){
        .name = name, .size = size, .ref_offsets = offsets, .ref_count = count});
}

static gc_type register_array(const char *name, enum gc_shape shape, uint32_t element_size) {
    return gc_type_register(
        &(struct gc_layout){.name = name, .shape = shape, .size = element_size});
}

static void register_types(void) {
    static const char *const names[] = {[GC_SOFT] = "SoftReference",
                                        [GC_WEAK] = "WeakReference",
                                        [GC_FINAL] = "FinalReference",
                                        [GC_PHANTOM] = "PhantomReference"};
    check_types.node = register_record("Node", NODE_SIZE, (uint32_t[]){NODE_NEXT}, 1);
    check_types.pair = register_record("Pair", PAIR_SIZE, (uint32_t[]){PAIR_LEFT, PAIR_RIGHT}, 2);
    check_types.bytes = register_array("byte[]", GC_SHAPE_DATA_ARRAY, 1);
    check_types.longs = register_array("long[]", GC_SHAPE_DATA_ARRAY, 8);
    check_types.refs = register_array("Object[]", GC_SHAPE_REF_ARRAY, sizeof(gc_ref));
    for (enum gc_strength strength = GC_SOFT; strength <= GC_PHANTOM; strength++)
        check_types.reference[strength] = gc_type_register(&(struct gc_layout){
            .name = names[strength],
            .size = REFERENCE_SIZE,
            .ref_offsets = (uint32_t[]){REFERENCE_REFERENT, REFERENCE_PENDING, REFERENCE_DONE},
            .ref_count = 3,
            .strength = strength,
            .referent_offset = REFERENCE_REFERENT,
            .pending_offset = REFERENCE_PENDING,
            .done_offset = REFERENCE_DONE});
}

struct launch {
    struct check_thread thread;
    void (*body)(struct check_thread *self);
    pthread_t handle;
};

static void *run_mutator(void *argument) {
    struct launch *launch = argument;
    launch->thread.mutator = gc_mutator_attach(&launch->thread);
    launch->body(&launch->thread);
    gc_mutator_detach(launch->thread.mutator);
    return NULL;
}

void check_embed(size_t option_count, const char *const options[], uint64_t seed,
                 void (*body)(struct check_thread *self)) {
    static const struct gc_embedder embedder = {.visit_mutator_roots = visit_roots};
    struct gc_error error;
    if (!gc_start(&embedder, option_count, options, &error)) {
        fprintf(stderr, "gclab check: %s\n", error.message);
        _exit(CHECK_REFUSED);
    }
    register_types();
    run_mutator(&(struct launch){.thread.random = seed, .body = body});
    gc_finish();
}

void check_in_threads(struct check_thread *self, unsigned count,
                      void (*body)(struct check_thread *self), void *shared) {
    struct launch launches[CHECK_MAX_THREADS];
    gc_enter_native(self->mutator);
    for (unsigned i = 0; i < count; i++) {
        launches[i] = (struct launch){
            .thread = {.random = check_random(self, UINT32_MAX), .index = i, .shared = shared},
            .body = body};
        int error = pthread_create(&launches[i].handle, NULL, run_mutator, &launches[i]);
        CHECK(!error, "the check can start its threads", "%s", strerror(error));
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(launches[i].handle, NULL);
    gc_leave_native(self->mutator);
}

// ---- Asking

void check_fail(const char *invariant, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    // Never unlocked, so that only the first thread to fail is heard.
    flockfile(stderr);
    fprintf(stderr, "broken invariant: %s\n  ", invariant);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(CHECK_FAILED);
}

static char coverage[KB];

void check_covered(const char *format, ...) {
    char line[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = strlen(coverage);
    snprintf(coverage + length, sizeof coverage - length, "        %s\n", line);
}

const char *check_coverage(void) {
    return coverage;
}

// SplitMix64.
uint32_t check_random(struct check_thread *self, uint32_t bound) {
    uint64_t bits = self->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits >> 32) * bound >> 32;
}

struct gc_statistics check_statistics(void) {
    struct gc_statistics statistics;
    gc_read_statistics(&statistics);
    return statistics;
}

uint64_t check_pause_count(void) {
    struct gc_statistics statistics = check_statistics();
    return statistics.young.count + statistics.full.count + statistics.other.count;
}

bool check_reclaims(void) {
    return gc_current_collector()->collect != NULL;
}

// ---- Allocating

static _Atomic enum check_excuse excuse = CHECK_EXCUSE_IF_LIKELY;

void check_excuse_fragmentation(enum check_excuse when) {
    excuse = when;
}

static void stop_if_fragmented(size_t size) {
    struct gc_statistics heap = check_statistics();
    // Other threads may have allocated much since the collection that failed.
    size_t live = 0;
    for (unsigned i = 0; i < heap.space_count; i++)
        live += heap.spaces[i].used_after_collection;
    // The bound is under a half, where a semispace collector that leaks runs out.
    bool is_likely = size >= 4 * KB && live + size <= heap.max / 5 * 2;
    if (excuse == CHECK_EXCUSE_NEVER || (excuse == CHECK_EXCUSE_IF_LIKELY && !is_likely))
        return;
    flockfile(stderr);
    fprintf(stderr, "no room for %zu bytes, with %zu of %zu in use\n", size, live, heap.max);
    _exit(CHECK_LIMITED);
}

static gc_ref expect_fresh(gc_ref object, size_t first_field, size_t size) {
    if (!object)
        stop_if_fragmented(size);
    CHECK(object, "garbage is reclaimed before the heap is declared full",
          "OutOfMemoryError: %zu bytes did not fit, though far less than the heap is reachable",
          size);
    static const char zeros[KB];
    for (size_t at = first_field; at < size; at += KB)
        CHECK(!memcmp(gc_address(object) + at, zeros, size - at < KB ? size - at : KB),
              "a new object is zeroed", "object %p of %zu bytes, from offset %zu",
              gc_address(object), size, at);
    return object;
}

static gc_ref new_array(struct check_thread *self, gc_type type, size_t element_size,
                        uint32_t length) {
    return expect_fresh(gc_allocate_array(self->mutator, type, element_size, length),
                        gc_elements_offset(element_size), gc_array_size(element_size, length));
}

gc_ref check_new_record(struct check_thread *self, gc_type type, size_t size, uint32_t value) {
    gc_poll(self->mutator);
    gc_ref record = expect_fresh(gc_allocate(self->mutator, type, size), GC_HEADER_SIZE, size);
    *check_value(record) = value;
    return record;
}

gc_ref check_new_node(struct check_thread *self, uint32_t value) {
    return check_new_record(self, check_types.node, NODE_SIZE, value);
}

gc_ref check_new_refs(struct check_thread *self, uint32_t length) {
    return new_array(self, check_types.refs, sizeof(gc_ref), length);
}

// Short and long arrays alike cost little to fill and to compare.
static uint32_t next_patterned(uint32_t index) {
    return index < 64 ? index + 1 : index + 61;
}

static unsigned char pattern(uint32_t value, uint32_t index) {
    return (value >> index % 4 * 8) + index / 4 * 37;
}

gc_ref check_new_bytes(struct check_thread *self, uint32_t length, uint32_t value) {
    gc_ref array = new_array(self, check_types.bytes, 1, length);
    for (uint32_t i = 0; i < length; i = next_patterned(i))
        check_bytes(array)[i] = pattern(value, i);
    return array;
}

gc_ref check_new_reference(struct check_thread *self, enum gc_strength strength,
                           const gc_ref *referent) {
    gc_ref reference = check_new_record(self, check_types.reference[strength], REFERENCE_SIZE, 0);
    gc_store(self->mutator, reference, REFERENCE_REFERENT, *referent);
    return reference;
}

void check_push(struct check_thread *self, gc_ref *list, uint32_t value) {
    gc_ref node = check_new_node(self, value);
    gc_store(self->mutator, node, NODE_NEXT, *list);
    *list = node;
}

void check_put(struct check_thread *self, const gc_ref *array, uint32_t index, uint32_t value) {
    gc_ref node = check_new_node(self, value);
    gc_store(self->mutator, *array, gc_element_offset(index), node);
}

gc_ref check_element(struct check_thread *self, gc_ref array, uint32_t index) {
    return gc_load(self->mutator, array, gc_element_offset(index));
}

// The garbage is all ones, so memory that is handed out again without zeroing shows.
void check_churn(struct check_thread *self, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        uint32_t length = check_random(self, check_random(self, 4) ? 240 : 2000);
        gc_poll(self->mutator);
        memset(check_bytes(new_array(self, check_types.bytes, 1, length)), 0xff, length);
        done += gc_array_size(1, length);
    }
}

void check_churn_through(struct check_thread *self, unsigned count) {
    uint64_t goal = check_pause_count() + count;
    do
        check_churn(self, 64 * KB);
    while (check_reclaims() && check_pause_count() < goal);
}

void check_collect(struct check_thread *self) {
    gc_collect(self->mutator, "Check");
}

// ---- Comparing

static bool node_is(gc_ref node, uint32_t value) {
    return node && gc_type_of(node) == check_types.node && *check_value(node) == value;
}

void check_node_is(gc_ref node, uint32_t value, const char *path) {
    CHECK(node_is(node, value), survival, "object %p is not Node %u\n  path: %s", gc_address(node),
          value, path);
}

void check_element_is(struct check_thread *self, gc_ref array, uint32_t index, uint32_t value,
                      const char *path) {
    gc_ref node = check_element(self, array, index);
    CHECK(node_is(node, value), survival,
          "object %p is not Node %u\n  slot: [%u] of Object[] %p\n  path: %s", gc_address(node),
          value, index, gc_address(array), path);
}

void check_bytes_are(gc_ref array, uint32_t length, uint32_t value, const char *path) {
    CHECK(array && gc_type_of(array) == check_types.bytes && gc_array_length(array) == length,
          survival, "object %p is not a byte[%u]\n  path: %s", gc_address(array), length, path);
    for (uint32_t i = 0; i < length; i = next_patterned(i))
        CHECK(check_bytes(array)[i] == pattern(value, i), survival,
              "object %p, a byte[%u], has changed at [%u]\n  path: %s", gc_address(array), length,
              i, path);
}

void check_list_is(struct check_thread *self, gc_ref list, uint32_t length, const char *path) {
    gc_ref previous = GC_NULL;
    for (uint32_t i = 0; i < length; i++) {
        CHECK(node_is(list, length - 1 - i), survival,
              "object %p is not Node %u\n  slot: +%d of Node %p\n  path: %s, then %u links",
              gc_address(list), length - 1 - i, NODE_NEXT, gc_address(previous), path, i);
        previous = list;
        list = gc_load(self->mutator, list, NODE_NEXT);
    }
    CHECK(!list, survival, "the list goes on past its %u nodes\n  path: %s", length, path);
}

unsigned check_drain_pending(struct check_thread *self) {
    unsigned count = 0;
    for (gc_ref reference = gc_take_pending_references(self->mutator); reference; count++) {
        gc_ref next = gc_load(self->mutator, reference, REFERENCE_PENDING);
        gc_store(self->mutator, reference, REFERENCE_PENDING, GC_NULL);
        reference = next;
    }
    return count;
}
