// The barriers of the snapshot marker and the remembered sets, as a descriptor's functions.
#include <gclab/snapshot.h>

void gc_snapshot_start(void) {
    gc_snapshot_start_with(
        (struct gc_snapshot_mode){.stores = GC_SNAPSHOT_NO_STORES, .remember = gc_remember_traced});
}

void gc_snapshot_before_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    (void)object;
    gc_snapshot_keep(mutator, slot, 1);
}

gc_ref gc_snapshot_weak_load(struct gc_mutator *mutator, struct gc_slot *slot) {
    gc_snapshot_keep(mutator, slot, 1);
    return gc_slot_acquire(slot);
}

void gc_snapshot_before_copy(struct gc_mutator *mutator, struct gc_slot *first, size_t count) {
    gc_snapshot_keep(mutator, first, count);
    gc_remembered_dirty(first, count);
}

void gc_snapshot_flush(struct gc_mutator *mutator) {
    gc_remembered_flush(mutator);
}
