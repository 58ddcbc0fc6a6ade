// A chained hash table that evicts its oldest entry. Requests make short-lived garbage, entries die
// in middle age, and every miss stores young objects into old ones.
#include "heap.h"
#include "workload.h"

#include <string.h>

struct entry {
    HEAP_HEADER
    heap_ref next_in_bucket, value;
    uint32_t key;
};

// A reply is a list of chunks, each a copy of a piece of the value.
struct chunk {
    HEAP_HEADER
    heap_ref next;
    uint8_t text[16];
};

struct cache {
    heap_root buckets, by_age;
    uint32_t capacity, oldest;
};

enum { ENTRIES_PER_MEGABYTE = WORKLOAD_MEGABYTE / 132, REQUESTS_PER_ENTRY = 16, CHUNK = 16 };

const char workload_name[] = "cache";
static heap_type entry_type, chunk_type;

void workload_prepare(void) {
    entry_type = HEAP_DEFINE(entry, 2);
    chunk_type = HEAP_DEFINE(chunk, 1);
}

static uint32_t value_length(uint32_t key) {
    return CHUNK * (2 + key % 8);
}

static uint32_t bucket_of(const struct cache *cache, uint32_t key) {
    return (uint64_t)(key * 2654435761u) * cache->capacity >> 32;
}

static heap_ref find(const struct cache *cache, uint32_t key) {
    heap_ref entry = heap_element(heap_held(cache->buckets), bucket_of(cache, key));
    while (entry && HEAP_AT(entry, entry)->key != key)
        entry = HEAP_GET(entry, entry, next_in_bucket);
    return entry;
}

static void free_entry(heap_ref entry) {
    heap_free(HEAP_GET(entry, entry, value));
    heap_free(entry);
}

// New entries go to the front of their bucket, so the oldest is the last in its own.
static void evict(const struct cache *cache, heap_ref oldest) {
    uint32_t bucket = bucket_of(cache, HEAP_AT(entry, oldest)->key);
    heap_ref entry = heap_element(heap_held(cache->buckets), bucket);
    if (entry == oldest) {
        heap_set_element(heap_held(cache->buckets), bucket, HEAP_NULL);
    } else {
        while (HEAP_GET(entry, entry, next_in_bucket) != oldest)
            entry = HEAP_GET(entry, entry, next_in_bucket);
        HEAP_SET(entry, entry, next_in_bucket, HEAP_NULL);
    }
    free_entry(oldest);
}

static heap_ref insert(struct cache *cache, uint32_t key) {
    heap_root value = heap_hold(heap_new_bytes(value_length(key)));
    memset(heap_bytes(heap_held(value)), (uint8_t)key, value_length(key));
    heap_ref entry = HEAP_NEW(entry, entry_type);
    HEAP_AT(entry, entry)->key = key;
    HEAP_SET(entry, entry, value, heap_release(value));

    heap_ref oldest = heap_element(heap_held(cache->by_age), cache->oldest);
    if (oldest)
        evict(cache, oldest);
    heap_set_element(heap_held(cache->by_age), cache->oldest, entry);
    cache->oldest = (cache->oldest + 1) % cache->capacity;

    heap_ref buckets = heap_held(cache->buckets);
    HEAP_SET(entry, entry, next_in_bucket, heap_element(buckets, bucket_of(cache, key)));
    heap_set_element(buckets, bucket_of(cache, key), entry);
    return entry;
}

static heap_ref make_reply(heap_ref entry, uint32_t key) {
    heap_root value = heap_hold(HEAP_GET(entry, entry, value));
    heap_ref reply = HEAP_NULL;
    for (uint32_t offset = 0; offset < value_length(key); offset += CHUNK) {
        heap_root rest = heap_hold(reply);
        reply = HEAP_NEW(chunk, chunk_type);
        HEAP_SET(chunk, reply, next, heap_release(rest));
        memcpy(HEAP_AT(chunk, reply)->text, heap_bytes(heap_held(value)) + offset, CHUNK);
    }
    heap_release(value);
    return reply;
}

static uint32_t send_reply(heap_ref reply, uint32_t key) {
    uint32_t length = 0;
    for (; reply; length += CHUNK) {
        workload_check(HEAP_AT(chunk, reply)->text[key % CHUNK] == (uint8_t)key, "a value changed");
        heap_ref next = HEAP_GET(chunk, reply, next);
        heap_free(reply);
        reply = next;
    }
    return length;
}

static void close_cache(const struct cache *cache) {
    heap_ref by_age = heap_release(cache->by_age);
    for (uint32_t i = 0; HEAP_FREES_BY_HAND && i < cache->capacity; i++)
        if (heap_element(by_age, i))
            free_entry(heap_element(by_age, i));
    heap_free(by_age);
    heap_free(heap_release(cache->buckets));
}

uint64_t workload_run(uint32_t megabytes) {
    struct cache cache = {.capacity = megabytes * ENTRIES_PER_MEGABYTE};
    cache.buckets = heap_hold(heap_new_refs(cache.capacity));
    cache.by_age = heap_hold(heap_new_refs(cache.capacity));
    uint64_t random = 1, checksum = 0;
    for (uint64_t i = 0; i < (uint64_t)cache.capacity * REQUESTS_PER_ENTRY; i++) {
        // Half of the requests are for a few popular keys.
        uint32_t key = workload_random(&random, i % 2 ? cache.capacity / 64 : cache.capacity * 4);
        heap_ref found = find(&cache, key);
        heap_ref reply = make_reply(found ? found : insert(&cache, key), key);
        checksum = workload_mix(checksum, send_reply(reply, key) + (found != HEAP_NULL));
    }
    close_cache(&cache);
    return checksum;
}
