// What each stage promises about a reachable object, for -XX:+VerifyHeap.
#include <gclab/verify.h>

#include "stages.h"

static void check_slot(struct gc_slot *slot, void *context) {
    (void)context;
    gc_ref value = gc_slot_get(slot);
    GC_VERIFY(shen_stage != SHEN_RECYCLING || !shen_lies_in(value, SHEN_CONDEMNED) ||
                  shen_lies_in(value, SHEN_HAS_KEPT),
              "no reference leads into the collection set once references have been updated",
              "slot %p leads to %p", (void *)slot, gc_address(value));
    GC_VERIFY(shen_stage > SHEN_SETTLING_REFERENCES || !(*shen_flags_at(slot) & SHEN_OLD) ||
                  !shen_lies_in(value, SHEN_YOUNG) || gc_cards[gc_card_of(slot)],
              "an old slot that leads to a young object has a dirty card", "slot %p leads to %p",
              (void *)slot, gc_address(value));
}

void shen_check_object(gc_ref object) {
    bool is_judged =
        shen_is_in_snapshot(shen_region_at(gc_address(object))) && shen_stage >= SHEN_CHOOSING;
    bool keeps_marks =
        shen_lies_in(object, SHEN_OLD) && (shen_stage == SHEN_IDLE || !shen_is_global);
    GC_VERIFY(gc_is_marked(object) || !(is_judged || keeps_marks),
              "what is reachable is marked, once marking has ended and in the old generation",
              "%p is not", gc_address(object));
    gc_for_each_slot(object, check_slot, NULL);
}
