// The trace in its plain form, and the processing of references that every trace ends with.
//
// A trace reaches what the roots lead to. Then `drain` takes the grey objects, those that have been
// reached but not scanned, off a stack one by one, and reaches what their fields lead to. Reaching
// is the collector's part: marker.c marks the object, and evacuate.c copies it.
#include <gclab/collector.h>

// References are settled one after another, so their memory is asked for this far ahead.
enum { LOOK_AHEAD = 16 };
// Workers claim so many references at a time. They are woken only for more references, or more
// pieces of weak roots, than one worker would settle in the time that waking takes.
enum { REFERENCES_IN_PIECE = 512, FEW_REFERENCES = 4096, FEW_ROOT_PIECES = 16 };

// One trace runs at a time.
static const struct gc_tracer *tracer;
static struct gc_range condemned_range;
static struct gc_bounds condemned;

static void adopt(const struct gc_tracer *new_tracer) {
    GC_ASSERT(gc_world_is_stopped());
    tracer = new_tracer;
    condemned_range = gc_range_size(tracer->condemned) > 0 ? tracer->condemned : gc_heap;
    condemned = gc_bounds_of(condemned_range);
}

// ---- The transitive closure

static void set_field(struct gc_worker *worker, struct gc_slot *slot, gc_ref value) {
    gc_slot_set(slot, value);
    if (tracer->remember && value && gc_range_has(gc_heap, slot))
        tracer->remember(worker, slot, value);
}

void gc_trace_slot(struct gc_slot *slot, void *worker) {
    gc_ref object = gc_slot_get(slot);
    if (!gc_bounds_have(condemned, object))
        return;
    gc_ref moved = tracer->reach(worker, object);
    if (moved != object || tracer->remember)
        set_field(worker, slot, moved);
}

// The owner's root is not updated here, but at the end with the weak ones.
static void reach_owner(struct gc_slot *owner, void *worker) {
    if (gc_bounds_have(condemned, gc_slot_get(owner)))
        tracer->reach(worker, gc_slot_get(owner));
}

// In a partial trace all the owners are roots, so none needs reaching from here.
void gc_trace_special(struct gc_worker *worker, gc_ref object) {
    bool has_weak_referent = gc_scan_special(object, tracer->clear_soft, gc_trace_slot,
                                             tracer->partial ? NULL : reach_owner, worker);
    if (has_weak_referent && gc_bounds_have(condemned, gc_slot_get(gc_referent_slot(object))))
        gc_stack_push(&worker->discovered, object);
}

static void scan_object(struct gc_worker *worker, gc_ref object) {
    const struct gc_type_info *info = gc_info_of(object);
    if (info->special)
        gc_trace_special(worker, object);
    gc_for_each_mapped_slot(object, info->ref_map, gc_trace_slot, worker);
    if (info->shape == GC_SHAPE_REF_ARRAY)
        gc_push_elements(&worker->tasks, object);
}

static void scan_span(struct gc_worker *worker, struct gc_span span) {
    for (size_t i = span.length; i > 0; i--)
        gc_trace_slot(span.first + i - 1, worker);
}

static void drain(struct gc_worker *worker) {
    for (struct gc_task task; gc_task_pop(&worker->tasks, &task);) {
        switch (gc_task_kind(task)) {
        case GC_TASK_OBJECT:
            scan_object(worker, gc_task_object(task));
            break;
        case GC_TASK_SPAN:
            scan_span(worker, gc_split_span(&worker->tasks, task));
            break;
        case GC_TASK_SPECIAL:
            gc_trace_special(worker, gc_task_object(task));
            break;
        case GC_TASK_SLOT:
            gc_trace_slot(gc_task_slot(task), worker);
            break;
        case GC_TASK_ZONE:
            gc_fatal("only the tuned loop sets slots aside");
        }
        gc_worker_offer(worker);
    }
}

void gc_trace_drain(struct gc_worker *worker) {
    if (tracer->drain)
        tracer->drain(worker);
    else
        drain(worker);
}

// Returns once every worker's stack is empty.
static void close_transitively(struct gc_worker *worker, void *context) {
    (void)context;
    do
        gc_trace_drain(worker);
    while (gc_worker_steal(worker));
}

static void trace_from_roots(struct gc_worker *worker, void *roots) {
    while (gc_visit_next_roots(roots, gc_trace_slot, worker))
        continue;
    if (tracer->more_roots)
        tracer->more_roots(worker);
    close_transitively(worker, NULL);
}

void gc_trace(const struct gc_tracer *new_tracer) {
    adopt(new_tracer);
    gc_phase(tracer->phase ? tracer->phase : "Trace");
    struct gc_root_cursor roots = {.kinds =
                                       GC_ROOTS_STRONG | (tracer->partial ? GC_ROOTS_OWNERS : 0),
                                   .range = condemned_range};
    gc_workers_run(tracer->workers, trace_from_roots, &roots);
    gc_trace_finish(tracer);
}

// ---- References

// What one worker has found out about the references that it has judged.
static struct settler {
    // Those whose turn comes later.
    _Alignas(64) struct gc_stack finals, phantoms;
    // Those that it has made pending, linked from the first to the last.
    gc_ref first_pending, last_pending;
    size_t pending_count;
} settlers[GC_MAX_WORKERS];

static unsigned settler_count(void) {
    return gc_clamp(tracer->workers, 1, GC_MAX_WORKERS);
}

static const struct gc_layout *layout_of(gc_ref reference) {
    return &gc_type_details[gc_type_of(reference)].layout;
}

static void link_pending(struct gc_worker *worker, gc_ref reference, gc_ref next) {
    set_field(worker, gc_slot_at(reference, layout_of(reference)->pending_offset), next);
}

static void make_pending(struct gc_worker *worker, gc_ref reference) {
    struct settler *self = &settlers[worker->index];
    link_pending(worker, reference, self->first_pending);
    if (!self->first_pending)
        self->last_pending = reference;
    self->first_pending = reference;
    self->pending_count++;
}

// Puts the workers' lists in front of the heap's.
static void publish_pending(void) {
    for (struct settler *each = settlers; each < settlers + settler_count(); each++) {
        if (!each->first_pending)
            continue;
        link_pending(gc_worker_at(0), each->last_pending,
                     gc_swap_pending_references(each->first_pending));
        gc_count("pending_references", each->pending_count);
        each->first_pending = GC_NULL;
        each->pending_count = 0;
    }
}

// Updates the referent if it has been reached. Returns whether it is dead.
static bool has_lost_referent(struct gc_worker *worker, gc_ref reference) {
    struct gc_slot *slot = gc_referent_slot(reference);
    gc_ref referent = gc_slot_get(slot);
    if (!gc_bounds_have(condemned, referent) || !gc_referent_is_weak(reference, true))
        return false;
    gc_ref survivor = tracer->survivor(referent);
    if (survivor)
        set_field(worker, slot, survivor);
    return !survivor;
}

// A reference that was discovered twice may be in the hands of two workers. Only one clears it.
static void clear_if_dead(struct gc_worker *worker, gc_ref reference) {
    if (!has_lost_referent(worker, reference))
        return;
    struct gc_slot *slot = gc_referent_slot(reference);
    if (worker->alone)
        gc_slot_set(slot, GC_NULL);
    else if (!atomic_exchange(&slot->ref, GC_NULL))
        return;
    make_pending(worker, reference);
}

// Soft and weak references are judged before anything is kept for its finalizer.
static void clear_if_weak(struct gc_worker *worker, gc_ref reference) {
    struct settler *self = &settlers[worker->index];
    enum gc_strength strength = gc_info_of(reference)->strength;
    if (strength < GC_FINAL)
        clear_if_dead(worker, reference);
    else
        gc_stack_push(strength == GC_FINAL ? &self->finals : &self->phantoms, reference);
}

// One pass over some stacks of references, which the workers share piece by piece.
struct pass {
    void (*judge)(struct gc_worker *worker, gc_ref reference);
    struct gc_stack *stacks[GC_MAX_WORKERS];
    _Atomic size_t next_pieces[GC_MAX_WORKERS];
    size_t stack_count, reference_count;
};

static void add_to_pass(struct pass *pass, struct gc_stack *references) {
    if (gc_stack_size(references) == 0)
        return;
    pass->stacks[pass->stack_count++] = references;
    pass->reference_count += gc_stack_size(references);
}

// A stack is taken from the top down, as its newest references may still be in the cache.
static void judge_piece(struct gc_worker *worker, const struct pass *pass,
                        const struct gc_stack *references, size_t piece) {
    size_t left = gc_stack_size(references) - piece * REFERENCES_IN_PIECE;
    for (size_t end = gc_less(left, REFERENCES_IN_PIECE); left > end; left--) {
        if (left > LOOK_AHEAD)
            __builtin_prefetch(gc_address(references->base[left - LOOK_AHEAD]), 1);
        pass->judge(worker, references->base[left - 1]);
    }
}

static void judge_pieces(struct gc_worker *worker, void *context) {
    struct pass *pass = context;
    for (size_t turn = 0; turn < pass->stack_count; turn++) {
        size_t i = (worker->index + turn) % pass->stack_count;
        size_t count =
            (gc_stack_size(pass->stacks[i]) + REFERENCES_IN_PIECE - 1) / REFERENCES_IN_PIECE;
        for (size_t piece; gc_claim(&pass->next_pieces[i], count, &piece);)
            judge_piece(worker, pass, pass->stacks[i], piece);
    }
}

// Leaves the stacks empty.
static void run_pass(struct pass *pass) {
    if (pass->reference_count > FEW_REFERENCES)
        gc_workers_run(tracer->workers, judge_pieces, pass);
    else
        judge_pieces(gc_worker_at(0), pass);
    for (size_t i = 0; i < pass->stack_count; i++)
        pass->stacks[i]->top = pass->stacks[i]->base;
}

static void clear_weak_references(void) {
    struct pass pass = {.judge = clear_if_weak};
    for (unsigned i = 0; i < GC_MAX_WORKERS; i++)
        add_to_pass(&pass, &gc_worker_at(i)->discovered);
    run_pass(&pass);
}

static void clear_phantom_references(void) {
    struct pass pass = {.judge = clear_if_dead};
    for (unsigned i = 0; i < settler_count(); i++)
        add_to_pass(&pass, &settlers[i].phantoms);
    run_pass(&pass);
}

// Leaves on the stack only the references whose objects are to be finalized.
static void judge_finals(struct gc_worker *worker, struct gc_stack *finals) {
    uint64_t *dead = finals->base;
    for (const uint64_t *reference = finals->base; reference < finals->top; reference++) {
        if (!has_lost_referent(worker, *reference))
            continue;
        set_field(worker, gc_slot_at(*reference, layout_of(*reference)->done_offset), *reference);
        make_pending(worker, *reference);
        *dead++ = *reference;
    }
    finals->top = dead;
}

// All are judged before any is traced, so that objects that refer to each other are all finalized.
// Returns whether there were any.
static bool keep_for_finalizers(void) {
    struct gc_worker *worker = gc_worker_at(0);
    size_t count = 0;
    for (unsigned i = 0; i < settler_count(); i++) {
        judge_finals(worker, &settlers[i].finals);
        count += gc_stack_size(&settlers[i].finals);
    }
    if (count == 0)
        return false;
    for (unsigned i = 0; i < settler_count(); i++)
        for (uint64_t reference; gc_stack_pop(&settlers[i].finals, &reference);)
            gc_trace_slot(gc_referent_slot(reference), worker);
    gc_workers_run(tracer->workers, close_transitively, NULL);
    return true;
}

// ---- Weak roots

static void settle_weak_root(struct gc_slot *root, void *context) {
    (void)context;
    gc_slot_set(root, tracer->survivor(gc_slot_get(root)));
}

static void settle_remaining_roots(struct gc_worker *worker, void *roots) {
    (void)worker;
    while (gc_visit_next_roots(roots, settle_weak_root, NULL))
        continue;
}

static void settle_weak_roots(void) {
    struct gc_root_cursor roots = {.kinds = GC_ROOTS_WEAK | (tracer->partial ? 0 : GC_ROOTS_OWNERS),
                                   .range = condemned_range};
    for (unsigned piece = 0; piece < FEW_ROOT_PIECES; piece++)
        if (!gc_visit_next_roots(&roots, settle_weak_root, NULL))
            return;
    gc_workers_run(tracer->workers, settle_remaining_roots, &roots);
}

void gc_trace_finish(const struct gc_tracer *new_tracer) {
    adopt(new_tracer);
    if (gc_stack_size(&gc_worker_at(0)->tasks) > 0)
        gc_workers_run(tracer->workers, close_transitively, NULL);
    else
        gc_trace_drain(gc_worker_at(0));
    gc_phase("References");
    do
        clear_weak_references();
    while (keep_for_finalizers());
    clear_phantom_references();
    publish_pending();
    settle_weak_roots();
}
