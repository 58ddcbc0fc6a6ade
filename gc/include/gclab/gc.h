// The embedder's whole contract with the collectors.
//
// A process has one heap. An embedder starts it, registers the layouts of its objects, attaches
// each thread as a mutator, and does every allocation and every reference access through here.
//
// A mutator is either running, when it may touch objects and must poll, or native, when it must
// touch none and never holds up a collection. Objects move only inside the calls marked
// "Safepoint": across one, a reference is valid only if it is in a root.
#ifndef GCLAB_GC_H
#define GCLAB_GC_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "object.h"
#include "option_table.h"

struct gc_mutator;

// ---- Starting and stopping

typedef void gc_root_visitor(gc_ref *root, void *context);

// What the collectors need from the embedder. Any member may be null.
struct gc_embedder {
    // Visits each root of one mutator once; a root may hold GC_NULL. The mutator is at a safepoint
    // or native. Any thread may be the caller, and several may be, for different mutators.
    void (*visit_mutator_roots)(void *mutator_data, gc_root_visitor *visit, void *context);
    // Runs after each collection, while the world is still stopped. Weak roots may have been
    // cleared and references may be pending. It must be quick, and must not allocate objects.
    void (*after_collection)(void);
    // Names the code that is allocating now, for the lifetime profile.
    void (*describe_site)(void *mutator_data, char *text, size_t size);
};

struct gc_error {
    char message[512];
};

// Creates the heap from options in HotSpot's spelling (-Xgc:NAME, -Xmx64m, -Xlog:gc, ...). An
// unknown or bad option is refused by name.
bool gc_start(const struct gc_embedder *embedder, size_t option_count, const char *const options[],
              struct gc_error *error);

// Tells the logs that the program is being refused an allocation because the heap is full. An
// experiment then knows that the heap was too small, whatever the program goes on to do.
void gc_report_out_of_memory(void);

// Ends the logs, after any pause that is under way. Any thread may call it, also while others run;
// the heap stays mapped.
void gc_finish(void);

// The processors that the heap's defaults go by: a container's limit, or -XX:ActiveProcessorCount.
unsigned gc_processor_count(void);
// Likewise the bytes of memory: the machine's, a container's limit, or -XX:MaxRAM.
size_t gc_machine_memory(void);
// -XX:+UseContainerSupport.
bool gc_obeys_container(void);

// Turns the log that -verbose:gc gives on or off, at any time after gc_start.
void gc_set_verbose(bool is_on);
// Whether any output gets that log.
bool gc_is_verbose(void);

// ---- Types

enum gc_shape {
    GC_SHAPE_RECORD,
    GC_SHAPE_DATA_ARRAY,
    GC_SHAPE_REF_ARRAY,
};

enum gc_strength {
    GC_STRONG,
    GC_SOFT,
    GC_WEAK,
    GC_FINAL,
    GC_PHANTOM,
};

struct gc_layout {
    const char *name;
    enum gc_shape shape;
    // Bytes in a record, header included, or in one element of an array (1, 2, 4 or 8).
    uint32_t size;
    // Byte offsets of all the reference fields of a record, the three below included.
    const uint32_t *ref_offsets;
    uint32_t ref_count;
    // A record that is not GC_STRONG is a reference object. When its referent dies, the collector
    // clears the referent and links the object into the pending list through `pending_offset`.
    // A GC_FINAL one keeps its referent, and gets itself stored at `done_offset` instead; once
    // that field is not null, the referent is strong.
    enum gc_strength strength;
    uint32_t referent_offset, pending_offset, done_offset;
};

// Copies the layout. Returns GC_NO_TYPE if all the ids are taken. Any thread may call it.
gc_type gc_type_register(const struct gc_layout *layout);

// From now on every instance keeps `owner` alive; the type itself does not. Call it before the
// first instance is made.
void gc_type_set_owner(struct gc_mutator *mutator, gc_type type, gc_ref owner);

// Promises that no instance is reachable. The id is reused once the dead ones are swept.
void gc_type_release(gc_type type);

// ---- Mutators

// Returns a running mutator. Safepoint.
struct gc_mutator *gc_mutator_attach(void *mutator_data);
void gc_mutator_detach(struct gc_mutator *mutator);
void *gc_mutator_data(struct gc_mutator *mutator);
// The one that this thread has attached, or null.
struct gc_mutator *gc_current_mutator(void);

// For assertions.
bool gc_mutator_is_running(struct gc_mutator *mutator);
bool gc_world_is_stopped(void);

void gc_enter_native(struct gc_mutator *mutator);
// Safepoint.
void gc_leave_native(struct gc_mutator *mutator);

// Has each thread of the process run a full fence, which takes microseconds. Where two threads each
// write and then read what the other writes, the one that does so often then needs no fence of its
// own. Call it only if the system allows it.
bool gc_can_fence_all_threads(void);
void gc_fence_all_threads(void);

// How much memory a long copy or fill may go through before it polls: some tens of microseconds.
enum { GC_BYTES_BETWEEN_POLLS = 256 * 1024 };

// Lets pauses and handshakes happen. Call it when gc_poll_requested says so. Safepoint.
void gc_safepoint(struct gc_mutator *mutator);
// While set, gc_poll_requested says yes, so that the embedder gets to deliver requests of its own.
// For the caller's own mutator, or for one that a handshake or gc_with_world_stopped holds still.
void gc_keep_polling(struct gc_mutator *mutator, bool keep);

// Between these the data array in the root `*array` stays where it is, even while the mutator is
// native. The mutator is running at both calls, and may have any number of pins. On a collector
// that cannot pin, a pin is a critical region. Pinning is a safepoint.
void gc_pin(struct gc_mutator *mutator, const gc_ref *array);
void gc_unpin(struct gc_mutator *mutator, gc_ref array);
// Whether pins are critical regions, and this mutator has been seen to allocate inside one. An
// embedder that can work on a copy of the array should do so from then on.
bool gc_pinning_is_unwise(struct gc_mutator *mutator);

// Between these no object at all moves or dies, because collections wait. They nest. No collection
// can make room for the mutator itself in between, so its allocations may fail early. Entering is a
// safepoint.
void gc_enter_critical(struct gc_mutator *mutator);
void gc_leave_critical(struct gc_mutator *mutator);

// Runs `operation` with every other mutator stopped or native. It may read objects and must not
// allocate them. Safepoint.
void gc_with_world_stopped(struct gc_mutator *mutator, void (*operation)(void *context),
                           void *context);

// A handshake runs an operation for a mutator while that one alone holds still: on its own thread
// at its next safepoint or, if it is native, on the caller's. The operation may use the mutator and
// its roots as that thread would, but must reach no safepoint. No pause comes in the middle of it,
// but one may come before it, so it reads the caller's roots with gc_peek_root.
typedef void gc_mutator_operation(struct gc_mutator *mutator, void *context);

// Returns once the operation has run; or false, if the target has detached. A later mutator may
// have the address of such a target, so the operation should look at gc_mutator_data. Safepoint.
bool gc_handshake(struct gc_mutator *self, struct gc_mutator *target,
                  gc_mutator_operation *operation, void *context);
// The same for each mutator that the embedder has attached, `self` included. Operations for
// different mutators may run at the same time. Safepoint.
void gc_handshake_all(struct gc_mutator *self, gc_mutator_operation *operation, void *context);

// Reads a root of another mutator, which may not have caught up with a concurrent collector. The
// result can be compared with the caller's own references.
gc_ref gc_peek_root(struct gc_mutator *self, const gc_ref *root);

// ---- Roots that belong to no mutator

// A weak root becomes GC_NULL when its object is reclaimed, as a phantom reference does.
// The slot has a fixed address until it is freed. Any running mutator may make these calls.
struct gc_slot *gc_root_new(gc_ref object);
struct gc_slot *gc_weak_root_new(gc_ref object);
void gc_root_free(struct gc_slot *root);

// ---- Allocation

// Both return a zeroed object, or GC_NULL when a complete collection that clears soft references
// leaves no room. Safepoint.
gc_ref gc_allocate_slow(struct gc_mutator *mutator, gc_type type);
gc_ref gc_allocate_array_slow(struct gc_mutator *mutator, gc_type type, uint32_t length);

// Either of those, for code that cannot report a failure and so has the allocation made again by
// code that can. It returns GC_NULL early where the overhead limit may be reached, for that failure
// would not come twice. Safepoint.
gc_ref gc_allocate_tentatively(struct gc_mutator *mutator, gc_type type, uint32_t length);

// For a compiler, which makes a safepoint at some cost: moves the mutator's `limit` to `end` or
// beyond, if that needs no more than zeroing. False if the slow path is needed.
bool gc_extend_limit(struct gc_mutator *mutator, const char *end);

// A shallow copy of `*original`, which is a root, with an identity of its own. Safepoint.
gc_ref gc_clone(struct gc_mutator *mutator, const gc_ref *original);

// ---- Reference access beyond the loads and stores of fast.h. None is a safepoint.

// Sequentially consistent. Both return what the slot held before.
gc_ref gc_exchange(struct gc_mutator *mutator, gc_ref object, size_t offset, gc_ref value);
gc_ref gc_compare_exchange(struct gc_mutator *mutator, gc_ref object, size_t offset,
                           gc_ref expected, gc_ref value);

// Copies between reference arrays; the ranges may overlap.
void gc_copy_elements(struct gc_mutator *mutator, gc_ref from, uint32_t from_index, gc_ref to,
                      uint32_t to_index, uint32_t count);

// Reading a referent makes it strongly reachable, which a concurrent marker has to see.
gc_ref gc_referent_get(struct gc_mutator *mutator, gc_ref reference);
// These two keep nothing alive.
bool gc_referent_is(struct gc_mutator *mutator, gc_ref reference, gc_ref object);
void gc_referent_clear(struct gc_mutator *mutator, gc_ref reference);

// Any thread may ask, running or not.
bool gc_has_pending_references(void);
// Returns the head of the pending list, which ends in GC_NULL, and empties it.
gc_ref gc_take_pending_references(struct gc_mutator *mutator);

// ---- Collecting and looking inside

// One complete, synchronous collection. `cause` goes into the log; "System.gc()" makes it a
// hint, which an option or a long critical region may cancel, and a concurrent cycle may serve.
// Safepoint.
void gc_collect(struct gc_mutator *mutator, const char *cause);
// The same, but it clears soft references too: the last resort when some other memory runs out.
void gc_collect_last_resort(struct gc_mutator *mutator, const char *cause);

// Asks for a trace of the whole heap, on behalf of memory beside it that only such a trace frees.
// Returns true if that is over, as after gc_collect. A concurrent collector only sets about it, and
// returns false; ask again if the need goes on growing. Safepoint.
bool gc_collect_soon(struct gc_mutator *mutator, const char *cause);

// Nanoseconds since the heap started.
uint64_t gc_now(void);
// Reports collection work that this mutator began at `start_ns` and has just ended, such
// as sweeping or clearing a table of dead entries. Over a millisecond, it is logged as a stall; all
// the reports that one allocation leads to count together. `cause` is a string constant.
void gc_mutator_worked(uint64_t start_ns, const char *cause);
// The same for a sleep, which must not be taken for processor time.
void gc_mutator_waited(uint64_t start_ns, const char *cause);

struct gc_timer {
    const char *name;
    uint64_t start_ns, cpu_ns;
};

// These surround such work on a thread that the program is not waiting for. It polls meanwhile.
// Over a millisecond of processor time is logged as a concurrent phase.
struct gc_timer gc_background_begin(const char *name);
void gc_background_end(const struct gc_timer *timer);

// Visits each reachable object once. Only inside gc_with_world_stopped.
void gc_walk_heap(void (*visit)(gc_ref object, size_t size, void *context), void *context);
// Visits what gc_root_new holds. Only inside gc_with_world_stopped.
void gc_walk_global_roots(gc_root_visitor *visit, void *context);

enum { GC_MAX_SPACES = 8 };

struct gc_space_usage {
    const char *name;
    enum gc_space_role { GC_SPACE_EDEN, GC_SPACE_SURVIVOR, GC_SPACE_OLD } role;
    size_t used, capacity, max, peak, used_after_collection;
};

struct gc_statistics {
    const char *collector;
    // What the collector is doing now, or null; for crash reports.
    const char *phase;
    size_t used, capacity, initial, max;
    uint64_t allocated_bytes;
    // Pauses that collect the young objects only, the whole heap, and neither (marking pauses).
    struct gc_pause_totals {
        uint64_t count, nanoseconds;
    } young, full, other;
    // Traces of the whole heap that have ended, concurrent ones too. Each may find owners dead.
    uint64_t whole_heap_traces;
    unsigned space_count;
    struct gc_space_usage spaces[GC_MAX_SPACES];
};

// Any thread may ask at any time, also in after_collection. It does not wait for a pause to end.
void gc_read_statistics(struct gc_statistics *statistics);
// The same goes for these: why the latest pause happened, or null, and what a space held before it.
const char *gc_latest_cause(void);
size_t gc_used_before_collection(unsigned space);
// Starts a space's peak afresh.
void gc_reset_peak(unsigned space);
// For the caller's own mutator, or for one that a handshake or gc_with_world_stopped holds still.
uint64_t gc_bytes_allocated_by(struct gc_mutator *mutator);

#include "fast.h"

#endif
