// Appends anybody's text to a document so that it stays text there. Bytes that are not UTF-8 become
// U+FFFD, and control characters become spaces.
#ifndef BENCH_QUOTE_H
#define BENCH_QUOTE_H

#include <glib.h>

// For a terminal, or a comment that ends with its line.
void quote_plain(GString *out, const char *text);
// For an element's content or a quoted attribute.
void quote_html(GString *out, const char *text);
void quote_latex(GString *out, const char *text);
// A whole field, which no spreadsheet takes for a formula.
void quote_csv(GString *out, const char *text);
// A whole string constant.
void quote_gnuplot(GString *out, const char *text);

#endif
