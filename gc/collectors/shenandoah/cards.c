// The remembered set: each store dirties its slot's card. The cards are scanned beside the
// mutators, so a card is cleaned before its slots are read, and a store that the scan misses leaves
// it dirty.
//
// Old objects keep their marks from one global cycle to the next. That stops a young cycle's marker
// at them, and lets the scan skip the dead ones, whose slots and types may be gone.
#include "steps.h"

// A step takes this many dirty cards, or looks at this much of the heap.
enum { STEP_CARDS = 32, STEP_BYTES = 2 << 20 };

// The core gives the card barrier to any collector that has cards.
void shen_cards_start(void) {
    gc_cards = gc_side_table_new(GC_CARD_SHIFT, sizeof *gc_cards);
    gc_starts = gc_side_table_new(GC_CARD_SHIFT, sizeof *gc_starts);
}

void shen_remember(struct gc_slot *slot, gc_ref value) {
    if (shen_is_generational && shen_lies_in(value, SHEN_YOUNG))
        gc_card_dirty(slot);
}

struct scan {
    gc_slot_visitor *visit;
    void *context;
};

GC_INLINE void scan_slot(struct gc_slot *slot, void *context) {
    const struct scan *scan = context;
    if (!shen_lies_in(atomic_load(&slot->ref), SHEN_YOUNG))
        return;
    scan->visit(slot, scan->context);
    shen_remember(slot, gc_slot_acquire(slot));
}

// A place, at or before the card, from which a walk over the marked objects can start.
static char *boundary_before(const struct shen_region *region, char *card) {
    if (shen_is(region, SHEN_HUMONGOUS) || card == region->start)
        return region->start;
    return gc_is_marked(gc_ref_at(card)) ? gc_address(gc_starts[gc_card_of(card)]) : card;
}

static void scan_card(const struct shen_region *region, char *card, struct scan *scan) {
    gc_cards[gc_card_of(card)] = 0;
    struct gc_range window = {card, card + GC_CARD_SIZE};
    for (char *at = boundary_before(region, card); at < window.end;) {
        if (!gc_is_marked(gc_ref_at(at))) {
            at = gc_next_marked((struct gc_range){at, window.end});
            continue;
        }
        shen_visit_slots_within(gc_ref_at(at), window, scan_slot, scan);
        at += gc_object_size(gc_ref_at(at));
    }
}

bool shen_scan_cards(struct shen_region *region, gc_slot_visitor *visit, void *context) {
    if (!shen_is(region, SHEN_OLD) || shen_is(region, SHEN_TAIL))
        return false;
    char *card = region->cursor, *top = region->top;
    char *limit = card + gc_min(STEP_BYTES, shen_extent(region).end - card);
    for (unsigned work = 0; card < limit && work < STEP_CARDS; card += GC_CARD_SIZE) {
        if (atomic_load_explicit(&gc_cards[gc_card_of(card)], memory_order_relaxed)) {
            scan_card(region, card, &(struct scan){visit, context});
            work++;
        }
    }
    region->cursor = card;
    return card < top;
}
