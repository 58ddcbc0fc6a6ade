#include "recorder/reactions.h"

// A thread's reaction lasts for this many stores, or until it takes the next reference.
enum { REACTION_STORES = 64 };

static bool has_enqueued;
static uint64_t restart_count;

static _Thread_local struct {
    gc_ref reference, queue;
    uint64_t restart_count;
    unsigned stores_left;
} current __attribute__((tls_model("initial-exec")));

static bool is_reference(gc_ref object) {
    return gc_info_of(object)->strength != GC_STRONG;
}

static bool points_to(gc_ref record, gc_ref target) {
    const struct gc_layout *layout = &gc_type_details[gc_type_of(record)].layout;
    for (uint32_t i = 0; i < layout->ref_count; i++)
        if (gc_slot_get(gc_slot_at(record, layout->ref_offsets[i])) == target)
            return true;
    return false;
}

// Other stores may have nothing to do with the reference, and other references have their own turn.
static bool is_clean_up(gc_ref holder, gc_ref lost) {
    if (holder == current.queue || lost == current.reference)
        return holder != current.queue && holder != lost;
    return !is_reference(lost) &&
           (holder == current.reference || points_to(lost, current.reference));
}

static struct reaction begin(gc_ref reference, gc_ref queue) {
    notes_of(reference)->is_due = false;
    current = (typeof(current)){reference, queue, restart_count, REACTION_STORES};
    bool is_final = gc_info_of(reference)->strength == GC_FINAL;
    return (struct reaction){reference, queue, reference,
                             is_final ? gc_referent_slot(reference) : NULL};
}

// A queue is known by what it does: a due reference points to it, and is put into it.
struct reaction reactions_before_store(gc_ref holder, struct gc_slot *slot, gc_ref value) {
    gc_ref lost = gc_slot_get(slot);
    if (value && notes_of(value)->is_due && !is_reference(holder) && points_to(value, holder)) {
        notes_of(holder)->is_queue = has_enqueued = true;
    } else if (notes_of(holder)->is_queue && lost && notes_of(lost)->is_due) {
        return begin(lost, holder);
    } else if (current.stores_left > 0 && current.restart_count == restart_count) {
        current.stores_left--;
        bool is_new_loss = lost && lost != value && slot != gc_referent_slot(current.reference);
        if (is_new_loss && is_clean_up(holder, lost))
            return (struct reaction){current.reference, current.queue, holder, slot};
    }
    return (struct reaction){0};
}

bool reactions_restart(void) {
    bool result = has_enqueued;
    has_enqueued = false;
    restart_count++;
    return result;
}
