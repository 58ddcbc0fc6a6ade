// Reads gclab's own event stream (-XX:EventFile), which is JSON Lines.
#ifndef BENCH_EVENTS_H
#define BENCH_EVENTS_H

#include "log/reader.h"

// Returns false if the line is no event. A line that was cut off is none.
bool events_read_line(struct reader *reader, struct text line);

#endif
