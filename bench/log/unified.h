// Reads the unified log of JDK 9 and later, and of gclab, with any decorators.
#ifndef BENCH_UNIFIED_H
#define BENCH_UNIFIED_H

#include "log/reader.h"

enum { UNIFIED_OPEN_PAUSES = 4 };

struct unified {
    struct {
        long id;
        const char *name;
        struct mark mark;
    } open[UNIFIED_OPEN_PAUSES]; // pauses whose start line has come, by their number
    long last_id;                // of the last pause
    struct mark before_last;
    guint64 seen_ids; // bit n: a line has had the run's last number less n
    double region_bytes;
};

// Returns false if the line is not in this format.
bool unified_read_line(struct unified *unified, struct reader *reader, struct text line);

#endif
