// Reads the log of JDK 8 and earlier (-verbose:gc, -XX:+PrintGCDetails). An event there is a nest
// of square brackets that may span lines, with other threads' events and tables in the middle.
#ifndef BENCH_LEGACY_H
#define BENCH_LEGACY_H

#include "log/reader.h"

enum bracket_kind {
    BRACKET_OTHER,
    BRACKET_PAUSE,
    BRACKET_SPACE,
    BRACKET_CONCURRENT,
    BRACKET_TIMES
};

struct bracket {
    enum bracket_kind kind;
    struct span span;
    struct mark mark;
    bool encloses_pause;
    size_t line;
};

enum { LEGACY_DEPTH = 16 };

struct legacy {
    struct bracket open[LEGACY_DEPTH];
    int depth;
    size_t line;
    struct bracket closed; // the bracket with a duration that closed last
    bool has_rotated;      // "GC log file created" has come, and the header that follows it has not
    bool stamps_ends; // Where Shenandoah prints start lines, its other lines are stamped as they
                      // end.
};

void legacy_read_line(struct legacy *legacy, struct reader *reader, struct text line);

#endif
