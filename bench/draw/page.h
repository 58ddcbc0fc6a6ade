// A report: DIRECTORY/report.html, which needs no other file, and the files of its plots in
// DIRECTORY/plots. gnuplot draws the plots in the background while the page is being filled.
#ifndef BENCH_PAGE_H
#define BENCH_PAGE_H

#include "draw/figure.h"
#include "draw/table.h"

struct page;

struct page *page_new(const char *directory, const char *title, const char *subtitle);
// Waits for the plots, writes the page and frees it.
bool page_finish(struct page *page, GError **error);

// A section is listed at the top of the page. One that stays empty is left out.
void page_section(struct page *page, const char *title);
// What follows, up to the next fold or section, is under a title that opens it.
void page_fold(struct page *page, const char *title, bool open);
void page_paragraph(struct page *page, const char *text);
void page_finding(struct page *page, const char *topic, const char *text);
// These two free what they are given, and show nothing of it if it is empty.
void page_table(struct page *page, struct table *table);
void page_figure(struct page *page, struct figure *figure);

// page_figure in two steps, so that a plot can be drawn while what comes before it on the page is
// still being worked out. Every plot must be shown. An empty figure gives NULL, which shows
// nothing.
struct plot *page_paint(struct page *page, struct figure *figure);
void page_show(struct page *page, struct plot *plot);

#endif
