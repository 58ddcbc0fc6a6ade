// The concurrent example with one fault planted in it, which -XX:Bug=NAME chooses. The faults use
// no shared part, as those of other people's collectors would not.
#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <gclab/relocate.h>
#include <string.h>

static const char *bug = "";
// Looked up once, so that the windows are as narrow as they would be without the choice.
static bool mutators_heal_plainly, collector_heals_plainly, forwards_plainly, lacks_room;

static bool has_bug(const char *name) {
    return !strcmp(bug, name);
}

static void faulty_heal(struct gc_slot *slot, gc_ref stale, gc_ref fresh) {
    bool is_mutator = gc_mutator_data(gc_current_mutator());
    if (stale != fresh && (is_mutator ? mutators_heal_plainly : collector_heals_plainly))
        gc_slot_set(slot, fresh);
    else
        gc_heal(slot, stale, fresh);
}

static struct gc_range take_nothing(size_t size, size_t wanted) {
    (void)size, (void)wanted;
    return (struct gc_range){0};
}

static gc_ref faulty_relocate(const struct gc_relocator *relocator, struct gc_range *buffer,
                              gc_ref object) {
    // No fault: it is as if a few threads found the heap full.
    if (lacks_room && (object ^ (uintptr_t)buffer >> 6) % 61 == 0)
        return gc_relocate(&(struct gc_relocator){take_nothing, relocator->kept},
                           &(struct gc_range){0}, object);
    if (!forwards_plainly || gc_relocated(object))
        return gc_relocate(relocator, buffer, object);
    size_t size = gc_object_size(object);
    struct gc_range room = relocator->take(size, size);
    if (!room.start)
        return gc_relocate(relocator, buffer, object);
    gc_unpoison(room);
    gc_ref copy = gc_ref_at(memcpy(room.start, gc_address(object), size));
    if (!gc_relocated(object) && !gc_relocated(copy))
        gc_forward(object, copy);
    return gc_relocated(object);
}

#undef GC_REGISTER_COLLECTOR
#define GC_REGISTER_COLLECTOR(descriptor)
#define gc_heal faulty_heal
#define gc_relocate faulty_relocate
#include "../../../examples/concurrent.c" // NOLINT(bugprone-suspicious-include)

// Takes out the example's own barrier of a hook, or else those of the marker.
static void remove_barriers(enum gc_hook hook, bool own) {
    struct gc_barrier_list *list = (struct gc_barrier_list *)&gc_describe()->hooks[hook];
    unsigned kept = 0;
    for (unsigned i = 0; i < list->count; i++)
        if (own ? list->barriers[i].load != load : list->barriers[i].action != GC_APPEND)
            list->barriers[kept++] = list->barriers[i];
    list->count = kept;
}

static bool faulty_start(struct gc_error *error) {
    mutators_heal_plainly = has_bug("plain-healing-by-mutators");
    collector_heals_plainly = has_bug("plain-healing-by-collector");
    forwards_plainly = has_bug("plain-forwarding");
    lacks_room = has_bug("none-but-no-room");
    if (!start(error))
        return false;
    if (has_bug("no-snapshot-barrier"))
        remove_barriers(GC_BEFORE_STORE, false);
    if (has_bug("no-weak-barrier"))
        remove_barriers(GC_ON_WEAK_LOAD, false);
    if (has_bug("no-load-barrier"))
        remove_barriers(GC_ON_LOAD, true);
    if (has_bug("no-weak-load-barrier"))
        remove_barriers(GC_ON_WEAK_LOAD, true);
    if (has_bug("endless-cycle"))
        gc_cycle_break_at("Final Mark");
    if (has_bug("no-cycle"))
        gc_cycle_break_at("Concurrent Mark");
    return true;
}

__attribute__((constructor)) static void register_racy(void) {
    static const struct gc_option options[] = {{"Bug", .text = &bug, .help = "the bug"}, {0}};
    static struct gc_collector racy;
    racy = concurrent;
    racy.name = "racy";
    racy.options = options;
    racy.start = faulty_start;
    // It would wait for an endless cycle.
    racy.await_memory = NULL;
    gc_register_collector(GC_INTERFACE_VERSION, &racy);
}
