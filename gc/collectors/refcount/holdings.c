#include "holdings.h"

enum { PENDING, DONE, REFERENT, FIELDS };

struct holding {
    gc_ref reference, held[FIELDS];
};

enum { ITEMS = sizeof(struct holding) / sizeof(uint64_t) };

// Each holding takes ITEMS of its items.
static struct gc_stack table;

static struct holding *holding_at(size_t index) {
    return (struct holding *)table.base + index;
}

size_t holdings_size(void) {
    return gc_stack_size(&table) / ITEMS;
}

gc_ref holdings_reference_at(size_t index) {
    return holding_at(index)->reference;
}

// A reference holds neither itself nor a referent that is weak.
static struct holding read_fields(gc_ref reference, bool clear_soft) {
    const struct gc_layout *layout = &gc_type_details[gc_type_of(reference)].layout;
    struct holding now = {.reference = reference};
    now.held[PENDING] = gc_slot_get(gc_slot_at(reference, layout->pending_offset));
    if (layout->done_offset && gc_slot_get(gc_slot_at(reference, layout->done_offset)) != reference)
        now.held[DONE] = gc_slot_get(gc_slot_at(reference, layout->done_offset));
    if (!gc_referent_is_weak(reference, clear_soft))
        now.held[REFERENT] = gc_slot_get(gc_referent_slot(reference));
    return now;
}

// Acts on what `holding` holds in each field in which `other` differs.
static void for_each_difference(struct holding holding, struct holding other,
                                holdings_action *action) {
    for (unsigned field = 0; field < FIELDS; field++)
        if (holding.held[field] && holding.held[field] != other.held[field])
            action(holding.held[field]);
}

static void for_each_held(struct holding holding, holdings_action *action) {
    for_each_difference(holding, (struct holding){0}, action);
}

void holdings_add(gc_ref reference, bool clear_soft, holdings_action *count) {
    struct holding holding = read_fields(reference, clear_soft);
    gc_stack_grow(&table, ITEMS);
    table.top += ITEMS;
    *holding_at(holdings_size() - 1) = holding;
    for_each_held(holding, count);
}

void holdings_count_changes(bool clear_soft, holdings_action *count) {
    for (size_t i = 0, size = holdings_size(); i < size; i++)
        for_each_difference(read_fields(holdings_reference_at(i), clear_soft), *holding_at(i),
                            count);
}

void holdings_release_changes(bool clear_soft, holdings_action *release) {
    for (size_t i = 0; i < holdings_size(); i++) {
        struct holding before = *holding_at(i);
        *holding_at(i) = read_fields(before.reference, clear_soft);
        for_each_difference(before, *holding_at(i), release);
    }
}

void holdings_retain(bool (*is_live)(gc_ref reference), holdings_action *release) {
    size_t kept = 0, size = holdings_size();
    for (size_t i = 0; i < size; i++) {
        if (is_live(holdings_reference_at(i)))
            *holding_at(kept++) = *holding_at(i);
        else
            for_each_held(*holding_at(i), release);
    }
    table.top -= (size - kept) * ITEMS;
}

void holdings_for_each(holdings_action *visit) {
    for (size_t i = 0; i < holdings_size(); i++)
        for_each_held(*holding_at(i), visit);
}
