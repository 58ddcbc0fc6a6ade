#include "counts.h"

#include <search.h>
#include <stdlib.h>

enum { SPILL = 256 * COUNT_ONE };

struct excess {
    gc_ref object;
    uint64_t spills;
};

uint64_t *counts_residents;
static void *excesses;

void counts_start(void) {
    counts_residents = gc_side_table_new(GC_CARD_SHIFT, sizeof *counts_residents);
}

static int compare(const void *a, const void *b) {
    gc_ref first = ((const struct excess *)a)->object, second = ((const struct excess *)b)->object;
    return (first > second) - (first < second);
}

static struct excess *excess_of(gc_ref object) {
    return *(struct excess **)tfind(&(struct excess){.object = object}, &excesses, compare);
}

uint32_t counts_spill(gc_ref object, uint32_t word) {
    if (!(word & COUNT_SPILLED)) {
        struct excess *excess = gc_checked(malloc(sizeof *excess));
        *excess = (struct excess){.object = object};
        gc_checked(tsearch(excess, &excesses, compare));
    }
    excess_of(object)->spills++;
    return (word | COUNT_SPILLED) - SPILL;
}

uint32_t counts_refill(gc_ref object, uint32_t word) {
    if (--excess_of(object)->spills > 0)
        return word + SPILL;
    counts_forget(object);
    return (word & ~COUNT_SPILLED) + SPILL;
}

void counts_forget(gc_ref object) {
    if (!(gc_type_word(object) & COUNT_SPILLED))
        return;
    struct excess *excess = excess_of(object);
    tdelete(excess, &excesses, compare);
    free(excess);
}
