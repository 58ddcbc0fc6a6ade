#include "decrements.h"

#include <gclab/batches.h>
#include <gclab/counting.h>
#include <gclab/lending.h>
#include <gclab/snapshot.h>

#include "counts.h"
#include "evacuation.h"

// A step ends after about this many objects or elements, so that a pause waits only microseconds.
enum { STEP = 1024 };

static struct gc_stack batch, next_batch;
// Dead arrays that are too long for one step; and the one in hand, with the elements it has left.
static struct gc_stack long_arrays;
static gc_ref array;
static size_t elements_left;

static bool precedes_snapshot;
static _Atomic size_t freed_bytes;

// Among several workers it guards the stacks and the array.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct gc_lender lender = {.lock = &lock, .items = &batch};

// One worker's step.
struct step {
    // The decrements that it has to apply.
    struct gc_stack *objects;
    // Those that have to wait for the next batch.
    struct gc_stack *postponed;
    size_t work, freed_bytes;
    bool alone;
};

// ---- Applying them

// The marker has yet to scan an unmarked object. It scans an array in pieces, and comes back to a
// reference object, so a mark on those does not say that it is done with them.
GC_INLINE bool marker_may_need(gc_ref object, const struct gc_type_info *info) {
    return !gc_is_marked(object) || info->shape == GC_SHAPE_REF_ARRAY ||
           info->strength != GC_STRONG;
}

GC_INLINE void free_object(struct step *step, gc_ref object, size_t size) {
    step->freed_bytes += size;
    if (step->alone)
        gc_lines_vacate(object, size);
    else
        gc_lines_vacate_shared(object, size);
}

GC_INLINE void decrement(struct step *step, gc_ref object) {
    if (lxr_count_down(object, step->alone))
        return;
    const struct gc_type_info *info = gc_info_of(object);
    if (GC_UNLIKELY(gc_snapshot_is_marking) && !precedes_snapshot) {
        if (marker_may_need(object, info)) {
            gc_stack_push(step->postponed, object);
            return;
        }
        lxr_forget_fields(object);
    }
    if (GC_UNLIKELY(info->shape == GC_SHAPE_REF_ARRAY) && gc_array_length(object) > STEP) {
        pthread_mutex_lock(&lock);
        gc_stack_push(&long_arrays, object);
        pthread_mutex_unlock(&lock);
        return;
    }
    gc_for_each_slot(object, gc_counting_push, step->objects);
    free_object(step, object, gc_size_with(info, object));
}

// With the lock. Returns false if no long array is left.
static bool release_elements(void) {
    if (elements_left == 0) {
        uint64_t next;
        if (!gc_stack_pop(&long_arrays, &next))
            return false;
        array = next;
        elements_left = gc_array_length(array);
    }
    for (size_t done = 0; done < STEP && elements_left > 0; done++)
        gc_counting_push(gc_elements(array) + --elements_left, &batch);
    if (elements_left == 0) {
        freed_bytes += gc_object_size(array);
        gc_lines_vacate_shared(array, gc_object_size(array));
    }
    return true;
}

// ---- The loop, which is that of batches.h

GC_INLINE bool admit(struct gc_batch_item item, void *context) {
    ((struct step *)context)->work++;
    lxr_prefetch(item.object);
    return true;
}

// A decrement pushes in the plain way, so the stack is given its top back meanwhile.
GC_INLINE uint64_t *decrement_item(struct gc_batch_item item, uint64_t *top, bool in_list,
                                   void *context) {
    (void)in_list;
    struct step *step = context;
    step->objects->top = top;
    decrement(step, item.object);
    return step->objects->top;
}

GC_INLINE void expand_nothing(struct gc_worker *worker, struct gc_task task,
                              const struct gc_vector_bounds *bounds, void *context) {
    (void)worker, (void)task, (void)bounds, (void)context;
    gc_fatal("only objects wait for a decrement");
}

GC_INLINE bool step_goes_on(void *context) {
    return ((const struct step *)context)->work < STEP;
}

// `objects` is the batch itself, or a borrowed part. The loop must not offer them to hungry
// workers: a pause finds only what has gone back to the lender.
GC_INLINE void take_step(struct gc_stack *objects, struct gc_stack *postponed, bool alone) {
    struct gc_worker worker = {.tasks = *objects, .hungry = &gc_never_hungry};
    struct step step = {&worker.tasks, postponed, .alone = alone};
    gc_batch_run(&worker, GC_TASK_OBJECT, NULL, admit, decrement_item, expand_nothing, step_goes_on,
                 &step);
    *objects = worker.tasks;
    freed_bytes += step.freed_bytes;
}

GC_TUNED static void decrement_alone(void) {
    take_step(&batch, &next_batch, true);
}

GC_TUNED static void decrement_borrowed(struct gc_worker *worker) {
    struct gc_stack postponed = {0};
    take_step(&worker->tasks, &postponed, false);
    if (postponed.base) {
        pthread_mutex_lock(&lock);
        gc_stack_move(&postponed, &next_batch);
        pthread_mutex_unlock(&lock);
        gc_stack_free(&postponed);
    }
    gc_give_back_borrowed(&lender, worker);
}

bool lxr_decrement_some(struct gc_worker *worker) {
    if (worker->alone && gc_stack_size(&batch) > 0) {
        decrement_alone();
        return true;
    }
    pthread_mutex_lock(&lock);
    bool has_released = gc_stack_size(&batch) == 0 && release_elements();
    pthread_mutex_unlock(&lock);
    if (worker->alone)
        return has_released;
    bool has_more = gc_borrow(&lender, worker);
    if (gc_stack_size(&worker->tasks) > 0)
        decrement_borrowed(worker);
    return has_more || has_released;
}

static void decrement_to_the_end(struct gc_worker *worker, void *context) {
    (void)context;
    while (lxr_decrement_some(worker))
        continue;
}

// A few workers gain less than their atomic instructions cost. So they share this only on a machine
// so large that it has several concurrent threads too.
void lxr_finish_decrements(void) {
    if (gc_stack_size(&batch) + gc_stack_size(&long_arrays) + elements_left > 0)
        gc_workers_run(gc_settings.concurrent_threads > 1 ? gc_settings.parallel_threads : 1,
                       decrement_to_the_end, NULL);
}

size_t lxr_take_freed_bytes(void) {
    return atomic_exchange(&freed_bytes, 0);
}

// ---- Gathering them

void lxr_decrements_open(void) {
    GC_ASSERT(gc_world_is_stopped() && elements_left + gc_stack_size(&long_arrays) == 0);
    gc_counting_release_if_long(&batch);
    struct gc_stack empty = batch;
    batch = next_batch;
    next_batch = empty;
    precedes_snapshot = false;
}

void lxr_decrement_soon(gc_ref object) {
    gc_stack_push(&batch, object);
}

void lxr_decrement_all_soon(struct gc_stack *objects) {
    gc_stack_move(objects, &batch);
    gc_stack_free(objects);
}

void lxr_decrement_after_next_pause(gc_ref object) {
    gc_stack_push(&next_batch, object);
}

void lxr_decrements_precede_snapshot(void) {
    precedes_snapshot = true;
}

void lxr_decrements_update(gc_ref (*update)(gc_ref object)) {
    GC_ASSERT(gc_world_is_stopped() && elements_left + gc_stack_size(&long_arrays) == 0);
    gc_counting_update(&batch, update);
    gc_counting_update(&next_batch, update);
}

void lxr_decrements_discard(void) {
    gc_stack_free(&batch);
    gc_stack_free(&next_batch);
    gc_stack_free(&long_arrays);
    elements_left = 0;
}
