#include "counts.h"

#include <gclab/counting.h>
#include <gclab/verify.h>
#include <search.h>
#include <stdlib.h>

#include "states.h"

enum { SPILL = 256 * COUNT_ONE };

struct excess {
    gc_ref object;
    uint64_t spills;
};

static void *excesses;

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

// ---- Checking

static void compare_with_tally(gc_ref object, void *context) {
    (void)context;
    uint32_t word = gc_type_word(object);
    size_t spilled = word & COUNT_SPILLED ? excess_of(object)->spills * SPILL : 0;
    size_t count = ((word & COUNT_MASK) + spilled) / COUNT_ONE;
    GC_VERIFY(count == gc_counting_tally_of(object),
              "a count is the number of references to its object",
              "%p has a count of %zu, and %u references", gc_address(object), count,
              gc_counting_tally_of(object));
    GC_VERIFY(count > 0 && counts_is_positive(object), "an object whose count is zero is freed",
              "%p is not", gc_address(object));
}

static void compare_all(void) {
    states_for_each_resident(compare_with_tally, NULL);
}

void counts_check(void (*recount)(void (*tally)(gc_ref object))) {
    gc_counting_audit(&(struct gc_audit){state_is_resident, recount, compare_all});
}
