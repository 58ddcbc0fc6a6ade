// Short texts for reports. They live until the program ends, so nobody frees them. Only the main
// thread makes them.
#ifndef BENCH_PHRASE_H
#define BENCH_PHRASE_H

#include <glib.h>

const char *phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Three significant digits, and no exponent: "0.0123", "12.3", "12,345". NAN gives a dash.
const char *phrase_number(double value);
// "1 run", "2 runs"
const char *phrase_count(size_t count, const char *noun);
// "a", "a and b", "a, b and c"; past `most` items, "a, b and 5 more".
const char *phrase_list(const GPtrArray *items, guint most);
// At most `length` characters. The middle goes, because names differ at their ends.
const char *phrase_shorten(const char *text, long length);

#endif
