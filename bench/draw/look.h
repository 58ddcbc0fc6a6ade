// How each collector is drawn. It has the same colour in every plot of every report; a
// marker and a dash of its own tell it apart in grey.
#ifndef BENCH_LOOK_H
#define BENCH_LOOK_H

#include <stddef.h>

struct look {
    const char *label;
    const char *colour; // "#rrggbb"
    int marker, dash;   // gnuplot's point type and dash type
};

// Fills in the looks of things that are drawn together, given their labels and their collectors'
// names, which may be NULL. Those that share a collector share its colour.
void look_assign(struct look *looks, const char *const *collectors, size_t count);

// For what belongs to no collector.
struct look look_neutral(const char *label);

// One of `count` shades of a look's colour, from dark to light, for the parts of a whole.
struct look look_shade(const struct look *look, const char *label, size_t index, size_t count);

#endif
