// An object is white until it is found. Shading it pushes it on a stack, and it is marked when it
// is popped and scanned. Workers beside the mutators have stacks of their own, which are empty
// again before the last pause. Pauses, and steps that only one thread takes, use the worker `sole`.
#include <gclab/batches.h>
#include <gclab/collector.h>
#include <gclab/lending.h>
#include <gclab/references.h>
#include <gclab/snapshot.h>
#include <pthread.h>
#include <string.h>

#include "bitmap.h"

// A step ends after this many objects or slots, so that a pause waits some microseconds for it.
enum { STEP = 1024 };

bool gc_snapshot_is_marking;

static struct gc_snapshot_mode mode;
static uint32_t marking_flag, roots_flag;
static struct gc_bounds snapshot;
static bool clears_soft;
static gc_slot_visitor *observer;
static atomic_bool never_hungry;
static struct gc_worker sole = {.alone = true, .hungry = &never_hungry};
// The references that precleaning has taken off `sole.discovered`, and left for the last pause.
static struct gc_stack precleaned;
// For each grain, the words of the marked objects that start in it.
static uint32_t *live_words;

// What mutators have logged, and no marker has taken yet. Among workers, the lock guards `sole`
// too.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_stack logged;

// An object outside the bounds is never white. The mask turns it into GC_NULL, which counts as
// marked, and that saves a branch.
GC_INLINE bool is_white(struct gc_bounds bounds, gc_ref object) {
    return !gc_is_marked(object & -(gc_ref)gc_bounds_have(bounds, object));
}

// ---- The barrier

// Takes a mutator's full buffer, and keeps the white objects in it for the markers. Testing them
// here, many at a time, lets the reads of the bitmap overlap.
static void hand_over(struct gc_mutator *mutator, char *const entries[], size_t count) {
    (void)mutator;
    gc_ref white[GC_BUFFER_ENTRIES];
    size_t white_count = 0;
    for (size_t i = 0; i < count; i++) {
        white[white_count] = gc_ref_at(entries[i]);
        white_count += is_white(snapshot, white[white_count]);
    }
    if (white_count == 0)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < white_count; i++)
        gc_stack_push(&logged, white[i]);
    pthread_mutex_unlock(&lock);
}

void gc_snapshot_keep(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    char *entries[GC_BUFFER_ENTRIES];
    for (size_t done = 0; gc_snapshot_is_marking && done < count; done += GC_BUFFER_ENTRIES) {
        size_t part = gc_min(count - done, GC_BUFFER_ENTRIES);
        for (size_t i = 0; i < part; i++)
            entries[i] = gc_address(gc_slot_acquire(first + done + i));
        hand_over(mutator, entries, part);
    }
}

static struct gc_barrier logging(enum gc_hook hook, enum gc_operand operand, uint32_t flag) {
    return (struct gc_barrier){.hook = hook,
                               .tests = {gc_if_flag(flag), gc_if_within(operand, &snapshot)},
                               .action = GC_APPEND,
                               .operand = operand,
                               .drain = hand_over};
}

static void add_barriers(void) {
    marking_flag = gc_barrier_flag_new();
    gc_barrier_add(logging(GC_ON_WEAK_LOAD, GC_VALUE, marking_flag));
    if (mode.has_short_pauses) {
        roots_flag = gc_barrier_flag_new();
        gc_barrier_add(logging(GC_ON_ROOT_LOAD, GC_VALUE, roots_flag));
    }
    if (mode.stores == GC_SNAPSHOT_NO_STORES)
        return;
    struct gc_barrier stores = logging(GC_BEFORE_STORE, GC_OLD_VALUE, marking_flag);
    if (mode.stores == GC_SNAPSHOT_WATCHED_STORES) {
        stores.tests[2] = stores.tests[1];
        stores.tests[1] = gc_if_header(GC_OBJECT, GC_WATCHED_BIT);
    }
    stores.skips_new = true;
    stores.copy = gc_snapshot_keep;
    gc_barrier_add(stores);
}

static void set_marking(bool marking) {
    gc_batch_forget_repeats();
    gc_snapshot_is_marking = marking;
    gc_switch_barriers(marking ? marking_flag | roots_flag : 0, marking_flag | roots_flag);
}

// ---- Marking

static void shade(struct gc_worker *worker, gc_ref object) {
    if (is_white(snapshot, object))
        gc_trace_push(worker, object);
}

static void shade_slot(struct gc_slot *slot, void *worker) {
    shade(worker, gc_slot_acquire(slot));
}

// Shades without a branch, which no processor could predict: it always writes the task, but moves
// the top past it only for a white object. The stack has room.
GC_INLINE uint64_t *push_white(uint64_t *top, struct gc_bounds bounds, const struct gc_slot *slot) {
    gc_ref object = gc_slot_acquire(slot);
    *top = gc_object_task(object).bits;
    return top + is_white(bounds, object);
}

// Returns false if another worker has got there first. Even a worker that is alone may need
// atomics: mutators that allocate in old space write to the bitmap too.
GC_INLINE bool mark(gc_ref object, size_t words, bool alone) {
    uint64_t *word = &gc_marks[object / 64], first = 1ULL << object % 64;
    bool spills = object % 64 + words > 64;
    uint64_t bits = ~0ULL >> (spills ? 0 : 64 - words) << object % 64;
    if (alone && mode.allocates_apart)
        __atomic_store_n(word, __atomic_load_n(word, __ATOMIC_RELAXED) | bits, __ATOMIC_RELAXED);
    else if (alone)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    else if (__atomic_fetch_or(word, bits, __ATOMIC_RELAXED) & first)
        return false;
    if (GC_UNLIKELY(spills))
        gc_marks_set((struct gc_range){gc_address(object), gc_address(object + words)});
    if (alone)
        live_words[object / GRAIN_WORDS] += words;
    else
        __atomic_fetch_add(&live_words[object / GRAIN_WORDS], words, __ATOMIC_RELAXED);
    return true;
}

static void scan_special(struct gc_worker *worker, gc_ref object) {
    bool has_weak_referent = gc_scan_special(object, clears_soft, shade_slot, shade_slot, worker);
    if (has_weak_referent && is_white(snapshot, gc_slot_acquire(gc_referent_slot(object))))
        gc_stack_push(&worker->discovered, object);
}

void gc_snapshot_observe(gc_slot_visitor *observe) {
    observer = observe;
}

// The marker runs the loop of batches.h. But mutators store into the slots meanwhile, so its tasks
// are objects; and it stops after a STEP, so that a pause need not wait for it.
struct loop {
    struct gc_worker *worker;
    struct gc_bounds bounds;
    size_t work;
    bool alone;
};

GC_INLINE uint64_t *push_white_elements(struct loop *loop, uint64_t *top, struct gc_span elements) {
    loop->work += elements.length / 4;
    for (size_t i = 0; i < elements.length; i++)
        top = push_white(top, loop->bounds, elements.first + i);
    for (size_t i = 0; GC_UNLIKELY(observer) && i < elements.length; i++)
        observer(elements.first + i, NULL);
    return top;
}

GC_INLINE void expand_span(struct gc_worker *worker, struct gc_task task,
                           const struct gc_vector_bounds *bounds, void *context) {
    (void)bounds;
    struct gc_span elements = gc_split_span(&worker->tasks, task);
    gc_stack_grow(&worker->tasks, elements.length);
    worker->tasks.top = push_white_elements(context, worker->tasks.top, elements);
}

// An object was white when it was pushed, and the step tests it again.
GC_INLINE bool admit(struct gc_batch_item item, void *context) {
    (void)item;
    ((struct loop *)context)->work++;
    return true;
}

GC_INLINE uint64_t *mark_item(struct gc_batch_item item, uint64_t *top, bool in_list,
                              void *context) {
    (void)in_list;
    struct loop *loop = context;
    gc_ref object = item.object;
    if (gc_is_marked(object))
        return top;
    const struct gc_type_info *info = gc_info_of(object);
    if (!mark(object, gc_size_with(info, object) / GC_ALIGNMENT, loop->alone))
        return top;
    if (GC_UNLIKELY(info->special)) {
        struct gc_stack *tasks = &loop->worker->tasks;
        tasks->top = top;
        scan_special(loop->worker, object);
        gc_stack_grow(tasks, GC_BATCH_TASKS);
        top = tasks->top;
    }
    if (info->shape == GC_SHAPE_REF_ARRAY) {
        struct gc_span elements = {gc_elements(object), gc_array_length(object)};
        if (elements.length > GC_OBJECT_TASKS)
            return gc_push_spans(top, elements);
        return push_white_elements(loop, top, elements);
    }
    for (uint64_t map = info->ref_map; map; map &= map - 1)
        top = push_white(top, loop->bounds, gc_slot_at(object, 0) + __builtin_ctzll(map));
    if (GC_UNLIKELY(observer))
        gc_for_each_slot(object, observer, NULL);
    return top;
}

GC_INLINE bool step_goes_on(void *context) {
    return ((const struct loop *)context)->work < STEP;
}

GC_INLINE void mark_some_with(struct gc_worker *worker, bool alone) {
    gc_batch_run(worker, GC_TASK_OBJECT, NULL, admit, mark_item, expand_span, step_goes_on,
                 &(struct loop){worker, snapshot, .alone = alone});
}

// Returns false if the worker has no tasks.
GC_TUNED static bool mark_some(struct gc_worker *worker) {
    if (gc_stack_size(&worker->tasks) == 0)
        return false;
    if (worker->alone)
        mark_some_with(worker, true);
    else
        mark_some_with(worker, false);
    gc_batch_drop_repeats(&worker->tasks);
    return true;
}

// A logged object's reference is also the task for it.
static void take_logged(struct gc_worker *worker) {
    pthread_mutex_lock(&lock);
    gc_stack_move(&logged, &worker->tasks);
    if (worker != &sole)
        gc_stack_move(&sole.tasks, &worker->tasks);
    pthread_mutex_unlock(&lock);
}

bool gc_snapshot_mark(void) {
    take_logged(&sole);
    return mark_some(&sole);
}

// Discovered references go to `sole` after each step, where a pause that abandons the cycle can
// drop them.
static void hand_in_discovered(struct gc_worker *worker) {
    if (gc_stack_size(&worker->discovered) == 0)
        return;
    pthread_mutex_lock(&lock);
    gc_stack_move(&worker->discovered, &sole.discovered);
    pthread_mutex_unlock(&lock);
}

bool gc_snapshot_mark_shared(struct gc_worker *worker) {
    // One worker is enough to keep the log short, which spares the others the lock.
    if (worker->index == 0 || gc_stack_size(&worker->tasks) == 0)
        take_logged(worker);
    bool worked = mark_some(worker);
    hand_in_discovered(worker);
    return worked;
}

// A reference whose referent has been marked since it was discovered needs nothing more. Any other
// goes to references.h or, without that, has to wait for the last pause. Returns false if there
// were none to look at.
static bool preclean_some(void) {
    uint64_t references[STEP];
    pthread_mutex_lock(&lock);
    size_t count = gc_min(gc_stack_size(&sole.discovered), STEP), unsettled = 0;
    if (count > 0) {
        sole.discovered.top -= count;
        memcpy(references, sole.discovered.top, count * sizeof *references);
    }
    pthread_mutex_unlock(&lock);

    for (size_t i = 0; i < count; i++) {
        references[unsettled] = references[i];
        unsettled += is_white(snapshot, gc_slot_acquire(gc_referent_slot(references[i])));
    }

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < unsettled; i++) {
        if (mode.has_short_pauses)
            gc_references_discover(references[i]);
        else
            gc_stack_push(&precleaned, references[i]);
    }
    pthread_mutex_unlock(&lock);
    return count > 0;
}

bool gc_snapshot_preclean(void) {
    preclean_some();
    return gc_snapshot_mark() || gc_stack_size(&sole.discovered) > 0;
}

bool gc_snapshot_preclean_shared(struct gc_worker *worker) {
    bool has_marked = gc_snapshot_mark_shared(worker);
    return preclean_some() || has_marked;
}

bool gc_snapshot_mark_borrowed(struct gc_worker *worker) {
    static struct gc_lender lender = {.lock = &lock, .items = &sole.tasks};
    if (worker->alone)
        return gc_snapshot_mark() || gc_snapshot_preclean();
    take_logged(&sole);
    if (!gc_borrow(&lender, worker))
        return preclean_some();
    if (gc_stack_size(&worker->tasks) == 0)
        return true;
    // The loop is not to offer these tasks to other workers, where no pause would find them.
    atomic_bool *hungry = worker->hungry;
    worker->hungry = &never_hungry;
    mark_some(worker);
    worker->hungry = hungry;
    hand_in_discovered(worker);
    gc_give_back_borrowed(&lender, worker);
    // Repeats are dropped from the stack of `sole`, as that grows long and a worker's does not.
    if (worker->index == 0) {
        pthread_mutex_lock(&lock);
        gc_batch_drop_repeats(&sole.tasks);
        pthread_mutex_unlock(&lock);
    }
    return true;
}

// ---- Roots

static struct gc_root_cursor roots;
static bool mutators_owe_roots;

static void leave_tasks_for_marking(struct gc_worker *worker) {
    pthread_mutex_lock(&lock);
    gc_stack_move(&worker->tasks, &sole.tasks);
    pthread_mutex_unlock(&lock);
}

static void shade_roots(struct gc_worker *worker, void *context) {
    (void)context;
    while (gc_visit_next_roots(&roots, shade_slot, worker))
        continue;
    leave_tasks_for_marking(worker);
}

static void shade_mutator_roots(struct gc_mutator *mutator, void *context) {
    (void)context;
    struct gc_worker own = {0};
    gc_visit_mutator_roots(mutator, roots.range, shade_slot, &own);
    pthread_mutex_lock(&lock);
    gc_stack_move(&own.tasks, &logged);
    pthread_mutex_unlock(&lock);
    gc_stack_free(&own.tasks);
}

// A handshake is a safepoint, where a pause may abandon the cycle. So nothing follows one in its
// step.
bool gc_snapshot_scan_roots(void) {
    GC_ASSERT(mode.has_short_pauses && gc_snapshot_is_marking);
    if (mutators_owe_roots) {
        mutators_owe_roots = false;
        gc_handshake_finish(gc_current_mutator());
        return true;
    }
    if (gc_visit_next_roots(&roots, shade_slot, &sole))
        return true;
    gc_switch_barriers_by_handshake(gc_current_mutator(), 0, roots_flag);
    return false;
}

// ---- What references.h asks

static bool is_marked(gc_ref object) {
    return !is_white(snapshot, object);
}

static void mark_finalizable(gc_ref object) {
    mark(object, gc_object_size(object) / GC_ALIGNMENT, true);
}

static void remember_link(struct gc_slot *slot, gc_ref value) {
    if (mode.remember)
        mode.remember(&sole, slot, value);
}

// ---- The first pause

void gc_snapshot_start_with(struct gc_snapshot_mode chosen) {
    mode = chosen;
    gc_marks_start();
    live_words = gc_side_table_new(__builtin_ctz(GC_GRAIN), sizeof *live_words);
    add_barriers();
    if (mode.has_short_pauses)
        gc_references_start(&(struct gc_judge){is_marked, mark_finalizable, remember_link});
}

static size_t grain_of(const char *address) {
    return (uintptr_t)address / GC_GRAIN;
}

void gc_snapshot_take(struct gc_range range, bool clear_soft) {
    gc_phase("Snapshot Roots");
    snapshot = gc_bounds_of(range);
    clears_soft = clear_soft;
    memset(&live_words[grain_of(range.start)], 0,
           (grain_of(range.end + GC_GRAIN - 1) - grain_of(range.start)) * sizeof *live_words);
    mutators_owe_roots = mode.has_short_pauses;
    roots = (struct gc_root_cursor){.kinds = mutators_owe_roots ? GC_ROOTS_GLOBAL : GC_ROOTS_STRONG,
                                    .range = range};
    if (mutators_owe_roots)
        gc_handshake_defer(shade_mutator_roots, NULL);
    else
        gc_workers_run(gc_settings.parallel_threads, shade_roots, NULL);
    set_marking(true);
}

void gc_snapshot_take_young(struct gc_range range, bool clear_soft) {
    GC_ASSERT(mode.has_short_pauses);
    gc_snapshot_take(range, clear_soft);
    roots.kinds |= GC_ROOTS_OWNERS;
}

// A young reference object is not judged by this marker, so its referent counts as strong.
static void shade_from_survivors(struct gc_worker *worker, void *next_piece) {
    for (struct gc_range piece; gc_claim_survivors(next_piece, &piece);) {
        for (char *at = piece.start; at < piece.end; at += gc_object_size(gc_ref_at(at))) {
            gc_for_each_slot(gc_ref_at(at), shade_slot, worker);
            if (gc_info_of(gc_ref_at(at))->special && gc_owner_slot(gc_ref_at(at)))
                shade_slot(gc_owner_slot(gc_ref_at(at)), worker);
        }
    }
    leave_tasks_for_marking(worker);
}

void gc_snapshot_add_survivors(void) {
    _Atomic size_t next_piece = 0;
    gc_workers_run(gc_settings.parallel_threads, shade_from_survivors, (void *)&next_piece);
}

// ---- The last pause

static gc_ref reach(struct gc_worker *worker, gc_ref object) {
    (void)worker;
    shade(&sole, object);
    return object;
}

static gc_ref survivor(gc_ref object) {
    return is_white(snapshot, object) ? GC_NULL : object;
}

// The other workers only help to judge the references.
static void drain(struct gc_worker *worker) {
    if (worker->index > 0)
        return;
    while (gc_snapshot_mark())
        continue;
    gc_stack_move(&precleaned, &worker->discovered);
    gc_stack_move(&sole.discovered, &worker->discovered);
}

bool gc_snapshot_finish(uint64_t budget_ns) {
    gc_phase("Finish Marking");
    for (uint64_t deadline = gc_now() + budget_ns; gc_snapshot_mark();) {
        if (gc_now() > deadline) {
            gc_note("The barrier has logged more than this pause can mark; marking goes on");
            return false;
        }
    }
    if (mode.has_short_pauses) {
        while (gc_snapshot_preclean())
            continue;
        gc_references_begin(clears_soft, roots.kinds & GC_ROOTS_OWNERS);
    } else {
        gc_trace_finish(&(struct gc_tracer){.reach = reach,
                                            .survivor = survivor,
                                            .remember = mode.remember,
                                            .drain = drain,
                                            .workers = gc_settings.parallel_threads});
        gc_whole_heap_traced();
    }
    set_marking(false);
    return true;
}

void gc_snapshot_abandon(void) {
    gc_references_abandon();
    sole.tasks.top = sole.tasks.base;
    sole.discovered.top = sole.discovered.base;
    precleaned.top = precleaned.base;
    logged.top = logged.base;
    set_marking(false);
}

// Grains past the snapshot still have the figures of earlier cycles.
size_t gc_snapshot_live_bytes(struct gc_range grains) {
    size_t words = 0;
    size_t end =
        gc_min((uintptr_t)grains.end, (uintptr_t)gc_address(snapshot.first + snapshot.words));
    for (size_t grain = grain_of(grains.start); grain * GC_GRAIN < end; grain++)
        words += live_words[grain];
    return words * GC_ALIGNMENT;
}
