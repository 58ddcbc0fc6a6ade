#include "draw/look.h"

#include "draw/phrase.h"

#include <stdlib.h>

// defaults.gp knows these numbers.
enum { SOLID = 1, DASHED, DOTTED, DASH_DOT, LONG_DASH, DASH_DOT_DOT, DASH_COUNT = DASH_DOT_DOT };

// Most colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers. Those
// of ours that come to a like shade, for such readers or in grey, differ in their dashes.
static const struct known {
    const char *name, *name_in_log, *colour;
    int marker, dash;
} known[] = {
    {"generational", NULL, "#0072b2", 7, SOLID},
    {"copying", NULL, "#e69f00", 5, SOLID},
    {"markcompact", NULL, "#009e73", 9, LONG_DASH},
    {"marksweep", NULL, "#cc79a7", 13, DASH_DOT},
    {"refcount", NULL, "#d55e00", 11, DASH_DOT_DOT},
    {"parallel", NULL, "#56b4e9", 6, LONG_DASH},
    {"cms", NULL, "#882255", 4, DASH_DOT},
    {"g1", NULL, "#332288", 8, LONG_DASH},
    {"immix", NULL, "#999933", 12, DOTTED},
    {"lxr", NULL, "#5f3c00", 15, DASH_DOT},
    {"shenandoah", NULL, "#cc6677", 1, SOLID},
    {"none", NULL, "#888888", 10, SOLID},
    {"hotspot:serial", "Serial", "#222222", 2, DASHED},
    {"hotspot:parallel", "Parallel", "#44aa99", 15, DASHED},
    {"hotspot:g1", "G1", "#aa4499", 3, DASHED},
    {"hotspot:z", "The Z Garbage Collector", "#117733", 1, DASHED},
    {"hotspot:shenandoah", "Shenandoah", "#a6611a", 14, DASHED},
    {"hotspot:epsilon", "Epsilon", "#aab0c0", 5, DASHED},
    {"hotspot:cms", "Concurrent Mark Sweep", "#cc3311", 4, DASHED},
    {"bdwgc", NULL, "#661100", 2, DOTTED},
    {"malloc", NULL, "#4d6a7a", 1, DOTTED},
};

static const char *const spare_colours[] = {"#ee3377", "#0099bb", "#ee7733", "#5544cc", "#66aa22",
                                            "#bb9944", "#225555", "#bb88ee", "#aa2222", "#00aa88",
                                            "#ccbb00", "#3366ff", "#774488", "#ff8899", "#557700",
                                            "#994400", "#77aacc"};
static const int markers[] = {15, 4, 9, 6, 13, 2, 10, 7, 1, 5, 8, 3, 11, 12, 14};

static const struct known *find_known(const char *name) {
    for (size_t i = 0; name && i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(name, known[i].name) || g_strcmp0(name, known[i].name_in_log) == 0)
            return &known[i];
    return NULL;
}

void look_assign(struct look *looks, const char *const *collectors, size_t count) {
    size_t strangers = 0;
    for (size_t i = 0; i < count; i++) {
        struct look *look = &looks[i];
        const struct known *own = find_known(collectors[i]);
        size_t siblings = 0;
        for (size_t before = 0; collectors[i] && before < i; before++)
            if (g_strcmp0(collectors[before], collectors[i]) == 0 && siblings++ == 0)
                *look = (struct look){look->label, looks[before].colour, 0, looks[before].dash};
        if (siblings > 0) {
            look->marker = markers[siblings % G_N_ELEMENTS(markers)];
            look->dash = (look->dash - 1 + (int)siblings) % DASH_COUNT + 1;
        } else if (own) {
            *look = (struct look){look->label, own->colour, own->marker, own->dash};
        } else {
            // The colour goes by the name alone. The marker keeps two with one colour apart.
            size_t colour = collectors[i] ? g_str_hash(collectors[i]) : strangers;
            *look = (struct look){look->label, spare_colours[colour % G_N_ELEMENTS(spare_colours)],
                                  markers[strangers % G_N_ELEMENTS(markers)],
                                  (DASH_DOT - 1 + (int)strangers) % DASH_COUNT + 1};
            strangers++;
        }
    }
}

struct look look_neutral(const char *label) {
    return (struct look){label, "#556070", 7, SOLID};
}

// Shades are spaced by their lightness, so that they differ in grey whatever the colour.
struct look look_shade(const struct look *look, const char *label, size_t index, size_t count) {
    long rgb = strtol(look->colour + 1, NULL, 16), shade = 0;
    double channels[] = {rgb >> 16, rgb >> 8 & 255, rgb & 255};
    double own = 0.299 * channels[0] + 0.587 * channels[1] + 0.114 * channels[2];
    double darkest = MIN(own, count > 3 ? 60 : count > 2 ? 110 : 170);
    double wanted =
        count > 1 ? darkest + (220 - darkest) * (double)index / ((double)count - 1) : own;
    for (int i = 0; i < 3; i++) {
        double channel = wanted < own ? channels[i] * wanted / own
                                      : 255 - (255 - channels[i]) * (255 - wanted) / (255 - own);
        shade = shade << 8 | (long)(channel + 0.5);
    }
    return (struct look){label, phrase("#%06lx", shade), look->marker, look->dash};
}
