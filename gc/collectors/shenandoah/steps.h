// The work on the heap that the stages consist of.
#ifndef GCLAB_SHENANDOAH_STEPS_H
#define GCLAB_SHENANDOAH_STEPS_H

#include "regions.h"

// ---- sweep.c: taking all the regions in turn

// Puts each cursor at the start of its region.
void shen_sweep_begin(void);
// Takes one step of a sweep, which any number of workers may share. Returns false if none was left.
bool shen_sweep_step(struct gc_worker *worker, shen_task *task);
// In a pause: does all that is left, going by the cursors, on the workers of pauses.
void shen_sweep_finish(shen_task *task);

// The next stretch of the region, which is then behind its cursor.
struct gc_range shen_advance(struct shen_region *region, size_t size);

// Visits those of an object's slots that lie in the window.
GC_INLINE void shen_visit_slots_within(gc_ref object, struct gc_range window,
                                       gc_slot_visitor *visit, void *context) {
    if (gc_info_of(object)->shape == GC_SHAPE_REF_ARRAY) {
        uintptr_t first = (uintptr_t)gc_elements(object);
        uintptr_t end = first + gc_array_length(object) * sizeof(struct gc_slot);
        end = gc_min(end, (uintptr_t)window.end);
        for (uintptr_t at = gc_max(first, (uintptr_t)window.start); at < end; at += sizeof(gc_ref))
            visit((struct gc_slot *)at, context);
        return;
    }
    const struct gc_layout *layout = &gc_type_details[gc_type_of(object)].layout;
    for (uint32_t i = 0; i < layout->ref_count; i++)
        if (gc_range_has(window, gc_slot_at(object, layout->ref_offsets[i])))
            visit(gc_slot_at(object, layout->ref_offsets[i]), context);
}

// ---- evacuation.c

// A thread's room for copies, young and old. It is each mutator's state.
struct shen_buffers {
    struct gc_range young, old;
};

// Adds the load-reference barrier, which is off.
void shen_evacuation_start(void);
// In a pause. From the first until the second, no mutator can get hold of an old copy.
void shen_enter_barrier(void);
void shen_leave_barrier(void);

// These make roots lead to the new copies. The first two are phases, and the last is for a pause.
bool shen_heal_thread_roots(void);
bool shen_heal_other_roots(void);
void shen_heal_all_roots(void);

// Settles the place of each marked object in the collection set.
shen_task shen_evacuate;
// Formats what is left of the buffers: a mutator's, and those of all workers.
void shen_flush_buffers(struct gc_mutator *mutator);
void shen_flush_worker_buffers(void);

// Frees the collection set, once the barrier is off.
shen_task shen_recycle;

// ---- update.c

// Makes the slots of all marked objects lead to the new copies. In a young cycle, the cards say
// which slots of the old generation those are.
shen_task shen_update_all, shen_update_young;

// ---- cards.c: the remembered set of the generational mode

void shen_cards_start(void);
void shen_remember(struct gc_slot *slot, gc_ref value);
// As a task: visits the slots on an old region's dirty cards that lead to young objects. Cards that
// have no such slot afterwards become clean.
bool shen_scan_cards(struct shen_region *region, gc_slot_visitor *visit, void *context);

#endif
