// A young generation over a contiguous old space, which a full collection compacts.
//
// The old space starts the heap and the young generation ends it; what lies between is not in use.
// A full collection leaves every object in the old space, which takes room from the young
// generation for as long as it needs to. So live objects can fill the whole of -Xmx.
#ifndef GCLAB_GENERATIONS_H
#define GCLAB_GENERATIONS_H

#include "young.h"

extern struct gc_space gc_old;

// These three serve as they are in a descriptor, which also needs GC_BARRIER_CARDS.
bool gc_generations_start(struct gc_error *error);
struct gc_range gc_generations_allocate(struct gc_mutator *mutator,
                                        const struct gc_allocation *allocation);
void gc_generations_retire_buffer(struct gc_mutator *mutator, struct gc_range unused);

// For an old space with holes in the used part of gc_old, which the logs are to show in its place.
bool gc_generations_start_as(struct gc_space *reported_old, struct gc_error *error);

// Whether a minor collection can be expected to succeed and to meet the request.
bool gc_minor_will_do(const struct gc_request *request);
// Promotion has failed if the result has `kept` bytes.
struct gc_evacuated gc_collect_minor(unsigned workers);
// Marks and compacts both generations. Returns the effort that it made.
enum gc_effort gc_collect_major(const struct gc_request *request, unsigned workers);

// The heap's capacity by the shared policy, after a minor collection or a major one.
size_t gc_capacity_after_minor(void);
size_t gc_capacity_after_major(const struct gc_request *request);

struct gc_generation_sizes {
    size_t heap, young, survivor;
};

// What the options ask for in a heap of this capacity.
struct gc_generation_sizes gc_default_sizes(size_t heap);
// Follows each collection. The young generation gets less if the old objects, or the one that is
// waiting, need the room.
void gc_generations_resize(struct gc_generation_sizes sizes, const struct gc_request *request);

#endif
