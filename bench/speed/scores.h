// The Markdown that `make bench` prints. A row is the geometric mean of some ratios, at the
// heap where that mean is worst.
#ifndef BENCH_SPEED_SCORES_H
#define BENCH_SPEED_SCORES_H

#include "stats/interval.h"

#include <glib.h>
#include <stdint.h>

// The bottom of a figure that is no ratio.
#define SCORES_ONE ((struct estimate){.value = 1, .freedom = 1, .count = SIZE_MAX})

struct scores_ratio {
    const char *name; // With "held-out" in it, the ratio is reported apart.
    struct estimate top, bottom;
    const char *excuse; // Why there is no ratio, or NULL.
    const char *heap;   // NULL in a row of one heap.
};

struct scores {
    GString *rows, *notes, *details;
};

struct scores scores_new(void);
void scores_clear(struct scores *table);

// The figure that a row of these ratios quotes.
struct estimate scores_quoted(const GArray *ratios);

// Adds a line below the table, unless it is there already.
void scores_add_note(struct scores *table, const char *text);

// `target` bounds the mean and `worst_target` each ratio; 0 sets no bound.
void scores_add_row(struct scores *table, const char *title, double target, double worst_target,
                    const GArray *ratios);

#endif
