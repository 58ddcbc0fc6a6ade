// The tutorial's generational collector with one bug planted in it, which -XX:Bug=NAME chooses.
#include <gclab/collector.h>

static void faulty_trace(const struct gc_tracer *sound);

#undef GC_REGISTER_COLLECTOR
#define GC_REGISTER_COLLECTOR(descriptor)
#define gc_trace faulty_trace
#include "../../../examples/tutorial/nursery.c" // NOLINT(bugprone-suspicious-include)
#undef gc_trace

static const char *bug = "";

static bool has_bug(const char *name) {
    return !strcmp(bug, name);
}

static gc_ref copy_but_not_forward(struct gc_worker *worker, gc_ref object) {
    return gc_forwarded(object) ? object : copy(worker, object);
}

static gc_ref survivor_in_haste(gc_ref object) {
    return object % 16 ? gc_forwarded(object) : GC_NULL;
}

static void find_last(struct gc_slot *root, void *last) {
    *(struct gc_slot **)last = root;
}

static void faulty_trace(const struct gc_tracer *sound) {
    struct gc_tracer tracer = *sound;
    if (has_bug("stale-forwarding"))
        tracer.reach = copy_but_not_forward;
    if (has_bug("early-clearing"))
        tracer.survivor = survivor_in_haste;

    struct gc_slot unused = {GC_NULL}, *missed = &unused;
    if (has_bug("missed-root"))
        gc_visit_roots(GC_ROOTS_MUTATORS, gc_heap, find_last, &missed);
    gc_ref hidden = atomic_exchange(&missed->ref, GC_NULL);
    gc_trace(&tracer);
    gc_slot_set(missed, hidden);
}

static void faulty_barrier(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    if (!has_bug("missed-barrier") || gc_info_of(object)->shape == GC_SHAPE_RECORD)
        remember(mutator, object, slot);
}

// The old copy is intact, so only a sanitizer can tell.
static enum gc_effort collect_and_look_back(const struct gc_request *request) {
    struct gc_slot *root = NULL;
    gc_visit_roots(GC_ROOTS_STRONG, gc_heap, find_last, &root);
    gc_ref stale = root ? gc_slot_get(root) : GC_NULL;
    enum gc_effort effort = collect(request);
    if (stale)
        gc_count("root_bytes", gc_object_size(stale));
    return effort;
}

static enum gc_effort faulty_collect(const struct gc_request *request) {
    if (has_bug("stale-pointer"))
        return collect_and_look_back(request);
    if (!has_bug("leak"))
        return collect(request);
    collect(&(struct gc_request){.effort = GC_EFFORT_ORDINARY});
    return request->effort;
}

__attribute__((constructor)) static void register_planted(void) {
    static const struct gc_option options[] = {{"Bug", .text = &bug, .help = "the bug"}, {0}};
    static struct gc_collector planted;
    planted = nursery;
    planted.name = "planted";
    planted.options = options;
    planted.before_store = faulty_barrier;
    planted.collect = faulty_collect;
    gc_register_collector(GC_INTERFACE_VERSION, &planted);
}
