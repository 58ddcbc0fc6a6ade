// Deferred, coalescing reference counting (Deutsch and Bobrow, 1976; Levanoni and Petrank, 2001),
// with a backup trace for cyclic garbage.
//
// Mutators count nothing. The first store into a slot of a counted object logs what the slot held,
// and a pause settles the interval since the last one: it adds one for each root and for what each
// logged slot holds now, takes one off for the last pause's roots and for what the slots held, and
// frees what is left at zero. A new object's fields are counted only once it gets a count itself,
// so an object that dies young is never looked at.
//
// Invariant, after a pause: an object's count is the number of references to it from the fields of
// counted objects, from `temporaries` and from the table of holdings.h. Every reachable object's is
// above zero.
#include <gclab/batches.h>
#include <gclab/blocks.h>
#include <gclab/counting.h>
#include <gclab/verify.h>

#include "births.h"
#include "counts.h"
#include "holdings.h"
#include "states.h"

static bool has_backup_trace = true;
static size_t interval = 32 << 20;

// ---- The write barrier

// Three fields of a reference object are not logged: see holdings.h.
static bool is_counted(gc_ref object, const struct gc_slot *slot) {
    if (GC_LIKELY(gc_info_of(object)->strength == GC_STRONG))
        return true;
    const struct gc_layout *layout = &gc_type_details[gc_type_of(object)].layout;
    size_t offset = (const char *)slot - gc_address(object);
    return offset != layout->referent_offset && offset != layout->pending_offset &&
           offset != layout->done_offset;
}

static void log_slot(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                     gc_ref value) {
    (void)value;
    if (is_counted(object, slot))
        gc_slot_log_add(gc_mutator_state(mutator), slot);
}

static void log_elements(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    gc_slot_log_add_range(gc_mutator_state(mutator), first, count);
}

static void flush(struct gc_mutator *mutator) {
    gc_slot_log_flush(gc_mutator_state(mutator));
    births_flush(mutator);
}

// ---- Counting

// Changes to counts are gathered until WAITING_COUNTS wait, and then applied. Past
// MOST_WAITING_COUNTS, an object is set aside in place of its children.
enum { WAITING_COUNTS = 4096, MOST_WAITING_COUNTS = 4 * WAITING_COUNTS };

// The counts that are yet to change one way.
static struct changes {
    // A task is for one object's count, or for those that a span of a long array leads to.
    struct gc_worker worker;
    // Objects whose children are yet to get tasks.
    struct gc_stack parents;
} increments = {.worker.hungry = &gc_never_hungry},
  decrements = {.worker.hungry = &gc_never_hungry};
// The objects that the last pause gave a count which the next takes away again, such as those of
// the roots.
static struct gc_stack temporaries;
// The pages that have a dying object.
static struct gc_stack dying;
// The bytes of all the residents, and of those that have become one in this pause.
static size_t resident_bytes, counted_bytes;
static bool clears_soft;

struct child_visitor {
    gc_ref object;
    gc_slot_visitor *visit;
    void *context;
};

static void visit_if_counted(struct gc_slot *slot, void *context) {
    const struct child_visitor *visitor = context;
    if (is_counted(visitor->object, slot))
        visitor->visit(slot, visitor->context);
}

// A special object's children are those that a trace would reach. The ones that holdings.h counts
// are left out; the root of the type's owner is not a field, so it always counts.
static void for_each_special_child(struct child_visitor visitor) {
    gc_for_each_mapped_slot(visitor.object, gc_info_of(visitor.object)->ref_map, visit_if_counted,
                            &visitor);
    gc_scan_special(visitor.object, clears_soft, visit_if_counted, visit_if_counted, &visitor);
}

// Visits the slots whose references count. A long array's go to `spans` instead, unless it is null.
GC_INLINE void for_each_child(gc_ref object, gc_slot_visitor *visit, void *context,
                              struct gc_stack *spans) {
    const struct gc_type_info *info = gc_info_of(object);
    if (GC_UNLIKELY(info->special))
        for_each_special_child((struct child_visitor){object, visit, context});
    else
        gc_for_each_mapped_slot(object, info->ref_map, visit, context);
    if (info->shape != GC_SHAPE_REF_ARRAY)
        return;
    uint32_t length = gc_array_length(object);
    if (spans && length > GC_SPAN_SLOTS)
        gc_push_elements(spans, object);
    else
        for (uint32_t i = 0; i < length; i++)
            visit(gc_elements(object) + i, context);
}

GC_INLINE void push_children(gc_ref object, struct changes *changes) {
    for_each_child(object, gc_counting_push, &changes->worker.tasks, &changes->worker.tasks);
}

// In a densely linked graph, the object takes much less room than tasks for all its children.
GC_INLINE void push_children_or_parent(gc_ref object, struct changes *changes) {
    if (GC_LIKELY(gc_stack_size(&changes->worker.tasks) < MOST_WAITING_COUNTS))
        push_children(object, changes);
    else
        gc_stack_push(&changes->parents, object);
}

static void count_until_next_pause(struct gc_slot *slot, void *context) {
    (void)context;
    gc_counting_push(slot, &increments.worker.tasks);
    gc_counting_push(slot, &temporaries);
}

static void push_increment(gc_ref object) {
    gc_stack_push(&increments.worker.tasks, object);
}

GC_INLINE void increment(gc_ref object) {
    if (!counts_increment(object))
        return;
    if (!state_is_resident(object)) {
        size_t size = gc_object_size(object);
        state_set(object, STATE_RESIDENT);
        resident_bytes += size;
        counted_bytes += size;
    }
    push_children_or_parent(object, &increments);
    if (GC_UNLIKELY(gc_referent_slot(object)))
        holdings_add(object, clears_soft, push_increment);
}

// Nothing is freed yet: a finalizer may need what has fallen to zero.
GC_INLINE void decrement(gc_ref object) {
    if (!counts_decrement(object))
        return;
    states_set_and_list(object, STATE_DYING, &dying);
    push_children_or_parent(object, &decrements);
}

// ---- The loop, which is that of batches.h

GC_INLINE bool admit_all(struct gc_batch_item item, void *context) {
    (void)item, (void)context;
    return true;
}

// Counting pushes in the plain way, so the stack is given its top back meanwhile.
GC_INLINE uint64_t *change_count(struct gc_batch_item item, uint64_t *top, bool in_list,
                                 void *context) {
    (void)in_list;
    struct changes *changes = context;
    changes->worker.tasks.top = top;
    if (changes == &increments)
        increment(item.object);
    else
        decrement(item.object);
    return changes->worker.tasks.top;
}

static void expand_span(struct gc_worker *worker, struct gc_task task,
                        const struct gc_vector_bounds *bounds, void *context) {
    (void)bounds, (void)context;
    struct gc_span span = gc_split_span(&worker->tasks, task);
    for (size_t i = 0; i < span.length; i++)
        gc_counting_push(span.first + i, &worker->tasks);
}

// Makes all the changes that wait, and all that follow from them.
GC_INLINE void apply(struct changes *changes) {
    do {
        uint64_t parent;
        while (gc_stack_size(&changes->worker.tasks) < WAITING_COUNTS &&
               gc_stack_pop(&changes->parents, &parent))
            push_children(parent, changes);
        gc_batch_run(&changes->worker, GC_TASK_OBJECT, NULL, admit_all, change_count, expand_span,
                     gc_batch_always, changes);
    } while (gc_stack_size(&changes->parents) > 0);
}

static void apply_increments(void) {
    apply(&increments);
}

static void apply_decrements(void) {
    apply(&decrements);
}

// ---- Settling the counts

// These two keep the stacks short, however many references are counted in a row.

static void increment_soon(gc_ref object) {
    push_increment(object);
    if (gc_stack_size(&increments.worker.tasks) > WAITING_COUNTS)
        apply_increments();
}

static void decrement_soon(gc_ref object) {
    gc_stack_push(&decrements.worker.tasks, object);
    if (gc_stack_size(&decrements.worker.tasks) > WAITING_COUNTS)
        apply_decrements();
}

static void decrement_in_next_pause(gc_ref object) {
    gc_stack_push(&temporaries, object);
}

static void count_new_value(struct gc_slot *slot, gc_ref old, void *context) {
    (void)old, (void)context;
    if (gc_slot_get(slot))
        increment_soon(gc_slot_get(slot));
}

static void uncount_old_value(struct gc_slot *slot, gc_ref old, void *context) {
    (void)slot, (void)context;
    if (old)
        decrement_soon(old);
}

// Ignoring the new objects that nothing reaches would free cyclic garbage among them, as a trace
// does. -XX:-CollectCycles is to show what counts can do alone, so there each new object gets a
// count for a moment, which has its fields counted.
static void count_birth(gc_ref object) {
    increment_soon(object);
    gc_stack_push(&decrements.worker.tasks, object);
}

// All the increments come first, so that no count touches zero on its way to being positive.
static void settle_counts(void) {
    gc_phase("Increments");
    struct gc_stack empty = decrements.worker.tasks;
    decrements.worker.tasks = temporaries;
    temporaries = empty;
    holdings_count_changes(clears_soft, increment_soon);
    gc_visit_roots(GC_ROOTS_STRONG, gc_heap, count_until_next_pause, NULL);
    gc_slot_log_peek(count_new_value, NULL);
    if (!has_backup_trace)
        births_for_each(count_birth);
    apply_increments();

    gc_phase("Decrements");
    holdings_release_changes(clears_soft, decrement_soon);
    gc_slot_log_replay(uncount_old_value, NULL);
    apply_decrements();
    gc_stack_free(&increments.parents);
    gc_stack_free(&decrements.parents);
    gc_counting_release_if_long(&decrements.worker.tasks);
    holdings_retain(counts_is_positive, decrement_in_next_pause);
}

static gc_ref survivor(gc_ref object) {
    return counts_is_positive(object) ? object : GC_NULL;
}

static void discover_from(size_t first) {
    for (size_t i = first; i < holdings_size(); i++) {
        gc_ref reference = holdings_reference_at(i);
        if (gc_referent_is_weak(reference, clears_soft) &&
            !counts_is_positive(gc_slot_get(gc_referent_slot(reference))))
            gc_stack_push(&gc_worker_at(0)->discovered, reference);
    }
}

static gc_ref resurrect(struct gc_worker *worker, gc_ref object) {
    (void)worker;
    size_t known = holdings_size();
    count_until_next_pause(&(struct gc_slot){object}, NULL);
    apply_increments();
    discover_from(known);
    return object;
}

static void process_references_by_counts(void) {
    discover_from(0);
    gc_trace_finish(
        &(struct gc_tracer){.reach = resurrect, .survivor = survivor, .clear_soft = clears_soft});
}

static size_t free_resident(gc_ref object) {
    GC_ASSERT(state_is_resident(object), "an object is freed once");
    size_t size = gc_object_size(object);
    resident_bytes -= size;
    births_free(object, size);
    return size;
}

static void free_dying(size_t page) {
    gc_ref objects[ARENA_CELLS_IN_PAGE];
    size_t count = states_gather(page, STATE_DYING, objects);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(gc_address(objects[i]), 1);
    for (size_t i = 0; i < count; i++) {
        bool is_resurrected = counts_is_positive(objects[i]);
        if (is_resurrected)
            state_set(objects[i], STATE_RESIDENT);
        else
            free_resident(objects[i]);
    }
}

static void free_uncounted(void) {
    gc_phase("Free");
    births_settle();
    for (uint64_t page; gc_stack_pop(&dying, &page);)
        free_dying(page);
}

// ---- The cycle collector

// The trace processes the references, since it knows better than the counts what is reachable. What
// it keeps for finalizers has to be counted again.
static void mark(void) {
    gc_phase("Mark");
    gc_mark(&(struct gc_marking){.clear_soft = clears_soft});
    gc_counting_release_if_long(&gc_worker_at(0)->discovered);
    gc_counting_release_if_long(&gc_worker_at(0)->tasks);
    holdings_retain(gc_is_marked, decrement_in_next_pause);
    holdings_count_changes(clears_soft, increment_soon);
    apply_increments();
    holdings_release_changes(clears_soft, decrement_in_next_pause);
    gc_counting_update(&temporaries, gc_counting_if_marked);
}

GC_INLINE void uncount_if_live(struct gc_slot *slot, void *context) {
    (void)context;
    gc_ref child = gc_slot_get(slot);
    if (gc_is_marked(child) && child)
        counts_decrement(child);
}

// Whatever has a count but no mark is in a dead cycle, or hangs from one.
static size_t free_cyclic_garbage(void) {
    gc_phase("Free Cycles");
    struct gc_range heap = gc_blocks_extent();
    size_t freed = 0;
    for (size_t word = gc_ref_at(heap.start) / 64; gc_address(word * 64) < heap.end; word++)
        for (uint64_t dead = states_in_entry(word, STATE_RESIDENT) & ~gc_marks[word]; dead;
             dead &= dead - 1) {
            gc_ref object = word * 64 + __builtin_ctzll(dead);
            __builtin_prefetch(gc_address(object) + 2 * GC_CARD_SIZE);
            for_each_child(object, uncount_if_live, NULL, NULL);
            counts_forget(object);
            freed += free_resident(object);
        }
    return freed;
}

// ---- The collector

// The arena has refused an allocation; nothing has been allocated since the last pause.
static atomic_bool exhausted, settled;
static size_t resident_after_trace;

static struct gc_range allocate(struct gc_mutator *mutator, const struct gc_allocation *request) {
    if (!request->after && births_bytes() >= interval)
        return (struct gc_range){0};
    gc_ref object = births_allocate(mutator, request->size);
    atomic_store_explicit(&gc_blocks_space.used, resident_bytes + births_bytes(),
                          memory_order_relaxed);
    atomic_store_explicit(&settled, false, memory_order_relaxed);
    if (object)
        return (struct gc_range){gc_address(object), gc_address(object) + request->size};
    gc_blocks_explain_failure(request);
    exhausted = true;
    return (struct gc_range){0};
}

// The heap has filled up early, with objects that counts have not freed.
static bool is_crowded(void) {
    return exhausted && births_bytes() < interval &&
           resident_bytes > resident_after_trace + births_bytes();
}

static enum gc_effort collect(const struct gc_request *request) {
    bool complete = request->effort >= GC_EFFORT_COMPLETE || is_crowded();
    size_t before = resident_bytes, born = births_bytes(), cyclic = 0;
    counted_bytes = 0;
    clears_soft = request->clear_soft;
    if (complete && has_backup_trace) {
        settle_counts();
        mark();
        free_uncounted();
        cyclic = free_cyclic_garbage();
        gc_marks_clear(gc_blocks_extent());
    } else {
        // A reference that has just died has still held its fields, so another round may free more.
        size_t previous;
        do {
            previous = resident_bytes + births_bytes();
            settle_counts();
            process_references_by_counts();
            free_uncounted();
        } while (complete && resident_bytes < previous);
    }

    gc_count("freed_uncounted_bytes", born - counted_bytes);
    gc_count("freed_by_counts_bytes", before + counted_bytes - resident_bytes - cyclic);
    gc_count("freed_by_cycle_collector_bytes", cyclic);
    gc_blocks_space.used = resident_bytes;
    exhausted = false;
    settled = true;
    if (!complete) {
        gc_pause_name(GC_PAUSE_YOUNG, "Count");
        gc_blocks_plan_reserve();
        return GC_EFFORT_ORDINARY;
    }
    if (gc_settings.initial_heap < gc_settings.max_heap)
        births_release();
    gc_blocks_resize(request->size + request->size / 2);
    gc_blocks_plan_reserve();
    resident_after_trace = resident_bytes;
    return clears_soft ? GC_EFFORT_LAST_RESORT : GC_EFFORT_COMPLETE;
}

// ---- Looking inside

struct survey {
    gc_survey_visitor *visit;
    void *context;
};

static void survey_resident(gc_ref object, void *context) {
    const struct survey *survey = context;
    size_t size = gc_object_size(object);
    survey->visit(&gc_blocks_space,
                  (struct gc_range){gc_address(object), gc_address(object) + size}, size,
                  survey->context);
}

static void survey(gc_survey_visitor *visit, void *context) {
    states_for_each_resident(survey_resident, &(struct survey){visit, context});
}

struct recount {
    void (*tally)(gc_ref object);
    size_t bytes;
};

static void recount_slot(struct gc_slot *slot, void *recount) {
    if (gc_slot_get(slot))
        ((struct recount *)recount)->tally(gc_slot_get(slot));
}

static void recount_resident(gc_ref object, void *recount) {
    ((struct recount *)recount)->bytes += gc_object_size(object);
    for_each_child(object, recount_slot, recount, NULL);
}

static void recount_all(void (*tally)(gc_ref object)) {
    struct recount recount = {.tally = tally};
    states_for_each_resident(recount_resident, &recount);
    GC_VERIFY(recount.bytes == resident_bytes, "the residents' bytes are counted", "%zu, of %zu",
              resident_bytes, recount.bytes);
    holdings_for_each(tally);
    for (const uint64_t *object = temporaries.base; object < temporaries.top; object++)
        tally(*object);
}

// Before a pause, the counts have not caught up with the mutators.
static void check_counts(bool after_pause) {
    if (after_pause)
        counts_check(recount_all);
}

static bool holds(gc_ref object) {
    return state_is_resident(object) || (!settled && gc_block_is_taken(gc_address(object)));
}

static bool start(struct gc_error *error) {
    if (!arena_start(error))
        return false;
    gc_check_add((struct gc_check){.structure = check_counts});
    states_start();
    births_start();
    gc_slot_log_start();
    gc_slot_log_bound(GC_FULL_LOG_PAUSES);
    // The trace comes when the log is empty, and its marks are cleared before the pause ends.
    gc_marks_start_in(gc_slot_log_lend_table());
    gc_counting_add_barrier(log_slot, log_elements);
    interval = gc_max(gc_min(interval, gc_settings.max_heap / 2), GC_GRAIN);
    return true;
}

static const struct gc_collector refcount = {
    .name = "refcount",
    .summary = "Deferred, coalescing reference counting over jemalloc, with a cycle collector",
    .options =
        (const struct gc_option[]){
            {"CollectCycles", .flag = &has_backup_trace,
             .help = "trace the heap to free dead cycles (default: on)"},
            {"CountingInterval", .size = &interval,
             .help = "bytes allocated between pauses (default: 32m, at most half the heap)"},
            {0}},
    .allocation = GC_ALLOCATE_CELLS,
    .mutator_state_size = sizeof(struct gc_slot_log),
    .pins = true,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .flush = flush,
    .survey = survey,
    .holds = holds,
};

GC_REGISTER_COLLECTOR(refcount)
