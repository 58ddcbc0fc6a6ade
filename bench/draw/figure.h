// The data of one plot. A figure has panels, a panel has layers, and a layer is a block of rows in
// the data file, drawn in one look. Layers and panels that get no rows are left out. How all this
// is drawn is up to a script in bench/plots. A figure does not copy its texts.
#ifndef BENCH_FIGURE_H
#define BENCH_FIGURE_H

#include "draw/look.h"
#include "stats/interval.h"

#include <glib.h>

struct figure_text {
    const char *script; // Its name in bench/plots, without ".gp".
    const char *name;   // For the files.
    const char *heading, *x_label, *y_label;
    const char *caption; // For the page.
    const char *columns; // What a row holds; by default x, y and y's interval.
};

struct figure;

struct figure *figure_new(struct figure_text text);
void figure_free(struct figure *figure);
const struct figure_text *figure_text(const struct figure *figure);
bool figure_is_empty(const struct figure *figure);

// Lists a look in the legend, or gives it a row of bars, whether or not a layer has it. Other
// looks are listed as their layers come.
void figure_list(struct figure *figure, const struct look *look);
// Names a place on the x axis. Places come from left to right. Unless the axis is numeric, they
// are 1, 2, 3 and nothing lies between them.
void figure_category(struct figure *figure, const char *name, double place, bool is_numeric);

void figure_panel(struct figure *figure, const char *title);
// The note is for the script to print. It may be NULL.
void figure_layer(struct figure *figure, const struct look *look, const char *note);

// Adds a row and makes room for it, unless y is NAN.
void figure_point(struct figure *figure, double x, struct estimate y);
// Adds a layer of one row, at the look's place in the list. Its note is the value or, if that is
// NAN, the excuse.
void figure_bar(struct figure *figure, const struct look *look, struct estimate value,
                const char *excuse);
// Adds a row of any other shape.
void figure_row(struct figure *figure, const double *values, size_t count);
// Widens the ranges of the panel, which must have a row. Either may be NAN.
void figure_cover(struct figure *figure, double x, double y);

// The data file, and a script that needs nothing else to draw STEM.svg, STEM.pdf and STEM.png from
// STEM.dat. The caller frees the script.
const char *figure_data(const struct figure *figure);
char *figure_script(const struct figure *figure, const char *stem, GError **error);

#endif
