// A table that can be set for a terminal, a web page or LaTeX. It does not copy its texts.
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include <glib.h>
#include <stdbool.h>

struct table_cell {
    const char *text;
    const char *detail; // An interval or a unit, set less prominently. May be NULL.
    bool marked;        // The best of its kind, or a significant change.
    const char *colour; // A collector's, for a dot before its name. May be NULL.
};

struct table {
    GPtrArray *rows;    // Each a GArray of cells. The first is the heading.
    guint text_columns; // These come first and are set to the left; figures follow.
};

// The first row is begun.
struct table *table_new(guint text_columns);
void table_free(struct table *table);

void table_row(struct table *table);
void table_add(struct table *table, struct table_cell cell);
void table_add_text(struct table *table, const char *text);
// Adds a cell for each of the texts, which end with NULL.
void table_add_texts(struct table *table, const char *const *texts);

// Prints the table and a blank line, unless it has only its heading, and frees it.
void table_print(struct table *table);
void table_write_html(const struct table *table, GString *out);
void table_write_latex(const struct table *table, const char *caption, GString *out);

#endif
